import json
from pathlib import Path

import pytest
from click.testing import CliRunner

from app.cli import qboard
from engine.errors import InputError
from engine.lessons.player import load_lesson, read_lesson
from engine.resources import built_in_lessons
from engine.simulation import Simulation
from engine.worlds.cat_and_mouse.views import Places

RELEASED = Path(__file__).parents[1] / "data" / "released_lessons"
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
        ("sarsa-improve", 3, {"new": 10 * 0.8**3}),
        ("sarsa-improve", 5, {"new": 8}),
        ("soft-max", 1, {"ahead:2": 96.87873}),  # (100 + 80 e⁻² + 63 e⁻³·⁷) / (1 + e⁻² + e⁻³·⁷)
        ("delayed-reward", 1, {"Q(B1,east):2": 10 * 0.9**4, "Q(B1,west)": 2}),
        ("delayed-reward", 3, {"Q(B1,east)": 10 * 0.5**4}),
        ("why-explore", 3, {"Q(B1,east):2": 10 * 0.9**4}),
        ("why-explore", 4, {"Q(B1,east):2": 10 * 0.9**4}),
    ],
)
def test_captions_say_what_is_true(name, page, numbers):
    found = load_lesson(name).pages[page].numbers
    assert {key: found[key] for key in numbers} == pytest.approx(numbers, abs=1e-3)


@pytest.mark.parametrize("name", ["lecture-1", "sarsa-improve", "delayed-reward", "planning"])
def test_a_page_is_the_same_reached_in_turn_or_directly_or_by_its_commands(name):
    for page in read_lesson(name).pages:
        if page.moment:
            simulation = Simulation.of("cliff")
            for command in page.moment.commands_to_snapshot:
                simulation.do(command)
            directly = read_lesson(name).page(page.number).moment.snapshot
            assert page.moment.snapshot.q.tobytes() == directly.q.tobytes() == simulation.snapshot().q.tobytes()


def test_a_page_that_was_dropped_half_way_is_played_again():
    lesson = read_lesson("lecture-1")
    lesson.page(10)
    work = lesson.play(11)
    for _ in range(10):
        next(work)
    work.close()
    assert lesson.page(11).caption == read_lesson("lecture-1").page(11).caption


@pytest.mark.parametrize("name", built_in_lessons())
def test_a_built_in_lesson_is_in_both_languages_with_a_topic_and_a_summary(name):
    file = read_lesson(name).file
    assert file.topic and set(file.summary) == {"en", "it"}
    for step in file.step:
        assert step.include or step.show == "title" or set(step.caption) == {"en", "it"}


@pytest.mark.parametrize("path", sorted(RELEASED.glob("*.toml")), ids=lambda path: path.stem)
def test_a_released_lesson_gives_the_captions_and_the_updates_that_it_gave(path):
    released = json.loads((RELEASED / "results.json").read_text(encoding="utf-8"))[path.stem]
    found = json.loads(CliRunner().invoke(qboard, ["lesson", str(path), "--json"]).stdout)
    assert list(found) == released["fields"]
    assert found["captions"] == released["captions"]
    assert sum(update["new"] for update in found["updates"]) == pytest.approx(released["sum_of_new_values"])
    assert [len(page["runs"]) for page in found.get("pages", [])] == released["runs_by_page"]


def test_a_page_is_played_only_when_it_is_wanted():
    lesson = read_lesson("lecture")
    assert lesson.page(2).show == "loop"
    assert [number for number in range(len(lesson)) if lesson.played(number)] == [2]


def test_included_pages_keep_their_numbers_and_leave_the_lessons_own_run_alone(tmp_path):
    steps = 'steps = 1\ncaption = "{steps}"\n[[step]]\ninclude = "lecture-1"\npages = [8]\n[[step]]\n'
    (tmp_path / "mine.toml").write_text(HEAD + steps + 'steps = 1\ncaption = "{steps}"')
    captions = [page.caption for page in load_lesson(tmp_path / "mine.toml").pages]
    assert captions == ["One", "1", "A third time: 76.878.", "2"]


def test_a_page_may_change_the_world_which_a_reset_then_keeps(tmp_path):
    changed = 'world = "cliff"\nsteps = 3\ncaption = ""\n'
    page = last_page(tmp_path, changed + '[[step]]\nreset = true\ncaption = "{states}"')
    assert (page.moment.snapshot.world.name, page.moment.snapshot.steps, page.caption) == ("cliff", 0, "38")


def moves_into(page, character):
    """For each cell beside the cat or the cheese, whether its arrow leads onto it."""
    snapshot = page.moment.snapshot
    target = getattr(Places.of(snapshot.position), character)
    leads_to = snapshot.world.neighbours(snapshot.world.actions)
    others = set(range(len(leads_to))) - set(Places.of(snapshot.position)[1:])
    return [target in leads_to[cell][snapshot.best_actions(cell)] for cell in others if target in leads_to[cell]]


def test_the_mices_arrows_are_as_the_captions_say():
    learns = read_lesson("mouse-learns")
    assert moves_into(learns.page(2), "cheese") == [True] * 3
    assert moves_into(learns.page(3), "cat") == [False] * 2
    sees = read_lesson("what-the-mouse-sees")
    assert moves_into(sees.page(1), "cat") == moves_into(sees.page(2), "cat") == [False] * 4
    early = sees.page(3).numbers
    late = sees.page(4).numbers
    assert early["B.cheeses"] > 10 > 1 > sees.page(3).subject.numbers()["a.cheeses"]
    assert late["A.cheeses"] > late["B.cheeses"]


def test_the_lecture_offers_a_lesson_that_it_has_not_given():
    assert read_lesson("lecture").following == "delayed-reward"


def test_the_projects_flag_falls_at_the_switch_and_rises_with_the_next_episode():
    assert [page.subject.stable for page in read_lesson("project").pages] == [True, True, True, True, False, True]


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
        ("steps = 1", ["step 2", "caption"]),
        ('caption = "x"\nshow = "tabel"', ["step 2", "show", "Did you mean 'table'"]),
        ('caption = "x"\nshow = "table"', ["step 2", "'table' is missing"]),
        ('caption = "x"\nshow = "loop"', ["step 2", "no update"]),
        ('caption = "x"\nshow = "comparison"', ["step 2", "'compare' is missing"]),
        ('caption = "x"\nshow = "games"', ["step 2", "Cat & Mouse"]),
        ('caption = "x"\nsteps = 2\nabout = ["s4", "west"]', ["step 2", "about", "last 2 steps"]),
        ('caption = "x"\nworld = "nowhere"', ["step 2", "world"]),
        ('caption = "x"\ndrag = { cat = "A1" }', ["step 2", "drag", "Cat & Mouse"]),
        ('caption = "x"\nworld = "cat-and-mouse"\ndrag = { cat = "B3" }', ["step 2", "drag", "B3"]),
        ('caption = "x"\nlines = [12]', ["step 2", "lines 1 to 11"]),
        ('caption = "x"\nchoices = [{ text = "a" }, { text = "b" }]', ["step 2", "choices", "exactly one"]),
        ('caption = "x"\nruns = [{}]\nsteps = 1', ["step 2", "'steps' plays no part"]),
        ('include = "mine.toml"', ["step 2", "without end"]),
        ('include = "lecture-1"\npages = [15]', ["step 2", "lecture-1", "pages 1 to 14"]),
        ('include = "lecture-1"\ncaption = "x"', ["step 2", "'caption' plays no part"]),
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
    assert last_page(tmp_path, 'settings = { seed = 1 }\nepisodes = 1\ncaption = "Two"', head).moment.rows == (
        (1, (10,)),
    )


def test_the_command_takes_the_name_that_open_does():
    assert new_values("lesson:lecture-1")[0] == pytest.approx(73.8)
