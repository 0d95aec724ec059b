"""What the user says of a table's columns."""

from typing import TypedDict

from engine.core.settings import Settings, setting
from engine.messages import Message


class TableChoices(Settings):
    """What the columns are for. What is not given is suggested from their names. An empty name means "none"."""

    target: str | None = setting(
        None, Message("Target"), Message("The column to predict. A blank cell marks an unlabelled row.")
    )
    group: str | None = setting(
        None, Message("Group"), Message("Rows with one value here stay together in validation.")
    )
    time: str | None = setting(None, Message("Time"), Message("When each row was logged."))
    asset: str | None = setting(None, Message("Device"), Message("In a log that interleaves several."))
    ignore: tuple[str, ...] = setting((), Message("Ignored"), Message("Columns that are no features."))
    keep: tuple[str, ...] = setting(
        (),
        Message("Kept"),
        Message("Features, although they seem to identify a row or give away the target."),
    )


class ColumnChoices(TypedDict):
    """The complete `TableChoices` of training, as a model stores them. An empty name means "none"."""

    target: str
    group: str
    time: str
    asset: str
    ignore: tuple[str, ...]
    keep: tuple[str, ...]
