"""The release's part of `benchmarks.released_bearing`, which runs this on the release's own `engine`.

It simulates, trains and predicts, and leaves the manifests, the models and verdicts.csv in the folder that it is given.
"""

import sys
from collections.abc import Iterator
from pathlib import Path

import polars as pl

from engine import api

TRAINING_SEEDS = (3, 4, 5)
JUDGED_SEEDS = (12, 13)  # each makes 24 other machines
GEOMETRY = ("rpm", "bpfo", "bpfi", "bsf", "ftf")


def rows_of(*manifests: Path) -> pl.DataFrame:
    """With whole paths, so that they can be listed in another folder."""
    return pl.concat(
        pl.read_csv(path, infer_schema=False).with_columns(file=f"{path.parent}/" + pl.col("file"))
        for path in manifests
    )


def simulated(folder: Path, seed: int) -> Path:
    api.simulate("bearing", folder / f"seed {seed}", seed)
    return folder / f"seed {seed}"


def with_and_without_geometry(name: str, rows: pl.DataFrame) -> dict[str, pl.DataFrame]:
    return {name: rows, f"{name} with no geometry": rows.drop(GEOMETRY)}


def verdicts(folder: Path, real: Path) -> Iterator[tuple[str | None, ...]]:
    fresh = [simulated(folder, seed) / name for seed in JUDGED_SEEDS for name in ("train.csv", "test.csv")]
    judged = with_and_without_geometry("simulated", rows_of(*fresh))
    judged |= with_and_without_geometry("varied", rows_of(folder / "varied" / "all.csv"))
    judged |= with_and_without_geometry("real", rows_of(real / "all.csv"))
    for name, rows in judged.items():
        rows.write_csv(folder / f"{name}.csv")
    for seed in TRAINING_SEEDS:
        training = with_and_without_geometry("simulated", rows_of(simulated(folder, seed) / "train.csv"))
        training |= {f"real {name}": rows_of(real / name) for name in ("train.csv", "all.csv")}
        for trained_on, rows in training.items():
            rows.write_csv(folder / "training.csv")
            model = api.train("bearing", folder / "training.csv", seed=seed, validate=False)
            api.save_model(model, folder / f"{trained_on} {seed}.h5")
            for name in judged:
                for each in api.predict(model, folder / f"{name}.csv").diagnoses:
                    yield f"{trained_on} {seed}", trained_on, name, each.example.label, each.prediction


if __name__ == "__main__":
    out, real_rigs = map(Path, sys.argv[1:])
    columns = ["model", "trained_on", "judged", "label", "released"]
    pl.DataFrame(list(verdicts(out, real_rigs)), columns, orient="row").write_csv(out / "verdicts.csv")
