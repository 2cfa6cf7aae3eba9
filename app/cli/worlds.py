"""`qboard worlds`: list the built-in worlds."""

import click

from app.cli.options import json_option
from app.cli.output import print_json, print_table
from engine.worlds import built_in_worlds, load_world


@click.command("worlds")
@json_option
def command(as_json: bool) -> None:
    """List the built-in worlds."""
    worlds = [load_world(name) for name in built_in_worlds()]
    rows = [{"name": w.name, "states": w.size, "title": w.title, "description": w.description} for w in worlds]
    if as_json:
        print_json({"worlds": rows})
    else:
        print_table(["name", "states", "title"], ([w.name, w.size, w.title] for w in worlds))
