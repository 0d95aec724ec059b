"""The sample rate that a file states, in a header or through a column of times."""

import re
from dataclasses import dataclass

import numpy as np

_RATE = r"(?:(?:sampl(?:e|ing)|scan)[ _.]?(?:rate|freq(?:uency)?)|fs|sr|srate|采样率|采样频率)"
_STEP = (
    r"(?:(?:sampl(?:e|ing)|time)[ _.]?(?:interval|period|step)"
    r"|(?:x|wf)?[ _]?incr(?:ement)?|delta[ _]?[xt]|dt|h[ _]?resolution|采样间隔)"
)
_KEY = re.compile(
    rf"(?i)[#%/\s]*(?:(?P<rate>{_RATE})|{_STEP})(?:[ _]*[\[(]?(?P<unit>[a-zµμ/]{{1,9}})[\])]?)?\s*"
)
_QUANTITY = re.compile(r"(?i)(?:\w+:)?\s*(\d+(?:[.,]\d*)?(?:e[-+]?\d+)?)\s*([a-zµμ/]*)")
_TIME_NAME = re.compile(
    r"(?i)(?:t|x|x_value|(?:rel\w*|elapsed)?[ _]?time(?:stamp)?s?|sec(?:ond)?s?|date[ _]?(?:time)?|zeit|temps|时间)"
    r"(?:[ _/]+(?P<unit>\w+))?"
)
_INDEX_NAME = re.compile(r"(?i)n|i|#|no\.?|idx|index|samples?(?:[ _]?(?:no\.?|number|index))?|sequence|序号")
_SECONDS = {"s": 1.0, "sec": 1.0, "second": 1.0, "seconds": 1.0, "秒": 1.0, "min": 60.0, "h": 3600.0}
_SECONDS |= {
    "ms": 1e-3,
    "msec": 1e-3,
    "毫秒": 1e-3,
    "us": 1e-6,
    "usec": 1e-6,
    "μs": 1e-6,
    "ns": 1e-9,
    "ps": 1e-12,
}
_HERTZ = {"": 1.0, "k": 1e3, "m": 1e6, "g": 1e9}
_RATE_UNIT = re.compile(r"([kmg]?)(?:hz|sa?/s|sps|samples/s)")


@dataclass(frozen=True)
class Timebase:
    sample_rate_hz: float | None
    notes: tuple[str, ...] = ()


def stated_rate(key: str, value: str) -> float | None:
    """The rate in a header entry such as ("Sample rate", "48 kHz") or ("Delta_X", "3,9E-5")."""
    named, quantity = _KEY.fullmatch(key.rstrip(" =:：")), _QUANTITY.fullmatch(value.strip())
    if not named or not quantity:
        return None
    digits, unit = quantity[1], (quantity[2] or named["unit"] or "").casefold()
    if named["rate"] and re.fullmatch(r"[1-9]\d{0,2},\d{3}", digits):  # 12,000 or 12.000: the user must say
        return None
    number = float(digits.replace(",", "."))
    if not 0 < number < np.inf:
        return None
    if named["rate"]:
        prefix = _RATE_UNIT.fullmatch(unit or "hz")
        return number * _HERTZ[prefix[1]] if prefix else None
    return _rounded(1 / (number * _SECONDS[unit or "s"]), 9) if (unit or "s") in _SECONDS else None


def is_time_name(name: str) -> bool:
    named = _TIME_NAME.fullmatch(name.strip())
    return named is not None and (named["unit"] or "s").casefold() in _SECONDS


def as_timebase(values: np.ndarray, name: str, unit: str, *, leads: bool) -> Timebase | None:
    """What the column says of the rate if it is a time or an index, and None if it is a signal.

    A column counts as one if it rises and is named so, or if it `leads` the others and rises evenly.
    """
    finite = values[np.isfinite(values)]
    if len(finite) < 2 or finite[-1] <= finite[0]:
        return None
    steps = np.diff(finite)
    named = _TIME_NAME.fullmatch(name.strip()) if is_time_name(name) else None
    unit = (unit or (named and named["unit"]) or name).casefold()
    seconds = _SECONDS.get(unit)
    if seconds is None and (steps == 1).all() and (leads or _INDEX_NAME.fullmatch(name)):
        return Timebase(None)
    if named or (leads and seconds):
        if np.mean(steps >= 0) < 0.9:
            return None
    elif not (leads and (not name or _INDEX_NAME.fullmatch(name)) and _mostly_even(steps)):
        return None
    if seconds is None and (finite == np.round(finite)).all():
        return Timebase(
            None, (f"The column '{name or 1}' counts time in no stated unit, so it gives no rate.",)
        )
    return _from_times((values - finite[0]) * (seconds or 1.0))


def _mostly_even(steps: np.ndarray) -> bool:
    step = np.median(steps)
    return bool(step > 0 and (steps >= 0).all() and np.mean(np.abs(steps - step) < 0.3 * step) > 0.95)


def _from_times(times_s: np.ndarray) -> Timebase:
    positions = np.flatnonzero(np.isfinite(times_s))
    times_s = times_s[positions]
    steps = np.diff(times_s) / np.diff(positions)
    rising = steps[steps > 0]
    # Times printed with too few digits repeat, then jump by their last digit: that is no gap.
    usual = float(np.median(rising))
    coarse = np.mean(steps == 0) > 0.02 or _is_rounding(times_s, positions, rising)
    breaks = (steps < 0) | (steps > (2.5 if coarse else 1.5) * usual)
    even = steps[~breaks]
    if (breaks.mean() > 0.1 and breaks.sum() > 1) or (not coarse and np.std(even) > 0.25 * usual):
        spread = f"{steps.min():.4g} to {steps.max():.4g} s"
        return Timebase(None, (f"The times are uneven (steps of {spread}), so they give no sample rate.",))
    step = even.mean() if breaks.any() else np.polyfit(positions, times_s, 1)[0]
    notes = []
    if breaks.any():
        first = int(np.argmax(breaks))
        notes.append(
            f"The times have {breaks.sum()} gap(s) or jump(s); the first is {steps[first]:.4g} s, after sample "
            f"{positions[first] + 1:,}. The samples are joined as they stand, with nothing filled in."
        )
    elif not coarse and np.std(even) > 0.05 * usual and len(np.unique(np.round(even / usual, 3))) > 3:
        notes.append(
            f"The times are uneven by {100 * np.std(even) / usual:.0f}% of a step; the mean rate is used."
        )
    return Timebase(_rounded(1 / step, 7), tuple(notes))


def _is_rounding(times_s: np.ndarray, positions: np.ndarray, steps: np.ndarray) -> bool:
    """Whether steps of one and of two digits alternate about a straight line."""
    line = np.interp(positions, positions[[0, -1]], times_s[[0, -1]])
    return bool(np.mean(steps > 1.5 * steps.min()) > 0.02 and np.abs(times_s - line).max() <= steps.min())


def _rounded(value: float, digits: int) -> float:
    return float(f"{value:.{digits}g}")


def agreed_rate(stated_hz: float | None, timebase: Timebase | None) -> Timebase:
    """The times decide. A header that agrees with them only supplies the exact figure."""
    if timebase is None or timebase.sample_rate_hz is None:
        return Timebase(stated_hz, timebase.notes if timebase else ())
    if stated_hz is None:
        return timebase
    if abs(stated_hz / timebase.sample_rate_hz - 1) < 1e-3:
        return Timebase(stated_hz, timebase.notes)
    note = f"The header states {stated_hz:g} Hz, but the times, which are used, give {timebase.sample_rate_hz:g} Hz."
    return Timebase(timebase.sample_rate_hz, (*timebase.notes, note))
