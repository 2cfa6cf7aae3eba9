"""Writing numbers in the language in use, and reading them as people type them."""

import functools
import math
import re

from engine.i18n.locales import ENGLISH, language, number_marks


@functools.cache
def _marks_table(code: str) -> dict[int, str]:
    decimal, thousands = number_marks(code)
    return {ord("."): decimal, ord(","): thousands}


def localised(digits: str) -> str:
    """Rewrite a number as Python formats it, with a true minus sign and the language's separators."""
    digits = digits.replace("-", "−")
    code = language()
    if code == ENGLISH:
        return digits
    return digits.translate(_marks_table(code))


def number(value: float, figures: int = 6) -> str:
    """Write a value to so many significant figures, with no trailing zeros. Up to nine whole digits are all kept."""
    if math.isinf(value):
        return "∞" if value > 0 else "−∞"
    whole_digits = len(f"{abs(value):.0f}")
    if figures < whole_digits <= 9:
        figures = whole_digits
    text = f"{value + 0.0:.{figures}g}"  # adding 0.0 turns −0 into 0
    if "e" in text:
        text = short_exponent(text)
    return localised(text)


def fixed(value: float, places: int) -> str:
    """Write a value to so many decimal places, with its trailing zeros and never as −0."""
    return localised(f"{round(value, places) + 0.0:.{places}f}")


def short_exponent(digits: str) -> str:
    """`1e+06` as `1e6`, and `1e-07` as `1e-7`."""
    return digits.replace("e+0", "e").replace("e+", "e").replace("e-0", "e-")


def count(value: int) -> str:
    """Write a whole number with its thousands grouped."""
    return localised(f"{value:,}")


def read_number(text: str) -> float:
    """Read a number as people type it: `0.5`, `0,5`, `−3` or `1/3`. Raises ValueError for all else."""
    top, slash, bottom = text.strip().replace("−", "-").replace(",", ".").partition("/")
    divisor = float(bottom) if slash else 1.0
    if "_" in text or divisor == 0 or not math.isfinite(value := float(top) / divisor):
        raise ValueError(text)
    return value


def ungrouped(text: str) -> str:
    """`1,000`, `1.000` or `1 000` as `1000`, and any other text as it is."""
    grouped = re.fullmatch(r"\s*[-+−]?[1-9]\d{0,2}([.,' \u00a0\u202f])\d{3}(\1\d{3})*\s*", text)
    return text.replace(grouped[1], "") if grouped else text
