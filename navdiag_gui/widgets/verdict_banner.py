"""The verdict, large, with the sentence that it rests on."""

from engine.evaluation.verdicts import NO_SIGNAL, UNKNOWN
from engine.messages import Message
from navdiag_gui.theme import THEME
from navdiag_gui.widgets.basics import Card, ElidedLabel, Style, column, label, row, shortened

NEARLY_CERTAIN = 0.995  # a greater confidence would round to 100 %, which no model can claim
_SIGNS = {UNKNOWN: "?", NO_SIGNAL: "∅"}
_TITLES = {UNKNOWN: Message("UNKNOWN"), NO_SIGNAL: Message("NO SIGNAL")}  # of the verdicts that are no class


class VerdictBanner(Card):
    """A sign stands before the verdict, so that it never depends on colour alone."""

    def __init__(self, style: Style = "verdict") -> None:
        super().__init__()
        self.verdict, self.confidence = label(style=style), label(style="title")
        self.reason, self.subject = label(wrap=True), ElidedLabel(style="muted")
        line = row(self.verdict, self.confidence, self.reason, grow=self.reason)
        line.setSpacing(14)
        layout = column(line, self.subject, margin=6)
        layout.setSpacing(0)
        self.setLayout(layout)
        self.setMinimumHeight(3 * self.fontMetrics().lineSpacing() + 22)  # so that the plots below hold still
        self._label: str | None = None
        THEME.changed.connect(self._colour)

    def show_verdict(self, verdict: str, healthy: bool, confidence: float, reason: str, subject: str) -> None:
        """`verdict` is a class, `unknown` or `no_signal`; `confidence` is from 0 to 1; `subject` was judged."""
        sign = "✓" if healthy else _SIGNS.get(verdict, "▲")
        if verdict in _TITLES:
            title, confidence_text = str(_TITLES[verdict]), ""
        else:
            title = shortened(str(verdict).upper())
            confidence_text = "> 99 %" if confidence > NEARLY_CERTAIN else f"{100 * confidence:.0f} %"
        self.show_text(f"{sign} {title}", reason, subject, confidence_text, verdict)

    def show_text(
        self, text: str, reason: str, subject: str = "", beside: str = "", label: str | None = None
    ) -> None:
        """`text` takes the verdict's place, in the colour of the class `label`, and `beside` the confidence's."""
        self.reason.setText(reason)
        for widget, words in ((self.verdict, text), (self.confidence, beside), (self.subject, subject)):
            widget.setText(words)
            widget.setVisible(bool(words))
        if label != self._label:
            self._label = label
            self._colour()

    def _colour(self) -> None:
        self.verdict.setStyleSheet(f"color: {THEME.of_class(self._label).name()}" if self._label else "")
