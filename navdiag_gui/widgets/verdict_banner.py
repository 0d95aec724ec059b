"""The verdict, large, with the sentence that it rests on."""

from engine.evaluation.verdicts import NO_SIGNAL, UNKNOWN
from navdiag_gui.plots.canvas import shortened
from navdiag_gui.theme import THEME
from navdiag_gui.widgets.basics import Card, ElidedLabel, Style, column, label, row

_SIGNS = {UNKNOWN: "?", NO_SIGNAL: "∅"}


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
        self.setMinimumHeight(3 * self.fontMetrics().lineSpacing() + 22)
        self._label: str | None = None
        THEME.changed.connect(self._colour)

    def show_verdict(self, verdict: str, healthy: bool, confidence: float, reason: str, subject: str) -> None:
        sign = "✓" if healthy else _SIGNS.get(verdict, "▲")
        shown = "" if verdict in _SIGNS else "> 99 %" if confidence > 0.995 else f"{100 * confidence:.0f} %"
        text = shortened(verdict.replace(NO_SIGNAL, "no signal").upper())
        self.show_text(f"{sign} {text}", reason, subject, shown, verdict)

    def show_text(
        self, text: str, reason: str, subject: str = "", beside: str = "", label: str | None = None
    ) -> None:
        for widget, words in (
            (self.verdict, text),
            (self.confidence, beside),
            (self.reason, reason),
            (self.subject, subject),
        ):
            widget.setText(words)
            widget.setVisible(bool(words) or widget is self.reason)
        if label != self._label:
            self._label = label
            self._colour()

    def _colour(self) -> None:
        self.verdict.setStyleSheet(f"color: {THEME.of_class(self._label).name()}" if self._label else "")
