"""Bring every catalogue in resources/translations up to date with the texts in the code.

python .ci/translations.py         updates every language
python .ci/translations.py de      also starts a catalogue for German

See docs/contributing/translating.md.
"""

import ast
import io
import string
import sys
from collections.abc import Iterator
from datetime import UTC, datetime
from pathlib import Path

from babel import Locale, UnknownLocaleError
from babel.messages import Catalog, Message
from babel.messages.pofile import read_po, write_po

PROJECT = Path(__file__).resolve().parents[1]
TRANSLATIONS = PROJECT / "resources" / "translations"
SOURCES = (PROJECT / "app", PROJECT / "engine", PROJECT / ".ci" / "bundle")
N_TEXT_ARGUMENTS = {"tr": 1, "N_": 1, "trn": 2, "trc": 2}
FIXED_DATE = datetime(2027, 1, 1, tzinfo=UTC)  # a date that changed would make every merge conflict


def literals(argument: ast.expr) -> list[str]:
    """The texts that an argument spells out: one, those of `"a" if x else "b"`, or none for a variable."""
    if isinstance(argument, ast.JoinedStr):
        raise ValueError(f"An f-string cannot be translated. Use {{fields}}: {ast.unparse(argument)}")
    if isinstance(argument, ast.IfExp):
        return literals(argument.body) + literals(argument.orelse)
    if isinstance(argument, ast.Constant) and argument.value:
        return [argument.value]
    return []


def marked_messages(source: bytes) -> Iterator[Message]:
    """The texts given to `tr`, `N_`, `trn` and `trc`. Babel's extractor would take the key in `tr(row["key"])` too."""
    for call in ast.walk(ast.parse(source)):
        if not isinstance(call, ast.Call):
            continue
        function = ast.unparse(call.func).removeprefix("i18n.")
        if function not in N_TEXT_ARGUMENTS:
            continue
        texts = [literals(argument) for argument in call.args[: N_TEXT_ARGUMENTS[function]]]
        if function in ("tr", "N_"):
            yield from map(Message, texts[0])
        elif [len(found) for found in texts] != [1, 1]:
            raise ValueError(f"The first two arguments must be plain texts: {ast.unparse(call)}")
        elif function == "trn":
            yield Message((texts[0][0], texts[1][0]))
        else:
            yield Message(texts[1][0], context=texts[0][0])


def extract() -> Catalog:
    """Every marked text in the code."""
    template = Catalog(creation_date=FIXED_DATE)
    for path in sorted(path for folder in SOURCES for path in folder.rglob("*.py")):
        for message in marked_messages(path.read_bytes()):
            template[message.id] = message
    return template


def read(path: Path) -> Catalog:
    """A .po file. One that cannot be parsed is refused, so that no translation is lost by rewriting it."""
    with path.open("rb") as file:
        return read_po(file, abort_invalid=True)


def new_catalogue(code: str) -> Catalog:
    """An empty catalogue, with the language's plural rules."""
    locale = Locale.parse(code)
    return Catalog(
        locale=locale,
        project="qboard",
        version="1",
        header_comment=f"# qboard in {locale.english_name}. See docs/contributing/translating.md.",
        msgid_bugs_address="none",
        last_translator="none",
        language_team=locale.english_name,
        creation_date=FIXED_DATE,
        revision_date=FIXED_DATE,
        fuzzy=False,
    )


def update(catalogue: Catalog, template: Catalog) -> list[Message]:
    """Add the template's new texts, and drop those that it lacks. Returns the dropped ones."""
    catalogue.obsolete.clear()
    catalogue.update(template, no_fuzzy_matching=True)
    catalogue.revision_date = FIXED_DATE
    for message in catalogue:
        message.flags.discard("python-format")  # Babel's guess at "95% confidence"; the fields are in braces
    return list(catalogue.obsolete.values())


def po_bytes(catalogue: Catalog) -> bytes:
    """The file, in a form that merges well: sorted, not wrapped, and without line numbers."""
    file = io.BytesIO()
    write_po(file, catalogue, width=0, no_location=True, sort_output=True, ignore_obsolete=True)
    return file.getvalue().rstrip() + b"\n"


def fields(text: str) -> set[str]:
    """The `{fields}` of a text."""
    return {name for _, name, _, _ in string.Formatter().parse(text) if name is not None}


def fault(message: Message) -> str | None:
    """What is wrong with a translation, if anything."""
    forms = message.string if message.pluralizable else [message.string]
    if not all(forms):
        return "missing"
    if message.fuzzy:
        return "fuzzy"
    english = message.id[1] if message.pluralizable else message.id
    optional = {"count"} if message.pluralizable else set()  # "one step" need not show the number
    try:
        if any(fields(form) - optional != fields(english) - optional for form in forms):
            return "other fields"
    except ValueError:
        return "unmatched brace"
    return None


def faults(catalogue: Catalog) -> list[str]:
    """A line for each translation that needs work."""
    return [f"{fault(message)}: {message.id!r}" for message in catalogue if message.id and fault(message)]


def main(new_codes: list[str]) -> int:
    """Update every catalogue, and list what is left to do. The exit status is 1 if there is anything."""
    catalogues = {path: read(path) for path in sorted(TRANSLATIONS.glob("*.po"))}
    for code in new_codes:
        try:
            catalogue = new_catalogue(code)
        except (ValueError, UnknownLocaleError):
            sys.exit(f"'{code}' is not the code of a language, such as de or pt_BR.")
        catalogues.setdefault(TRANSLATIONS / f"{catalogue.locale}.po", catalogue)
    template = extract()
    n_faults = 0
    for path, catalogue in catalogues.items():
        for message in update(catalogue, template):
            print(f"{path.name}: dropped: {message.id!r} = {message.string!r}")
        path.write_bytes(po_bytes(catalogue))
        found = faults(catalogue)
        for line in found:
            print(f"{path.name}: {line}")
        print(f"{path.name}: {len(catalogue)} texts, {len(found)} to do")
        n_faults += len(found)
    return 1 if n_faults else 0


if __name__ == "__main__":
    sys.exit(main(sys.argv[1:]))
