"""The window's keys, each declared once: for binding it, and for the list under Help."""

from collections.abc import Callable
from dataclasses import dataclass

from PySide6.QtGui import QAction
from PySide6.QtWidgets import QWidget

from engine.messages import Message
from navdiag_gui.widgets.basics import shortcut


@dataclass(frozen=True)
class Key:
    sequences: str  # as Qt spells them; a space separates alternatives
    meaning: str

    @property
    def name(self) -> str:
        return self.sequences.split()[0]

    def bind(self, owner: QWidget, run: Callable[[], object], text: str = "") -> QAction:
        """The key works whenever `owner` is showing. `text` is the action's, if it goes into a menu."""
        return shortcut(owner, str(text or self.meaning), self.sequences, run)


OPEN = Key("Ctrl+O", Message("Open files"))
NEXT_PAGE = Key("Ctrl+PgDown", Message("Next page"))
PREVIOUS_PAGE = Key("Ctrl+PgUp", Message("Previous page"))
TRAIN = Key("Ctrl+T", Message("Train"))
DIAGNOSE = Key("Ctrl+D", Message("Diagnose"))
SAVE = Key("Ctrl+S", Message("Save the model"))
EXPORT = Key("Ctrl+E", Message("Export the results"))
REPORT = Key("Ctrl+R", Message("Write a report"))
UNDO = Key("Ctrl+Z", Message("Undo"))
REDO = Key("Ctrl+Y Ctrl+Shift+Z", Message("Redo"))
UNLABEL = Key("0", Message("Unlabel the selection"))
REMOVE = Key("Del", Message("Remove the selected recordings, or asset"))
NAME_INCIDENT = Key("Ctrl+Return", Message("Name the chosen incident"))
EDIT = Key("F2", Message("Edit the selected asset"))
LOOK = Key("F5", Message("Look for the selected asset's new recordings"))
FILTER = Key("Ctrl+F", Message("Filter the assets"))
SORT = Key("S", Message("Sort the results by the next column"))
REVERSE = Key("Shift+S", Message("Reverse the order of the results"))
ACKNOWLEDGE = Key("Ctrl+K", Message("Acknowledge all alarms"))
SILENCE = Key("Ctrl+M", Message("Silence the alarm sound"))
ALARM_LOG = Key("Ctrl+L", Message("The alarm log"))
FOLD = Key("F9", Message("Fold the data panel away, or bring it back"))
MANUAL = Key("F1", Message("The manual"))
QUIT = Key("Ctrl+Q", Message("Quit"))
SELECT_REGION = Key("R", Message("Select a region (or Shift and drag)"))


def help_text() -> str:
    """Every key, a line each. Ranges of keys, and those that the plots and the job strip bind, are spelt here."""

    def line(name: str, meaning: str) -> str:
        return f"{name}\t{meaning}"

    def lines(*keys: Key) -> list[str]:
        return [line(key.name, key.meaning) for key in keys]

    return "\n".join(
        [
            *lines(OPEN),
            line("Ctrl+1, 2, …", Message("Switch tab")),
            *lines(PREVIOUS_PAGE, NEXT_PAGE, FOLD, TRAIN, DIAGNOSE, SAVE, EXPORT, REPORT, UNDO, REDO),
            line(Message("1 to 9"), Message("Label the selection")),
            *lines(UNLABEL, NAME_INCIDENT, REMOVE, SORT, REVERSE, ACKNOWLEDGE, SILENCE, ALARM_LOG),
            line("Esc", Message("Cancel the running job")),
            *lines(MANUAL, QUIT),
            "",
            str(Message("On the Overview")),
            line("Enter", Message("Open the selected asset")),
            *lines(EDIT, LOOK, FILTER),
            "",
            str(Message("On a waveform")),
            line(Message("Space"), Message("Play or pause")),
            line(Message("+ and −"), Message("Zoom (or the wheel)")),
            line(Message("← and →"), Message("Pan (or drag)")),
            line("Home", Message("Show all")),
            *lines(SELECT_REGION),
            "",
            str(Message("On a spectrum")),
            line(Message("← and →"), Message("Next peak; with Shift, next bin; with Ctrl, pan")),
            line("C", Message("Next kind of cursor; ↑ takes the other cursor, and Backspace clears them")),
            line("B", Message("Pick a band (or Shift and drag), or drop it")),
            line("F, E, L", Message("Filter, envelope or listen to the band")),
            "",
            str(Message("Double-click a plot to reset its zoom.")),
        ]
    )
