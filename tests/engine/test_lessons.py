import json

import pytest
from click.testing import CliRunner

from app.cli import qboard
from engine.errors import InputError
from engine.lessons.file import built_in_lessons, read_lesson_table
from engine.lessons.player import load_lesson
from engine.simulation import Simulation

PLAYED = [
    name for name in built_in_lessons() if "world" in (table := read_lesson_table(name)[1]) and "compare" not in table
]
HEAD = 'title = "T"\nworld = "lecture-2"\n[[step]]\ncaption = "One"\n[[step]]\n'


def new_values(name):
    result = CliRunner().invoke(qboard, ["lesson", name, "--json"])
    return [update["new"] for update in json.loads(result.stdout)["updates"]]


def test_the_lectures_numbers():
    assert new_values("lecture-1")[:6] == pytest.approx([73.8, 75.42, 76.878, 78.1902, 79.37118, 80.434062])
    second = new_values("lecture-2")
    assert [second[index] for index in (3, 6, 9, 12, 17, 18)] == pytest.approx([10, 8, 6.4, 5.12, 10, 8])


def test_it_prints_for_people():
    printed = CliRunner().invoke(qboard, ["lesson", "lecture-2"]).stdout
    assert "Q(s2,→) ← 0 + 1 · [ 0 + 0.8 · 8 − 0 ] = 6.4" in printed
    assert "lecture-1" in CliRunner().invoke(qboard, ["lesson"]).stdout


@pytest.mark.parametrize(
    ("name", "page", "numbers"),
    [
        ("sarsa-improve", 3, {"Q(s1,east)": 10 * 0.8**3}),
        ("sarsa-improve", 5, {"new": 8}),
        ("soft-max", 1, {"ahead": 96.87873}),  # (100 + 80 e⁻² + 63 e⁻³·⁷) / (1 + e⁻² + e⁻³·⁷)
        ("delayed-reward", 1, {"Q(B1,east)": 10 * 0.9**4, "Q(B1,west)": 2}),
        ("delayed-reward", 2, {"Q(B1,east)": 10 * 0.5**4}),
        ("why-explore", 3, {"Q(B1,east)": 10 * 0.9**4}),
        ("why-explore", 4, {"Q(B1,east)": 10 * 0.9**4}),
    ],
)
def test_captions_say_what_is_true(name, page, numbers):
    found = load_lesson(name).pages[page].numbers
    assert {key: found[key] for key in numbers} == pytest.approx(numbers, abs=1e-3)


@pytest.mark.parametrize("name", PLAYED)
def test_a_page_is_the_same_reached_in_turn_or_directly(name):
    lesson = load_lesson(name)
    in_turn = Simulation.of(lesson.world)
    directly = Simulation.of(lesson.world)
    for number, page in enumerate(lesson.pages):
        assert set(page.step.caption) == {"en", "it"}
        for simulation, commands in ((in_turn, page.commands), (directly, lesson.commands_to(number))):
            for command in commands:
                simulation.do(command)
        assert in_turn.snapshot().q.tobytes() == directly.snapshot().q.tobytes()


@pytest.mark.parametrize(
    ("step", "words"),
    [
        ('caption = "x"\naction = "north"', ["step 2", "north", "s1"]),
        ('caption = "x"\nplace = "s5"', ["step 2", "placed"]),
        ('caption = "x"\nplace = "s9"', ["step 2", "s9"]),
        ('caption = "x"\nsettings = { alpha = 2 }', ["step 2", "alpha"]),
        ('caption = "x"\npolicy = { s2 = "west" }\nepisodes = 1', ["step 2", "not ended"]),
        ('caption = "{traget}"\nsteps = 1', ["step 2", "traget", "target"]),
        ('caption = "x"\nask = true', ["step 2", "no update"]),
        ('caption = "x"\nview = "side"', ["step 2", "side"]),
        ('caption = "x"\nstepz = 1', ["step, item 2", "stepz"]),
        ('caption = "{new}"', ["step 2", "caption", "No update gives 'new'"]),
        ('caption = "S = {s1, s2}"', ["step 2", "write it twice"]),
        ('caption = "{Q(s1)}"\nsteps = 1', ["step 2", "Q(s1)"]),
        ('caption = "{Q(s1,east)}"\nsettings = { algorithm = "td0" }', ["step 2", "no Q"]),
        ('caption = "x"\nbellman = "v-from-q"', ["step 2", "select"]),
        ("steps = 1", ["step, item 2", "caption"]),
    ],
)
def test_an_impossible_step_is_refused_by_its_number(tmp_path, step, words):
    (tmp_path / "mine.toml").write_text(HEAD + step)
    with pytest.raises(InputError) as refusal:
        load_lesson(tmp_path / "mine.toml")
    assert all(word in str(refusal.value) for word in ["mine.toml", *words]), refusal.value


def test_a_world_is_looked_for_beside_the_lesson(tmp_path):
    (tmp_path / "row.toml").write_text('map = "S G"\nactions = ["east"]\n[cells]\nG = { terminal = true, reward = 4 }')
    (tmp_path / "mine.toml").write_text('title = "T"\nworld = "row.toml"\n[[step]]\nsteps = 1\ncaption = "{new}"')
    assert load_lesson(tmp_path / "mine.toml").pages[0].caption == "0.4"


def last_page(tmp_path, step, head=HEAD):
    (tmp_path / "mine.toml").write_text(head + step)
    return load_lesson(tmp_path / "mine.toml").pages[-1]


def test_words_may_be_in_any_letter_case(tmp_path):
    shown = 'view = "Policy"\nstage = "Look_Ahead"\nselect = ["S1"]\nbellman = "V-from-Q"\n'
    page = last_page(tmp_path, shown + 'steps = 4\ncaption = "{ Steps } {TD-error} {q(S4, West)}"')
    assert (page.step.view, page.step.stage, page.step.bellman) == ("policy", "look-ahead", "v-from-q")
    assert page.caption == "4 10 10"


@pytest.mark.parametrize(
    ("step", "caption"),
    [
        ('caption = "S = {{s1, s2}}, {{{gamma}}}"', "S = {s1, s2}, {0.8}"),
        ('settings = { alpha = "1/n" }\nepisodes = 2\ncaption = "{alpha}"', "0.5"),
        ('settings = { algorithm = "monte-carlo" }\nepisodes = 1\ncaption = "{reward} in {episode_steps}"', "10 in 4"),
    ],
)
def test_a_captions_fields(tmp_path, step, caption):
    assert last_page(tmp_path, step).caption == caption


def test_a_new_seed_clears_the_table_with_the_run(tmp_path):
    head = 'title = "T"\nworld = "lecture-2"\ntable = [["s4"]]\n[[step]]\nepisodes = 3\ncaption = "One"\n[[step]]\n'
    assert last_page(tmp_path, 'settings = { seed = 1 }\nepisodes = 1\ncaption = "Two"', head).rows == ((1, (10,)),)


def test_the_command_takes_the_name_that_open_does():
    assert new_values("lesson:lecture-1")[0] == pytest.approx(73.8)
