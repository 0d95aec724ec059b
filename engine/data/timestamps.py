"""Numbers that stand for dates and times of day."""

from datetime import datetime, timedelta

import numpy as np

from engine.data.rounded_times import digit_count
from engine.data.time_units import SECONDS_A_DAY

# A spreadsheet saves a date as the number of days since 1900, and MATLAB as the number since the year 0.
SPREADSHEET_DAYS = (30_000, 80_000)  # 1982 to 2119
SPREADSHEET_1970 = 25_569
MATLAB_1970 = 719_529
EPOCH_SECONDS = (4e8, 4.7e9)  # 1982 to 2118: a span of less than 1,000 times, so the size tells the unit
EPOCH_COUNTS_A_SECOND = (1, 1e3, 1e6, 1e9)
DAY_NUMBER_DECIMALS = 3  # of the seconds; a day number holds little more than milliseconds
# A counter since power-on may reach any size, so a recording's times are taken for dates only if they fall in
# these years, with no more than a second between samples.
RECORDED_SECONDS = (9.5e8, 2.2e9)  # 2000 to 2039
FASTEST_BY_TIME_OF_DAY_HZ = (
    1e6  # seconds since midnight, which are as large as day numbers, time nothing faster
)
LONGEST_STEP_DAYS = 1e-3  # a minute or so
COMPARED_DIGITS = 4  # of a mean step, which is no more exact than that
LEAST_DIGITS_SAVED = 2  # one may be chance: a step of 1/96,000 is 0.9 s if it is read as days


def unit_of_dates(times: np.ndarray) -> float | None:
    """The seconds in one count of a recording's rising times, if those are day numbers or count from 1970."""
    first = times[0]
    if first < SPREADSHEET_DAYS[0] or epoch_seconds(times[[0, -1]]) is None or times[-1] <= first:
        return None
    step = (times[-1] - first) / (len(times) - 1)
    if first < EPOCH_SECONDS[0]:
        return SECONDS_A_DAY if _is_step_of_days(step) else None
    for counts in EPOCH_COUNTS_A_SECOND:
        if RECORDED_SECONDS[0] <= first / counts <= RECORDED_SECONDS[1]:
            return 1 / counts if np.median(np.diff(times)) <= counts else None
    return None


def _is_step_of_days(step: float) -> bool:
    """Whether it is too short for seconds, or makes a much rounder step or rate as days than as seconds."""

    def digits(step_s: float) -> int:
        return min(digit_count(step_s, COMPARED_DIGITS), digit_count(1 / step_s, COMPARED_DIGITS))

    return step < 1 / FASTEST_BY_TIME_OF_DAY_HZ or (
        step < LONGEST_STEP_DAYS and digits(step) - digits(step * SECONDS_A_DAY) >= LEAST_DIGITS_SAVED
    )


def epoch_seconds(numbers: np.ndarray) -> np.ndarray | None:
    """Day numbers, or seconds, ms, µs or ns since 1970, as seconds since 1970. None if they are neither.

    Only their size tells, so ask only of numbers that are expected to be dates. NaN stays NaN.
    """
    numbers = np.asarray(numbers, float)
    known = numbers[np.isfinite(numbers)]
    if not len(known):
        return None
    least, greatest = known.min(), known.max()
    for day_of_1970 in (SPREADSHEET_1970, MATLAB_1970):
        first_day, last_day = (day - SPREADSHEET_1970 + day_of_1970 for day in SPREADSHEET_DAYS)
        if first_day <= least and greatest <= last_day:
            return np.round((numbers - day_of_1970) * SECONDS_A_DAY, DAY_NUMBER_DECIMALS)
    for counts in EPOCH_COUNTS_A_SECOND:
        if EPOCH_SECONDS[0] <= least / counts and greatest / counts <= EPOCH_SECONDS[1]:
            return numbers / counts
    return None


def date_of_number(number: float) -> datetime | None:
    """The time that a day number or a count from 1970 stands for. None if it is neither."""
    seconds = epoch_seconds(np.array([number]))
    return None if seconds is None else datetime(1970, 1, 1) + timedelta(seconds=float(seconds[0]))


def past_midnight(seconds_of_day: np.ndarray) -> np.ndarray:
    """Times of day in the order of their taking, counted on from the first one's midnight. NaN stays NaN.

    A step back of more than half a day has passed midnight.
    """
    seconds = np.array(seconds_of_day, float)
    is_known = np.isfinite(seconds)
    known = seconds[is_known]
    is_next_day = np.diff(known, prepend=known[:1]) < -SECONDS_A_DAY / 2
    seconds[is_known] = known + SECONDS_A_DAY * np.cumsum(is_next_day)
    return seconds
