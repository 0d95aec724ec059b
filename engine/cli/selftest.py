"""`navdiag selftest`: proof, for an operator, that an installation works."""

import platform
from pathlib import Path
from tempfile import TemporaryDirectory

import typer

from engine import __version__
from engine.cli.terminal import say
from engine.errors import InputError
from engine.tasks.registry import TITLES, get_task

LIBRARIES = ("numpy", "scipy", "torch", "scikit-learn", "polars", "h5py", "soundfile", "PySide6-Essentials")


def selftest() -> None:
    """Train and score each task on a small example, and report versions and audio devices."""
    from importlib.metadata import version

    say(f"NavDiag {__version__}, Python {platform.python_version()}, {platform.platform()}")
    say(", ".join(f"{name} {version(name)}" for name in LIBRARIES))
    say(f"Audio inputs: {_audio_inputs()}")
    failed = False
    for task, title in TITLES.items():
        with TemporaryDirectory(ignore_cleanup_errors=True) as folder:
            try:
                say(f"{title}: passed. {_exercise(task, Path(folder))}")
            # A broken installation can fail in any way, and the other tasks still count.
            except Exception as error:
                say(f"{title}: FAILED. {error!r}")
                failed = True
    raise typer.Exit(int(failed))


def _audio_inputs() -> str:
    from engine.live.devices import input_devices

    try:
        return ", ".join(input_devices()) or "none"
    except InputError as error:
        return str(error)


def _exercise(task: str, folder: Path) -> str:
    """Simulate, train, save, open, score and report. The model must clearly beat a guess."""
    from engine import api
    from engine.figures.scores import headline

    api.simulate(task, folder, size=get_task(task).simulation.smallest_size)
    api.save_model(api.train(task, folder / "train.csv", validate=False), folder / "model.h5")
    model = api.load_model(folder / "model.h5")
    scores = api.evaluate(model, folder / "test.csv")
    api.report(model, scores, folder / "report.pdf")
    if task == "sortie":
        api.associate(folder / "train.csv")
    if (scores.errors.figures()["r2"] if scores.errors else scores.levels[0].macro_f1) < 0.4:
        raise ArithmeticError(f"It scores too low: {headline(scores)}")
    return headline(scores)
