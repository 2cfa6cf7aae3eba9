"""`qboard lesson`: print a lesson, or list the lessons."""

import click

from app.cli.experiments import exit_if_interrupted, print_summary, run_experiment
from app.cli.options import json_option
from app.cli.output import print_json, print_table
from engine.compare.plan import Plan
from engine.compare.results import Comparison
from engine.compare.tables import as_fields
from engine.core.work import finish
from engine.errors import located
from engine.explain.updates import explain
from engine.formula.symbols import entry_sign, state_sign
from engine.formula.terms import plain
from engine.i18n import count, in_language
from engine.lessons.experiments import ExperimentLesson, is_experiment, read_experiment
from engine.lessons.file import built_in_lessons, read_lesson_table
from engine.lessons.player import Lesson, load_lesson
from engine.process.results import step_by_name


@click.command("lesson")
@click.argument("name", required=False)
@json_option
def command(name: str | None, as_json: bool) -> None:
    """Print a lesson, built in or from a file, with its updates or its experiments. With no NAME, list the lessons."""
    if name is None:
        titles = {name: in_language(read_lesson_table(name)[1]["title"]) for name in built_in_lessons()}
        if as_json:
            print_json({"lessons": titles})
        else:
            print_table(["name", "title"], titles.items())
        return
    name = name.removeprefix("lesson:")  # as `qboard open` has it
    if is_experiment(name):
        experiment = read_experiment(name)
        with located(name):
            _run_experiment_lesson(experiment, as_json=as_json)
        return
    lesson = load_lesson(name)
    if as_json:
        updates = [step_by_name(step, lesson.world) for page in lesson.pages for step in page.updates]
        print_json({"title": lesson.title, "captions": [page.caption for page in lesson.pages], "updates": updates})
    else:
        _print_lesson(lesson)


def _run_experiment_lesson(lesson: ExperimentLesson, *, as_json: bool) -> None:
    """Pages that share a plan share its result, which is printed under the first of them."""
    results: dict[Plan, Comparison] = {}
    if not as_json:
        click.echo(lesson.title)
    for index, page in enumerate(lesson.pages, 1):
        if not as_json:
            click.echo(f"\n{index}. {page.caption}")
        if page.plan not in results:
            comparison = run_experiment(finish(page.plan.prepare()))
            results[page.plan] = comparison
            if not as_json:
                click.echo()
                print_summary(comparison)
            exit_if_interrupted(comparison)
    if as_json:
        pages = [as_fields(results[page.plan], page.plan.studied) for page in lesson.pages]
        captions = [page.caption for page in lesson.pages]
        print_json(
            {"title": lesson.title, "captions": captions, "updates": [], "runs": pages[0]["runs"], "pages": pages}
        )


def _print_lesson(lesson: Lesson) -> None:
    world = lesson.world
    click.echo(lesson.title)
    for index, page in enumerate(lesson.pages, 1):
        click.echo(f"\n{index}. {page.caption}")
        shown = page.updates
        if page.steps > 16:
            shown = shown[:3]
        for step in shown:
            click.echo("     " + plain(explain(step, world).sum))
        if page.steps > len(shown):
            click.echo(f"     … {count(page.steps)} steps in all")
    if rows := lesson.pages[-1].rows:
        header = []
        for state, action in lesson.columns:
            if action is None:
                header.append(f"V({state_sign(world, state)})")
            else:
                header.append(entry_sign(world, state, action))
        click.echo()
        print_table(["episode", *header], ([episode, *values] for episode, values in rows))
