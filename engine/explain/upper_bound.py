"""Why UCB chose the last step's action, in that step's numbers."""

import math

import numpy as np

from engine.algorithms.registry import LEARNERS
from engine.behaviours.ucb import bonuses
from engine.core.records import Reason
from engine.explain.cycle import part_way
from engine.formula.pseudo_code import Stage
from engine.formula.symbols import action_word
from engine.i18n import number, tr
from engine.process.snapshot import Snapshot


def upper_bound_sentence(snapshot: Snapshot) -> str:
    """Q + c · √(ln N(s) / N(s,a)) for the action taken. Empty unless the numbers that it was chosen by are known."""
    step = snapshot.last_step
    if step is None or step.reason != Reason.UPPER_BOUND or (row := snapshot.row_of(step.state)) is None:
        return ""
    if not snapshot.world.has_actions:
        return ""
    chosen_before_an_update = LEARNERS[step.algorithm].needs_next_action and step.episode_steps > 1
    edited = any(logged.step >= step.number - 1 for logged in snapshot.history.edits)
    if chosen_before_an_update or edited or step.n_updates > len(step.updates):
        return ""
    before = part_way(snapshot, Stage.CHOOSE)
    q = before.q[[row]]
    visits = before.visits[[row]]
    bounds = (q + bonuses(visits, ~np.isnan(q), snapshot.settings.c))[0]
    if not math.isclose(bounds[step.action], np.nanmax(bounds)):
        return ""
    root = f"√(ln({visits.sum() + 1}) / {visits[0, step.action]})"
    total = (
        f"{number(q[0, step.action], 4)} + {number(snapshot.settings.c)} · {root} ≈ {number(bounds[step.action], 3)}"
    )
    action = action_word(snapshot.world, step.state, step.action)
    return tr("The largest Q + bonus was that of {action}: {sum}.", action=action, sum=total)
