"""Looking up a text in the gettext catalogue of the language in use."""

import functools
import gettext
import io
from collections.abc import Iterable, Mapping

from engine.i18n.locales import ENGLISH, TRANSLATIONS, language
from engine.i18n.numbers import count


@functools.cache
def _catalogue(code: str) -> gettext.NullTranslations:
    """A language's .po file, compiled in memory. A missing or fuzzy translation leaves its text in English."""
    if code == ENGLISH:
        return gettext.NullTranslations()
    from babel.messages.mofile import write_mo
    from babel.messages.pofile import read_po

    compiled = io.BytesIO()
    with (TRANSLATIONS / f"{code}.po").open("rb") as file:
        write_mo(compiled, read_po(file))
    compiled.seek(0)
    return gettext.GNUTranslations(compiled)


def tr(text: str, /, **fields: object) -> str:
    """Translate an English text, then fill its `{fields}`."""
    if not text:
        return text  # gettext keeps the catalogue's header under the empty text
    translated = _catalogue(language()).gettext(text)
    return translated.format(**fields) if fields else translated


def trn(singular: str, plural: str, n: int, /, **fields: object) -> str:
    """Translate a text in the form that suits `n`. The field `{count}` is `n`, written out."""
    translated = _catalogue(language()).ngettext(singular, plural, int(n))
    return translated.format(count=count(n), **fields)


def trc(context: str, text: str, /, **fields: object) -> str:
    """Like `tr`, for an English text with several meanings. The context tells the translator which is meant."""
    translated = _catalogue(language()).pgettext(context, text)
    return translated.format(**fields) if fields else translated


def N_(text: str) -> str:
    """Mark a text in a table as one that `tr` will be given later."""
    return text


def in_language(text: str | Mapping[str, str]) -> str:
    """Pick from a file's text, which is either plain or given by language: `{ en = "…", it = "…" }`."""
    if isinstance(text, str):
        return text
    return text.get(language()) or text.get(ENGLISH) or next(iter(text.values()), "")


def listing(names: Iterable[str], most: int = 12) -> str:
    """Names with commas between them, or semicolons if one holds a comma. An ellipsis follows the first `most`."""
    shown = list(names)
    if len(shown) > most:
        shown[most:] = ["…"]
    return ("; " if any("," in name for name in shown) else ", ").join(shown)


def counted(number: int, noun: str) -> str:
    """`1 step` or `2 steps`, for the command line and the Python API, which are English. The window uses `trn`."""
    return f"{count(number)} {noun}{'' if number == 1 else 's'}"
