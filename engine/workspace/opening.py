"""Opening a file for the window: with the remembered choices, or as a preview of other ones."""

from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from pathlib import Path
from typing import TYPE_CHECKING

from engine.condition.wording import marked_name
from engine.core.formatting import quantity
from engine.data.discovery import is_manifest
from engine.data.formats.registry import TEXT, format_of
from engine.data.options import ImportOptions
from engine.data.outputs import is_model_file
from engine.data.provenance import is_simulated
from engine.data.recording import Recording
from engine.data.summary import Kind, open_file
from engine.errors import InputError
from engine.figures.types import Grid
from engine.messages import Message, facts
from engine.workspace.memory import import_choices

if TYPE_CHECKING:
    from engine.data.table import Log

PREVIEW_ROWS = 50
PREVIEW_COLUMNS = 200
PREVIEW_LINE_LENGTH = 400  # characters
# Opens a folder, a manifest or several files that are dropped on no task's tab.
TASK_FOR_COLLECTIONS = "bearing"
_RECORDING_CHOICES = ("sample_rate_hz", "channel", "iq", "centre_hz")
_SHEET_CHOICES = ("kind", "decimal", "header_row", "date_order")


@dataclass(frozen=True)
class Opened:
    """A recording or a table, and the choices that it was read with."""

    path: Path
    options: ImportOptions
    content: "Recording | Log"

    @property
    def recording(self) -> Recording | None:
        return self.content if isinstance(self.content, Recording) else None

    @property
    def table(self) -> "Log | None":
        return None if isinstance(self.content, Recording) else self.content

    @property
    def caption(self) -> str:
        """The file's name and its size."""
        name = self.path.name
        if is_simulated(self.path):
            name = marked_name(name, is_simulated=True)
        if not isinstance(self.content, Recording):
            return facts(
                name,
                Message.counted("{count:,} row", "{count:,} rows", self.content.frame.height),
                Message.counted("{count:,} column", "{count:,} columns", self.content.frame.width),
            )
        channel = self.content.channel(self.options.channel)
        rate_hz = channel.sample_rate_hz
        return facts(
            name,
            Message.counted("{count:,} channel", "{count:,} channels", len(self.content.whole_channels)),
            Message.counted("{count:,} sample", "{count:,} samples", channel.frames),
            quantity(rate_hz, "Hz", digits=8) if rate_hz else "",
            quantity(channel.frames / rate_hz, "s", digits=5) if rate_hz else "",
        )


@dataclass(frozen=True)
class Preview:
    """What the import dialog shows of a file."""

    caption: str
    choices: tuple[str, ...]  # the import options that matter for this file
    understood: ImportOptions
    raw: str = ""  # the first lines of a text file
    columns: tuple[str, ...] = ()  # those whose type can be chosen
    rows: Grid = Grid("", (), ())  # noqa: RUF009 - frozen
    notes: tuple[str, ...] = ()
    problem: str = ""


def open_as_remembered(path: Path) -> Opened:
    """Raises `ChoiceNeeded` for a recording whose sample rate is not known."""
    options = import_choices(path)
    opened = Opened(path, options, open_file(path, options))
    if opened.recording:
        opened.recording.rate_of(opened.recording.channel(options.channel))
    return opened


def preview(path: Path, options: ImportOptions, kind: Kind | None) -> Preview:
    """As much as can be shown of the file. What stops it from being read is the preview's `problem`.

    `kind` is what the file must be opened as, or None to leave that to the user.
    """
    result = Preview(path.name, _RECORDING_CHOICES, ImportOptions())
    try:
        if format_of(path) is TEXT:
            result = _sheet_preview(result, path, options)
        opened = Opened(path, options, open_file(path, options, kind))
        understood = opened.content.understood.changed(kind="recording" if opened.recording else "table")
        result = replace(result, caption=opened.caption, understood=understood, notes=opened.content.notes)
        if opened.table:
            choices = tuple(name for name in result.choices if name not in _RECORDING_CHOICES)
            result = replace(result, rows=_first_rows(opened.table), choices=choices)
        elif recording := opened.recording:
            channel = recording.whole_channel(options.channel)
            understood = understood.changed(channel=channel.name, sample_rate_hz=channel.sample_rate_hz)
            if channel.is_complex:
                understood = understood.changed(iq="yes", centre_hz=channel.centre_hz or None)
            result = replace(result, rows=_first_samples(recording), understood=understood)
            recording.rate_of(channel)
    except InputError as error:
        result = replace(result, problem=error.message)
    return replace(result, choices=tuple(name for name in result.choices if not (kind and name == "kind")))


def _sheet_preview(result: Preview, path: Path, options: ImportOptions) -> Preview:
    from engine.data.parquet import PARQUET
    from engine.data.sheet import WORKBOOKS, read_sheet
    from engine.data.table import Log

    suffix = path.suffix.lower()
    if suffix in PARQUET:
        choices: tuple[str, ...] = ("kind",)
    elif suffix in WORKBOOKS:
        choices = (*_SHEET_CHOICES, "sheet")
    else:
        choices = (*_SHEET_CHOICES, "encoding", "separator")
    result = replace(result, choices=(*result.choices, *choices))
    with suppress(InputError):  # the same problem is met, and reported, when the file is opened
        if suffix not in PARQUET:
            sheet = read_sheet(path, options)
            lines = (
                f"{number:3}  {' │ '.join(row)[:PREVIEW_LINE_LENGTH]}"
                for number, row in enumerate(sheet.head[:PREVIEW_ROWS], 1)
            )
            result = replace(result, raw="\n".join(lines), understood=sheet.understood)
        result = replace(result, columns=tuple(Log(path, options).names))
    return result


def _first_rows(table: "Log") -> Grid:
    names = table.frame.columns[:PREVIEW_COLUMNS]
    rows = range(min(PREVIEW_ROWS, table.frame.height))
    cells = tuple(tuple(table.cell(row, column) for column in range(len(names))) for row in rows)
    return Grid("", tuple(_heading(table, name) for name in names), cells)


def _heading(table: "Log", name: str) -> Message:
    """The column's name above its type."""
    return {
        "number": Message("{name}\nnumber", name=name),
        "text": Message("{name}\ntext", name=name),
        "time": Message("{name}\ntime", name=name),
    }[table.type_of(name)]


def _first_samples(recording: Recording) -> Grid:
    channels = recording.channels[:PREVIEW_COLUMNS]
    samples = [channel.read(0, PREVIEW_ROWS).tolist() for channel in channels]
    return Grid(
        "",
        tuple(f"{channel.name}\n{channel.unit}".strip() for channel in channels),
        tuple(zip(*samples, strict=False)),
    )


def is_model(path: Path) -> bool:
    return path.is_file() and is_model_file(path)


def task_for(paths: Sequence[Path], current: str | None, *, viewing: bool = False) -> str | None:
    """The task that should open these files: a model's own, else the current one; None for a single file.

    A user who is `viewing` signals has not asked for a task by opening several files.
    """
    for path in filter(is_model, paths):
        from engine.tasks.stored_models import load_model

        return load_model(path).task
    if current:
        return current
    first = paths[0]
    with suppress(InputError):
        if (len(paths) > 1 and not viewing) or first.is_dir() or is_manifest(first, import_choices(first)):
            return TASK_FOR_COLLECTIONS
    return None
