"""The commands of the Trend page. Whatever reads or writes the workspace is a `Job`."""

from dataclasses import replace
from datetime import datetime
from pathlib import Path

import numpy as np

from engine import api
from engine.api.assets import Workspace, store_of
from engine.api.trends import point_title
from engine.condition import wording
from engine.condition.history import BaselineChoice
from engine.condition.limit import amount
from engine.condition.measurement import Quantity
from engine.condition.note import Note
from engine.condition.trend.chart import Interval, calendar_chart, can_be_logarithmic, readings_grid
from engine.condition.trend.spectra import stacked_spectra
from engine.condition.trend.wording import onset_text, time_left_text
from engine.controllers.answer import Answer, condition_answer
from engine.controllers.asset_jobs import AssetJobs
from engine.controllers.job import Job, JobKind
from engine.controllers.trend_lines import Line, Overlay, read_overlay
from engine.figures.calendar import minute_text, second_text, time_at
from engine.figures.logarithmic import on_scale
from engine.figures.types import Axis, Chart, Grid, HeatMap
from engine.messages import Message, facts, printable, sentences
from engine.progress import Progress
from engine.workspace.assets.baseline_span import check_span
from engine.workspace.assets.judging import renewals_in
from engine.workspace.assets.views import Reading

BLANK_DISTANCE = 40  # pixels that a reading with no value is taken to lie above or below any place


class TrendController:
    def __init__(self, task: str, workspace: Workspace = None) -> None:
        self._task, self._workspace = task, workspace
        self.overlay = Overlay()
        self.with_neighbours = False  # it holds from the next `load`
        self.wants_logarithmic = False
        self.wanted_key: str | None = None  # None is the measurement that tells the story
        self.selected: int | None = None  # a reading's position in the chosen line

    # What is shown

    def load(self, name: str | None = None, point: str | None = None) -> Job[Overlay]:
        """With no `name`, whatever is shown is read again."""
        if name is None and self.overlay.asset:
            name, point = self.overlay.asset.asset.name, self.overlay.point
        wanted = self._task, name, point, self.with_neighbours, self._workspace
        return Job(lambda progress: read_overlay(*wanted, progress), self._take)

    def _take(self, overlay: Overlay) -> None:
        """The selected reading stays so, if it is still there."""
        old, new = self.overlay.line, overlay.line
        if old and new and self.selected is not None:
            (places,) = np.nonzero(new.history.numbers == old.history.numbers[self.selected])
            self.selected = int(places[0]) if len(places) else None
        else:
            self.selected = None
        self.overlay = overlay

    @property
    def quantities(self) -> list[Quantity]:
        """All that the chosen point has measured."""
        line = self.overlay.line
        return list(line.trend.quantities.values()) if line else []

    @property
    def quantity(self) -> Quantity | None:
        """The one on show."""
        if not (line := self.overlay.line):
            return None
        known = line.trend.quantities
        keys = (self.wanted_key, line.trend.leading_key, *known)
        return next((known[key] for key in keys if key and key in known), None)

    @property
    def can_be_logarithmic(self) -> bool:
        return self.quantity is not None and can_be_logarithmic(self.overlay.trends, self.quantity.key)

    def chart(self, view_s: Interval | None = None) -> Chart | None:
        """It is thinned to what a screen can show, so it is quick however long the histories are."""
        if self.quantity is None:
            return None
        overlay, is_logarithmic = self.overlay, self.wants_logarithmic and self.can_be_logarithmic
        return calendar_chart(
            overlay.trends, self.quantity, overlay.chosen, is_logarithmic=is_logarithmic, view_s=view_s
        )

    def spectra(self, view_s: Interval) -> Job[HeatMap | None]:
        line = self.overlay.line
        return Job(lambda _: stacked_spectra(line.trend, view_s) if line else None)

    def readings(self) -> Grid | None:
        """All of them, which the chart may have thinned."""
        return readings_grid(self.overlay.trends, self.quantity) if self.quantity else None

    @property
    def answer(self) -> Answer | None:
        """For the banner: how the chosen point is now."""
        summary, line = self.overlay.asset, self.overlay.line
        if summary is None:
            return None
        asset = summary.asset
        point = point_title(asset.point(self.overlay.point)) if line and summary.points[1:] else ""
        caution = Message("simulated") if asset.is_simulated else ""
        names = facts(asset.name, point, asset.place)
        if not (line and line.trend.latest):
            return Answer(
                wording.NO_READINGS, Message("Drop its recordings on this tab."), facts(caution, names)
            )
        last = minute_text(time_at(line.trend.times_s[-1]))
        return condition_answer(line.trend.latest.condition, facts(caution, last, names))

    @property
    def outlook(self) -> str:
        """Since when, and for how long yet."""
        latest = self.overlay.line.trend.latest if self.overlay.line else None
        return sentences(onset_text(latest), time_left_text(latest)) if latest else ""

    # One reading

    def nearest(self, x: float, y: float, scale: Axis, pixel: tuple[float, float]) -> tuple[int, int, float]:
        """The line and the reading that are nearest to a place on the chart, and their distance in pixels.

        `pixel` is the width and the height of one, on the chart's own scales.
        """
        assert self.quantity
        nearest = []
        for place, trend in enumerate(self.overlay.trends):
            rises = on_scale(scale, trend.values_of(self.quantity.key)) - on_scale(scale, np.array([y]))
            up = np.nan_to_num(
                rises / pixel[1], nan=BLANK_DISTANCE if place == self.overlay.chosen else np.inf
            )
            distances = np.hypot((trend.times_s - x) / pixel[0], up)
            nearest.append((place, int(distances.argmin()), float(distances.min())))
        return min(nearest, key=lambda each: (each[2], each[0] != self.overlay.chosen))

    def select(self, place: int, index: int) -> None:
        """The reading at `index` of the line at `place`, whose point becomes the chosen one."""
        overlay, history = self.overlay, self.overlay.lines[place].history
        if place != overlay.chosen:
            self.wanted_key = self.quantity.key if self.quantity else None
            owner = next(each for each in overlay.assets if each.asset.key == history.asset.key)
            self.overlay = replace(overlay, asset=owner, chosen=place, point=history.point.name)
        self.selected = int(np.clip(index, 0, len(history.times_s) - 1))

    def step(self, readings: int) -> None:
        """Select a later reading, or an earlier one. The first step goes to the last."""
        if line := self.overlay.line:
            index = len(line.trend.times_s) if self.selected is None else self.selected + readings
            self.select(self.overlay.chosen, index)

    def describe(self, place: int, index: int) -> str:
        """A reading's point, time, value and state."""
        trend = self.overlay.lines[place].trend
        value = trend.values_of(self.quantity.key)[index] if self.quantity else np.nan
        measured = amount(value, self.quantity.unit) if self.quantity and np.isfinite(value) else ""
        return facts(
            trend.name, second_text(trend.times_s[index]), measured, wording.state_text(trend.states[index])
        )

    def read_selected(self) -> Job[Reading]:
        assert self.selected is not None
        number, workspace = self._line.history.numbers[self.selected], self._workspace
        return Job(lambda _: api.reading(number, workspace=workspace))

    def describe_in_full(self, reading: Reading) -> str:
        """The selected one, with its findings and its file."""
        assert self.selected is not None
        brief, file = self.describe(self.overlay.chosen, self.selected), printable(reading.source.path.name)
        return facts(brief, wording.headline(reading.assessment.condition), file)

    # Changes to the asset

    def add_note(self, note: Note) -> Job[Note]:
        """Raises `InputError` if it has no text."""
        return AssetJobs(store_of(self._workspace)).note(self._line.history.asset, note)

    def withdraw_note(self, asset: str, note: Note) -> Job[None]:
        workspace = self._workspace
        return Job(lambda _: api.withdraw_note(asset, note.number, workspace=workspace), kind=JobKind.SAVING)

    def withdraw_selected(self) -> tuple[Job[None], Job[None]]:
        """The job that takes the selected reading out of its history, and the one that puts it back."""
        assert self.selected is not None
        history, workspace = self._line.history, self._workspace
        reading = history.asset, int(history.numbers[self.selected])
        return (
            Job(lambda _: api.withdraw_reading(*reading, workspace=workspace), kind=JobKind.SAVING),
            Job(lambda _: api.restore_reading(*reading, workspace=workspace), kind=JobKind.SAVING),
        )

    def set_baseline(self, span: tuple[datetime, datetime] | None, *, for_all_points: bool) -> Job[None]:
        """None goes back to the first readings. Raises `InputError` unless the span holds enough of one life."""
        history, workspace = self._line.history, self._workspace
        if span:
            check_span(span, history.times_s, renewals_in(history.notes))

        def write(_: Progress) -> None:
            asset = api.get_asset(history.asset, workspace=workspace)
            points = tuple(
                replace(point, baseline=BaselineChoice(point.baseline.count, span))
                if for_all_points or point.key == history.point.key
                else point
                for point in asset.points
            )
            api.save_asset(replace(asset, points=points), workspace=workspace)

        return Job(write, kind=JobKind.SAVING)

    def report(self, path: Path) -> Job[None]:
        assert self.overlay.asset
        asset, workspace = self.overlay.asset.asset, self._workspace
        return Job(
            lambda progress: api.report_asset(asset, path, workspace=workspace, progress=progress),
            kind=JobKind.SAVING,
        )

    @property
    def _line(self) -> Line:
        assert self.overlay.line
        return self.overlay.line
