"""A ship's worth of watches in the real window: 32 channels at 48 kHz, a hydrophone and two logs, beside training.

xvfb-run python -m benchmarks.live [MINUTES] [POINTS WITH A MODEL]

The devices are stand-ins that play in real time, through the same processes as real ones. It needs Linux.
"""

import os
import sys
import tempfile
import threading
from collections.abc import Callable
from pathlib import Path
from time import perf_counter

import numpy as np
import soxr
from PySide6.QtCore import QEvent, QObject, QTimer
from PySide6.QtWidgets import QApplication

from benchmarks.reporting import print_table
from engine import api
from engine.tasks.bearing.simulator import BearingSimulator
from engine.tasks.network.simulator import LogSimulator
from engine.tasks.vessel.simulator import VesselSimulator
from navdiag_gui.app import prepare
from navdiag_gui.main_window import MainWindow
from navdiag_gui.tabs.live.tab import LiveTab
from navdiag_gui.tabs.task.tab import TaskTab
from tests.sound_system import SoundSystem

RATE_HZ, MACHINES, POINTS = 48_000, 8, 4  # so many machines of so many points share one interface
LOOP_S, WARM_UP_S, FADE_S = 30, 40, 0.5
PHASES = (("Watching", False), ("And training", True), ("Watching", False))


class Paints(QObject):
    count = 0

    def eventFilter(self, watched: QObject, event: QEvent) -> bool:
        self.count += event.type() == QEvent.Type.Paint
        return False


def resident_mb(pid: int) -> float:
    return int(Path(f"/proc/{pid}/statm").read_text().split()[1]) * os.sysconf("SC_PAGE_SIZE") / 2**20


def descendants(pid: int) -> list[int]:
    lists = Path(f"/proc/{pid}/task").glob("*/children")
    children = [int(child) for listed in lists for child in listed.read_text().split()]
    return [each for child in children for each in (child, *descendants(child))]


def set_up_the_ship(folder: Path, with_a_model: int) -> dict[Path, LogSimulator]:
    """Returns the logs, which are yet to be written to."""
    sound, models = SoundSystem(folder / "devices"), {}
    os.environ.update(sound.environment)
    for task in ("bearing", "vessel", "network"):
        api.simulate(task, folder / task)
        models[task] = api.train(task, folder / task / "train.csv", validate=False)
    pumps = [BearingSimulator("normal", number) for number in range(MACHINES * POINTS)]
    signals = [
        soxr.resample(pump.read(LOOP_S * pump.sample_rate_hz), pump.sample_rate_hz, RATE_HZ) for pump in pumps
    ]
    sound.plug("Interface (hw:1,0)", len(pumps), [RATE_HZ], signal=np.column_stack(signals))
    sea = VesselSimulator("background", 0)
    heard = soxr.resample(sea.read(LOOP_S * sea.sample_rate_hz), sea.sample_rate_hz, RATE_HZ)
    sound.plug("Hydrophone (hw:2,0)", 1, [RATE_HZ], signal=heard)

    for machine in range(MACHINES):
        inputs = range(machine * POINTS + 1, (machine + 1) * POINTS + 1)
        asset = api.set_watch(
            api.new_asset(f"Pump {machine + 1}", "bearing"), "device:Interface", inputs=inputs
        ).asset
        for number in inputs:
            model = models["bearing"] if number <= with_a_model else None
            asset = api.change_asset(asset, point=str(number), model=model, choices=pumps[number - 1].context)
        api.save_asset(asset)
    api.set_watch(
        api.change_asset(api.new_asset("Hydrophone", "vessel"), model=models["vessel"]), "device:Hydro"
    )
    logs = {
        folder / f"{name}.csv": LogSimulator("normal", seed) for seed, name in enumerate(["Bridge", "Stores"])
    }
    for path, simulator in logs.items():
        simulator.read(20).write_csv(path)
        api.set_watch(api.change_asset(api.new_asset(path.stem, "network"), model=models["network"]), path)
    return logs


def write_logs(logs: dict[Path, LogSimulator], stopping: threading.Event) -> None:
    """A row for each device, every second."""
    steps = {
        path: simulator.read(4000).write_csv(include_header=False).splitlines(True)
        for path, simulator in logs.items()
    }
    for step in range(4000):
        for path, lines in steps.items():
            devices = len(lines) // 4000
            with path.open("a") as file:
                file.writelines(lines[step * devices : (step + 1) * devices])
        if stopping.wait(1):
            return


def measure(
    window: MainWindow, folder: Path, minutes: float, wait: Callable[[float], None]
) -> list[list[object]]:
    training, live, paints = window.show_tab("bearing"), window.show_tab("live"), Paints()
    assert isinstance(training, TaskTab)
    assert isinstance(live, LiveTab)
    training.open_paths([folder / "bearing" / "train.csv"])
    live.choose(api.get_asset("Pump 1").key, "1")
    live.page.instruments.displays.waveform.canvas.viewport().installEventFilter(paints)
    wait(WARM_UP_S)
    rows: list[list[object]] = []
    for phase, trains in PHASES:
        paints.count, started, trainings, longest_s = 0, perf_counter(), 0, 0.0
        sizes_mb: list[tuple[float, float]] = []
        while perf_counter() - started < 60 * minutes / len(PHASES):
            if trains and not training.lane.busy:
                training.commands.train()
                trainings += 1
            wait(1)
            sizes_mb.append((resident_mb(os.getpid()), sum(map(resident_mb, descendants(os.getpid())))))
            views = [each.view for each in window.watches.seen if each.view]
            longest_s = max([longest_s, *(view.longest_delay_s for view in views)])
        rate = paints.count / (perf_counter() - started)
        memory_mb = np.median(sizes_mb, axis=0).tolist()
        lost, alarms = sum(view.lost for view in views), len(api.alarms())
        rows.append(
            [
                phase,
                trainings,
                len(views),
                f"{rate:.1f}",
                f"{1000 * longest_s:.0f}",
                lost,
                alarms,
                *map(round, memory_mb),
            ]
        )
    for logged in api.alarms():
        print(logged.alarm.asset, *logged.alarm.points, logged.alarm.text)
    return rows


def main() -> None:
    minutes = float(sys.argv[1]) if sys.argv[1:] else 30
    with_a_model = int(sys.argv[2]) if sys.argv[2:] else 0
    with tempfile.TemporaryDirectory() as name:
        folder, stopping = Path(name), threading.Event()
        os.environ["NAVDIAG_HOME"] = name
        logs = set_up_the_ship(folder, with_a_model)
        threading.Thread(target=write_logs, args=[logs, stopping]).start()
        application = QApplication([])
        prepare(application)
        window = MainWindow()
        window.resize(1366, 740)
        window.show()

        def wait(span_s: float) -> None:
            QTimer.singleShot(round(1000 * span_s), application.exit)
            application.exec()

        try:
            rows = measure(window, folder, minutes, wait)
        finally:
            stopping.set()
            window.close()
    columns = (
        *(
            "Phase",
            "Trainings",
            "Watches",
            "Frames a second",
            "Longest delay, ms",
            "Lost or skipped",
            "Alarms",
        ),
        *("Window, MB", "Watches, MB"),
    )
    print_table(f"{minutes:g} minutes, in equal phases", columns, rows)


if __name__ == "__main__":
    main()
