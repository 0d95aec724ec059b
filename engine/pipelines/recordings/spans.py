"""The chain for one span of one channel: measurements, limits, findings. Files and live input both take it."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace

import numpy as np

from engine.condition.condition import Condition
from engine.condition.finding import Finding
from engine.condition.instrument import Instrument, Observation, Span
from engine.condition.limit import Limit, Origin
from engine.condition.state import State
from engine.condition.usual import NOTHING_LEARNT, Usual
from engine.core.settings import Settings
from engine.evaluation.verdicts import NO_SIGNAL
from engine.messages import Message
from engine.pipelines.recordings.dead_parts import dead_part_findings, has_signal_in_a_part
from engine.pipelines.recordings.diagnosis import runs
from engine.pipelines.recordings.stream import SEGMENTS, has_signal

LONGEST_SPAN_FRAMES = 1 << 23  # a longer span would take too much memory
# A span is checked for a lost signal in pieces of this length, or else of so many frames.
PIECE_S = 1.0
SHORTEST_PIECE_FRAMES = 256
BRIDGED_SHARE = 0.002  # of the samples, at most
FEWEST_FRAMES = 2 * SEGMENTS  # of which anything can be measured


@dataclass(frozen=True)
class JudgedSpan:
    span_s: tuple[float, float]
    observation: Observation | None  # None where there is no signal at all
    condition: Condition


def limits_in_force(instrument: Instrument, context: Settings, given: Sequence[Limit]) -> dict[str, Limit]:
    """By key. One that is `given` takes the place of the instrument's own."""
    return {limit.key: limit for limit in (*instrument.limits(context), *given)}


def span_frames(instrument: Instrument, context: Settings, sample_rate_hz: float) -> int:
    """The length of span that the instrument wants."""
    wanted = round(instrument.span_s(context) * sample_rate_hz)
    return min(max(wanted, SHORTEST_PIECE_FRAMES), LONGEST_SPAN_FRAMES)


def span_count(frames: int, wanted_frames: int) -> int:
    """Into how many equal spans a recording is cut."""
    return max(1, round(frames / wanted_frames))


def judge_span(
    instrument: Instrument,
    limits: Mapping[str, Limit],
    span: Span,
    start_s: float,
    usual: Usual = NOTHING_LEARNT,
) -> JudgedSpan:
    """`span` may have lost its signal in places. That is a finding, and each unbroken part is still judged.

    A model's `usual` ranges hold beside the `limits`, so that neither hides the other.
    """
    span_s = (start_s, start_s + len(span.samples) / span.sample_rate_hz)
    parts = _unbroken_parts(span)
    judged = [_judge_part(instrument, limits, usual, part, span_s) for part in parts]
    if len(parts) == 1 and parts[0] is span:
        return judged[0]
    lost = Condition.of([replace(_lost_signal(is_total=not parts), span_s=span_s)])
    worst = max(judged, key=lambda part: part.condition.rank, default=None)
    conditions = [lost, *(part.condition for part in judged)]
    return JudgedSpan(span_s, worst.observation if worst else None, Condition.joined(conditions))


def _judge_part(
    instrument: Instrument, limits: Mapping[str, Limit], usual: Usual, part: Span, span_s: tuple[float, float]
) -> JudgedSpan:
    with np.errstate(all="ignore"):
        observation = instrument.observe(part, limits)
    findings, compared_with = [*dead_part_findings(part.samples), *observation.findings], []
    for measurement in observation.measurements:
        if limit := limits.get(measurement.key):
            findings += filter(None, [limit.finding_in(measurement)])
            compared_with += [limit.title] if limit.origin is not Origin.RULE_OF_THUMB else []
    findings += usual.departures(observation.measurements)
    placed = [
        replace(finding, span_s=span_s, figures=finding.figures or observation.figures)
        for finding in findings
    ]
    unchecked = (*observation.unchecked, *_unused_limits(limits, observation))
    return JudgedSpan(span_s, observation, Condition.of(placed, compared_with, unchecked))


def _unbroken_parts(span: Span) -> list[Span]:
    """The span itself if it has a signal throughout; else its parts that have, the longest first.

    A few blank samples are bridged, so that they cost no more than their own time.
    """
    frames, is_blank = len(span.samples), ~np.isfinite(span.samples)
    if frames < FEWEST_FRAMES:
        return []
    if 0 < np.count_nonzero(is_blank) <= BRIDGED_SHARE * frames:
        known = np.flatnonzero(~is_blank)
        return _unbroken_parts(
            replace(span, samples=np.interp(np.arange(frames), known, span.samples[known]))
        )
    pieces = max(1, frames // max(round(PIECE_S * span.sample_rate_hz), SHORTEST_PIECE_FRAMES))
    length = frames // pieces
    cut = span.samples[: pieces * length].reshape(pieces, length)
    with_signal = has_signal_in_a_part(cut) if np.iscomplexobj(cut) else has_signal(cut)
    if with_signal.all() and not is_blank.any():
        return [span]

    def part(first: int, stop: int) -> Span:
        def of(samples: np.ndarray) -> np.ndarray:
            return samples[first * length * len(samples) // frames : stop * length * len(samples) // frames]

        references = tuple(replace(each, samples=of(each.samples)) for each in span.references)
        return replace(span, samples=of(span.samples), references=references)

    unbroken = [run for run in runs(with_signal) if with_signal[run[0]]]
    return [part(*run) for run in sorted(unbroken, key=lambda run: run[0] - run[1])]


def _lost_signal(*, is_total: bool) -> Finding:
    if is_total:
        evidence = Message("The signal is flat or blank, without even the noise of a working sensor.")
    else:
        evidence = Message("The signal is flat or blank for part of the time.")
    action = Message("Check the sensor, the cable and the channel.")
    return Finding(NO_SIGNAL, State.NO_SIGNAL, Message("Signal lost"), evidence, action, weight=is_total)


def _unused_limits(limits: Mapping[str, Limit], observation: Observation) -> list[str]:
    """A user's limit that could not be applied must not pass for one that was kept."""
    measured = {measurement.key for measurement in observation.measurements}
    return [
        Message(
            "Your limit on {quantity} was not checked, because that could not be measured.",
            quantity=limit.quantity.title,
        )
        for key, limit in limits.items()
        if limit.origin is Origin.USER and key not in measured
    ]
