"""The spectrum view: the plot, its tools, its readout and its list of peaks."""

from collections.abc import Iterator
from contextlib import contextmanager
from functools import cached_property, partial
from time import monotonic

from PySide6.QtCore import QSignalBlocker, Qt, Signal
from PySide6.QtGui import QKeyEvent, QResizeEvent, QShowEvent

from engine.controllers.analyser import Request, Result, SpectrumMeter
from engine.controllers.analyser_sources import Subject
from engine.dsp.bands import Band
from engine.errors import InputError
from engine.figures.analyser.measuring import Measured, Source
from engine.figures.analyser.readings import band_name, band_readout, bin_width_hz, chart_in_view
from engine.figures.analyser.scene import Scene
from engine.figures.analyser.settings import Calibration
from engine.figures.types import SPECTRUM, Chart
from engine.messages import Message, facts, sentences
from engine.progress import Progress
from navdiag_gui.jobs import LatestLane
from navdiag_gui.plots.analyser.band_tool import BandTool
from navdiag_gui.plots.analyser.choices import Choices, ChoicesPopup
from navdiag_gui.plots.analyser.gestures import Gestures
from navdiag_gui.plots.analyser.overlay_tool import OverlayTool
from navdiag_gui.plots.analyser.peak_list import PeakList
from navdiag_gui.plots.analyser.plot import SpectrumPlot
from navdiag_gui.plots.analyser.tools import Tools
from navdiag_gui.plots.figure_view import ARROWS
from navdiag_gui.plots.panel import Panel
from navdiag_gui.widgets.basics import column, holding, label, row

SETTLE_MS = 120  # a spectrum waits so long for its waveform's view to stop moving
LIVE_TEXT_EVERY_S = 0.4  # slow enough to read


class Analyser(Panel):
    """Give it a subject, and then a span of that or, for a live one, each new spectrum.

    `place` names where it stands, for its settings to be remembered. It measures nothing while it is hidden.
    """

    filter_changed = Signal(
        object, object
    )  # the `Band` for the waveform to be filtered to, and its name; or None
    failed = Signal(InputError)

    def __init__(self, place: str, *, is_live: bool = False) -> None:
        super().__init__(SPECTRUM)
        self.choices, self.canvas = Choices(self, place), SpectrumPlot(is_moving=is_live)
        self.gestures = Gestures(self.canvas)
        self.peaks = PeakList(place, self.canvas, self.gestures)
        self.band_tool, self.overlay_tool = (
            BandTool(self.canvas, self.gestures, self._source),
            OverlayTool(self, self.choices),
        )
        self.tools = Tools(self.choices, self.canvas, self.gestures, self.peaks.add_menu_entry)
        self.tools.add_button(self.band_tool.button)
        self.tools.add_button(self.overlay_tool.button)
        self.header.insertWidget(self.header.count() - 1, self.tools)
        self.reading = label(wrap=True)  # of the cursors and the band, and what could not be done
        self.reading.setIndent(4)
        plot = column(self.canvas, self.reading, grow=self.canvas)
        plot.setSpacing(0)
        self.add_body(holding(row(plot, self.peaks, grow=plot)))
        self.setFocusPolicy(Qt.FocusPolicy.StrongFocus)
        self.canvas.setFocusProxy(self)

        self._subject: Subject | None = None
        self._span_s: tuple[float, float] | None = None
        self._span_title: str = SPECTRUM
        self._running: Measured | None = None
        self._result: Result | None = None
        self._wanted_bin_hz: float | None = None
        self._problem, self._is_stale, self._text_due_s = "", False, 0.0
        self._meter, self._lane = SpectrumMeter(), LatestLane(self)
        self._link()
        self._show_texts()

    def _link(self) -> None:
        self._lane.failed.connect(self.show_problem)
        self.band_tool.lane.failed.connect(self.failed)
        self.band_tool.filter_changed.connect(self._tell_of_filter)
        self.choices.changed.connect(self._measure_anew)
        self.band_tool.envelope_changed.connect(self._measure_anew)
        self.overlay_tool.changed.connect(self._measure_anew)
        self.tools.more.clicked.connect(self._open_popup)
        self.canvas.drawn.connect(self._show_texts)
        self.canvas.hovered.connect(self._show_position)

    @cached_property
    def popup(self) -> ChoicesPopup:
        return ChoicesPopup(self, self.choices, is_live=self.canvas.is_moving)

    def show_subject(self, subject: Subject | None) -> None:
        """Start anew, with the cursors, the band and the zoom dropped. None empties the view."""
        self._subject, self._span_s, self._running, self._result, self._problem = (
            subject,
            None,
            None,
            None,
            "",
        )
        self._lane.cancel()
        self.choices.turn_to(subject.key if subject else "")
        self.overlay_tool.turn_to(subject)
        self.canvas.show_scene(None)
        self.gestures.clear_cursors()
        self.gestures.set_band(None)
        self.readout.clear()

    def show_span(self, span_s: tuple[float, float], title: str = SPECTRUM, *, waits: bool = False) -> None:
        """With `waits`, a spectrum that is on its way is shown first, as it must be while the span keeps moving."""
        self._span_s, self._span_title = span_s, title
        if not waits:
            self._lane.cancel()
        self._measure()

    def show_running(self, measured: Measured) -> None:
        """The latest spectrum of a live subject."""
        before, self._running = self._running, measured
        if self.band_tool.envelope:
            if monotonic() >= self._text_due_s:
                self._measure()
        elif before is None or before.bin_hz != measured.bin_hz:
            self._measure_anew()
        elif self._result and not self._result.main.is_envelope:
            with QSignalBlocker(self.canvas):  # so that the texts do not follow every picture
                self.canvas.show_scene(self._result.scene(measured))
            if monotonic() >= self._text_due_s:
                self._show_texts()

    def show_problem(self, error: InputError) -> None:
        self._result, self._problem = None, error.message
        self.canvas.show_scene(None)

    def stand_for(self, chart: Chart | None) -> None:
        """Take on a task's own spectrum: its markers, its range, and its resolution if that is finer."""
        self.canvas.markers = chart.markers if chart else ()
        self.canvas.spans = chart.spans if chart else ()
        self.canvas.home = Band(*chart.x.limits) if chart and chart.x.limits else None
        self._wanted_bin_hz = bin_width_hz(chart) if chart else None
        if not self.canvas.is_zoomed:
            self.canvas.go_home()
        self._measure_anew()

    def figure(self) -> Chart | None:
        plot = self.canvas
        if plot.shown is None:
            return None
        markers = () if plot.shown.is_envelope else plot.markers
        return chart_in_view(plot.shown, SPECTRUM, plot.visible, plot.marks, markers, plot.band)

    @contextmanager
    def without_controls(self) -> Iterator[None]:
        self.tools.hide()
        self.readout.clear()
        self._show_texts()
        with super().without_controls(), self.peaks.without_controls():
            yield
        self.tools.show()

    def showEvent(self, event: QShowEvent) -> None:
        super().showEvent(event)
        if self._is_stale:
            self._measure()

    def resizeEvent(self, event: QResizeEvent) -> None:
        super().resizeEvent(event)
        self.peaks.fit_into(self.width())

    def keyPressEvent(self, event: QKeyEvent) -> None:
        band = self.band_tool
        of_band = {
            Qt.Key.Key_F: band.toggle_filter,
            Qt.Key.Key_E: band.toggle_envelope,
            Qt.Key.Key_L: band.listen,
        }
        if event.modifiers() & Qt.KeyboardModifier.ControlModifier and event.key() not in ARROWS:
            super().keyPressEvent(event)
        elif action := of_band.get(Qt.Key(event.key())):
            action()
        elif not self.gestures.press(event):
            super().keyPressEvent(event)

    def _source(self) -> Source | None:
        subject = self._subject
        if subject and subject.latest:
            return subject.latest() if self._running else None
        return subject.source.between(*self._span_s) if subject and self._span_s else None

    def _measure_anew(self) -> None:
        self._lane.cancel()
        self._measure()

    def _measure(self) -> None:
        self._is_stale = not self.isVisible()
        if self._is_stale or (source := self._source()) is None:
            return
        choices, overlays, envelope = self.choices, self.overlay_tool.chosen, self.band_tool.envelope
        request = Request(
            source, choices.settings, choices.typed, overlays, envelope, self._wanted_bin_hz, self._running
        )

        def work(progress: Progress) -> tuple[Result, Scene]:
            result = self._meter.answer(request, progress)
            return result, result.scene()

        self._text_due_s = monotonic() + LIVE_TEXT_EVERY_S
        self._lane.request(work, partial(self._land, self._span_title))
        if self.canvas.shown is None and not self._problem:
            self._show_texts()

    def _land(self, title: str, outcome: tuple[Result, Scene]) -> None:
        (self._result, scene), self._problem = outcome, ""
        self.title.setText(title)
        self.canvas.show_scene(scene)
        self.overlay_tool.note_opened(self._result.unopened)
        if self.popup_is_open:
            self.popup.problem.setText(self._need)

    @property
    def popup_is_open(self) -> bool:
        return "popup" in vars(self) and self.popup.isVisible()

    @property
    def _need(self) -> str:
        scene = self.canvas.shown
        return sentences(*scene.notes) if scene and scene.lacks_scale else ""

    def _show_texts(self) -> None:
        plot, scene, text = self.canvas, self.canvas.shown, self._problem
        if scene:
            text = facts(
                Message("Drag across the band.") if self.gestures.is_picking_band else "",
                band_readout(scene, plot.band) if plot.band else "",
                plot.cursors.readout(scene),
                sentences(*scene.notes, Message("Type it under More.") if scene.lacks_scale else ""),
            )
        elif not text and self._lane.busy:
            text = Message("Measuring…")
        self.reading.setText(text)
        self.reading.setVisible(bool(text))
        self.peaks.refresh()
        self._text_due_s = monotonic() + LIVE_TEXT_EVERY_S

    def _show_position(self, position: float, _: float) -> None:
        if scene := self.canvas.shown:
            point = scene.main.at(scene.x.hertz(position))
            frequency, level = scene.frequency_text(point.frequency_hz), scene.y.text(point.level)
            self.readout.setText(Message("{frequency}: {level}", frequency=frequency, level=level))

    def _tell_of_filter(self) -> None:
        band, scene = self.band_tool.filter, self.canvas.shown
        self.filter_changed.emit(band, band_name(scene, band) if band and scene else None)

    def _open_popup(self) -> None:
        stated = self._subject.source.calibration if self._subject else Calibration()
        scene = self.canvas.shown
        self.popup.open_by(self.tools.more, stated, scene.main.bin_hz if scene else None, self._need)
