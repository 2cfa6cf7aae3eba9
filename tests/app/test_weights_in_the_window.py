"""Features and networks on the learning screen."""

import re

import numpy as np
import pytest
from PySide6.QtGui import QGuiApplication

from app.board.diagrams.weights import weight_text
from app.board.pages.update import sum_of
from app.board.travel import travellers
from app.export.drawings import plots_drawing
from app.export.formats import image
from app.panels.series import Series, learning_series
from app.preferences import preferences
from app.style import theme
from engine.commands import Advance, Place
from engine.explain.code import pseudo_code
from engine.explain.network import network_view
from engine.explain.replay_batch import loss_line, replay_rows
from engine.formula.pseudo_code import Stage
from engine.formula.terms import plain
from engine.i18n import read_number, set_language
from engine.worlds import load_world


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
    lecturer.do("copy_formula")
    assert "x ← 2 + 0.2 · (−0.5) · 0.75 = 1.925" in " ".join(QGuiApplication.clipboard().text().split())
    assert len(lecturer.scene.moved_states) == 19
    assert max(lecturer.scene.moved_states, key=lecturer.scene.moved_states.get) == lecturer.snapshot.world.find_state(
        "D1"
    )

    lecturer.view_state.change(stage=Stage.MOVE)
    assert lecturer.formula == "δ = −1 + 1 · ? − (−0.5) = ?"
    assert [(row.value, row.sum) for row in rows_on_show(lecturer).values()] == [(-4, ()), (2, ()), (3, ())]
    assert not lecturer.scene.moved_states


def test_a_click_switches_a_feature_off_and_the_weights_go_to_the_large_board(lecturer):
    lecturer.open("cat-and-mouse")
    assert not lecturer.is_enabled("mouse_large")
    lecturer.choose("features", "mouse")
    lecturer.jump(30)
    panel = lecturer.window.learn.weights
    learned = lecturer.snapshot.parameters.weights.tolist()
    for expected in ("cat within one move", ""):
        lecturer.click(panel, panel.contents()[1].boxes[3].center().toPoint())
        assert lecturer.snapshot.settings.without == expected
    lecturer.do("mouse_large")
    lecturer.wait(lambda: lecturer.window.cat_and_mouse.canvas.games is not None)
    assert lecturer.snapshot.world.walls.shape == (30, 30)
    assert lecturer.snapshot.parameters.weights.tolist() == learned


def test_features_come_from_a_file_and_a_bad_one_is_refused(lecturer, tmp_path):
    path = tmp_path / "features.csv"
    (tmp_path / "other").mkdir()
    (tmp_path / "other" / path.name).touch()  # the dialog starts beside another file of that name
    preferences().setValue("folder", str(tmp_path / "other"))
    lecturer.open("lecture-2")
    path.write_text("state;near\ns1;1\ns2;oops\n")
    lecturer.choose("features", "file")
    lecturer.pick(path)
    lecturer.wait(lambda: lecturer.message)
    assert "oops" in lecturer.message
    assert lecturer.find("features").currentData() == "none"
    path.write_text("state;near\n" + "".join(f"s{state};0,{state}\n" for state in range(1, 7)))
    lecturer.choose("features", "file")
    lecturer.pick(path)
    lecturer.wait(lambda: lecturer.snapshot.parameters is not None)
    assert lecturer.find("features").currentData() == "table"
    lecturer.wait()
    assert lecturer.message == ""


@pytest.mark.parametrize(
    ("changes", "labels"),
    [
        ({"without": "z"}, ("Features off: ", "Feature spente: ")),
        ({"weights": "1 2"}, ("Starting weights: ", "Pesi iniziali: ")),
        ({"features": "mouse"}, ("Features: ", "Feature: ")),
        ({"alpha_decay": 2}, ("α decay must be", "Riduzione di α deve")),
    ],
)
def test_a_refused_setting_goes_by_its_label_until_a_good_one_is_given(lecturer, changes, labels):
    lecturer.try_page("features", 1)
    for language, label in zip(("en", "it"), labels, strict=True):
        set_language(language)
        lecturer.configure(**changes)
        assert lecturer.message.startswith(label)
        lecturer.configure(without="")
        assert lecturer.message == ""


def test_a_good_setting_leaves_the_refusal_of_a_save_on_show(lecturer):
    lecturer.configure(alpha=2)
    lecturer.context.banner.refuse("Not saved.")
    lecturer.configure(alpha=0.5)
    assert lecturer.message == "Not saved."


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
    assert not travellers(lecturer.scene, lecturer.board.area, [learn.update_panel.sum.terms])
    assert pseudo_code(snapshot.settings)[0].text == "each episode: s ← a start"


def test_the_batch_gives_its_loss_before_and_after_and_marks_the_rows_that_moved_away(lecturer):
    lecturer.open("four-by-three")
    lecturer.configure(algorithm="dqn", learning_starts=40)
    lecturer.step(41)
    step = lecturer.snapshot.last_step
    rows = replay_rows(step, lecturer.snapshot.world, Stage.UPDATE, most=32)
    target, new = np.array([(update.target, update.new) for update in step.updates]).T
    assert any(row.moved_away for row in rows)
    for row in rows:
        gaps = [round(abs(read_number(row.target) - read_number(value)), 9) for value in (row.before, row.after)]
        assert row.moved_away == (gaps[1] > gaps[0])
        assert read_number(row.target) - read_number(row.before) == pytest.approx(read_number(row.error))
    before, after = map(read_number, loss_line(step, Stage.UPDATE).removeprefix("loss ").split(" → "))
    assert before == pytest.approx(step.details[0].numbers[0], rel=0.01)
    assert after == pytest.approx(np.mean((target - new) ** 2), rel=0.01)
    assert {row.after for row in replay_rows(step, lecturer.snapshot.world, Stage.LOOK_AHEAD, most=32)} == {"?"}
    assert not lecturer.settings_form.form.isRowVisible(lecturer.settings_form.schedules["alpha"])


def test_small_and_runaway_weights_can_be_read(lecturer):
    lecturer.open("four-by-three")
    lecturer.choose("features", "coordinates")
    lecturer.step()
    assert {weight_text(row) for row in rows_on_show(lecturer).values()} == {"−0.0008"}  # 0.02 · −0.04
    lecturer.send(Place(lecturer.snapshot.world.find_state("D1")))
    lecturer.step()
    assert set(rows_on_show(lecturer)) == {"bias exit", "x exit", "y exit"}
    lecturer.set_rate("alpha", 1)
    lecturer.jump(2000)
    assert "blown up" in lecturer.message
    assert "e9" in lecturer.formula or "e100" in lecturer.formula
    assert not re.search(r"\d{8}", lecturer.formula)
    assert not lecturer.window.learn.curve_card.isVisible() or lecturer.window.learn.curves.isVisible()


def test_the_mouses_network_is_told_signed_offsets():
    world = load_world("cat-and-mouse")
    assert [world.reading_label(2, value) for value in range(7)] == ["≤−3", "−2", "−1", "0", "1", "2", "≥3"]
    assert world.reading_label(0, 0) == "1"


def test_the_class_is_asked_for_the_td_error(lecturer):
    lecturer.try_page("features", 1)
    lecturer.do("quiz")
    lecturer.step()  # δ = −1 + 0 − (−0.5)
    assert lecturer.formula == "δ = ?"
    assert lecturer.text("update_parts").split() == ["r", "=", "−1", "γ", "=", "1", "V(E2)", "=", "0"]
    assert not any(row.sum for row in rows_on_show(lecturer).values())
    for typed, verdict in (("0.5", "sign"), ("-1", "That is the target"), ("-3", "Not quite"), ("-0,5", "Right")):
        lecturer.type("update_answer", typed)
        assert verdict in lecturer.text("update_verdict")
    lecturer.step()
    assert lecturer.formula == "δ = −1 + 1 · 0 − (−0.5) = −0.5"


def test_a_curve_for_print_has_the_same_colours_from_the_dark_theme(qapp):
    x = np.arange(5.0)
    series = [Series("Return", "Episode", x, x, skill=(x, -x))]
    images = []
    for colours in (theme.LIGHT, theme.DARK):
        with theme.painting_in(colours, 16):
            drawing = plots_drawing(series)
        images.append(image(drawing.size, drawing.paint, 1))
    assert images[0] == images[1]


def test_an_algorithm_that_drops_the_features_says_so(lecturer):
    lecturer.open("cliff")
    lecturer.choose("features", "blocks")
    lecturer.choose("algorithm", "sarsa")
    assert lecturer.message == ""
    lecturer.choose("algorithm", "dyna-q")
    assert lecturer.message == "Dyna-Q takes no features, so the run starts again with a table."
    assert lecturer.snapshot.parameters is None


def test_trying_a_pages_update_shows_its_sums_however_many_steps_led_there(lecturer):
    lecturer.try_page("deadly-triad", 2)
    assert plain(rows_on_show(lecturer)["w8"].sum) == "1 + 0.01 · 8.88 · 7 · 1 = 1.6216"
    assert lecturer.scene.is_one_step_on


def test_the_slider_makes_room_for_a_larger_alpha_than_the_features_usually_have(lecturer):
    lecturer.try_page("features", 1)
    slider = lecturer.rate_slider("alpha")
    assert (lecturer.snapshot.settings.alpha, slider.value()) == (0.2, 20)
    slider.setValue(5)
    lecturer.wait()
    assert (lecturer.snapshot.settings.alpha, slider.value()) == (0.05, 5)


def test_until_stable_is_off_where_weights_are_shared(lecturer):
    lecturer.open("gridworld")
    assert lecturer.is_enabled("until_stable")
    lecturer.configure(algorithm="dqn")
    lecturer.send(Advance(episodes=4))  # before the first update, so nothing has changed
    lecturer.until(lambda: lecturer.solver.accuracy is not None)
    assert lecturer.snapshot.stable_for == 4
    assert not lecturer.is_enabled("until_stable") and lecturer.text("verdict") == ""
    lecturer.send(Advance(stable=2))
    assert "never counts as stable" in lecturer.message


def test_other_features_stop_a_jump_as_another_seed_does(lecturer):
    lecturer.open("gridworld")
    lecturer.start_endless_jump()
    lecturer.until(lambda: lecturer.snapshot.steps > 0)
    lecturer.playback.configure({"features": "blocks"})
    lecturer.until(lambda: lecturer.snapshot.settings.features == "blocks")
    assert lecturer.snapshot.steps == 0 and not lecturer.playback.running


def test_a_page_that_asks_for_the_td_error_gives_what_it_takes(lecturer):
    lecturer.open("lesson:features")
    lecturer.go_to_page(2)
    asked = sum_of(lecturer.page.subject.board.at(Stage.MOVE))
    assert " ".join(plain(asked.numbers).split()) == "δ = ? r = −1 γ = 1 V(D1) = 0.5"
