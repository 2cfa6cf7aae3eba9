"""Whether tables are written with decimal commas. Until the user chooses, they follow the window's language."""

from app.preferences import preferences
from engine.i18n import ENGLISH, decimal_mark, language, languages

COMMAS = "decimal_commas"  # the name of the action, and of the preference


def set_commas(commas: bool) -> None:
    """Remember the user's choice."""
    preferences().setValue(COMMAS, commas)


def uses_commas() -> bool:
    """Whether tables have decimal commas."""
    return bool(preferences().value(COMMAS, decimal_mark() == ",", bool))


def table_language() -> str:
    """A language that writes numbers with the chosen decimal mark."""
    if not uses_commas():
        return ENGLISH
    return next(code for code in (language(), *languages()) if decimal_mark(code) == ",")
