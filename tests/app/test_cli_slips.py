"""A command that is typed a little wrong is answered with what to write."""

import shlex

import pytest
from click.testing import CliRunner

from app.cli import qboard


def run(line):
    return CliRunner().invoke(qboard, shlex.split(line))


@pytest.mark.parametrize(
    ("line", "said"),
    [
        ("cliff", "write: open cliff"),
        ("lecture", "write: open lesson:lecture"),
        ("help", "Write --help"),
        ("trian cliff", "Did you mean 'train'?"),
        ("x" * 5000, "No such command"),
        ("train cliff -episodes 5", "No such option '-episodes'. Did you mean '--episodes'?"),
        ("train cliff --lr 0.5", "Did you mean '--alpha'?"),
        ("train cliff alpha=0.5", "two hyphens: --alpha 0.5"),
        ("train cliff –episodes 5", "two hyphens: --episodes 5"),
        ("train cliff --algorithm Q learning", '--algorithm "Q learning"'),
        ("train cliff --baseline true", "--baseline or --no-baseline with no value"),
        ("train cliff 500", "'500' is left over."),
        ("replay cliff 0.5", "'0.5' is left over."),
        ("compare cliff --algorithm sarsa q-learning", "--algorithm sarsa --algorithm q-learning"),
        ("compare cliff --algorithm sarsa,q-learning", "--algorithm sarsa --algorithm q-learning"),
        ("train cliff --n 1 --n=4", "--n is given 2 times. Give it once."),
        ("compare cliff --n 1 --n 4", "--vary n=A,B"),
        ("solve cliff --gamma 1 --gamma 0.5", "--gamma is given 2 times"),
        ("train cliff --baseline --no-baseline", "--baseline or --no-baseline is given 2 times"),
        ("train 'Cliff walking'", "Did you mean 'cliff'?"),
        ("train cliff --algorithm 'Double Q-learning'", "Did you mean 'double-q'?"),
        ("train dqn", "write lesson:dqn"),
        ("train lesson:lecture", "This is a lesson, but a world is needed here."),
    ],
    ids=lambda text: text[:40],
)
def test_a_slip_is_refused_with_what_to_write(line, said):
    result = run(line)
    assert (result.exit_code, result.stdout) == (2, "")
    assert said in result.stderr


def test_a_plain_flag_may_be_repeated():
    assert run("solve cliff --json --json").exit_code == 0


def test_a_file_may_have_a_name_like_a_value(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "alpha=0.5.csv").write_text("state,action,reward,next_state\nA,go,2,B\n")
    assert run("replay alpha=0.5.csv --alpha 0.5").exit_code == 0
