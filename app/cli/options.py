"""Options that several commands share. The learning options come from `engine.settings`."""

import functools
from collections.abc import Callable
from typing import Any

import click

from engine.algorithms import LEARNERS
from engine.settings import SETTINGS, checked
from engine.words import LANGUAGES

Decorator = Callable[[Callable[..., Any]], Callable[..., Any]]
LEARNING = tuple(name for name in SETTINGS if name != "in_place")

json_option = click.option("--json", "as_json", is_flag=True, help="Print one JSON object, and nothing else.")
language_option = click.option(
    "--language", type=click.Choice(list(LANGUAGES), case_sensitive=False), default="en",
    help="The language of the words and numbers in the file.",
)  # fmt: skip


def setting_options(*names: str) -> Decorator:
    """An option for each setting. The command gets those that the user gave, checked, as `changes`."""

    def decorate(command: Callable[..., Any]) -> Callable[..., Any]:
        @functools.wraps(command)
        def collect(**given: Any) -> Any:
            values = {name: given.pop(f"setting_{name}") for name in names}
            return command(changes=checked({name: v for name, v in values.items() if v is not None}), **given)

        decorated: Callable[..., Any] = collect
        for name in reversed(names):
            decorated = _option(name)(decorated)
        return decorated

    return decorate


def _option(name: str) -> Decorator:
    setting, flag = SETTINGS[name], name.replace("_", "-")
    if setting.kind is bool:
        return click.option(f"--{flag}/--no-{flag}", f"setting_{name}", default=None, help=setting.help)
    choices = LEARNERS if name == "algorithm" else setting.choices
    metavar = "NAME" if choices else "N" if setting.kind is int else "X"
    explained = f"{setting.help} One of: {', '.join(choices)}." if choices else setting.help
    return click.option(f"--{flag}", f"setting_{name}", metavar=metavar, help=explained)
