"""The container of a saved run: a zip of texts and `.npy` arrays, read without trusting any size that it claims."""

import math
import os
import struct
import tokenize
import warnings
import zlib
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import IO, Any
from zipfile import ZIP_DEFLATED, ZIP_STORED, BadZipFile, ZipFile, ZipInfo

import numpy as np
from numpy.lib import format as npy
from numpy.typing import NDArray

from engine.core.atomic import atomic_file
from engine.errors import InputError, system_cause
from engine.i18n import count, tr

LARGEST_RUN = 2**31  # bytes on the disk
MAX_INFLATION = 2**27  # bytes that unpacking may add to that
_LARGEST_DEFLATED = 2**18  # a long table of Q hardly shrinks, and deflating it would make saving ten times slower
_MAX_DEFLATED_MEMBERS = MAX_INFLATION // _LARGEST_DEFLATED
_UNIX = 3  # the zip format's number for it
# What zipfile and numpy raise on bytes that make no sense.
_NONSENSE = (
    BadZipFile,
    zlib.error,
    struct.error,
    tokenize.TokenError,
    EOFError,
    OSError,
    RuntimeError,
    OverflowError,
    SyntaxError,
    TypeError,
    ValueError,
    IndexError,
)


def damaged(part: object) -> InputError:
    """The refusal of a saved run, of which this part is not valid."""
    return InputError(tr("This saved run is damaged: '{part}' is not valid.", part=str(part)[:100]))


def oversized() -> InputError:
    """The refusal of a run that is past a limit of size."""
    return InputError(tr("This run is larger than a saved run may be."))


def write_archive(path: Path, texts: Mapping[str, str], arrays: Mapping[str, Sequence[NDArray[Any]]]) -> None:
    """Each list of arrays, all of one type, becomes one flat `.npy`: thousands of small members would be slow."""
    with atomic_file(path) as file:
        with ZipFile(file, "w") as archive:
            for name, text in texts.items():
                _write_member(archive, name, [memoryview(text.encode())])
            for name, pieces in arrays.items():
                kind = npy.dtype_to_descr(pieces[0].dtype)
                length = sum(piece.size for piece in pieces)
                header = {"descr": kind, "fortran_order": False, "shape": (length,)}
                _write_member(archive, name, [piece.ravel().view(np.uint8).data for piece in pieces], header)
        if file.tell() > LARGEST_RUN:
            raise InputError(f"{path}: {oversized()}")


def _write_member(archive: ZipFile, name: str, pieces: list[memoryview], header: dict[str, Any] | None = None) -> None:
    info = ZipInfo(name)  # with no date, so that the same run gives the same bytes
    info.create_system = _UNIX  # on Windows too, for the same reason
    info.file_size = sum(piece.nbytes for piece in pieces)
    small = info.file_size < _LARGEST_DEFLATED and len(archive.filelist) < _MAX_DEFLATED_MEMBERS
    info.compress_type = ZIP_DEFLATED if small else ZIP_STORED
    with archive.open(info, "w") as member:
        if header:
            npy.write_array_header_1_0(member, header)
        for piece in pieces:
            member.write(piece)


@contextmanager
def read_archive(path: Path) -> Iterator["Archive"]:
    """Open a saved run's zip. Raises InputError if it is none, or is too large."""
    try:
        file = path.open("rb")
    except OSError as error:
        raise InputError(tr("The file cannot be read ({cause}).", cause=system_cause(error))) from None
    with file:
        size = os.fstat(file.fileno()).st_size
        if size > LARGEST_RUN:
            raise InputError(tr("The file is larger than the limit of {size} MB.", size=count(LARGEST_RUN >> 20)))
        try:
            zipped = ZipFile(file)
        except _NONSENSE:
            raise InputError(tr("This is not a saved run, or it has been cut short.")) from None
        with zipped:
            if sum(info.file_size for info in zipped.infolist()) > size + MAX_INFLATION:
                raise oversized()
            yield Archive(zipped)


class Archive:
    """The members of a saved run that is open for reading."""

    def __init__(self, zipped: ZipFile) -> None:
        self._zipped = zipped

    def text(self, name: str, largest: int) -> str:
        """A member's text, which may have at most `largest` bytes."""
        with self._member(name) as (member, size):
            if size > largest:
                raise oversized()
            return member.read(size).decode()

    def arrays(self, name: str, shapes: Sequence[Sequence[int]]) -> list[NDArray[Any]]:
        """Cut a flat `.npy` into arrays of these shapes. It may hold numbers or records of numbers, never objects."""
        with self._member(name) as (member, size), warnings.catch_warnings(action="ignore"):
            npy.read_magic(member)
            whole, _, kind = npy.read_array_header_1_0(member)
            fields = [kind]
            if kind.names:
                fields = [kind[field] for field in kind.names]
            lengths = [math.prod(shape) for shape in shapes]
            fits = whole == (sum(lengths),) and member.tell() + whole[0] * kind.itemsize == size
            if not fits or any(field.kind not in "biuf" for field in fields):
                raise damaged(name)
            return [
                np.frombuffer(member.read(length * kind.itemsize), kind).reshape(shape).copy()
                for length, shape in zip(lengths, shapes, strict=True)
            ]

    @contextmanager
    def _member(self, name: str) -> Iterator[tuple[IO[bytes], int]]:
        """An open member and its size. Reading its last byte verifies its checksum."""
        try:
            info = self._zipped.getinfo(name)
        except KeyError:
            raise InputError(tr("This saved run is damaged: '{part}' is missing.", part=name[:100])) from None
        if info.compress_type not in (ZIP_STORED, ZIP_DEFLATED):  # the other methods cannot be read a piece at a time
            raise damaged(name)
        try:
            with self._zipped.open(info) as member:
                yield member, info.file_size
        except InputError:
            raise
        except _NONSENSE:
            raise damaged(name) from None
