"""How urgently something needs attention. The values are the same in every export and language."""

from enum import StrEnum


class State(StrEnum):
    """The worst comes first."""

    DANGER = "danger"  # act now
    ALERT = "alert"  # plan work
    WATCH = "watch"  # a change, or an early fault
    NO_SIGNAL = "no_signal"  # flat, frozen or missing
    UNRATED = "unrated"  # nothing found, and nothing to compare with
    GOOD = "good"  # compared with something, and nothing found
