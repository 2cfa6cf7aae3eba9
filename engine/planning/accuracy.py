"""How far a snapshot is from the truth, and what to say of a policy that has stopped changing."""

from dataclasses import dataclass

import numpy as np

from engine.core.mdp import Bools, Floats, World
from engine.core.policy_arrays import as_flags, max_q
from engine.core.work import Work
from engine.errors import InputError
from engine.i18n import listing, number, tr, trn
from engine.planning.truth import Truth, solved
from engine.process.snapshot import Snapshot, rows_of
from engine.settings import Settings
from engine.solver.kernels import reach
from engine.solver.model import Model
from engine.solver.solution import Solution
from engine.solver.undiscounted import stalled_states

_STABLE_EPISODES = 3  # fewer are common by accident, early in a run
_SETTLED_GAP = 1e-4  # as a share of the largest value; slow sweeps may stop this far from their limit
_STABLE_GAMES = 50  # of Cat & Mouse, where one game meets few of the states


@dataclass(frozen=True, eq=False)
class Accuracy:
    """How a snapshot's values and policy compare with the exact ones. The arrays have the snapshot's rows."""

    gaps: Floats  # estimate less target, [row, slot]; one column under a rule that learns only V
    rms: float  # over all the entries
    not_optimal: Bools  # the policy may take an action that Q* says is worse: for the marks
    off_target: Bools  # the same, by the target's Q
    faults: Bools  # those of `not_optimal` that the policy itself leads to: for the words "stable and not optimal"

    @property
    def errors(self) -> Floats:
        """Each row's largest gap, without its sign."""
        return max_q(np.abs(self.gaps))

    @property
    def largest(self) -> float:
        """The largest error of any entry."""
        return float(self.errors.max())


def measure_accuracy(snapshot: Snapshot, truth: Truth) -> Accuracy:
    """Compare a snapshot's values and policy with the truth."""
    world = snapshot.world
    states = snapshot.states
    target = truth.target
    available = rows_of(states, world.available, False)
    if snapshot.settings.rule.learns_v:
        gaps = np.where(available.any(axis=1), snapshot.values - rows_of(states, target.values, 0), np.nan)[:, None]
    else:
        gaps = snapshot.q - rows_of(states, target.q, np.nan)
    if snapshot.table is None:
        taken = as_flags(snapshot.best, world.n_actions) & available
    else:
        taken = (snapshot.table.probabilities(available) > 0) & available

    def takes_worse_action(solution: Solution | None) -> Bools:
        if solution is None:
            return np.zeros(len(taken), bool)
        worse = taken & ~rows_of(states, solution.tied, True)
        return np.asarray(worse.any(axis=1))

    not_optimal = takes_worse_action(truth.optimum) | _stalled(snapshot, truth.optimum, taken)
    faults = not_optimal
    if not_optimal.any():
        faults = not_optimal & _in_use(snapshot, taken)
    return Accuracy(
        gaps=gaps,
        rms=root_mean_square(gaps),
        not_optimal=not_optimal,
        off_target=takes_worse_action(target),
        faults=faults,
    )


def _stalled(snapshot: Snapshot, optimum: Solution | None, taken: Bools) -> Bools:
    """At γ = 1 a free loop ties with the best action, but a policy that never leaves it collects nothing."""
    nowhere = np.zeros(len(taken), bool)
    if optimum is None or snapshot.settings.gamma < 1 or snapshot.states is not None:
        return nowhere
    only_loops = (taken & optimum.tied).any(axis=1) & ~(taken & optimum.best).any(axis=1)
    if not only_loops.any():
        return nowhere
    return np.asarray(only_loops & stalled_states(Model(snapshot.world), taken, optimum.values))


def root_mean_square(gaps: Floats) -> float:
    """The RMS of the gaps that are not NaN; 0 if there are none."""
    known = gaps[~np.isnan(gaps)]
    if not known.size:
        return 0.0
    return float(np.sqrt(np.mean(known**2)))


def verdict(snapshot: Snapshot, truth: Truth, accuracy: Accuracy) -> str:
    """What to say of a policy that has stopped changing; nothing until it has."""
    if snapshot.settings.rule.plans:
        enough = 1
    elif snapshot.states is None:
        enough = _STABLE_EPISODES
    else:
        enough = _STABLE_GAMES
    if truth.optimum is None or snapshot.stable_for < enough or not snapshot.world.has_actions:
        return ""
    if snapshot.settings.predicts or not snapshot.settings.tracks_stability:  # a given policy is not learned
        return ""
    if snapshot.world.is_bandit:  # a verdict would give away the hidden means
        return ""
    if overestimate_note(snapshot, truth.target):
        return "✕ " + tr("Settled above the truth")
    faults = np.flatnonzero(accuracy.faults)
    if not len(faults):
        if snapshot.states is not None:  # in Cat & Mouse, the states that are not on show may still be wrong
            return ""
        return "✓ " + tr("Stable, and optimal wherever it goes")
    if (truth.query.epsilon or truth.query.temperature) and not accuracy.off_target[faults].any():
        return tr("Not optimal, but best while it explores")
    if snapshot.states is not None:
        return "✕ " + tr("Stable, and not optimal")
    names = listing(map(snapshot.world.state_label, faults[:4].tolist()), 3)
    if len(names) <= 14 or len(faults) == 1:
        return "✕ " + tr("Stable, and not optimal in {states}", states=names)
    return "✕ " + trn(
        "Stable, and not optimal in {count} state", "Stable, and not optimal in {count} states", len(faults)
    )


def _may_overestimate(snapshot: Snapshot) -> bool:
    """Whether these are sweeps that have settled at γ = 1, where settling does not show that they are right."""
    return snapshot.settings.rule.plans and snapshot.settings.gamma == 1 and snapshot.stable_for > 0


def check_overestimate(snapshot: Snapshot, settings: Settings, epsilon: float) -> Work[str]:
    """The `overestimate_note` of some sweeps. The exact values are found only if it needs them."""
    if not _may_overestimate(snapshot):
        return ""
    try:
        solution = yield from solved(snapshot.world, settings, epsilon)
    except InputError:  # there are no exact values to compare with
        return ""
    return overestimate_note(snapshot, solution)


def overestimate_note(snapshot: Snapshot, solution: Solution) -> str:
    """What to say of sweeps that have settled above the exact values; nothing if they have not."""
    if not _may_overestimate(snapshot) or snapshot.states is not None:
        return ""
    excess = snapshot.values - solution.values
    state = int(excess.argmax())
    if excess[state] <= _SETTLED_GAP * max(1.0, float(np.abs(solution.values).max())):
        return ""
    return tr(
        "The sweeps have settled above the truth: V({state}) is {value}, but its true value is {truth}. "
        "At γ = 1 a loop that costs nothing hands an early overestimate round for ever. A γ below 1 lets it fade.",
        state=snapshot.world.state_label(state),
        value=number(float(snapshot.values[state]), 6),
        truth=number(float(solution.values[state]), 6),
    )


def _in_use(snapshot: Snapshot, taken: Bools) -> Bools:
    """The states whose policy matters: for a learner, those that it can reach from a start; for a planner, all.

    In Cat & Mouse, where any state may be a start, they are those in which the mouse has acted.
    """
    if snapshot.settings.rule.plans:
        return np.ones(len(taken), bool)
    if snapshot.states is not None:
        return np.asarray(snapshot.visits.any(axis=1))
    return reachable(snapshot.world, taken)


def reachable(world: World, taken: Bools) -> Bools:
    """The states to which these actions may lead from a start."""
    outcomes = world.outcomes
    reached = np.zeros(len(taken) + 1, bool)
    queue = np.empty(len(taken) + 1, np.int64)
    reached[outcomes.starts] = True
    reached[-1] = True  # the end, from which the search must not go on
    queue[: len(outcomes.starts)] = outcomes.starts
    reach(outcomes.first, outcomes.next_state, np.ascontiguousarray(taken), reached, queue, len(outcomes.starts))
    return reached[:-1]
