"""Numbers that a user gives: reading them, and the largest that is allowed."""

from numbers import Real
from typing import Any

from engine.errors import InputError, ambiguous
from engine.i18n import number, read_number, tr, ungrouped

LARGEST_VALUE = 1e12  # of a reward or a given Q, so that no sum of them overflows


def check_value(value: float) -> None:
    """Refuse a reward or a value that is too large."""
    if not abs(value) <= LARGEST_VALUE:
        raise InputError(tr("A value must lie between −{most} and {most}.", most=number(LARGEST_VALUE)))


def typed_number(given: object, whole: bool = False) -> Any:
    """A number, or one read from a text, or else None. `1,000` is a thousand only where decimals make no sense."""
    if not isinstance(given, str):
        is_number = isinstance(given, Real) and not isinstance(given, bool)
        return given if is_number else None
    digits = ungrouped(given)
    if not whole and digits != given and given.count(",") == 1:
        raise ambiguous(given.strip(), digits.strip())
    has_decimal_point = not whole and given.count(".") == 1
    try:
        return read_number(given if has_decimal_point else digits)
    except ValueError:
        return None
