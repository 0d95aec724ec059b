"""The transmitter's instrument: how often its learnt ranges are right, and its speed beside a SciPy script."""

import subprocess
import sys
import tempfile
from collections.abc import Iterator
from dataclasses import replace
from datetime import datetime, timedelta
from pathlib import Path

import numpy as np

from benchmarks.reporting import print_table
from engine import api
from engine.condition.assessment import Assessment
from engine.condition.history import BaselineChoice, HistoryJudge
from engine.data.examples import Example
from engine.data.options import ImportOptions
from engine.tasks.registry import get_task
from engine.tasks.transmitter.simulator import CAPTURE_SAMPLES, Conditions, IqSimulator, TransmitterSimulator

LEARNT, FRESH, CHANGED, RUNS = 12, 100, 10, 2
CHANGES = ("6 dB down", "moved by 10%", "clipped")
RATE_HZ = TransmitterSimulator.sample_rate_hz
QPSK_OFFSET_HZ = 6000
MEASURED = """
import resource, sys
{}
usage = resource.getrusage(resource.RUSAGE_SELF)
peak_kb = next(line for line in open("/proc/self/status") if line.startswith("VmHWM")).split()[1]
print(usage.ru_utime + usage.ru_stime, peak_kb)
"""
PROGRAMS = {
    "NavDiag, every measurement": """
from engine import api
api.assess("transmitter", sys.argv[1], sample_rate_hz=1e7, channel_bandwidth_hz=2e6).rows[0].values["papr_db"]
""",
    "SciPy: power, PAPR and a Welch spectrum, block by block": """
import numpy as np
from scipy import signal
with open(sys.argv[1], "rb") as file:
    while len(block := np.fromfile(file, np.complex64, 1 << 23)):
        powers = np.abs(block) ** 2
        powers.max(), powers.mean(), signal.welch(block, 1e7, nperseg=1 << 15, return_onesided=False, detrend=False)
""",
}


def capture(folder: Path, signal: str, seed: list[int], change: str = "") -> Example:
    """From a transmitter whose gain wanders by ±0.8 dB, and its frequency by ±1%."""
    conditions = Conditions.parse({"signal": signal, "drift": 0.01, "gain_spread": 1.2})
    simulator = (TransmitterSimulator if signal == "real" else IqSimulator)("normal", seed, conditions)
    moved = 1.1 if change == "moved by 10%" else 1
    simulator.carrier_hz *= moved
    samples = simulator.read(CAPTURE_SAMPLES) * (0.5 if change == "6 dB down" else 1)
    if signal == "iq_qpsk":
        samples = samples * np.exp(2j * np.pi * moved * QPSK_OFFSET_HZ / RATE_HZ * np.arange(len(samples)))
    if change == "clipped":  # Q alone, of I/Q
        rail = samples if signal == "real" else samples.imag
        np.clip(rail, -1.1 * rail.std(), 1.1 * rail.std(), out=rail)
    np.save(path := folder / f"{signal}-{'-'.join(map(str, seed))}.npy", samples)
    return Example(path, path.name, ImportOptions(sample_rate_hz=RATE_HZ), label="normal")


def against_a_baseline(past: tuple[Assessment, ...], row: Assessment) -> Assessment:
    judge = HistoryJudge(get_task("transmitter").watched, BaselineChoice(LEARNT))
    for day, each in enumerate([*past, row]):
        judged = judge.judge(replace(each, recorded_at=datetime(2026, 1, 1) + timedelta(days=day)))
    return judged


def learnt_ranges(folder: Path) -> Iterator[list[str]]:
    for signal in ("real", "iq_tone", "iq_qpsk"):
        states: dict[str, dict[str, list[bool]]] = {"a model": {}, "a baseline": {}}
        for run in range(RUNS):
            good = [capture(folder, signal, [run, 0, number]) for number in range(LEARNT)]
            model, past = api.train("transmitter", good, validate=False), api.assess("transmitter", good).rows
            for kind, change in enumerate(("", *CHANGES), 1):
                count = CHANGED if change else FRESH
                new = [capture(folder, signal, [run, kind, number], change) for number in range(count)]
                by_baseline = [against_a_baseline(past, row) for row in api.assess("transmitter", new).rows]
                for way, rows in zip(
                    states, (api.assess("transmitter", new, model).rows, by_baseline), strict=True
                ):
                    states[way].setdefault(change, []).extend(
                        (row.state == "good") != bool(change) for row in rows
                    )
        for way, by_change in states.items():
            yield [signal, way, *(f"{sum(right)} of {len(right)}" for right in by_change.values())]


def speed(folder: Path) -> Iterator[list[str]]:
    block = IqSimulator("normal", 0, Conditions(signal="iq_qpsk")).read(1 << 20).tobytes()
    for megabytes in (256, 1024):
        with (path := folder / "long.cf32").open("wb") as file:
            file.writelines([block] * (megabytes // 8))
        for name, program in PROGRAMS.items():
            command = [sys.executable, "-c", MEASURED.format(program), str(path)]
            cpu_s, peak_kb = subprocess.run(
                command, capture_output=True, text=True, check=True
            ).stdout.split()
            yield [name, str(megabytes), f"{float(cpu_s):.1f}", f"{int(peak_kb) / 1024:.0f}"]


def main() -> None:
    with tempfile.TemporaryDirectory() as folder:
        print_table(
            "A long I/Q capture", ("Program", "File, MB", "CPU, s", "Peak memory, MB"), speed(Path(folder))
        )
        headings = ("Signal", "Learnt as", "Fresh: good", *(f"{change}: not good" for change in CHANGES))
        print_table(f"After {LEARNT} good captures", headings, learnt_ranges(Path(folder)))


if __name__ == "__main__":
    main()
