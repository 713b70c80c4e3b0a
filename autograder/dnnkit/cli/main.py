"""The `dnnkit` entry point. Each command imports its machinery when it runs, so help is quick."""

import gc
import logging
import sys
from typing import Annotated

import typer

from dnnkit.cli import authors, graders, integrity, review, starters
from dnnkit.common.errors import NeedsAttention, UserError

app = typer.Typer(
    help="Build, verify and grade a course of Keras assignments.",
    no_args_is_help=True,
    add_completion=False,
    pretty_exceptions_enable=False,
)
for commands in (graders, review, integrity, authors, starters):
    app.add_typer(commands.app)


def _print_version(is_requested: bool) -> None:
    if is_requested:
        from importlib.metadata import version

        print(f"dnnkit {version('dnnkit')}")
        raise typer.Exit


@app.callback()
def configure(
    verbose: Annotated[
        bool, typer.Option("--verbose", "-v", help="Log each step, and a failed worker's stderr.")
    ] = False,
    version: Annotated[
        bool,
        typer.Option(
            "--version", callback=_print_version, is_eager=True, help="Print the version."
        ),
    ] = False,
) -> None:
    """Apply the options that every command takes."""
    handler = logging.StreamHandler() if verbose else logging.NullHandler()
    handler.setFormatter(logging.Formatter("%(asctime)s %(name)s: %(message)s", "%H:%M:%S"))
    logger = logging.getLogger("dnnkit")
    logger.addHandler(handler)
    logger.setLevel(logging.INFO if verbose else logging.WARNING)


def main() -> None:
    """Run the command line, and exit with 2 on an error that its user can correct."""
    # Imports and syntax trees make many objects and little garbage.
    gc.set_threshold(50_000)
    # Users put --verbose after the command as often as before it.
    arguments = sorted(sys.argv[1:], key=lambda argument: argument != "--verbose")
    try:
        app(arguments)
    except UserError as error:
        print(f"dnnkit: {error}", file=sys.stderr)
        sys.exit(2)
    except NeedsAttention as error:
        print(f"dnnkit: {error} Fix: run the command again.", file=sys.stderr)
        sys.exit(1)
    except OSError as error:
        if error.filename is None:
            raise
        fix = "choose another path, or put that right and run the command again."
        print(f"dnnkit: {error.filename}: {error.strerror}. Fix: {fix}", file=sys.stderr)
        sys.exit(2)
