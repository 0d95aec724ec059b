"""Spectra, from the command line and in memory."""

from collections.abc import Iterator
from dataclasses import replace
from functools import partial
from pathlib import Path

import numpy as np
from scipy import signal

from benchmarks.speed.race import Lap, navdiag, noise_file, race, script, with_growth
from engine.dsp.spectrum import welch

PEER = """
import sys, numpy, soundfile, scipy.signal
samples, rate = soundfile.read(sys.argv[1], dtype="float32")
numpy.savetxt(sys.argv[2], numpy.transpose(scipy.signal.welch(samples, rate, nperseg=rate)))
"""


def of_file(folder: Path, minutes: int, rng: np.random.Generator) -> Lap:
    path, out = noise_file(folder, minutes, rng), folder / "spectrum.csv"
    ours = partial(navdiag, "spectrum", path, "--out", out)
    lap = race(
        f"`spectrum`, {minutes} min at 32 kHz",
        ours,
        "soundfile, SciPy",
        partial(script, PEER, path, folder / "theirs.txt"),
        1,
    )
    return replace(lap, remark=f"{ours()} MB")


def of_segments(count: int, rng: np.random.Generator) -> Lap:
    segments = rng.standard_normal((count, 8192))
    return race(
        f"Welch features, {count:,} segments of 8,192",
        partial(welch, segments.astype(np.float32), 8192, 1024),
        "SciPy, batched",
        partial(signal.welch, segments, 8192, nperseg=1024),
    )


def laps(folder: Path, rng: np.random.Generator) -> Iterator[Lap]:
    yield from with_growth(of_file(folder, minutes, rng) for minutes in (1, 6, 60))
    yield from with_growth(of_segments(count, rng) for count in (456, 4560))
