"""A recording's waveform, spectrogram and spectrum, linked, with playback."""

from time import monotonic

from PySide6.QtCore import Qt, QTimer, Signal
from PySide6.QtWidgets import QWidget

from engine.core.formatting import quantity
from engine.data.recording import Recording
from engine.errors import InputError
from engine.figures.signals import ChannelView
from engine.figures.types import Chart, Figure, Grid, HeatMap
from engine.progress import Progress
from navdiag_gui.jobs import LatestLane
from navdiag_gui.plots.canvas import axis_text
from navdiag_gui.plots.figure_view import FigureView
from navdiag_gui.plots.waveform import SKETCH_ABOVE, TIME, Waveform
from navdiag_gui.widgets.basics import STRETCH, button, chooser, column, label, row, shortcut, split

SETTLE_MS = 120  # spectra wait until the view has stopped moving
PLAY_WIDTH_S = 2.0
SHORTEST_PLAY_S = 4.0  # a briefer recording plays in slow motion
RESOLUTIONS_HZ = (0.01, 0.1, 0.5, 1, 2, 5, 10, 50, 100, 1e3, 1e4, 1e5, 1e6, 1e7)


class RecordingView(QWidget):
    failed = Signal(InputError)

    def __init__(self) -> None:
        super().__init__()
        self._recording: Recording | None = None
        self.waveform, self.spectrogram = Waveform(), FigureView("Spectrogram")
        self.spectrum, self.peaks = FigureView("Spectrum"), FigureView("Peaks")
        self.channels = chooser("Channel")
        self.channels.setMaximumWidth(260)
        self.resolution = chooser("Resolution")
        self.play_button = button("▶ Play", self.toggle_play, "Play or pause (Space)", primary=True)
        self.select_button = button(
            "Select region", self._toggle_region, "Show the spectrum of a part (R, or Shift and drag)"
        )
        self.select_button.setCheckable(True)
        self.tools = row(
            self.play_button,
            self.select_button,
            button(
                "Show all",
                self._show_all,
                "Zoom out (Home). The wheel, + and − zoom; dragging and the arrows pan.",
            ),
            label("  Channel"),
            self.channels,
            label("  Resolution"),
            self.resolution,
            STRETCH,
        )
        below = split((self.spectrum, 4), (self.peaks, 1), name="signals-peaks")
        plots = split((self.waveform, 3), (self.spectrogram, 3), (below, 4), vertical=True, name="signals")
        self.setLayout(column(self.tools, plots, grow=plots))
        self._spectra, self._images = LatestLane(self), LatestLane(self)
        self._settle = QTimer(self, singleShot=True, interval=SETTLE_MS)
        self._player = QTimer(self, interval=16)
        self._position_s = self._ticked = 0.0
        self._fresh_spectrum = True
        self._link()

    def _link(self) -> None:
        canvas = self.spectrogram.canvas
        canvas.plot_item.getAxis("left").setWidth(62)
        self.waveform.canvas.plot_item.layout.setContentsMargins(0, 6, 73, 3)  # the colour bar's width
        canvas.view.setMouseEnabled(x=True, y=False)
        canvas.view.sigRangeChangedManually.connect(
            lambda: self.waveform.show_span(*canvas.view.viewRange()[0])
        )
        self.waveform.range_changed.connect(self._view_moved)
        self.waveform.region_changed.connect(self._region_moved)
        self.waveform.canvas.clicked.connect(self._seek)
        self.channels.currentIndexChanged.connect(self._show_channel)
        self.resolution.activated.connect(self._recompute)
        self._settle.timeout.connect(self._recompute)
        self._player.timeout.connect(self._advance)
        for source in (self.waveform, self._images):
            source.failed.connect(self.failed)
        self._spectra.failed.connect(self._show_no_spectrum)
        # Elsewhere, Space presses the button that has the focus.
        shortcut(self.waveform, "Play", "Space", self.toggle_play).setShortcutContext(
            Qt.ShortcutContext.WidgetShortcut
        )
        shortcut(self, "Select region", "R", self.select_button.click)

    @property
    def playing(self) -> bool:
        return self._player.isActive()

    def show_recording(self, recording: Recording, channel: str | None) -> None:
        self._recording = recording
        self.channels.blockSignals(True)
        self.channels.clear()
        self.channels.addItems([each.name for each in recording.channels])
        self.channels.setCurrentIndex(recording.channels.index(recording.channel(channel)))
        self.channels.blockSignals(False)
        self._show_channel(keep_span=False)
        self.waveform.setFocus()

    def toggle_play(self) -> None:
        source = self.waveform.source
        if self.playing or source is None:
            self.pause()
            return
        start_s, end_s = self.waveform.visible_s
        if not start_s <= self._position_s < min(end_s, 0.999 * source.duration_s):
            self._position_s = start_s if end_s < source.duration_s else 0.0
        width_s = min(end_s - start_s, PLAY_WIDTH_S, source.duration_s / 4)
        self._player.start()
        self._ticked = monotonic()
        self.play_button.setText("❚❚ Pause")
        self.waveform.show_span(self._position_s - width_s / 2, self._position_s + width_s / 2)

    def pause(self) -> None:
        self._player.stop()
        self.play_button.setText("▶ Play")

    def _advance(self) -> None:
        source, (start_s, end_s) = self.waveform.source, self.waveform.visible_s
        assert source
        now = monotonic()
        self._seek(self._position_s + (now - self._ticked) * min(1, source.duration_s / SHORTEST_PLAY_S))
        self._ticked, half_s = now, (end_s - start_s) / 2
        self.waveform.show_span(self._position_s - half_s, self._position_s + half_s)
        self._request_figures()
        if self._position_s >= source.duration_s:
            self.pause()

    def _seek(self, time_s: float, _: float = 0.0) -> None:
        self._position_s = time_s
        self.waveform.playhead.setValue(time_s)
        self.waveform.playhead.show()

    def _show_channel(self, _: int = 0, keep_span: bool = True) -> None:
        assert self._recording
        self.pause()
        self._position_s, self._fresh_spectrum = 0.0, True
        self.waveform.playhead.hide()
        self.select_button.setChecked(False)
        self.waveform.view.selecting = False
        for view in (self.spectrogram, self.spectrum, self.peaks):
            view.show_figure(None)
        channel = self._recording.channels[self.channels.currentIndex()]
        try:
            source = ChannelView(channel, self._recording.rate_of(channel))
        except InputError as error:
            self.waveform.show_channel(None)
            self._recompute()
            self.failed.emit(error)
            return
        self.resolution.clear()
        self.resolution.addItem("automatic", None)
        for hertz in RESOLUTIONS_HZ:
            if 16 <= source.sample_rate_hz / hertz <= min(channel.frames, 1 << 20):
                self.resolution.addItem(quantity(hertz, "Hz"), hertz)
        self.waveform.show_channel(
            source, self.waveform.visible_s if keep_span and self.waveform.source else None
        )
        self._recompute(later=channel.frames > SKETCH_ABOVE)  # the waveform comes first

    def _show_all(self) -> None:
        if self.waveform.source:
            self.pause()
            self.waveform.show_span(0, self.waveform.source.duration_s)

    def _toggle_region(self) -> None:
        self.waveform.toggle_region()
        self.waveform.view.selecting = self.waveform.region_s is not None

    def _region_moved(self) -> None:
        self.select_button.setChecked(self.waveform.region_s is not None)
        self._recompute()

    def _view_moved(self) -> None:
        self.spectrogram.canvas.view.setXRange(*self.waveform.visible_s, padding=0)
        self.spectrogram.canvas.view.updateMatrix()
        if not self.playing:
            self._settle.start()

    def _recompute(self, *, later: bool = False) -> None:
        self._settle.stop()
        self._spectra.cancel()
        self._images.cancel()
        if later:
            self._settle.start()
        else:
            self._request_figures()

    def _request_figures(self) -> None:
        source = self.waveform.source
        if source is None:
            return
        visible, region = self.waveform.visible_s, None if self.playing else self.waveform.region_s
        span_s = region or visible
        if self.playing:
            span_s = (
                max(0, self._position_s - (visible[1] - visible[0]) / 2),
                max(self._position_s, (visible[1] - visible[0]) / 2),
            )
        times = " to ".join(axis_text(TIME, edge_s, 5) for edge_s in span_s)
        title = f"Spectrum of the {'region' if region else 'view'}, {times}"
        resolution_hz = self.resolution.currentData()

        def measure(progress: Progress) -> tuple[Chart, Grid]:
            return source.spectrum_figures(*source.span(*span_s), resolution_hz, title, progress)

        self._spectra.request(measure, self._show_spectrum)
        self._images.request(
            lambda progress: source.spectrogram(*source.span(*visible), progress), self._show_image
        )

    def _show_spectrum(self, figures: tuple[Figure, Figure]) -> None:
        self.spectrum.show_figure(figures[0], keep_view=not self._fresh_spectrum)
        self.peaks.show_figure(figures[1])
        self._fresh_spectrum = False

    def _show_no_spectrum(self, error: InputError) -> None:
        self.spectrum.show_figure(None)
        self.peaks.show_figure(None)
        self.spectrum.title.setText(error.message)

    def _show_image(self, image: HeatMap) -> None:
        self.spectrogram.show_figure(image)
        self.spectrogram.canvas.view.setXRange(*self.waveform.visible_s, padding=0)
