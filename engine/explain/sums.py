"""Backups and Bellman equations written out, rounded so that they come out right when a student checks them."""

import math
from collections.abc import Sequence
from fractions import Fraction
from typing import NamedTuple

from engine.core.mdp import World
from engine.formula.rounding import FEWEST_FIGURES, MAX_FIGURES, bracketed, rounded
from engine.formula.terms import Line, Role, Term, line
from engine.i18n import number, tr
from engine.planning.bellman import Q_FROM_Q, Q_FROM_V, V_FROM_Q, V_FROM_V, ActionTerm, Equation, OutcomeTerm
from engine.process.planning_progress import Backup

MAX_TERMS = 4  # of one sum; the rest are given as their total
BALANCED = 1e-7  # a smaller gap is the solver's own error, or rounding
_NO_ACTIONS = "no actions"  # in RULES: the one Bellman equation of a reward process
# a line may break between terms only
_TIMES = "\u00a0·\u00a0"
_PLUS = "\u00a0+\u00a0"
_SYMBOLS = {
    "V": Term("V(s)", Role.OLD),
    "Q": Term("Q(s,a)", Role.OLD),
    "R": Term("R", Role.REWARD),
    "q": Term("Q(s,a)", Role.NEXT_VALUE),
    "v2": Term("V(s′)", Role.NEXT_VALUE),
    "q2": Term("Q(s′,a′)", Role.NEXT_VALUE),
    "max": Term("max Q(s′,·)", Role.NEXT_VALUE),
    "pi": Term("π(a|s)", Role.POLICY),
    "pi2": Term("π(a′|s′)", Role.POLICY),
    "P": Term("P(s′|s,a)", Role.PROBABILITY),
    "P0": Term("P(s′|s)", Role.PROBABILITY),
    "policy": Term("π(s)", Role.POLICY),
}
RULES = {
    name: line(pattern, **_SYMBOLS)
    for name, pattern in {
        V_FROM_Q: "<V> = Σₐ <q> <pi>",
        V_FROM_V: "<V> = Σₐ Σₛ′ [ <R> + γ <v2> ] <P> <pi>",
        Q_FROM_V: "<Q> = Σₛ′ [ <R> + γ <v2> ] <P>",
        Q_FROM_Q: "<Q> = Σₛ′ [ <R> + γ Σₐ′ <q2> <pi2> ] <P>",
        "maximise": "<Q> ← Σₛ′ [ <R> + γ <max> ] <P>",
        "evaluate": "<Q> ← Σₛ′ [ <R> + γ Σₐ′ <q2> <pi2> ] <P>",
        "maximise V": "<V> ← maxₐ Σₛ′ [ <R> + γ <v2> ] <P>",
        "evaluate V": "<V> ← Σₐ Σₛ′ [ <R> + γ <v2> ] <P> <pi>",
        "reward process": "<V> ← Σₛ′ [ <R> + γ <v2> ] <P0>",
        _NO_ACTIONS: "<V> = Σₛ′ [ <R> + γ <v2> ] <P0>",
        "improve": "<policy> ← argmaxₐ <q>",
    }.items()
}
Branches = Sequence[ActionTerm | OutcomeTerm]


def equation_rule(form: str, world: World) -> Line:
    """A Bellman equation in symbols. A reward process has only one."""
    return RULES[form if world.has_actions else _NO_ACTIONS]


class Written(NamedTuple):
    """An equation as it is shown: the sum of terms, and its two sides as rounded text."""

    sum: Line
    left: str
    right: str
    gap: str  # right less left, as they are shown
    balanced: bool


def written(equation: Equation) -> Written:
    """An equation to the fewest figures at which the rounded terms give the right side, and any gap shows."""
    largest = max(abs(equation.left), abs(equation.right), *(abs(term.share) for term in equation.terms))
    balanced = abs(equation.gap) <= BALANCED * min(1.0, largest) + 1e-12 * largest
    digits = 1  # before the decimal point
    if largest > 1e-290:
        digits = math.floor(math.log10(largest)) + 1
    fewest_places = 2 if digits <= 4 else 0
    for figures in range(FEWEST_FIGURES, MAX_FIGURES + 1):
        places = max(figures - digits, fewest_places)
        terms, total = _Writer(places, figures).sum(equation.terms, outermost=True)
        right = round(Fraction(equation.right), places)
        left = right
        if not balanced:
            left = round(Fraction(equation.left), places)
        if abs(total - right) < Fraction(1, 2 * 10**places) and (balanced or left != right):
            break
    left_text, right_text, gap = (number(float(value), MAX_FIGURES) for value in (left, right, right - left))
    return Written(terms, left=left_text, right=right_text, gap=gap, balanced=balanced)


def written_backup(backup: Backup) -> Written:
    """A backup as an equation, with the old value on the left and the new one on the right."""
    terms = tuple(
        OutcomeTerm(
            next_state=term.next_state,
            probability=term.probability,
            reward=term.reward,
            gamma=backup.gamma,
            value=term.value,
            terminal=False,
        )
        for term in backup.terms
    )
    return written(Equation(Q_FROM_V, backup.state, backup.action, gamma=backup.gamma, left=backup.old, terms=terms))


def weight(probability: float, figures: int = FEWEST_FIGURES) -> tuple[str, Fraction]:
    """A probability as it is shown, and what that stands for. A third is 1/3."""
    decimal = Fraction(f"{probability:.{figures}g}")
    simple = Fraction(probability).limit_denominator(12)
    if simple and simple != decimal and abs(simple - probability) < 1e-12:
        return str(simple), simple
    return number(float(decimal), MAX_FIGURES), decimal


def _tight(terms: Line) -> Line:
    """With narrow blanks that never break, for a branch that has a line to itself."""
    return tuple(Term(text.replace(" ", "\u202f").replace("\u00a0", "\u202f"), role) for text, role in terms)


class _Writer(NamedTuple):
    """Writes terms to a fixed precision. Each method gives some terms, and the exact value of what they say."""

    places: int
    figures: int

    def sum(self, branches: Branches, outermost: bool = False) -> tuple[Line, Fraction]:
        """The sum of the branches. Those past `MAX_TERMS` are given as their total."""
        counted = [branch for branch in branches if isinstance(branch, OutcomeTerm) or branch.chance]
        rest: Branches = []
        if len(counted) > MAX_TERMS:
            rest = counted[MAX_TERMS - 1 :]
        parts = [self.product(branch) for branch in counted[: len(counted) - len(rest)]]
        if rest or not parts:
            shown, value = self.value(math.fsum(branch.share for branch in rest), Role.PLAIN)
            if rest:
                others = tr("(the other {count})", count=len(rest)).replace(" ", "\u00a0")
                shown += (Term(f"\u00a0{others}"),)
            parts.append((shown, value))
        deep = any(branch.actions if isinstance(branch, OutcomeTerm) else branch.outcomes for branch in counted)
        lines = [terms for terms, _ in parts]
        plus = Term(" +\u00a0")
        if outermost and deep and len(parts) > 1:
            lines = [_tight(terms) for terms in lines]
            plus = Term("\n+\u00a0")
        joined = tuple(term for terms in lines for term in (plus, *terms))[1:]
        total = sum((value for _, value in parts), Fraction())
        return joined, total

    def product(self, branch: ActionTerm | OutcomeTerm) -> tuple[Line, Fraction]:
        """One branch: its value or its target, times its probability."""
        if isinstance(branch, ActionTerm):
            terms, value = self.next_value(branch.value, branch.outcomes)
            text, probability = weight(branch.chance, self.figures)
            return (*terms, Term(_TIMES), Term(text, Role.POLICY)), value * probability
        terms, value = self.next_value(branch.value, branch.actions)
        text, probability = weight(branch.probability, self.figures)
        reward = round(Fraction(branch.reward), self.places)
        gamma = Fraction(repr(float(branch.gamma)))
        paid = Term(rounded(float(reward), self.places), Role.REWARD)
        discount = Term(_PLUS + number(branch.gamma, MAX_FIGURES) + _TIMES)
        whole = (Term("["), paid, discount, *terms, Term("]" + _TIMES), Term(text, Role.PROBABILITY))
        return whole, (reward + gamma * value) * probability

    def next_value(self, value: float, branches: Branches) -> tuple[Line, Fraction]:
        """The value that a branch leads to: a number, or the sum of its own branches in brackets."""
        if not branches:
            return self.value(value, Role.NEXT_VALUE)
        terms, total = self.sum(branches)
        return (Term("("), *terms, Term(")")), total

    def value(self, value: float, role: Role) -> tuple[Line, Fraction]:
        """One rounded number."""
        shown = round(Fraction(value), self.places)
        return (Term(bracketed(number(float(shown), MAX_FIGURES)), role),), shown
