"""The language of everything that qboard says, and how it writes numbers. See docs/contributing/translating.md.

English needs only the standard library. Babel is imported when another language is first used.
"""

from engine.i18n.locales import (
    ENGLISH,
    decimal_mark,
    language,
    language_name,
    languages,
    list_separator,
    set_language,
)
from engine.i18n.numbers import count, fixed, localised, number, read_number, short_exponent, ungrouped
from engine.i18n.translation import N_, counted, in_language, listing, tr, trc, trn

__all__ = [
    "ENGLISH",
    "N_",
    "count",
    "counted",
    "decimal_mark",
    "fixed",
    "in_language",
    "language",
    "language_name",
    "languages",
    "list_separator",
    "listing",
    "localised",
    "number",
    "read_number",
    "set_language",
    "short_exponent",
    "tr",
    "trc",
    "trn",
    "ungrouped",
]
