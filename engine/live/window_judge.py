"""From a live signal's blocks to a model's verdicts and events, along the same path as `predict`."""

import numpy as np

from engine.core.settings import Settings
from engine.data.context import for_unit
from engine.data.quadrature import samples_at
from engine.data.writing import as_frame
from engine.errors import InputError
from engine.live.readings import Reading, place_of_channel
from engine.live.sources import SignalBlock, SignalSource
from engine.model.model import Model
from engine.pipelines.recordings.channel_judge import ChannelJudge, JudgedWindows, worst_of_each_window
from engine.pipelines.recordings.channels import NEEDS_COMPLEX, PAIRING_OPTION, Candidate, choose_channels
from engine.pipelines.recordings.results import verdict_columns
from engine.pipelines.recordings.stream import WindowStream
from engine.tasks.registry import get_task


class WindowJudge:
    """Judges one channel of a source or, if `channel` is None, all that hold the model's kind of signal."""

    def __init__(self, model: Model, source: SignalSource, context: Settings, channel: int | None) -> None:
        self.skipped = 0  # windows
        self._model, self._source, self._context = model, source, context
        self._offered = source.positions(channel, joins_iq=model.is_complex)
        self._unsuited = [at for at in self._offered if model.is_complex and not source.pair_at(at)]
        self._offered = [at for at in self._offered if at not in self._unsuited]
        if not self._offered:
            raise InputError(NEEDS_COMPLEX, source.name, option=PAIRING_OPTION)
        self._takes_all = channel is None
        self._task = get_task(model.task)
        self._states = self._task.states(model.roles)
        self._next_frame = 0
        self._window_frames = self._fresh_stream(self._offered[0]).length
        # The blocks of the first window, by which the channels are chosen.
        self._opening: list[np.ndarray] = []
        # These are by the position of the channel.
        self.judges: dict[int, ChannelJudge] = {}
        self._streams: dict[int, WindowStream] = {}
        self.latest_codes: dict[int, set[int]] = {}  # of the verdicts that the last block gave

    @property
    def not_judged(self) -> list[str]:
        """The channels of which the verdicts say nothing, as things stand."""
        names, judges = self._source.names, self.judges
        other_signals = [names[position] for position in self._offered if judges and position not in judges]
        unrated = [judge.name for judge in judges.values() if not judge.is_rated]
        other_signals += [names[position] for position in self._unsuited]
        return [*other_signals, *(self._source.left_out if self._takes_all else ()), *unrated]

    def push(self, block: SignalBlock) -> list[Reading]:
        """Judge the next block. After a gap the windows start anew, and those lost are counted."""
        if not (self.judges or self._opening):
            self._next_frame = block.first_frame
        elif block.first_frame != self._next_frame:
            self._skip_to(block.first_frame)
        samples, end_frame = block.samples, block.end_frame
        if not self.judges:
            self._opening.append(samples)
            if sum(map(len, self._opening)) < self._window_frames:
                self._next_frame = end_frame
                return []
            samples, self._opening = np.concatenate(self._opening), []
            self._next_frame = end_frame - len(samples)  # where the new streams start
            self._choose_channels(samples[: self._window_frames])
        self._next_frame, pairs = end_frame, self._source.pairs
        heard = [
            [
                judge.push(windows)
                for windows in self._streams[position].push(samples_at(samples, position, pairs))
            ]
            for position, judge in self.judges.items()
        ]
        if not heard[0]:
            return []
        joined = [*map(JudgedWindows.joined, heard)]
        self.latest_codes = {
            at: set(each.verdicts.codes.tolist()) for at, each in zip(self.judges, joined, strict=True)
        }
        return self._readings(joined)

    def finish(self, *, source_has_ended: bool) -> None:
        """The watch is over: because its source has ended, or because it was stopped."""
        for judge in self.judges.values():
            if source_has_ended:
                judge.finder.finish()
            else:
                judge.finder.interrupt()

    def _choose_channels(self, opening: np.ndarray) -> None:
        source, names = self._source, self._source.names
        candidates = [
            Candidate(names[position], source.unit_of(position), samples_at(opening, position, source.pairs))
            for position in self._offered
        ]
        for place, is_trained_sensor in choose_channels(self._task, self._model, candidates).items():
            position = self._offered[place]
            self.judges[position] = ChannelJudge(
                self._task, self._model, names[position], is_trained_sensor=is_trained_sensor
            )
            self._streams[position] = self._fresh_stream(position)

    def _skip_to(self, frame: int) -> None:
        front_end = self._model.front_end
        gap_s = (frame - self._next_frame) / self._source.sample_rate_hz
        self.skipped += round((gap_s + front_end.window_s - front_end.hop_s) / front_end.hop_s)
        self._next_frame, self._opening = frame, []
        self._streams = {position: self._fresh_stream(position) for position in self._streams}

    def _fresh_stream(self, position: int) -> WindowStream:
        context = for_unit(self._context, self._source.unit_of(position))
        rate_hz = self._source.sample_rate_hz
        start_s = self._source.time_s(self._next_frame)
        try:
            return WindowStream(self._model.front_end, rate_hz, context, start_s)
        except InputError as error:
            raise error.about(self._source.name) from None

    def _readings(self, heard: list[JudgedWindows]) -> list[Reading]:
        positions, judges = list(self.judges), list(self.judges.values())
        spans_s, verdicts, worst = worst_of_each_window(judges, heard)
        not_judged = tuple(self.not_judged)
        common: dict[str, str | None] = dict(self._source.identity)
        if not_judged:
            common["channels_not_judged"] = ";".join(not_judged)
        rows = as_frame(verdict_columns(spans_s, verdicts, self._states)).iter_rows(named=True)
        readings = []
        for row, position in zip(rows, worst, strict=True):
            columns = {"file": self._source.name, **row, "channel": judges[position].name, **common}
            place = place_of_channel(self._source, positions[position])
            readings.append(Reading(columns, place, not_judged))
        return readings
