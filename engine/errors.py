"""How qboard refuses: a message that names the place and the cause."""

import difflib
import errno
import sys
from collections.abc import Collection, Iterable, Iterator, Mapping
from contextlib import contextmanager
from itertools import islice

from engine.i18n import N_, listing, tr

_LONGEST_WINDOWS_PATH = 259
_MOST_LISTED_WHOLE = 40  # choices; a longer list is cut to its first few


class InputError(ValueError):
    """Something that the user gave cannot be used. The message is for the user."""

    setting = ""  # the name with which the message begins, if that is a setting's


@contextmanager
def located(place: object) -> Iterator[None]:
    """Put a place (a file, a key, a row) before any refusal from within."""
    try:
        yield
    except InputError as error:
        raise InputError(f"{place}: {error}") from None


@contextmanager
def of_setting(name: str) -> Iterator[None]:
    """Mark a refusal from within that begins with this setting's name, so that a window can put its label there."""
    try:
        yield
    except InputError as error:
        if str(error).startswith((f"{name}:", f"{name} ")):
            error.setting = name
        raise


def one_of(key: str, given: object, known: Collection[str], titles: Mapping[str, str] | None = None) -> str:
    """The known word that was given for a key, in any letter case and with `_` for `-`."""
    word = str(given).strip().lower().replace("_", "-")
    if word not in known:
        raise InputError(f"{key}: " + tr("'{word}' is unknown.", word=given) + " " + hint(word, known, titles))
    return word


def ambiguous(text: str, whole: str) -> InputError:
    """The refusal of a number such as `1,000`, whose mark may stand between thousands or before decimals."""
    message = N_("'{text}' is ambiguous. Write {whole} if it is a whole number, or {text}0 if it has decimals.")
    return InputError(tr(message, text=text, whole=whole))


def hint(word: str, known: Iterable[str], titles: Mapping[str, str] | None = None) -> str:
    """A sentence that offers the nearest of the known words, or lists them."""
    choices = list(islice(known, 2000))
    if near := nearest(word, choices, titles):
        return tr("Did you mean '{word}'?", word=near)
    if not choices:
        return ""
    if len(choices) <= _MOST_LISTED_WHOLE:
        return tr("The choices are: {words}.", words=listing(choices, most=len(choices)))
    return tr("The choices are: {words}.", words=listing(choices))


def nearest(word: str, known: Iterable[str], titles: Mapping[str, str] | None = None) -> str | None:
    """The known word that this one is most like, if any. People also type the `titles` that the window gives them."""
    meanings = {title.lower(): name for name, title in (titles or {}).items()} | {name: name for name in known}
    typed = word[:100].lower() if titles else word[:100]
    near = difflib.get_close_matches(typed, meanings, n=1, cutoff=0.75)
    return meanings[near[0]] if near else None


def system_cause(error: OSError) -> str:
    """Why the system refused a file. Python gives it in English, so the usual causes are translated here."""
    if sys.platform == "win32":  # whose own causes would mislead
        if error.errno == errno.EACCES:
            return tr("Permission denied; if a program such as Excel has the file open, close it there")
        if error.errno == errno.ENOENT and len(str(error.filename)) > _LONGEST_WINDOWS_PATH:
            return tr("The path is too long for Windows; use a shorter name or folder")
    causes = {
        errno.EACCES: N_("Permission denied"),
        errno.EISDIR: N_("Is a directory"),
        errno.ENAMETOOLONG: N_("File name too long"),
        errno.ENOENT: N_("No such file or directory"),
        errno.ENOSPC: N_("No space left on device"),
        errno.ENOTDIR: N_("Not a directory"),
        errno.EPERM: N_("Operation not permitted"),
        errno.EROFS: N_("Read-only file system"),
    }
    if error.errno in causes:
        return tr(causes[error.errno])
    return error.strerror or str(error)
