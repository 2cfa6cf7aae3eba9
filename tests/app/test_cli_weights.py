"""Features, tiles and networks on the command line."""

import csv
import json
import shlex
from pathlib import Path

import pytest

from tests.app import command_line

EXAM = "replay step.csv --features features.csv --weights '1 3' --alpha 0.1 --gamma 0.5"


@pytest.fixture(autouse=True)
def folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    Path("step.csv").write_text("state,action,reward,next_state\nS,go,5,T\n")
    Path("features.csv").write_text("state,action,near,cost\nS,go,2,-1\nS,wait,0,1\nT,go,1,1\nT,wait,1,0\n")


def run(line, code=0):
    result = command_line.run(shlex.split(line), code)
    assert "nan" not in result.output.lower()
    return result


def fields(line):
    return json.loads(run(f"{line} --json").stdout)


def rows(file):
    return list(csv.reader(Path(file).read_text("utf-8-sig").splitlines()))


def test_an_exams_update_gives_its_weights_and_its_q():
    found = fields(EXAM)
    assert (found["updates"][0]["old"], found["updates"][0]["target"]) == (-1, 7)
    assert found["weights"] == pytest.approx({"near": 2.6, "cost": 2.2})
    assert (found["q"]["S"]["go"], found["q"]["T"]["go"]) == pytest.approx((3, 4.8))
    assert run(EXAM).stdout.split()[-4:] == ["near", "2.6", "cost", "2.2"]


def test_one_hot_features_reach_the_cliffs_exact_value():
    found = fields("train cliff --features one-hot --gamma 0.9 --alpha 1 --epsilon 0.3 --episodes 5000")
    assert found["values"]["A4"] == found["weights"]["A4 north"] == pytest.approx(-7.458, abs=0.001)


def test_a_mouse_with_no_table_shows_its_weights_and_starts_again_from_their_file():
    printed = run("train cat-30x30 --episodes 5 --without bias --save mouse.qboard").stdout
    assert ["bias", "0", "no"] in [line.split() for line in printed.splitlines()] and "mouse A1" not in printed
    assert "only the weights hold them" in run("export mouse.qboard q.csv", code=2).stderr
    weights = fields("train mouse.qboard --steps 0")["weights"]
    for language in ("en", "it"):
        run(f"export mouse.qboard weights.csv --weights --language {language}")
        assert fields("train cat-30x30 --weights weights.csv --steps 0")["weights"] == weights


def test_mountain_car_is_shown_and_exported_by_position_and_velocity():
    printed = run("train mountain-car --episodes 2 --save car.qboard").stdout
    assert "x = -0.59" in printed and "1,944 weights" in printed and len(printed.splitlines()) < 20
    run("export car.qboard q.csv")
    headings, first, *others = rows("q.csv")
    assert headings == ["position", "velocity", "left", "coast", "right"] and len(others) == 24 * 24 - 1
    assert float(first[0]) == pytest.approx(-1.2 + 1.7 / 48)
    run("export car.qboard log.csv --log --last 1")
    headings, last = rows("log.csv")
    assert headings[-2:] == ["position", "velocity"] and 0.43 < float(last[-2]) < 0.5


def test_a_networks_weights_are_exported_as_json_has_them():
    assert "4-32-32-2, with 1,282 weights" in run("train cart-pole --steps 1010 --save pole.qboard").stdout
    layers = fields("train pole.qboard --steps 0")["network"]["layers"]
    run("export pole.qboard weights.csv --weights")
    written = {tuple(row[:3]): float(row[3]) for row in rows("weights.csv")[1:]}
    assert len(written) == 1282
    assert written["1", "angle", "5"] == layers[0]["weights"][2][4]
    assert written["3", "bias", "right"] == layers[2]["biases"][1] != 0


def test_a_log_with_weights_replays_to_the_same_weights():
    settings = "--features coordinates --gamma 0.9"
    weights = fields(f"train cliff {settings} --steps 40 --save run.qboard")["weights"]
    run("export run.qboard log.csv --log")
    assert rows("log.csv")[0][9] == "w[bias north]"
    assert fields(f"replay cliff log.csv {settings}")["weights"] == weights


@pytest.mark.parametrize(
    ("options", "labels"),
    [
        ("--vary features=none,blocks", ["Q-learning, Table", "Q-learning, Blocks"]),
        ("--algorithm q-learning --algorithm dyna-q --features blocks", ["Q-learning, Blocks", "Dyna-Q"]),
        (
            "--features blocks --vary 'without=,block 1:1 east'",
            ["Q-learning, Features off = —", "Q-learning, Features off = block 1:1 east"],
        ),
    ],
)
def test_set_ups_are_named_by_their_features(options, labels):
    assert [
        each["label"] for each in fields(f"compare cliff --seeds 1 --episodes 1 --max-steps 9 {options}")["runs"]
    ] == labels


def test_worlds_with_no_list_of_states_have_no_count():
    counts = {world["name"]: world["states"] for world in fields("worlds")["worlds"]}
    assert [counts[name] for name in ("lecture-2", "mountain-car", "cart-pole", "cat-30x30")] == [6, None, None, None]


@pytest.mark.parametrize(
    ("line", "cause"),
    [
        ("train cliff --features coordinates --alpha 1 --gamma 1", "The weights have blown up"),
        ("train cart-pole --algorithm sarsa --features tiles --tiles 100", "the limit is 4,000,000"),
        ("train cart-pole --hidden-units 1000", "from 1 to 256"),
        ("train mountain-car --q features.csv", "Give the starting weights"),
        ("train gym:MountainCar-v0", "built in, as 'mountain-car'"),
        ("solve mountain-car", "no exact values"),
        ("export cliff weights.csv --weights", "no weights"),
        ("replay step.csv --features one-hot --algorithm td0 --batch", "Use no features, or no batch"),
        ("worksheet cliff sheet.pdf --features coordinates", "with no features"),
        ("worksheet mountain-car sheet.pdf", "real numbers"),
    ],
)
def test_what_cannot_be_done_is_refused_with_the_cause(line, cause):
    assert cause in run(line, code=2).stderr


@pytest.mark.parametrize("run_in", ["cart-pole", "mountain-car", "gridworld --features blocks"])
def test_shared_weights_never_count_as_stable(run_in):
    line = f"train {run_in} --until-stable 2 --episodes 6"
    assert "never counts as stable" in run(line).output
    assert fields(line)["episodes"] == 6


@pytest.mark.parametrize(
    ("world", "option", "name", "label"),
    [
        ("mountain-car", "--log", "coast", "folle"),
        ("mountain-car", "--log", "position 1", "posizione 1"),
        ("mountain-car --tilings 1 --tiles 2", "--weights", "1:1 left", "1:1 sinistra"),
        ("cart-pole --hidden-units 4", "--weights", "angular velocity", "angolare"),
        ("student", "", "phone", "telefono"),
    ],
)
def test_a_csv_has_names_and_latex_has_labels(world, option, name, label):
    run(f"train {world} --steps 20 --save run.qboard")
    for suffix in ("csv", "tex"):
        run(f"export run.qboard table.{suffix} {option} --language it")
    assert name in Path("table.csv").read_text("utf-8")
    latex = Path("table.tex").read_text("utf-8")
    assert label in latex and name not in latex


def test_the_headings_of_a_table_of_points_are_all_in_one_language():
    run("export mountain-car q.csv --language it")
    assert Path("q.csv").read_text("utf-8-sig").splitlines()[0] == "posizione;velocità;sinistra;folle;destra"
