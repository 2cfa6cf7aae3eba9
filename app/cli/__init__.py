"""The command line. Each command is a module here, imported only when it is used."""

import importlib
import sys
from io import TextIOWrapper

import click

from engine.errors import InputError

COMMANDS = ("open", "worlds", "train", "solve", "replay", "lesson", "compare", "export", "worksheet", "check")


class Commands(click.Group):
    def list_commands(self, ctx: click.Context) -> list[str]:
        return list(COMMANDS)

    def get_command(self, ctx: click.Context, cmd_name: str) -> click.Command | None:
        return importlib.import_module(f"app.cli.{cmd_name}").command if cmd_name in COMMANDS else None

    def invoke(self, ctx: click.Context) -> object:
        try:
            return super().invoke(ctx)
        except InputError as error:
            click.echo(f"qboard: {error}", err=True)
            ctx.exit(2)


@click.group(cls=Commands, invoke_without_command=True, context_settings={"help_option_names": ["-h", "--help"]})
@click.version_option(package_name="qboard", prog_name="qboard")
@click.pass_context
def qboard(context: click.Context) -> None:
    """A simulator for teaching Q-learning. With no command, it opens the window."""
    if context.invoked_subcommand is None:
        from app.launch import launch

        context.exit(launch(None))


def main() -> None:
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, TextIOWrapper):
            stream.reconfigure(encoding="utf-8")  # α and → must survive a pipe on Windows
    qboard(prog_name="qboard")
