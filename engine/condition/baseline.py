"""What a point was like while it was healthy, at one speed, and how far a recording has moved from that."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, replace

import numpy as np

from engine.condition.assessment import Assessment
from engine.condition.finding import Finding
from engine.condition.instrument import Watched
from engine.condition.limit import ACTIONS, Limit, Origin, amount
from engine.condition.measurement import BandLevels, Quantity
from engine.condition.state import State
from engine.condition.usual import Tolerance, Usual, UsualRange, usual_ranges
from engine.messages import Message

TITLE: str = Message("the baseline")
# A level is watched from 3 dB above its baseline, or from four deviations if that is more. Alert is at twice the
# baseline and danger at four times, or else these margins above the watch level.
LEAST_RISES_DB = 20 * np.log10([2**0.5, 2, 4])
WATCH_DEVIATIONS = 4.0
MARGINS_DB = (0.0, 2.0, 4.0)
# Beside a standard's limit, a change counts from a quarter of its watch level, as in ISO 20816.
STANDARD_SHARE = 0.25
# One level has risen like another if by this share of its factor, and by at least the second factor.
SAME_RISE = 0.7
NOTABLE_RISE = 1.2
# The spectrum is compared in so many bands. Running in moves them by up to 6 dB, so a change is three bands that have
# risen by 8 dB, or one by 20; and in either case by four deviations.
BANDS = 16
BROAD_CHANGE = (3, 8.0)
NARROW_CHANGE_DB = 20.0
FALLEN_SHARE = 1 / 3  # running in lowers the levels by up to half
# At a speed with no baseline, the nearest one's limits are raised by this, and with the square of a higher speed.
OTHER_SPEED_FACTOR = 2.0
SYMPTOM_GROWTH = 2.0  # over the most that it was in the baseline
DEVIATION_OVER_MEDIAN = (
    1.4826  # for normally distributed values: their deviation over their median absolute one
)
# A recording is left out of a usual range if it lies so many deviations, and so many least changes, from the median.
STRAY_DEVIATIONS, STRAY_CHANGES = 8.0, 2.0
SPECTRUM_KEY = "spectrum"


@dataclass(frozen=True, eq=False)
class Baseline:
    """Make one with `of`."""

    watched: Watched
    usual: dict[Quantity, float]  # the median of each level
    limits: dict[str, Limit]  # on those levels, by key
    most_of_symptoms: dict[str, float]  # by the key of the measurement
    bands_db: np.ndarray | None  # (2, BANDS): each band's median and deviation
    ranges: Usual  # of the tolerances
    is_for_another_speed: bool = False

    @classmethod
    def of(cls, watched: Watched, healthy: Sequence[Assessment]) -> "Baseline":
        """From recordings that were all made, and measured, alike."""
        values = [row.values for row in healthy]
        usual, limits = {}, {}
        for quantity in watched.levels_among(values[0]):
            median_db, deviation_db = _centre_and_spread(
                20 * np.log10([max(each[quantity.key], 1e-30) for each in values])
            )
            usual[quantity] = float(10 ** (median_db / 20))
            limits[quantity.key] = _learnt_limit(quantity, usual[quantity], float(deviation_db))
        most = {
            key: max(each.get(key, 0) for each in values)
            for key in (s.quantity.key for s in watched.symptoms)
        }
        spectra = [bands for row in healthy if (bands := _bands_db(row.spectrum)) is not None]
        # Where no level is watched, neither is the spectrum: a tone may move from band to band within its range.
        bands_db = np.array(_centre_and_spread(np.array(spectra))) if spectra and usual else None
        ranges: dict[str, UsualRange] = {}
        for tolerance in watched.tolerances:
            ranges |= usual_ranges([tolerance], _without_strays(tolerance, values))
        return cls(watched, usual, limits, most, bands_db, Usual.of(watched.tolerances, ranges, TITLE))

    def allowing_for(self, speed_ratio: float) -> "Baseline":
        """A lenient one for another speed, by which a recording may be too loud to be learnt as healthy there."""
        factor = OTHER_SPEED_FACTOR * max(1.0, speed_ratio) ** 2
        limits = {}
        for key, limit in self.limits.items():
            watch, alert, _ = (level and level * factor for level in limit.levels)
            limits[key] = replace(limit, levels=(watch, alert, None))
        return replace(self, limits=limits, bands_db=None, is_for_another_speed=True)

    def limits_for(self, row: Assessment) -> dict[str, Limit]:
        """The learnt limits. One has no danger level where a standard's or the user's sees the same rise."""
        values = row.values
        given = [
            limit
            for limit in given_limits(row).values()
            if limit.key in values and limit.level_of(State.DANGER)
        ]
        rises = {quantity.key: values[quantity.key] / usual for quantity, usual in self.usual.items()}
        greatest_rise_with_a_limit = max((rises.get(limit.key, 0) for limit in given), default=0)
        overlapping = self.watched.overlapping

        def is_seen(learnt: Limit) -> bool:
            if learnt.quantity in overlapping and any(limit.quantity in overlapping for limit in given):
                return True
            return greatest_rise_with_a_limit >= max(SAME_RISE * rises[learnt.key], NOTABLE_RISE)

        return {
            key: replace(limit, levels=(*limit.levels[:2], None)) if is_seen(limit) else limit
            for key, limit in self.limits.items()
        }

    def departures(self, row: Assessment) -> Iterator[Finding]:
        """Each respect in which the recording has moved. None is a finding until it has lasted."""
        values, given = row.values, given_limits(row)
        for limit in self.limits_for(row).values():
            if finding := self._of_level(limit, values[limit.key], given.get(limit.key)):
                yield finding
        for symptom in self.watched.symptoms:
            value, most = values.get(symptom.quantity.key, 0), self.most_of_symptoms[symptom.quantity.key]
            if value >= max(symptom.least, SYMPTOM_GROWTH * most):
                evidence = Message(
                    "{quantity} has grown to {value}, from at most {most} in the baseline.",
                    quantity=symptom.quantity.title,
                    value=amount(value, symptom.quantity.unit),
                    most=amount(most, symptom.quantity.unit),
                )
                yield replace(symptom.finding, evidence=evidence)
        yield from filter(None, [self._of_spectrum(row.spectrum), self._of_a_fall(values)])

    def _of_a_fall(self, values: Mapping[str, float]) -> Finding | None:
        """A baseline far above the signal would hide any rise."""
        shares = [values[quantity.key] / usual for quantity, usual in self.usual.items()]
        if not shares or max(shares) > FALLEN_SHARE or self.is_for_another_speed:
            return None
        evidence = Message(
            "Every level has fallen to {share:.0%} of its baseline, or less.", share=max(shares)
        )
        action = Message(
            "Check the sensor's mounting and scale. If the machine was mended, add a note that starts a new life."
        )
        return Finding("fallen", State.WATCH, Message("Far below the baseline"), evidence, action)

    def _of_level(self, learnt: Limit, value: float, given: Limit | None) -> Finding | None:
        """A `given` limit on it, of a standard or the user, says how bad it is. This then says only that it changed."""
        quantity, usual, state = learnt.quantity, self.usual[learnt.quantity], learnt.state_of(value)
        is_slight = (
            given
            and given.origin is Origin.STANDARD
            and value - usual < STANDARD_SHARE * (given.levels[0] or 0)
        )
        if state is State.GOOD or is_slight:
            return None
        state = State.WATCH if given else state
        evidence = Message(
            "{quantity} has risen to {value}, which is {times:.2g} times its baseline of {usual}.",
            quantity=quantity.title,
            value=amount(value, quantity.unit),
            times=value / usual,
            usual=amount(usual, quantity.unit),
        )
        return Finding(
            quantity.key,
            state,
            Message("{quantity} up", quantity=quantity.title),
            evidence,
            ACTIONS[state],
            weight=0 if given else value / usual,
        )

    def _of_spectrum(self, spectrum: BandLevels | None) -> Finding | None:
        bands_db = _bands_db(spectrum)
        if spectrum is None or bands_db is None or self.bands_db is None:
            return None
        usual_db, deviations_db = self.bands_db
        rises_db = np.where(bands_db - usual_db > WATCH_DEVIATIONS * deviations_db, bands_db - usual_db, 0)
        count, least_db = BROAD_CHANGE
        if (rises_db >= least_db).sum() < count and rises_db.max() < NARROW_CHANGE_DB:
            return None
        band, width_hz = int(rises_db.argmax()), spectrum.top_hz / BANDS
        evidence = Message(
            "The spectrum has risen above its baseline, "
            "most of all from {low_hz:,.0f} to {high_hz:,.0f} Hz, by {rise_db:.0f} dB.",
            low_hz=band * width_hz,
            high_hz=(band + 1) * width_hz,
            rise_db=rises_db[band],
        )
        title, says_more = Message("Change of spectrum"), tuple(self.limits)
        return Finding(SPECTRUM_KEY, State.WATCH, title, evidence, ACTIONS[State.WATCH], yields_to=says_more)


def given_limits(row: Assessment) -> dict[str, Limit]:
    """Those that a learnt one does not replace."""
    return {key: limit for key, limit in row.limits.items() if limit.origin in (Origin.USER, Origin.STANDARD)}


def _without_strays(
    tolerance: Tolerance, healthy: Sequence[Mapping[str, float]]
) -> Sequence[Mapping[str, float]]:
    """Nobody has vouched for each recording of a baseline, and one bad one must not widen its range."""
    key = tolerance.quantity.key
    measured = [each for each in healthy if key in each]
    of_other_kinds = [each for each in healthy if key not in each]
    if len(measured) <= 1 and of_other_kinds:
        return ()
    median, deviation = _centre_and_spread(np.array([each[key] for each in measured]))
    least_change = np.median([tolerance.least_change_in(each) for each in measured])
    reach = STRAY_DEVIATIONS * deviation + STRAY_CHANGES * least_change
    kept = [each for each in measured if abs(each[key] - median) <= reach]
    return kept + of_other_kinds if len(of_other_kinds) > 1 else kept


def _learnt_limit(quantity: Quantity, usual: float, deviation_db: float) -> Limit:
    rises_db = np.maximum(LEAST_RISES_DB, WATCH_DEVIATIONS * deviation_db + np.array(MARGINS_DB))
    watch, alert, danger = (float(f"{usual * 10 ** (rise_db / 20):.4g}") for rise_db in rises_db)
    return Limit(quantity, (watch, alert, danger), Origin.BASELINE, TITLE)


def _centre_and_spread(values: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Over the first axis, such that a few bursts move neither."""
    median = np.median(values, axis=0)
    return median, DEVIATION_OVER_MEDIAN * np.median(np.abs(values - median), axis=0)


def _bands_db(spectrum: BandLevels | None) -> np.ndarray | None:
    if spectrum is None or len(spectrum.levels_db) % BANDS:
        return None
    return 10 * np.log10(np.power(10, np.array(spectrum.levels_db) / 10).reshape(BANDS, -1).sum(axis=1))
