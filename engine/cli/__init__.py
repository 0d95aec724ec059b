"""The `navdiag` command: it parses arguments, calls `engine.api`, and prints what comes back.

Each command imports the API when it runs, so that `--help` is instant.
"""

import io
import sys
from collections.abc import Sequence
from typing import Annotated

import typer

from engine import __version__
from engine.cli import alarms, asset, events, files, models, planning, watch
from engine.cli.assess import assess
from engine.cli.disk import disk
from engine.cli.monitor import monitor
from engine.cli.options import option
from engine.cli.selftest import selftest
from engine.cli.terminal import say, tell_error
from engine.errors import InputError
from engine.messages import Message

BAD_INPUT = 2  # the exit status

# In the order of `--help`, with what it says of each.
COMMANDS = (
    (files.info, Message("Show what a recording or a table holds.")),
    (
        files.spectrum,
        Message("Write a recording's Welch spectrum, by default with a Hann window at half overlap."),
    ),
    (files.simulate, Message("Write simulated data, as FOLDER/train.csv and FOLDER/test.csv.")),
    (assess, Message("Tell the condition of recordings or tables: states, findings and measurements.")),
    (events.events, Message("List the vessels that passed in recordings, or the incidents in a log.")),
    (models.train, Message("Validate a method on labelled data, and save a model trained on all of it.")),
    (models.compare, Message("Validate every method on the same folds.")),
    (models.evaluate, Message("Score a model on labelled data.")),
    (
        models.predict,
        Message("Diagnose new data. A large batch that was interrupted resumes when it is run again."),
    ),
    (
        planning.plan,
        Message("Find the least change to some indicators with which each day reaches a sortie rate."),
    ),
    (planning.bounds, Message("Show or change what a sortie model's predictions may never pass.")),
    (models.enrol, Message("Add vessels to a model, or remove them, without its training data.")),
    (files.associate, Message("Write the maximal information coefficient of every pair of number columns.")),
    (monitor, Message("Watch a source: a JSON line for each verdict or span, and alarms on stderr.")),
    (watch.watch, Message("Run the workspace's watches, with no window. Any console on it shows them.")),
    (disk, Message("Show or set the disk budget for recordings and clips, or delete old clips.")),
    (models.inspect, Message("Show the evidence and measurements in recordings, with or without a model.")),
    (models.methods, Message("List a task's methods and their settings.")),
    (files.bearings, Message("List the bearings that --bearing knows by number, or add your own.")),
    (files.profile, Message("Save, change or list the machine profiles that --bearing names.")),
    (
        selftest,
        Message(
            "Train, score and assess each task on a small example, and report versions and audio devices."
        ),
    ),
)

app = typer.Typer(
    help=str(Message("Diagnose recordings and logs, offline. `navdiag-gui` opens the window.")),
    add_completion=False,
    no_args_is_help=True,
    rich_markup_mode=None,
    pretty_exceptions_enable=False,
)
for command, summary in COMMANDS:
    app.command(help=str(summary))(command)
app.add_typer(asset.app, name="asset")
app.add_typer(alarms.app, name="alarm")
app.add_typer(events.app, name="contact")


def _show_version(is_asked: bool) -> None:
    if is_asked:
        say(f"NavDiag {__version__}")
        raise typer.Exit


@app.callback()
def _options_before_the_command(
    version: Annotated[
        bool, option(Message("Show the version."), "--version", callback=_show_version, is_eager=True)
    ] = False,
) -> None:
    pass


def main(arguments: Sequence[str] | None = None) -> None:
    """Exits with 0 on success, 2 for bad input, and 1 when some files of a batch failed."""
    if isinstance(sys.stdout, io.TextIOWrapper):  # a console that lacks a label's letters must not stop us
        sys.stdout.reconfigure(errors="backslashreplace")
    try:
        app(arguments, prog_name="navdiag")
    except InputError as error:
        tell_error(error)
        sys.exit(BAD_INPUT)
