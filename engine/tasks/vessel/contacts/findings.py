"""Contacts as findings, so that they reach conditions, histories and alarms like any other."""

from collections.abc import Sequence
from dataclasses import replace

from engine.condition.assessment import Assessment, Episode
from engine.condition.condition import Condition
from engine.condition.finding import Finding
from engine.condition.levels import LevelMeter
from engine.condition.state import State
from engine.data.examples import Example
from engine.errors import InputError
from engine.messages import Message, sentences
from engine.model.model import Model
from engine.progress import Progress
from engine.tasks.vessel.contacts.contact import Contact
from engine.tasks.vessel.contacts.enrolled import Enrolled
from engine.tasks.vessel.contacts.listening import listen, require_listenable
from engine.tasks.vessel.contacts.naming import Naming
from engine.tasks.vessel.contacts.tapes import Piece, Tape
from engine.tasks.vessel.propeller import BLADE_RATE, BLADES, SHAFT_RATE

CONTACT = "contact"  # the key of a stranger's finding. That of any other vessel is its name.


class SoundMeter(LevelMeter):
    """The propeller's measurements are those of a contact, and so come from no span."""

    quantities = (*LevelMeter.quantities, SHAFT_RATE, BLADES, BLADE_RATE)


def contact_finding(
    contact: Contact, naming: Naming, stranger: str | None = None, state: State = State.WATCH
) -> Finding | None:
    """None for background. `stranger` is its number in the log, such as U3, if it has one."""
    if naming.is_background:
        return None
    name = naming.name or stranger
    title = Message("Contact {name}", name=name) if name else Message("Contact")
    if state is State.ALERT:
        action = Message("This vessel is on the list to alarm on.")
    elif naming.name:
        action = Message("Look at the evidence, and keep watching.")
    else:
        action = Message("If you know the vessel, name it on the Events page.")
    return Finding(
        naming.name or CONTACT,
        state,
        title,
        account_of(contact, naming),
        action,
        names_cause=naming.name is not None,
        span_s=(contact.start_s, contact.end_s),
    )


def account_of(contact: Contact, naming: Naming) -> str:
    """What was heard, in a few sentences."""
    duration_s = contact.end_s - contact.start_s
    if contact.rise_db is None:
        heard = Message("A vessel is heard for {duration_s:,.0f} s.", duration_s=duration_s)
    else:
        heard = Message(
            "A vessel is heard for {duration_s:,.0f} s, up to {rise_db:.0f} dB over the ambient.",
            duration_s=duration_s,
            rise_db=max(0, contact.rise_db),
        )
    return sentences(
        heard,
        Message("It is possibly {name}.", name=naming.possibly) if naming.possibly else "",
        Message("It matches {names} too.", names=naming.also_matched) if naming.also_matched else "",
        Message("Another vessel is heard at the same time.") if contact.overlaps else "",
        contact.propeller.text if contact.propeller else "",
    )


def with_contacts_heard(
    row: Assessment, example: Example, model: Model | None, progress: Progress
) -> Assessment:
    """The assessment of the example's channel, with the vessels that pass in it."""
    piece, enrolled = Piece(example, example.open()), Enrolled(model)
    try:
        require_listenable(piece)
    except InputError as error:
        return replace(
            row, condition=Condition.joined([row.condition, Condition.of([], unchecked=[error.reason])])
        )
    found = []
    for each in listen([Tape((piece,))], enrolled.site_lines, progress).contacts:
        naming = Naming.of(enrolled.matches(each.contact.signature, each.sound))
        found.append((each.contact, contact_finding(each.contact, naming)))
    return with_contacts(row, found)


def with_contacts(row: Assessment, found: Sequence[tuple[Contact, Finding | None]]) -> Assessment:
    """They take the place of any strangers that the row had. The propeller is that of the weightiest that has one."""
    named = {finding.key for finding in row.condition.findings if finding.names_cause}
    episodes = [episode for episode in row.episodes if episode.key != CONTACT]

    def adds_nothing(contact: Contact, finding: Finding) -> bool:
        """As a stranger does where the model's windows have named a vessel, unless it is to be alarmed on."""
        if finding.names_cause or finding.state is State.ALERT:
            return False
        return any(each.key in named and each.start_s <= contact.peak_s <= each.end_s for each in episodes)

    ranked = sorted(
        ((contact, finding) for contact, finding in found if finding),
        key=lambda pair: (pair[1].rank, pair[0].end_s - pair[0].start_s),
        reverse=True,
    )
    new = [(contact, each) for contact, each in ranked if not adds_nothing(contact, each)]
    earlier = [finding for finding in row.condition.findings if finding.key != CONTACT]
    findings = [*earlier, *(_counted(each, [other for _, other in new]) for _, each in new)]
    episodes += [Episode(contact.start_s, contact.end_s, each.key, each.state) for contact, each in new]
    by_span = {(each.start_s, each.end_s, each.key): each for each in episodes}  # the later stands
    propeller = next((contact.propeller for contact, _ in ranked if contact.propeller), None)
    levels = (each for each in row.measurements if each.quantity in LevelMeter.quantities)
    return replace(
        row,
        condition=Condition.of(findings, row.condition.compared_with, row.condition.unchecked),
        episodes=tuple(sorted(by_span.values(), key=lambda episode: episode.start_s)),
        measurements=(*levels, *(propeller.measurements if propeller else ())),
    )


def _counted(finding: Finding, among: Sequence[Finding]) -> Finding:
    """A condition keeps one finding for each key, which must then speak for all that are as bad."""
    alike = [other for other in among if (other.key, other.state) == (finding.key, finding.state)]
    if len(alike) == 1:
        return finding
    is_one_vessel = finding.names_cause or (
        finding.state is State.ALERT and all(other.title == finding.title for other in alike)
    )
    title = finding.title if is_one_vessel else Message("{count:,} unnamed contacts", count=len(alike))
    others = Message("That is the longest of {count:,} passages.", count=len(alike))
    return replace(finding, title=title, evidence=sentences(finding.evidence, others))
