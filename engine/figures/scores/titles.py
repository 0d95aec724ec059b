"""Titles for the keys that models store and JSON prints. The keys never change; their titles are translated."""

from dataclasses import dataclass

from engine.messages import Message

# The values of `Scores.unit`: what one scored verdict is about.
RECORDING = "recording"
WINDOW = "window"
ROW = "row"

INCIDENT_COUNT = "Incidents"  # the key of the measure that counts the true incidents


@dataclass(frozen=True)
class UnitTitles:
    """The titles that name one `Scores.unit`."""

    name: Message
    accuracy: Message
    confusion_matrix: Message
    by_class: Message


UNIT_TITLES = {
    RECORDING: UnitTitles(
        Message("recording"),
        Message("Recordings right %"),
        Message("Confusion matrix (recordings)"),
        Message("By class (recordings)"),
    ),
    WINDOW: UnitTitles(
        Message("window"),
        Message("Windows right %"),
        Message("Confusion matrix (windows)"),
        Message("By class (windows)"),
    ),
    ROW: UnitTitles(
        Message("row"),
        Message("Rows right %"),
        Message("Confusion matrix (rows)"),
        Message("By class (rows)"),
    ),
}

# By the keys of `Errors.figures`, in the order in which they are shown.
ERROR_TITLES = {
    "rmse": Message("RMSE"),
    "mae": Message("Mean error"),
    "r2": Message("R²"),
    "coverage": Message("Within interval %"),
    "interval_width": Message("Interval width"),
    "mean_deviation_percent": Message("Mean deviation %"),
    "least_deviation_percent": Message("Least deviation %"),
    "greatest_deviation_percent": Message("Greatest deviation %"),
    "zero_targets": Message("Zero targets, left out of deviations"),
}

_MEASURE_TITLES = {
    "Normal rows flagged %": Message("Normal rows flagged %"),
    INCIDENT_COUNT: Message("Incidents"),
    "Incidents caught %": Message("Incidents caught %"),
    "Mean detection delay (s)": Message("Mean detection delay (s)"),
    "False alarms a day": Message("False alarms a day"),
    "Reconstruction error": Message("Reconstruction error"),
}


def measure_title(key: str) -> str:
    """The title of a key of `Evaluation.measures` or `Model.measures`. A key with none is shown as it stands."""
    return _MEASURE_TITLES.get(key, key)
