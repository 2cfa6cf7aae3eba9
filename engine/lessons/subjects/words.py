"""Pages that need no run: a title, some lines of text, and rules in symbols."""

from dataclasses import dataclass
from typing import ClassVar, Self

from engine.algorithms.registry import LEARNERS
from engine.core.work import Work
from engine.errors import one_of
from engine.explain.sums import RULES
from engine.explain.updates import rule_line
from engine.formula.terms import Line
from engine.i18n import N_, tr
from engine.lessons.subjects.base import Needs, Situation, Subject
from engine.planning.bellman import FORMS
from engine.settings import Settings

_OF_PLANNERS = {  # the title, and the key in RULES
    "policy-evaluation": (N_("Policy evaluation"), "evaluate"),
    "policy-improvement": (N_("Policy improvement"), "improve"),
    "value-iteration": (N_("Value iteration"), "maximise"),
}


@dataclass(frozen=True, eq=False)
class Words(Subject):
    """The step's `text`, as a list under the caption."""

    needs: ClassVar[Needs] = Needs.NOTHING

    @classmethod
    def play(cls, situation: Situation) -> Work[Self]:
        yield from ()
        return cls()


@dataclass(frozen=True, eq=False)
class Title(Words):
    """The caption as a title, with the step's `text` under it."""


@dataclass(frozen=True, eq=False)
class Rules(Subject):
    """Update rules or Bellman equations in symbols, one under another."""

    needs: ClassVar[Needs] = Needs.NOTHING

    names: tuple[str, ...]

    @classmethod
    def play(cls, situation: Situation) -> Work[Self]:
        yield from ()
        situation.require("rules")
        return cls(tuple(one_of("rules", name, [*LEARNERS, *_OF_PLANNERS, *FORMS]) for name in situation.step.rules))

    def titled(self) -> list[tuple[str, Line]]:
        """Each rule with its title, in the user's language."""
        return [_titled(name) for name in self.names]


def _titled(name: str) -> tuple[str, Line]:
    if name in FORMS:
        return tr(FORMS[name]), RULES[name]
    if name in _OF_PLANNERS:
        title, key = _OF_PLANNERS[name]
        return tr(title), RULES[key]
    return tr(LEARNERS[name].title), rule_line(Settings(name))
