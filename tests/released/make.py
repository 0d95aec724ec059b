"""Adds the fixtures that are missing. Those that exist stand for what users have stored, and are left alone."""

import shutil
from dataclasses import replace
from datetime import datetime
from itertools import chain
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np
import polars as pl
import soundfile

from engine import api
from engine.learners.forest import MOST_DENSE_OUTPUTS
from engine.learners.thin_covariance import MOST_EXACT_COLUMNS
from engine.progress import Progress
from engine.tasks.registry import TITLES, get_task
from engine.workspace.alarms import log as alarm_log
from engine.workspace.batch import run_batch
from engine.workspace.entries import Entry, save_entries
from engine.workspace.loaded_table import LoadedTable
from engine.workspace.runs import Runs
from engine.workspace.saved_lists import SavedLists
from engine.workspace.saved_tables import SavedTables
from engine.workspace.store import Store
from tests.alarms import NEW_YEAR, pump_alarm
from tests.simulated_sea import write_watch

HERE = Path(__file__).parent
# Further fixtures, as METHOD.vN or METHOD.vN-VARIANT. N is the version of a part that it was the first to hold.
LATER_VERSIONS = {
    "bearing": [
        "auto.v2",
        "auto.v3",
        "auto.v4",
        "dae.v3",
        "auto.v3-no-geometry",
        "sdae-codes.v2",
        "sdae-codes.v2-outline",
    ],
    "network": ["auto.v2", "auto.v5-wide", "auto.v6", "auto.v7", "ssrae.v5"],
    "sortie": ["auto.v2", "auto.v3", "auto.v5-validated", "auto.v3-planning", "sparse-dnn.v2"],
    "transmitter": ["auto.v2-validated", "auto.v3", "auto.v3-iq", "softmax.v2"],
    "vessel": ["auto.v3-enrolled", "auto.v4", "auto.v2-roster", "cnn.v2", "dnn-kmeans++.v2"],
}
GEOMETRY = ["rpm", "bpfo", "bpfi", "bsf", "ftf"]


def keep_input(data, folder):
    if recording := min(data.rglob("test-*"), default=None):
        samples, rate_hz = soundfile.read(recording)
        soundfile.write(folder / "input.wav", samples[: 3 * rate_hz], rate_hz)
    else:
        pl.read_csv(data / "test.csv").head(40).write_csv(folder / "input.csv")


def write_wide_log(path):
    """So many columns and classes that the model keeps thin covariances and sparse leaves."""
    classes = np.repeat(np.arange(MOST_DENSE_OUTPUTS + 1), 4)
    rng = np.random.default_rng(0)
    means = rng.integers(0, 90, (classes.max() + 1, MOST_EXACT_COLUMNS + 1))
    log = pl.DataFrame(means[classes] + rng.integers(0, 9, (len(classes), means.shape[1])))
    log.with_columns(fault=pl.Series([f"fault {code}" if code else "normal" for code in classes])).write_csv(
        path
    )


def trained(task, fixture, data):
    """The fixture's model. What follows the hyphen after its version says how it differs from the others."""
    name, _, version = fixture.partition(".")
    variant, source = version.partition("-")[2], data / f"{fixture}.csv"
    if variant == "no-geometry":
        pl.read_csv(data / "train.csv").drop(GEOMETRY).write_csv(source)
    elif variant == "wide":
        write_wide_log(source)
        pl.read_csv(source).gather_every(16).write_csv(HERE / task / f"{fixture}.input.csv")
    elif variant == "iq":
        api.simulate(task, data / fixture, size=3, settings={"signal": "iq_tone"})
        source = data / fixture / "train.csv"
        shutil.copy(min((data / fixture).rglob("test-*")), HERE / task / f"{fixture}.input.wav")
    else:
        source = data / "train.csv"
    settings = get_task(task).method(name).settings.model_fields
    small = {key: 60 if key.endswith("steps") else 5 for key in settings if key.endswith(("steps", "trees"))}
    model = api.train(task, source, name, small, validate=variant in ("validated", "planning"))
    return (
        api.enrol(model, max(data.rglob("test-*")), label="newcomer")
        if variant in ("enrolled", "roster")
        else model
    )


def input_of(task, fixture):
    """The fixture's own input if it has one, and else the task's."""
    folder = HERE / task
    return next(chain(folder.glob(f"{fixture}.input.*"), folder.glob("input.*")))


def add(task, data):
    folder = HERE / task
    api.simulate(task, data, size=get_task(task).simulation.smallest_size)
    if not folder.exists():
        folder.mkdir()
        keep_input(data, folder)
    for fixture in [method.name for method in get_task(task).methods] + LATER_VERSIONS.get(task, []):
        if not (path := folder / f"{fixture}.h5").exists():
            model = trained(task, fixture, data)
            api.save_model(model, data / path.name)  # elsewhere, since saving may leave a lock file
            shutil.copy(data / path.name, path)
            api.predict(model, input_of(task, fixture)).table().select(
                "prediction", pl.col("^(best_match|confidence|novelty|lower|upper)$")
            ).write_csv(path.with_suffix(".csv"))


def add_workspace(folder):
    """One labelled recording, a model in service and its result."""
    store, task = Store(folder), get_task("bearing")
    folder.mkdir()
    examples = api.examples("bearing", shutil.copy(HERE / "bearing" / "input.wav", folder), label="滚珠")
    model = api.load_model(HERE / "bearing" / "auto.h5")
    save_entries(SavedLists(store, task), "train", [Entry.of(example) for example in examples])
    Runs(store, task).add(model, examples)
    list(run_batch(model, examples, Progress(), store=store))


def add_log_workspace(folder):
    """A log to train on, with two rows relabelled, one unlabelled and a column left out."""
    store, task = Store(folder), get_task("network")
    folder.mkdir()
    (source,) = api.examples("network", shutil.copy(HERE / "network" / "input.csv", folder), ignore="fan_rpm")
    table = LoadedTable.of(task, source, "train", Progress()).labelled([3, 4], "断线").labelled([7], None)
    saved = SavedTables(SavedLists(store, task))
    saved.note_changes(None, table)
    saved.save("train", [table.source])


def add_asset_workspace(folder):
    """An asset with a model, a limit, three readings and a note; and that asset as an exported file."""
    (recordings := folder / "pump").mkdir(parents=True)
    samples, rate_hz = soundfile.read(HERE / "bearing" / "input.wav", dtype="int16")
    for day, gain in enumerate((0.5, 0.6, 1), 1):
        soundfile.write(
            recordings / f"2027-01-0{day}.flac", (gain * samples[:rate_hz]).astype("int16"), rate_hz
        )
    (proposal,) = api.propose_assets("bearing", recordings, rpm=1800, workspace=folder)
    asset = api.change_asset(
        proposal.asset,
        name="消防泵",
        place="Engine room",
        limits={"crest_factor": (1, 1.5, None)},
        baseline=api.BaselineChoice(2),
        model=api.load_model(HERE / "bearing" / "auto.h5"),
        workspace=folder,
    )
    api.record(api.save_asset(asset, workspace=folder), workspace=folder)
    api.add_note(asset, "greased", at=datetime(2027, 1, 2, 12), workspace=folder)
    api.export_asset(asset, HERE / "asset-1.navasset", workspace=folder)
    history = api.history(asset, workspace=folder)
    pl.DataFrame({"time_s": history.times_s, "state": history.states, **history.values}).write_csv(
        HERE / "asset-1.csv"
    )


def add_alarm_workspace(folder):
    """An alarm with every field, which is active and acknowledged."""
    alarm_log.save(
        Store(folder), [pump_alarm(key="released", time=NEW_YEAR, clip=folder / "clips" / "a.wav")]
    )
    api.acknowledge(1, by="李", note="greased", workspace=folder)


def add_contact_workspace(folder):
    """Two contacts with one stranger, which has been named and is alarmed on, and one with another."""
    folder.mkdir()
    path = write_watch(folder / "2027-01-04_1200.wav", [("Oak", 40), ("Elm", 140), ("Oak", 240)], 300)
    api.events("vessel", [replace(*api.examples("vessel", path), file=path.name)], workspace=folder)
    api.name_contact("U1", "海鹰", workspace=folder)
    api.alarm_on("海鹰", workspace=folder)
    path.unlink()


if __name__ == "__main__":
    for name in TITLES:
        with TemporaryDirectory() as scratch:
            add(name, Path(scratch))
    if not (HERE / "workspace-1").exists():
        add_workspace(HERE / "workspace-1")
    if not (HERE / "workspace-1-log").exists():
        add_log_workspace(HERE / "workspace-1-log")
    if not (HERE / "workspace-2").exists():
        add_asset_workspace(HERE / "workspace-2")
    if not (HERE / "workspace-3").exists():
        add_alarm_workspace(HERE / "workspace-3")
    if not (HERE / "workspace-4").exists():
        add_contact_workspace(HERE / "workspace-4")
