"""One measurement of some points against the calendar, with the limits, onset, notes and outlook of one of them."""

from collections.abc import Iterator, Sequence

import numpy as np

from engine.condition import wording
from engine.condition.limit import LEVEL_STATES, Limit
from engine.condition.measurement import Quantity
from engine.condition.note import Note
from engine.condition.state import State
from engine.condition.trend.trend import Trend
from engine.core.formatting import number_text, with_unit
from engine.figures.calendar import HOUR_S, position_of, second_text
from engine.figures.logarithmic import off_scale, on_scale
from engine.figures.types import Axis, Chart, Grid, Level, Marker, Series, Span
from engine.messages import Message

COLUMNS = 500  # across the view. Of the readings in each, the least and the greatest are drawn.
COLUMNS_PER_SYMBOL = 3  # a symbol is about so wide
MOST_OVERLAID = 8  # more lines than this cannot be told apart
FIRST_SLOT = 1  # the accent colour
LONGEST_NOTE = 40  # characters of a note, on the chart
MOST_WORDED_NOTES = 3  # the latest in view; the others have only their line
# Free room, as shares of the height: below for the baseline's name, above for a level's, and more for each line of
# text on the onset and the notes.
FOOTROOM, HEADROOM, ROOM_FOR_A_TEXT = 0.1, 0.1, 0.13
DATE = Message("Date")

Interval = tuple[float, float]


def calendar_chart(
    trends: Sequence[Trend],
    quantity: Quantity,
    chosen: int = 0,
    *,
    is_logarithmic: bool = False,
    view_s: Interval | None = None,
) -> Chart:
    """A line for each of the `trends`. The `chosen` one, which must have a reading, also gets all the rest.

    Within `view_s` it is in full detail, and fitted in height. By default that is the whole of the x axis.
    """
    trend, key = trends[chosen], quantity.key
    limit = trend.latest.limits.get(key) if trend.latest else None
    fan = _fan(trend, key, FIRST_SLOT + chosen)
    whole_s = _whole_span(trends, trend, fan)
    view_s = view_s or whole_s
    edges_s = np.union1d(np.linspace(*whole_s, COLUMNS), np.linspace(*view_s, COLUMNS))
    lines = [_line(each, key, FIRST_SLOT + slot, edges_s) for slot, each in enumerate(trends)]
    levels = _levels(limit)
    scale = Axis(quantity.title, is_logarithmic=is_logarithmic)
    markers = tuple(_markers(trend, view_s))
    headroom = HEADROOM + ROOM_FOR_A_TEXT * sum(bool(marker.text) for marker in markers)
    low, high = _height(scale, lines, view_s, _levels_to_show(trend, key, limit, has_fan=bool(fan)), headroom)
    blank_y = float(off_scale(scale, np.average(on_scale(scale, np.array([low, high])), weights=(30, 1))))
    return Chart(
        _title(trend, quantity, limit),
        Axis(DATE, limits=whole_s, is_calendar=True),
        Axis(quantity.title, quantity.unit, (low, high), is_logarithmic=is_logarithmic),
        (*fan, *lines, *_symbols(trend, key, edges_s[::COLUMNS_PER_SYMBOL], blank_y)),
        markers,
        legend="beside",
        levels=levels,
        spans=(Span(*trend.baseline_s, Message("Baseline")),) if trend.baseline_s else (),
    )


def can_be_logarithmic(trends: Sequence[Trend], key: str) -> bool:
    """Whether the measurement is an amount, and not one that can be negative, as a level in decibels can."""
    values = np.concatenate([trend.values_of(key) for trend in trends])
    return bool((values > 0).any() and not (values < 0).any())


def readings_grid(trends: Sequence[Trend], quantity: Quantity) -> Grid:
    """Every reading behind a chart, to export."""
    rows = tuple(
        (trend.name, second_text(time_s), None if np.isnan(value) else value, state.value, file)
        for trend in trends
        for time_s, value, state, file in zip(
            trend.times_s, trend.values_of(quantity.key).tolist(), trend.states, trend.files, strict=True
        )
    )
    measured = with_unit(quantity.title, quantity.unit)
    return Grid(quantity.title, (Message("Point"), DATE, measured, Message("State"), Message("Source")), rows)


def _title(trend: Trend, quantity: Quantity, limit: Limit | None) -> Message:
    if limit is None:
        return Message("{name}: {quantity}", quantity=quantity.title, name=trend.subject)
    return Message(
        "{name}: {quantity}, against {limit}",
        quantity=quantity.title,
        name=trend.subject,
        limit=limit.title,
    )


def _extremes(times_s: np.ndarray, values: np.ndarray, edges_s: np.ndarray) -> np.ndarray:
    """The positions, in order, of the least and the greatest value between each two edges. So no spike is lost."""
    columns = np.searchsorted(edges_s, times_s)
    order = np.lexsort((values, columns))
    is_first = np.diff(columns[order], prepend=-1) != 0
    return np.sort(order[is_first | np.roll(is_first, -1)])


def _line(trend: Trend, key: str, slot: int, edges_s: np.ndarray) -> Series:
    values = trend.values_of(key)
    times_s, values = trend.times_s[np.isfinite(values)], values[np.isfinite(values)]
    kept = _extremes(times_s, values, edges_s)
    return Series(trend.name, times_s[kept], values[kept], "line" if len(kept) > 1 else "points", slot=slot)


def _symbols(trend: Trend, key: str, edges_s: np.ndarray, blank_y: float) -> Iterator[Series]:
    """The worst are drawn last. A reading with no signal has no value, and lies at `blank_y`."""
    values = trend.values_of(key)
    values = np.where(np.isnan(values) & (trend.state_array == State.NO_SIGNAL), blank_y, values)
    for state in reversed(State):
        (members,) = np.nonzero((trend.state_array == state) & np.isfinite(values))
        if len(members):
            kept = members[_extremes(trend.times_s[members], values[members], edges_s)]
            yield Series(wording.TITLES[state], trend.times_s[kept], values[kept], "points", state=state)


def _fan(trend: Trend, key: str, slot: int) -> tuple[Series, ...]:
    time_left = trend.latest.time_left if trend.latest else None
    if not (time_left and time_left.fan and time_left.quantity.key == key):
        return ()
    fan = time_left.fan
    times_s = trend.times_s[-1] + fan.ahead_s
    edges = np.concatenate([fan.low, fan.high])
    return (
        Series(Message("90% interval"), np.tile(times_s, 2), edges, "fan", slot=slot),
        Series("", times_s, fan.median, "course", slot=slot),
    )


def _whole_span(trends: Sequence[Trend], chosen: Trend, fan: Sequence[Series]) -> Interval:
    """All the readings. Notes and the fan may lengthen it, but not so far that the readings are squeezed."""
    times_s = np.concatenate([trend.times_s for trend in trends])
    first_s, last_s = float(times_s.min()), float(times_s.max())
    length_s = last_s - first_s
    if not length_s:
        return first_s - HOUR_S, last_s + HOUR_S
    notes_s = [position_of(note.at) for note in chosen.notes]
    ends_s = [at_s for at_s in notes_s if first_s - length_s < at_s < last_s + length_s]
    ends_s += [min(float(series.x.max()), last_s + length_s) for series in fan]
    return min([first_s, *ends_s]), max([last_s, *ends_s])


def _levels(limit: Limit | None) -> tuple[Level, ...]:
    """Their texts have no symbols, which would pass for readings."""
    return tuple(
        Level(y, state, Message("{state} level {level}", state=wording.TITLES[state], level=number_text(y)))
        for edges in ((limit.levels, limit.floors or ()) if limit else ())
        for state, y in zip(LEVEL_STATES, edges, strict=False)
        if y is not None
    )


def _levels_to_show(trend: Trend, key: str, limit: Limit | None, *, has_fan: bool) -> list[float]:
    """As far as the first that was never reached, since a distant one would flatten the trend. A fan needs them all."""
    if limit and limit.floors:
        sides = (limit.side_of(-np.inf), limit.side_of(np.inf))
        return [level for side in sides for level in _levels_to_show(trend, key, side, has_fan=has_fan)]
    values, sign = trend.values_of(key), -1 if limit and limit.is_floor else 1
    levels = [level.y for level in _levels(limit)]
    reached = sum(bool((sign * values >= sign * level).any()) for level in levels)
    return levels if has_fan else levels[: reached + 1]


def _height(
    scale: Axis, lines: Sequence[Series], view_s: Interval, levels: Sequence[float], headroom: float
) -> Interval:
    """The limits of the y axis, for the readings in view and the `levels`."""
    in_view = np.concatenate([line.y[(view_s[0] <= line.x) & (line.x <= view_s[1])] for line in lines])
    values = in_view if len(in_view) else np.concatenate([line.y for line in lines])
    positions = on_scale(scale, np.append(values, levels))
    positions = positions[np.isfinite(positions)]
    low, high = (positions.min(), positions.max()) if len(positions) else (0.0, 1.0)
    height = high - low or abs(high) or 1.0
    bottom, top = off_scale(scale, np.array([low - FOOTROOM * height, high + headroom * height]))
    return float(bottom), float(top)


def _markers(trend: Trend, view_s: Interval) -> Iterator[Marker]:
    if trend.latest and trend.latest.onset_at:
        yield Marker(position_of(trend.latest.onset_at), Message("Onset"), state=trend.latest.state)
    in_view = [note for note in trend.notes if view_s[0] <= position_of(note.at) <= view_s[1]]
    for note in in_view:
        text = _note_text(note) if note in in_view[-MOST_WORDED_NOTES:] else ""
        yield Marker(position_of(note.at), text, minor=not note.starts_new_life)


def _note_text(note: Note) -> str:
    text = " ".join(note.text.split())
    text = text if len(text) <= LONGEST_NOTE else f"{text[: LONGEST_NOTE - 1]}…"
    return Message("New life: {note}", note=text) if note.starts_new_life else text
