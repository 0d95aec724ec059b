"""What the model says now, to read across the room, and what it said lately."""

from collections import deque
from collections.abc import Sequence

from PySide6.QtWidgets import QWidget

from engine.live.monitor import LOST, RUNNING, STALLED, WAITING, Monitor
from engine.live.readings import Reading
from engine.messages import Message
from engine.messages import facts as facts_line
from engine.model.model import Model
from engine.tasks.sortie.figures import rate_text
from navdiag_gui.tabs.live.displays import RecentVerdicts
from navdiag_gui.widgets.basics import column
from navdiag_gui.widgets.grid_view import GridView
from navdiag_gui.widgets.verdict_banner import VerdictBanner

KEPT_READINGS = 200
_STATES = {WAITING: "Waiting for the source", STALLED: "⚠ STALLED", LOST: "⚠ SOURCE LOST"}


class Readout(QWidget):
    def __init__(self) -> None:
        super().__init__()
        self.banner, self.recent = VerdictBanner("huge"), RecentVerdicts()
        self.setLayout(column(self.banner, self.recent))
        self._readings: deque[Reading] = deque(maxlen=KEPT_READINGS)  # the newest first

    def clear(self) -> None:
        self._readings.clear()
        self.recent.verdicts.clear()

    def add(self, readings: Sequence[Reading], model: Model) -> None:
        self._readings.extendleft(readings)
        if model.classes:
            self.recent.verdicts.extend(
                (own.prediction, model.is_healthy(own.prediction)) for own in readings
            )
            self.recent.update()

    def list_in(self, table: GridView, model: Model) -> None:
        newest, rows = self._readings[0], [[*own.columns.values()] for own in self._readings]
        names = [name.replace("_", " ").capitalize() for name in newest.columns]
        table.show_cells(
            names, len(rows), lambda line, place: rows[line][place], (1,) if model.classes else ()
        )

    def show_stopped(self, model: Model | None) -> None:
        subject = _described(model) or "No model: open one, or press Go live in a task's tab."
        self.banner.show_text(
            "Stopped", "Choose a source and press Start, or drop a recording or a log here.", subject
        )
        self.recent.setVisible(bool(model and model.classes))

    def show_running(self, monitor: Monitor) -> None:
        source, latest, model = monitor.source, monitor.latest, monitor.watch.model
        facts = (
            f"{monitor.skipped:,} skipped" * bool(monitor.skipped),
            f"samples dropped {source.overflows:,} times" * bool(source.overflows),
            source.name,
            "simulated" * source.simulated,
            _described(model),
        )
        subject = "  ·  ".join(filter(None, facts))
        if monitor.state != RUNNING:
            reason = "" if monitor.state == WAITING else "There is no current verdict. Reconnecting."
            self.banner.show_text(_STATES.get(monitor.state, ""), reason, subject)
        elif model is None:
            self.banner.show_text("No model", "Open a model for verdicts.", subject)
        elif latest is None:
            self.banner.show_text("…", "Listening.", subject)
        elif model.classes:
            # Of several devices in a log, the one in trouble is shown.
            devices = () if source.sample_rate_hz else reversed(self._readings)
            newest = {own.place: own for own in devices}.values()
            shown = next((own for own in newest if not model.is_healthy(own.prediction)), latest)
            healthy, confidence = model.is_healthy(shown.prediction), shown.columns["confidence"] or 0
            not_judged = shown.columns.get("channels_not_judged")
            caution = (
                Message("⚠ Not judged: channel {names}", names=not_judged.split(";")) if not_judged else ""
            )
            reason = str(facts_line(shown.place, caution))
            self.banner.show_verdict(shown.prediction, healthy, confidence, reason, subject)
        else:
            rate = rate_text(latest.prediction, latest.columns["lower"], latest.columns["upper"])
            self.banner.show_text(rate, "With its 90% interval.", subject)


def _described(model: Model | None) -> str:
    return f"{model.task} {model.description}" if model else ""
