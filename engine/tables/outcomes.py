"""What a world's own model says of a given step."""

from engine.core.mdp import Outcome, World
from engine.errors import InputError
from engine.i18n import number, tr
from engine.worlds.tabular import TabularWorld


def fixed_reward(world: World, state: int, actions: list[int], next_state: int) -> float:
    """The one reward that the world pays for this step, under any of these actions."""
    rewards = {outcome.reward for action in actions for outcome in leading_to(world, state, action, next_state)}
    if len(rewards) != 1 or any(_is_noisy(world, state, action, next_state) for action in actions):
        raise InputError(tr("The reward is missing, and no world fixes it for this step."))
    return rewards.pop()


def disagreement(world: World, state: int, actions: list[int], next_state: int, reward: float) -> str | None:
    """How a step goes against the world's own outcomes, if it does. It may be a typing mistake, or the exam's will."""
    if not isinstance(world, TabularWorld):
        return None
    rewards = [outcome.reward for action in actions for outcome in leading_to(world, state, action, next_state)]
    if not rewards:
        return tr("In this world, that action never leads to {state}.", state=world.state_name(next_state))
    if reward not in rewards and not any(_is_noisy(world, state, action, next_state) for action in actions):
        return tr("In this world, that step pays {reward}.", reward=number(rewards[0]))
    return None


def leading_to(world: World, state: int, action: int, next_state: int) -> list[Outcome]:
    """The outcomes of an action that arrive in a state; none for a world that does not list them."""
    if not isinstance(world, TabularWorld):
        return []
    outcomes = world.outcomes.of(state * world.n_actions + action)
    return [outcome for outcome in outcomes if _arrives(world, outcome.next_state, next_state)]


def _arrives(world: World, reached: int, next_state: int) -> bool:
    return reached == next_state or (next_state == world.end and not world.actions_of(reached))


def _is_noisy(world: World, state: int, action: int, next_state: int) -> bool:
    table = world.outcomes
    entry = state * world.n_actions + action
    return table.reward_sd is not None and any(
        table.reward_sd[item] and _arrives(world, int(table.next_state[item]), next_state)
        for item in range(table.first[entry], table.first[entry + 1])
    )
