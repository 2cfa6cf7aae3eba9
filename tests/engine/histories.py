"""What the tests of the timeline, the edits and saved runs share."""

from pathlib import Path

from engine.algorithms.registry import LEARNERS
from engine.commands import (
    Advance,
    ChangeWorld,
    Choose,
    ChooseAfter,
    Configure,
    Improve,
    Place,
    SetPolicy,
    SetValue,
)
from engine.simulation import Simulation
from engine.worlds import parse_world

FORMAT_1 = Path(__file__).parent / "saved" / "format-1"  # saved by the first release, and never to be saved again
FORMAT_2 = FORMAT_1.with_name("format-2")  # likewise, by 0.2.0
NORTH, EAST, SOUTH, WEST = range(4)
TABULAR = [name for name, algorithm in LEARNERS.items() if "hidden_units" not in algorithm.settings]
SMALL_NET = {"learning_starts": 5, "replay_size": 25, "target_every": 7, "batch_size": 5, "hidden_units": 8}


def learning_at_once(algorithm):
    """The settings with which an algorithm learns within a few steps. Only a network needs any."""
    return {"algorithm": algorithm} | ({} if algorithm in TABULAR else SMALL_NET)


def grid(rows, more=""):
    """A world with four certain moves, so that all these tests share one compiled loop for each algorithm."""
    text = f'{more}\nstep_reward = -1\nmap = """\n{rows}\n"""\n[cells]\nG = {{ terminal = true, reward = 10 }}\n'
    return parse_world(text, "room")


ROOM = grid("S . . .\n. # . .\n. . . G", "max_steps = 40")
WALLED = grid("S . # .\n. . . .\n. . . G", "max_steps = 25")
NARROW = grid("S .\n. G")


def bits(simulation):
    """Everything that the run's next steps, and the window, depend on."""
    saved = simulation.process.save()
    arrays = {name: array.tobytes() for name, array in saved.arrays.items()}
    return {"step": saved.step, "world": saved.world.text, "settings": (saved.settings, saved.stepped_with), **arrays}


def after(commands, world=ROOM, **settings):
    simulation = Simulation.of(world, **settings)
    for command in commands:
        simulation.do(command)
    return simulation


def eventful(**settings):
    """A run with every kind of edit, 500 steps, and checkpoints at 150, 300 and 450."""
    simulation = Simulation.of(ROOM, **settings)
    simulation.timeline.keeps_checkpoints = False  # its own depend on the machine's speed
    edits = [
        Configure({"epsilon": 0.3, "alpha_decay": 0.99}),
        SetValue(1, EAST, 2.5),
        Place(2),
        ChooseAfter(WEST),
        SetPolicy(0, SOUTH),
        ChangeWorld(WALLED),
        Choose(NORTH),
        Improve(),
        Configure({"gamma": 0.95}),
    ]
    for index, edit in enumerate(edits):
        simulation.do(Advance(50))
        if index % 3 == 2:
            simulation.timeline.branch.checkpoints.append(simulation.process.save())
        is_refused = {Improve: simulation.settings.rule.learns_v, SetValue: simulation.process.values.has_weights}
        if not is_refused.get(type(edit)):
            simulation.timeline.edit(edit)
    simulation.do(Advance(50))
    return simulation
