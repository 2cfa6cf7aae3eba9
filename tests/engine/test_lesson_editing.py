"""Writing a lesson without its file: pages from moments, rearranging, mathematics and saving."""

import tomllib
from dataclasses import replace

import numpy as np
import pytest

from engine import commands
from engine.compare.plan import Plan
from engine.core.work import finish
from engine.editing.dynamics import with_dynamics
from engine.editing.lesson.document import LessonDocument
from engine.editing.lesson.moments import Recording, StepWriter
from engine.editing.lesson.previews import Previewer
from engine.editing.lesson.saving import save_lesson
from engine.errors import InputError
from engine.formula.tex import marked, unmarked
from engine.lessons.player import load_lesson, read_lesson
from engine.resources import built_in_lessons
from engine.settings import settings_for
from engine.simulation import Simulation
from engine.worlds import load_world, parse_world

OWN = 'title = "Mine"\nmap = """\nS..\n.#G\n"""\n[cells]\nG = { reward = 1, terminal = true }\n'
COMMENTED = """# For Monday
title = "Mine"  # to be improved
world = "lecture-2"

# Go slowly here
[[step]]
Episodes = 4  # enough
caption.en = "One: {steps}"
caption.it = "Uno: {steps}"

[[step]]
settings = { alpha = 0.5 }
steps = 3
caption = '''
[[step]]
Two: {steps} {new}'''

# The last
[[step]]
steps = 1
caption = "Three: {steps} {new}"
[[step.choices]]
text = "a"
right = true
[[step.choices]]
text = "b"
"""


def with_moment(simulation):
    writer = StepWriter(LessonDocument.blank("T"))
    table = finish(writer.moment(Recording.of(simulation)))
    return writer.document.inserted(0, table | {"show": "board", "caption": ""})


def played(world, sent, **settings):
    simulation = Simulation.of(world, **settings)
    for command in sent:
        if callable(command):
            command = command(simulation)
        simulation.do(command)
    return simulation


def another_action(simulation):
    return commands.Choose((simulation.snapshot().action + 1) % 4)


def dragged_cheese(simulation):
    return commands.Place(Simulation.of("cat-and-mouse", seed=7).process.position)


def costlier_steps(simulation):
    world = simulation.world
    return commands.ChangeWorld(with_dynamics(world, step_reward=-0.5, like=world.file.slip), same_states=True)


SLIDER_MOVED = [commands.Advance(steps=50), costlier_steps, commands.Advance(steps=9)]
RUNS = {
    "a learner and the world's slider": ("gridworld", SLIDER_MOVED, {}),
    "a planner and the world's slider": ("gridworld", SLIDER_MOVED, {"algorithm": "value-iteration"}),
    "nothing yet": ("gridworld", [], {}),
    "back": ("gridworld", [commands.Advance(episodes=9), commands.Back(5)], {"seed": 3, "epsilon": 0.4}),
    "by hand": (
        "gridworld",
        [
            commands.Configure({"epsilon": 0.3}),
            commands.Advance(steps=30),
            commands.SetValue(0, 1, 0.1 + 0.2),
            commands.Place(0),
            another_action,
            commands.Advance(steps=20),
            commands.Back(4),
            commands.Configure({"alpha": "1/n", "gamma": 0.5}),
            commands.Advance(steps=7),
            another_action,
        ],
        {},
    ),
    "before an edit": (
        "gridworld",
        [commands.Advance(steps=30), commands.SetValue(0, 1, 9.0), commands.Advance(steps=3), commands.Back(8)],
        {},
    ),
    "a changed world": (
        parse_world(OWN, "mine"),
        [
            commands.Advance(steps=40),
            commands.ChangeWorld(parse_world(OWN.replace("#", "."), "mine")),
            commands.Advance(steps=40),
        ],
        {},
    ),
    "a planner": ("gridworld", [commands.Advance(steps=25), commands.Back(2)], {"algorithm": "value-iteration"}),
    "the mouse": ("cat-and-mouse", [commands.Advance(steps=500), dragged_cheese, commands.Advance(steps=2)], {}),
}


@pytest.mark.parametrize("name", RUNS)
def test_a_saved_page_replays_its_moment_exactly(name, tmp_path):
    world, sent, settings = RUNS[name]
    simulation = played(world, sent, **settings)
    save_lesson(with_moment(simulation), tmp_path / "a.toml", tmp_path / "a.toml")
    page = load_lesson(tmp_path / "a.toml").page(0)
    seen = simulation.snapshot()
    np.testing.assert_array_equal(page.moment.snapshot.q, seen.q)
    assert (page.moment.snapshot.steps, page.moment.snapshot.action) == (seen.steps, seen.action)
    Recording.of(simulation).check(page)


def test_a_page_with_other_numbers_is_refused(tmp_path):
    simulation = played("gridworld", [commands.Advance(episodes=5)])
    page = with_moment(simulation).lesson(tmp_path / "a.toml").page(0)
    recording = Recording.of(simulation)
    with pytest.raises(InputError, match="other numbers"):
        replace(recording, snapshot=replace(recording.snapshot, q=recording.snapshot.q + 1e-9)).check(page)


def test_a_comparison_is_written_as_it_was_set_up(tmp_path):
    world = load_world("cliff")
    plan = Plan(world, tuple(settings_for(world, {"alpha": alpha}) for alpha in (0.2, 0.7)), seeds=3, episodes=9)
    writer = StepWriter(LessonDocument.blank("T"))
    table = writer.comparison(plan, 4)
    written = writer.document.inserted(0, table | {"caption": ""}).lesson(tmp_path / "a.toml").plan(0)
    assert replace(written, world=world) == plan


@pytest.mark.parametrize("order", [[2, 0, 1], [0, 2], [0, 1, 1, 2], [1]])
def test_pages_keep_their_numbers_and_comments_however_they_are_arranged(order, tmp_path):
    path = tmp_path / "a.toml"
    document = LessonDocument.read(COMMENTED, path)
    captions = [page.caption for page in document.lesson(path).pages]
    arranged = document.arranged(order)
    assert [page.caption for page in arranged.lesson(path).pages] == [captions[index] for index in order]
    assert ("# The last\n[[step]]" in arranged.text) == (2 in order)
    assert ("# Go slowly here\n[[step]]" in arranged.text) == (0 in order)


def test_an_edit_changes_only_its_own_line(tmp_path):
    document = LessonDocument.read(COMMENTED, tmp_path / "a.toml")
    edited = document.with_head(title="Ours").with_keys(0, {"caption": {"en": "One: {steps}", "it": 'È "1"'}})
    expected = COMMENTED.replace("Mine", "Ours").replace("Uno: {steps}", 'È \\"1\\"')
    assert edited.text == expected


@pytest.mark.parametrize("name", built_in_lessons())
def test_any_built_in_lesson_can_be_copied_reworded_and_reversed(name):
    path = built_in_lessons()[name]
    document = LessonDocument.read(path.read_text(encoding="utf-8"), path)
    assert len(document.pages) == len(read_lesson(name))
    choices = [{"text": "a", "right": True}, {"text": "b"}]
    for index in range(len(document.pages)):
        document = document.with_keys(index, {"caption": f"page {index}", "choices": choices})
    steps = tomllib.loads(document.arranged(range(len(document.pages))[::-1]).text)["step"]
    assert [step["caption"] for step in steps[::-1]] == [f"page {index}" for index in range(len(steps))]
    assert all(step["choices"] == choices for step in steps)


def test_an_included_page_can_be_reworded(tmp_path):
    path = tmp_path / "a.toml"
    document = LessonDocument.read('title = "T"\nworld = "cliff"\n[[step]]\ninclude = "lecture-1"\n', path)
    reworded = document.with_keys(4, {"caption": "Now {new}."})
    assert finish(Previewer().play(path, reworded.alone(4), {})).page.caption == "Now 73.8."


def test_new_words_run_nothing_again(tmp_path):
    path = tmp_path / "a.toml"
    document = LessonDocument.read(COMMENTED, path)
    previewer = Previewer()
    first = finish(previewer.play(path, document.alone(1), {}))
    second = finish(previewer.play(path, document.with_keys(1, {"caption": "{alpha}"}).alone(1), {}))
    assert second.page.moment is first.page.moment
    assert second.page.caption == "0.5"


def test_saving_elsewhere_takes_the_worlds_along_and_writes_over_none(tmp_path):
    first = tmp_path / "a.toml"
    simulation = played(parse_world(OWN, "mine"), [commands.Advance(steps=40)])
    save_lesson(with_moment(simulation), first, first)
    other = tmp_path / "elsewhere" / "worlds" / "mine.toml"
    other.parent.mkdir(parents=True)
    other.write_text('map = "S."')
    second = tmp_path / "elsewhere" / "b.toml"
    document = LessonDocument.read(first.read_text(), first)
    save_lesson(document, first, second)
    assert load_lesson(second).page(0).moment.snapshot.world.text == OWN
    with pytest.raises(InputError, match="another kind"):
        save_lesson(document, first, other)
    assert other.read_text() == 'map = "S."'


@pytest.mark.parametrize(
    ("text", "shown"),
    [
        (r"$\gamma^2 \max_{a'} Q(s',a') - r_{t+1}$", "γ² maxₐ′ Q(s′,a′) − rₜ₊₁"),
        (r"$V^\pi$ and $\frac{1}{1-\lambda}$", "V^π and 1/(1−λ)"),
        (r"$\alpha = {td-error}$", "α = {td-error}"),
        (r"$5 or $10, and \$x\$", "$5 or $10, and $x$"),
        (r"$\nonsense_{$", r"\nonsense"),
    ],
)
def test_mathematics_between_dollar_signs(text, shown):
    assert unmarked(marked(text)) == shown


def test_a_built_in_world_that_was_drawn_over_is_named_after_its_own_title():
    world = parse_world(OWN, "gridworld")
    document = with_moment(Simulation.begun(world, settings_for(world)))
    assert list(document.worlds) == ["worlds/mine.toml"]


def test_saved_elsewhere_a_lesson_includes_its_neighbour_by_a_relative_path(tmp_path):
    (tmp_path / "other").mkdir()
    (tmp_path / "part.toml").write_text('title = "P"\nworld = "cliff"\n[[step]]\ncaption = "x"\n')
    path = tmp_path / "whole.toml"
    document = LessonDocument.read('title = "T"\nworld = "cliff"\n[[step]]\ninclude = "part.toml"\n', path)
    assert 'include = "../part.toml"' in save_lesson(document, path, tmp_path / "other" / "whole.toml").text
