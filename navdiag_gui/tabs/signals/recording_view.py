"""A recording's waveform, spectrogram and spectrum, linked, with playback."""

from time import monotonic

from PySide6.QtCore import Qt, QTimer, Signal
from PySide6.QtWidgets import QWidget

from engine.controllers.analyser_sources import subject_of
from engine.data.recording import Recording
from engine.errors import InputError
from engine.figures.signals import TIME, ChannelView
from engine.figures.types import HeatMap
from engine.messages import Message
from navdiag_gui.jobs import LatestLane
from navdiag_gui.plots.analyser.panel import SETTLE_MS, Analyser
from navdiag_gui.plots.axes import ALIGNED_AXIS_WIDTH, axis_text
from navdiag_gui.plots.canvas import COLOUR_BAR_MARGIN
from navdiag_gui.plots.figure_view import FigureView
from navdiag_gui.plots.waveform import SKETCH_ABOVE, Waveform
from navdiag_gui.tabs.signals.alarm_mark import AlarmMark
from navdiag_gui.theme import THEME
from navdiag_gui.widgets.basics import button, chooser, column, label, row, shortcut, split

PLAY_TICK_MS = 16  # sixty pictures a second
PLAY_WIDTH_S = 2.0  # the widest view while playing
PLAY_WIDTH_SHARE = 0.25  # nor is it wider than this share of the recording, or nothing would move
SHORTEST_PLAY_S = 4.0  # a briefer recording plays in slow motion
PLAYED_OUT = 0.999  # with the playhead past this share of the recording, Play starts again
TITLE_DIGITS = 5  # of the times in the spectrum's title

_PLAY = Message("▶ Play")
_PAUSE = Message("❚❚ Pause")
_SELECT_REGION = Message("Select region")


class RecordingView(QWidget):
    """The spectrogram shows what the waveform does. The spectrum is of the selected region, or else of the view."""

    failed = Signal(InputError)

    def __init__(self) -> None:
        super().__init__()
        self._recording: Recording | None = None
        self.waveform = Waveform()
        self.alarm_mark = AlarmMark(self.waveform.view)
        self.spectrogram = FigureView(Message("Spectrogram"))
        self.spectrum = Analyser("signals")
        self.peaks = self.spectrum.peaks
        self.channels = chooser(Message("Channel"))
        self.channels.setMaximumWidth(260)
        self.play_button = button(_PLAY, self.toggle_play, Message("Play or pause (Space)"), primary=True)
        select_tip = Message("Show the spectrum of a part (R, or Shift and drag)")
        self.select_button = button(_SELECT_REGION, self._toggle_region, select_tip)
        self.select_button.setCheckable(True)
        zoom_tip = Message("Zoom out (Home). The wheel, + and − zoom; dragging and the arrows pan.")
        self.tools = row(
            self.play_button, self.select_button, button(Message("Show all"), self._show_all, zoom_tip)
        )
        self.tools.addSpacing(8)
        self.tools.addWidget(label(Message("Channel")))
        self.tools.addWidget(self.channels)
        self.tools.addStretch(1)
        plots = split(
            (self.waveform, 3), (self.spectrogram, 3), (self.spectrum, 5), vertical=True, name="signals"
        )
        self.setLayout(column(self.tools, plots, grow=plots))
        self._images = LatestLane(self)
        self._source: ChannelView | None = None  # the waveform may show only a band of it
        self._settle = QTimer(self, singleShot=True, interval=SETTLE_MS)
        self._player = QTimer(self, interval=PLAY_TICK_MS)
        self._position_s = 0.0  # of the playhead
        self._last_tick_s = 0.0  # by the clock
        self._link()

    def _link(self) -> None:
        canvas = self.spectrogram.canvas
        canvas.plot_item.getAxis("left").setWidth(ALIGNED_AXIS_WIDTH)
        self.waveform.canvas.set_right_margin(COLOUR_BAR_MARGIN)
        canvas.view.setMouseEnabled(x=True, y=False)
        canvas.view.sigRangeChangedManually.connect(
            lambda: self.waveform.show_span(*canvas.view.viewRange()[0])
        )
        self.waveform.range_changed.connect(self._view_moved)
        self.waveform.region_changed.connect(self._region_moved)
        self.waveform.canvas.clicked.connect(lambda time_s, _: self._seek(time_s))
        self.channels.currentIndexChanged.connect(lambda: self._show_channel(keep_span=True))
        self.spectrum.filter_changed.connect(self.waveform.show_band)
        self._settle.timeout.connect(self._recompute)
        THEME.changed.connect(self.alarm_mark.draw)
        self._player.timeout.connect(self._advance)
        for source in (self.waveform, self.spectrum, self._images):
            source.failed.connect(self.failed)
        # Elsewhere, Space presses the button that has the focus.
        shortcut(self.waveform, Message("Play"), "Space", self.toggle_play).setShortcutContext(
            Qt.ShortcutContext.WidgetShortcut
        )
        shortcut(self, _SELECT_REGION, "R", self.select_button.click)

    @property
    def playing(self) -> bool:
        return self._player.isActive()

    def show_recording(self, recording: Recording, channel: str | None) -> None:
        """Starting on the channel of this name or number, or with None on the first."""
        self._recording, chosen = recording, recording.whole_channel(channel)
        self._channels = tuple(dict.fromkeys([*recording.offered_channels, chosen]))
        self.alarm_mark.show(None)
        self.channels.blockSignals(True)
        self.channels.clear()
        self.channels.addItems([str(listed.name) for listed in self._channels])
        self.channels.setCurrentIndex(self._channels.index(chosen))
        self.channels.blockSignals(False)
        self._show_channel(keep_span=False)
        self.waveform.setFocus()

    def toggle_play(self) -> None:
        """Playing scrolls the plots past the playhead in real time. It makes no sound."""
        source = self.waveform.source
        if self.playing or source is None:
            self.pause()
            return
        start_s, end_s = self.waveform.visible_s
        if not start_s <= self._position_s < min(end_s, PLAYED_OUT * source.duration_s):
            self._position_s = start_s if end_s < source.duration_s else 0.0
        width_s = min(end_s - start_s, PLAY_WIDTH_S, PLAY_WIDTH_SHARE * source.duration_s)
        self._player.start()
        self._last_tick_s = monotonic()
        self.play_button.setText(_PAUSE)
        self.waveform.show_span(self._position_s - width_s / 2, self._position_s + width_s / 2)

    def pause(self) -> None:
        self._player.stop()
        self.play_button.setText(_PLAY)

    def _advance(self) -> None:
        source, (start_s, end_s) = self.waveform.source, self.waveform.visible_s
        assert source
        now_s, speed = monotonic(), min(1, source.duration_s / SHORTEST_PLAY_S)
        self._seek(self._position_s + (now_s - self._last_tick_s) * speed)
        self._last_tick_s, half_s = now_s, (end_s - start_s) / 2
        self.waveform.show_span(self._position_s - half_s, self._position_s + half_s)
        self._request_figures()
        if self._position_s >= source.duration_s:
            self.pause()

    def _seek(self, time_s: float) -> None:
        self._position_s = time_s
        self.waveform.playhead.setValue(time_s)
        self.waveform.playhead.show()

    def _show_channel(self, *, keep_span: bool) -> None:
        assert self._recording
        self.pause()
        self._position_s, self._source = 0.0, None
        self.waveform.playhead.hide()
        self.select_button.setChecked(False)
        self.waveform.view.selecting = False
        self.spectrogram.show_figure(None)
        self.spectrum.show_subject(None)
        channel = self._channels[self.channels.currentIndex()]
        try:
            subject = subject_of(self._recording, channel)
        except InputError as error:
            self.waveform.show_channel(None)
            self._recompute()
            self.failed.emit(error)
            return
        self._source = source = subject.source.view
        self.spectrum.show_subject(subject)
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
        """Drop the figures that are being computed, and ask for new ones: now, or after `SETTLE_MS`."""
        self._settle.stop()
        self._images.cancel()
        if later:
            self._settle.start()
        else:
            self._request_figures()

    def _request_figures(self) -> None:
        source = self._source
        if source is None:
            return
        visible_s = self.waveform.visible_s
        region_s = None if self.playing else self.waveform.region_s
        span_s = self._just_played_s() if self.playing else region_s or visible_s
        start, end = (axis_text(TIME, edge_s, TITLE_DIGITS) for edge_s in span_s)
        if region_s:
            title = Message("Spectrum of the region, {start} to {end}", start=start, end=end)
        else:
            title = Message("Spectrum of the view, {start} to {end}", start=start, end=end)
        self.spectrum.show_span(span_s, title, waits=self.playing)
        self._images.request(
            lambda progress: source.spectrogram(*source.span(*visible_s), progress), self._show_image
        )

    def _just_played_s(self) -> tuple[float, float]:
        """Half a view's width up to the playhead, or from the start if the playhead is not yet that far."""
        start_s, end_s = self.waveform.visible_s
        half_s = (end_s - start_s) / 2
        return max(0, self._position_s - half_s), max(self._position_s, half_s)

    def _show_image(self, image: HeatMap) -> None:
        self.spectrogram.show_figure(image)
        self.spectrogram.canvas.view.setXRange(*self.waveform.visible_s, padding=0)
