"""`qboard open`: open the window."""

import click


@click.command("open")
@click.argument("source", metavar="WORLD_OR_RUN")
@click.pass_context
def command(context: click.Context, source: str) -> None:
    """Open the window on a world, a lesson or a saved run."""
    from app.launch import launch

    context.exit(launch(source))
