"""Options that several commands share. The learning options come from `engine.settings`."""

import functools
from collections.abc import Callable, Iterable, Mapping
from pathlib import Path

import click

from app.cli.output import note
from engine.algorithms.registry import LEARNERS
from engine.core.given_numbers import typed_number
from engine.core.mdp import World
from engine.i18n import count, languages
from engine.settings import SETTINGS, Settings, checked, with_files_read

Command = Callable[..., object]
Decorator = Callable[[Command], Command]

_METAVARS = {"features": "NAME_OR_FILE", "weights": '"1 3"|FILE', "without": "NAME,…"}

q_option = click.option(
    "--q",
    "q_file",
    metavar="Q.csv",
    type=Path,
    help="Start from a saved Q table: CSV, text, .xlsx, .npy or JSON.",
)
json_option = click.option("--json", "as_json", is_flag=True, help="Print one JSON object, and nothing else.")
language_option = click.option(
    "--language",
    type=click.Choice(languages(), case_sensitive=False),
    default="en",
    help="The language of the words and numbers in the file.",
)


class Count(click.ParamType[int]):
    """A whole number as people type it: `1000`, `1,000` or `1e3`."""

    name = "count"

    def __init__(self, low: int = 0, high: int = 10**15) -> None:
        self.low = low
        self.high = high

    def convert(self, value: object, param: click.Parameter | None, ctx: click.Context | None) -> int:
        number = typed_number(value, whole=True)
        if number is None or number != int(number) or not self.low <= number <= self.high:
            self.fail(f"'{value}' is not a whole number from {count(self.low)} to {count(self.high)}.", param, ctx)
        return int(number)


def with_q(source: str, q_file: Path | None, changes: Mapping[str, object] | None = None) -> str | World:
    """The source as it is; or, with `--q`, its world with that table as the starting Q."""
    if q_file is None:
        return source
    if changes and "initial_q" in changes:
        raise click.UsageError("Give --q or --initial-q, not both.")
    from engine.tables.saved_q import open_with_q  # imported here, since it would slow `qboard --help`

    return open_with_q(source, q_file, changes)


def note_unused(names: Iterable[str], settings: Settings) -> None:
    """Print a note for each of these options that has no effect with the settings."""
    for name in names:
        if not settings.uses(name):
            note(f"--{name.replace('_', '-')} has no effect with these settings.")


def setting_options(*names: str) -> Decorator:
    """An option for each setting. The command gets those that the user gave, checked, as `changes`."""

    def decorate(command: Command) -> Command:
        @functools.wraps(command)
        def collect(**given: object) -> object:
            values = {name: given.pop(f"setting_{name}") for name in names}
            changes = with_files_read({name: value for name, value in values.items() if value is not None})
            return command(changes=checked(changes), **given)

        decorated: Command = collect
        for name in reversed(names):
            decorated = _option(name)(decorated)
        return decorated

    return decorate


def _option(name: str) -> Decorator:
    setting = SETTINGS[name]
    flag = name.replace("_", "-")
    if setting.kind is bool:
        return click.option(f"--{flag}/--no-{flag}", f"setting_{name}", default=None, help=setting.help)
    choices = LEARNERS if name == "algorithm" else setting.choices
    explained = setting.help
    if choices:
        metavar = "NAME"
        explained += f" One of: {', '.join(choices)}."
    elif setting.kind is int:
        metavar = "N"
    else:
        metavar = "X"
    metavar = _METAVARS.get(name, metavar)
    return click.option(f"--{flag}", f"setting_{name}", metavar=metavar, help=explained)
