"""Writing values as TOML, each on one line, as the built-in worlds have them."""

import json
import re
from collections.abc import Mapping

_BARE_KEY = re.compile(r"[A-Za-z0-9_-]+")


def assignment(key: str, value: object) -> str:
    """The line that gives a key its value."""
    if not _BARE_KEY.fullmatch(key):
        key = written(key)
    return f"{key} = {written(value)}"


def written(value: object) -> str:
    """A text, a number, a flag, or a list or table of those."""
    if isinstance(value, Mapping):
        pairs = ", ".join(assignment(key, each) for key, each in value.items())
        if not pairs:
            return "{}"
        return f"{{ {pairs} }}"
    if isinstance(value, list):
        return f"[{', '.join(map(written, value))}]"
    if isinstance(value, float) and value.is_integer():
        return str(int(value))
    if isinstance(value, float):
        return repr(float(value))
    return json.dumps(value, ensure_ascii=False).replace("\x7f", "\\u007f")  # JSON's escapes are TOML's too
