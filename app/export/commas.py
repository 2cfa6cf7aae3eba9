"""Whether tables are written for an Italian spreadsheet. Until the user chooses, they follow the window's language."""

from app.preferences import preferences
from engine.i18n import language

COMMAS = "decimal_commas"  # the name of the action, and of the preference


def set_commas(commas: bool) -> None:
    preferences().setValue(COMMAS, commas)


def table_language() -> str:
    return "it" if preferences().value(COMMAS, language() == "it", bool) else "en"
