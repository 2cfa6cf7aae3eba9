"""`qboard worlds`: list the built-in worlds."""

import click

from app.cli.options import json_option
from app.cli.output import print_json, print_table
from engine.core.mdp import World
from engine.errors import InputError
from engine.worlds import built_in_worlds, load_world


@click.command("worlds")
@json_option
def command(as_json: bool) -> None:
    """List the built-in worlds."""
    worlds = [load_world(name) for name in built_in_worlds()]
    rows = [{"name": w.name, "states": _n_states(w), "title": w.title, "description": w.description} for w in worlds]
    if as_json:
        print_json({"worlds": rows})
    else:
        print_table(["name", "states", "title"], ([row["name"], row["states"] or "many", row["title"]] for row in rows))


def _n_states(world: World) -> int | None:
    """None where the states are real numbers, or too many for a table."""
    try:
        world.check_table()
    except InputError:
        return None
    return None if world.axes else world.size
