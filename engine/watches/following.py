"""Keeping what a monitor has lately found, for the window to show. A watch and a trial both do."""

import secrets
import threading
from collections import defaultdict
from dataclasses import replace

from engine.condition.assessment import Assessment
from engine.condition.condition import Condition
from engine.condition.finding import Finding
from engine.condition.state import State
from engine.condition.trend.trend import telling_measurement
from engine.figures.calendar import position_of
from engine.figures.types import Figure
from engine.live.log_judge import LogJudge
from engine.live.monitor import Monitor
from engine.live.readings import Reading
from engine.live.running_lines import RunningLines
from engine.live.sources import SignalSource
from engine.live.watch import MonitorState
from engine.messages import Message
from engine.tasks.network.figures.counters import counter_figures
from engine.tasks.registry import get_task
from engine.watches.recent import Recent
from engine.watches.views import PointDetail, PointView, Samples, no_verdict

SHOWN_S = 20.0  # of a signal, for a console that has just turned to it
MOST_SHOWN_FRAMES = 1 << 23  # at a radio's rate, those seconds would be too much to send


def shown_frames(sample_rate_hz: float) -> int:
    return min(round(SHOWN_S * sample_rate_hz), MOST_SHOWN_FRAMES)


class Follower:
    """Call `hear` with each of the monitor's conditions, and `advance` about once a second. Any thread may."""

    def __init__(self, monitor: Monitor) -> None:
        self._monitor, self._task = monitor, get_task(monitor.watch.task_name)
        self._origin, self._lock = secrets.token_hex(4), threading.RLock()
        # All are by the place's name. The count is of its changes.
        self._latest: dict[str, Assessment] = {}
        self._counts: dict[str, int] = defaultdict(int)
        self._recent: dict[str, Recent] = defaultdict(Recent)
        self._lines: dict[int, RunningLines] = {}  # by the channel's position

    @property
    def places(self) -> list[str]:
        with self._lock:
            return list(self._latest)

    @property
    def worst_place(self) -> str:
        with self._lock:
            return max(self._latest, key=lambda place: self._latest[place].state.severity(), default="")

    @property
    def trouble(self) -> Finding | None:
        """Why there is no current verdict."""
        status = self._monitor.status
        if unreadable := self._monitor.unreadable:
            return no_verdict(
                Message("Rows not judged"), unreadable, Message("Check the program that writes the log.")
            )
        title = Message("Source lost") if status.state is MonitorState.LOST else Message("Source stalled")
        action = Message("Check it and its connection. The watch goes on as soon as it is back.")
        return no_verdict(title, Message("{fault}.", fault=status.fault), action) if status.fault else None

    @property
    def remarks(self) -> tuple[str, ...]:
        skipped, overflows = self._monitor.skipped, self._monitor.overflows
        texts = (
            Message.counted("{count:,} skipped", "{count:,} skipped", skipped),
            Message.counted("samples dropped {count:,} time", "samples dropped {count:,} times", overflows),
        )
        return tuple(text for text, count in zip(texts, (skipped, overflows), strict=True) if count)

    def hear(self, place: str, assessment: Assessment) -> None:
        """The assessment has its time, and its figures."""
        assert assessment.recorded_at
        with self._lock:
            self._latest[place] = assessment
            self._counts[place] += 1
            self._recent[place].add(position_of(assessment.recorded_at), assessment.state, assessment.values)

    def forget_the_latest(self) -> None:
        """After an interruption, calm verdicts and numbers would pass for current ones. A fault is not mended by it."""
        with self._lock:
            for place, latest in list(self._latest.items()):
                faults = [each for each in latest.condition.findings if each.state is not State.NO_SIGNAL]
                if not faults:
                    del self._latest[place]
                elif latest.measurements:
                    self._latest[place] = replace(
                        latest, condition=Condition.of(faults), measurements=(), figures=()
                    )
                    self._counts[place] += 1

    def advance(self) -> None:
        monitor, lines_of = self._monitor, self._task.running_lines
        if lines_of and monitor.archive and isinstance(monitor.source, SignalSource):
            for position in range(len(monitor.source.channels)):
                lines = self._lines.get(position) or RunningLines(lines_of, monitor.source.sample_rate_hz)
                lines.advance(monitor.archive.ring, position)
                self._lines[position] = lines

    def point_view(self, place: str, name: str) -> PointView:
        with self._lock:
            if self.trouble:  # at once, and also what was still being judged when the source was lost
                self.forget_the_latest()
            return view_of(name, self._latest.get(place))

    def detail(self, place: str, position: int, known_revision: str) -> PointDetail | None:
        """`position` is that of the place's channel, on a signal."""
        lines = self._lines.get(position)
        with self._lock:
            latest = self._latest.get(place)
            revision = f"{self._origin} {place} {bool(latest)} {self._counts[place]} {lines and lines.count}"
            if revision == known_revision:
                return None
            course = self._recent[place].course()
        figures: list[Figure] = [lines.figure()] if lines and lines.count else []
        judge = self._monitor.judge
        if isinstance(judge, LogJudge) and (batch := judge.latest_of.get(place)):
            figures += counter_figures(*batch.rounds_of(place), list(latest.limits) if latest else [])
        elif latest:
            figures += figures_of(latest)
        return PointDetail(revision, latest and latest.without_figures(), tuple(figures), course)

    def samples(self, position: int, origin: str, since_frame: int) -> Samples | None:
        archive, source = self._monitor.archive, self._monitor.source
        if archive is None or not isinstance(source, SignalSource):
            return None
        own_origin, end = f"{self._origin} {position}", archive.ring.end
        start = max(since_frame if origin == own_origin else 0, end - shown_frames(source.sample_rate_hz))
        values = archive.ring.read(start, end, position)
        return Samples(own_origin, source.sample_rate_hz, end, values, source.centre_of(position))


def standing_in(reading: Reading) -> Assessment:
    """The reading's assessment with all that stands, and with a time even where the source has no clock."""
    assert reading.assessment
    assert reading.standing
    assert reading.moment
    return replace(reading.assessment, condition=reading.standing, recorded_at=reading.moment.or_now)


def view_of(name: str, latest: Assessment | None) -> PointView:
    if latest is None:
        return PointView(name)
    return PointView(name, latest.without_figures().condition, telling_measurement(latest))


def figures_of(assessment: Assessment) -> list[Figure]:
    """One of each title, and that of a finding if there is one, since it marks the evidence."""
    of_findings = (figure for finding in assessment.condition.findings for figure in finding.figures)
    by_title: dict[str, Figure] = {}
    for figure in (*of_findings, *assessment.figures):
        by_title.setdefault(getattr(figure.title, "template", figure.title), figure)
    return list(by_title.values())
