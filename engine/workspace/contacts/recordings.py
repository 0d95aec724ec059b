"""Logging the contacts in recordings."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import TYPE_CHECKING

from engine.condition.assessment import Assessment
from engine.core.files import quick_digest
from engine.data.examples import Example
from engine.model.model import Model
from engine.pipelines.pipeline import Failure
from engine.progress import Progress
from engine.tasks.vessel.contacts.covered import Covered, source_of
from engine.tasks.vessel.contacts.enrolled import Enrolled
from engine.tasks.vessel.contacts.findings import with_contacts
from engine.tasks.vessel.contacts.recordings import survey
from engine.tasks.vessel.task import TASK
from engine.workspace.assets.database import looking
from engine.workspace.contacts.entering import enter
from engine.workspace.contacts.export import contacts_table
from engine.workspace.contacts.growing import follow_grown_files
from engine.workspace.contacts.logged import LoggedContact
from engine.workspace.contacts.queries import with_numbers
from engine.workspace.store import Store

if TYPE_CHECKING:
    import polars as pl

LISTENING_SHARE = 0.95  # of the progress bar


@dataclass(frozen=True, eq=False)
class Contacts:
    """What passed in some recordings."""

    contacts: tuple[LoggedContact, ...]  # in the order of the files, and then of time
    recordings: dict[Example, float]  # those listened to, in order, each with its whole file's seconds
    failures: tuple[Failure[Example], ...] = ()
    notes: tuple[str, ...] = ()  # on what could not be heard, and on what was discounted
    model: Model | None = None

    def table(self) -> "pl.DataFrame":
        """As `navdiag events` writes it."""
        return contacts_table(self.contacts)


def as_logged_now(store: Store, found: Contacts) -> Contacts:
    """With the names that they have been given since."""
    with looking(store) as database:
        return replace(
            found, contacts=tuple(with_numbers(database, [each.number for each in found.contacts]))
        )


def log_recordings(
    store: Store, examples: Sequence[Example], model: Model | None, progress: Progress
) -> Contacts:
    enrolled = Enrolled(model)
    found = survey(TASK, examples, enrolled, progress.portion(0, LISTENING_SHARE))
    digests = {path: quick_digest(path) for path in {piece.example.path for piece in found.pieces}}
    follow_grown_files(store, digests)

    def source_in(example: Example, channel: str) -> str:
        return source_of(digests[example.path], channel)

    covered = [
        Covered(source_in(piece.example, piece.signal.channel.name), piece.signal.start_s, piece.signal.end_s)
        for piece in found.pieces
    ]
    sourced = [(source_in(each.recording, each.channel), each) for each in found.contacts]
    logged = enter(store, sourced, covered, enrolled, progress.portion(LISTENING_SHARE, 1))
    lengths_s = {
        each.example: each.signal.channel.frames / each.signal.sample_rate_hz for each in found.pieces
    }
    return Contacts(tuple(logged), lengths_s, tuple(found.failures), tuple(found.notes), model)


def with_logged_contacts(
    store: Store, row: Assessment, example: Example, model: Model | None, progress: Progress
) -> Assessment:
    """An asset's reading, with its contacts under the names that the log gives them. The example names the channel."""
    logged = log_recordings(store, [example], model, progress.silent()).contacts
    return with_contacts(row, [(each.contact, each.finding) for each in logged])
