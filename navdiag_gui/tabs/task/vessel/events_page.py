"""The log of contacts: what passed, when, and whether it has been heard before."""

from collections.abc import Sequence
from pathlib import Path

from PySide6.QtCore import QTimer
from PySide6.QtGui import QHideEvent, QShowEvent
from PySide6.QtWidgets import QWidget

from engine.controllers.answer import Answer
from engine.controllers.contacts import ContactsController, Scope, contact_answer, sound_around
from engine.data.examples import Example, Excerpt
from engine.errors import InputError
from engine.figures.types import Marker
from engine.messages import Message, sentences
from engine.workspace.contacts.logged import LoggedContact
from navdiag_gui.jobs import Lane, LatestLane
from navdiag_gui.plots.figure_view import FigureView
from navdiag_gui.tabs.task.recordings.layout import RecordingParts
from navdiag_gui.tabs.task.signals import TaskSignals
from navdiag_gui.tabs.task.vessel.contact_commands import ContactCommands
from navdiag_gui.tabs.task.vessel.lofar_view import LofarView
from navdiag_gui.widgets import file_dialogs
from navdiag_gui.widgets.basics import (
    ElidedLabel,
    button,
    chooser,
    column,
    holding,
    row,
    split,
)

LOOK_EVERY_MS = 1500  # for what watches and other consoles have logged


class EventsPage(QWidget):
    def __init__(self, controller: ContactsController, signals: TaskSignals, parts: RecordingParts) -> None:
        super().__init__()
        self.controller, self._signals, self._parts = controller, signals, parts
        self.current: LoggedContact | None = None
        self.listing, self.lofar = FigureView(), LofarView()
        self.scope = chooser(Message("Contacts to list"))
        self.notes = ElidedLabel(style="muted")
        self.commands = ContactCommands(controller, signals)
        export = button(Message("Export…"), self._export, Message("As CSV, as a workbook, or for Raven"))
        top = holding(
            column(row(self.scope, self.notes, export, grow=self.notes), self.listing, grow=self.listing)
        )
        bottom = holding(column(self.commands, self.lofar, grow=self.lofar))
        self.setLayout(column(split((top, 4), (bottom, 5), vertical=True, name="events")))

        self._listener, self._lister, self._opener = Lane(self), LatestLane(self), Lane(self)
        self._looker = QTimer(self, interval=LOOK_EVERY_MS)
        self._stamp: object = None
        self._problem = ""  # why the recordings' contacts could not be listed
        self._asked_about: set[Path] = set()  # the listed files that have been dropped or diagnosed
        self._just_dropped: set[Path] = set()  # their first contact is selected as soon as it is listed
        self._connect()
        self._show_listing()

    def _connect(self) -> None:
        vessels, table = self.controller.vessels, self.listing.table
        self.controller.changed.connect(self._show_listing)
        vessels.edited.connect(self._forget_files)
        vessels.assessed.connect(self._listen_to_files)
        vessels.rediagnosed.connect(lambda _: self._listen_to_files(()))
        self._listener.failed.connect(self._show_problem)
        self._lister.failed.connect(self._show_problem)
        self._opener.failed.connect(lambda error: self.lofar.readout.setText(error.reason))
        self._parts.signal.evidence_shown.connect(self._answer)  # it has taken the banner
        self._looker.timeout.connect(self._look_at_the_workspace)
        self.scope.activated.connect(self._choose_scope)
        self.commands.changed.connect(self._refresh)
        table.row_selected.connect(self._select)
        table.row_opened.connect(self._open)

    def showEvent(self, event: QShowEvent) -> None:
        super().showEvent(event)
        vessels = self.controller.vessels
        if self.controller.scope is Scope.FILES and not vessels.has("diagnose"):
            self.controller.scope = Scope.LOG
        elif not (self.controller.in_files.recordings or self._listener.busy):
            self._listen_to_files(())
        self._refresh()
        self._looker.start()

    def hideEvent(self, event: QHideEvent) -> None:
        super().hideEvent(event)
        self._looker.stop()
        if not event.spontaneous():
            self._parts.signal.answer_again()

    def report(self) -> None:
        title = Message("Write a report")
        self._signals.save_as(self, title, "contacts", file_dialogs.REPORTS, self.controller.report)

    def find_selection(self) -> None:
        """That of the Signal page."""
        selection = self._parts.signal.selection
        if selection.current:
            self.controller.search_for(selection.narrowed(selection.current.example))
            self._signals.page_wanted.emit(self)

    # The list

    def _forget_files(self) -> None:
        self._listener.cancel()
        self.controller.forget_files()
        self._asked_about &= {example.path for example in self.controller.vessels.sources("diagnose")}
        if self.isVisible():
            self._listen_to_files(())

    def _listen_to_files(self, asked_about: Sequence[Example]) -> None:
        """A recording that was just dropped, and in which several vessels pass, is best shown here."""

        dropped = {example.path for example in asked_about} - self._asked_about
        self._asked_about |= dropped
        self._just_dropped = dropped or self._just_dropped

        def show(_: object) -> None:
            contacts = self.controller.in_files.contacts
            paths = {example.path for example in asked_about if not example.label}
            passed = [
                each.located.recording.path for each in contacts if each.located.recording.path in paths
            ]
            if len(passed) > len(set(passed)) and self._signals.turns_to_results and self._shows_results():
                if dropped or not self.isVisible():
                    self.controller.scope = Scope.FILES
                self._signals.page_wanted.emit(self)
            self._refresh()

        is_reading_the_log = self.controller.scope is Scope.LOG and self.isVisible()
        if dropped and not is_reading_the_log:
            self.controller.scope = Scope.FILES
        job, self._problem = self.controller.listen().then(show), ""
        self._listener.run(job.work, job.land)
        self._show_notes()

    def _shows_results(self) -> bool:
        return any(page.isVisible() for page in (self, self._parts.signal, self._parts.results))

    def _look_at_the_workspace(self) -> None:
        if self.controller.vessels.store.stamp() != self._stamp and self.controller.scope is not Scope.SEARCH:
            self._refresh()

    def _choose_scope(self) -> None:
        self.controller.scope = self.scope.currentData()
        self._refresh()

    def _refresh(self) -> None:
        self._stamp, job = self.controller.vessels.store.stamp(), self.controller.refresh()
        self._lister.request(job.work, job.land)

    def _show_problem(self, error: InputError) -> None:
        self._problem = error.message
        self._show_listing()

    def _show_listing(self) -> None:
        controller, listing, table = self.controller, self.controller.listing, self.listing.table
        self.scope.clear()
        for scope in Scope:
            if scope is not Scope.SEARCH or controller.has_search:
                self.scope.addItem(str(scope.value), scope)
        self.scope.setCurrentIndex(list(Scope).index(controller.scope))
        if listing.grid != self.listing.figure():
            self.listing.show_figure(listing.grid)
        position = self._position_to_select()
        if listing.found.contacts and table.currentIndex().row() != position:
            table.selectRow(position)
        self._select(position)
        self._show_notes()

    def _position_to_select(self) -> int:
        contacts = self.controller.listing.found.contacts
        new = [each for each in contacts if each.located.recording.path in self._just_dropped]
        if new and self.controller.scope is Scope.FILES:
            self._just_dropped = set()
            return contacts.index(new[0])
        numbers = [each.number for each in contacts]
        return numbers.index(self.current.number) if self.current and self.current.number in numbers else 0

    def _show_notes(self) -> None:
        found, is_of_files = self.controller.listing.found, self.controller.scope is Scope.FILES
        failures = (failure.error.message for failure in found.failures)
        self.notes.setText(sentences(self._problem, *failures, *found.notes))
        if is_of_files and (self._listener.busy or not found.recordings):
            self.listing.title.setText(
                Message("Listening…") if self._listener.busy else Message("Nothing was listened to")
            )
        else:
            self.listing.title.setText(self.controller.listing.grid.title)
        self._answer()

    def _answer(self) -> None:
        if self.isVisible():
            tally = Answer(self.listing.title.text(), self.notes.text())
            self._signals.answered.emit(contact_answer(self.current) if self.current else tally)

    # One contact

    def _select(self, position: int) -> None:
        contacts, before = self.controller.listing.found.contacts, self.current
        logged = self.current = contacts[position] if position < len(contacts) else None
        self.commands.offer(logged)
        self._answer()
        if (
            logged
            and before
            and (logged.number, logged.located.sound_digest) == (before.number, before.located.sound_digest)
        ):
            return
        self._opener.cancel()
        self.lofar.show_signal(None)
        if logged:
            self._opener.run(lambda _: sound_around(logged), lambda signal: self._show_sound(logged, signal))

    def _show_sound(self, logged: LoggedContact, signal: Excerpt) -> None:
        contact = logged.contact
        markers = (
            Marker(contact.start_s, Message("start")),
            Marker(contact.peak_s, Message("closest")),
            Marker(contact.end_s, Message("end")),
        )
        self.lofar.show_signal(signal, markers=markers if logged.is_all_in_one_file else ())

    def _open(self) -> None:
        """On the Signal page, where its DEMON and its matches are."""
        if self.current and (sound := self.current.located.sound):
            self._parts.signal.show_part(sound)

    def _export(self) -> None:
        kinds = [
            *file_dialogs.TABLES,
            *([file_dialogs.RAVEN] if self.controller.scope is Scope.FILES else []),
        ]
        self._signals.save_as(self, Message("Export the contacts"), "contacts", kinds, self.controller.export)
