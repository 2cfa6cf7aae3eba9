"""The rows of a table of steps as experience in a world."""

from collections.abc import Sequence
from itertools import pairwise

from engine.core.mdp import World
from engine.errors import InputError, located
from engine.i18n import N_, listing, tr
from engine.parsing.headings import Role
from engine.parsing.names import NULLS, name_key
from engine.tables.lookup import NameLookup
from engine.tables.outcomes import disagreement, fixed_reward, leading_to
from engine.tables.steps import Experience, GivenStep
from engine.worlds.grid.world import GridWorld


class ExperienceReader:
    """Checks rows against a world.

    `model` is the world as it was given, and `world` is that world without the actions that the starting Q marks as
    missing. With `learns_v`, a step need not name its action.
    """

    def __init__(self, model: World, world: World, learns_v: bool) -> None:
        self.model = model
        self.lookup = NameLookup(world)
        self.learns_v = learns_v
        self.notes: list[str] = []

    def read(self, rows: Sequence[GivenStep], needs_next_action: bool) -> list[Experience]:
        """One experience for each row. Raises InputError for a row that the world cannot take."""
        world = self.lookup.world
        distinct: dict[tuple[object, ...], Experience] = {}
        steps = []
        for row in rows:
            content = row[1:]
            if content not in distinct:
                try:
                    distinct[content] = self._experience(row)
                except InputError as error:
                    raise InputError(f"{row.place}: {error}") from None
            steps.append(distinct[content])
        self._check_numbering(rows[0], steps[0])
        for index, (row, following_row) in enumerate(pairwise(rows)):
            step = steps[index]
            following = steps[index + 1]
            is_parted = row.terminated or row.truncated or following_row.starts_episode
            if following.state == step.next_state and not is_parted:
                next_action = following.action if step.next_action is None else step.next_action
                steps[index] = step._replace(next_action=next_action, goes_on=True)
        if needs_next_action:
            for row, step in zip(rows, steps, strict=True):
                if step.next_action is None and world.actions_of(step.next_state):
                    message = N_(
                        "SARSA needs the action taken in {state}, and no row goes on from this one. "
                        "Give it under next_action, or leave next_state empty if the episode ends here."
                    )
                    raise InputError(f"{row.place}: " + tr(message, state=world.states[step.next_state]))
        return steps

    def _experience(self, row: GivenStep) -> Experience:
        lookup = self.lookup
        world = lookup.world
        state = lookup.state(row.state)
        next_state = self._next_state(row)
        if row.action:
            actions = [lookup.action(state, row.action)]
        else:
            actions = self._unnamed_actions(state, next_state)
        reward = row.reward
        if reward is None:
            reward = fixed_reward(self.model, state, actions, next_state)
        if not self.notes and (doubt := disagreement(self.model, state, actions, next_state, reward)):
            self.notes.append(f"{row.place}: {doubt} " + tr("The table is followed as it stands."))
        if lookup.numbered and not any(leading_to(self.model, state, action, next_state) for action in actions):
            raise self._numbering_refused()
        if row.terminated and next_state != world.end and not world.terminal[next_state]:
            next_state = world.end
        next_action = None
        is_blank = not row.next_action or (name_key(row.next_action) in NULLS and row.next_action not in world.actions)
        if not is_blank and next_state != world.end and not world.terminal[next_state]:
            with located("next_action"):
                next_action = lookup.action(next_state, row.next_action)
        return Experience(state, actions[0], reward, next_state, next_action, alpha=row.alpha)

    def _next_state(self, row: GivenStep) -> int:
        lookup = self.lookup
        if row.terminated and not lookup.has_state(row.next_state):
            return lookup.world.end
        next_state = lookup.next_state(row.next_state, row.action)
        if next_state == lookup.world.end and not row.terminated and (row.truncated or row.terminated is False):
            raise InputError(tr("This step does not end its episode, so it needs a next state."))
        return next_state

    def _unnamed_actions(self, state: int, next_state: int) -> list[int]:
        """The actions that a row with no action may have taken."""
        world = self.lookup.world
        slots = list(world.actions_of(state).values())
        if not slots:
            raise InputError(tr("{state} is terminal, so no step starts there.", state=world.states[state]))
        if len(slots) > 1 and not self.learns_v:
            raise InputError(tr("No column is called 'action'. Add one, or choose an algorithm that learns V."))
        return [slot for slot in slots if leading_to(self.model, state, slot, next_state)] or slots

    def _check_numbering(self, first_row: GivenStep, first: Experience) -> None:
        """Cells counted from 1 can make possible steps too, but not from the board's own start."""
        if Role.STATE in self.lookup.numbered and first.state not in self.model.outcomes.starts:
            raise InputError(f"{first_row.place}: {self._numbering_refused()}")
        if self.lookup.numbered:
            self.notes.append(self._numbering())

    def _numbering(self) -> str:
        assert isinstance(self.model, GridWorld)
        message = N_("Numbers are counted from 0: the cells row by row, and the moves in the order {moves}.")
        return tr(message, moves=listing(map(tr, self.model.moves)))

    def _numbering_refused(self) -> InputError:
        advice = tr("Read so, the steps do not walk this board from its start. Use the names of its cells and moves.")
        return InputError(f"{self._numbering()} {advice}")
