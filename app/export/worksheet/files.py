"""The three files of a class set: the sheets, the keys and the table for marking. Qt is loaded only to write them."""

import csv
import itertools
import os
from collections.abc import Generator, Iterable
from contextlib import ExitStack
from pathlib import Path
from typing import NamedTuple

from engine.core.atomic import atomic_file, check_output, holds_data, other_kind, same_file
from engine.core.work import as_part
from engine.homework.worksheet import ClassSet
from engine.homework.worksheet.exercise import CODE, Answer
from engine.parsing.spreadsheet import DECIMAL_MARKS, csv_bytes

_HEAD_BYTES = 4096
_CREATOR = "qboard".encode("utf-16-be")  # as Qt writes it at the head of a PDF
_N_COLUMNS = len(Answer._fields) + 3  # with the code, the sheet's number and the seed


class WorksheetFiles(NamedTuple):
    """`OUT.pdf`, `OUT-key.pdf` and `OUT-key.csv`."""

    sheets: Path
    keys: Path
    answers: Path

    @classmethod
    def beside(cls, sheets: Path) -> "WorksheetFiles":
        """The files that go with the students' PDF."""
        return cls(sheets, sheets.with_name(f"{sheets.stem}-key.pdf"), sheets.with_name(f"{sheets.stem}-key.csv"))

    def check(self, inputs: Iterable[str | os.PathLike[str]] = ()) -> None:
        """Refuse to replace an input. The user did not name the keys' files, so they replace only earlier keys."""
        inputs = list(inputs)
        for path in self:
            check_output(path, inputs)
        if same_file(self.keys, self.sheets) or (holds_data(self.keys) and _CREATOR not in _head(self.keys)):
            raise other_kind(self.keys)
        if holds_data(self.answers) and not _is_table_of_answers(_head(self.answers)):
            raise other_kind(self.answers)

    def keep_earlier_keys(self, class_set: ClassSet) -> list[Path]:
        """Rename the keys of other sheets, which a class may already hold, and return their new paths."""
        earlier = [path for path in (self.keys, self.answers) if holds_data(path)]
        if self.answers in earlier and self.answers.read_bytes() == _answers(class_set):
            return []
        for number in itertools.count(1):
            kept = [path.with_stem(f"{path.stem}-earlier-{number}") for path in earlier]
            if not any(path.exists() for path in kept):
                break
        return [path.rename(new) for path, new in zip(earlier, kept, strict=True)]

    def write(self, class_set: ClassSet, *, two_sided: bool, with_key: bool) -> Generator[float, None, None]:
        """Write all three in the language in use, yielding the share done."""
        self.store((yield from self.contents(class_set, two_sided=two_sided, with_key=with_key)))

    @staticmethod
    def contents(class_set: ClassSet, *, two_sided: bool, with_key: bool) -> Generator[float, None, list[bytes]]:
        """What each of the three is to hold, yielding the share done."""
        from app.export.worksheet.documents import keys_pdf, sheets_pdf

        sheets = yield from as_part(sheets_pdf(class_set, two_sided=two_sided, with_key=with_key), 0, 0.5)
        keys = yield from as_part(keys_pdf(class_set), 0.5, 1)
        return [sheets, keys, _answers(class_set)]

    def store(self, contents: Iterable[bytes]) -> None:
        """None of the three is replaced until all are drafted."""
        with ExitStack() as drafts:
            for path, content in zip(self, contents, strict=True):
                file = drafts.enter_context(atomic_file(path))
                file.write(content)
                file.flush()


def _answers(class_set: ClassSet) -> bytes:
    return csv_bytes(class_set.answer_rows())


def _head(path: Path) -> bytes:
    try:
        with path.open("rb") as file:
            return file.read(_HEAD_BYTES)
    except OSError:
        return b""


def _is_table_of_answers(head: bytes) -> bool:
    """Whether it begins as qboard wrote it. One to which a lecturer has added a column of marks does not."""
    first_answer = head.decode("utf-8", "replace").splitlines()[1:2]
    rows = (row for separator in DECIMAL_MARKS for row in csv.reader(first_answer, delimiter=separator))
    return any(len(row) == _N_COLUMNS and CODE.fullmatch(row[0]) for row in rows)
