"""The list to alarm on, applied to an assessment. The log is read, and not changed."""

from dataclasses import replace

from engine.condition.assessment import Assessment
from engine.core.files import quick_digest
from engine.data.examples import Example
from engine.model.model import Model
from engine.pipelines.pipeline import Assessed
from engine.progress import Progress
from engine.tasks.vessel.contacts.covered import source_of
from engine.tasks.vessel.contacts.enrolled import Enrolled
from engine.tasks.vessel.contacts.findings import contact_finding, with_contacts
from engine.tasks.vessel.contacts.listening import Located, is_listenable, listen
from engine.tasks.vessel.contacts.naming import Match, Naming
from engine.tasks.vessel.contacts.tapes import Piece, Tape
from engine.workspace.assets.database import Database, looking
from engine.workspace.contacts import queries
from engine.workspace.contacts.earlier import entries_in, entry_of, parts_of
from engine.workspace.contacts.identifying import identify
from engine.workspace.contacts.logged import LoggedContact
from engine.workspace.contacts.strangers import Strangers
from engine.workspace.contacts.wanted import Wanted, wanted_names
from engine.workspace.store import Store

NOT_LOGGED = 0  # in place of a number in the log


def with_alerts(store: Store, assessed: Assessed, model: Model | None, progress: Progress) -> Assessed:
    """A contact with a vessel on the list is an alert, under the name that the log would give it."""
    if not any(row.episodes for row in assessed.rows) or not wanted_names(store):
        return assessed
    enrolled = Enrolled(model)
    rows = (_with_alerts(store, row, assessed.source, enrolled, progress) for row in assessed.rows)
    return replace(assessed, rows=tuple(rows))


def _with_alerts(
    store: Store, row: Assessment, example: Example, enrolled: Enrolled, progress: Progress
) -> Assessment:
    example = example.edited(channel=row.channel)
    piece = Piece(example, example.open())
    if not is_listenable(piece.signal.sample_rate_hz):
        return row
    heard = listen([Tape((piece,))], enrolled.site_lines, progress).contacts
    by_model = [enrolled.matches(each.contact.signature, each.sound) for each in heard]
    source = source_of(quick_digest(example.path), piece.signal.channel.name)
    with looking(store) as database:
        strangers = Strangers(database, [], is_simulated=example.simulated)
        contacts = [
            _as_if_logged(database, source, located, matches, strangers)
            for located, matches in zip(heard, by_model, strict=True)
        ]
    if not any(each.is_wanted for each in contacts):
        return row
    # The others stay as the model alone has them.
    findings = [
        each.finding if each.is_wanted else contact_finding(each.contact, Naming.of(matches))
        for each, matches in zip(contacts, by_model, strict=True)
    ]
    return with_contacts(
        row, [(each.contact, finding) for each, finding in zip(heard, findings, strict=True)]
    )


def _as_if_logged(
    database: Database, source: str, located: Located, by_model: list[Match], strangers: Strangers
) -> LoggedContact:
    parts = parts_of(source, located)
    entry = entry_of(parts, entries_in(database, parts))
    if entry and not by_model:  # what a model once said still stands
        return replace(queries.with_numbers(database, [entry.number])[0], located=located)
    naming, stranger = identify(located, by_model, strangers, entry)
    naming = queries.with_given_name(naming, strangers.given_names.get(stranger) if stranger else None)
    return queries.as_logged(NOT_LOGGED, located, naming, stranger, Wanted(database))
