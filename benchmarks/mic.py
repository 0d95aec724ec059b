"""The MIC matrix beside minepy's. The argument is a Python that has minepy."""

import subprocess
import sys
from pathlib import Path
from tempfile import TemporaryDirectory
from time import perf_counter

import numpy as np

from benchmarks.reporting import print_table
from engine.learners.mic import mic_matrix
from engine.progress import Progress


def measure(rows: int, width: int, folder: Path) -> list[object]:
    rng, files = np.random.default_rng(), [folder / "columns.npy", folder / "peer.npy"]
    columns = rng.standard_normal((rows, 1)) + rng.standard_normal((rows, width))
    np.save(files[0], columns)
    peer_s = float(subprocess.check_output([sys.argv[1], Path(__file__).with_name("minepy_peer.py"), *files]))
    mic_matrix(columns[:50], "dynamic", Progress())  # loads the compiled kernels
    started = perf_counter()
    ours = mic_matrix(columns, "dynamic", Progress())[np.triu_indices(width, 1)]
    ratio = peer_s / (perf_counter() - started)
    return [rows, width, f"{peer_s:.1f}", f"{ratio:.0f}", f"{np.abs(ours - np.load(files[1])).max():.0e}"]


if __name__ == "__main__":
    with TemporaryDirectory() as scratch:
        lines = (measure(*shape, Path(scratch)) for shape in ((1000, 12), (5000, 5)))
        print_table("MIC", ("Rows", "Columns", "minepy, s", "Times faster", "Largest difference"), lines)
