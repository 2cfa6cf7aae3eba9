"""Writing values as TOML, each on one line, as the built-in worlds have them."""

import json
import re
from collections.abc import Mapping

_BARE_KEY = re.compile(r"[A-Za-z0-9_-]+")
_as_json = json.JSONEncoder(ensure_ascii=False).encode


def assignment(key: str, value: object) -> str:
    """The line that gives a key its value."""
    if not _BARE_KEY.fullmatch(key):
        key = written(key)
    return f"{key} = {written(value)}"


def written(value: object) -> str:
    """A text, a number, a flag, or a list or table of those."""
    if isinstance(value, str):
        return _as_json(value).replace("\x7f", "\\u007f")  # JSON's escapes are TOML's too
    if isinstance(value, float):
        return str(int(value)) if value.is_integer() else repr(float(value))
    if isinstance(value, Mapping):
        pairs = ", ".join(map(assignment, value, value.values()))
        return f"{{ {pairs} }}" if pairs else "{}"
    if isinstance(value, list):
        return f"[{', '.join(map(written, value))}]"
    return _as_json(value)
