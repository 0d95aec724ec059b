"""The `navdiag` command. Commands import the engine when they run, so that `--help` is instant."""

import io
import sys
from collections.abc import Sequence
from typing import Annotated

import typer

from engine import __version__
from engine.cli import files, models
from engine.cli.monitor import monitor
from engine.cli.selftest import selftest
from engine.errors import InputError

app = typer.Typer(
    add_completion=False, no_args_is_help=True, rich_markup_mode=None, pretty_exceptions_enable=False
)
for command in (
    files.info,
    files.spectrum,
    files.simulate,
    models.train,
    models.compare,
    models.evaluate,
    models.predict,
    models.enrol,
    files.associate,
    monitor,
    models.inspect,
    models.methods,
    files.profile,
    selftest,
):
    app.command()(command)


def _show_version(asked: bool) -> None:
    if asked:
        print(f"NavDiag {__version__}")
        raise typer.Exit


@app.callback()
def _navdiag(
    version: Annotated[
        bool, typer.Option("--version", callback=_show_version, is_eager=True, help="Show the version.")
    ] = False,
) -> None:
    """Diagnose recordings and logs, offline. `navdiag-gui` opens the window."""


def main(arguments: Sequence[str] | None = None) -> None:
    """Exits with 0 on success, 2 for bad input, and 1 when some files of a batch failed."""
    if isinstance(sys.stdout, io.TextIOWrapper):  # a console that lacks a label's letters must not stop us
        sys.stdout.reconfigure(errors="backslashreplace")
    try:
        app(arguments, prog_name="navdiag")
    except InputError as error:
        from engine.cli.terminal import tell

        tell(f"navdiag: {error}")
        sys.exit(2)
