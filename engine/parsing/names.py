"""The names in a table's cells: when two spellings are one name, and which words mean that nothing is there."""

import re
import unicodedata
from collections.abc import Iterable
from functools import lru_cache

from engine.errors import InputError
from engine.i18n import N_, tr
from engine.parsing.cells import Row, open_quote

DASHES = frozenset(("-", "--", "---", "–", "—", "−", "/"))
NULLS = DASHES | {"none", "null", "nan", "n/a", "na", "<na>", "n.a.", "n/d", "n.d.", "∅"}  # in lower case
END_WORDS = frozenset(
    ("end", "fine", "terminal", "terminale", "terminal state", "terminal_state", "stato terminale", "done", "game over")
)

_WRAPPER = r"(?:(?:np|numpy|torch)\.\w+|array|tensor)"
_WRAPPED = re.compile(_WRAPPER + r"\((.*?)(?:,\s*(?:dtype|device)=[^()]*)?\)", re.DOTALL)
_WHOLE_FLOAT = re.compile(r"-?(?:0|[1-9]\d{0,14})\.0{0,2}|-?\d\.\d{1,20}e[-+]\d\d")
_WHOLE_WITH_COMMA = re.compile(r"-?\d+,0")
_TUPLE_NOISE = re.compile(_WRAPPER + r"""(?=\()|dtype=[\w.]+|\{[^{}]*\}|['"]""")
_TUPLE_ITEM = re.compile(r"[^\s,;()\[\]]+")
_LOOKALIKES = str.maketrans("′’−", "''-", "\u200b\u200e\u200f\u2060\ufeff\u00ad")  # the last are invisible
_NO_NAME = re.compile(r"\.\.\.|…|#(?:N/[AD]|[A-Z]+[!?]|DIV/0!)")  # an ellipsis, or a spreadsheet's error
_TRUTH_VALUES = {"true": "1", "false": "0", "np.true_": "1", "np.false_": "0"}


def unwrapped(cell: str) -> str:
    """A value without what NumPy and PyTorch print around it: `np.int64(3)` and `array([3])` are `3`."""
    if not cell.endswith(")") or not (wrapped := _WRAPPED.fullmatch(cell)):
        return cell
    inner = wrapped[1].strip()
    if len(_TUPLE_ITEM.findall(inner)) == 1:
        return inner.strip("[]'\" ")
    return inner


def plain_name(cell: str) -> str:
    """A name as it is shown. pandas and NumPy write the state `1` as `1.0` or `1.000000e+00`."""
    name = unwrapped(cell)
    if _WHOLE_FLOAT.fullmatch(name) and float(name).is_integer():
        return str(int(float(name)))
    return name


@lru_cache(maxsize=2**17)
def name_key(cell: str) -> str:
    """What all the spellings of a name share. Letter case does not count, nor do a tuple's blanks and brackets."""
    name = plain_name(cell).casefold()
    if not name.isascii():
        name = unicodedata.normalize("NFKC", name).translate(_LOOKALIKES).strip()
    if name.endswith(".") and name[:-1].isalpha():
        name = name[:-1]  # the end of a sentence
    if name.startswith(("(", "[")) and name.endswith((")", "]")):
        items = [plain_name(item) for item in _TUPLE_ITEM.findall(_TUPLE_NOISE.sub("", name))]
        if len(items) == 1:
            return items[0]
        return "(" + ",".join(_TRUTH_VALUES.get(item, item) for item in items) + ")"
    if _WHOLE_WITH_COMMA.fullmatch(name):
        return name.removesuffix(",0")
    return name


@lru_cache(maxsize=2**17)
def is_index(cell: str) -> bool:
    """Whether a name is one of 0, 1, 2 and so on."""
    key = name_key(cell)
    return key.isascii() and key.isdigit() and len(key) < 16


def spellings(names: Iterable[str]) -> dict[str, str]:
    """The spelling to show for each name, by its key: the first, or for a number the plain one."""
    shown: dict[str, str] = {}
    for name in dict.fromkeys(names):
        key = name_key(name)
        if key not in shown or (name == key and is_index(name)):
            shown[key] = plain_name(name)
    shown.pop("", None)
    return shown


def check_name(name: str, rows: list[Row], cells: list[str]) -> None:
    """Refuse a cell of a column that is no name: half of a quotation, an ellipsis or a spreadsheet's error."""
    has_odd_quote = name.endswith(('"', "”")) and sum(map(name.count, '"“”')) % 2 == 1
    if has_odd_quote or name.startswith("‘") or "\n" in name:
        raise open_quote(rows[cells.index(name)].line)
    if name.startswith(("(", "[")) and not re.search(r"[)\]]", name):
        raise InputError(f"{rows[cells.index(name)].place}: " + tr("A bracket is left open."))
    if _NO_NAME.fullmatch(name):
        message = N_("'{text}' is no name. Is the table cut short, or has a formula failed?")
        raise InputError(f"{rows[cells.index(name)].place}: " + tr(message, text=name))
