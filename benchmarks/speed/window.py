"""Starting, drawing and staying responsive. It needs a display."""

from collections.abc import Callable, Iterator
from functools import partial
from pathlib import Path
from time import perf_counter
from typing import Any

import numpy as np
import pyqtgraph as pg
import soundfile
from PySide6.QtCore import QEventLoop, QTimer
from PySide6.QtWidgets import QApplication

from benchmarks.speed.race import RATE_HZ, Lap, noise_file, race, script
from navdiag_gui.app import prepare
from navdiag_gui.main_window import MainWindow

START = """
import os
from PySide6.QtWidgets import QApplication
a = QApplication([]); {}; w.show(); a.processEvents(); os._exit(0)
"""
OURS = "from navdiag_gui.app import MainWindow, prepare; prepare(a); w = MainWindow()"
EMPTY = "import pyqtgraph; w = pyqtgraph.PlotWidget()"
TICK_MS = 5


def ticks_until(finished: Callable[[], object]) -> np.ndarray:
    """Runs the event loop, and returns the seconds between a quick timer's ticks."""
    loop, timer, times = QEventLoop(), QTimer(interval=TICK_MS), [perf_counter()]

    def tick() -> None:
        times.append(perf_counter())
        if finished():
            loop.quit()

    timer.timeout.connect(tick)
    timer.start()
    loop.exec()
    return np.diff(times)


def pan(show: Callable[[float, float], object], width_s: float, frames: int) -> None:
    for start_s in np.linspace(0, width_s / 10, frames):
        show(start_s, start_s + width_s)
        QApplication.processEvents()
        QApplication.processEvents()


def frame_s(show: Callable[[float, float], object], width_s: float, frames: int) -> float:
    started = perf_counter()
    pan(show, width_s, frames)
    return (perf_counter() - started) / frames


def drawing(window: MainWindow, path: Path) -> Iterator[Lap]:
    tab: Any = window.show_tab("signals")
    waveform = tab.recording_view.waveform
    tab.open_paths([path])
    yield Lap("First picture of an hour", ticks_until(lambda: waveform.trace).sum())
    ticks_until(lambda: not window.busy)
    ours = {width_s: frame_s(waveform.show_span, width_s, 60) for width_s in (3000, 30, 0.03)}
    ticks_until(lambda: not window.busy)
    peer = pg.PlotWidget()
    peer.resize(waveform.size())
    curve = peer.plot(soundfile.read(path, dtype="float32")[0])
    curve.setDownsampling(auto=True, method="peak")
    curve.setClipToView(True)
    peer.setXRange(0, 1000)
    peer.show()
    for width_s, own_s in ours.items():
        peer_s = frame_s(partial(peer.setXRange, padding=0), width_s * RATE_HZ, 8)
        yield Lap(f"A frame of panning, {width_s:,} s in view", own_s, "pyqtgraph, peak", peer_s)
    peer.close()


def laps(folder: Path, rng: np.random.Generator) -> Iterator[Lap]:
    ours, empty = (partial(script, START.format(code)) for code in (OURS, EMPTY))
    yield race("Start to first window", ours, "empty pyqtgraph window", empty)
    application = QApplication([])
    prepare(application)
    window = MainWindow()
    window.resize(1366, 740)
    window.show()
    yield from drawing(window, noise_file(folder, 60, rng))
    for name in ("bearing", "network"):
        window.show_tab(name).load_example()
        gaps_s = ticks_until(lambda: not window.busy)
        remark = f"longest {gaps_s.max():.2f} s"
        yield Lap(
            f"Event-loop delay, 99th percentile, {name} example", np.quantile(gaps_s, 0.99), remark=remark
        )
    window.close()
