"""What the model says now, to read across the room, and what it said lately."""

from collections import deque
from collections.abc import Sequence

from PySide6.QtWidgets import QWidget

from engine.evaluation.estimates import COVERAGE
from engine.live.monitor import Monitor
from engine.live.readings import Place, Reading
from engine.live.sources import SignalSource
from engine.live.watch import MonitorState
from engine.messages import Message, facts
from engine.model.model import Model
from engine.model.task import TaskKind
from engine.tasks.registry import get_task
from engine.tasks.sortie.findings import rate_text
from navdiag_gui.tabs.live.meters import RecentVerdict, RecentVerdicts
from navdiag_gui.widgets.basics import column
from navdiag_gui.widgets.grid_view import GridView
from navdiag_gui.widgets.verdict_banner import VerdictBanner

KEPT_READINGS = 200
_INTERRUPTIONS = {MonitorState.STALLED: Message("⚠ STALLED"), MonitorState.LOST: Message("⚠ SOURCE LOST")}
# Of a log's readings. Any other column is the user's own, and keeps its name.
_HEADINGS = {
    "row": Message("Row"),
    "prediction": Message("Prediction"),
    "state": Message("State"),
    "best_match": Message("Best match"),
    "confidence": Message("Confidence"),
    "novelty": Message("Novelty"),
    "lower": Message("Lower"),
    "upper": Message("Upper"),
}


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
        if _gives_verdicts(model):
            self.recent.verdicts.extend(
                RecentVerdict(reading.verdict, model.is_healthy(reading.verdict)) for reading in readings
            )
            self.recent.update()

    def list_in(self, table: GridView, model: Model) -> None:
        """Show the recent readings in the `table`, the newest first."""
        names = list(self._readings[0].columns)
        rows = [list(reading.columns.values()) for reading in self._readings]
        table.show_cells(
            [_HEADINGS.get(name, name) for name in names],
            len(rows),
            lambda line, place: rows[line][place],
            [names.index("prediction")] if _gives_verdicts(model) else [],
        )

    def show_stopped(self, model: Model | None) -> None:
        self.banner.show_text(
            Message("Stopped"),
            Message("Choose a source and press Start, or drop a recording or a log here."),
            _described(model) if model else Message("No model: open one, or press Go live in a task's tab."),
        )
        self.recent.setVisible(model is not None and _gives_verdicts(model))

    def show_running(self, monitor: Monitor) -> None:
        state, latest, model, subject = monitor.state, monitor.latest, monitor.watch.model, _subject(monitor)
        if state in _INTERRUPTIONS:
            reason = Message("There is no current verdict. Reconnecting.")
            self.banner.show_text(_INTERRUPTIONS[state], reason, subject)
        elif state is not MonitorState.RUNNING:
            self.banner.show_text(Message("Waiting for the source"), "", subject)
        elif model is None:
            self.banner.show_text(Message("No model"), Message("Open a model for verdicts."), subject)
        elif latest is None:
            self.banner.show_text("…", Message("Listening."), subject)
        elif not _gives_verdicts(model):
            rate = rate_text(latest.rate, latest.columns["lower"], latest.columns["upper"])
            self.banner.show_text(
                rate, Message("With its {coverage:.0%} interval.", coverage=COVERAGE), subject
            )
        elif isinstance(monitor.source, SignalSource):
            self._show_verdict(latest, model, subject)
        else:
            self._show_verdict(self._device_in_trouble(model) or latest, model, subject)

    def _device_in_trouble(self, model: Model) -> Reading | None:
        """The newest reading of a device in a log, if that is not healthy."""
        newest = {reading.place: reading for reading in reversed(self._readings)}
        return next((reading for reading in newest.values() if not model.is_healthy(reading.verdict)), None)

    def _show_verdict(self, reading: Reading, model: Model, subject: str) -> None:
        caution = (
            Message("⚠ Not judged: channel {names}", names=reading.not_judged) if reading.not_judged else ""
        )
        reason, confidence = facts(_place_text(reading.place), caution), reading.columns["confidence"] or 0
        self.banner.show_verdict(
            reading.verdict, model.is_healthy(reading.verdict), confidence, reason, subject
        )


def _gives_verdicts(model: Model) -> bool:
    return get_task(model.task).kind is not TaskKind.FORECAST


def _subject(monitor: Monitor) -> str:
    """What has been lost, what is being watched, and with which model."""
    source, skipped, model = monitor.source, monitor.skipped, monitor.watch.model
    overflows = source.overflows if isinstance(source, SignalSource) else 0
    dropped = Message.counted("samples dropped {count:,} time", "samples dropped {count:,} times", overflows)
    return facts(
        Message.counted("{count:,} skipped", "{count:,} skipped", skipped) if skipped else "",
        dropped if overflows else "",
        source.name,
        Message("simulated") if source.simulated else "",
        _described(model) if model else "",
    )


def _place_text(place: Place) -> str:
    return Message("channel {name}", name=place.channel) if place.channel else place.device


def _described(model: Model) -> Message:
    return Message("{task} {description}", task=model.task, description=model.description)
