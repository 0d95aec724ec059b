"""A watch on a signal: each point is judged without a break, and adds a reading to its history now and then."""

import secrets
import time
from collections import defaultdict, deque
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from datetime import timedelta
from pathlib import Path
from typing import TYPE_CHECKING

import numpy as np

from engine.condition.assessment import Assessment
from engine.condition.condition import Condition
from engine.condition.instrument import Span
from engine.condition.state import State
from engine.errors import InputError
from engine.live.clips import Clip
from engine.live.monitor import Monitor
from engine.live.readings import Place, Reading
from engine.live.signs import measured_sign
from engine.live.sources import SignalSource, SimulatedSignal
from engine.live.updates import Moment, Origin, Update
from engine.live.watch import Setup, Turns, Watch
from engine.simulation.generator import Generator
from engine.tasks.registry import get_task
from engine.watches.device_inputs import device_for
from engine.watches.following import Follower, standing_in
from engine.watches.plans import AssetWatch, SourceKind
from engine.watches.running import STUCK_AFTER_S, RunningWatch, Surroundings
from engine.watches.schedule import ReadingSchedule
from engine.watches.views import PointDetail, Samples, WatchView
from engine.workspace.assets import kept_models, live_readings
from engine.workspace.assets.asset import Point
from engine.workspace.disk_budget import RECORDINGS

if TYPE_CHECKING:
    from engine.watches.passing_vessels import PassingVessels

MOST_UNSAVED = 20_000  # readings. After days of a full disk, the oldest give way.
RECORD_AGAIN_S = 10.0  # after the recording has failed


@dataclass
class _Due:
    """A reading on its way into the history."""

    point: Point
    assessment: Assessment
    moment: Moment
    span: Span | None  # until it has been written
    file: Path | None = None


class SignalWatch(RunningWatch):
    def __init__(
        self, watch: AssetWatch, surroundings: Surroundings, source: SignalSource, turns: Turns
    ) -> None:
        """The source's first channels are those of the asset's points, in their order."""
        super().__init__(watch, surroundings)
        asset, self._source = watch.asset, source
        models = {
            name: kept_models.load(self._store, asset.task, name)
            for name in {each.model for each in asset.points}
        }
        self._points = {point.name: point for point in asset.points}
        self._positions = dict(zip(self._points, source.positions(joins_iq=True), strict=False))
        setups = {
            point.name: Setup(
                models[point.model],
                asset.task,
                self._limits_of(point),
                self._positions[point.name],
                point.context,
            )
            for point in asset.points
        }
        wanted = Watch(
            task=asset.task,
            asset=watch.title,
            asset_key=asset.key,
            points=setups,
            turns=turns,
            clips=surroundings.clips,
            on_condition=self._hear,
            on_alarm=surroundings.on_alarm,
            on_alarm_change=lambda alarm: surroundings.outbox.post([alarm]),
        )
        self.monitor = Monitor(source, wanted, surroundings.equipment)
        self.annunciator, self._follower = self.monitor.annunciator, Follower(self.monitor)
        # Both are by the point's name. What its history adds is its baseline, and what has departed from that.
        self._schedules: dict[str, ReadingSchedule] = defaultdict(ReadingSchedule)
        self._by_history: dict[str, Assessment] = {}
        # The last of each point is repeated with every span, or an alarm could clear only with the next reading.
        self._history_updates: dict[str, Update] = {}
        self._judged_at = time.monotonic()  # or interrupted
        self._lost_at_s = -1.0  # of the latest interruption, on the source's clock
        self._due: deque[_Due] = deque(maxlen=MOST_UNSAVED)
        self._folder, self._may_record_at = self._store.folder / RECORDINGS / asset.key, 0.0
        self._contacts: PassingVessels | None = None
        if get_task(asset.task).has_contacts:
            from engine.watches import passing_vessels  # it loads the vessel task

            self._contacts = passing_vessels.PassingVessels(self._store, asset, self.monitor, setups)

    @property
    def error(self) -> BaseException | None:
        return self.monitor.error or super().error

    @property
    def is_stuck(self) -> bool:
        """Also when samples come, and no span is judged."""
        longest_span_s = max(
            get_task(self.asset.task).instrument.span_s(each.context) for each in self._points.values()
        )
        return super().is_stuck or time.monotonic() - self._judged_at > STUCK_AFTER_S + longest_span_s

    def follow(self, watch: AssetWatch) -> None:
        super().follow(watch)
        if generator := self._source.generator:
            generator.state = watch.plan.simulated_state or generator.states[0]

    def stop(self) -> None:
        self._stopping.set()  # so that no alarm asks for a clip of a monitor that has stopped
        self.monitor.stop()
        super().stop()

    def view(self) -> WatchView:
        follower, monitor = self._follower, self.monitor
        if trouble := follower.trouble:
            follower.forget_the_latest()
        return WatchView(
            self.asset.key,
            tuple(follower.point_view(name, name) for name in self._points),
            trouble,
            follower.remarks,
            self._readings_added,
            monitor.skipped + monitor.overflows,
            monitor.status.longest_delay_s,
        )

    def detail(self, point: str, known_revision: str) -> PointDetail | None:
        return self._follower.detail(point, self._position_of(point), known_revision)

    def samples(self, point: str, origin: str, since_frame: int) -> Samples | None:
        return self._follower.samples(self._position_of(point), origin, since_frame)

    def _position_of(self, point: str) -> int:
        return self._positions.get(point, next(iter(self._positions.values())))

    def _will_report(self, origin: Origin, place: str) -> bool:
        point = self._points.get(place)
        return (
            point is not None
            and origin is not Origin.PACE
            and (origin is not Origin.MODEL or bool(point.model))
        )

    def _begin(self) -> None:
        self._keep_recording()
        self.monitor.start()

    def _hear(self, reading: Reading) -> None:
        """On the monitor's thread."""
        name, measured = reading.place.point, replace(standing_in(reading), asset=self.asset.name)
        if self._contacts:
            measured = self._contacts.added_to(name, measured)
        shown = measured
        if past := self._by_history.get(name):
            condition = Condition.joined([measured.condition, past.condition])
            shown = replace(measured, condition=condition, limits={**past.limits, **measured.limits})
        self._follower.hear(name, shown)
        self._judged_at = time.monotonic()
        self._surroundings.on_condition(name, shown)
        if reading.moment and (update := self._history_updates.get(name)):
            self.annunciator.hear(replace(update, moment=reading.moment))
        # A span that was still being judged when the source was lost must not undo that in the history.
        if reading.span and reading.moment and reading.moment.time_s > self._lost_at_s:
            self._offer(_Due(self._points[name], measured.without_figures(), reading.moment, reading.span))

    def _offer(self, due: _Due) -> None:
        interval_s = 60 * self.watch.plan.settings.reading_every_min
        if self._schedules[due.point.name].is_due(due.assessment.condition, due.moment.time_s, interval_s):
            self._due.append(due)

    def _do_chores(self) -> None:
        self._follower.advance()
        self._note_interruption()
        if self._contacts:
            self._contacts.listen(is_last=self._stopping.is_set())
        if not self._stopping.is_set():
            self._keep_recording()
        for due in list(self._due):
            self._write_span(due)
        while self._due:
            self._add_to_history(self._due[0])
            self._due.popleft()
        if self._contacts:
            self._contacts.save()

    def _note_interruption(self) -> None:
        """The history must not go on saying `good` while the cable is out."""
        trouble, archive = self._follower.trouble, self.monitor.archive
        if trouble and archive:
            self._follower.forget_the_latest()
            self._judged_at = time.monotonic()
            frame = archive.ring.end
            self._lost_at_s, at = frame / self._source.sample_rate_hz, self._source.clock_at(frame)
            # A second after the last sample, so that it comes after that sample's reading.
            moment = Moment(self._lost_at_s + 1, at and at + timedelta(seconds=1), frame)
            for point in self._points.values():
                lost = Assessment("", point.channel, self.asset.name, moment.at, Condition.of([trouble]))
                self._offer(_Due(point, replace(lost, context=point.context), moment, None))

    def _keep_recording(self) -> None:
        wanted, now = self.watch.plan.settings.record, time.monotonic()
        if self.monitor.recording != wanted and (now >= self._may_record_at or not wanted):
            self._may_record_at = now + RECORD_AGAIN_S
            self.monitor.record_to(self._folder / "all" if wanted else None)

    def _write_span(self, due: _Due) -> None:
        """So that the reading's evidence can be seen later. On a full disk the reading does without."""
        span, due.span = due.span, None
        if span is None or not due.assessment.measurements:
            return
        started_at = due.moment.or_now - timedelta(seconds=len(span.samples) / span.sample_rate_hz)
        unit = self._source.unit_of(self._position_of(due.point.name))
        clip = Clip.of_span(span, due.point.channel, unit, started_at)
        with suppress(InputError):
            clip.write(path := clip.path_in(self._folder))
            due.file = path

    def _add_to_history(self, due: _Due) -> None:
        judged = live_readings.append(self._store, self.asset, due.point, due.assessment, due.file)
        if judged is None:
            return
        self._readings_added += 1
        if due.assessment.state is State.NO_SIGNAL or self._stopping.is_set():
            return
        measured = {finding.key: finding.state for finding in due.assessment.condition.findings}
        added = [
            finding for finding in judged.condition.findings if measured.get(finding.key) is not finding.state
        ]
        own = due.assessment.condition
        condition = Condition.of(
            added,
            (title for title in judged.condition.compared_with if title not in own.compared_with),
            (text for text in judged.condition.unchecked if text not in own.unchecked),
        )
        self._by_history[due.point.name] = replace(judged, condition=condition)
        signs = tuple(measured_sign(finding, Place()) for finding in added)
        self.annunciator.hear(update := Update(Origin.HISTORY, due.point.name, due.moment, signs, judged))
        unseen = tuple(replace(sign, is_seen=False) for sign in signs)
        self._history_updates[due.point.name] = replace(update, signs=unseen)


def open_signal(watch: AssetWatch) -> SignalSource:
    """The source of a watch on a device or on a simulator. It need not be plugged in."""
    asset, plan = watch.asset, watch.plan
    if plan.kind is SourceKind.SIMULATOR:
        return SimulatedSignal(simulator_of(asset.task))
    return device_for(asset.points, plan)


def turns_of(watch: AssetWatch, among: Sequence[AssetWatch]) -> Turns:
    """Among the watches on its device."""
    sharing = [each for each in among if each.plan.device == watch.plan.device and not each.plan.is_paused]
    before = sum(len(each.asset.points) for each in sharing if each.asset.key < watch.asset.key)
    return Turns(before, sum(len(each.asset.points) for each in sharing if each.asset.key > watch.asset.key))


def simulator_of(task_name: str) -> Generator:
    """Of one and the same machine at every start, so that its history makes sense."""
    simulator = get_task(task_name).simulation.generator
    generator = simulator(simulator.states[0], 0)
    assert isinstance(generator, Generator)
    generator.rng = np.random.default_rng(secrets.randbits(32))
    return generator
