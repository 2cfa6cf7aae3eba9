r"""Mathematics in a text, such as `$\gamma^2 \max_a Q(s',a)$`, turned into the Unicode in which formulas are written.

What Unicode has no character for is marked by some of its private ones, which `unmarked` takes out again.
"""

import re
import unicodedata
from collections import deque
from contextlib import suppress

MATHS_BEGIN = "\ue000"
MATHS_END = "\ue001"
SUBSCRIPT = "\ue002"
SUPERSCRIPT = "\ue003"
SCRIPT_END = "\ue004"
_MAX_LENGTH = 400  # characters between two dollar signs
# As in Pandoc: no blank inside either sign, and no digit after the second, so "$5 or $10" is money.
_MATHS = re.compile(rf"\\\$|\$(?=\S)([^$\n]{{1,{_MAX_LENGTH}}})(?<=[^\s\\])\$(?!\d)")
_PIECE = re.compile(r"\\[A-Za-z]+|\\.|.")
_SIGNS = {
    **dict.fromkeys((r"\leftarrow", r"\gets"), "←"),
    **dict.fromkeys((r"\rightarrow", r"\to"), "→"),
    **dict.fromkeys((r"\le", r"\leq"), "≤"),
    **dict.fromkeys((r"\ge", r"\geq"), "≥"),
    **dict.fromkeys((r"\ne", r"\neq"), "≠"),
    **dict.fromkeys((r"\dots", r"\ldots", r"\cdots"), "…"),
    **dict.fromkeys((r"\,", r"\;", "\\ ", r"\quad"), " "),
    **dict.fromkeys((r"\left", r"\right", r"\big", r"\Big", r"\!"), ""),
    **dict.fromkeys(("'", r"\prime"), "′"),
    **{f"\\{word}": word for word in ("max", "min", "arg", "argmax", "argmin", "exp", "log", "ln", "Pr", "%", "_")},
    "-": "−",
    r"\{": "{{",  # the text has yet to have its fields filled, where a brace is written twice
    r"\}": "}}",
    r"\uparrow": "↑",
    r"\downarrow": "↓",
    r"\cdot": "·",
    r"\times": "×",
    r"\approx": "≈",
    r"\doteq": "≐",
    r"\propto": "∝",
    r"\sim": "∼",
    r"\pm": "±",
    r"\in": "∈",
    r"\mid": "|",
    r"\ast": "*",
    r"\sum": "Σ",
    r"\prod": "Π",
    r"\infty": "∞",
    r"\nabla": "∇",
    r"\lambda": "λ",
    r"\varepsilon": "ε",
}
_FACES = (r"\text", r"\mathrm", r"\mathbf", r"\mathbb", r"\mathcal", r"\operatorname")
_ACCENTS = {r"\hat": "\u0302", r"\bar": "\u0304"}
_LOWERED = str.maketrans("0123456789+−=()aehijklmnoprstuvx′", "₀₁₂₃₄₅₆₇₈₉₊₋₌₍₎ₐₑₕᵢⱼₖₗₘₙₒₚᵣₛₜᵤᵥₓ′")
_RAISED = str.maketrans("0123456789+−=()ikntT*′", "⁰¹²³⁴⁵⁶⁷⁸⁹⁺⁻⁼⁽⁾ⁱᵏⁿᵗᵀ*′")
_SCRIPT = re.compile(f"([{SUBSCRIPT}{SUPERSCRIPT}])([^{SCRIPT_END}]*){SCRIPT_END}")
_MARKS = re.compile(f"[{MATHS_BEGIN}-{SCRIPT_END}]")


def marked(text: str) -> str:
    """A text with each `$…$` in Unicode, between MATHS_BEGIN and MATHS_END.

    Braces after `_`, `^` or a command make a group. Any others are left for the text's fields.
    """

    def convert(match: re.Match[str]) -> str:
        if match[1] is None:
            return "$"
        return MATHS_BEGIN + _converted(deque(_PIECE.findall(match[1]))) + MATHS_END

    return _MATHS.sub(convert, _MARKS.sub("", text))


def unmarked(text: str) -> str:
    """A marked text as plain Unicode."""

    def spell(match: re.Match[str]) -> str:
        return {SUBSCRIPT: "_", SUPERSCRIPT: "^"}[match[1]] + _bracketed(match[2])

    return _MARKS.sub("", _SCRIPT.sub(spell, text))


def _converted(pieces: deque[str]) -> str:
    text = ""
    while pieces:
        piece = pieces.popleft()
        if piece == "_":
            text += _script(_argument(pieces), _LOWERED, SUBSCRIPT)
        elif piece == "^":
            text += _script(_argument(pieces), _RAISED, SUPERSCRIPT)
        elif piece == "{" and "}" in pieces:
            text += "{" + "".join(_group(pieces)) + "}"
        elif piece == r"\frac":
            text += f"{_bracketed(_argument(pieces))}/{_bracketed(_argument(pieces))}"
        elif piece == r"\sqrt":
            text += "√" + _bracketed(_argument(pieces))
        elif piece in _FACES:
            text += _argument(pieces)
        elif piece in _ACCENTS:
            text += _argument(pieces) + _ACCENTS[piece]
        else:
            text += _sign(piece)
    return text


def _sign(piece: str) -> str:
    """An unknown command stays as it was typed, for its writer to see."""
    if piece in _SIGNS:
        return _SIGNS[piece]
    if piece.startswith("\\"):
        case = "CAPITAL" if piece[1:2].isupper() else "SMALL"
        with suppress(KeyError):
            return unicodedata.lookup(f"GREEK {case} LETTER {piece[1:].upper()}")
    return piece


def _argument(pieces: deque[str]) -> str:
    """Take the next group, or the next piece."""
    if not pieces:
        return ""
    piece = pieces.popleft()
    if piece == "{":
        return _converted(_group(pieces))
    return _sign(piece)


def _group(pieces: deque[str]) -> deque[str]:
    """Take the pieces up to the brace that closes the one just taken."""
    inside: deque[str] = deque()
    depth = 1
    while pieces:
        piece = pieces.popleft()
        depth += {"{": 1, "}": -1}.get(piece, 0)
        if depth == 0:
            break
        inside.append(piece)
    return inside


def _script(text: str, signs: dict[int, int], mark: str) -> str:
    close = text.replace(" ", "")
    if all(ord(sign) in signs for sign in close):
        return close.translate(signs)
    return mark + unmarked(text) + SCRIPT_END


def _bracketed(text: str) -> str:
    if re.fullmatch(r"[\w.′]+|\{[^{}]+\}", text):
        return text
    return f"({text})"
