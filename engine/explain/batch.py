"""The worked solution of a batch: each value as the mean of its targets, and why two algorithms settle apart."""

from collections import Counter
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from engine.algorithms.registry import LEARNERS
from engine.core.mdp import Floats, World
from engine.core.records import StepRecord
from engine.explain.worked import SolutionLine
from engine.formula.rounding import bracketed, equals_sign
from engine.formula.symbols import entry_sign
from engine.formula.terms import Line, Role, Term
from engine.formula.updates import summed
from engine.i18n import number, tr, trn
from engine.learning.batch import Targets
from engine.settings import Settings


class Settled(NamedTuple):
    """Where one algorithm's batch settles."""

    settings: Settings
    targets: Targets
    values: Floats


class BatchSolution:
    """A sequence of `SolutionLine`s: a sum for each state, and then what each algorithm settles on."""

    def __init__(self, settled: Sequence[Settled], steps: Sequence[StepRecord], world: World) -> None:
        """`settled` begins with the algorithm that was asked for, and `steps` are those of its last pass."""
        self.settled = settled
        self.steps = steps
        self.world = world
        self._states = list(dict.fromkeys(np.sort(settled[0].targets.states).tolist()))

    @property
    def rule(self) -> Line:
        """What holds once V has settled."""
        settings = self.settled[0].settings
        target = Term(LEARNERS[settings.algorithm].batch_target, Role.REWARD)
        return (Term("V(s)", Role.OLD), Term(f" = {tr('mean of')} [ "), target, Term(" ]"))

    def __len__(self) -> int:
        return len(self._states) + len(self.settled) + 1

    def __getitem__(self, line: int) -> SolutionLine:
        if line < len(self._states):
            return self._mean(self._states[line])
        if line == len(self) - 1:
            return self._conclusion()
        rule = LEARNERS[self.settled[line - len(self._states)].settings.algorithm]
        return SolutionLine(None, (Term(tr(rule.title)),), tr(rule.batch_sentence))

    def step_at(self, line: int) -> int | None:
        """No line belongs to one step."""
        return None

    def _mean(self, state: int) -> SolutionLine:
        _, targets, values = self.settled[0]
        own = targets.states == state
        total = int(own.sum())
        discounts = targets.discounts[own]
        later = np.where(discounts == 0, 0.0, values[targets.next_states[own]])
        kinds = Counter(zip(targets.rewards[own].tolist(), discounts.tolist(), later.tolist(), strict=True))
        parts = [_target(*kind, times=times) for kind, times in kinds.items()]
        sign = equals_sign(values[state], *(value for kind in kinds for value in kind))
        terms = (
            Term(self._name(state), Role.OLD),
            Term(" = [ "),
            *summed(parts),
            Term(f" ] / {total} {sign} "),
            Term(number(values[state]), Role.OLD),
        )
        sentences = [trn("The mean of its {count} target.", "The mean of its {count} targets.", total)]
        for settings, _, others in self.settled[1:]:
            title = tr(settings.rule.title)
            sentences.append(tr("{algorithm} settles at {value}.", algorithm=title, value=number(others[state])))
        return SolutionLine(None, terms, " ".join(sentences))

    def _conclusion(self) -> SolutionLine:
        own = self.settled[0].values
        for other in self.settled[1:]:
            if not np.allclose(own, other.values, rtol=1e-9, atol=1e-12):
                state = int(np.abs(own - other.values).argmax())
                heading = tr("Why they disagree on {value}", value=self._name(state))
                reason = tr(
                    "A return tells only what followed that one visit. "
                    "A target that looks ahead also uses every other visit to the next state."
                )
                return SolutionLine(None, (Term(heading),), reason)
        if len(self.settled) == 1:
            return SolutionLine(None, (Term(tr("Nothing to compare")),), tr("No other batch settles on these steps."))
        return SolutionLine(None, (Term(tr("Here they agree")),), tr("Both settle at the same values on these steps."))

    def _name(self, state: int) -> str:
        return entry_sign(self.world, state, 0, on_v=True)


def _target(reward: float, discount: float, later: float, *, times: int) -> Line:
    """One target in numbers, after how often it comes."""
    terms = [Term(bracketed(number(reward)), Role.REWARD)]
    if discount:
        terms = [
            Term("("),
            Term(number(reward), Role.REWARD),
            Term(f" + {number(discount)} · "),
            Term(bracketed(number(later)), Role.NEXT_VALUE),
            Term(")"),
        ]
    if times > 1:
        terms.insert(0, Term(f"{times} × "))
    return tuple(terms)
