"""Inline messages, the strip that shows a running job, and the invitation on an empty tab."""

from collections.abc import Callable, Sequence
from time import monotonic

from PySide6.QtCore import Qt, QTimer
from PySide6.QtWidgets import QFrame, QProgressBar, QPushButton, QWidget

from navdiag_gui.jobs import Lane
from navdiag_gui.widgets.basics import STRETCH, Card, ElidedLabel, button, column, label, row, shortcut

Remedy = tuple[str, Callable[[], object]]


class MessageBar(QFrame):
    def __init__(self) -> None:
        super().__init__()
        self._sign = label(style="heading")
        self._text = label(wrap=True)
        self._text.setTextInteractionFlags(Qt.TextInteractionFlag.TextSelectableByMouse)
        self._remedy: Callable[[], object] = self.hide
        self._dismiss = button("Dismiss", self.hide)
        self.remedy_button = button("", self._apply_remedy)
        self._answers = row()
        layout = row(
            self._sign,
            self._text,
            self._answers,
            self.remedy_button,
            self._dismiss,
            margin=6,
            grow=self._text,
        )
        self.setLayout(layout)
        self.hide()

    @property
    def text(self) -> str:
        return "" if self.isHidden() else self._text.text()

    def error(self, text: str, remedy: Remedy | None = None, *, dismissable: bool = True) -> None:
        self._dismiss.setVisible(dismissable)
        self._show("error", "⚠", text, remedy)

    def notice(self, text: str, remedy: Remedy | None = None) -> None:
        self._show("notice", "ⓘ", text, remedy)

    def ask(self, text: str, answers: Sequence[Remedy]) -> None:
        """A question, with a button for each answer."""
        self._show("notice", "?", text, None)
        for words, action in answers:
            answer = button(words, self.hide)
            answer.clicked.connect(lambda _=False, action=action: action())
            self._answers.addWidget(answer)

    def _show(self, kind: str, sign: str, text: str, remedy: Remedy | None) -> None:
        while (item := self._answers.takeAt(0)) and (answer := item.widget()):
            answer.hide()
            answer.deleteLater()
        self.setObjectName(kind)
        self.style().polish(self)
        self._sign.setText(sign)
        self._text.setText(text[:700])
        self.remedy_button.setVisible(remedy is not None)
        if remedy:
            self.remedy_button.setText(remedy[0])
            self._remedy = remedy[1]
        self.setVisible(bool(text))

    def _apply_remedy(self) -> None:
        self.hide()
        self._remedy()


class JobStrip(QWidget):
    """A lane's progress, time left and Cancel button; between jobs, the last thing that was done."""

    def __init__(self, lane: Lane) -> None:
        super().__init__()
        self._lane = lane
        self._text = ElidedLabel(style="muted")
        self._bar = QProgressBar(maximum=1000, textVisible=False)
        self._bar.setFixedWidth(260)
        self._left = label(style="muted")
        self.cancel_button = button("Cancel", self._cancel, "Stop this job (Esc)")
        self.setLayout(row(self._text, self._left, self._bar, self.cancel_button, grow=self._text))
        self.setFixedHeight(self.cancel_button.sizeHint().height() + 4)
        shortcut(self, "Cancel", "Esc", self._cancel)
        self._timer = QTimer(self, interval=100)
        self._timer.timeout.connect(self._refresh)
        self._started = 0.0
        lane.busy_changed.connect(self._set_busy)
        self._set_busy(False)

    def say(self, text: str) -> None:
        self._text.setText(text)

    def _cancel(self) -> None:
        if self._lane.busy:
            self._lane.cancel()
            self.say("Cancelled.")

    def _set_busy(self, busy: bool) -> None:
        for widget in (self._bar, self._left, self.cancel_button):
            widget.setVisible(busy)
        self._started = monotonic()
        self._timer.start() if busy else self._timer.stop()
        self._refresh()

    def _refresh(self) -> None:
        stage, share = self._lane.status
        elapsed = monotonic() - self._started
        self._text.setText(stage)
        self._bar.setValue(round(1000 * share))
        self._left.setText(
            f"{elapsed * (1 - share) / share + 0.5:.0f} s left" if share > 0.05 and elapsed > 1 else ""
        )


class Invitation(Card):
    """Fills a page that has nothing to show yet, and says what would change that."""

    def __init__(self, title: str, text: str, *buttons: QPushButton) -> None:
        super().__init__()
        self._title, self._text = label(title, "title"), label(text, "muted", wrap=True)
        for widget in (self._title, self._text):
            widget.setAlignment(Qt.AlignmentFlag.AlignCenter)
        layout = column(STRETCH, self._title, self._text, row(STRETCH, *buttons, STRETCH), STRETCH, margin=40)
        layout.setSpacing(14)
        self.setLayout(layout)
