"""The rate behind times that were printed, or stored, with too few digits."""

from dataclasses import dataclass

import numpy as np

SURVEYED_TIMES = 20_000  # enough to fix a line; a gap anywhere moves all the times after it
MOST_DIGITS = 15  # that a double holds
DIGITS_FROM_TIMES = 7  # significant digits of a rate that is measured
FINEST_SHARE = 0.01  # of the coarsest last digit, so that times near zero do not decide the line alone
ARITHMETIC_SHARE = 1e-3  # of a last digit: less than this is the error of floats, and no rounding


@dataclass(frozen=True)
class Line:
    """A steady rate that explains every time to within its last digit."""

    rate_hz: float
    last_digit_s: float  # of the most coarsely rounded time
    tolerance: float  # how far the true rate may be from `rate_hz`, relatively


def steady_line(positions: np.ndarray, times: np.ndarray, unit_s: float) -> Line | None:
    """The line through `times`, which are in units of `unit_s` seconds. None if rounding cannot explain them.

    Its rate is the roundest that the rounding allows. `positions` are the times' sample numbers.
    """
    if len(times) > SURVEYED_TIMES:  # at random, as even strides may fall in step with the rounding
        chosen = np.sort(np.random.default_rng(0).integers(len(times), size=SURVEYED_TIMES))
        chosen[[0, -1]] = 0, len(times) - 1
        positions, times = positions[chosen], times[chosen]
    last_digits_s = _last_digits(times) * unit_s
    times_s = (times - times[0]) * unit_s
    step_s, first_s = np.polyfit(positions, times_s, 1, w=last_digits_s.max() / last_digits_s)
    worst_error = np.abs((times_s - first_s - step_s * positions) / last_digits_s).max()
    if step_s <= 0 or worst_error > 1:
        return None
    rate_hz, last_digit_s = rounded(1 / step_s, DIGITS_FROM_TIMES), float(last_digits_s.max())
    if worst_error < ARITHMETIC_SHARE:
        return Line(rate_hz, last_digit_s, 0)
    candidates = (rounded(rate_hz, digits) for digits in range(1, DIGITS_FROM_TIMES))
    allowed = (hz for hz in candidates if _within_rounding(times_s - positions / hz, last_digits_s))
    return Line(next(allowed, rate_hz), last_digit_s, last_digit_s / float(np.ptp(times_s)))


def rounded(value: float, digits: int) -> float:
    """To so many significant digits."""
    return float(f"{value:.{digits}g}")


def digit_count(value: float, most: int) -> int:
    """The significant digits that `value` needs once it is rounded to `most` of them."""
    return next(digits for digits in range(1, most + 1) if rounded(value, digits) == rounded(value, most))


def _within_rounding(offsets_s: np.ndarray, last_digits_s: np.ndarray) -> bool:
    """Whether one starting time lies within half a last digit of all the offsets."""
    half_s = last_digits_s * (0.5 + ARITHMETIC_SHARE)
    return bool((offsets_s - half_s).max() <= (offsets_s + half_s).min())


def _last_digits(times: np.ndarray) -> np.ndarray:
    """What the last digit of each is worth, whether they have fixed decimals, fixed digits or single precision."""
    greatest = np.abs(times).max()
    decades = 10 ** np.floor(np.log10(np.maximum(np.abs(times), greatest * FINEST_SHARE**2)))
    is_single = greatest < np.finfo(np.float32).max and (times == times.astype(np.float32)).all()
    stored = float(np.spacing(np.float32(greatest) if is_single else greatest))
    top_decade = decades.max()
    digits = np.maximum(
        top_decade * _coarsest_unit(times / top_decade), decades * _coarsest_unit(times / decades)
    )
    return np.maximum(digits, max(2 * stored, digits.max() * FINEST_SHARE))


def _coarsest_unit(values: np.ndarray) -> float:
    """The greatest of 1, 0.1, 0.01 and so on of which all the values, which are below 10, are multiples."""
    for decimals in range(MOST_DIGITS):
        if np.abs(values - np.round(values, decimals)).max() < 10.0 ** (1 - MOST_DIGITS):
            return 10.0**-decimals
    return 10.0**-MOST_DIGITS
