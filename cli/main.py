"""The `lemmacheck` command. Each command imports what it needs when it runs, to keep start-up short."""

import sys

import typer

from ..impl.errors import LemmacheckError

app = typer.Typer(
    help="Test the mathematics of reinforcement-learning theory.",
    no_args_is_help=True,
    add_completion=False,
    rich_markup_mode=None,
    pretty_exceptions_enable=False,
)
simulate = typer.Typer(help="Run one of the papers' algorithms on a model.", no_args_is_help=True)
app.add_typer(simulate, name="simulate")


def main() -> None:
    try:
        app()
    except (LemmacheckError, OSError) as error:
        typer.echo(f"error: {error}", err=True)
        sys.exit(2)
