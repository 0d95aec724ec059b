"""Starting, drawing and staying responsive. It needs a display."""

import json
from collections.abc import Callable, Iterator
from functools import partial
from importlib import import_module
from pathlib import Path
from time import perf_counter
from typing import Any

import numpy as np
import soundfile
from PySide6.QtCore import QEventLoop, QTimer
from PySide6.QtWidgets import QApplication

from benchmarks.speed.race import RATE_HZ, Lap, navdiag, noise_file, race, script
from benchmarks.timing import seconds
from engine.tasks.registry import TITLES
from navdiag_gui.app import open_window, prepare
from navdiag_gui.main_window import MainWindow

START = """
import os
from PySide6.QtWidgets import QApplication
a = QApplication([]); {}; w.show(); a.processEvents(); os._exit(0)
"""
OURS = "from navdiag_gui.app import open_window, prepare; prepare(a); w = open_window()"
EMPTY = "import pyqtgraph; w = pyqtgraph.PlotWidget()"
TICK_MS, CHOOSING_S = 5, 2
IQ_BYTES, IQ_BLOCK, IQ_RATE_HZ = 1 << 30, 1 << 20, 10e6


def ticks_until(finished: Callable[[], object], every: int = 1) -> np.ndarray:
    """Runs the event loop, asking on `every` so many ticks of a quick timer. Returns the seconds between ticks."""
    loop, timer, times = QEventLoop(), QTimer(interval=TICK_MS), [perf_counter()]

    def tick() -> None:
        times.append(perf_counter())
        if len(times) % every == 0 and finished():
            loop.quit()

    timer.timeout.connect(tick)
    timer.start()
    loop.exec()
    return np.diff(times)


def frame_s(show: Callable[[float, float], object], width_s: float, frames: int) -> float:
    def pan() -> None:
        for start_s in np.linspace(0, width_s / 10, frames):
            show(start_s, start_s + width_s)
            QApplication.processEvents()
            QApplication.processEvents()

    return seconds(pan) / frames


def job(window: MainWindow, name: str, start: Callable[[], object]) -> Lap:
    start()
    gaps_s = ticks_until(lambda: not window.busy, 40)  # asking costs the workers time
    delays_ms = 1000 * np.quantile(gaps_s, [0.99, 1]) - TICK_MS
    return Lap(
        name, gaps_s.sum(), remark="99% of delays under {:.0f} ms; longest {:.0f} ms".format(*delays_ms)
    )


def jobs(window: MainWindow, folder: Path, rng: np.random.Generator) -> Iterator[Lap]:
    tabs: dict[str, Any] = {}
    for name, title in TITLES.items():
        tabs[name] = window.show_tab(name)
        ticks_until(lambda: not window.busy)
        yield job(window, f"{title}: simulate, train and diagnose the example", tabs[name].load_example)
    window.show_tab("vessel")
    yield job(
        window,
        "Vessel: diagnose an hour",
        partial(tabs["vessel"].commands.add_data, [noise_file(folder, 60, rng)], "diagnose"),
    )
    navdiag(
        "simulate", "network", log := folder / "million", "--size", 1_000_000, "--seed", rng.integers(2**31)
    )
    window.show_tab("network")
    yield job(
        window,
        "Network: diagnose a million rows",
        partial(tabs["network"].commands.add_data, [log / "test.csv"], "diagnose"),
    )


def first_picture_s(window: MainWindow, path: Path) -> float:
    """From choosing a file on the Signals tab until its waveform shows."""
    tab: Any = window.show_tab("signals")
    chosen = perf_counter() + CHOOSING_S  # a user takes at least this long to pick a file
    ticks_until(lambda: perf_counter() > chosen)
    window.open_paths([path])
    return ticks_until(
        lambda: tab.opened and tab.opened.path == path and tab.recording_view.waveform.trace
    ).sum()


def iq_file(folder: Path, rng: np.random.Generator) -> Path:
    """A gigabyte of SigMF: a carrier in noise."""
    carrier = np.exp(2j * np.pi * np.arange(IQ_BLOCK) / 16).astype(np.complex64)
    with (folder / "gigabyte.sigmf-data").open("wb") as file:
        for _ in range(IQ_BYTES // carrier.nbytes):
            (carrier + 0.1 * rng.standard_normal(2 * IQ_BLOCK, np.float32).view(np.complex64)).tofile(file)
    about = {"core:datatype": "cf32_le", "core:sample_rate": IQ_RATE_HZ}
    captures = [{"core:sample_start": 0, "core:frequency": 433.92e6}]
    (path := folder / "gigabyte.sigmf-meta").write_text(json.dumps({"global": about, "captures": captures}))
    return path


def drawing_iq(window: MainWindow, path: Path) -> Iterator[Lap]:
    yield Lap("First picture of 1 GB of I/Q", first_picture_s(window, path))
    tab: Any = window.show_tab("signals")
    ticks_until(lambda: not window.busy)
    for width_s in (10, 0.01, 0.0001):
        own_s = frame_s(tab.recording_view.waveform.show_span, width_s, 60)
        yield Lap(f"A frame of panning 1 GB of I/Q, {width_s:g} s in view", own_s)
    ticks_until(lambda: not window.busy)


def drawing(window: MainWindow, path: Path) -> Iterator[Lap]:
    yield Lap("First picture of an hour", first_picture_s(window, path))
    tab: Any = window.show_tab("signals")
    waveform = tab.recording_view.waveform
    ticks_until(lambda: not window.busy)
    ours = {width_s: frame_s(waveform.show_span, width_s, 60) for width_s in (3000, 30, 0.03)}
    ticks_until(lambda: not window.busy)
    peer = import_module("pyqtgraph").PlotWidget()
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
    window = open_window()
    window.resize(1366, 740)
    yield from drawing(window, noise_file(folder, 60, rng))
    yield from drawing_iq(window, iq_file(folder, rng))
    yield from jobs(window, folder, rng)
    window.close()
