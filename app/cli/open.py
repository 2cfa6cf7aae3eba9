"""`qboard open`: open the window."""

from pathlib import Path

import click


@click.command("open")
@click.argument("source", metavar="WORLD_RUN_OR_LESSON")
@click.option("--q", "q_file", metavar="Q.csv", type=Path, help="Show a saved Q table on the board, beside the truth.")
@click.pass_context
def command(context: click.Context, source: str, q_file: Path | None) -> None:
    """Open the window on a world, a saved run or a lesson. A built-in lesson is written lesson:NAME."""
    from app.launch import launch

    if q_file is None:
        context.exit(launch(source))
    context.exit(launch(None, prepare=lambda window: window.context.opener.open_q(q_file, source)))
