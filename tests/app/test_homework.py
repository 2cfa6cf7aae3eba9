"""The worked solution, in the window and on the command line. The sums were worked out independently."""

import json
from pathlib import Path

import numpy as np
import pytest
from click.testing import CliRunner
from PySide6.QtCore import QMimeData, QUrl
from PySide6.QtGui import QGuiApplication
from PySide6.QtWidgets import QWidget

from app.cli import qboard
from app.homework.question import LONGEST_EDITED
from engine.explain.worked import WorkedSolution
from engine.formula.terms import plain
from engine.homework.replay import replay

EXAM = "state,action,reward,next_state\nA,go,2,B\nB,stop,4,\nA,go,2,B\nB,stop,8,\n"
SUMS = [
    "Q(A,go) ← 0 + 0.5 · [ 2 + 0.5 · 0 − 0 ] = 1",
    "Q(B,stop) ← 0 + 0.5 · [ 4 − 0 ] = 2",
    "Q(A,go) ← 1 + 0.5 · [ 2 + 0.5 · 2 − 1 ] = 2",
    "Q(B,stop) ← 2 + 0.5 · [ 8 − 2 ] = 5",
]
HALVES = {"alpha": 0.5, "gamma": 0.5}


def homework(lecturer, text=None):
    lecturer.do("homework")
    window = lecturer.homework_window
    if text is not None:
        window.question.steps.setPlainText(text)
        for name, value in HALVES.items():
            lecturer.find(f"homework_{name}").setValue(value)
    lecturer.until(lambda: not window.busy)
    return window


def cells(view):
    model = view.model()
    return [[model.index(row, at).data() for at in range(model.columnCount())] for row in range(model.rowCount())]


def sums(window):
    return [text.split("\n")[0] for (text,) in cells(window.workings)]


def workings(text, **changes):
    done = replay(text, changes=HALVES | changes)
    return list(WorkedSolution(done.records, done.world))


def test_a_typed_table_is_worked_out(lecturer):
    window = homework(lecturer, EXAM)
    assert sums(window) == SUMS
    assert cells(window.final) == [["A", "2", "0"], ["B", "0", "5"]]
    assert not window.isModal()
    assert not [name for name in ("alpha", "gamma", "epsilon", "algorithm") if window.findChild(QWidget, name)]
    assert lecturer.snapshot.settings.gamma != 0.5
    window.question.q.setPlainText("state,go,stop\nB,0,2")
    assert sorted(cells(homework(lecturer).final)) == [["A", "2.5", "0"], ["B", "0", "5.5"]]


def test_a_refusal_replaces_the_answer_and_keeps_the_text(lecturer):
    window = homework(lecturer, EXAM)
    wrong = EXAM.replace("8", "eight")
    homework(lecturer, wrong)
    assert "line 5" in window.notes.text()
    assert "'eight' is not a number" in window.notes.text()
    assert (sums(window), window.question.steps.toPlainText(), window.copy.isEnabled()) == ([], wrong, False)


def test_the_world_on_the_board_gives_rewards_and_notes(lecturer):
    lecturer.open("cliff")
    window = homework(lecturer, "state,action,next_state\nA4,up,B1")
    window.question.worlds.setCurrentText("In the world on the board")
    assert sums(homework(lecturer, "state,action,next_state\nA4,up,A3")) == [
        "Q(A4,↑) ← 0 + 0.5 · [ −1 + 0.5 · 0 − 0 ] = −0.5"
    ]
    assert "followed as it stands" in homework(lecturer, "state,action,reward,next_state\nA4,up,5,A3").notes.text()
    lecturer.open("lecture-1")
    assert "no state 'A4'" in homework(lecturer).notes.text()


def test_an_opened_table_goes_here_and_follows_the_language(lecturer, tmp_path):
    window = homework(lecturer, EXAM)
    (tmp_path / "ESAME.CSV").write_bytes("\ufeffStato;Azione;Ricompensa;Stato successivo\r\n<b>;vai;0,5;\r\n".encode())
    lecturer.open(tmp_path / "ESAME.CSV")
    lecturer.do("language_it")
    try:
        assert sums(homework(lecturer)) == ["Q(<b>,vai) ← 0 + 0,5 · [ 0,5 − 0 ] = 0,25"]
        assert (window.windowTitle(), window.answer.q[0][0]) == ("Soluzione svolta", "stato")
    finally:
        lecturer.do("language_en")
    window.question.steps.undo()
    assert window.question.steps.toPlainText() == EXAM
    lecturer.open(tmp_path / "missing.csv")
    assert "missing.csv: The file cannot be read" in window.banner.label.text()
    assert window.question.steps.toPlainText() == EXAM


def test_only_the_actions_seen_is_offered_and_kept(launch, tmp_path):
    untried = "(L, right, -1, P)\n(P, exit, -8, end)\n(L, right, -1, P)"
    first = launch()
    window = homework(first, untried)
    assert sums(window)[-1].endswith("= −0.75")
    assert '"No world: only the actions seen"' in window.notes.text()
    window.question.worlds.setCurrentText("No world: only the actions seen")
    assert sums(homework(first))[-1].endswith("= −1.75")
    assert not window.notes.text()
    first.window.close()
    assert sums(homework(launch()))[-1].endswith("= −1.75")
    (tmp_path / "steps.txt").write_text(untried)
    options = ["--alpha", "0.5", "--gamma", "0.5", "--actions", "seen", "--json"]
    printed = CliRunner().invoke(qboard, ["replay", str(tmp_path / "steps.txt"), *options]).stdout
    assert json.loads(printed)["q"]["L"] == {"right": -1.75}


def test_a_draft_of_the_first_release_opens(lecturer, home):
    home.mkdir(exist_ok=True)
    draft = {"steps": {"text": EXAM, "file": None}, "q": {"text": "", "file": None}, "in_world": False}
    (home / "homework.json").write_text(json.dumps(draft | {"changes": HALVES}))
    assert sums(homework(lecturer)) == SUMS


def test_workbooks_arrays_and_json_are_opened_and_dropped(lecturer, tmp_path):
    window = homework(lecturer, EXAM)
    lecturer.open(Path(__file__).parent / "steps.xlsx")  # the one step 0, 0, 2, 1, saved by pandas
    assert window.question.steps.toPlainText() == ",state,action,reward,next_state\n0,0,0,2,1\n"
    np.save(tmp_path / "q.npy", [[5.0, 0.0], [0.0, 8.0]])
    lecturer.open(tmp_path / "q.npy")
    assert sums(homework(lecturer)) == ["Q(0, 0) ← 5 + 0.5 · [ 2 + 0.5 · 8 − 5 ] = 5.5"]
    (tmp_path / "q.json").write_text('{"0": [1, 0], "1": [0, 2]}')
    dropped = QMimeData()
    dropped.setUrls([QUrl.fromLocalFile(tmp_path / "q.json")])
    window.question.q.insertFromMimeData(dropped)
    assert sums(homework(lecturer)) == ["Q(0, 0) ← 1 + 0.5 · [ 2 + 0.5 · 2 − 1 ] = 2"]
    (tmp_path / "q.pkl").write_bytes(b"\x80\x04N.")
    lecturer.open(tmp_path / "q.pkl")
    assert "never opened" in lecturer.message


def test_a_long_table_is_worked_from_its_file(lecturer, tmp_path):
    rows = LONGEST_EDITED // 50 + 1
    (tmp_path / "long.csv").write_text("state,action,reward,next_state\n" + f"A,{'g' * 50},1,A\n" * rows)
    window = homework(lecturer, EXAM)
    lecturer.open(tmp_path / "long.csv")
    assert homework(lecturer).workings.model().rowCount() == rows
    assert cells(window.final) == [["A", "2"]]  # 1 / (1 − γ)
    assert "long.csv" in window.question.steps.placeholderText()


def test_copy_and_save(lecturer, tmp_path):
    window = homework(lecturer, EXAM.replace("B", "=1+1"))
    clipboard = QGuiApplication.clipboard()

    def save(name):
        window.save.click()
        lecturer.pick(tmp_path / name)

    window.copy.click()
    lecturer.until(lambda: f"3.    {SUMS[2]}\n" in clipboard.text())
    save("updates")
    window.tabs.setCurrentIndex(1)
    window.copy.click()
    lecturer.until(lambda: clipboard.text() == "state\tgo\tstop\nA\t2\t0\n'=1+1\t0\t5")
    save("q.tex")
    lecturer.window.close()
    assert (tmp_path / "updates.csv").read_text("utf-8-sig").splitlines()[-1] == "4,2,'=1+1,stop,8,,2,8,5"
    assert r"A & $2$ & $0$ \\" in (tmp_path / "q.tex").read_text()


def test_a_table_is_never_saved_over_the_steps_that_it_came_from(lecturer, tmp_path):
    (tmp_path / "steps.csv").write_text(EXAM)
    window = homework(lecturer, "")
    window.question.open_table(tmp_path / "steps.csv")
    lecturer.until(lambda: window.answer is not None)
    window.save.click()
    lecturer.pick(tmp_path / "steps")
    lecturer.until(window.banner.isVisible)
    window.banner.offer.click()  # Replace it
    lecturer.until(lambda: "also an input" in window.banner.label.text())
    assert (tmp_path / "steps.csv").read_text() == EXAM


def test_the_question_is_there_at_the_next_launch(launch):
    first = launch()
    window = homework(first, "half typed")
    window.question.steps.setPlainText(EXAM)
    first.window.close()
    assert not window.isVisible()
    assert sums(homework(launch())) == SUMS


def test_two_windows_each_keep_their_question(launch):
    texts = (EXAM, "s,a,r,s'\nX,go,1,")
    lecturers = (launch(), launch())
    for lecturer, text in zip(lecturers, texts, strict=True):
        homework(lecturer, text)
    for lecturer in lecturers:
        lecturer.window.close()
    assert tuple(homework(launch()).question.steps.toPlainText() for _ in texts) == texts


@pytest.mark.parametrize("algorithm", ["q-lambda", "dyna-q"])
def test_a_rule_that_has_no_soft_max_is_not_headed_by_one(tmp_path, algorithm):
    (steps := tmp_path / "steps.csv").write_text(EXAM)
    said = CliRunner().invoke(qboard, ["replay", str(steps), "--soft-max", "--algorithm", algorithm]).stdout
    assert "[ r + γ · max Q(s′,·) − Q(s,a) ]" in said


@pytest.mark.parametrize("content", ["", "[1]", '{"changes": {"alpha": 7}}'])
def test_a_damaged_draft_gives_an_empty_question(lecturer, home, content):
    home.mkdir(exist_ok=True)
    (home / "homework.json").write_text(content)
    assert homework(lecturer).question.draft.changes == {}


def test_monte_carlo_writes_out_each_return():
    first, second, again, _ = workings("s,a,r,s'\nA,go,2,B\nB,go,-4,A\nA,go,2,C\nC,go,8,", algorithm="monte-carlo")
    assert plain(first.sum) == "Q(A,go) ← 0 + 0.5 · [ 1.5 − 0 ] = 0.75"
    assert first.reason.endswith("G = 2 + 0.5 · (−4) + 0.5² · 2 + 0.5³ · 8 = 1.5.")
    assert second.reason.endswith("G = −4 + 0.5 · 2 + 0.5² · 8 = −1.")
    assert "not a first visit" in plain(again.sum)


def test_traces_and_imagined_steps_have_sums_of_their_own():
    trace = workings(EXAM, algorithm="sarsa-lambda", lambda_=1)[2]
    assert (trace.step, plain(trace.sum)) == (None, "Q(A,go) ← 1 + 0.5 · 4 · 0.5 = 2")
    imagined = workings(EXAM, algorithm="dyna-q", planning_steps=1)[1]
    assert (imagined.step, plain(imagined.sum)) == (None, "Q(A,go) ← 1 + 0.5 · [ 2 − 1 ] = 1.5")


def test_the_command_prints_the_same_sums(tmp_path):
    (tmp_path / "exam.csv").write_text(EXAM)
    printed = CliRunner().invoke(qboard, ["replay", str(tmp_path / "exam.csv"), "--alpha", ".5", "--gamma", ".5"])
    assert [line[6:] for line in printed.stdout.splitlines() if "←" in line][1:] == SUMS


def test_the_final_table_follows_the_choice_of_decimal_commas(lecturer):
    lecturer.do("decimal_commas")
    window = homework(lecturer, "state,action,reward,next_state\nA,go,3,\n")
    window.tabs.setCurrentIndex(1)
    window.copy.click()
    lecturer.until(lambda: QGuiApplication.clipboard().text().startswith("state\tgo\nA\t1"))
    assert QGuiApplication.clipboard().text() == "state\tgo\nA\t1,5"


def test_a_batch_is_offered_only_where_the_algorithm_has_one(lecturer):
    window = homework(lecturer, EXAM)
    box = window.question.batch
    assert not box.isVisible()
    window.question.algorithms.picked.emit("td0")
    box.click()
    lecturer.until(lambda: not window.busy)
    assert box.isVisible()
    assert sums(window)[:2] == ["V(A) = [ 2 × (2 + 0.5 · 6) ] / 2 = 5", "V(B) = [ 4 + 8 ] / 2 = 6"]
    window.question.algorithms.picked.emit("q-learning")
    lecturer.until(lambda: not window.busy)
    assert sums(window) == SUMS


def test_a_table_of_features_is_worked_out_with_its_weights(lecturer, tmp_path):
    window = homework(lecturer, "state,action,reward,next_state\nS,go,5,T\n")
    (tmp_path / "features.csv").write_text("s,a,f1,f2\nS,go,2,-1\nT,go,1,1\n")
    window.question.open_table(tmp_path / "features.csv")
    window.question.weights.entered.emit("1 3")
    lecturer.until(lambda: not window.busy)
    assert sums(window)[2:4] == ["w₁ ← 1 + 0.5 · 8 · 2 = 9", "w₂ ← 3 + 0.5 · 8 · (−1) = −1"]
    assert cells(window.weights) == [["f1", "9"], ["f2", "−1"]]
    window.tabs.setCurrentWidget(window.weights)
    window.copy.click()
    lecturer.until(lambda: QGuiApplication.clipboard().text() == "feature\tweight\nf1\t9\nf2\t-1")
    window.question.algorithms.picked.emit("dyna-q")
    lecturer.until(lambda: not window.busy)
    assert "takes no features" in window.notes.text()
    window.question.features.empty()
    lecturer.until(lambda: not window.busy)
    assert window.answer.weights == [] and window.tabs.currentWidget() is not window.weights


def test_the_refusal_of_a_file_goes_once_a_good_one_is_open(lecturer, tmp_path):
    window = homework(lecturer)
    path = tmp_path / "exam.csv"
    window.question.steps.open(path)
    assert not window.banner.isHidden()
    path.write_text(EXAM, encoding="utf-8")
    window.question.steps.open(path)
    assert window.banner.isHidden()
