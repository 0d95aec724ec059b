"""The report on the incidents in a log."""

from collections.abc import Iterator
from dataclasses import replace

from engine.condition.condition import Condition
from engine.condition.state import State
from engine.figures.types import Figure
from engine.messages import Message
from engine.pipelines.tables.incidents.conditions import condition_of, finding_in
from engine.pipelines.tables.incidents.incident import Incident
from engine.pipelines.tables.incidents.incident_log import IncidentLog
from engine.pipelines.tables.incidents.wording import tally_text
from engine.progress import Progress
from engine.report.document import Passage, Report, Section, assemble
from engine.tasks.network.figures import TimelineFigure, band_charts, incident_grid
from engine.tasks.network.figures.grids import start_text

MOST_PICTURED = 5  # kinds
PICTURED_COUNTERS = 2


def incidents_report(log: IncidentLog, progress: Progress) -> Report:
    condition = Condition.joined(condition_of(log, lane.start, lane.stop) for lane in log.search.lanes)
    blocks = [*incident_blocks(log)]
    if remarks := (*condition.unchecked, *log.notes):
        blocks.append(Passage(Message("What was not checked, and how the log was read"), remarks))
    body = Section(tally_text(log), [log.source.name], blocks, condition.state)
    return assemble(Message("Incidents in a log"), body, log.model, [log.source], progress)


def incident_blocks(log: IncidentLog) -> Iterator[Figure | Passage]:
    """As the Timeline page has them: the lanes, the list, and the strongest incident of each kind in full."""
    yield TimelineFigure(log).chart
    if log.incidents:
        yield incident_grid(log, log.ranked, Message("The incidents, the strongest first"))
    strongest: dict[str, Incident] = {}
    for incident in log.ranked:
        if log.state_of(incident) is not State.GOOD:
            strongest.setdefault(incident.name_or_kind, incident)
    for name, incident in list(strongest.items())[:MOST_PICTURED]:
        finding, start = finding_in(log, incident), start_text(log, incident)
        title = (
            Message("{name} on {device}, from {time}", name=name, device=incident.location, time=start)
            if incident.location
            else Message("{name}, from {time}", name=name, time=start)
        )
        yield Passage(
            title, (finding.evidence, Message("What to do: {action}", action=finding.action)), finding.state
        )
        for chart in band_charts(log, incident)[:PICTURED_COUNTERS]:
            yield replace(chart, title=Message("{counter}, in its normal band", counter=chart.title))
