"""`navdiag selftest`: proof, for an operator, that an installation works."""

import platform

import typer

from engine import __version__
from engine.cli.terminal import say
from engine.errors import InputError
from engine.messages import Message
from engine.tasks.registry import TITLES

# Those whose versions are reported. The installers carry their metadata for this.
LIBRARIES = (
    "numpy",
    "scipy",
    "torch",
    "scikit-learn",
    "lightgbm",
    "polars",
    "h5py",
    "soundfile",
    "PySide6-Essentials",
)


def selftest() -> None:
    from importlib.metadata import version

    say(f"NavDiag {__version__}, Python {platform.python_version()}, {platform.platform()}")
    say(", ".join(f"{name} {version(name)}" for name in LIBRARIES))
    say(_audio_inputs())
    passed = [_passes(task, title) for task, title in TITLES.items()]
    raise typer.Exit(0 if all(passed) else 1)


def _audio_inputs() -> Message:
    from engine import api

    try:
        names = api.audio_inputs()
    except InputError as error:
        return Message("Audio inputs: {problem}", problem=error.message)
    return Message("Audio inputs: {names}", names=names) if names else Message("Audio inputs: none")


def _passes(task: str, title: str) -> bool:
    """Exercise one task, and say how it went."""
    from engine import api

    try:
        scores = api.exercise(task)
    except Exception as error:  # a broken installation can fail in any way, and the other tasks still count
        say(Message("{task}: FAILED. {error}", task=title, error=repr(error)))
        return False
    say(Message("{task}: passed. {scores}", task=title, scores=scores))
    return True
