import numpy as np
import pytest

from app.board.scene import Scene
from engine.commands import Advance
from engine.simulation import Simulation


def scene_of(view="q", **settings):
    return Scene(Simulation.of("four-by-three", **settings).apply(Advance(episodes=20)), view=view)


def test_the_arrows_are_the_softmax_of_the_preferences():
    scene = scene_of(algorithm="actor-critic")
    weights = np.exp(scene.snapshot.preferences[0, :4])
    assert scene.probabilities[0, :4] == pytest.approx(weights / weights.sum())


def test_a_board_shows_no_values_where_none_are_learned():
    assert scene_of(algorithm="reinforce").mode == "policy"
    assert scene_of(algorithm="reinforce", view="visits").mode == "visits"
    assert scene_of(algorithm="actor-critic").mode == "q"
