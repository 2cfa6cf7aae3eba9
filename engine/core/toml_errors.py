"""TOML's syntax errors in the user's language, with what to write in their place."""

import json
import re

from engine.i18n import N_, tr, ungrouped

_STATEMENT = N_(
    "A line must be key = value, a [section] or a # comment. A key that is not a plain word goes in quotes."
)
_TWICE = N_("This key or section is given twice.")
_BACKSLASH = N_("A backslash in double quotes must be doubled. In single quotes it may stand alone.")
_UNCLOSED_TEXT = N_('The text has no closing quote. Text of several lines goes between """ and """.')
# By how tomli's message begins. The first that fits is taken.
_CAUSES = {
    "Invalid statement": _STATEMENT,
    "Invalid initial character": N_(
        "A key is needed here. A table in { } stays on one line, with no comma at its end."
    ),
    "Expected '='": N_("Write = after the key. A key that is not a plain word goes in quotes."),
    "Expected ']": N_("The section's name has no closing bracket, or needs quotes."),
    "Expected newline": N_("Nothing may follow the value on its line, apart from a # comment."),
    "Cannot": _TWICE,
    "Duplicate": _TWICE,
    "Unclosed array": N_("A comma or the list's closing ] is missing."),
    "Unclosed inline table": N_("A comma or the closing brace is missing. A table in { } stays on one line."),
    "Unescaped": _BACKSLASH,
    "Invalid hex": _BACKSLASH,
    "Escaped character": _BACKSLASH,
    "Unterminated string": _UNCLOSED_TEXT,
    "Illegal character '\\n'": _UNCLOSED_TEXT,
    "Found invalid character '\\n'": _UNCLOSED_TEXT,
    'Expected "': _UNCLOSED_TEXT,
    "Illegal character": N_("There is a control character here. Delete it."),
    "Found invalid character": N_("There is a control character here. Delete it."),
}
_OF_A_VALUE = ("Invalid value", "Invalid date", "Expected newline", "Unclosed")
_TRUTHS = dict.fromkeys(("true", "yes", "on", "vero", "sì"), "true")
_TRUTHS |= dict.fromkeys(("false", "no", "off", "falso"), "false")


def explain(error: ValueError, text: str) -> str:
    """The place and the cause of tomli's error in this text."""
    message = str(error)
    if "(at " not in message:  # Python's own limit on the digits of a whole number
        return tr("A number is too long.")
    row, column = _place(message, text)
    line = text.split("\n")[row - 1]
    start = max(0, column - 200)
    cause = _advice(message, before=line[start : column - 1], after=line[column - 1 : column + 200])
    if cause is None:
        known = (cause for beginning, cause in _CAUSES.items() if message.startswith(beginning))
        cause = tr(next(known, N_("A value is needed here: a number, true, false, text in quotes, [ ] or { }.")))
    return tr("This is not valid TOML at line {line}, column {column}.", line=row, column=column) + " " + cause


def _place(message: str, text: str) -> tuple[int, int]:
    """The line and the column, from 1. Long text that is never closed is placed where it opens."""
    if found := re.search(r"\(at line (\d+), column (\d+)\)$", message):
        return int(found[1]), int(found[2])
    before = text.rstrip()
    if message.startswith('Expected "\'"'):
        before = text[: text.rindex("'")]
    for quotes in ('"""', "'''"):
        if text.count(quotes) % 2:
            before = text[: text.rindex(quotes)]
    return before.count("\n") + 1, len(before.rpartition("\n")[2]) + 1


def _advice(message: str, before: str, after: str) -> str | None:
    """What to write, if the fault is one of the usual ones. The error lies between the two parts of its line."""
    if after.startswith(tuple("“”‘’")) or (message.startswith(("Illegal", "Unterm")) and re.search("[“”‘’]", before)):
        return tr('Use straight quotes: "…".')
    if after[:1].isspace() and after[0] not in " \t":
        return tr("There is a special blank here. Write a plain space in its place.")
    comma = re.search(r"=\s*([-+−]?\d+,\d+)\s*[,}]?$", before) if "{" in before else None
    if comma:
        return _rewritten(comma[1])
    if not message.startswith(_OF_A_VALUE):
        return None
    in_brackets = re.search(r"[\[{]", before) or "=" not in before
    if in_brackets:
        written = re.split(r"[=\[{,]", before)[-1] + re.split(r"[,\]}#]", after)[0]
    elif before.strip().lower().startswith("map"):  # there # is a wall, and not a comment
        written = before.partition("=")[2] + after
    else:
        written = before.partition("=")[2] + after.partition("#")[0]
    written = written.strip()
    if written.startswith("("):
        return tr("A list goes in [ ], not in ( ).")
    if not written or re.search("[\"'=]", written[:1] if message.startswith("Invalid") else written):
        return None
    if message.startswith("Unclosed") and (not after.strip() or before[-1:].isspace()):
        return None
    return _rewritten(written)


def _rewritten(written: str) -> str:
    """How TOML spells a value that was typed as in Python, on paper or in a spreadsheet."""
    bare = written.rstrip(";,").strip()
    digits = re.sub("[−–—]", "-", bare).replace("- ", "-")
    if bare.lower() in ("none", "null"):
        return tr("There is no value {wrong}. Leave the key out.", wrong=bare)
    if re.fullmatch(r"[-+]?[1-9]\d{0,2},\d{3}", digits):
        decimal = digits.replace(",", ".")
        return tr("Write {whole} or {decimal}, not {wrong}.", whole=ungrouped(digits), decimal=decimal, wrong=written)
    right = _TRUTHS.get(bare.lower()) or _number(ungrouped(digits)) or json.dumps(written, ensure_ascii=False)
    if re.fullmatch(r"[-+]?\d*,\d+", digits):
        return tr("Write decimals with a point: {right}, not {wrong}.", right=right, wrong=written)
    return tr("Write {right}, not {wrong}.", right=right[:80], wrong=written[:80])


def _number(digits: str) -> str | None:
    if re.fullmatch(r"[-+]?\d+", digits):
        return str(int(digits))
    if not re.fullmatch(r"[-+]?(\d+[.,]?\d*|[.,]\d+)([eE][-+]?\d+)?( ?%)?", digits):
        return None
    value = float(digits.rstrip(" %").replace(",", "."))
    if digits.endswith("%"):
        value /= 100
    return f"{value:.15g}"
