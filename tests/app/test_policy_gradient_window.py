import pytest

from app.board.scene import BoardItem
from app.board.tooltip import state_tooltip
from app.panels.series import value_series


def test_reinforce_shows_no_values_that_it_has_not_learned(lecturer):
    lecturer.open("bridge")
    lecturer.configure(algorithm="reinforce")
    lecturer.jump(20)
    state = lecturer.snapshot.state
    assert not lecturer.scene.values.any()
    tip = state_tooltip(lecturer.scene, state, state)
    assert tip.count("π = ") == 4 and "V = " not in tip
    lecturer.view_state.select(BoardItem(state))
    lecturer.wait()
    series = value_series(lecturer.scene)
    assert series.title.startswith("π(")
    assert series.y[[0, -1]] == pytest.approx([0.25, lecturer.scene.probabilities[state].max()])
    lecturer.show_panel("bellman")
    lecturer.wait(lambda: "no values" in lecturer.text("bellman_sum"))
    errors = lecturer.show_panel("error")
    lecturer.wait(lambda: "no values" in errors.message.text())
    lecturer.choose_on_board(lecturer.cell_point(state), "Point the policy: ↑ north")
    assert not any(item.text().startswith("Set") for item in lecturer.board_menu.actions())
    assert lecturer.snapshot.best_actions(state) == [0]


def test_the_critics_rate_is_not_shown_as_alpha(lecturer):
    lecturer.open("bridge")
    lecturer.configure(algorithm="actor-critic", alpha="1/n")
    lecturer.step()
    assert lecturer.screen.controls.rates.rows["alpha"].caption.plain_text == "Last used: 1"


def test_the_list_of_worlds_fits_a_small_screen(lecturer):
    for _ in range(2):
        lecturer.world_items()
        assert lecturer.world_menu.sizeHint().height() < 500
    lecturer.world_item("Short corridor").trigger()
    lecturer.wait(lambda: lecturer.snapshot.world.name == "corridor")
