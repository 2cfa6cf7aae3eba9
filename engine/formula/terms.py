"""A formula as a line of terms. A term's role gives it the same colour in the formula and on the board."""

from enum import StrEnum
from typing import NamedTuple


class Role(StrEnum):
    PLAIN = "plain"
    OLD = "old"  # Q(s,a), before and after
    REWARD = "reward"
    NEXT_VALUE = "next_value"
    POLICY = "policy"
    PROBABILITY = "probability"  # a transition's probability


class Term(NamedTuple):
    text: str
    role: Role = Role.PLAIN


Line = tuple[Term, ...]


def line(pattern: str, **terms: Term | str) -> Line:
    """Terms from a pattern in which `<name>` stands for one of those given."""
    parts = pattern.replace(">", "<").split("<")
    given = (terms[part] if index % 2 else part for index, part in enumerate(parts))
    return tuple(term if isinstance(term, Term) else Term(term) for term in given if term)


def plain(terms: Line) -> str:
    return "".join(term.text for term in terms)
