"""A formula as a line of terms. A term's role gives it the same colour in the formula and on the board."""

from enum import StrEnum
from typing import NamedTuple


class Role(StrEnum):
    """What a term stands for, which decides its colour."""

    PLAIN = "plain"
    OLD = "old"  # Q(s,a), before and after
    REWARD = "reward"
    NEXT_VALUE = "next_value"
    POLICY = "policy"
    PROBABILITY = "probability"  # a transition's probability


class Term(NamedTuple):
    """A piece of a formula's text, with its role."""

    text: str
    role: Role = Role.PLAIN


Line = tuple[Term, ...]


def line(pattern: str, **terms: Term | str) -> Line:
    """Terms from a pattern in which `<name>` stands for one of those given."""
    result = []
    for index, part in enumerate(pattern.replace(">", "<").split("<")):
        term = terms[part] if index % 2 else part  # text and names alternate
        if isinstance(term, Term):
            result.append(term)
        elif term:
            result.append(Term(term))
    return tuple(result)


def plain(terms: Line) -> str:
    """A line's text, without its roles."""
    return "".join(term.text for term in terms)
