"""The points of one asset on one signal. Each has its own machine, limits and model, and is judged by itself."""

from collections.abc import Callable, Mapping, Sequence
from concurrent.futures import Executor
from dataclasses import dataclass, replace

import numpy as np

from engine.data.quadrature import Pair, pairs_of_columns
from engine.live.readings import Judged, Place
from engine.live.signal_judge import SignalJudge
from engine.live.sources import SignalBlock, SignalSource
from engine.live.watch import Setup, Turns

SHORTEST_BLOCK_S = 0.05  # shorter ones are joined, since each costs every point a little


class _Part(SignalSource):
    """What one point sees of a source: its own channel, or its I and its Q, and then any tachometer."""

    def __init__(self, whole: SignalSource, positions: Sequence[int], pair: Pair | None, points: int) -> None:
        self.name, self.sample_rate_hz, self.can_wait = whole.name, whole.sample_rate_hz, whole.can_wait
        self.identity, self.shares_time_with = whole.identity, points - 1
        self.channels = tuple(whole.channels[position] for position in positions)
        self.units = {at: whole.units.get(position, "") for at, position in enumerate(positions)}
        self.pairs = pairs_of_columns(True, pair.centre_hz, pair.name) if pair else ()

    def read(self) -> None:
        """It only describes. The whole source is the one that is read."""


@dataclass
class _Point:
    name: str
    positions: list[int]  # of its `_Part` in the source
    judge: SignalJudge
    lag_frames: int  # from the start of the signal, until it joins in


class PointsJudge:
    """The points join in one after another during the first hop, so that they never all want the cores at once."""

    def __init__(
        self, source: SignalSource, setups: Mapping[str, Setup], turns: Turns, worker: Executor
    ) -> None:
        """`setups` are by the point's name. A channel that is no point's may be a tachometer."""
        self._rate_hz = source.sample_rate_hz
        taken = {part for setup in setups.values() for part in source.parts_of(setup.channel or 0)}
        spare = sorted(set(range(len(source.channels))) - taken)
        self._points = []
        count = turns.before + len(setups) + turns.after
        for turn, (name, setup) in enumerate(setups.items(), turns.before):
            positions = [*source.parts_of(setup.channel or 0), *spare]
            part = _Part(source, positions, source.pair_at(setup.channel or 0), count)
            own = part.positions(joins_iq=True)[0]
            judge = SignalJudge(part, replace(setup, channel=own), setup.context, worker)
            self._points.append(_Point(name, positions, judge, round(judge.hop_frames * turn / count)))
        self._gathered: list[SignalBlock] = []
        self._origin = self._end_frame = 0  # the frames at which the signal last began, and has arrived

    @property
    def skipped(self) -> int:
        return sum(point.judge.skipped for point in self._points)

    def push(self, block: SignalBlock) -> Judged:
        return self._take(block, SignalJudge.push)

    def pass_over(self, block: SignalBlock) -> Judged:
        return self._take(block, SignalJudge.pass_over)

    def poll(self) -> Judged:
        return Judged.joined([_of(point, point.judge.poll()) for point in self._points])

    def finish(self, *, source_has_ended: bool) -> Judged:
        rest = self._hand_out(SignalJudge.push)
        last = [_of(point, point.judge.finish(source_has_ended=source_has_ended)) for point in self._points]
        return Judged.joined([rest, *last])

    def _take(self, block: SignalBlock, hand: Callable[[SignalJudge, SignalBlock], Judged]) -> Judged:
        before_the_gap = Judged()
        if block.first_frame != self._end_frame:
            before_the_gap, self._origin = self._hand_out(hand), block.first_frame
        self._gathered.append(block)
        self._end_frame = block.end_frame
        is_enough = self._end_frame - self._gathered[0].first_frame >= SHORTEST_BLOCK_S * self._rate_hz
        return Judged.joined([before_the_gap, self._hand_out(hand)]) if is_enough else before_the_gap

    def _hand_out(self, hand: Callable[[SignalJudge, SignalBlock], Judged]) -> Judged:
        if not (blocks := self._gathered):
            return Judged()
        self._gathered, first_frame, results = [], blocks[0].first_frame, []
        by_channel = np.concatenate([block.samples for block in blocks]).T
        for point in self._points:
            unheard = max(0, self._origin + point.lag_frames - first_frame)
            if unheard < by_channel.shape[1]:
                own = SignalBlock(
                    by_channel[point.positions, unheard:].T, first_frame + unheard, blocks[-1].ends_at
                )
                results.append(_of(point, hand(point.judge, own)))
        return Judged.joined(results)


def _of(point: _Point, judged: Judged) -> Judged:
    """With the point as the place of everything."""
    place = Place(point=point.name)
    return Judged(
        [replace(reading, place=place) for reading in judged.readings],
        [replace(update, place=point.name) for update in judged.updates],
        [replace(reading, place=place) for reading in judged.conditions],
    )
