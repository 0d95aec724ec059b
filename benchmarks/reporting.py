"""Where the real data is, and how results are printed."""

import sys
from collections.abc import Iterable, Sequence
from pathlib import Path


def real_data(task: str) -> Path:
    folder = Path(__file__).parents[2] / "shared" / "data" / task
    if not folder.is_dir():
        sys.exit(f"Skipped: the real data in {folder} is absent.")
    return folder


def print_table(title: str, columns: Sequence[str], rows: Iterable[Sequence[object]]) -> None:
    """As Markdown, ready for the docs. Rows are printed as they come."""
    print(f"\n{title}\n\n| {' | '.join(columns)} |\n|{'---|' * len(columns)}")
    for row in rows:
        print(f"| {' | '.join(map(str, row))} |", flush=True)
