"""Spectra, from the command line and in memory."""

from collections.abc import Iterator
from dataclasses import replace
from functools import partial
from pathlib import Path

import numpy as np
from scipy import signal

from benchmarks.speed.race import Lap, navdiag, noise_file, race, script
from engine.dsp.spectrum import welch

PEER = """
import sys, numpy, soundfile, scipy.signal
samples, rate = soundfile.read(sys.argv[1])
numpy.savetxt(sys.argv[2], numpy.transpose(scipy.signal.welch(samples, rate, nperseg=rate)))
"""


def laps(folder: Path, rng: np.random.Generator) -> Iterator[Lap]:
    for minutes in (6, 60):
        path, out = noise_file(folder, minutes, rng), folder / "spectrum.csv"
        ours = partial(navdiag, "spectrum", path, "--out", out)
        lap = race(
            f"`spectrum`, {minutes} min at 32 kHz",
            ours,
            "soundfile, SciPy",
            partial(script, PEER, path, out),
            1,
        )
        yield replace(lap, remark=f"{ours()} MB")
    for count in (456, 4560):
        segments = rng.standard_normal((count, 8192))
        yield race(
            f"Welch features, {count:,} segments of 8,192",
            partial(welch, segments.astype(np.float32), 8192, 1024),
            "SciPy, batched",
            partial(signal.welch, segments, 8192, nperseg=1024),
            2,
        )
