"""Which languages there are, which one is in use, and what Babel's locale data says about each."""

import functools

from engine.resources import ROOT

ENGLISH = "en"  # the language of the texts in the code, which has no catalogue
TRANSLATIONS = ROOT / "translations"

_language = ENGLISH


@functools.cache
def languages() -> tuple[str, ...]:
    """The codes of English and of every language that has a catalogue."""
    return (ENGLISH, *sorted(path.stem for path in TRANSLATIONS.glob("*.po")))


def language() -> str:
    """The code of the language in use."""
    return _language


def set_language(code: str) -> None:
    """Use a language such as `it` or `pt-BR`. Without a catalogue for it, use its base language, or else English."""
    global _language
    code = code.replace("-", "_")
    candidates = (code, code.partition("_")[0], ENGLISH)
    _language = next(candidate for candidate in candidates if candidate in languages())


def language_name(code: str) -> str:
    """What a language calls itself, with a capital letter, as in a menu."""
    from babel import Locale

    name = Locale.parse(code).display_name or code
    return name[0].upper() + name[1:]


@functools.cache
def number_marks(code: str) -> tuple[str, str]:
    """A language's decimal mark, and its mark between thousands."""
    if code == ENGLISH:
        return ".", ","
    from babel.numbers import get_decimal_symbol, get_group_symbol

    return get_decimal_symbol(code), get_group_symbol(code)


def decimal_mark(code: str | None = None) -> str:
    """The decimal mark of a language; by default, of the one in use."""
    return number_marks(code or _language)[0]


def list_separator(code: str | None = None) -> str:
    """What goes between numbers in a list or a CSV file: a comma, unless that is the decimal mark."""
    return ";" if decimal_mark(code) == "," else ","
