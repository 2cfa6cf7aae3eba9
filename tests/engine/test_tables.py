import json

import numpy as np
import pytest

from engine import i18n
from engine.commands import Advance, Back, ChangeWorld, Configure
from engine.errors import InputError
from engine.homework.replay import Replay, replay
from engine.parsing.spreadsheet import csv_text
from engine.simulation import Simulation
from engine.tables.export import update_rows, write_table
from engine.tables.q_table import q_rows
from engine.timeline.update_log import recent_steps
from engine.worlds import load_world, parse_world

NAMES = ["=1+1", "50%_", "<b>", "-1", "1/2", "007", "'=x", 'a;"b",c', " città ", "7"]


def ring(action=lambda index: "@go" if index % 2 else "+"):
    quoted = [json.dumps(name) for name in NAMES]
    arcs = (
        f'{{ from = {name}, action = "{action(n)}", to = {quoted[n - 1]}, reward = {n - 4.125} }}'
        for n, name in enumerate(quoted)
    )
    return parse_world(
        f"transitions = [{', '.join(arcs)}]\n[states]\n" + "\n".join(f"{name} = {{}}" for name in quoted)
    )


def trained(world, steps, **settings):
    simulation = Simulation.of(world, **settings)
    simulation.do(Advance(steps=steps))
    return simulation


def test_csv_for_each_language():
    rows = [["state", "go"], ["=1+1", -0.5], ["50%_", 2.0], ["<b>", None]]
    assert csv_text(rows) == "state,go\r\n'=1+1,-0.5\r\n50%_,2\r\n<b>,\r\n"
    i18n.set_language("it")
    assert csv_text(rows) == "state;go\r\n'=1+1;-0,5\r\n50%_;2\r\n<b>;\r\n"
    assert csv_text(rows, "en").startswith("state,go")


@pytest.mark.parametrize("language", ["en", "it"])
@pytest.mark.parametrize(
    ("world", "algorithm"),
    [
        (ring(), "q-learning"),
        (ring(), "td0"),
        (ring(lambda _: "value"), "q-learning"),
        (load_world("cliff"), "q-learning"),
    ],
)
def test_what_is_written_is_read_back_exactly(world, algorithm, language, tmp_path):
    i18n.set_language(language)
    simulation = trained(world, 200, algorithm=algorithm)
    snapshot = simulation.snapshot()
    write_table(tmp_path / "q.csv", q_rows(snapshot))
    write_table(tmp_path / "log.csv", update_rows(recent_steps(simulation.timeline), world))
    read = Replay.of(tmp_path / "log.csv", world, {"algorithm": algorithm}, tmp_path / "q.csv").snapshot()
    assert np.array_equal(read.values, snapshot.values)
    assert algorithm == "td0" or np.array_equal(read.q, snapshot.q, equal_nan=True)
    assert (tmp_path / "q.csv").read_bytes().startswith(b"\xef\xbb\xbf")


@pytest.mark.parametrize("algorithm", ["q-learning", "sarsa", "monte-carlo"])
def test_replaying_a_runs_log_gives_the_run(algorithm):
    world = load_world("cliff")
    simulation = Simulation.of(world, algorithm=algorithm, epsilon=1)
    simulation.do(Advance(episodes=1))
    log = recent_steps(simulation.timeline, simulation.process.steps)
    again = replay(csv_text(update_rows(log, world), "it"), world, {"algorithm": algorithm})
    assert np.array_equal(again.snapshot().q, simulation.snapshot().q, equal_nan=True)
    assert not again.notes


def test_the_log_is_the_updates_that_were_shown_and_leaves_the_run_alone():
    simulation = Simulation.of("cliff")
    shown = []
    for step in range(30):
        if step % 10 == 0:
            simulation.do(Configure({"alpha": 0.5 + step / 100}))
        shown.append(simulation.apply(Advance(steps=1)).last_step)
    simulation.do(Back(5))
    log = recent_steps(simulation.timeline, 20)
    assert [(u.number, u.alpha, u.new) for u in log] == [(u.number, u.alpha, u.new) for u in shown[5:25]]
    assert (simulation.process.steps, simulation.timeline.branch.end) == (25, 30)


def test_the_log_starts_at_the_last_change_of_world():
    simulation = trained(parse_world('map = "S.."'), 5)
    simulation.do(ChangeWorld(parse_world('map = "S.#"')))
    simulation.do(Advance(steps=2))
    assert [update.number for update in recent_steps(simulation.timeline)] == [6, 7]


def test_another_suffix_is_refused(tmp_path):
    with pytest.raises(InputError, match=r"q\.xls: .*\.csv, \.tex"):
        write_table(tmp_path / "q.xls", [["state"]])
