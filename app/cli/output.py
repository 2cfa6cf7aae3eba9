"""What the commands print: tables for people, JSON for programs, and progress while they wait."""

import json
import signal
import time
from collections.abc import Generator, Iterable, Iterator, Mapping, Sequence
from contextlib import ExitStack
from functools import partial
from itertools import islice
from typing import TYPE_CHECKING

import click
import numpy as np

from engine.core.policy_arrays import softmax
from engine.core.work import Result
from engine.i18n import count, number
from engine.process.snapshot import Snapshot

if TYPE_CHECKING:
    from rich.progress import Progress

MAX_ROWS = 200  # of a table for people
_ITEMS_AT_ONCE = 256


def print_json(fields: Mapping[str, object]) -> None:
    """Print one JSON object. A field that is an iterator of (key, value) pairs is streamed as an object."""
    encode = json.JSONEncoder(allow_nan=False, default=dict).encode
    write = partial(click.echo, nl=False)
    write("{")
    for index, (name, value) in enumerate(fields.items()):
        if index:
            write(", ")
        write(f"{encode(name)}: ")
        if isinstance(value, Iterator):
            write("{")
            separator = ""
            while part := dict(islice(value, _ITEMS_AT_ONCE)):
                write(separator + encode(part)[1:-1])
                separator = ", "
            write("}")
        else:
            write(encode(value))
    write("}\n")


def note(text: str) -> None:
    """Print a remark to standard error, so that standard output holds only the result."""
    click.echo(text, err=True)


def print_table(header: Sequence[str], rows: Iterable[Sequence[object]], title: str = "") -> None:
    """Print a table, with numbers rounded and aligned right. Text is never read as markup, nor cut short."""
    from rich import box
    from rich.console import Console
    from rich.table import Table
    from rich.text import Text

    cells = list(rows)
    table = Table(box=box.SIMPLE_HEAD, pad_edge=False, show_edge=False)
    for column, name in enumerate(header):
        numeric = any(isinstance(row[column], int | float) for row in cells)
        table.add_column(Text(name), justify="right" if numeric else "left", no_wrap=True)
    for row in cells:
        table.add_row(*(Text(_cell(cell)) for cell in row))
    if title:
        click.echo(title)
    Console(width=10_000).print(table)


def _cell(cell: object) -> str:
    if cell is None:
        return ""
    if isinstance(cell, float):
        return ascii_number(cell, 8)
    return str(cell)


def ascii_number(value: float, figures: int) -> str:
    """A number with a hyphen for its minus sign, so that it can be copied into a program."""
    return number(value, figures).replace("−", "-")


def print_values(snapshot: Snapshot) -> None:
    """Each state's Q, value and policy, for the first `MAX_ROWS` states.

    Work on V shows no Q, and a policy gradient shows its probabilities in Q's place.
    A rule that only predicts shows no policy, and nor does a world with no actions.
    """
    world = snapshot.world
    states = range(min(world.size, MAX_ROWS))
    used = []
    by_action = snapshot.q
    heading = "{}"
    if snapshot.preferences is not None:
        by_action = softmax(snapshot.preferences)
        heading = "π({})"
    shows_policy = world.has_actions and not snapshot.settings.predicts
    if shows_policy and not (snapshot.settings.shows_v and snapshot.planning):
        used = [world.actions[index] for index in np.unique(world.slots[: len(states)]) if index >= 0]

    def row(state: int) -> list[object]:
        actions = world.actions_of(state)
        q = [float(by_action[state, actions[name]]) if name in actions else None for name in used]
        policy = ", ".join(world.action_name(state, slot) for slot in snapshot.policy_actions(state))
        cells: list[object] = [world.states[state], *q]
        if snapshot.settings.learns_values:
            cells.append(float(snapshot.values[state]))
        if shows_policy:
            cells.append(policy or "(terminal)")
        return cells

    header = ["state", *map(heading.format, used)]
    if snapshot.settings.learns_values:
        header.append("value")
    if shows_policy:
        header.append("policy")
    print_table(header, map(row, states))
    if world.size > len(states):
        click.echo(f"… and {count(world.size - len(states))} more states; --json gives them all.")


def run_with_progress(work: Iterator[float | None], doing: str) -> bool:
    """Run chunked work, with a progress bar once it has taken a while. Returns False if Ctrl-C stopped it.

    Ctrl-C is heard between chunks, so whatever was learned is whole.
    """
    pressed: list[object] = []
    with ExitStack() as stack:
        previous_handler = signal.signal(signal.SIGINT, lambda signum, frame: pressed.append(signum))
        stack.callback(signal.signal, signal.SIGINT, previous_handler)
        began = time.perf_counter()
        bar = None
        for share in work:
            if pressed:
                return False
            if bar is None and time.perf_counter() - began > 0.5:
                bar = stack.enter_context(_progress_bar())
                task = bar.add_task(doing, total=None if share is None else 1)
            if bar is not None:
                bar.update(task, completed=share)
    return True


def result_with_progress(work: Generator[float, None, Result], doing: str) -> Result:
    """The result of chunked work that is of no use half done, so that Ctrl-C ends the command."""
    results: list[Result] = []

    def keep_result() -> Iterator[float]:
        results.append((yield from work))

    if not run_with_progress(keep_result(), doing):
        raise KeyboardInterrupt
    return results[0]


def _progress_bar() -> "Progress":
    from rich.console import Console
    from rich.progress import Progress

    console = Console(stderr=True)
    return Progress(console=console, transient=True, disable=not console.is_terminal)
