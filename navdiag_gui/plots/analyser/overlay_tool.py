"""Choosing what is laid under the spectrum."""

from functools import partial

from PySide6.QtCore import QObject, Signal
from PySide6.QtWidgets import QMenu, QWidget

from engine.controllers.analyser_sources import Overlay, Subject, file_overlay
from engine.errors import ChoiceNeeded
from engine.messages import Message
from navdiag_gui.plots.analyser.choices import Choices
from navdiag_gui.plots.analyser.menus import add_entry, menu_tool
from navdiag_gui.widgets import file_dialogs


class OverlayTool(QObject):
    """Files stay as the signal on show changes. A channel or a baseline stays for as long as it is on offer."""

    changed = Signal()

    def __init__(self, owner: QWidget, choices: Choices) -> None:
        super().__init__(owner)
        self._owner, self._choices = owner, choices
        self._subject: Subject | None = None
        self._files: dict[str, Overlay] = {}
        self._chosen_keys: set[str] = set()
        self._is_newly_added = False
        tip = Message("Lay another file, another channel or the baseline under this spectrum")
        self.button = menu_tool(Message("Overlay"), tip, self._fill)

    @property
    def chosen(self) -> tuple[Overlay, ...]:
        return tuple(overlay for overlay in self._offered if overlay.key in self._chosen_keys)

    @property
    def _offered(self) -> list[Overlay]:
        return [*(self._subject.others if self._subject else ()), *self._files.values()]

    def turn_to(self, subject: Subject | None) -> None:
        self._subject = subject

    def note_opened(self, problem: ChoiceNeeded | None) -> None:
        """A file that was just added and cannot be read as it is, as for want of a rate, gets its import options."""
        if problem and self._is_newly_added:
            from navdiag_gui.widgets.import_preview import ImportPreview

            ImportPreview(self._owner, problem.path, lambda _: self.changed.emit(), "recording").open()
        self._is_newly_added = False

    def _fill(self, menu: QMenu) -> None:
        add_entry(menu, Message("Another file…"), self._ask_files, is_enabled=self._subject is not None)
        menu.addSeparator()
        for overlay in self._offered:
            add_entry(
                menu, overlay.title, partial(self._toggle, overlay), is_on=overlay.key in self._chosen_keys
            )
        is_held = self._choices.settings.averaging == "peak-hold"
        hold = partial(self._choices.change, averaging="mean" if is_held else "peak-hold")
        add_entry(menu, Message("Peak hold"), hold, is_on=is_held)
        menu.addSeparator()
        add_entry(menu, Message("Remove all"), self._remove_all, is_enabled=is_held or bool(self.chosen))

    def _ask_files(self) -> None:
        assert self._subject
        channel = self._subject.source.view.channel
        for path in file_dialogs.ask_files(self._owner, Message("Lay recordings under this spectrum")):
            overlay = file_overlay(path, channel)
            self._files[overlay.key], self._is_newly_added = overlay, True
            self._chosen_keys.add(overlay.key)
        self.changed.emit()

    def _toggle(self, overlay: Overlay) -> None:
        self._chosen_keys ^= {overlay.key}
        self.changed.emit()

    def _remove_all(self) -> None:
        self._files, self._chosen_keys = {}, set()
        if self._choices.settings.averaging == "peak-hold":
            self._choices.change(averaging="mean")
        self.changed.emit()
