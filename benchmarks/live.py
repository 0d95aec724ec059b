"""The Live tab under load: eight channels at 96 kHz, with a model attached and recording on.

python -m benchmarks.live [SECONDS]
"""

import os
import sys
import tempfile
from pathlib import Path
from time import perf_counter

import numpy as np
import soundfile
import soxr
from PySide6.QtCore import QEvent, QObject, QTimer
from PySide6.QtWidgets import QApplication

from benchmarks.reporting import print_table
from engine import api
from engine.tasks.bearing.simulator import BearingSimulator
from navdiag_gui.app import prepare
from navdiag_gui.main_window import MainWindow
from navdiag_gui.tabs.live.tab import LiveTab

RATE_HZ, CHANNELS, WARM_UP_S = 96_000, 8, 25


class Paints(QObject):
    count = 0

    def eventFilter(self, watched: QObject, event: QEvent) -> bool:
        self.count += event.type() == QEvent.Type.Paint
        return False


def resident_mb() -> float:
    return int(Path("/proc/self/statm").read_text().split()[1]) * os.sysconf("SC_PAGE_SIZE") / 2**20


def measure(folder: Path, seconds: int) -> list[object]:
    machine = BearingSimulator("normal", 0)
    piece = np.tile(soxr.resample(machine.read(120_000), 12_000, RATE_HZ)[:, None], CHANNELS)
    with soundfile.SoundFile(folder / "input.wav", "w", RATE_HZ, CHANNELS, "PCM_16") as file:
        for _ in range((seconds + WARM_UP_S) // 10 + 2):
            file.write(piece)
    api.simulate("bearing", folder)
    application = QApplication([])
    prepare(application)
    window, paints = MainWindow(), Paints()
    window.resize(1366, 740)
    window.show()
    tab = window.show_tab("live")
    assert isinstance(tab, LiveTab)
    tab.model = api.train("bearing", folder / "train.csv", validate=False)
    tab.context = api.examples("bearing", folder / "input.wav", **machine.context)[0].context
    tab.controls.record.setChecked(True)
    tab.open_paths([folder / "input.wav"])
    tab.displays.waveform.canvas.viewport().installEventFilter(paints)

    def wait(span_s: float) -> None:
        QTimer.singleShot(round(1000 * span_s), lambda: application.exit())
        application.exec()

    wait(WARM_UP_S)
    monitor, delays_s = tab.monitor, []
    assert monitor
    assert monitor.archive
    monitor.watch.on_reading = lambda reading: delays_s.extend(list(monitor.status.delays_s)[-1:])
    memory_mb, paints.count, started = resident_mb(), 0, perf_counter()
    wait(seconds)
    rate, grown_mb = paints.count / (perf_counter() - started), resident_mb() - memory_mb
    window.close()
    recorded = sum(soundfile.info(path).frames for path in (folder / "workspace/recordings").glob("*.wav"))
    delays = (f"{1000 * delay:.0f}" for delay in np.quantile(delays_s, [0.5, 1]))
    return [
        seconds,
        f"{rate:.1f}",
        *delays,
        monitor.archive.ring.end - recorded,
        monitor.skipped,
        f"{grown_mb:+.0f}",
    ]


def main() -> None:
    with tempfile.TemporaryDirectory() as folder:
        os.environ["NAVDIAG_HOME"] = folder
        columns = (
            "Seconds",
            "Frames a second",
            "Median delay, ms",
            "Longest",
            "Samples lost",
            "Windows skipped",
            "Memory, MB",
        )
        print_table("Live", columns, [measure(Path(folder), int(sys.argv[1]) if sys.argv[1:] else 600)])


if __name__ == "__main__":
    main()
