"""A device's condition, from its incidents."""

from dataclasses import replace

import numpy as np

from engine.condition.condition import Condition, blind_spot
from engine.condition.finding import Finding
from engine.condition.state import State
from engine.evaluation.verdicts import UNKNOWN
from engine.figures.calendar import second_text
from engine.messages import Message, sentences
from engine.pipelines.model_findings import condition_by_model, finding_of_verdict, with_model
from engine.pipelines.tables.incidents.incident import Incident
from engine.pipelines.tables.incidents.incident_log import IncidentLog
from engine.pipelines.tables.incidents.wording import INCIDENT, evidence_of, finding_of
from engine.pipelines.tables.ordering import time_at

VOUCHING_ROWS = 240  # of a device. In fewer, only gross incidents show, so finding none says little.


def by_own_past(findings: list[Finding], searched_rows: int) -> Condition:
    """Of a device of which so many rows were learnt from."""
    if searched_rows < VOUCHING_ROWS:
        advice = Message(
            "There are too few rows, or no counters, to learn what is usual. That takes {needed} rows, or a model.",
            needed=VOUCHING_ROWS,
        )
        return Condition.of(findings, unchecked=[advice])
    unseen = Message("A fault that fills the whole log, or grows very slowly, passes for usual.")
    return Condition.of(findings, [Message("its own past")], [blind_spot(unseen)])


def condition_of(log: IncidentLog, start: int, stop: int) -> Condition:
    """Of one device's rows at the places `start` to `stop`, from the incidents that reach into them."""
    alike: dict[tuple[int | None, str], list[Incident]] = {}
    for incident in log.reaching_into(start, stop):
        if log.state_of(incident) is not State.GOOD:
            key = incident.name if incident.verdict is not None else finding_of(incident).key
            alike.setdefault((incident.verdict, key), []).append(incident)
    own, of_model = [], []
    for (verdict, _), incidents in alike.items():
        finding = _finding_of_all(log, incidents)
        if verdict is None:
            own.append(finding)
        else:
            covered = sum(min(each.last + 1, stop) - max(each.first, start) for each in incidents)
            of_model.append(replace(finding, weight=covered / (stop - start)))
    lane = log.lane_at(start)
    if log.model is None:
        condition = by_own_past(own, lane.stop - lane.start if lane.device else 0)
    else:
        condition = with_model(Condition.of(own), condition_by_model(log.model, of_model))
    return replace(condition, unchecked=(*condition.unchecked, *pause_remarks(log, start, stop)))


def finding_in(log: IncidentLog, incident: Incident, extent: str = "") -> Finding:
    """`extent` is a sentence on where and when it was."""
    is_models = incident.verdict is not None and (not incident.name or log.is_named_by_model(incident))
    if not (log.model and is_models and incident.verdict is not None):
        return finding_of(incident, log.state_of(incident), extent)
    finding = finding_of_verdict(
        log.task, log.model, incident.verdict, sentences(evidence_of(incident), extent)
    )
    if finding.key == UNKNOWN and (exact := finding_of(incident)).key != INCIDENT:
        return replace(finding, title=exact.title, action=exact.action)
    return finding


def _finding_of_all(log: IncidentLog, incidents: list[Incident]) -> Finding:
    """That of the gravest, which says how many there are."""
    gravest = max(incidents, key=lambda incident: (log.state_of(incident).severity(), incident.score))
    _, first, last = log.origin_of(gravest)
    if began := log.times_of(gravest)[0]:
        extent = Message.counted(
            "The incident began at {time}.",
            "Of {count:,} such incidents, this is the strongest. It began at {time}.",
            len(incidents),
            time=f"{began:%Y-%m-%d %H:%M:%S}",
        )
    else:
        extent = Message.counted(
            "The incident lasts from row {first:,} to row {last:,}.",
            "Of {count:,} such incidents, this is the strongest. It lasts from row {first:,} to row {last:,}.",
            len(incidents),
            first=first,
            last=last,
        )
    return finding_in(log, gravest, extent)


def pause_remarks(log: IncidentLog, start: int, stop: int) -> list[str]:
    """A sentence on the times among these places in which the whole log paused, if it did."""
    time_s = log.timeline.time_s
    if not log.search.pauses_s or time_s is None or time_at(log.timeline, start) is None:
        return []
    earliest_s, latest_s = time_s[start:stop].min(), time_s[start:stop].max()
    pauses_s = [pause for pause in log.search.pauses_s if earliest_s <= pause[1] <= latest_s]
    if not pauses_s:
        return []
    longest = pauses_s[int(np.diff(pauses_s).argmax())]
    return [
        Message.counted(
            "No device wrote a row from {start} to {end}.",
            "{count:,} times, no device wrote a row. The longest was from {start} to {end}.",
            len(pauses_s),
            start=second_text(longest[0]),
            end=second_text(longest[1]),
        )
    ]
