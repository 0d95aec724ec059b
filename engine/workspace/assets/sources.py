"""A file with a point's settings filled in, ready to be assessed."""

from contextlib import suppress
from dataclasses import replace
from datetime import datetime
from pathlib import Path
from typing import TYPE_CHECKING

from engine.core.settings import Settings
from engine.data.context import StatedContext, layered, restored
from engine.data.examples import Example
from engine.data.options import ImportOptions
from engine.data.recording import open_recording
from engine.errors import InputError
from engine.figures.calendar import time_at
from engine.model.task import TaskKind
from engine.pipelines.pipeline import Source
from engine.pipelines.recordings.trends import stated_time
from engine.tasks.registry import get_task
from engine.workspace.assets.asset import Asset, Point
from engine.workspace.merging import Record

if TYPE_CHECKING:  # importing it loads polars
    from engine.pipelines.tables.source import TableSource

SPEED = "rpm"  # the one setting in which a file's own word overrules its point's, since it changes between recordings


def stated_for(point: Point, example: Example) -> Record:
    """What holds for this recording alone."""

    def own(settings: Settings) -> Record:
        return {name: value for name, value in settings.given().items() if point.adopted.get(name) != value}

    options = own(example.options.changed(channel=None))
    return {
        "options": options,
        "context": own(example.context),
        "start_s": example.start_s,
        "end_s": example.end_s,
    }


def example_for(
    asset: Asset, point: Point, path: Path, stated: Record, recorded_at: datetime | None
) -> Example:
    """Of the point's channel. It looks into the file, if that is there, for a speed."""
    kind = type(point.context)
    options = point.options.changed(**stated["options"], channel=point.channel)
    values = layered(kind, point.context.given(), stated["context"])
    if issubclass(kind, StatedContext) and SPEED in values and SPEED not in stated["context"]:
        with suppress(InputError):  # it is reported when the file is measured
            recording = open_recording(path, options)
            in_file = kind().missing_from(recording.stated_numbers, recording.channel(point.channel).name)
            values[SPEED] = in_file.get(SPEED, values[SPEED])
    return Example(
        path,
        str(path),
        options,
        kind.parse(values) if stated["context"] else restored(kind, values),
        start_s=stated["start_s"],
        end_s=stated["end_s"],
        asset=asset.name,
        recorded_at=recorded_at,
        simulated=asset.is_simulated,
    )


def table_for(point: Point, given: "TableSource") -> "TableSource":
    options, choices = given.options.filled_from(point.options), given.choices.filled_from(point.context)
    return replace(given.without_labels(), options=options, choices=choices)


def as_given(asset: Asset, path: Path, stated: Record, time_s: float) -> "Example | TableSource":
    """A reading's source with what was `stated` for it alone, as it first came."""
    options, task = ImportOptions.parse(stated["options"]), get_task(asset.task)
    if task.kind is not TaskKind.RECORDINGS:
        from engine.pipelines.tables.choices import TableChoices
        from engine.pipelines.tables.source import TableSource

        return TableSource(path, options, TableChoices.parse(stated["context"]))
    context, start_s, end_s = restored(task.context, stated["context"]), stated["start_s"], stated["end_s"]
    return Example(
        path, str(path), options, context, start_s=start_s, end_s=end_s, recorded_at=time_at(time_s)
    )


def of_reading(asset: Asset, point: Point, path: Path, stated: Record, time_s: float) -> Source:
    """What to assess to see a reading's evidence."""
    given = as_given(asset, path, stated, time_s)
    if isinstance(given, Example):
        return example_for(asset, point, path, stated, given.recorded_at)
    return table_for(point, given)


def stated_or_in_header(example: Example, options: ImportOptions) -> datetime | None:
    """The file is opened only if neither a manifest nor its name dates it."""
    if stated := stated_time(example, None):
        return stated
    with suppress(InputError):  # it is reported when the file is recorded
        return open_recording(example.path, example.options.filled_from(options)).started_at
    return None


def time_in_name(path: Path) -> datetime | None:
    return stated_time(Example(path, path.name), None)


def changed_at(path: Path) -> datetime:
    """The last resort for a recording's time."""
    with suppress(OSError):
        return datetime.fromtimestamp(path.stat().st_mtime)
    return datetime.now()
