"""A recording's measurements beside their limits, narrow enough to stand beside a plot."""

from engine.condition.assessment import Assessment
from engine.condition.limit import LEVEL_STATES, Origin, amount, level_text
from engine.condition.measurement import Measurement
from engine.condition.state import State
from engine.condition.wording import SYMBOLS, measurement_state
from engine.core.formatting import Cell
from engine.figures.types import MEASUREMENTS, Grid
from engine.messages import Message


def listed_measurements(row: Assessment) -> list[Measurement]:
    """Those that have a limit come first."""
    return sorted(row.measurements, key=lambda measurement: measurement.key not in row.limits)


def narrow_measurements_grid(row: Assessment) -> Grid:
    """A value's state is told by the symbol before it, and by its colour."""
    ordered = listed_measurements(row)
    limits_heading = Message("Limits {symbols}", symbols="".join(SYMBOLS[state] for state in LEVEL_STATES))
    return Grid(
        MEASUREMENTS,
        (Message("Measurement"), Message("Value"), limits_heading),
        tuple(_cells(row, measurement) for measurement in ordered),
        row_states=tuple(_state(row, measurement) for measurement in ordered),
    )


def _state(row: Assessment, measurement: Measurement) -> State | None:
    """Keeping within a rule of thumb is no proof of health."""
    state, limit = measurement_state(row, measurement), row.limits.get(measurement.key)
    return None if state is State.GOOD and limit and limit.origin is Origin.RULE_OF_THUMB else state


def _cells(row: Assessment, measurement: Measurement) -> tuple[Cell, ...]:
    title, value = measurement.quantity.title, amount(measurement.value, measurement.quantity.unit)
    if state := _state(row, measurement):
        value = Message("{symbol} {value}", symbol=SYMBOLS[state], value=value)
    if not (limit := row.limits.get(measurement.key)):
        return title, value, None
    watch, alert, danger = map(level_text, limit.written)
    if limit.floors:  # three ranges would not fit
        return title, value, level_text(next(filter(None, limit.written)))
    return title, value, Message("{watch} / {alert} / {danger}", watch=watch, alert=alert, danger=danger)
