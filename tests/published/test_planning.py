"""Published values: Sutton and Barto, Reinforcement Learning, 2nd edition; Russell and Norvig, AIMA, 3rd edition."""

import json

import pytest
from click.testing import CliRunner
from pytest import approx

from app.cli import qboard

FIGURES = {
    "S&B figure 3.2": (
        "teleports --method policy-evaluation",
        0.051,
        """
         3.3  8.8  4.4  5.3  1.5
         1.5  3.0  2.3  1.9  0.5
         0.1  0.7  0.7  0.4 -0.4
        -1.0 -0.4 -0.4 -0.6 -1.2
        -1.9 -1.3 -1.2 -1.4 -2.0""",
    ),
    "S&B figure 3.5": (
        "teleports",
        0.051,
        """
        22.0 24.4 22.0 19.4 17.5
        19.8 22.0 19.8 17.8 16.0
        17.8 19.8 17.8 16.0 14.4
        16.0 17.8 16.0 14.4 13.0
        14.4 16.0 14.4 13.0 11.7""",
    ),
    "S&B figure 4.1": (
        "corners --method policy-evaluation",
        1e-6,
        """
          0 -14 -20 -22
        -14 -18 -20 -20
        -20 -20 -18 -14
        -22 -20 -14   0""",
    ),
    "S&B example 6.2": ("random-walk --method policy-evaluation", 1e-5, "0 0.16667 0.33333 0.5 0.66667 0.83333 0"),
    "R&N figure 17.3": (
        "four-by-three",
        0.00051,
        """
        0.812 0.868 0.918  1
        0.762       0.660 -1
        0.705 0.655 0.611  0.388""",
    ),
}


def solve(line):
    return json.loads(CliRunner().invoke(qboard, ["solve", *line.split(), "--json"]).stdout)


@pytest.mark.parametrize("figure", FIGURES)
def test_a_figure(figure):
    line, within, values = FIGURES[figure]
    assert list(solve(line)["values"].values()) == approx(list(map(float, values.split())), abs=within)


def test_the_windy_grid_takes_fifteen_steps():
    assert solve("windy")["values"]["A4"] == approx(-15)


def test_the_best_path_runs_along_the_cliff():
    found = solve("cliff")
    assert (found["values"]["A4"], found["policy"]["A4"], found["policy"]["A3"]) == (approx(-13), ["north"], ["east"])
