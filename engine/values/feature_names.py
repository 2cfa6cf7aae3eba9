"""Features as a user lists them by name, as in `near, cost`."""

from collections.abc import Collection, Sequence

from engine.errors import InputError, hint
from engine.i18n import tr
from engine.parsing.names import name_key


def listed_names(text: str) -> list[str]:
    """The names in a list. Commas separate them, or semicolons if there are any, since a name may hold a comma."""
    separator = ";" if ";" in text else ","
    return [name.strip() for name in text.split(separator) if name.strip()]


def names_text(given: object) -> str:
    """The reverse of `listed_names`. A text stays as it is."""
    if not isinstance(given, list | tuple | set | frozenset):
        return str(given).strip()
    names = [str(name) for name in given]
    if any("," in name for name in names):
        return "; ".join(names) + ";"
    return ", ".join(names)


def feature_numbers(wanted: Collection[str], names: Sequence[str]) -> list[int]:
    """The index of each of these features. Raises InputError for an unknown one."""
    if not wanted:
        return []
    numbers = {name_key(name): index for index, name in enumerate(names)}
    for name in wanted:
        if name_key(name) not in numbers:
            raise InputError(tr("There is no feature '{name}'.", name=name[:60]) + " " + hint(name, names))
    return [numbers[name_key(name)] for name in wanted]
