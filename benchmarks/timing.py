"""Timing ours and a peer side by side."""

import subprocess
import sys
from collections.abc import Callable
from pathlib import Path
from time import perf_counter

BIN = Path(sys.executable).parent


def seconds(work: Callable[[], object]) -> float:
    started = perf_counter()
    work()
    return perf_counter() - started


def side_by_side(
    ours: Callable[[], object], peer: Callable[[], object], repeats: int = 3
) -> tuple[float, float]:
    """The best time of each. They take turns, so that a busy spell on the machine slows both."""
    rounds = [(seconds(ours), seconds(peer)) for _ in range(repeats)]
    return min(own for own, _ in rounds), min(other for _, other in rounds)


def process(*command: object) -> int:
    """Run a command, and return its peak memory in MB."""
    measure = "import resource, subprocess, sys; subprocess.run(sys.argv[1:], check=True, stdout=subprocess.DEVNULL); "
    measure += "print(resource.getrusage(resource.RUSAGE_CHILDREN).ru_maxrss >> 10)"
    return int(subprocess.check_output([sys.executable, "-S", "-c", measure, *map(str, command)]))
