"""What the Events page of the vessel task shows and does: the contacts of its recordings, the log, or a search."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from enum import Enum
from pathlib import Path

from engine import api
from engine.controllers.answer import Answer
from engine.controllers.event import Event
from engine.controllers.job import Job, JobKind, OpaqueJob
from engine.controllers.vessel import VesselController
from engine.data.examples import Example, Excerpt
from engine.errors import InputError
from engine.figures.types import Grid
from engine.messages import Message, facts, sentences
from engine.model.model import Model
from engine.progress import Progress
from engine.tasks.vessel.contacts.findings import account_of
from engine.workspace.contacts import export, strangers
from engine.workspace.contacts.logged import LoggedContact
from engine.workspace.contacts.recordings import Contacts, as_logged_now
from engine.workspace.store import Store

MOST_LISTED = 2000  # of the log. An export has them all.
NOTHING = Contacts((), {})


class Scope(Enum):
    FILES = Message("These recordings")
    LOG = Message("The whole log")
    SEARCH = Message("Like this sound")


@dataclass(frozen=True)
class Listing:
    found: Contacts
    grid: Grid


class NothingToEnrol(Exception):
    """The recordings of a stranger have all gone, so only its contacts can be named."""


class ContactsController:
    def __init__(self, vessels: VesselController) -> None:
        self.vessels, self._store = vessels, vessels.store
        self.scope = Scope.FILES
        self.in_files = NOTHING  # those of the list to diagnose
        self.listing = Listing(NOTHING, Grid("", (), ()))
        self.changed: Event[[]] = Event()
        self._sought: LoggedContact | Example | None = None

    @property
    def has_search(self) -> bool:
        return self._sought is not None

    def listen(self) -> Job[Contacts]:
        """Find the contacts in the list to diagnose, and enter them in the log."""

        def land(found: Contacts) -> None:
            self.in_files = found

        return Job(self._listener(), land, Message("Listening"))

    def forget_files(self) -> None:
        self.in_files = NOTHING

    def search_for(self, sound: LoggedContact | Example) -> None:
        """It takes a `refresh` to be shown."""
        self.scope, self._sought = Scope.SEARCH, sound

    def refresh(self) -> Job[Listing]:
        """List what the scope asks for, as the workspace has it now."""
        scope, store, in_files, sought = self.scope, self._store, self.in_files, self._sought

        def work(progress: Progress) -> Listing:
            if scope is Scope.SEARCH and sought:
                return _search(sought, store, progress)
            if scope is Scope.LOG:
                found = api.contacts(limit=MOST_LISTED, workspace=store)
            else:
                found = as_logged_now(store, in_files)
            title = export.tally_text(found.contacts)
            if scope is Scope.LOG and len(found.contacts) == MOST_LISTED:
                title = Message("The newest {tally}", tally=title)
            return Listing(found, export.contacts_grid(found.contacts, title))

        def land(listing: Listing) -> None:
            self.listing = listing
            self.changed.emit()

        return Job(work, land)

    def enrol(self, logged: LoggedContact, name: str) -> Job[Model | None]:
        """Name it, and add it to the model in service. The result is None if only the first could be done."""
        store, name = self._store, strangers.checked_name(name)

        def enrolled(latest: Model | None, progress: Progress) -> Model:
            is_of_the_example = latest and latest.simulated and not logged.is_simulated
            model = api.enrol_contact(
                logged, name, None if is_of_the_example else latest, workspace=store, progress=progress
            )
            if model is None:
                raise NothingToEnrol
            return model

        revising = self.vessels.revise_model(enrolled)

        def work(progress: Progress) -> Model | None:
            try:
                model = revising.work(progress)
            except NothingToEnrol:
                model = None
            api.name_contact(logged, name, workspace=store)
            return model

        def land(model: Model | None) -> None:
            if model:
                revising.land(model)

        return Job(work, land, Message("Enrolling"))

    def set_apart(self, logged: LoggedContact) -> Job[str]:
        store = self._store
        return Job(lambda _: api.set_apart(logged, workspace=store), self._judge_anew, kind=JobKind.SAVING)

    def alarm_on(self, logged: LoggedContact, is_wanted: bool) -> Job[None]:
        store = self._store
        return Job(
            lambda _: api.alarm_on(logged, is_wanted, workspace=store), self._judge_anew, kind=JobKind.SAVING
        )

    def _judge_anew(self, _: object) -> None:
        """The recordings' own states follow the list to alarm on."""
        self.vessels.judge_anew()

    def export(self, path: Path) -> OpaqueJob:
        return self._write(path, api.write_events)

    def report(self, path: Path) -> OpaqueJob:
        return self._write(path, api.report_events)

    def _write(self, path: Path, write: Callable[[Contacts, Path], None]) -> OpaqueJob:
        """Of the files as they are now, of the whole log, or of the search that is on show."""
        scope, store, listen, shown = self.scope, self._store, self._listener(), self.listing.found

        def current() -> Contacts:
            if scope is Scope.FILES:
                return listen(Progress())
            return api.contacts(workspace=store) if scope is Scope.LOG else shown

        if scope is Scope.FILES and not self.vessels.has("diagnose"):
            raise InputError(Message("There are no recordings here. Choose the whole log, or drop some."))
        return self.vessels.write(path, lambda place: write(current(), place))

    def _listener(self) -> Callable[[Progress], Contacts]:
        vessels, store = self.vessels, self._store
        name, examples, model = vessels.task.name, vessels.sources("diagnose"), vessels.model
        return lambda progress: (
            api.events(name, examples, model, strict=False, workspace=store, progress=progress)
            if examples
            else NOTHING
        )


def _search(sought: LoggedContact | Example, store: Store, progress: Progress) -> Listing:
    if isinstance(sought, Example):
        found, what = api.find_sound(data=[sought], workspace=store, progress=progress), sought.name
    else:
        found = api.find_sound(sought, workspace=store)
        what = facts(sought.name, export.time_text(sought, sought.contact.start_s, with_date=True))
    title = (
        Message("The most like {sound}", sound=what) if found else Message("The log has no other contacts")
    )
    return Listing(Contacts(tuple(each for each, _ in found), {}), export.likeness_grid(found, title))


def contact_answer(logged: LoggedContact) -> Answer:
    """For the banner."""
    finding, contact = logged.finding, logged.contact
    reason = (
        sentences(account_of(contact, logged.naming), finding.action)
        if finding
        else Message("This is no vessel.")
    )
    span = Message(
        "{start} to {end}",
        start=export.time_text(logged, contact.start_s, with_date=True),
        end=export.time_text(logged, contact.end_s),
    )
    return Answer(
        finding.title if finding else logged.name,
        reason,
        facts(export.where_text(logged), span),
        logged.state,
    )


def sound_around(logged: LoggedContact) -> Excerpt:
    """The whole passage, with some time on either side; or of a live one, its clip. It opens the file."""
    sound, contact = logged.sound_at_hand(), logged.contact
    if sound is None:
        raise InputError(Message("Its recording has gone, or has changed, so there is nothing to show."))
    if not logged.is_all_in_one_file:
        return sound.open()
    beside_s = (contact.end_s - contact.start_s) / 2
    return replace(sound, start_s=max(0, contact.start_s - beside_s), end_s=contact.end_s + beside_s).open()
