"""What is measured, and the targets that the figures are held to."""

from typing import NamedTuple

from tests.benchmarks.worlds import SIZES


class Section(NamedTuple):
    title: str
    function: str  # in this package; a process of its own calls it for each case
    cases: dict[str, object]  # a column's title, and the function's argument


class Target(NamedTuple):
    work: str
    section: str
    feature: str
    least: float | None = None
    most: float | None = None
    unit: str = "s"
    cases: tuple[str, ...] = ()  # those that it holds for, if not all


CHASE = "Cat & Mouse 10 × 10"
_ONE = {"measured": None}
_RACES = {
    "cliff": "cliff",
    "open 6 × 5": "room",
    "two-step episodes": "corridor",
    "FrozenLake 8 × 8": "lake",
    "slippery 100 × 100": "grid",
    "slippery 316 × 316": "large grid",
}
_GRIDS = dict(sorted((SIZES | {"30 × 30": 30, "500 × 500": 500}).items(), key=lambda case: case[1]))
_SCALINGS = {"100%": 1, "200%": 2}
_STALL = "longest stall in a jump, on the worst world"
_UP_TO_10_000 = ("10 × 10", "100 × 100")

SECTIONS = {
    "warming": Section("The first use of the built-in lessons", "warming:measure", _ONE),
    "learning": Section("Learning, beside the peers", "learning:measure", _RACES),
    "tiles": Section("Tile-coded SARSA on Mountain Car", "approximation:measure_tiles", _ONE),
    "dqn": Section("DQN on the cart and pole", "approximation:measure_dqn", _ONE),
    "planning": Section("Planning, beside the peers", "planning:measure", {"100 × 100": 100, "300 × 300": 300}),
    "batches": Section("Many seeds, and Cat & Mouse", "batches:measure", _ONE),
    "api": Section("The Python API", "api:measure", SIZES),
    "commands": Section("The command line", "command_line:measure", SIZES),
    "window": Section("The window", "window:measure", _GRIDS | {CHASE: "cat"}),
    "worlds": Section("Every built-in world", "built_in:measure_worlds", _SCALINGS),
    "lessons": Section("Every page of every built-in lesson", "built_in:measure_lessons", _SCALINGS),
    "compare": Section("The Compare screen", "window:measure_comparing", _ONE),
    "start": Section("Starting", "start:measure", _ONE),
    "monkey": Section("A very long session", "monkey:measure", {"100,000 actions": 100_000}),
}
ON_REQUEST = ("monkey",)  # too slow for a run of everything
ONLY_IN_FULL = {("commands", "100 × 100"), ("commands", "316 × 316"), ("api", "316 × 316"), ("window", "316 × 316")}

TARGETS = (
    Target("Q-learning through the API ÷ `limit.c`", "learning", "q-learning ÷ limit.c", least=0.95, unit="×"),
    Target("tile-coded SARSA ÷ `car.c`", "tiles", "the slower ÷ car.c", least=0.9, unit="×"),
    Target("DQN ÷ `jax_dqn.py`, on one core", "dqn", "DQN ÷ jax_dqn.py", least=2, unit="×"),
    Target("seeds in 20 from which DQN balances", "dqn", "seeds in 20 that balance the pole", least=19, unit=""),
    Target("the first Back after a long run of DQN", "dqn", "the first Back after a million steps", most=0.15),
    Target("a jump in the window ÷ the API", "window", "jump ÷ the API", least=0.8, unit="×"),
    Target(
        "other one-step rules, and the table ÷ Q-learning",
        "learning",
        "the slowest other ÷ q-learning",
        least=0.5,
        unit="×",
    ),
    Target("actor-critic ÷ Q-learning with softmax", "learning", "actor-critic ÷ softmax", least=0.5, unit="×"),
    Target("2,000 bandits × 1,000 pulls × 3 set-ups", "batches", "2,000 bandits × 1,000 pulls × 3 set-ups", most=0.25),
    Target("`replay` of 100,000 rows", "commands", "`replay world.toml long.csv`", most=2, cases=("10 × 10",)),
    Target("many seeds: two threads ÷ one", "batches", "one thread ÷ two", least=1.7, unit="×"),
    Target("100 seeds × 500 cliff episodes × 2 rules", "batches", "100 seeds × 500 cliff episodes × 2 rules", most=0.1),
    Target("planning ÷ QuantEcon's fastest method", "planning", "QuantEcon's best ÷ qboard", least=2, unit="×"),
    Target("frames during a jump", "window", "frames in a jump", least=30, unit="fps"),
    Target("longest stall during a jump", "window", "longest stall in a jump", most=0.05),
    Target("the same on every built-in world", "worlds", _STALL, most=0.033, cases=("100%",)),
    Target("the same at 200% scaling", "worlds", _STALL, most=0.05, cases=("200%",)),
    Target("frames in those jumps", "worlds", "frames in a jump, on the worst world", least=30, unit="fps"),
    Target("an animated move", "worlds", "frames in an animated move, on the worst world", least=60, unit="fps"),
    Target("the first Back after those jumps", "worlds", "first Back after it, on the worst world", most=0.15),
    Target("the same after longer jumps, in large worlds", "window", "Back", most=0.15),
    Target("turning any lesson's page", "lessons", "longest stall in turning a page, on the worst page", most=0.1),
    Target("a page's animation", "lessons", "frames in a page's animation, on the worst page", least=30, unit="fps"),
    Target("longest stall while a file is written", "window", "longest stall in writing", most=0.05),
    Target("longest stall while compiling", "start", "longest stall while compiling", most=0.05),
    Target("Stop", "window", "Stop", most=0.1),
    Target("Step, from key to pixels", "window", "Step, from key to pixels", most=0.03),
    Target("first paint", "start", "first paint", most=1),
    Target("the board drawn, at the very first launch", "start", "the board drawn, at the very first launch", most=1),
    Target("idle time that warms every built-in lesson", "warming", "from launch until all is warm", most=60),
    Target("first use of a built-in lesson after that", "warming", "first page, of the worst lesson", most=0.3),
    Target("functions that the lessons then compile", "warming", "compiled in paging through them", most=0, unit=""),
    Target("ready to step", "start", "ready to step", most=2),
    Target("ready to step, at the very first launch", "start", "ready to step, at the very first launch", most=6),
    Target("first use of another algorithm", "start", "another algorithm, the first time", most=2),
    Target("first use of another world", "start", "another world, the first time", most=2),
    Target("that algorithm, ever after", "start", "another algorithm, in a later launch", most=0.1),
    Target("that world, ever after", "start", "another world, in a later launch", most=0.1),
    Target(
        "memory with the window open", "window", "peak memory in learning", most=350, unit="MB", cases=tuple(_GRIDS)
    ),
    Target("memory while a mouse trains", "window", "peak memory in learning", most=400, unit="MB", cases=(CHASE,)),
    Target("memory after 100,000 random actions", "monkey", "peak memory", most=600, unit="MB"),
    Target("10,000 Cat & Mouse episodes", "batches", "10,000 Cat & Mouse episodes", most=0.1),
    Target("Back after 10⁸ steps", "api", "Back after 10⁸ steps, at worst", most=0.05, cases=_UP_TO_10_000),
    Target("a scrub after 10⁸ steps", "api", "scrub after 10⁸ steps, at worst", most=0.25, cases=_UP_TO_10_000),
    Target("Back in the window, from key to pixels", "window", "Back", most=0.05, cases=_UP_TO_10_000),
    Target("a scrub in the window", "window", "scrub", most=0.25, cases=_UP_TO_10_000),
    Target("first curves after a slider moves", "compare", "from a slider to first curves", most=0.1),
)
