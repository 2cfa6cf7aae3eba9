"""Everything that can be asked of a simulation. States are numbers and actions are slots, as in `engine.core.mdp`."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

from engine.core.mdp import World
from engine.settings import Settings

# Edits change the run where it stands. The timeline logs them, and applies them again on its way forward.


@dataclass(frozen=True)
class Configure:
    """Change settings, by the names in `engine.settings.SETTINGS`."""

    changes: Mapping[str, Any]


@dataclass(frozen=True)
class Improve:
    """Make the policy table greedy."""


@dataclass(frozen=True)
class Choose:
    """Replace the agent's next action."""

    action: int


@dataclass(frozen=True)
class ChooseAfter:
    """Fix the action that the coming step will draw for the state that it reaches: SARSA's a′."""

    action: int


@dataclass(frozen=True)
class Place:
    position: int


@dataclass(frozen=True)
class SetValue:
    """Set Q(state, action), or V(state) under a rule that learns no Q."""

    state: int
    action: int
    value: float


@dataclass(frozen=True)
class SetPolicy:
    state: int
    action: int


@dataclass(frozen=True)
class ChangeWorld:
    """Put another world under the learner, which keeps what it knows of the states that remain."""

    world: World


Edit = Configure | Improve | Choose | ChooseAfter | Place | SetValue | SetPolicy | ChangeWorld

# Moves go along the timeline. They may take long, and can be stopped.


@dataclass(frozen=True)
class Advance:
    """Go forward until the first of these is reached; with none, until stopped. The episode under way counts."""

    steps: int | None = None
    episodes: int | None = None
    stable: int | None = None  # episodes in a row, from now, in which the policy does not change

    def share_done(self, steps: int, episodes: int) -> float | None:
        """How far so many steps and episodes have got with it; None if it has no count to reach."""
        counts = (steps, self.steps), (episodes, self.episodes)
        return max((done / wanted for done, wanted in counts if wanted), default=None)


@dataclass(frozen=True)
class FinishPhase:
    """In policy iteration, go on to the end of the evaluation or the improvement that is under way."""


@dataclass(frozen=True)
class Back:
    steps: int = 1


@dataclass(frozen=True)
class Seek:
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
    """Follow one value through the run; None follows none."""

    entry: int | None


@dataclass(frozen=True)
class Focus:
    """In Cat & Mouse, show the states for a cat and a cheese on these free cells; None follows the real ones."""

    places: tuple[int, int] | None


Command = Edit | Move | Watch | Focus
