"""Writing a file all at once or not at all: a full disk or a kill leaves the old file whole."""

import errno
import os
import secrets
import shutil
import sys
import time
from collections.abc import Iterable, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import BinaryIO

from engine.errors import InputError, system_cause
from engine.i18n import tr

_DRAFT_MARK = ".qboard-"  # in a draft's name, between the file's and a random part
# A draft that has not grown for so many seconds was left by a kill.
_STALE = 3600
_STALE_ONCE_REPLACED = 5  # its file has just been written anew


@contextmanager
def atomic_file(path: str | os.PathLike[str]) -> Iterator[BinaryIO]:
    """A binary file that takes the place of `path` if the block ends well. A refusal names the path."""
    target = Path(os.path.realpath(path))  # through a link, so that the link stays one
    draft = target.parent / f".{target.name[:50]}{_DRAFT_MARK}{secrets.token_hex(4)}.tmp"
    try:
        if target.exists() and not target.is_file():
            raise InputError(f"{path}: " + tr("This is a folder or a device, not a file."))
        _check_link(path)
        if target.exists() and not os.access(target, os.W_OK):  # renaming would get round the protection
            raise PermissionError(errno.EACCES, os.strerror(errno.EACCES))
        with draft.open("xb") as file:
            with suppress(OSError):  # there is no old file, or the disk has no modes
                shutil.copymode(target, draft)
            yield file
            file.flush()
            os.fsync(file.fileno())
        draft.replace(target)
    except OSError as error:
        raise _not_written(path, error) from None
    finally:
        with suppress(OSError):
            draft.unlink()
    _remove_stale_drafts(target)


def _remove_stale_drafts(written: Path) -> None:
    """Clear away what killed programs have left beside a file."""
    with suppress(OSError):  # the folder cannot be listed, or another program is clearing it too
        for draft in written.parent.glob(f".*{_DRAFT_MARK}????????.tmp"):
            limit = _STALE_ONCE_REPLACED if draft.name.startswith(f".{written.name}{_DRAFT_MARK}") else _STALE
            if time.time() - draft.stat().st_mtime > limit:
                draft.unlink()


def check_writable(path: str | os.PathLike[str]) -> None:
    """Refuse, before any long work, a place where no file could be written."""
    folder = Path(path).parent
    if os.path.isdir(path):  # noqa: PTH112 (unlike Path's, it never raises)
        raise InputError(f"{path}: " + tr("This is a folder or a device, not a file."))
    if not (os.access(folder, os.W_OK) and folder.is_dir()):
        raise InputError(f"{path}: " + tr("The folder does not exist, or cannot be written to."))
    if sys.platform == "win32" and holds_data(path):  # where a file that Excel has open cannot be replaced
        try:
            Path(path).open("r+b").close()
        except OSError as error:
            raise _not_written(path, error) from None


def _not_written(path: str | os.PathLike[str], error: OSError) -> InputError:
    return InputError(f"{path}: " + tr("The file cannot be written ({cause}).", cause=system_cause(error)))


def check_output(path: str | os.PathLike[str], inputs: Iterable[str | os.PathLike[str]] = ()) -> None:
    """Refuse, before any long work, an output that could not be written or would replace one of its own inputs."""
    check_writable(path)
    if any(same_file(path, source) for source in inputs):
        raise InputError(f"{path}: " + tr("This is also an input, and is left as it is. Give another name."))
    _check_link(path)


def same_file(first: str | os.PathLike[str], second: str | os.PathLike[str]) -> bool:
    """Whether two paths lead to one existing file, through any link or spelling."""
    try:
        return Path(first).samefile(second)
    except (OSError, ValueError):
        return False


def holds_data(path: str | os.PathLike[str]) -> bool:
    """Whether there is a file at this path, with something in it."""
    try:
        return Path(path).is_file() and Path(path).stat().st_size > 0
    except (OSError, ValueError):
        return False


def other_kind(path: str | os.PathLike[str]) -> InputError:
    """The refusal to write over a file that is not of the kind being written."""
    return InputError(f"{path}: " + tr("This is a file of another kind, and is left as it is. Give another name."))


def _check_link(path: str | os.PathLike[str]) -> None:
    """A link's own name may hide the kind of the file that it leads to."""
    target = Path(os.path.realpath(path))
    if holds_data(target) and target.suffix.lower() != Path(path).suffix.lower():
        raise other_kind(path)


def write_atomically(path: str | os.PathLike[str], content: bytes) -> None:
    """Write a whole file, or leave the old one as it was."""
    with atomic_file(path) as file:
        file.write(content)
