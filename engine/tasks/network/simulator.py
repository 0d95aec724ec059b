"""Switches that log counters once a minute, with the paper's six faults striking now and then."""

from pathlib import Path

import numpy as np
import polars as pl

from engine.core.settings import Settings, setting
from engine.data.writing import write_csv
from engine.progress import Progress
from engine.simulation.destination import TABLES, simulating_into
from engine.simulation.generator import TableGenerator

STATES = ("normal", "router", "network_card", "ip_conflict", "line", "port", "signal_loss")
DEVICES, START = 4, np.datetime64("2026-01-05T00:00", "ms")
# A column's usual level, its scatter as a share of that, and how strongly it follows the day's load.
GAUGES = {
    "cpu_percent": (22, 0.2, 0.6), "memory_percent": (48, 0.04, 0.1), "temperature_c": (41, 0.04, 0.1),
    "latency_ms": (4, 0.25, 0.4), "jitter_ms": (0.8, 0.35, 0.4), "queue_depth": (12, 0.4, 1),
    "rx_power_uw": (310, 0.06, 0), "tx_power_uw": (520, 0.03, 0), "snr_db": (31, 0.04, 0), "fan_rpm": (5200, 0.03, 0.1),
    "rx_pps": (9000, 0.15, 1), "tx_pps": (8200, 0.15, 1), "broadcast_pps": (35, 0.3, 0.3), "routes": (1400, 0.01, 0),
    "sessions": (650, 0.12, 0.9), "arp_entries": (240, 0.05, 0.2),
}  # fmt: skip
EVENTS = {  # a minute's mean count
    "crc_errors": 0.4, "input_drops": 1.5, "output_drops": 1.0, "collisions": 0.1, "runts": 0.15, "retransmits": 9,
    "link_flaps": 0.01, "route_changes": 0.3, "arp_changes": 0.3, "pings_lost": 0.1,
}  # fmt: skip
# Each fault shows in one of two ways, as factors on some columns at full severity. Several share a symptom.
SYMPTOMS: dict[str, tuple[dict[str, float], ...]] = {
    "router": (
        {"cpu_percent": 2.6, "latency_ms": 3, "queue_depth": 3},
        {"routes": 0.85, "route_changes": 25, "pings_lost": 20},
    ),
    "network_card": (
        {"runts": 30, "crc_errors": 8, "tx_pps": 0.7},
        {"broadcast_pps": 5, "collisions": 30, "cpu_percent": 1.3},
    ),
    "ip_conflict": (
        {"arp_changes": 25, "retransmits": 2},
        {"arp_changes": 10, "sessions": 0.6, "broadcast_pps": 2},
    ),
    "line": (
        {"crc_errors": 30, "retransmits": 3, "snr_db": 0.85},
        {"jitter_ms": 4, "pings_lost": 20, "crc_errors": 8},
    ),
    "port": (
        {"link_flaps": 250, "rx_pps": 0.6, "tx_pps": 0.6},
        {"input_drops": 10, "output_drops": 12, "queue_depth": 2},
    ),
    "signal_loss": (
        {"rx_power_uw": 0.1, "rx_pps": 0.1, "pings_lost": 40},
        {"rx_power_uw": 0.55, "snr_db": 0.7, "crc_errors": 6},
    ),
}


class LogSettings(Settings):
    labelled: float = setting(
        0.5, "Labelled", "The share of the training log's stretches that have labels.", low=0, high=1
    )


class LogSimulator(TableGenerator):
    """An endless log. Without a `state`, faults come and go by themselves."""

    states = STATES

    def __init__(self, state: str | None, seed: int | list[int], start: np.datetime64 = START) -> None:
        super().__init__(state, seed)
        self._start = start
        self._minutes = 0
        self._octets = self.rng.integers(2**32, size=(2, DEVICES))

    def read(self, minutes: int, labelled: float = 1.0) -> pl.DataFrame:
        """A row for each device in each minute."""
        shape, minute = (minutes, DEVICES), self._minutes + np.arange(minutes)[:, None]
        load = np.log(1 + 0.45 * np.sin(2 * np.pi * minute / 1440) + np.linspace(-0.2, 0.2, DEVICES))
        states, ways, severity, known = (
            np.column_stack(part)
            for part in zip(*(self._stretches(minutes, labelled) for _ in range(DEVICES)), strict=True)
        )
        columns: dict[str, np.ndarray] = {}
        for name in (*GAUGES, *EVENTS):
            factors = np.log(
                [[way.get(name, 1.0) for way in SYMPTOMS.get(state, ({}, {}))] for state in STATES]
            )
            level, scatter, follows = GAUGES.get(name) or (EVENTS[name], 0.4, 0.5)
            mean = level * np.exp(
                severity * factors[states, ways] + follows * load + scatter * self.rng.standard_normal(shape)
            )
            columns[name] = mean.round(2 if level < 100 else 0) if name in GAUGES else self.rng.poisson(mean)
        columns["cpu_percent"] = np.minimum(columns["cpu_percent"], 100)
        columns["temperature_c"][self.rng.random(shape) < 0.01] = np.nan  # a poll that timed out
        for index, side in enumerate(("rx", "tx")):
            octets = self._octets[index] + np.cumsum(
                columns[f"{side}_pps"] * 60 * self.rng.uniform(380, 420, shape), axis=0
            ).astype(int)
            columns[f"{side}_octets"], self._octets[index] = octets % 2**32, octets[-1] % 2**32
        self._minutes += minutes
        half = self.rng.random(shape) < np.where(states == STATES.index("network_card"), 0.3, 0.01)
        frame = pl.DataFrame(
            {
                "time": np.repeat(self._start + minute.ravel() * np.timedelta64(1, "m"), DEVICES),
                "device": pl.Series([f"switch-{number + 1}" for number in range(DEVICES)]).gather(
                    np.tile(np.arange(DEVICES), minutes)
                ),
                **{name: values.ravel() for name, values in columns.items()},
                "duplex": pl.Series(["full", "half"]).gather(half.ravel().astype(int)),
                "fault": pl.Series([*STATES, None]).gather(np.where(known, states, len(STATES)).ravel()),
            }
        )
        return frame.fill_nan(None).with_columns(
            pl.col(name).cast(pl.Int64) for name, (level, *_) in GAUGES.items() if level >= 100
        )

    def _stretches(self, minutes: int, labelled: float) -> tuple[np.ndarray, ...]:
        """One device's state, way, severity and whether it has a label, for each minute."""
        count = minutes // 20 + 2
        faults = self.rng.permuted(np.tile(np.arange(1, len(STATES)), (count, 1)), axis=1).ravel()[:count]
        faulty = np.arange(count) % 2 == 1
        lengths = np.where(faulty, self.rng.integers(5, 20, count), self.rng.integers(35, 80, count))
        states = (
            faults[np.arange(count) // 2] * faulty
            if self.state is None
            else np.full(count, STATES.index(self.state))
        )
        ways, severity = self.rng.integers(2, size=count), self.rng.uniform(0.45, 1.1, count)
        parts = (
            (states, ways, severity, self.rng.random(count) < labelled)
            if self.state is None
            else (states, 0 * ways, 0 * severity + 1, ways >= 0)
        )
        return tuple(np.repeat(part, lengths)[:minutes] for part in parts)


def simulate(folder: Path, seed: int, size: int | None, settings: LogSettings, progress: Progress) -> None:
    """`size` rows (default 8,000) to train on, and as many that follow them, all labelled, to test."""
    simulator, size = LogSimulator(None, seed), size or 8000
    with simulating_into(folder, TABLES) as scratch:
        for (name, labelled), _ in progress.each([("train", settings.labelled), ("test", 1.0)]):
            write_csv(simulator.read(-(-size // DEVICES), labelled).head(size), scratch / f"{name}.csv")
