"""What can be done with a band of the spectrum: filter, envelope and listen."""

from collections.abc import Callable

from PySide6.QtCore import QObject, Signal
from PySide6.QtWidgets import QMenu

from engine.dsp.bands import Band
from engine.figures.analyser.measuring import Source, filtered
from engine.messages import Message
from engine.progress import Progress
from navdiag_gui.jobs import Lane
from navdiag_gui.plots.analyser.gestures import Gestures
from navdiag_gui.plots.analyser.menus import add_entry, menu_tool
from navdiag_gui.plots.analyser.plot import SpectrumPlot


class BandTool(QObject):
    filter_changed = Signal()
    envelope_changed = Signal()

    def __init__(self, plot: SpectrumPlot, gestures: Gestures, source: Callable[[], Source | None]) -> None:
        super().__init__(plot)
        self._plot, self._gestures, self._source = plot, gestures, source
        self.filter: Band | None = None  # that the waveform is filtered to
        self.envelope: Band | None = None  # whose envelope spectrum is on show
        self.lane = Lane(self)
        tip = Message("Measure, filter, envelope or listen to a band. Shift and drag picks one.")
        self.button = menu_tool(Message("Band"), tip, self._fill)
        gestures.band_changed.connect(self._follow_band)

    def toggle_filter(self) -> None:
        self.filter = None if self.filter else self._plot.band
        self.filter_changed.emit()

    def toggle_envelope(self) -> None:
        self.envelope = None if self.envelope else self._plot.band
        self.envelope_changed.emit()

    def listen(self) -> None:
        source, band = self._source(), self._plot.band
        if not (source and band):
            return

        def play(_: Progress) -> None:
            from engine.live.playback import listen

            listen(filtered(source.view, band).channel, source.view.sample_rate_hz, source.start, source.stop)

        self.lane.run(play, lambda _: None)

    def _follow_band(self) -> None:
        if self.filter:
            self.filter = self._plot.band
            self.filter_changed.emit()
        if self.envelope:
            self.envelope = self._plot.band
            self.envelope_changed.emit()

    def _fill(self, menu: QMenu) -> None:
        has_band, can_pick = self._plot.band is not None, bool(self._plot.shown and not self.envelope)
        add_entry(menu, Message("Pick by dragging"), self._await_drag, key="Shift", is_enabled=can_pick)
        menu.addSeparator()
        for text, run, key, is_on in (
            (Message("Filter the waveform"), self.toggle_filter, "F", bool(self.filter)),
            (Message("Envelope spectrum"), self.toggle_envelope, "E", bool(self.envelope)),
            (Message("Listen to the band"), self.listen, "L", None),
            (Message("Drop the band"), self._gestures.toggle_band, "B", None),
        ):
            add_entry(menu, text, run, key=key, is_on=is_on, is_enabled=has_band)

    def _await_drag(self) -> None:
        self._gestures.is_picking_band = True
        self._plot.redraw()
