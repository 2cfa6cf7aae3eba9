"""Everything that can be asked of a simulation. States are numbers and actions are slots, as in `engine.core.mdp`.

Give a command to `engine.simulation.Simulation.apply`, which raises InputError if it is not possible.
"""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

from engine.core.mdp import World
from engine.settings import Settings

# Edits change the run where it stands. The timeline logs them, and applies them again on its way forward.


@dataclass(frozen=True)
class Configure:
    """Change settings. A change that cannot be made during a run, such as a new seed, begins a new run.

    Attributes:
        changes: The new values, by the names in `engine.settings.SETTINGS`. An unknown name, or a value out of
            range, is refused.
    """

    changes: Mapping[str, Any]


@dataclass(frozen=True)
class Improve:
    """Make the policy table greedy."""


@dataclass(frozen=True)
class Choose:
    """Replace the agent's next action. A planner refuses it.

    Attributes:
        action: The slot of an action that is available where the agent stands.
    """

    action: int


@dataclass(frozen=True)
class ChooseAfter:
    """Fix the action that the coming step will draw for the state that it reaches: SARSA's a′.

    Attributes:
        action: The action's slot.
    """

    action: int


@dataclass(frozen=True)
class FixOutcome:
    """Fix what the coming step leads to, as when a recorded episode is played again. A planner refuses it.

    Attributes:
        reward: What the step pays.
        next_state: The state that it reaches, or `world.end`.
        cut_off: Whether the episode is cut off there.
        next_start: Where the next episode starts, if this one ends. If it is negative, the world draws that.
    """

    reward: float
    next_state: int
    cut_off: bool = False
    next_start: int = -1


@dataclass(frozen=True)
class Place:
    """Move the agent by hand, without learning from the move. A planner refuses it.

    Attributes:
        position: Where to, as `World.position_of` gives it. The agent must be able to act there.
    """

    position: int


@dataclass(frozen=True)
class Push:
    """Give the car, or the pole, a push by hand, from which the agent learns nothing. Other worlds refuse it.

    Attributes:
        direction: 1 for the right, and −1 for the left.
    """

    direction: int


@dataclass(frozen=True)
class SetValue:
    """Set Q(state, action), or V(state) under a rule that learns no Q.

    Attributes:
        state: The state's number.
        action: The slot of an action that is available in it.
        value: A finite number.
    """

    state: int
    action: int
    value: float


@dataclass(frozen=True)
class SetPolicy:
    """Make the policy table take one action in a state. Value iteration, which has no table, refuses it.

    A policy gradient's preferences there are set to make the action nearly certain.

    Attributes:
        state: The state's number.
        action: The slot of an action that is available in it.
    """

    state: int
    action: int


@dataclass(frozen=True)
class ChangeWorld:
    """Go on in another world, keeping the values of the states and actions that keep their names.

    Attributes:
        world: The new world.
        same_states: Only its probabilities and rewards differ, so the change is undone by another, as a setting's is.
    """

    world: World
    same_states: bool = False


Edit = Configure | Improve | Choose | ChooseAfter | FixOutcome | Place | Push | SetValue | SetPolicy | ChangeWorld


def is_adjustment(edit: Edit) -> bool:
    """Whether an edit only changes a setting, or a world's probabilities or rewards, and so is no work to be kept."""
    return isinstance(edit, Configure) or (isinstance(edit, ChangeWorld) and edit.same_states)


# Moves go along the timeline. They may take long, and can be stopped.


@dataclass(frozen=True)
class Advance:
    """Go forward until the first of these counts is reached; with none, until stopped.

    Attributes:
        steps: More steps, or a planner's backups.
        episodes: More episodes, or a planner's sweeps. The one under way counts.
        stable: Episodes in a row, from now, in which the policy does not change.
    """

    steps: int | None = None
    episodes: int | None = None
    stable: int | None = None

    def share_done(self, steps: int, episodes: int) -> float | None:
        """The share that is done after so many steps and episodes; None if there is no count to reach."""
        counts = (steps, self.steps), (episodes, self.episodes)
        return max((done / wanted for done, wanted in counts if wanted), default=None)


@dataclass(frozen=True)
class FinishPhase:
    """In policy iteration, go on to the end of the evaluation or the improvement that is under way."""


@dataclass(frozen=True)
class Back:
    """Go back by a number of `steps`, at most to step 0."""

    steps: int = 1


@dataclass(frozen=True)
class Seek:
    """Go to a `step` of the present branch. One past either end goes to that end."""

    step: int


@dataclass(frozen=True)
class Reset:
    """Start again with the present settings. The run so far becomes the branch that was left."""


@dataclass(frozen=True)
class Begin:
    """Start a new run, as Reset does, but in this world and with these settings."""

    world: World
    settings: Settings


@dataclass(frozen=True)
class Return:
    """Go back to the branch that was left, which undoes a reset or a change made in the past."""


Move = Advance | FinishPhase | Back | Seek | Reset | Begin | Return

# Requests change only what the snapshots carry.


@dataclass(frozen=True)
class Watch:
    """Make the snapshots carry the history of one value.

    Attributes:
        entry: `state * world.n_actions + action` for an available action, or None to watch nothing.
    """

    entry: int | None


@dataclass(frozen=True)
class Focus:
    """In Cat & Mouse, show the states for a cat and a cheese on these free cells; None follows the real ones."""

    places: tuple[int, int] | None


Command = Edit | Move | Watch | Focus
