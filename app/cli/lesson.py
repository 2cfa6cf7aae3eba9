import click

from app.cli.options import json_option
from app.cli.output import print_json, print_table
from engine.explain import entry_sign, explain, plain, state_sign
from engine.lessons import Lesson, built_in_lessons, load_lesson, read_lesson_table
from engine.results import update_by_name
from engine.words import count, in_language


@click.command("lesson")
@click.argument("name", required=False)
@json_option
def command(name: str | None, as_json: bool) -> None:
    """Print a lesson, built in or from a file, with its updates. With no NAME, list the lessons."""
    if name is None:
        titles = {name: in_language(read_lesson_table(name)[1]["title"]) for name in built_in_lessons()}
        print_json({"lessons": titles}) if as_json else print_table(["name", "title"], titles.items())
        return
    lesson = load_lesson(name)
    if as_json:
        updates = [update_by_name(update, lesson.world) for page in lesson.pages for update in page.updates]
        print_json({"title": lesson.title, "captions": [page.caption for page in lesson.pages], "updates": updates})
    else:
        _print_lesson(lesson)


def _print_lesson(lesson: Lesson) -> None:
    world = lesson.world
    click.echo(lesson.title)
    for index, page in enumerate(lesson.pages, 1):
        click.echo(f"\n{index}. {page.caption}")
        shown = page.updates[: len(page.updates) if page.steps <= 16 else 3]
        for update in shown:
            click.echo("     " + plain(explain(update, world).sum))
        if page.steps > len(shown):
            click.echo(f"     … {count(page.steps)} steps in all")
    if rows := lesson.pages[-1].rows:
        header = [f"V({state_sign(world, s)})" if a is None else entry_sign(world, s, a) for s, a in lesson.columns]
        click.echo()
        print_table(["episode", *header], ([episode, *values] for episode, values in rows))
