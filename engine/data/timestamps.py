"""Numbers that stand for dates and times of day."""

import numpy as np

from engine.data.time_units import SECONDS_A_DAY

# A spreadsheet saves a date as the number of days since 1900, and MATLAB as the number since the year 0.
SPREADSHEET_DAYS = (30_000, 80_000)  # 1982 to 2119
SPREADSHEET_1970 = 25_569
MATLAB_1970 = 719_529
EPOCH_SECONDS = (4e8, 4.7e9)  # 1982 to 2118: a span of less than 1,000 times, so the size tells the unit
EPOCH_COUNTS_A_SECOND = (1, 1e3, 1e6, 1e9)
DAY_NUMBER_DECIMALS = 3  # of the seconds; a day number holds little more than milliseconds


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
