"""The usual range of a measurement that should stay as it is, such as a transmitter's power or frequency.

A model learns it from its healthy class, and a baseline from its recordings less any strays. The rules:

1. The range holds every good value, and a margin on each side on which a change is for the worse.
2. The margin grows with the spread of those values, and with how few they are. It is never under the least change
   that matters.
3. Past the margin is `watch`, and past three margins `alert`.
4. A value that is only the noise of the capture passes no limit.
5. If what every good recording had can no longer be measured, the signal has become another kind.
"""

from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace

import numpy as np

from engine.condition.finding import Finding
from engine.condition.limit import Limit, Origin
from engine.condition.measurement import Measurement, Quantity
from engine.condition.state import State
from engine.messages import Message

MARGIN_DEVIATIONS = 1.5
# Few values understate the spread, so the margin has this many deviations more, over their number.
FEW_VALUES = 8
ALERT_MARGINS = 3
KIND_KEY = "kind_of_signal"

# The lowest and the highest good value; the margin; and the share of the good recordings in which it was measured.
UsualRange = tuple[float, float, float, float]


@dataclass(frozen=True)
class Tolerance:
    """A measurement whose usual range is learnt. Its `worse_when` says on which side; with None, on both."""

    quantity: Quantity
    # In the quantity's unit; or else a function of one good recording's measurements, by key.
    least_change: float | Callable[[Mapping[str, float]], float]
    marks_the_kind: bool = False  # if it can no longer be measured, the signal has become another kind
    yields_to: tuple[str, ...] = ()  # the keys of measurements that say the same, more exactly

    def least_change_in(self, values: Mapping[str, float]) -> float:
        return self.least_change(values) if callable(self.least_change) else self.least_change


def usual_ranges(
    tolerances: Sequence[Tolerance], good: Sequence[Mapping[str, float]]
) -> dict[str, UsualRange]:
    """By key, of each measurement that any of the `good` recordings has. A transmitter may have several modes."""
    ranges = {}
    for tolerance in tolerances:
        key = tolerance.quantity.key
        if measured := [each for each in good if key in each]:
            values = np.array([each[key] for each in measured])
            spread = values.std(ddof=1) if len(values) > 1 else 0.0
            least = np.median([tolerance.least_change_in(each) for each in measured])
            margin = max(least, (MARGIN_DEVIATIONS + FEW_VALUES / len(values)) * spread)
            ranges[key] = float(values.min()), float(values.max()), float(margin), len(measured) / len(good)
    return ranges


@dataclass(frozen=True, eq=False)
class Usual:
    """Learnt ranges, as limits."""

    tolerances: Sequence[Tolerance]
    limits: Mapping[str, Limit]  # by key

    @classmethod
    def of(cls, tolerances: Sequence[Tolerance], ranges: Mapping[str, UsualRange], title: str) -> "Usual":
        """`title` says what they were learnt from."""
        learnt = [
            replace(each, marks_the_kind=each.marks_the_kind and ranges[each.quantity.key][-1] == 1)
            for each in tolerances
            if each.quantity.key in ranges
        ]
        return cls(
            learnt,
            {each.quantity.key: _limit(each.quantity, ranges[each.quantity.key], title) for each in learnt},
        )

    def departures(self, measurements: Sequence[Measurement]) -> Iterator[Finding]:
        by_key = {measurement.key: measurement for measurement in measurements}
        for tolerance in self.tolerances:
            limit, measured = self.limits[tolerance.quantity.key], by_key.get(tolerance.quantity.key)
            if measured is None and tolerance.marks_the_kind:
                yield _another_kind(limit)
            elif measured and not measured.is_in_noise and (finding := limit.finding_in(measured)):
                yield replace(finding, yields_to=tolerance.yields_to)


NOTHING_LEARNT = Usual((), {})


def _limit(quantity: Quantity, usual: UsualRange, title: str) -> Limit:
    lowest, highest, margin, _ = usual
    digits = 1 - int(np.floor(np.log10(margin)))  # enough to show a tenth of the margin
    ceilings = (round(highest + margin, digits), round(highest + ALERT_MARGINS * margin, digits), None)
    floors = (round(lowest - margin, digits), round(lowest - ALERT_MARGINS * margin, digits), None)
    if quantity.worse_when is None:
        return Limit(quantity, ceilings, Origin.BASELINE, title, floors)
    return Limit(quantity, floors if quantity.worse_when == "low" else ceilings, Origin.BASELINE, title)


def _another_kind(limit: Limit) -> Finding:
    evidence = Message(
        "{quantity} could be measured in {reference}, and no longer can.",
        quantity=limit.quantity.title,
        reference=limit.title,
    )
    action = Message("Check the drive and the mode. If they were changed on purpose, learn the signal anew.")
    return Finding(KIND_KEY, State.WATCH, Message("Another kind of signal"), evidence, action)
