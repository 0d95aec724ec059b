"""The condition of each channel in one span of a live signal, by the same chain as `assess`."""

import math
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace

import numpy as np

from engine.condition import wording
from engine.condition.assessment import Assessment
from engine.condition.instrument import Observation, Reference, Span
from engine.core.settings import Settings
from engine.data.context import for_unit
from engine.data.quadrature import samples_at
from engine.errors import InputError
from engine.live.readings import Reading, place_of_channel
from engine.live.sources import SignalBlock, SignalSource
from engine.live.watch import Setup
from engine.pipelines.model_findings import usual_of
from engine.pipelines.recordings.channels import (
    Candidate,
    holds_another_signal,
    opening_frames,
    sort_channels,
    trained_sensors,
)
from engine.pipelines.recordings.results import TIME_DECIMALS
from engine.pipelines.recordings.spans import judge_span, limits_in_force
from engine.tasks.registry import get_task


@dataclass(frozen=True, eq=False)
class Round:
    """One span of all the judged channels."""

    frames: range
    is_whole: bool  # false for the short spans at the start of a signal that goes on
    rows: Mapping[int, Assessment]  # by the channel's position
    worst: int  # the position of the worst channel
    reading: Reading  # of that one


class SpanJudge:
    """Channels take their turns, so however many there are, they never take more than one core."""

    def __init__(self, source: SignalSource, setup: Setup, context: Settings) -> None:
        self._source, self._setup, self._context = source, setup, context
        self._task = get_task(setup.task_name)
        self._opening_frames = 0  # by which the channels were sorted
        # All three hold the positions of channels.
        self._to_judge: list[int] = []
        self._references: list[int] = []
        self._with_signal: set[int] = set()  # at any time so far

    def judge(self, blocks: Sequence[SignalBlock], frames: range, *, is_whole: bool) -> Round:
        """The `blocks` follow one another, and cover the `frames`."""
        source = self._source
        opening = frames[: opening_frames(source.sample_rate_hz)]
        if len(opening) > self._opening_frames:
            self._sort_channels(blocks, opening)
        references = tuple(
            Reference(
                source.names[at], source.unit_of(at), source.sample_rate_hz, self._samples(blocks, frames, at)
            )
            for at in self._references
        )
        rows = {}
        for at in self._to_judge:
            context = for_unit(self._context, source.unit_of(at))
            samples = self._samples(blocks, frames, at)
            span = Span(
                samples, source.sample_rate_hz, context, references, source.centre_of(at), source.unit_of(at)
            )
            rows[at] = self._assess(at, span)
        # A channel that has always been flat is a spare input. If all have, none is: the signal is lost.
        self._with_signal |= {at for at, row in rows.items() if row.measurements}
        rows = {at: row for at, row in rows.items() if at in self._with_signal} or rows
        worst = max(rows, key=lambda at: rows[at].condition.rank)
        reading = self._reading(frames, rows, worst)
        is_kept = is_whole and len(self._to_judge) == 1
        return Round(frames, is_whole, rows, worst, replace(reading, span=span) if is_kept else reading)

    def _sort_channels(self, blocks: Sequence[SignalBlock], opening: range) -> None:
        task, source, named = self._task, self._source, self._setup.channel
        offered = source.positions(joins_iq=task.takes_complex)
        candidates = [
            Candidate(source.names[at], source.unit_of(at), self._samples(blocks, opening, at))
            for at in offered
        ]
        if named is None:
            to_judge, references = sort_channels(task, self._setup.model, candidates)
            self._to_judge = [offered[at] for at in to_judge]
        else:
            references = [
                at
                for at, each in enumerate(candidates)
                if holds_another_signal(task, self._setup.model, each)
            ]
            self._to_judge = source.positions(named, joins_iq=task.takes_complex)
        self._references = [offered[at] for at in references if offered[at] not in self._to_judge]
        self._opening_frames = len(opening)

    def _assess(self, position: int, span: Span) -> Assessment:
        source, instrument = self._source, self._task.instrument
        model, names = self._setup.model, [source.names[at] for at in self._to_judge]
        is_trained_sensor = model and source.names[position] in trained_sensors(model, names)
        usual = usual_of(
            self._task, model if is_trained_sensor else None, is_complex=np.iscomplexobj(span.samples)
        )
        try:
            limits = limits_in_force(instrument, span.context, self._setup.limits)
            judged = judge_span(instrument, limits, span, start_s=0, usual=usual)
        except InputError as error:
            raise error.about(source.name) from None
        observed = judged.observation or Observation(())
        return Assessment(
            source.name,
            source.names[position],
            source.identity["asset"],
            None,
            judged.condition,
            observed.measurements,
            {**usual.limits, **limits},
            observed.figures,
            context=span.context,
            spectrum=observed.spectrum,
            speed_hz=observed.speed_hz,
        )

    def _reading(self, frames: range, rows: Mapping[int, Assessment], position: int) -> Reading:
        source, worst = self._source, rows[position]
        others = (
            source.names[at] for at in source.positions(joins_iq=self._task.takes_complex) if at not in rows
        )
        not_judged = (*others, *source.left_out) if self._setup.channel is None else ()
        values = {key: value for key, value in worst.values.items() if math.isfinite(value)}
        columns = {
            "file": source.name,
            "start_s": round(source.time_s(frames.start), TIME_DECIMALS),
            "end_s": round(source.time_s(frames.stop), TIME_DECIMALS),
            "channel": worst.channel,
            **source.identity,
            "state": worst.state.value,
            "findings": ";".join(worst.condition.keys) or None,
            **{quantity.key: values.get(quantity.key) for quantity in self._task.instrument.quantities},
            **({"channels_not_judged": ";".join(not_judged)} if not_judged else {}),
            "evidence": str(wording.sentence(worst.condition)),
            "action": str(wording.action(worst.condition)),
            "not_checked": str(wording.unchecked_text(worst.condition)) or None,
        }
        return Reading(columns, place_of_channel(source, position), not_judged, worst)

    def _samples(self, blocks: Sequence[SignalBlock], frames: range, position: int) -> np.ndarray:
        """Of one channel."""
        offset = blocks[0].first_frame
        samples = np.concatenate(
            [samples_at(block.samples, position, self._source.pairs) for block in blocks]
        )
        return samples[frames.start - offset : frames.stop - offset]
