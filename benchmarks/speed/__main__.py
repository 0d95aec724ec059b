import os
import secrets
import sys
from importlib import import_module
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np

from benchmarks.reporting import print_table

GROUPS = ("spectra", "readers", "tasks", "logs", "networks", "window")
COLUMNS = ("Feature", "Ours, s", "Peer", "Peer, s", "Ratio", "Remark")


def main() -> None:
    seed = secrets.randbits(32)
    with TemporaryDirectory() as folder:
        os.environ["NAVDIAG_HOME"] = str(Path(folder, "home"))
        groups = (import_module(f"benchmarks.speed.{name}") for name in sys.argv[1:] or GROUPS)
        laps = (lap for group in groups for lap in group.laps(Path(folder), np.random.default_rng(seed)))
        print_table(f"Seed {seed}", COLUMNS, (lap.cells() for lap in laps))


if __name__ == "__main__":
    main()
