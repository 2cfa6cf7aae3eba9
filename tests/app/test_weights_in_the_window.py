"""Features and networks on the learning screen."""

import pytest

from app.panels.series import learning_series
from engine.explain.network import network_view
from engine.formula.pseudo_code import Stage
from engine.formula.terms import plain


def rows_on_show(lecturer):
    weights, _ = lecturer.window.learn.weights.contents()
    return {row.name: row for row in weights.rows}


def test_an_update_is_written_out_and_lights_every_state_that_moved(lecturer):
    lecturer.try_page("features", 1)
    lecturer.step()  # from D2, where V = −4 + 2 · 0.75 + 3 · 2/3 = −0.5, to E2, where V = 0
    learn = lecturer.window.learn
    assert learn.current_tab is learn.weights
    assert lecturer.formula == "δ = −1 + 1 · 0 − (−0.5) = −0.5"
    rows = rows_on_show(lecturer)
    assert plain(rows["x"].sum) == "2 + 0.2 · (−0.5) · 0.75 = 1.925"
    assert len(lecturer.scene.lit) == 19
    assert max(lecturer.scene.lit, key=lecturer.scene.lit.get) == lecturer.snapshot.world.find_state("D1")

    lecturer.view_state.change(stage=Stage.MOVE)
    assert lecturer.formula == "δ = −1 + 1 · ? − (−0.5) = ?"
    assert [(row.value, row.sum) for row in rows_on_show(lecturer).values()] == [(-4, ()), (2, ()), (3, ())]
    assert not lecturer.scene.lit


def test_a_click_switches_a_feature_off_and_the_weights_go_to_the_large_board(lecturer):
    lecturer.open("cat-and-mouse")
    assert not lecturer.is_enabled("chase_large")
    lecturer.choose("features", "mouse")
    lecturer.jump(30)
    panel = lecturer.window.learn.weights
    learned = lecturer.snapshot.parameters.weights.tolist()
    for expected in ("cat within one move", ""):
        lecturer.click(panel, panel.contents()[1].boxes[3].center().toPoint())
        assert lecturer.snapshot.settings.without == expected
    lecturer.do("chase_large")
    lecturer.wait(lambda: lecturer.window.cat_and_mouse.canvas.games is not None)
    assert lecturer.snapshot.world.walls.shape == (30, 30)
    assert lecturer.snapshot.parameters.weights.tolist() == learned


def test_features_come_from_a_file_and_a_bad_one_is_refused(lecturer, tmp_path):
    path = tmp_path / "features.csv"
    lecturer.open("lecture-2")
    path.write_text("state;near\ns1;1\ns2;oops\n")
    lecturer.choose("features", "file")
    lecturer.pick(path)
    lecturer.wait()
    assert "oops" in lecturer.message
    assert lecturer.find("features").currentData() == "none"
    path.write_text("state;near\n" + "".join(f"s{state};0,{state}\n" for state in range(1, 7)))
    lecturer.choose("features", "file")
    lecturer.pick(path)
    lecturer.wait(lambda: lecturer.snapshot.parameters is not None)
    assert lecturer.find("features").currentData() == "table"


def test_the_network_on_show_gives_the_q_on_the_board(lecturer):
    lecturer.open("four-by-three")
    lecturer.configure(algorithm="dqn", learning_starts=5)
    lecturer.step(8)
    learn = lecturer.window.learn
    snapshot = lecturer.snapshot
    assert learn.current_tab is learn.network
    view = network_view(snapshot)
    q = view.products[-1].sum(axis=0) + snapshot.parameters.layers[-1][-1, : len(view.outputs)]
    assert q == pytest.approx(snapshot.q[snapshot.state][: len(q)], abs=1e-6)
    assert learning_series(snapshot)[-1].x.tolist() == [1, 2, 3, 4]
    assert lecturer.rate_slider("alpha").value() == 30
    learn.show_tab(learn.batch)
    before = learn.batch.grab().toImage()
    lecturer.step()
    assert learn.batch.grab().toImage() != before
