"""Switches that log counters once a minute, with the paper's six faults striking now and then.

Every figure is invented.
"""

import math
from dataclasses import dataclass
from pathlib import Path

import numpy as np
import polars as pl

from engine.core.settings import Settings, setting
from engine.data.writing import write_csv
from engine.messages import Message
from engine.progress import Progress
from engine.simulation.destination import TABLES, simulating_into
from engine.simulation.generator import TableGenerator

STATES = ("normal", "router", "network_card", "ip_conflict", "line", "port", "signal_loss")
DEVICES = 4
START = np.datetime64("2026-01-05T00:00", "ms")
DEFAULT_ROWS = 8000

MINUTES_A_DAY = 1440
DAILY_SWING = 0.45  # of the load, either side of its mean
DEVICE_SPREAD = 0.2  # the busiest and the idlest device differ from the mean load by so much
HEALTHY_MINUTES = (35, 80)  # the least and the most that a stretch lasts
FAULT_MINUTES = (5, 20)
LEAST_MEAN_STRETCH_MINUTES = 20  # of a healthy stretch and a fault, both at their shortest
SEVERITIES = (0.45, 1.1)
WAYS = 2  # in which each fault can show
WHOLE_FROM = 100  # a gauge whose level is at least this is logged without decimals
TIMEOUT_SHARE = 0.01  # of the polls of the temperature, which leave a blank
PACKET_OCTETS = (380, 420)
COUNTER_WRAP = 2**32
HALF_DUPLEX_SHARE = 0.01
BAD_CARD_HALF_DUPLEX_SHARE = 0.3


@dataclass(frozen=True)
class Column:
    level: float  # its usual value
    scatter: float = 0.4  # as a share of that
    load_exponent: float = 0.5  # how strongly it follows the day's load


GAUGES = {
    "cpu_percent": Column(22, 0.2, 0.6),
    "memory_percent": Column(48, 0.04, 0.1),
    "temperature_c": Column(41, 0.04, 0.1),
    "latency_ms": Column(4, 0.25, 0.4),
    "jitter_ms": Column(0.8, 0.35, 0.4),
    "queue_depth": Column(12, 0.4, 1),
    "rx_power_uw": Column(310, 0.06, 0),
    "tx_power_uw": Column(520, 0.03, 0),
    "snr_db": Column(31, 0.04, 0),
    "fan_rpm": Column(5200, 0.03, 0.1),
    "rx_pps": Column(9000, 0.15, 1),
    "tx_pps": Column(8200, 0.15, 1),
    "broadcast_pps": Column(35, 0.3, 0.3),
    "routes": Column(1400, 0.01, 0),
    "sessions": Column(650, 0.12, 0.9),
    "arp_entries": Column(240, 0.05, 0.2),
}
COUNTS = {  # of what happened in the minute
    "crc_errors": Column(0.4),
    "input_drops": Column(1.5),
    "output_drops": Column(1.0),
    "collisions": Column(0.1),
    "runts": Column(0.15),
    "retransmits": Column(9),
    "link_flaps": Column(0.01),
    "route_changes": Column(0.3),
    "arp_changes": Column(0.3),
    "pings_lost": Column(0.1),
}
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
        0.5,
        Message("Labelled"),
        Message("The share of the training log's stretches that have labels."),
        low=0,
        high=1,
    )


@dataclass(frozen=True, eq=False)
class _Course:
    """What is happening in each minute: arrays (minutes,) for one device, or (minutes, devices) for all."""

    states: np.ndarray  # indices into `STATES`
    ways: np.ndarray  # indices into a fault's `SYMPTOMS`
    severities: np.ndarray
    is_labelled: np.ndarray


class LogSimulator(TableGenerator):
    """An endless log. Without a `state`, faults come and go by themselves."""

    states = STATES

    def __init__(self, state: str | None, seed: int | list[int], start: np.datetime64 = START) -> None:
        super().__init__(state, seed)
        self._start = start
        self._elapsed_minutes = 0
        received, sent = self.rng.integers(COUNTER_WRAP, size=(2, DEVICES))
        self._octets = {"rx": received, "tx": sent}

    def read(self, minutes: int, labelled: float = 1.0) -> pl.DataFrame:
        """A row for each device in each minute. `labelled` is the share of the stretches that get a label."""
        clock_minutes = self._elapsed_minutes + np.arange(minutes)
        self._elapsed_minutes += minutes
        course = self._course(minutes, labelled)
        numbers = self._gauges_and_counts(clock_minutes, course)
        for direction in self._octets:
            numbers[f"{direction}_octets"] = self._count_octets(direction, numbers[f"{direction}_pps"])
        has_bad_card = course.states == STATES.index("network_card")
        half_duplex_share = np.where(has_bad_card, BAD_CARD_HALF_DUPLEX_SHARE, HALF_DUPLEX_SHARE)
        is_half_duplex = self.rng.random(has_bad_card.shape) < half_duplex_share
        devices = pl.Series([f"switch-{number + 1}" for number in range(DEVICES)])
        label_codes = np.where(course.is_labelled, course.states, len(STATES))
        frame = pl.DataFrame(
            {
                "time": np.repeat(self._start + clock_minutes * np.timedelta64(1, "m"), DEVICES),
                "device": devices.gather(np.tile(np.arange(DEVICES), minutes)),
                **{name: values.ravel() for name, values in numbers.items()},
                "duplex": pl.Series(["full", "half"]).gather(is_half_duplex.ravel().astype(int)),
                "fault": pl.Series([*STATES, None]).gather(label_codes.ravel()),
            }
        )
        return frame.fill_nan(None).with_columns(
            pl.col(name).cast(pl.Int64) for name, gauge in GAUGES.items() if gauge.level >= WHOLE_FROM
        )

    def _gauges_and_counts(self, clock_minutes: np.ndarray, course: _Course) -> dict[str, np.ndarray]:
        """Each is (minutes, devices). The load, the fault and log-normal scatter multiply its usual level."""
        shape = course.states.shape
        daily_swing = DAILY_SWING * np.sin(2 * np.pi * clock_minutes[:, None] / MINUTES_A_DAY)
        log_load = np.log(1 + daily_swing + np.linspace(-DEVICE_SPREAD, DEVICE_SPREAD, DEVICES))
        numbers: dict[str, np.ndarray] = {}
        for name, column in (GAUGES | COUNTS).items():
            log_factors = np.log(
                [[way.get(name, 1.0) for way in SYMPTOMS.get(state, ({},) * WAYS)] for state in STATES]
            )
            mean = column.level * np.exp(
                course.severities * log_factors[course.states, course.ways]
                + column.load_exponent * log_load
                + column.scatter * self.rng.standard_normal(shape)
            )
            decimals = 0 if column.level >= WHOLE_FROM else 2
            numbers[name] = mean.round(decimals) if name in GAUGES else self.rng.poisson(mean)
        numbers["cpu_percent"] = np.minimum(numbers["cpu_percent"], 100)
        numbers["temperature_c"][self.rng.random(shape) < TIMEOUT_SHARE] = np.nan
        return numbers

    def _count_octets(self, direction: str, packets_a_second: np.ndarray) -> np.ndarray:
        """A cumulative 32-bit counter, which carries on from the last read."""
        octets = packets_a_second * 60 * self.rng.uniform(*PACKET_OCTETS, packets_a_second.shape)
        counter = (self._octets[direction] + np.cumsum(octets, axis=0).astype(int)) % COUNTER_WRAP
        self._octets[direction] = counter[-1]
        return counter

    def _course(self, minutes: int, labelled: float) -> _Course:
        devices = [self._device_course(minutes, labelled) for _ in range(DEVICES)]
        return _Course(
            np.column_stack([device.states for device in devices]),
            np.column_stack([device.ways for device in devices]),
            np.column_stack([device.severities for device in devices]),
            np.column_stack([device.is_labelled for device in devices]),
        )

    def _device_course(self, minutes: int, labelled: float) -> _Course:
        """Healthy stretches alternate with faults, which come in shuffled rounds of all six."""
        count = minutes // LEAST_MEAN_STRETCH_MINUTES + 2
        faults = self.rng.permuted(np.tile(np.arange(1, len(STATES)), (count, 1)), axis=1).ravel()
        is_fault = np.arange(count) % 2 == 1
        lengths = np.where(
            is_fault, self.rng.integers(*FAULT_MINUTES, count), self.rng.integers(*HEALTHY_MINUTES, count)
        )
        ways, severities = self.rng.integers(WAYS, size=count), self.rng.uniform(*SEVERITIES, count)
        if self.state is not None:  # it shows throughout, in its first way and at full severity
            states = np.full(minutes, STATES.index(self.state))
            return _Course(states, np.zeros(minutes, int), np.ones(minutes), np.ones(minutes, bool))
        states = np.where(is_fault, faults[np.arange(count) // 2], STATES.index("normal"))
        is_labelled = self.rng.random(count) < labelled
        stretch = np.repeat(np.arange(count), lengths)[:minutes]
        return _Course(states[stretch], ways[stretch], severities[stretch], is_labelled[stretch])


def simulate(folder: Path, seed: int, size: int | None, settings: LogSettings, progress: Progress) -> None:
    """Write `size` rows to train on into `folder`, and as many that follow them, all labelled, to test."""
    simulator, size = LogSimulator(None, seed), size or DEFAULT_ROWS
    with simulating_into(folder, TABLES) as scratch:
        for (name, labelled), _ in progress.each([("train", settings.labelled), ("test", 1.0)]):
            log = simulator.read(math.ceil(size / DEVICES), labelled)
            write_csv(log.head(size), scratch / f"{name}.csv")
