"""How far a snapshot is from the truth, and what to say of a policy that has stopped changing."""

from dataclasses import dataclass

import numpy as np

from engine.core.mdp import Bools, Floats, World
from engine.core.policy_arrays import as_flags, max_q
from engine.i18n import listing, tr, trn
from engine.planning.truth import Truth
from engine.process.snapshot import Snapshot, rows_of
from engine.solver.kernels import reach
from engine.solver.model import Model
from engine.solver.solution import Solution
from engine.solver.undiscounted import stalled_states

_STABLE_EPISODES = 3  # fewer are common by luck, early in a run
_STABLE_GAMES = 50  # of Cat & Mouse, where one game meets few of the states


@dataclass(frozen=True, eq=False)
class Accuracy:
    """The arrays have the snapshot's rows."""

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
        return float(self.errors.max())


def measure_accuracy(snapshot: Snapshot, truth: Truth) -> Accuracy:
    world = snapshot.world
    states = snapshot.states
    target = truth.target
    available = rows_of(states, world.available, False)
    if snapshot.settings.rule.learns_v:
        gaps = np.where(available.any(axis=1), snapshot.values - rows_of(states, target.values, 0), np.nan)[:, None]
    else:
        gaps = snapshot.q - rows_of(states, target.q, np.nan)
    taken = (
        as_flags(snapshot.best, world.n_actions)
        if snapshot.table is None
        else snapshot.table.probabilities(available) > 0
    )
    taken = taken & available

    def beaten(solution: Solution | None) -> Bools:
        worse = taken & ~rows_of(states, solution.tied, True) if solution else np.zeros_like(taken)
        return np.asarray(worse.any(axis=1))

    not_optimal = beaten(truth.optimum) | _stalled(snapshot, truth.optimum, taken)
    faults = not_optimal & _in_use(snapshot, taken) if not_optimal.any() else not_optimal
    return Accuracy(gaps, root_mean_square(gaps), not_optimal, beaten(target), faults)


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
    known = gaps[~np.isnan(gaps)]
    return float(np.sqrt(np.mean(known**2))) if known.size else 0.0


def verdict(snapshot: Snapshot, truth: Truth, accuracy: Accuracy) -> str:
    """What to say of a policy that has stopped changing; nothing until it has."""
    enough = _STABLE_EPISODES if snapshot.states is None else _STABLE_GAMES
    if truth.optimum is None or snapshot.stable_for < (1 if snapshot.settings.rule.plans else enough):
        return ""
    faults = np.flatnonzero(accuracy.faults)
    if not len(faults):  # in Cat & Mouse, the states that are not on show may still be wrong
        return "✓ " + tr("Stable, and optimal wherever it goes") if snapshot.states is None else ""
    if (truth.query.epsilon or truth.query.temperature) and not accuracy.off_target[faults].any():
        return tr("Not optimal, but best while it explores")
    if snapshot.states is not None:
        return "✕ " + tr("Stable, and not optimal")
    if len(names := listing(map(snapshot.world.state_label, faults[:4].tolist()), 3)) <= 14 or len(faults) == 1:
        return "✕ " + tr("Stable, and not optimal in {states}", states=names)
    return "✕ " + trn(
        "Stable, and not optimal in {count} state", "Stable, and not optimal in {count} states", len(faults)
    )


def _in_use(snapshot: Snapshot, taken: Bools) -> Bools:
    """A learner answers for the states that its policy can reach from a start, and a planner for all.

    In Cat & Mouse, where any state may be a start, the mouse answers for those in which it has acted.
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
    reached[outcomes.starts] = reached[-1] = True
    queue[: len(outcomes.starts)] = outcomes.starts
    reach(outcomes.first, outcomes.next_state, np.ascontiguousarray(taken), reached, queue, len(outcomes.starts))
    return reached[:-1]
