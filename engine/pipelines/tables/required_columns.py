"""Finding columns by name, and refusing a table that lacks some."""

import re
from collections.abc import Sequence
from difflib import get_close_matches
from enum import Enum, auto

from engine.data.names import match_key
from engine.data.table import Log
from engine.errors import InputError
from engine.messages import Message

MOST_NAMED = 8  # of the missing columns; the rest are only counted
LEAST_LIKENESS = 0.93  # of two names, for one to be taken for a slip of the other


class Need(Enum):
    """Why a column has to be there."""

    MODEL = auto()  # a model was trained on it
    NAMED = auto()  # the user asked to ignore it or to keep it
    TARGET = auto()
    GROUP = auto()
    TIME = auto()
    ASSET = auto()


def require_columns(table: Log, names: Sequence[str], need: Need) -> tuple[str, ...]:
    """The table's own spelling of each name. Raises `InputError`, which gives the `need`, if any is missing."""
    spellings = [table.find(name) for name in names]
    if missing := [name for name, spelling in zip(names, spellings, strict=True) if not spelling]:
        raise InputError(_refusal(missing, need), table.path)
    return tuple(filter(None, spellings))


def refuse_misspelt(table: Log, lacking: Sequence[str], known: Sequence[str]) -> None:
    """Raises if a column that is none of the `known` ones is spelt nearly as one of those that are `lacking`."""
    used = set(map(table.find, known))
    strangers = {match_key(name): name for name in table.names if name not in used}
    for name in lacking:
        for key in get_close_matches(match_key(name), strangers, cutoff=LEAST_LIKENESS):
            if re.findall(r"\d+", key) == re.findall(r"\d+", name):  # or they are two of a numbered row
                reason = Message(
                    "The model knows '{known}', and the table has '{written}'. Rename it, or else remove it.",
                    known=name,
                    written=strangers[key],
                )
                raise InputError(reason, table.path)


def quoted(names: Sequence[str]) -> tuple[Message, ...]:
    """For a list of columns within a sentence."""
    return tuple(Message("'{name}'", name=name) for name in names)


def _refusal(missing: Sequence[str], need: Need) -> Message:
    names, more = quoted(missing[:MOST_NAMED]), len(missing) - MOST_NAMED
    match need:
        case Need.MODEL if more > 0:
            return Message(
                "These columns, which the model needs, are missing: {names} and {more:,} more.",
                names=names,
                more=more,
            )
        case Need.MODEL:
            return Message.counted(
                "There is no column {names}, which the model needs.",
                "These columns, which the model needs, are missing: {names}.",
                len(missing),
                names=names,
            )
        case Need.NAMED if more > 0:
            return Message(
                "These columns, which were named, are missing: {names} and {more:,} more.",
                names=names,
                more=more,
            )
        case Need.NAMED:
            return Message.counted(
                "There is no column {names}, which was named.",
                "These columns, which were named, are missing: {names}.",
                len(missing),
                names=names,
            )
        case Need.TARGET:
            return Message("There is no column {names}, which was chosen as the target.", names=names)
        case Need.GROUP:
            return Message("There is no column {names}, which was chosen as the group.", names=names)
        case Need.TIME:
            return Message("There is no column {names}, which was chosen as the time.", names=names)
        case Need.ASSET:
            return Message("There is no column {names}, which was chosen as the asset.", names=names)
