"""Reading a whole file, beside the library that an analyst would call."""

from collections.abc import Callable, Iterator
from functools import partial
from pathlib import Path
from typing import Any

import h5py
import numpy as np
import pandas as pd
import polars as pl
import soundfile
from nptdms import ChannelObject, TdmsFile, TdmsWriter
from scipy.io import loadmat, savemat

from benchmarks.speed.race import RATE_HZ, Lap, race
from engine.data.options import ImportOptions
from engine.data.recording import open_recording
from engine.data.table import read_table

SAMPLES = 2_000_000


def write_sound(path: Path, samples: np.ndarray) -> None:
    soundfile.write(path, samples, RATE_HZ)


def write_hdf5(path: Path, samples: np.ndarray) -> None:
    with h5py.File(path, "w") as file:
        file["x"] = samples


def write_tdms(path: Path, samples: np.ndarray) -> None:
    with TdmsWriter(path) as writer:
        writer.write_segment([ChannelObject("group", "x", samples)])


READERS: dict[str, tuple[Callable[[Path, np.ndarray], Any], str, Callable[[Path], Any]]] = {
    "wav": (write_sound, "soundfile", soundfile.read),
    "flac": (write_sound, "soundfile", soundfile.read),
    "mp3": (write_sound, "soundfile", soundfile.read),
    "mat": (lambda path, samples: savemat(path, {"x": samples}), "SciPy", loadmat),
    "h5": (write_hdf5, "h5py", lambda path: h5py.File(path, locking=False)["x"][:]),
    "npy": (np.save, "NumPy", np.load),
    "tdms": (write_tdms, "npTDMS", lambda path: TdmsFile.read(path)["group"]["x"][:]),
    "txt": (lambda path, samples: pl.DataFrame({"x": samples}).write_csv(path), "pandas", pd.read_csv),
}


def read_log(path: Path) -> None:
    path.touch()  # or the engine would answer from memory
    read_table(path, ImportOptions())


def read_recording(path: Path) -> np.ndarray:
    path.touch()
    channel = open_recording(path, ImportOptions()).channel()
    return channel.read(0, channel.frames)


def laps(folder: Path, rng: np.random.Generator) -> Iterator[Lap]:
    samples = 0.1 * rng.standard_normal(SAMPLES)
    for suffix, (write, peer, read) in READERS.items():
        write(path := folder / f"samples.{suffix}", samples)
        yield race(
            f"Read .{suffix}, 2 million samples", partial(read_recording, path), peer, partial(read, path)
        )
    for rows in (100_000, 1_000_000):
        pl.DataFrame(rng.standard_normal((rows, 32))).write_csv(
            path := folder / "table.csv", float_precision=3
        )
        ours = partial(read_log, path)
        yield race(f"Read .csv, {rows:,} rows of 32", ours, "pandas", partial(pd.read_csv, path), 2)
