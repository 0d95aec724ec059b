"""Bearing `auto` models that the last release trained: its verdicts, beside those that they give now.

`python -m benchmarks.released_bearing [FOLDER]`. The release is taken from git, and does its part in another process.
What it made is kept in FOLDER, if one is given, and is used again.
"""

import os
import shutil
import subprocess
import sys
from collections import Counter
from collections.abc import Iterator
from io import BytesIO
from pathlib import Path
from tempfile import TemporaryDirectory
from zipfile import ZipFile

import polars as pl
import soundfile

from benchmarks.reporting import print_table, real_data
from engine import api
from engine.tasks.bearing.simulator.machines import SimulatedMachine

RELEASE = "bc88bbf"
HERE = Path(__file__).parent
VARIED_SEEDS = range(4030, 4060)
FAULTS = ("outer", "inner", "ball")
SECONDS = 6
OUTCOMES = ("right", "unknown", "wrong")  # the best first


def write_varied_machines(folder: Path) -> None:
    """Machines of many kinds, which the release could not simulate: each healthy, and with one fault."""
    rows = []
    folder.mkdir(parents=True, exist_ok=True)
    for seed in VARIED_SEEDS:
        machine, fault = SimulatedMachine.drawn(seed), FAULTS[seed % len(FAULTS)]
        for label, faults in (("normal", {}), (fault, {fault: 1})):
            name = f"{seed}-{label}.wav"
            soundfile.write(
                folder / name, machine.record(faults, SECONDS, seed), machine.sample_rate_hz, "FLOAT"
            )
            rows.append({"file": name, "label": label, **machine.context})
    pl.DataFrame(rows).write_csv(folder / "all.csv")


def released_verdicts(folder: Path) -> pl.DataFrame:
    """One row for each model and recording. The models and the manifests that it names are in `folder`."""
    if not (folder / "verdicts.csv").exists():
        write_varied_machines(folder / "varied")
        tree = folder / "release"
        archive = subprocess.check_output(["git", "archive", "--format=zip", RELEASE], cwd=HERE.parent)
        ZipFile(BytesIO(archive)).extractall(tree)
        script = shutil.copy(HERE / "released_bearing_run.py", tree)
        command = [sys.executable, str(script), str(folder), str(real_data("bearing"))]
        subprocess.run(command, check=True, env=os.environ | {"PYTHONPATH": str(tree)})
    return pl.read_csv(folder / "verdicts.csv")


def with_verdicts_now(released: pl.DataFrame, folder: Path) -> Iterator[pl.DataFrame]:
    for (model, manifest), rows in released.group_by("model", "judged", maintain_order=True):
        diagnoses = api.predict(api.load_model(folder / f"{model}.h5"), folder / f"{manifest}.csv").diagnoses
        yield rows.with_columns(now=pl.Series([diagnosis.prediction for diagnosis in diagnoses]))


def outcome(verdict: str, label: str) -> int:
    """Its place in `OUTCOMES`."""
    return OUTCOMES.index("right" if verdict == label else "unknown" if verdict == "unknown" else "wrong")


def tally(rows: pl.DataFrame) -> tuple[object, ...]:
    pairs = [
        (outcome(then, label), outcome(now, label))
        for label, then, now in rows.select("label", "released", "now").rows()
    ]
    counts_then, counts_now = (Counter(outcomes) for outcomes in zip(*pairs, strict=True))
    faulty = rows.filter(pl.col("label") != "normal")
    return (
        len(pairs),
        *(f"{counts_then[place]} → {counts_now[place]}" for place in range(len(OUTCOMES))),
        f"{(faulty['released'] == 'normal').sum()} → {(faulty['now'] == 'normal').sum()}",
        sum(now < then for then, now in pairs),
        sum(now > then for then, now in pairs),
    )


def report(verdicts: pl.DataFrame) -> None:
    groups = verdicts.group_by("trained_on", "judged", maintain_order=True)
    columns = ("Verdicts", "Right", "Unknown", "Wrong", "Faulty called normal", "Better", "Worse")
    rows = [*((*names, *tally(group)) for names, group in groups), ("all", "all", *tally(verdicts))]
    print_table("From the release to now", ("Trained on", "Judged", *columns), rows)
    changes = verdicts.select("trained_on", "judged", "label", "released", "now").rows()
    worse = Counter(row for row in changes if outcome(row[4], row[2]) > outcome(row[3], row[2]))
    of_worse = ("Trained on", "Judged", "Label", "Released", "Now", "Verdicts")
    print_table("Those that got worse", of_worse, ((*row, count) for row, count in worse.items()))


def main() -> None:
    with TemporaryDirectory() as scratch:
        folder = Path(sys.argv[1] if len(sys.argv) > 1 else scratch).resolve()
        report(pl.concat(with_verdicts_now(released_verdicts(folder), folder)))


if __name__ == "__main__":
    main()
