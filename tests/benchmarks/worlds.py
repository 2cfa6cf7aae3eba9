"""The texts of the worlds that are timed, and the settings that they are timed with."""

import random
from pathlib import Path

from engine.algorithms.registry import ALGORITHMS
from engine.resources import ROOT

GAMMA = 0.99
SIZES = {"10 × 10": 10, "100 × 100": 100, "316 × 316": 316}  # small, large, and ten times larger
LEARNERS = {name: {"algorithm": name} for name, rule in ALGORITHMS.items() if not rule.plans} | {
    "softmax behaviour": {"behaviour": "softmax"},
    "ucb behaviour": {"behaviour": "ucb"},
    "table behaviour": {"behaviour": "table"},
    "soft max": {"soft_max": True},
}

STEPS = "state,action,next_state\n" + "A1,east,B1\nB1,west,A1\n" * 500

FROZEN_LAKE = '''
slip = { forward = "1/3", left = "1/3", right = "1/3" }
cells = { H = { terminal = true }, G = { terminal = true, reward = 1 } }
map = """
S.......
........
...H....
.....H..
...H....
.HH...H.
.H..H.H.
...H...G
"""
'''  # the 8 × 8 map of Gymnasium's FrozenLake


def slippery_grid(side, walls=0.0):
    """From corner to corner. The cells of every other row and column are walls by chance, so none is shut in."""
    chance = random.Random(side).random
    rows = [["#" if y % 2 and x % 2 and chance() < walls else "." for x in range(side)] for y in range(side)]
    rows[0][0] = "S"
    rows[-1][-1] = "G"
    return f"""
        gamma = {GAMMA}
        step_reward = -1
        slip = {{ forward = 0.8, left = 0.1, right = 0.1 }}
        cells.G.terminal = true
        map = '''{_lines(rows)}'''
    """


def walled_grid(side):
    return slippery_grid(side, walls=0.4)


def cat_and_mouse(side):
    return f"""
        max_steps = 200
        step_reward = -1
        cat = {{ chase = 0.8, reward = -100 }}
        cheese.reward = 50
        map = '''{_lines(["." * side] * side)}'''
    """


def built_in(name):
    return (ROOT / "worlds" / f"{name}.toml").read_text(encoding="utf-8")


def written(text):
    """A world's file, in the working folder."""
    path = Path("world.toml").absolute()
    path.write_text(text, encoding="utf-8")
    return path


def _lines(rows):
    return "\n".join(map("".join, rows))
