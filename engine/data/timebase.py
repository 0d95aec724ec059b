"""The clock that a file states, in a header or through a column of times. Every reader gets its clock here."""

import re
from contextlib import suppress
from dataclasses import dataclass, replace
from datetime import UTC, datetime, timedelta

import numpy as np

from engine.data.signal import Clock
from engine.data.time_units import seconds_per
from engine.messages import Message

MOST_TIMES_READ = 1 << 25  # of a paged file's time vector, to bound the memory that opening it takes
RATE_TOLERANCE = 1e-3  # rates this close, relatively, are one rate that was rounded in two ways
DIGITS_FROM_STEP = 9  # significant digits of a rate, so that 1 / 1.25e-4 is 8000
DIGITS_FROM_TIMES = 7  # fewer, as printed times are rounded themselves
# Earlier starts are a clock that was never set (1904 in LabVIEW, 1970 elsewhere), or a time of day alone.
EARLIEST_START = datetime(1971, 1, 1)

LEAST_RISING_SHARE = 0.9  # of the steps of a column that is named as a time
LEAST_EVEN_SHARE = 0.95  # of the steps of a column that is taken for a time without such a name
EVEN_STEP_TOLERANCE = 0.3  # how far such a step may be from the median, as a share of it
ROUNDED_SHARE = 0.02  # of steps that are zero or double, above which the times have too few digits
GAP_STEPS = 1.5  # a step this many times the usual one has skipped a sample
ROUNDED_GAP_STEPS = 2.5  # the same among rounded times, where double steps are normal
MOST_GAP_SHARE = 0.1  # of the steps; with more gaps, there is no steady rate
MOST_JITTER = 0.25  # standard deviation of the steps, as a share of the usual one, that still gives a rate
NOTED_JITTER = 0.05  # the user is told of more than this
ROUNDED_STEP_SIZES = 3  # rounding alone makes no more different steps than this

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
_HERTZ = {"": 1.0, "k": 1e3, "m": 1e6, "g": 1e9}
_RATE_UNIT = re.compile(r"([kmg]?)(?:hz|sa?/s|sps|samples/s)")


@dataclass(frozen=True)
class Timebase:
    """A clock, with what the user should know of how it was found."""

    clock: Clock = Clock()  # noqa: RUF009 - frozen
    notes: tuple[str, ...] = ()


def rates_agree(first_hz: float, second_hz: float) -> bool:
    return abs(first_hz / second_hz - 1) < RATE_TOLERANCE


def stated_rate(key: str, value: str) -> float | None:
    """The rate in Hz, from a header entry such as ("Sample rate", "48 kHz") or ("Delta_X", "3,9E-5")."""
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
    unit_s = seconds_per(unit or "s")
    return _rounded(1 / (number * unit_s), DIGITS_FROM_STEP) if unit_s else None


def stated_start(iso_time: str, offset_s: float = 0) -> datetime | None:
    """The time `offset_s` after an ISO 8601 time, in UTC if that has a zone. None if it is no real date."""
    with suppress(ValueError, OverflowError):
        time = datetime.fromisoformat(iso_time)
        if time.tzinfo:
            time = time.astimezone(UTC).replace(tzinfo=None)
        if time >= EARLIEST_START:
            return time + timedelta(seconds=offset_s)
    return None


def is_time_name(name: str) -> bool:
    named = _TIME_NAME.fullmatch(name.strip())
    return named is not None and seconds_per(named["unit"] or "s") is not None


def as_timebase(values: np.ndarray, name: str, unit: str, *, is_leading: bool) -> Timebase | None:
    """What a column of numbers says of the clock if it is a time or an index, and None if it is a channel.

    It counts as one if it rises and is named so, or if it rises evenly and `is_leading`: it stands before the
    channels. `name` and `unit` are the column's, and may be empty.
    """
    finite = values[np.isfinite(values)]
    if len(finite) < 2 or finite[-1] <= finite[0]:
        return None
    steps = np.diff(finite)
    time_name = _TIME_NAME.fullmatch(name.strip()) if is_time_name(name) else None
    has_index_name = _INDEX_NAME.fullmatch(name) is not None
    unit_s = seconds_per(unit or (time_name and time_name["unit"]) or name)
    if unit_s is None and (steps == 1).all() and (is_leading or has_index_name):
        return Timebase()
    if time_name or (is_leading and unit_s):
        is_time = bool(np.mean(steps >= 0) >= LEAST_RISING_SHARE)
    else:
        is_time = is_leading and (not name or has_index_name) and _mostly_even(steps)
    if not is_time:
        return None
    if unit_s is None and (finite == np.round(finite)).all():
        note = Message(
            "The column '{name}' counts time in no stated unit, so it gives no rate.", name=name or "1"
        )
        return Timebase(notes=(note,))
    return _from_times((values - finite[0]) * (unit_s or 1.0))


def timebase_of_seconds(times_s: np.ndarray) -> Timebase | None:
    """From an axis that is known to be time. None if it does not rise."""
    return as_timebase(times_s, "time", "s", is_leading=True)


def timebase_of_stamps(stamps: np.ndarray) -> Timebase | None:
    """From a `datetime64` for each frame, with NaT for blanks. None if they do not rise."""
    first_known = stamps[np.argmin(np.isnat(stamps))]
    timebase = timebase_of_seconds((stamps - first_known) / np.timedelta64(1, "s"))
    if timebase is None:
        return None
    return replace(timebase, clock=replace(timebase.clock, started_at=stated_start(str(stamps[0]))))


def agreed_timebase(stated_hz: float | None, times: Timebase | None) -> Timebase:
    """From a header's rate and from a column of times, where there are any.

    The times decide. A header that agrees with them only supplies the exact figure.
    """
    times = times or Timebase()
    measured_hz = times.clock.sample_rate_hz
    if stated_hz is None:
        return times
    if measured_hz is None or rates_agree(stated_hz, measured_hz):
        return replace(times, clock=replace(times.clock, sample_rate_hz=stated_hz))
    note = Message(
        "The header states {stated_hz:g} Hz, but the times, which are used, give {measured_hz:g} Hz.",
        stated_hz=stated_hz,
        measured_hz=measured_hz,
    )
    return replace(times, notes=(*times.notes, note))


def _mostly_even(steps: np.ndarray) -> bool:
    usual = np.median(steps)
    is_even = np.abs(steps - usual) < EVEN_STEP_TOLERANCE * usual
    return bool(usual > 0 and (steps >= 0).all() and np.mean(is_even) > LEAST_EVEN_SHARE)


def _from_times(times_s: np.ndarray) -> Timebase:
    """The rate of rising times, with NaN for blanks, and a note on any gaps or jitter."""
    positions = np.flatnonzero(np.isfinite(times_s))
    times_s = times_s[positions]
    steps_s = np.diff(times_s) / np.diff(positions)
    rising_s = steps_s[steps_s > 0]
    usual_s = float(np.median(rising_s))
    # Times printed with too few digits repeat, then jump by their last digit: that is no gap.
    is_rounded = np.mean(steps_s == 0) > ROUNDED_SHARE or _alternates_about_a_line(
        times_s, positions, rising_s
    )
    is_gap = (steps_s < 0) | (steps_s > (ROUNDED_GAP_STEPS if is_rounded else GAP_STEPS) * usual_s)
    gaps, even_s = int(is_gap.sum()), steps_s[~is_gap]
    jitter = 0.0 if is_rounded else float(np.std(even_s)) / usual_s
    if (is_gap.mean() > MOST_GAP_SHARE and gaps > 1) or jitter > MOST_JITTER:
        note = Message(
            "The times are uneven (steps of {least_s:.4g} to {greatest_s:.4g} s), so they give no sample rate.",
            least_s=steps_s.min(),
            greatest_s=steps_s.max(),
        )
        return Timebase(notes=(note,))
    step_s = even_s.mean() if gaps else np.polyfit(positions, times_s, 1)[0]
    clock = Clock(_rounded(1 / step_s, DIGITS_FROM_TIMES))
    if gaps:
        first = int(np.argmax(is_gap))
        return Timebase(clock, (_note_on_gaps(gaps, steps_s[first], positions[first] + 1),))
    if jitter > NOTED_JITTER and len(np.unique(np.round(even_s / usual_s, 3))) > ROUNDED_STEP_SIZES:
        note = Message(
            "The times are uneven by {jitter:.0%} of a step; the mean rate is used.", jitter=jitter
        )
        return Timebase(clock, (note,))
    return Timebase(clock)


def _note_on_gaps(count: int, first_gap_s: float, after_sample: int) -> Message:
    return Message.counted(
        "The times have {count} gap or jump, of {gap_s:.4g} s, after sample {sample:,}. "
        "The samples are joined as they stand, with nothing filled in.",
        "The times have {count} gaps or jumps; the first is {gap_s:.4g} s, after sample {sample:,}. "
        "The samples are joined as they stand, with nothing filled in.",
        count,
        gap_s=first_gap_s,
        sample=after_sample,
    )


def _alternates_about_a_line(times_s: np.ndarray, positions: np.ndarray, steps_s: np.ndarray) -> bool:
    """Whether single and double steps of the last digit keep the times within one step of a straight line."""
    line_s = np.interp(positions, positions[[0, -1]], times_s[[0, -1]])
    double_share = np.mean(steps_s > GAP_STEPS * steps_s.min())
    return bool(double_share > ROUNDED_SHARE and np.abs(times_s - line_s).max() <= steps_s.min())


def _rounded(value: float, digits: int) -> float:
    return float(f"{value:.{digits}g}")
