"""The option `--limit`, which `assess` and `monitor` share."""

from typing import TYPE_CHECKING, Annotated

from engine.cli.options import option, pairs
from engine.errors import InputError
from engine.messages import Message

if TYPE_CHECKING:  # importing it loads NumPy
    from engine.api import Level

LimitTexts = Annotated[
    list[str] | None,
    option(
        Message(
            "Your levels on a measurement. One or two may be left empty, and each may be a range LOW:HIGH. "
            "May be repeated."
        ),
        metavar="KEY=WATCH,ALERT,DANGER",
    ),
]


def limits_from(texts: list[str] | None) -> dict[str, list["Level"]]:
    """The watch, alert and danger levels, by key."""
    limits = {key: _levels(key, text) for key, text in pairs(texts).items()}
    if len(limits) < len(texts or ()):
        raise InputError(Message("Two limits are given for one measurement. Give its three levels in one."))
    return limits


def _levels(key: str, text: str) -> list["Level"]:
    from engine.api import parse_level

    try:
        return [parse_level(level) for level in text.split(",")]
    except ValueError:
        reason = Message(
            "The levels of {key} should be numbers, as in {key}=2.8,7.1,11, and not '{text}'.",
            key=key,
            text=text,
        )
        raise InputError(reason) from None
