"""What the commands print. Results go to stdout; progress and notes go to stderr."""

import json
import math
import re
import sys
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from typing import TYPE_CHECKING, Any

from engine.progress import Progress

if TYPE_CHECKING:
    from engine.evaluation.metrics import Evaluation
    from engine.figures.types import Grid

_CONTROL = re.compile(r"[\x00-\x08\x0b-\x1f\x7f-\x9f]")


def plain(text: str) -> str:
    """Text from a file must not steer the terminal."""
    return _CONTROL.sub("�", text)


def say(text: str) -> None:
    print(plain(text))


def tell(text: str) -> None:
    print(plain(text), file=sys.stderr)


def tell_notes(notes: Iterable[str]) -> None:
    for note in dict.fromkeys(notes):
        tell(f"Note: {note}")


def print_json(value: Any) -> None:
    print(json.dumps(_without_nan(value), indent=2, default=str))


def _without_nan(value: Any) -> Any:
    if isinstance(value, dict):
        return {key: _without_nan(item) for key, item in value.items()}
    if isinstance(value, list | tuple):
        return [_without_nan(item) for item in value]
    return None if isinstance(value, float) and not math.isfinite(value) else value


def print_grid(grid: "Grid") -> None:
    from rich import box
    from rich.console import Console
    from rich.table import Table
    from rich.text import Text

    from engine.core.formatting import cell_text

    table = Table(box=box.SIMPLE_HEAD, pad_edge=False, show_edge=False)
    for index, name in enumerate(grid.columns):
        is_text = any(isinstance(row[index], str) for row in grid.rows)
        table.add_column(Text(plain(name)), justify="left" if is_text else "right", overflow="fold")
    for row in grid.rows:
        table.add_row(*(Text(plain(cell_text(cell))) for cell in row))
    console = Console(width=None if sys.stdout.isatty() else 200)
    console.print(Text(f"\n{plain(grid.title)}", "bold"), table)


def print_evaluation(evaluation: "Evaluation") -> None:
    from engine.evaluation.open_set import OpenSet
    from engine.figures import scores as presentation

    say(presentation.headline(evaluation))
    say(presentation.conditions(evaluation))
    if evaluation.measures:
        say(presentation.measures_text(evaluation))
    if evaluation.errors:
        print_grid(presentation.error_grid(evaluation.errors))
    for scores in evaluation.levels[-1:]:
        if scores.unit == "window" and scores.has_strangers and (rates := OpenSet.of(scores)):
            say(
                f"Against strangers, by {scores.unit}: {presentation.threshold_words(rates, scores.verdicts.threshold)}"
            )
    for scores in evaluation.levels[:1]:
        for grid in presentation.grids(scores):
            print_grid(grid)


@contextmanager
def progress_bar(title: str) -> Iterator[Progress]:
    """A bar on a terminal, and nothing in a pipe. Leaving the block stops any thread that still works."""
    if not sys.stderr.isatty():
        progress = Progress()
        try:
            yield progress
        finally:
            progress.cancel()
        return
    from rich import progress as bars
    from rich.console import Console

    columns = (
        bars.TextColumn("{task.description}", markup=False),
        bars.BarColumn(),
        bars.TaskProgressColumn(),
        bars.TimeRemainingColumn(),
    )
    with bars.Progress(*columns, console=Console(stderr=True), transient=True) as display:
        bar = display.add_task(title, total=1)
        progress = Progress(
            lambda stage, share: display.update(bar, description=stage or title, completed=share)
        )
        try:
            yield progress
        finally:
            progress.cancel()
