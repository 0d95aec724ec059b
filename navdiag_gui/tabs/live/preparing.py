"""The Live tab's slow work, which opens files, devices and the workspace. None of it is for the window's thread."""

from dataclasses import replace
from pathlib import Path

from engine import api
from engine.data.options import ImportOptions
from engine.errors import InputError
from engine.live.devices import input_devices
from engine.live.monitor import Monitor
from engine.live.opening import BuiltIn, open_source
from engine.live.sources import SignalSource
from engine.live.watch import USUAL_TASK, Watch
from engine.model.model import Model
from engine.progress import Progress
from engine.tasks.registry import get_task
from engine.workspace.limits import stored_limits
from engine.workspace.memory import import_choices
from engine.workspace.simulated_example import example_folder
from engine.workspace.store import default_store


def prepared_monitor(choice: Path | str | BuiltIn, wanted: Watch) -> Monitor:
    """For the `wanted` watch, completed with what the source and the workspace know."""
    task, store = get_task(wanted.task_name), default_store()
    options = import_choices(choice) if isinstance(choice, Path) else ImportOptions()
    opened = open_source(choice, task, options, wanted.context)
    channels = opened.source.names if isinstance(opened.source, SignalSource) else ()
    known = {quantity.key for quantity in task.instrument.quantities} if channels else set()
    stored = stored_limits(store, task.name) if known else {}
    watch = replace(
        wanted,
        limits=api.user_limits(task.name, {key: levels for key, levels in stored.items() if key in known}),
        channel=wanted.channel if wanted.channel in range(len(channels)) else None,
        context=opened.context,
        options=options,
        clips=store.folder / "clips",
    )
    return Monitor(opened.source, watch)


def example_model(progress: Progress) -> Model:
    folder = example_folder(get_task(USUAL_TASK), progress.silent())
    return api.train(USUAL_TASK, folder / "train.csv", validate=False, progress=progress)


def device_names(_: Progress) -> list[str]:
    try:
        return list(input_devices())
    except InputError:
        return []


def device_names_afresh(_: Progress) -> list[str]:
    return list(input_devices())
