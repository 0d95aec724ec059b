"""What the mouse and the keys do on a spectrum: zoom, place cursors and pick a band."""

from collections.abc import Callable
from functools import partial

from PySide6.QtCore import QObject, Qt, Signal
from PySide6.QtGui import QKeyEvent

from engine.dsp.bands import Band
from engine.figures.analyser.cursors import CURSOR_NAMES, CursorKind, Cursors
from navdiag_gui.plots.analyser.plot import SpectrumPlot

SNAP_PIXELS = 7  # a click takes the highest peak this near
GRAB_PIXELS = 4  # a drag that starts this near to a cursor, or to a band's edge, moves it
NARROWEST_BAND_BINS = 2
PAN_SHARE = 0.2  # of the view, for each press of a key
CARRIED_SHARE = 0.5  # the view moves on by so much of its width when a cursor meets its edge


class Gestures(QObject):
    band_changed = Signal()  # once it has been let go

    def __init__(self, plot: SpectrumPlot) -> None:
        super().__init__(plot)
        self._plot = plot
        self.is_picking_band = False  # the next drag picks one, even without Shift
        self._moves_cursor = False
        self._fixed_edge_hz = 0.0  # of the band that is being dragged
        plot.clicked.connect(self._click)
        plot.view.takes_drag = self._begin_drag
        plot.view.dragged.connect(self._drag)

    def set_cursors(self, cursors: Cursors) -> None:
        self._plot.cursors = cursors
        self._plot.redraw()

    def choose_kind(self, kind: CursorKind) -> None:
        self.set_cursors(self._plot.cursors.of_kind(kind))

    def clear_cursors(self) -> None:
        self.set_cursors(Cursors(self._plot.cursors.kind))

    def set_band(self, band: Band | None) -> None:
        self._plot.band, self.is_picking_band = band, False
        self.band_changed.emit()
        self._plot.redraw()

    def toggle_band(self) -> None:
        """Drop the band; or pick the one between two cursors, or else the middle third of the view."""
        plot = self._plot
        if plot.band or not plot.shown:
            self.set_band(None)
        elif len(set(plot.cursors.handles_hz)) == 2:
            self._pick(*plot.cursors.handles_hz)
        else:
            low, high = plot.view.viewRange()[0]
            self._pick(*(plot.shown.x.hertz(low + thirds * (high - low) / 3) for thirds in (1, 2)))

    def press(self, event: QKeyEvent) -> bool:
        """Whether the key means anything here."""
        plot, key, modifiers = self._plot, Qt.Key(event.key()), event.modifiers()
        if plot.shown is None:
            return False
        if direction := {Qt.Key.Key_Left: -1, Qt.Key.Key_Right: 1}.get(key):
            if modifiers & Qt.KeyboardModifier.ControlModifier:
                self._pan(direction * PAN_SHARE)
            elif modifiers & Qt.KeyboardModifier.ShiftModifier:
                self.set_cursors(plot.cursors.at_next_bin(plot.shown, direction))
            else:
                self._step(direction)
            return True
        actions: dict[Qt.Key, Callable[[], None]] = {
            Qt.Key.Key_Up: lambda: self.set_cursors(plot.cursors.swapped()),
            Qt.Key.Key_Down: lambda: self.set_cursors(plot.cursors.swapped()),
            Qt.Key.Key_Plus: partial(self._zoom, 0.5),
            Qt.Key.Key_Equal: partial(self._zoom, 0.5),  # the plus key without Shift
            Qt.Key.Key_Minus: partial(self._zoom, 2),
            Qt.Key.Key_Home: plot.go_home,
            Qt.Key.Key_Backspace: self.clear_cursors,
            Qt.Key.Key_C: self._next_kind,
            Qt.Key.Key_B: self.toggle_band,
        }
        if key in actions:
            actions[key]()
        return key in actions

    def _next_kind(self) -> None:
        kinds = list(CURSOR_NAMES)
        self.choose_kind(kinds[(kinds.index(self._plot.cursors.kind) + 1) % len(kinds)])

    def _step(self, direction: int) -> None:
        plot = self._plot
        assert plot.shown
        moved = plot.cursors.at_next_peak(plot.shown, plot.visible, direction)
        if moved == plot.cursors:
            self._pan(direction * CARRIED_SHARE)
            moved = plot.cursors.at_next_peak(plot.shown, plot.visible, direction)
        self.set_cursors(moved)

    def _pan(self, share: float) -> None:
        low, high = self._plot.view.viewRange()[0]
        self._plot.is_zoomed = True
        self._plot.view.translateBy(x=share * (high - low))

    def _zoom(self, factor: float) -> None:
        """About the first cursor, which comes to the middle, or else about the middle."""
        plot = self._plot
        assert plot.shown
        low, high = plot.view.viewRange()[0]
        middle = plot.shown.x.position(plot.marks[0].point.frequency_hz) if plot.marks else low - 1
        middle = middle if low <= middle <= high else (low + high) / 2
        plot.is_zoomed, half = True, factor * (high - low) / 2
        plot.view.setXRange(middle - half, middle + half, padding=0)

    def _snapped_hz(self, position: float) -> float:
        scene = self._plot.shown
        assert scene
        frequency_hz = min(max(scene.x.hertz(position), scene.extent.low_hz), scene.extent.high_hz)
        return scene.main.snapped(frequency_hz, self._plot.reach_of(position, SNAP_PIXELS)).frequency_hz

    def _click(self, position: float, _: float) -> None:
        plot = self._plot
        if plot.shown:
            frequency_hz, half_bin_hz = self._snapped_hz(position), plot.shown.main.bin_hz / 2
            held = plot.cursors.holding(Band(frequency_hz - half_bin_hz, frequency_hz + half_bin_hz))
            self.set_cursors(held or plot.cursors.placed(frequency_hz))

    def _begin_drag(self, position: float, has_shift: bool) -> bool:
        plot, self._moves_cursor = self._plot, False
        if plot.shown is None:
            return False
        reach, can_pick = plot.reach_of(position, GRAB_PIXELS), not plot.shown.is_envelope
        if can_pick and (has_shift or self.is_picking_band):
            self._fixed_edge_hz = plot.shown.x.hertz(position)
            return True
        if held := plot.cursors.holding(reach):
            plot.cursors, self._moves_cursor = held, True
            return True
        for edge_hz, other_hz in (plot.band, plot.band[::-1]) if plot.band and can_pick else ():
            if reach.low_hz <= edge_hz <= reach.high_hz:
                self._fixed_edge_hz = other_hz
                return True
        return False

    def _drag(self, _: float, position: float, is_finished: bool) -> None:
        plot = self._plot
        if plot.shown is None:
            return
        if self._moves_cursor:
            self.set_cursors(plot.cursors.moved(self._snapped_hz(position)))
        elif is_finished:
            self._pick(self._fixed_edge_hz, plot.shown.x.hertz(position))
        else:
            plot.band = Band(*sorted([self._fixed_edge_hz, plot.shown.x.hertz(position)]))
            plot.redraw()

    def _pick(self, *edges_hz: float) -> None:
        scene = self._plot.shown
        assert scene
        band = Band(max(min(edges_hz), scene.extent.low_hz), min(max(edges_hz), scene.extent.high_hz))
        self.set_band(band if band.width_hz >= NARROWEST_BAND_BINS * scene.main.bin_hz else None)
