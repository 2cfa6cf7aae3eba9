import sys
from collections import Counter

import gymnasium
import numpy as np
import pytest
from gymnasium.envs.toy_text import FrozenLakeEnv, TaxiEnv
from gymnasium.utils.env_checker import check_env
from pytest import approx

from engine import replay_steps, solve
from engine.commands import Advance
from engine.core.work import finish
from engine.environment import WorldEnv
from engine.errors import InputError
from engine.simulation import Simulation
from engine.solver.exact import optimal_values
from engine.worlds import built_in_worlds, load_world, rebuild_world
from engine.worlds.grid.world import GridWorld

TAXI = next(name for name in gymnasium.registry if name.startswith("Taxi"))
GRIDS = ["FrozenLake-v1", "FrozenLake8x8-v1", "CliffWalking-v1", "CliffWalkingSlippery-v1"]


class Listed(gymnasium.Env):
    def __init__(self, table):
        self.P = table
        self.initial_state_distrib = [0.25, 0.75]
        self.observation_space = gymnasium.spaces.Discrete(2)
        self.action_space = gymnasium.spaces.Discrete(1)


def listed(monkeypatch, table):
    spec = gymnasium.envs.registration.EnvSpec("Listed-v0", lambda: Listed(table))
    monkeypatch.setitem(gymnasium.registry, spec.id, spec)
    return load_world("gym:Listed-v0")


@pytest.mark.parametrize("name", [*GRIDS, TAXI])
def test_the_optimum_is_that_of_the_environments_own_table(name):
    world = load_world(f"gym:{name}")
    table = gymnasium.make(name).unwrapped.P
    values = [0.0] * len(table)
    for _ in range(90):
        values = [
            max(sum(p * (r + 0.8 * values[to] * (not ends)) for p, to, r, ends in way) for way in table[state].values())
            for state in range(len(table))
        ]
    found = finish(optimal_values(world, 0.8)).values
    assert found[~world.terminal] == approx(np.array(values)[~world.terminal], abs=1e-6)
    assert world.max_steps == gymnasium.spec(name).max_episode_steps
    assert isinstance(world, GridWorld) == (name in GRIDS)


@pytest.mark.parametrize(
    ("name", "state", "value"), [("FrozenLake-v1", 0, 0.542026), ("CliffWalking-v1", 36, -12.247898)]
)
def test_known_values(name, state, value):
    assert finish(optimal_values(load_world(f"gym:{name}"), 0.99)).values[state] == approx(value, abs=2e-6)


@pytest.mark.parametrize("name", GRIDS)
def test_the_board_describes_the_same_world(name):
    world = load_world(f"gym:{name}")
    drawn = world.file.build()
    for state in np.flatnonzero(~drawn.terminal):
        for slot in range(4):
            real = {(to, r): p for p, to, r in world.outcomes.of(drawn.cell_of[state] * 4 + slot)}
            assert {(drawn.cell_of[to], r): p for p, to, r in drawn.outcomes.of(state * 4 + slot)} == approx(real)


def test_terminated_repeated_outcomes_and_starts(monkeypatch):
    table = {0: {0: [(0.25, 1, 4, True), (0.5, 1, 0, False), (0.25, 1, 4, True)]}, 1: {0: [(1, 1, 1, False)]}}
    world = listed(monkeypatch, table)
    assert world.outcomes.of(0) == [(0.5, world.end, 4), (0.5, 1, 0)]
    assert world.outcomes.start_probability.tolist() == [0.25, 0.75]
    assert finish(optimal_values(world, 0.5)).values == approx([2.5, 2])


@pytest.mark.parametrize("outcome", [(1, 2, 0, False), (1, -1, 0, False), (0.5, 1, 0, False), (1, 1, np.nan, True), ()])
def test_an_unsound_table_is_refused(monkeypatch, outcome):
    with pytest.raises(InputError):
        listed(monkeypatch, {0: {0: [outcome]}, 1: {0: [(1, 1, 0, False)]}})


class Shaped(FrozenLakeEnv):
    def step(self, action):
        state, reward, terminated, *rest = super().step(action)
        return state, 10 * reward, terminated, *rest


class Wayward(FrozenLakeEnv):
    """It makes only steps that P lists, but not by P's chances."""

    def step(self, action):
        _, self.s, reward, terminated = self.P[self.s][action][len(self.P[self.s][action]) // 2]
        return self.s, reward, terminated, False, {}


class Logged(FrozenLakeEnv):
    def step(self, action):
        state, reward, terminated, truncated, _ = super().step(action)
        return np.int64(state), np.float32(reward), terminated, truncated, {"logged": True}

    def reset(self, **given):
        super().reset(**given)
        self.s = 4
        return 4, {}


def registered(monkeypatch, make, **keys):
    spec = gymnasium.envs.registration.EnvSpec("Mine-v0", make, max_episode_steps=200, **keys)
    monkeypatch.setitem(gymnasium.registry, spec.id, spec)
    return load_world("gym:Mine-v0")


@pytest.mark.parametrize(
    "make",
    [
        lambda: TaxiEnv(fickle_passenger=True),
        lambda: TaxiEnv(fickle_passenger=True, fickle_probability=0.05, is_rainy=True),
        lambda: Shaped(map_name="8x8"),
        Wayward,
        lambda: gymnasium.wrappers.StickyAction(FrozenLakeEnv(is_slippery=False), 0.1),
        lambda: gymnasium.wrappers.FlattenObservation(FrozenLakeEnv()),
    ],
)
def test_an_environment_that_does_more_than_its_table_is_refused(monkeypatch, make):
    with pytest.raises(InputError, match="does more than its table P says"):
        registered(monkeypatch, make)


def test_a_registered_wrapper_is_played_too(monkeypatch):
    clipped = gymnasium.wrappers.ClipReward.wrapper_spec(min_reward=-1, max_reward=1)
    with pytest.raises(InputError, match="does more than its table P says"):
        registered(monkeypatch, TaxiEnv, additional_wrappers=(clipped,))


def test_an_environment_that_keeps_to_its_table_loads(monkeypatch):
    assert registered(monkeypatch, TaxiEnv, kwargs={"is_rainy": True, "render_mode": "human"}).size == 500
    assert registered(monkeypatch, Logged).outcomes.starts.tolist() == [4]


@pytest.mark.filterwarnings("ignore:.*render_mode")
@pytest.mark.parametrize("render_mode", [None, "human"])
def test_any_render_mode_is_accepted(render_mode):
    spec = gymnasium.envs.registration.EnvSpec("Board-v0", WorldEnv, kwargs={"world": "cliff"})
    env = gymnasium.make(spec, render_mode=render_mode)
    env.reset(seed=0)
    assert env.step(0)[1] == -1
    assert env.render() is None


def test_an_environment_renders_as_text():
    env = WorldEnv("four-by-three", "ansi")
    env.reset(seed=0)
    assert env.render().splitlines()[2:] == ["[S] .  .  .", "A3"]


@pytest.mark.parametrize("name", ["four-by-three", "lecture-2"])
def test_value_iteration_on_an_environments_table_gives_the_optimum(name):
    env = WorldEnv(name)
    values = [0.0] * env.observation_space.n
    for _ in range(60):
        values = [
            max(sum(p * (r + 0.7 * values[to] * (not ends)) for p, to, r, ends in way) for way in ways.values())
            for ways in env.P.values()
        ]
    assert values[:-1] == approx(finish(optimal_values(env.world, 0.7)).values, abs=1e-6)
    assert env.initial_state_distrib[env.reset(seed=0)[0]] > 0


def test_a_world_with_no_model_has_no_table():
    assert not hasattr(WorldEnv("corridor"), "P")


def test_an_agent_learns_there_and_the_world_is_built_again():
    snapshot = Simulation.of("GYM:cliffwalking-v1", gamma=1, alpha=1).apply(Advance(episodes=500))
    assert snapshot.values[36] == -13
    assert rebuild_world(snapshot.world.name, snapshot.world.text).name == "gym:CliffWalking-v1"


@pytest.mark.parametrize(
    ("name", "words"), [("FrozenLak", "FrozenLake-v1"), ("CartPole-v1", "no table"), ("", "no environment")]
)
def test_other_names_are_refused(name, words):
    with pytest.raises(InputError, match=words):
        load_world(f"gym:{name}")


def test_a_name_never_imports_a_module(tmp_path, monkeypatch):
    (tmp_path / "bystander.py").write_text("")
    monkeypatch.syspath_prepend(tmp_path)
    with pytest.raises(InputError, match="no environment"):
        load_world("gym:bystander:FrozenLake-v1")
    assert "bystander" not in sys.modules


def test_without_the_extra_the_message_says_how_to_install_it(monkeypatch):
    monkeypatch.setitem(sys.modules, "gymnasium", None)
    with pytest.raises(InputError, match="-m pip install gymnasium"):
        load_world("gym:FrozenLake-v1")


@pytest.mark.filterwarnings("ignore:.*value is -?infinity")  # as in Gymnasium's own CartPole
@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize("name", [*built_in_worlds(), "gym:FrozenLake-v1"])
def test_every_world_is_an_environment(name):
    check_env(WorldEnv(name), skip_render_check=True)


def test_an_environment_moves_as_its_outcomes_say():
    env = WorldEnv("four-by-three")
    seen = Counter()
    start, _ = env.reset(seed=1)
    for _ in range(3000):
        seen[env.step(0)[0]] += 1 / 3000
        env.reset()
    assert seen == approx({to: p for p, to, _ in env.world.outcomes.of(start * 4)}, abs=0.03)


def test_the_mask_the_end_and_the_cut_off():
    env = WorldEnv("lecture-2")
    assert env.reset(seed=0)[1]["action_mask"].tolist() == [1, 1, 0]
    assert env.step(2)[4]["action"] == 0
    assert env.step(2)[:4] == (4, 10, True, False)
    with pytest.raises(gymnasium.error.ResetNeeded):
        env.step(0)
    env = WorldEnv("teleports")
    env.reset(seed=0)
    with pytest.raises(InputError):
        env.step(4)
    assert [env.step(0)[2:4] for _ in range(100)] == [(False, False)] * 99 + [(False, True)]


@pytest.mark.parametrize(
    ("options", "value", "max_steps"),
    [
        ("is_slippery=false", 0.9**5, 100),
        (" is-slippery = no , max_episode_steps=7", 0.9**5, 7),
        ("map_name='8x8',is_slippery=False,render_mode=human", 0.9**13, 100),
        ("desc=[SF,HG],success_rate=1,reward_schedule=(2,0,0),max_episode_steps=-1", 1.8, None),
    ],
)
def test_options_go_to_the_environment_and_into_its_name(options, value, max_steps):
    world = load_world(load_world(f"gym:FrozenLake-v1,{options}").name)
    assert solve(world).values["0"] == pytest.approx(value)
    assert world.max_steps == max_steps


@pytest.mark.parametrize(
    ("options", "words"),
    [
        ("slippery=false", "Did you mean 'is_slippery'"),
        ("is_slippery=flase", "is_slippery: This must be true or false"),
        ("is_slippery", "Write the options as in"),
        ("desc=[SF,HG", "Write the options as in"),
        ("map_name=5x5", "'5x5' is unknown"),
        ("map_name=none", "drawn at random"),
        ("map_name=maps/mine.txt", "cannot be used here"),
        ("desc=generate_random_map(8)", "cannot be used here"),
        ("max_episode_steps=0", "cannot be used here"),
        ("is_slippery=1,is_slippery=0", "given twice"),
    ],
)
def test_bad_options_are_refused(options, words):
    with pytest.raises(InputError, match=words):
        load_world(f"gym:FrozenLake-v1,{options}")


def test_moves_are_called_by_name_or_by_number():
    lake = load_world("gym:FrozenLake-v1")
    assert [lake.find_action(0, name) for name in ("left", "Down", "→", "north", "2")] == [0, 1, 2, 3, 2]
    assert load_world("gym:CliffWalking-v1").find_action(36, "up") == 0
    taxi = load_world("gym:Taxi")
    assert [taxi.find_action(1, name) for name in ("south", "up", "pickup", "drop_off")] == [0, 1, 4, 5]
    steps = "state,action,reward,next_state\n13,right,0,14"
    replayed = replay_steps(steps, world=lake, q="state,left,down,right,up\n14,0,0,1,0", alpha=1)
    assert replayed.q["13"]["2"] == 0.9
