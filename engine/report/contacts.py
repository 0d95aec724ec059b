"""The report on a log of contacts."""

from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace

from engine.condition.finding import Finding
from engine.data.examples import Example
from engine.errors import InputError
from engine.figures.types import Figure, Grid
from engine.messages import Message
from engine.model.model import Model
from engine.progress import Progress
from engine.report.content import BODY_SHARE
from engine.report.document import Passage, Report, Section, assemble
from engine.tasks.vessel.figures.lofar import fitted_to, lofar

MOST_PICTURED = 8  # vessels
PICTURE_ROWS = 300
MOST_REMARKS = 20


@dataclass(frozen=True)
class ReportedContact:
    name: str
    finding: Finding | None  # None for background
    when: str
    sound: Example | None


def contacts_report(
    tally: str,
    log: Grid,
    contacts: Sequence[ReportedContact],
    remarks: Sequence[str],
    model: Model | None,
    recordings: Sequence[Example],
    progress: Progress,
) -> Report:
    """The `log`, and then one passage of each vessel in full: those to alarm on first."""
    findings = [contact.finding for contact in contacts if contact.finding]
    blocks: list[Figure | Passage] = [log] if contacts else []
    if remarks:
        blocks.append(Passage(Message("What was not heard, or was discounted"), remarks[:MOST_REMARKS]))
    blocks += _pictured(contacts, progress.portion(0, BODY_SHARE))
    state = max(findings, key=lambda finding: finding.rank).state if findings else None
    body = Section(tally, (), blocks, state)
    return assemble(Message("Log of contacts"), body, model, recordings, progress.portion(BODY_SHARE, 1))


def _pictured(contacts: Sequence[ReportedContact], progress: Progress) -> Iterator[Figure | Passage]:
    first_of_each: dict[str, tuple[ReportedContact, Finding]] = {}
    for contact in contacts:
        if contact.finding:
            first_of_each.setdefault(contact.name, (contact, contact.finding))
    weightiest = sorted(first_of_each.values(), key=lambda pair: pair[1].rank, reverse=True)[:MOST_PICTURED]
    for (contact, finding), step in progress.each(weightiest):
        title = Message("{name}, from {time}", name=contact.name, time=contact.when)
        yield Passage(title, (finding.evidence,), finding.state)
        with suppress(InputError):  # its recording may have gone since
            if contact.sound:
                picture = fitted_to(lofar(contact.sound.open(), step), PICTURE_ROWS)
                yield replace(picture, title=Message("LOFAR of {name} at its closest", name=contact.name))
