"""Measuring one file for all the points that it feeds, in as few passes as their settings allow."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import TYPE_CHECKING, cast

from engine.condition.assessment import Assessment
from engine.condition.limit import Limit
from engine.core.files import Revision
from engine.data.examples import Example
from engine.data.recording import open_recording
from engine.errors import InputError
from engine.figures.calendar import position_of
from engine.messages import Message, printable
from engine.model.model import Model
from engine.pipelines.pipeline import Source
from engine.progress import Progress
from engine.tasks.registry import get_pipeline, get_task
from engine.workspace.assets import channels, known_files, sources
from engine.workspace.assets.asset import Asset, Point, new_key
from engine.workspace.assets.belonging import points_fed_by
from engine.workspace.assets.known_files import Sighting
from engine.workspace.assets.readings import Measured, identity_of, setup_of
from engine.workspace.merging import Record
from engine.workspace.records import key_of
from engine.workspace.store import Store

if TYPE_CHECKING:  # importing it loads polars
    from engine.pipelines.tables.periods import Period
    from engine.pipelines.tables.source import TableSource

WHOLE_TABLE = "all"  # the name of the point of a table that names no devices
DATED_BY_FILE_TIME: str = Message(
    "Some files state no date in a manifest, in their names or in themselves. "
    "They are dated by when they were last changed, which copying can alter."
)


@dataclass(frozen=True)
class Feed:
    """One source, and the points that are yet to get it."""

    source: Source
    points: tuple[Point, ...]

    @property
    def path(self) -> Path:
        return self.source.path

    @property
    def files(self) -> list[Path]:
        return self.source.files

    @property
    def simulated(self) -> bool:
        return self.source.simulated


@dataclass(frozen=True)
class Lack:
    """A recording does not have a point's channel. That is an error, unless it is from before the point began."""

    error: InputError
    time_s: float


@dataclass
class FileResult:
    """What a source gave."""

    sighting: Sighting
    readings: dict[str, list[Measured]] = field(
        default_factory=dict
    )  # by the key of each point that is done with it
    new_points: list[Point] = field(
        default_factory=list
    )  # for devices or channels that the asset did not have
    left_out: list[str] = field(default_factory=list)  # channels in use that the user wants no point for
    lacks: dict[str, Lack] = field(
        default_factory=dict
    )  # by the key of each point whose channel is not in it
    errors: list[InputError] = field(default_factory=list)  # of the other points


@dataclass(frozen=True)
class Measurer:
    """It writes to no history, so it may work on many files at once."""

    store: Store
    asset: Asset
    models: Mapping[str | None, Model | None]  # by name
    is_news: Callable[[Point, str, Example], bool]  # given an identity
    finds_channels: bool = True  # whether a channel that no point reads gets one

    def measure(self, feed: Feed, progress: Progress) -> FileResult:
        revision, stamp = Revision.of(feed.path), known_files.stamp_of(feed.path)
        result = FileResult(Sighting(feed.source, stamp, known_files.digest_of(feed.path)))
        if isinstance(feed.source, Example):
            self._measure_recording(feed.source, feed.points, result, progress)
        else:
            self._measure_table(cast("TableSource", feed.source), feed.points, result, progress)
        revision.check()
        return result

    def _measure_recording(
        self, given: Example, points: Sequence[Point], result: FileResult, progress: Progress
    ) -> None:
        identity = identity_of(result.sighting.digest, given)
        examples: dict[str, Example] = {}
        for point in points:
            if not self.is_news(point, identity, given) or not _lists_channel(given, point):
                result.readings[point.key] = []
            else:
                stated = sources.stated_for(point, given)
                examples[point.key] = sources.example_for(
                    self.asset, point, given.path, stated, given.recorded_at
                )
        due = [point for point in points if point.key in examples]
        if self.finds_channels and (due or given.options.channel):
            for point in self._new_points(given, points[0], result):
                stated = sources.stated_for(point, given)
                examples[point.key] = sources.example_for(
                    self.asset, point, given.path, stated, given.recorded_at
                )
                due.append(point)
        for alike in _grouped(
            due, lambda point: (examples[point.key].edited(channel=None), point.limits, point.model)
        ):
            for point, row in self._assessed(alike, examples, result, progress):
                row, is_dated = self._placed(row, result)
                # A dead sensor writes the same bytes every time, and each of those files is news.
                own = (
                    identity
                    if row.measurements
                    else key_of(identity, row.recorded_at and position_of(row.recorded_at))
                )
                stated = sources.stated_for(point, given)
                measured = Measured(
                    row,
                    own,
                    result.sighting.digest,
                    setup_of(self.asset, point),
                    stated,
                    is_dated=is_dated,
                    source=given,
                )
                result.readings[point.key] = [measured]

    def _new_points(self, given: Example, sibling: Point, result: FileResult) -> list[Point]:
        points = points_fed_by(self.asset.points, given.path) or self.asset.points
        example = replace(given, options=given.options.filled_from(sibling.options))
        with suppress(InputError):  # it is reported when the file is measured
            for channel in channels.unread(get_task(self.asset.task), example, points):
                recording = open_recording(example.path, example.options)
                if channel in channels.names_in(recording, self.asset.removed_devices):
                    result.left_out.append(channel)
                else:
                    result.new_points.append(channels.point_beside(sibling, channel))
        return result.new_points

    def _assessed(
        self, points: Sequence[Point], examples: Mapping[str, Example], result: FileResult, progress: Progress
    ) -> Iterator[tuple[Point, Assessment]]:
        """The `points` differ only in their channels. Where they are most of the file, it is assessed in one pass."""
        pipeline, first = get_pipeline(self.asset.task), points[0]
        model, limits = self.models[first.model], self._limits(first)
        whole, rows = examples[first.key].edited(channel=None), {}
        # A model passes over channels that it does not know, unless they are named.
        if (
            len(points) > 1
            and not model
            and 2 * len(points) > len(open_recording(whole.path, whole.options).channels)
        ):
            rows = {row.channel: row for row in pipeline.assess(None, whole, limits, progress).rows}
        for point in points:
            try:
                # A flat channel is missing from those rows, as a spare input. Named, it is a lost signal.
                row = (
                    rows.get(point.channel)
                    or pipeline.assess(model, examples[point.key], limits, progress).rows[0]
                )
                if pipeline.task.has_contacts:
                    row = self._with_contacts_logged(row, examples[point.key], model, progress)
            except InputError as error:
                _note_failure(result, point, whole, error.about(whole.path))
            else:
                yield point, row

    def _with_contacts_logged(
        self, row: Assessment, example: Example, model: Model | None, progress: Progress
    ) -> Assessment:
        from engine.workspace.contacts.recordings import with_logged_contacts  # it loads the vessel task

        example = replace(example, asset=self.asset.name, simulated=self.asset.is_simulated)
        return with_logged_contacts(self.store, row, example.edited(channel=row.channel), model, progress)

    def _measure_table(
        self, given: "TableSource", points: Sequence[Point], result: FileResult, progress: Progress
    ) -> None:
        from engine.pipelines.tables.periods import assess_periods

        stated: Record = {
            "options": given.options.given(),
            "context": given.choices.given(),
            "start_s": None,
            "end_s": None,
        }
        taken = {*(point.channel or "" for point in self.asset.points), *self.asset.removed_devices}
        for alike in _grouped(
            points, lambda point: (point.options, point.context, point.limits, point.model)
        ):
            first = alike[0]
            source, model = sources.table_for(first, given), self.models[first.model]
            periods = assess_periods(get_task(self.asset.task), model, source, self._limits(first), progress)
            for device in dict.fromkeys(period.assessment.asset or "" for period in periods):
                if device not in taken:
                    taken.add(device)
                    point = replace(first, name=device or WHOLE_TABLE, channel=device or None, key=new_key())
                    alike.append(point)
                    result.new_points.append(point)
            for point in alike:
                setup = setup_of(self.asset, point)
                result.readings[point.key] = [
                    self._of_period(each, setup, stated, result)
                    for each in periods
                    if (each.assessment.asset or "") == (point.channel or "")
                ]

    def _of_period(self, period: "Period", setup: str, stated: Record, result: FileResult) -> Measured:
        row, is_dated = self._placed(period.assessment, result)
        measured = Measured(
            row, period.digest, result.sighting.digest, setup, stated, period.start, is_dated=is_dated
        )
        return replace(measured, from_s=measured.time_s - period.duration_s, layout=period.layout)

    def _limits(self, point: Point) -> list[Limit]:
        return [get_pipeline(self.asset.task).user_limit(key, levels) for key, levels in point.limits.items()]

    def _placed(self, row: Assessment, result: FileResult) -> tuple[Assessment, bool]:
        """With a time, and with its file as the workspace refers to it; and whether that time is a stated one."""
        path = result.sighting.source.path
        row = replace(row.without_figures(), file=printable(self.store.reference(path)))
        if time := row.recorded_at or sources.time_in_name(path):
            return replace(row, recorded_at=time), True
        return replace(
            row, recorded_at=sources.changed_at(path), notes=(*row.notes, DATED_BY_FILE_TIME)
        ), False


def _note_failure(result: FileResult, point: Point, example: Example, error: InputError) -> None:
    with suppress(InputError):
        recording = open_recording(example.path, example.options)
        if point.channel and not channels.names_in(recording, [point.channel]):
            time = sources.stated_or_in_header(example, example.options) or sources.changed_at(example.path)
            result.lacks[point.key] = Lack(error, position_of(time))
            return
    result.errors.append(error)


def _lists_channel(given: Example, point: Point) -> bool:
    """False if the source names one channel, and that is not the point's."""
    if given.options.channel in (None, point.channel) or point.channel is None:
        return True
    recording = open_recording(given.path, given.options.filled_from(point.options))
    listed = recording.channel(given.options.channel).name
    with suppress(InputError):  # the point's channel is in other files
        return listed == recording.channel(point.channel).name
    return False


def _grouped(points: Sequence[Point], settings: Callable[[Point], object]) -> list[list[Point]]:
    groups: list[tuple[object, list[Point]]] = []
    for point in points:
        wanted = settings(point)
        group = next((members for shared, members in groups if shared == wanted), None)
        if group is None:
            groups.append((wanted, [point]))
        else:
            group.append(point)
    return [members for _, members in groups]
