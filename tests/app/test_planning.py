import pytest

from app.board.painter import figure_of
from app.board.scene import BoardItem
from engine import commands
from engine.formula.terms import Role


def words(lecturer, part):
    return " ".join(lecturer.text(f"planning_{part}").split())


def test_a_backup_is_written_out(lecturer):
    lecturer.open("four-by-three")
    lecturer.configure(algorithm="value-iteration")
    lecturer.send(commands.Advance(episodes=1), commands.Advance(steps=10))
    assert "max Q" in words(lecturer, "rule")
    assert words(lecturer, "sum") == (
        "Q(C1,→) ← [−0.04 + 1 · 1] · 0.8 + [−0.04 + 1 · (−0.04)] · 0.1 + [−0.04 + 1 · (−0.04)] · 0.1 = 0.752"
    )
    assert words(lecturer, "result") == "was −0.04 backup 10 of 38, largest change so far 0.792"
    lecturer.do("back")
    assert words(lecturer, "sum").startswith("Q(C1,↑)")


def test_policy_iteration_shows_its_phases_and_flags_a_switch(lecturer):
    lecturer.open("lecture-2")
    lecturer.configure(algorithm="policy-iteration")
    lecturer.do("finish_episode")
    assert words(lecturer, "rule").startswith("Round 1, evaluation")
    lecturer.do("finish_phase")
    lecturer.step(2)
    scene = lecturer.scene
    state = lecturer.snapshot.world.find_state("s2")
    assert words(lecturer, "rule").startswith("Round 1, improvement")
    assert words(lecturer, "sum").startswith("π(s2) ← south switched")
    assert words(lecturer, "result").startswith("Switched (1): s2")
    assert scene.switched == state and scene.marks[BoardItem(state)] == Role.POLICY
    lecturer.do("finish_phase", 2)
    assert words(lecturer, "rule").startswith("Round 2, evaluation")
    lecturer.do("until_stable")
    assert "finished" in words(lecturer, "note")


def open_from_the_menu(lecturer, name):
    pytest.importorskip("gymnasium")
    gymnasium = lecturer.world_items()[-1].menu()
    next(action for action in gymnasium.actions() if action.text() == name).trigger()
    lecturer.wait()


@pytest.mark.parametrize(("name", "size"), [("FrozenLake", 16), ("CliffWalking", 48)])
def test_two_of_gymnasiums_worlds_are_grids(lecturer, name, size):
    open_from_the_menu(lecturer, name)
    lecturer.step(3)
    assert lecturer.snapshot.world.symbols.size == size
    assert not lecturer.board.grab().isNull()


def test_a_long_table_follows_the_agent_and_holds_still_for_a_click(lecturer, tmp_path):
    arcs = [f'{{ from = "s{state}", action = "go", to = "s{(state + 77) % 500}" }}' for state in range(500)]
    states = [f"s{state} = {{}}" for state in range(500)]
    text = f'start = ["s0"]\nstates = {{ {", ".join(states)} }}\ntransitions = [{", ".join(arcs)}]'
    (tmp_path / "ring.toml").write_text(text, encoding="utf-8")
    lecturer.open(tmp_path / "ring.toml")
    canvas = lecturer.board
    figure = figure_of(lecturer.snapshot.world)
    for _ in range(8):
        lecturer.step()
        canvas.grab()
        assert {lecturer.snapshot.last_step.state, lecturer.snapshot.last_step.next_state} <= set(figure.states)
    before = list(figure.states)
    place = canvas.centre_of(figure.states[0])
    lecturer.view_state.select(spot := canvas.item_at(place))
    canvas.grab()
    assert spot.state == before[0] and figure.states == before


@pytest.mark.parametrize(("on_v", "size"), [(False, 11), (True, 5)])
def test_back_by_an_episode_goes_to_the_start_of_a_sweep(lecturer, on_v, size):
    lecturer.open("lecture-2")
    lecturer.configure(algorithm="value-iteration", on_v=on_v)
    lecturer.send(commands.Advance(steps=2 * size + 3))
    lecturer.playback.step_size = "episode"
    for sweeps in (2, 1, 0):
        lecturer.do("back")
        assert lecturer.snapshot.steps == sweeps * size


def test_a_reward_process_has_no_policy_to_set_or_improve(lecturer):
    lecturer.open("student")
    lecturer.right_click(lecturer.cell_point(lecturer.snapshot.state))
    assert [action.text() for action in lecturer.board_menu.actions() if action.text()] == ["Set V(class 1)…"]
    lecturer.board_menu.close()
    lecturer.configure(algorithm="policy-evaluation")
    assert not lecturer.is_enabled("improve") and not lecturer.window.learn.controls.improve.isVisible()
