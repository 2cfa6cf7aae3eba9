"""`qboard lesson`: print a lesson, or list the lessons."""

import click

from app.cli.experiments import exit_if_interrupted, print_summary, run_experiment
from app.cli.options import json_option
from app.cli.output import print_json, print_table
from engine.compare.plan import Plan, with_optimal_share
from engine.compare.results import Comparison
from engine.compare.tables import as_fields
from engine.core.suffixes import LESSON_PREFIX
from engine.core.work import finish
from engine.errors import located
from engine.explain.updates import explain
from engine.formula.symbols import entry_sign
from engine.formula.terms import plain
from engine.i18n import count, in_language
from engine.lessons.file import read_lesson_table
from engine.lessons.page import Page
from engine.lessons.player import Lesson, load_lesson
from engine.lessons.runs import Moment
from engine.lessons.subjects.words import Rules
from engine.process.results import step_by_name
from engine.resources import built_in_lessons

_MAX_PRINTED = 16  # steps of one page; of more, only the first three are printed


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
    lesson = load_lesson(name.removeprefix(LESSON_PREFIX))
    if as_json:
        _print_fields(lesson)
    else:
        _print_lesson(lesson)


def _comparison(lesson: Lesson, number: int, plan: Plan | None, as_json: bool = False) -> Comparison | None:
    """The result of a page's comparison, if it has one. It is run here, with a progress bar, and the page keeps it."""
    if plan is None:
        return None
    results = lesson.origins[number].chapter.comparisons
    if plan not in results:
        with located(lesson.name):
            experiment = finish(plan.prepare())
            results[plan] = run_experiment(with_optimal_share(experiment) if as_json else experiment)
    return results[plan]


def _print_fields(lesson: Lesson) -> None:
    results = []
    for number in range(len(lesson)):
        plan = lesson.plan(number) or lesson.origins[number].chapter.own_plan
        if plan and (comparison := _comparison(lesson, number, plan, as_json=True)):
            exit_if_interrupted(comparison)
            results.append(as_fields(comparison, plan.studied))
        else:
            results.append({})
    pages = lesson.pages
    fields: dict[str, object] = {
        "title": lesson.title,
        "captions": [page.caption for page in pages],
        "updates": [
            step_by_name(step, page.moment.snapshot.world) for page in pages if page.moment for step in page.updates
        ],
    }
    if compared := [result for result in results if result]:
        fields["runs"] = compared[0]["runs"]
        fields["pages"] = results
    print_json(fields)


def _print_lesson(lesson: Lesson) -> None:
    """Pages that share a plan share its result, which is printed under the first of them."""
    click.echo(lesson.title)
    printed: set[Plan] = set()
    with_table = None
    for number in range(len(lesson)):
        comparison = _comparison(lesson, number, lesson.plan(number))
        if comparison and not comparison.finished:
            print_summary(comparison)
            exit_if_interrupted(comparison)
        page = lesson.page(number)
        _print_page(page)
        if comparison and page.plan and page.plan not in printed:
            printed.add(page.plan)
            click.echo()
            print_summary(comparison)
        if page.moment and page.moment.columns:
            with_table = page.moment
    if with_table and with_table.rows:
        _print_rows(with_table)


def _print_page(page: Page) -> None:
    click.echo(f"\n{page.number + 1}. {page.caption}")
    for text in page.step.text:
        click.echo(f"     {page.fill(text)}")
    if isinstance(page.subject, Rules):
        for title, rule in page.subject.titled():
            click.echo(f"     {title}: {plain(rule)}")
    for choice in page.step.choices:
        click.echo(f"     [{'x' if choice.right else ' '}] {page.fill(choice.text)}   {page.fill(choice.why)}".rstrip())
    if page.moment is None:
        return
    shown = page.updates
    if page.moment.steps > _MAX_PRINTED:
        shown = shown[:3]
    for step in shown:
        click.echo("     " + plain(explain(step, page.moment.snapshot.world).sum))
    if page.moment.steps > len(shown):
        click.echo(f"     … {count(page.moment.steps)} steps in all")


def _print_rows(moment: Moment) -> None:
    world = moment.snapshot.world
    header = [entry_sign(world, state, action or 0, on_v=action is None) for state, action in moment.columns]
    click.echo()
    print_table(["episode", *header], ([episode, *values] for episode, values in moment.rows))
