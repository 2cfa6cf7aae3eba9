"""The command line. Each command is a module here, imported only when it is used."""

import errno
import importlib
import json
import os
import sys
import threading
from io import TextIOWrapper

import click

from app.cli.slips import refuse_slips, unknown_command
from engine.errors import InputError
from engine.native import IS_COMPILED, NOT_COMPILED_NOTE

COMMANDS = (
    "open",
    "worlds",
    "train",
    "evaluate",
    "solve",
    "replay",
    "lesson",
    "compare",
    "export",
    "worksheet",
    "check",
)
INTERRUPTED = 130  # the exit code after Ctrl-C
_ERRORS_AS_JSON = "qboard.errors_as_json"  # a key of the context's `meta`
_SLOW_SECONDS = 2.0  # after which a command that runs as plain Python says so


def _is_closed_pipe(error: OSError) -> bool:
    """Whether the reader of the output has gone, as `head` does. Windows calls that an invalid argument."""
    if sys.platform == "win32" and error.errno == errno.EINVAL:
        return error.filename is None
    return error.errno == errno.EPIPE


class Commands(click.Group):
    """A click group that imports each command on demand, and turns errors into messages and exit codes."""

    def list_commands(self, ctx: click.Context) -> list[str]:
        return list(COMMANDS)

    def get_command(self, ctx: click.Context, cmd_name: str) -> click.Command | None:
        if cmd_name not in COMMANDS:
            return None
        return importlib.import_module(f"app.cli.{cmd_name}").command

    def resolve_command(
        self, ctx: click.Context, args: list[str]
    ) -> tuple[str | None, click.Command | None, list[str]]:
        if args[0] not in COMMANDS and not args[0].startswith("-") and not ctx.resilient_parsing:
            ctx.fail(unknown_command(args[0], COMMANDS))
        name, command, arguments = super().resolve_command(ctx, args)
        ctx.meta[_ERRORS_AS_JSON] = name == "check" and "--json" in arguments  # a marking script reads every answer
        if command is not None and not ctx.resilient_parsing:
            refuse_slips(click.Context(command, parent=ctx, info_name=name), arguments)
        return name, command, arguments

    def invoke(self, ctx: click.Context) -> object:
        try:
            return super().invoke(ctx)
        except click.UsageError as error:
            _print_json_error(ctx, error.format_message())
            raise
        except InputError as error:
            _print_json_error(ctx, str(error))
            click.echo(f"qboard: {error}", err=True)
            ctx.exit(2)
        except OSError as error:  # such as a full disk under the output
            if _is_closed_pipe(error):
                raise
            message = f"{error.filename or 'output'}: {error.strerror or error}."
            click.echo(f"qboard: {message}", err=True)
            if error.filename:
                _print_json_error(ctx, message)
            ctx.exit(2)
        except KeyboardInterrupt:  # click would exit with 1, which means a wrong update
            _print_json_error(ctx, "Interrupted.")
            click.echo("Interrupted.", err=True)
            ctx.exit(INTERRUPTED)


def _print_json_error(context: click.Context, message: str) -> None:
    if context.meta.get(_ERRORS_AS_JSON):
        click.echo(json.dumps({"error": message}))


@click.group(cls=Commands, invoke_without_command=True, context_settings={"help_option_names": ["-h", "--help"]})
@click.version_option(package_name="qboard", prog_name="qboard")
@click.pass_context
def qboard(context: click.Context) -> None:
    """A simulator for teaching Q-learning. With no command, it opens the window."""
    if context.invoked_subcommand is None:
        from app.launch import launch

        context.exit(launch(None))
    if not IS_COMPILED and context.invoked_subcommand != "open":
        timer = threading.Timer(_SLOW_SECONDS, click.echo, [NOT_COMPILED_NOTE], {"err": True})
        timer.start()
        context.call_on_close(timer.cancel)


def main() -> None:
    """The entry point of the `qboard` program."""
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, TextIOWrapper):
            # α and → must survive a pipe on Windows, and so must a file's name in another encoding.
            stream.reconfigure(encoding="utf-8", errors="backslashreplace")
    try:
        qboard(prog_name="qboard")
    except OSError as error:  # click ends quietly after a closed pipe, but does not know Windows's
        if not _is_closed_pipe(error):
            raise
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())  # or the last flush would fail too
        sys.exit(1)
