"""The options that several `navdiag asset` commands share."""

from datetime import datetime
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

from engine.cli.options import argument, option
from engine.errors import InputError
from engine.messages import Message

if TYPE_CHECKING:
    from engine.api import BaselineChoice

AssetName = Annotated[str, argument(Message("The asset's name."), "ASSET")]
Workspace = Annotated[
    Path | None, option(Message("Default: NAVDIAG_WORKSPACE, or else your own workspace."), metavar="FOLDER")
]
PointName = Annotated[str | None, option(Message("Only this point. Default: all."), metavar="NAME")]
Place = Annotated[str | None, option(Message("Where it is, such as 'Engine room'."), metavar="TEXT")]
ModelFile = Annotated[
    Path | None, option(Message("This model judges it too. The workspace keeps a copy."), metavar="MODEL.h5")
]
Baseline = Annotated[
    str | None,
    option(Message("The healthy recordings: the first N, or those between two times."), metavar="N|FROM,TO"),
]


def baseline_from(text: str | None) -> "BaselineChoice | None":
    from engine import api

    if text is None:
        return None
    if text.strip().isdecimal():
        return api.BaselineChoice(int(text))
    start, comma, end = text.partition(",")
    if not comma:
        raise InputError(
            Message("A baseline is a count, such as 12, or two times, as in 2027-01-04,2027-01-11.")
        )
    return api.BaselineChoice(span=(time_from(start), end_from(end)))


def end_from(text: str) -> datetime:
    """The end of a span. A date with no time of day includes all of that day."""
    if len(text.strip()) == len("2027-01-04"):
        return datetime.combine(time_from(text), datetime.max.time()).replace(microsecond=0)
    return time_from(text)


def time_from(text: str) -> datetime:
    try:
        return datetime.fromisoformat(text.strip())
    except ValueError:
        raise InputError(
            Message("'{text}' is no time. Write it as 2027-01-04 or 2027-01-04T14:30.", text=text)
        ) from None
