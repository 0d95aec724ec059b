"""Contacts in hour-long watches mixed from the real passages and weather, and the speed of a day of sound.

python -m benchmarks.contacts [FIRST SEED] [WATCHES]
"""

import re
import subprocess
import sys
import tempfile
from collections import Counter
from pathlib import Path
from time import perf_counter, sleep

import numpy as np
import soundfile
import soxr

from benchmarks.reporting import print_table, real_data
from tests import sea_watches

LEVELS_DB = (6, 12, 20)
HUMS_HZ = (None, 50.1, None, 137.3)  # the watches take them in turn
DAY_RATE_HZ = 32_000


def watches(over_ambient_db: float, seeds: range, folder: Path) -> list[str]:
    counts: Counter[str] = Counter()
    for seed in seeds:
        place = folder / f"{over_ambient_db} {seed}"
        counts += sea_watches.scored_watch(
            real_data("vessel"), place, seed, over_ambient_db, HUMS_HZ[seed % len(HUMS_HZ)]
        )
        (place / "watch.wav").unlink()

    def share(part: str, whole: str) -> str:
        return f"{100 * counts[part] / counts[whole]:.1f}% ({counts[part]} of {counts[whole]})"

    return [
        f"{over_ambient_db} dB",
        share("found", "passages"),
        f"{counts['false'] / len(seeds):.2f}",
        share("named", "enrolled"),
        share("named or possibly", "enrolled"),
        str(counts["misnamed"]),
        share("stranger named", "strangers"),
        share("same number", "returns"),
        share("number of another", "strangers"),
    ]


def time_a_day(folder: Path) -> None:
    """The command, on one and on 24 files of an hour that follow one another. It needs Linux."""
    vessels, weather = sea_watches.real_sounds(real_data("vessel"))
    samples, _ = sea_watches.mixed_watch(vessels[-10:], weather, 3600, np.random.default_rng(0), 10)
    samples = soxr.resample(samples / 2, sea_watches.RATE_HZ, DAY_RATE_HZ)
    paths = [folder / f"2027-01-04_{hour:02}0000.wav" for hour in range(24)]
    for hour, path in enumerate(paths):
        soundfile.write(path, np.roll(samples, hour), DAY_RATE_HZ)
    del samples

    def run(hours: int) -> list[object]:
        out = folder / f"{hours}.csv"
        command = ["events", "vessel", *paths[:hours], "--out", out, "--workspace", folder / str(hours)]
        started, peak_kb = perf_counter(), 0
        process = subprocess.Popen(
            [sys.executable, "-m", "engine.cli", *map(str, command)], stdout=subprocess.DEVNULL
        )
        while process.poll() is None:
            if found := re.search(r"VmHWM:\s*(\d+)", Path(f"/proc/{process.pid}/status").read_text()):
                peak_kb = int(found[1])
            sleep(0.05)
        return [
            hours,
            len(out.read_text().splitlines()) - 1,
            f"{perf_counter() - started:.1f}",
            peak_kb // 1024,
        ]

    print_table("Sound at 32 kHz", ("Hours", "Contacts", "Seconds", "Peak memory, MB"), map(run, (1, 4, 24)))


def main() -> None:
    first, count = (int(sys.argv[1]), int(sys.argv[2])) if sys.argv[2:] else (100, 20)
    with tempfile.TemporaryDirectory() as name:
        columns = (
            *("Peak", "Found, as one", "False an hour", "Enrolled, named", "Or possibly", "Misnamed"),
            *("Strangers named", "Returning, same number", "Number of another"),
        )
        rows = (watches(level_db, range(first, first + count), Path(name)) for level_db in LEVELS_DB)
        print_table(f"{count} watches of an hour at each level", columns, rows)
        if not sys.argv[1:]:
            time_a_day(Path(name))


if __name__ == "__main__":
    main()
