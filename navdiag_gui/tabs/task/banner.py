"""The answer at the top of a task's tab: a state, a headline, and the sentences that it rests on."""

from PySide6.QtCore import Qt
from PySide6.QtGui import QFont, QFontMetrics, QPainter, QPaintEvent, QResizeEvent
from PySide6.QtWidgets import QApplication

from engine.condition.state import State
from engine.condition.wording import state_text
from engine.controllers.answer import Answer
from navdiag_gui.theme import THEME
from navdiag_gui.widgets.basics import Card, ElidedLabel, FewLines, column, label, row, tooltip

REASON_LINES = 2
SUBJECT_WIDTH = (
    220  # pixels that a long headline leaves for the date or the name of the file, and for "simulated"
)
SUBJECT_SHARE = 0.25  # of the width, where that is less
NEARLY_CERTAIN = 0.995  # a greater confidence would round to 100 %, which no model can claim


class _Headline(ElidedLabel):
    """What does not fit is set smaller, down to the size of ordinary text, and only then cut short."""

    def paintEvent(self, event: QPaintEvent) -> None:
        font, smallest = QFont(self.font()), QApplication.font().pointSizeF()
        while (
            QFontMetrics(font).horizontalAdvance(self.text()) > self.width() and font.pointSizeF() > smallest
        ):
            font.setPointSizeF(font.pointSizeF() - 0.5)
        text = QFontMetrics(font).elidedText(self.text(), Qt.TextElideMode.ElideRight, self.width())
        with QPainter(self) as painter:
            painter.setFont(font)
            painter.drawText(self.rect(), self.alignment(), text)


class Banner(Card):
    """Its height never changes, so the plots hold still. A state has a symbol and a word, as well as a colour."""

    def __init__(self) -> None:
        super().__init__()
        self.state, self.verdict = label(style="verdict"), _Headline(style="headline")
        self.confidence, self.subject = label(style="heading"), ElidedLabel(style="muted")
        self.reason = FewLines(REASON_LINES)
        headline = row(self.verdict, self.confidence, self.subject, grow=self.subject)
        headline.setSpacing(12)
        words = column(headline, self.reason)
        words.setSpacing(0)
        layout = row(self.state, words, grow=words)
        layout.setContentsMargins(10, 4, 8, 4)
        layout.setSpacing(16)
        self.setLayout(layout)
        self.verdict.ensurePolished()
        self.setFixedHeight(self.verdict.fontMetrics().height() + self.reason.maximumHeight() + 14)
        self._state: State | None = None
        THEME.changed.connect(self._colour)

    def resizeEvent(self, event: QResizeEvent) -> None:
        super().resizeEvent(event)
        self.subject.setMinimumWidth(min(SUBJECT_WIDTH, round(SUBJECT_SHARE * self.width())))

    def show_answer(self, answer: Answer) -> None:
        self._state = answer.state
        self.reason.setText(answer.reason)
        self.reason.setToolTip(tooltip(answer.reason))
        self.subject.setText(answer.subject)
        for widget, text in (
            (self.state, str(state_text(answer.state)).upper() if answer.state else ""),
            (self.verdict, answer.headline),
            (self.confidence, _confidence_text(answer.confidence)),
        ):
            widget.setText(text)
            widget.setVisible(bool(text))
        self._colour()

    def _colour(self) -> None:
        colour = THEME.of_state(self._state).name() if self._state else THEME.colours.line
        # Where nothing is rated, as with a predicted rate, the headline is the answer and must not be outshone.
        size = "font-size: 11pt;" if self._state is State.UNRATED else ""
        self.state.setStyleSheet(f"color: {colour}; {size}")
        self.setStyleSheet(f"QFrame#card {{ border-color: {colour}; }}")


def _confidence_text(confidence: float | None) -> str:
    if confidence is None:
        return ""
    return "> 99 %" if confidence > NEARLY_CERTAIN else f"{100 * confidence:.0f} %"
