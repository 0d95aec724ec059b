"""Judging each recording of one point from that point's past alone."""

from bisect import bisect_right
from collections import defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field, replace
from datetime import datetime

import numpy as np

from engine.condition.assessment import Assessment
from engine.condition.baseline import TITLE, Baseline, given_limits
from engine.condition.condition import Condition
from engine.condition.finding import Finding
from engine.condition.growth import time_left
from engine.condition.instrument import Watched
from engine.condition.limit import Origin
from engine.condition.outlook import TimeLeft
from engine.condition.persistence import RECOVERED_AFTER, Persistence
from engine.condition.state import State
from engine.errors import InputError
from engine.messages import Message, sentences

USUAL_BASELINE_COUNT = 12
# Speeds within this share of each other have one baseline. That of a further speed takes so many recordings.
SAME_SPEED = 0.08
FEWEST_AT_A_SPEED = 4


@dataclass(frozen=True)
class BaselineChoice:
    """Which recordings of a life are taken as healthy: the first `count`, or those of a span that lies in it."""

    count: int = USUAL_BASELINE_COUNT
    span: tuple[datetime, datetime] | None = None

    def __post_init__(self) -> None:
        if self.count < 1:
            raise InputError(Message("A baseline takes at least one recording."))


@dataclass
class _Regime:
    """The recordings of one life that can be compared: of one speed, one sample rate and one set of levels."""

    speed_hz: float | None
    kind: tuple[object, ...]
    healthy: list[Assessment] = field(default_factory=list)
    baseline: Baseline | None = None
    persistence: Persistence = field(default_factory=Persistence)
    # Each measurement's seconds and values, by its key.
    series: dict[str, list[tuple[float, float]]] = field(default_factory=lambda: defaultdict(list))


@dataclass
class _Life:
    number: int
    regimes: list[_Regime] = field(default_factory=list)
    learnt: int = 0  # recordings
    first_at: datetime | None = None
    onset_at: datetime | None = None  # of what is wrong now, or was until lately
    well_for: int = 0  # recordings running
    silent_since: datetime | None = None
    serious: list[Finding] = field(
        default_factory=list
    )  # of the last recording with a signal; stopping mends none
    standing: list[Finding] = field(
        default_factory=list
    )  # of the last recording that was held against a baseline


class HistoryJudge:
    """Follows one point. Each of `renewals`, such as the change of a bearing, begins a new life with a new baseline."""

    def __init__(
        self, watched: Watched | None, choice: BaselineChoice, renewals: Sequence[datetime] = ()
    ) -> None:
        self._watched, self._choice, self._renewals = watched, choice, sorted(renewals)
        self._life = _Life(0)

    def judge(self, measured: Assessment, *, look_ahead: bool = True) -> Assessment:
        """The next recording, with the findings, learnt limits, onset and time left that its past gives it.

        `measured` has a time, which is not before the last one's. It must not have been judged already. Only its time,
        condition, measurements, limits, spectrum and speed are read. Without `look_ahead` it gets no time left, which
        is much quicker.
        """
        when = measured.recorded_at
        assert when is not None
        if (number := bisect_right(self._renewals, when)) != self._life.number:
            self._life = _Life(number)
        life = self._life
        life.first_at = life.first_at or when
        if measured.state is State.NO_SIGNAL:  # it says nothing of the machine, for better or worse
            life.silent_since = life.silent_since or when
            carried = [_found_earlier(finding) for finding in life.serious]
            return replace(
                _with(measured, Condition.of(carried)),
                onset_at=life.onset_at if carried else life.silent_since,
            )
        life.silent_since = None

        regime = self._regime_of(measured)
        for key, value in measured.values.items():
            regime.series[key].append(((when - life.first_at).total_seconds(), value))
        row = measured
        if self._watched and self._watched.applies_to(measured.values):
            row = self._against_the_baseline(measured, when, regime, self._watched)
        began_at = regime.persistence.began_at or when
        left = _time_left(row, regime) if look_ahead else None
        life.serious = [
            each
            for each in row.condition.findings
            if each.state in (State.ALERT, State.DANGER) and self._watched
        ]
        return replace(row, onset_at=self._onset(row, began_at), time_left=left)

    def recall(self, past: Iterable[Assessment]) -> None:
        """Take up a history that was judged before, from its recordings as they were measured."""
        for measured in past:
            self.judge(measured, look_ahead=False)

    def _regime_of(self, row: Assessment) -> _Regime:
        """A recording of unknown speed is taken to be at the first."""
        levels = self._watched.levels_among(row.values) if self._watched else ()
        is_watched = bool(self._watched and self._watched.tolerances and self._watched.applies_to(row.values))
        kind = (
            levels,
            is_watched,
            round(row.spectrum.top_hz) if row.spectrum and (levels or is_watched) else None,
        )

        def distance(regime: _Regime) -> float:
            return abs(row.speed_hz / regime.speed_hz - 1) if row.speed_hz and regime.speed_hz else 0

        alike = [
            regime for regime in self._life.regimes if regime.kind == kind and distance(regime) <= SAME_SPEED
        ]
        if not alike:
            self._life.regimes.append(_Regime(row.speed_hz, kind))
        return min(alike, key=distance, default=self._life.regimes[-1])

    def _against_the_baseline(
        self, row: Assessment, when: datetime, regime: _Regime, watched: Watched
    ) -> Assessment:
        for each in self._life.regimes:
            if each.baseline is None and self._has_learnt_enough(each, when):
                each.baseline, each.healthy = Baseline.of(watched, each.healthy), []
        if regime.baseline is None:
            return self._with_no_baseline(row, when, regime)
        departures = list(regime.baseline.departures(row))
        findings = regime.persistence.findings_among(departures, when)
        is_unconfirmed = departures and not findings
        # No passing burst moves a measurement out of its usual range, so that is a finding at once.
        findings = self._life.standing = [*findings, *regime.baseline.ranges.departures(row.measurements)]
        unchecked = [
            Message("This recording differs from the baseline. That is a finding if the next ones do too.")
        ]
        row = replace(row, condition=row.condition.without_blind_spots())
        row = _with(row, Condition.of(findings, [TITLE], unchecked if is_unconfirmed else []))
        learnt = {**regime.baseline.limits_for(row), **regime.baseline.ranges.limits}
        row = replace(row, limits={**row.limits, **learnt, **given_limits(row)})
        return _with_cause_raised_to_the_levels_state(row, regime.baseline)

    def _with_no_baseline(self, row: Assessment, when: datetime, regime: _Regime) -> Assessment:
        """What was found at another speed stands, and so does a level that no change of speed accounts for."""
        standing = [_found_elsewhere(finding) for finding in self._life.standing]
        rough = self._baseline_of_the_nearest_speed(regime)
        departures = list(rough.departures(row)) if rough else []
        findings = standing + regime.persistence.findings_among(departures, when)
        remark = self._learn(row, when, regime, is_suspect=bool(standing or departures))
        return _with(row, Condition.of(findings, unchecked=[remark]))

    def _baseline_of_the_nearest_speed(self, regime: _Regime) -> Baseline | None:
        ratios = [
            (regime.speed_hz / other.speed_hz, other.baseline)
            for other in self._life.regimes
            if other.baseline and other.speed_hz and regime.speed_hz and other.kind == regime.kind
        ]
        if not ratios:
            return None
        ratio, baseline = min(ratios, key=lambda entry: abs(np.log(entry[0])))
        return baseline.allowing_for(ratio)

    def _span(self) -> tuple[datetime, datetime] | None:
        """The chosen span, if it belongs to this life."""
        span = self._choice.span
        return span if span and bisect_right(self._renewals, span[1]) == self._life.number else None

    def _is_past_the_baseline(self, when: datetime) -> bool:
        span = self._span()
        return when > span[1] if span else self._life.learnt >= self._choice.count

    def _has_learnt_enough(self, regime: _Regime, when: datetime) -> bool:
        """It takes `FEWEST_AT_A_SPEED` recordings, or fewer if the whole baseline that the user chose has fewer."""
        fewest = min(FEWEST_AT_A_SPEED, self._life.learnt or FEWEST_AT_A_SPEED)
        return self._is_past_the_baseline(when) and len(regime.healthy) >= fewest

    def _learn(self, row: Assessment, when: datetime, regime: _Regime, *, is_suspect: bool) -> Message:
        """Take the recording as healthy if it may be, and say why it has no baseline to be held against."""
        span = self._span()
        if span and when < span[0]:
            return Message("This recording is from before the baseline.")
        if not self._is_past_the_baseline(when):
            regime.healthy.append(row.without_figures())
            self._life.learnt += 1
            return Message("This recording is one of those from which the baseline is learnt.")
        if is_suspect or self._life.onset_at or row.condition.findings:
            return Message(
                "There is no baseline at this speed or sample rate, and none is learnt while something seems wrong."
            )
        regime.healthy.append(row.without_figures())
        return Message("There is no baseline at this speed or sample rate yet. It is being learnt.")

    def _onset(self, row: Assessment, began_at: datetime) -> datetime | None:
        """`began_at` is when the departures that it shows were first seen."""
        life = self._life
        if row.condition.findings:
            life.onset_at, life.well_for = min(life.onset_at or began_at, began_at), 0
            return life.onset_at
        if row.state is State.GOOD or not self._watched:
            life.well_for += 1
        if life.well_for >= RECOVERED_AFTER:
            life.onset_at = None
        return None


def _with(row: Assessment, added: Condition) -> Assessment:
    return replace(row, condition=Condition.joined([row.condition, added]))


def _found_earlier(finding: Finding) -> Finding:
    """For a recording with no signal."""
    evidence = Message("This was found when there was last a signal: {evidence}", evidence=finding.evidence)
    action = Message(
        "See to it before the machine runs again. If that is done, add a note that starts a new life."
    )
    return replace(finding, evidence=evidence, action=action, figures=(), span_s=None)


def _found_elsewhere(finding: Finding) -> Finding:
    """For a recording that cannot show whether it holds."""
    evidence = Message(
        "This was found at another speed or sample rate, and nothing shows that it is over: {evidence}",
        evidence=finding.evidence,
    )
    return replace(finding, evidence=evidence, figures=(), span_s=None)


def _with_cause_raised_to_the_levels_state(row: Assessment, baseline: Baseline) -> Assessment:
    """The weightiest cause explains the rise of the levels, and so takes their state if that is the worse."""
    cause = next((finding for finding in row.condition.findings if finding.names_cause), None)
    risen = next(
        (
            each
            for each in row.condition.findings
            if each.key in baseline.limits and row.limits[each.key].origin is Origin.BASELINE
        ),
        None,
    )
    if cause is None or risen is None or risen.state.severity() <= cause.state.severity():
        return row
    evidence = sentences(cause.evidence, risen.evidence)
    urgency = (
        Message("Act now: stop it, or take load off it.")
        if risen.state is State.DANGER
        else Message("Plan the work.")
    )
    raised = replace(
        cause,
        state=risen.state,
        evidence=evidence,
        action=sentences(urgency, cause.action),
        weight=risen.weight,
    )
    return _with(row, Condition.of([raised]))


def _time_left(row: Assessment, regime: _Regime) -> TimeLeft | None:
    """Until the first measurement reaches one of the danger levels that are in force."""
    values, forecasts = row.values, []
    for limit in row.limits.values():
        # Growth is fitted to amplitudes, which rise from above zero.
        can_grow = not (limit.is_floor or limit.floors or limit.quantity.unit.startswith("dB"))
        if (level := limit.level_of(State.DANGER)) and limit.key in values and can_grow:
            times_s, series = np.array(regime.series[limit.key]).T
            forecasts.append(time_left(limit.quantity, times_s, series, level))
    soonest = min(filter(None, forecasts), key=lambda each: each.median_s, default=None)
    if soonest and row.state is State.DANGER and soonest.lower_s > 0:
        return None  # the recording has outrun the trend
    return soonest
