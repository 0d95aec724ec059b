"""What the commands print. Results go to stdout; progress and notes go to stderr."""

import json
import math
import re
import signal
import sys
import threading
from collections.abc import Iterable, Iterator, Mapping
from contextlib import contextmanager
from pathlib import Path
from types import FrameType
from typing import TYPE_CHECKING

from engine.errors import InputError
from engine.messages import Message
from engine.progress import Progress

if TYPE_CHECKING:
    from engine.api import Alarm, Grid, Summary

WIDTH_IN_A_PIPE = 200  # characters, so that a table's rows are seldom wrapped
_CONTROL_CHARACTERS = re.compile(r"[\x00-\x08\x0b-\x1f\x7f-\x9f]")


def printable(text: str) -> str:
    """In the user's language, and without control characters: text from a file must not steer the terminal."""
    return _CONTROL_CHARACTERS.sub("�", str(text))


def say(text: str) -> None:
    """Print a result, on stdout."""
    print(printable(text))


def say_written(count: int, path: Path) -> None:
    say(
        Message.counted("Wrote {count:,} row to {path}.", "Wrote {count:,} rows to {path}.", count, path=path)
    )


def tell(text: str) -> None:
    """Print anything else, on stderr."""
    sys.stderr.write(printable(text) + "\n")  # in one piece, since several threads may


def tell_notes(notes: Iterable[str]) -> None:
    """Each different note once."""
    for note in dict.fromkeys(notes):
        tell(Message("Note: {note}", note=note))


def tell_alarm(alarm: "Alarm") -> None:
    """Scripts look for the first word, so it is the same in every language."""
    text, place = alarm.text, tuple(filter(None, [alarm.asset, *alarm.points[:1]]))
    if alarm.asset:
        text = Message("{place} ({state}): {alarm}", place=place, state=alarm.state.value, alarm=text)
    if alarm.clip:
        text = Message("{alarm} (clip: {clip})", alarm=text, clip=alarm.clip)
    tell(f"ALARM {alarm.time:%Y-%m-%d %H:%M:%S} {text}")


def tell_error(error: InputError) -> None:
    tell(f"navdiag: {error}")


def print_json(value: object) -> None:
    print(json.dumps(_without_nan(value), indent=2, default=str))


def _without_nan(value: object) -> object:
    """With null for NaN and the infinities, which JSON lacks."""
    if isinstance(value, Mapping):
        return {key: _without_nan(item) for key, item in value.items()}
    if isinstance(value, list | tuple):
        return [_without_nan(item) for item in value]
    return None if isinstance(value, float) and not math.isfinite(value) else value


def print_summary(summary: "Summary") -> None:
    for item in summary:
        if isinstance(item, str):
            say(item)
        else:
            _print_grid(item)


def _print_grid(grid: "Grid") -> None:
    from rich import box
    from rich.console import Console
    from rich.table import Table
    from rich.text import Text

    from engine.api import cell_text

    table = Table(box=box.SIMPLE_HEAD, pad_edge=False, show_edge=False)
    for index, heading in enumerate(grid.columns):
        is_text = any(isinstance(row[index], str) for row in grid.rows)
        table.add_column(Text(printable(heading)), justify="left" if is_text else "right", overflow="fold")
    for row in grid.rows:
        table.add_row(*(Text(printable(cell_text(cell))) for cell in row))
    console = Console(width=None if sys.stdout.isatty() else WIDTH_IN_A_PIPE)
    console.print(Text(f"\n{printable(grid.title)}", "bold"), table)


@contextmanager
def progress_bar(title: str) -> Iterator[Progress]:
    """A bar on a terminal, and nothing in a pipe. Leaving the block stops any thread that still works."""
    if not sys.stderr.isatty():
        with _cancelled_on_leaving(Progress()) as progress:
            yield progress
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
        bar = display.add_task(str(title), total=1)
        progress = Progress(
            lambda stage, share: display.update(bar, description=str(stage or title), completed=share)
        )
        with _cancelled_on_leaving(progress):
            yield progress


@contextmanager
def _cancelled_on_leaving(progress: Progress) -> Iterator[Progress]:
    """Ctrl+C cancels at once, because a pool waits for its threads before it lets the interrupt out."""

    def interrupt(number: int, frame: FrameType | None) -> None:
        progress.cancel()
        raise KeyboardInterrupt

    is_interruptible = (
        threading.current_thread() is threading.main_thread()
        and signal.getsignal(signal.SIGINT) is signal.default_int_handler
    )
    if is_interruptible:
        signal.signal(signal.SIGINT, interrupt)
    try:
        yield progress
    finally:
        progress.cancel()
        if is_interruptible:
            signal.signal(signal.SIGINT, signal.default_int_handler)
