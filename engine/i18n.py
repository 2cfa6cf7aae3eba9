"""The language of everything that qboard says, and how it writes numbers."""

import functools
import math
import re
import tomllib
from collections.abc import Iterable, Mapping

from resources import ROOT

LANGUAGES = {"en": "English", "it": "Italiano"}
_language = "en"


def language() -> str:
    return _language


def set_language(code: str) -> None:
    global _language
    _language = code if code in LANGUAGES else "en"


@functools.cache
def catalogue(code: str) -> dict[str, str]:
    """English text → its translation, from every file in the language's folder."""
    files = sorted((ROOT / "translations" / code).glob("*.toml"))
    return {key: text for file in files for key, text in tomllib.loads(file.read_text(encoding="utf-8")).items()}


def tr(text: str, /, **fields: object) -> str:
    """Translate an English text, then fill its `{fields}`."""
    translated = catalogue(_language).get(text, text)
    return translated.format(**fields) if fields else translated


def N_(text: str) -> str:
    """Mark a text in a table as one that `tr` will be given later."""
    return text


def in_language(text: str | Mapping[str, str]) -> str:
    """Pick from a file's text, which is either plain or given by language: `{ en = "…", it = "…" }`."""
    if isinstance(text, str):
        return text
    return text.get(_language) or text.get("en") or next(iter(text.values()), "")


def localised(digits: str) -> str:
    """Rewrite a number as Python formats it, with a true minus sign and the language's separators."""
    digits = digits.replace("-", "−")
    return digits.translate(str.maketrans(".,", ",.")) if _language == "it" else digits


def number(value: float, figures: int = 6) -> str:
    """Write a value to so many significant figures, with no trailing zeros."""
    if math.isinf(value):
        return "∞" if value > 0 else "−∞"
    whole = len(f"{abs(value):.0f}")
    text = f"{value + 0.0:.{max(figures, whole) if whole <= 9 else figures}g}"
    return localised(short_exponent(text))


def short_exponent(digits: str) -> str:
    return digits.replace("e+0", "e").replace("e+", "e").replace("e-0", "e-")


def count(value: int) -> str:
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


def listing(names: Iterable[str], most: int = 12) -> str:
    shown = list(names)
    return ", ".join(shown[:most]) + (", …" if len(shown) > most else "")


def counted(number: int, noun: str) -> str:
    """In English, for the command line."""
    return f"{count(number)} {noun}{'' if number == 1 else 's'}"


def round_above(value: float) -> float:
    """The least of 1, 2, 5, 10, 20, 50… that is not below a positive value."""
    power = 10.0 ** math.floor(math.log10(value))
    return next(step * power for step in (1, 2, 5, 10) if step * power >= value * (1 - 1e-9))


def ticks(low: float, high: float, wanted: float, whole: bool = False) -> list[float]:
    """About so many round numbers from low to high."""
    step = round_above(0.8 * max((high - low) / max(wanted, 2), 1 if whole else 1e-300))
    return [index * step for index in range(math.ceil(low / step), math.floor(high / step) + 1)]
