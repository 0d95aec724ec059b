"""Incidents in words, and as findings."""

import re

from engine.condition.finding import Finding
from engine.condition.state import State
from engine.core.formatting import number_text
from engine.messages import Message, sentences
from engine.pipelines.tables.incidents.incident import Change, Incident, Movement
from engine.pipelines.tables.incidents.incident_log import IncidentLog

# The keys of findings. A lapse has that of its `Change`, and a named incident its name.
INCIDENT, SILENT_DEVICE = "incident", "silent_device"
MOVEMENTS_IN_WORDS = 3
_TITLES = {
    Change.BLANK: Message("Counters have gone blank"),
    Change.ZEROED: Message("Counters have fallen to zero"),
    Change.FROZEN: Message("Counters have frozen"),
    Change.UNSEEN: Message("An unusual status"),
}
_SIGNS = {Change.ROSE: "▲", Change.FELL: "▼"}


def counter_title(movement: Movement) -> str:
    return Message("{column} (rate)", column=movement.column) if movement.is_rate else movement.column


def brief_text(movement: Movement, part: str) -> str:
    """For a list that names the incident's `part` already."""
    column = re.sub(rf"[\W_]{re.escape(part)}(?![^\W_])", "", movement.column) if part else movement.column
    match movement.change:
        case Change.BLANK:
            return Message("{column} blank", column=column)
        case Change.ZEROED:
            return Message("{column} zero", column=column)
        case Change.FROZEN:
            return Message("{column} frozen", column=column)
        case Change.UNSEEN:
            return Message("{column} unusual", column=column)
    return Message("{sign} {column}", sign=_SIGNS[movement.change], column=column)


def movement_text(movement: Movement) -> Message:
    column, usual = counter_title(movement), number_text(movement.usual)
    if isinstance(movement.value, str):
        if movement.value:
            return Message("{column} was '{value}', which it seldom is.", column=column, value=movement.value)
        return Message("{column} was not what it usually is.", column=column)
    match movement.change:
        case Change.BLANK:
            return Message("{column} went blank.", column=column)
        case Change.ZEROED:
            return Message("{column} fell to zero, and stayed there.", column=column)
        case Change.FROZEN:
            return Message("{column} stopped changing.", column=column)
        case Change.ROSE:
            value = number_text(movement.value)
            return Message(
                "{column} rose to {value} (expected {usual}).", column=column, value=value, usual=usual
            )
    value = number_text(movement.value)
    return Message("{column} fell to {value} (expected {usual}).", column=column, value=value, usual=usual)


def evidence_of(incident: Incident) -> str:
    remarks: list[str] = []
    if incident.is_silence:
        remarks.append(
            Message("The counters of {part} went blank, while the others went on.", part=incident.part)
            if incident.part
            else Message("Its rows stopped for far longer than is usual.")
        )
    if incident.has_followers:
        remarks.append(Message("Other devices moved just then."))
    remarks += map(movement_text, incident.movements[:MOVEMENTS_IN_WORDS])
    if incident.stands_until is not None:
        remarks.append(Message("It stayed that way afterwards."))
    if incident.follows:
        remarks.append(
            Message("{device} had just fallen silent, and is the likelier cause.", device=incident.follows)
        )
    return sentences(*remarks)


def finding_of(incident: Incident, state: State = State.WATCH, extent: str = "") -> Finding:
    """Of one that no model has named. `extent` is a sentence on where and when it was."""
    change = incident.movements[0].change if incident.movements else None
    action = Message("Find out what happened there. Name it in the Timeline, and a model can learn it.")
    if incident.name:
        key, title = incident.name, Message("Fault '{label}'", label=incident.name)
        action = Message("Confirm it from the evidence, and plan the work.")
    elif incident.is_silence:
        key, title = SILENT_DEVICE, Message("Fallen silent")
        action = Message("Check this device first, and then its link and its logger.")
    elif change and change in _TITLES:
        key, title = change.value, _TITLES[change]
        action = Message("Check the device, and the poller that reads it.")
    else:
        key, title = INCIDENT, Message("Unusual counters")
    if incident.part:
        title = Message("{finding} at {part}", finding=title, part=incident.part)
    evidence = sentences(evidence_of(incident), extent)
    names_cause = bool(incident.name or incident.is_silence)
    return Finding(key, state, title, evidence, action, names_cause, weight=incident.score)


def tally_text(log: IncidentLog) -> Message:
    if not log.incidents:
        if not any(lane.device for lane in log.search.lanes):
            return Message("No incidents were looked for: there are too few rows, or no counters")
        return Message("No incidents")
    kinds = len({incident.name_or_kind for incident in log.incidents})
    return Message.counted(
        "{count:,} incident",
        "{count:,} incidents, of {kinds}",
        len(log.incidents),
        kinds=Message.counted("{count:,} kind", "{count:,} kinds", kinds),
    )
