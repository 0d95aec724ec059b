"""The simulated equipment: two pumps, a logger that drops files, and two logs."""

import shutil
from datetime import datetime, timedelta
from pathlib import Path

import numpy as np
import polars as pl

from benchmarks.day.story import LOGGER, NETWORK, ROUTER, Rotation, Story
from engine.live.recorder import write_wav
from engine.tasks.bearing.simulator import BearingSimulator
from engine.tasks.network.simulator import STATES, LogSimulator, _Course

RATE_HZ = BearingSimulator.sample_rate_hz
FILE_S = 3
EARLIER_MINUTES = 30  # of each log, before the day
CPU_LIMIT, USUAL_CPU, FAULTY_CPU, CPU_SCATTER = 90, 40, 99, 1


class Pump(BearingSimulator):
    """One and the same machine all day, whose impacts are as strong as the story says."""

    def __init__(self, story: Story, asset: str, from_s: int = 0) -> None:
        super().__init__("normal", [story.seed, asset == LOGGER])
        self.rng = np.random.default_rng([story.seed, asset == LOGGER, from_s, 1])
        self._story, self._asset, self._full_impact_g = story, asset, self._impact_g

    def sound_at(self, time_s: int, seconds: int) -> np.ndarray:
        """(frames, 1)"""
        fault = self._story.fault_at(self._asset, time_s)
        self.state = fault.kind if fault else "normal"
        self._impact_g = self._full_impact_g * (fault.strength_at(time_s) if fault else 0)
        return self.read(seconds * RATE_HZ)[:, None]


class Logger:
    """It goes on writing while its folder is out of reach, as one on a share does."""

    def __init__(self, story: Story, began: datetime, folder: Path) -> None:
        self.folder, self.pump = folder, Pump(story, LOGGER)
        self.dropped: list[datetime] = []
        self._began, self._writes_to = began, folder
        folder.mkdir()

    def drop(self, time_s: int) -> None:
        self.dropped.append(at := self._began + timedelta(seconds=time_s))
        write_wav(self._writes_to / f"{at:%Y%m%dT%H%M%S}.wav", self.pump.sound_at(time_s, FILE_S), RATE_HZ)

    def vanish(self) -> None:
        self._writes_to = self.folder.rename(self.folder.with_name("out of reach"))

    def come_back(self) -> None:
        self._writes_to = self._writes_to.rename(self.folder)


class Log:
    """Writes its `rows` as their times come."""

    def __init__(self, path: Path, rows: pl.DataFrame) -> None:
        self.path, self._rows, self._count, self._rotations = path, rows, 0, 0
        self._start_file()

    @property
    def written(self) -> pl.DataFrame:
        return self._rows.head(self._count)

    def write_until(self, at: datetime) -> None:
        due = self._rows.slice(self._count).filter(pl.col("time") <= at)
        self._count += due.height
        with self.path.open("a") as file:
            file.write(due.write_csv(include_header=False))

    def rotate(self, how: Rotation) -> None:
        """As logrotate does: the newest of the old files is always number 1."""
        for number in range(self._rotations, 0, -1):
            self._old(number).rename(self._old(number + 1))
        self._rotations += 1
        if how is Rotation.COPY_AND_TRUNCATE:
            shutil.copy(self.path, self._old(1))
        else:
            self.path.rename(self._old(1))
        if how is Rotation.REORDER:
            self._rows = self._rows.select(reversed(self._rows.columns))
        self._start_file()

    def _old(self, number: int) -> Path:
        return self.path.with_name(f"{self.path.name}.{number}")

    def _start_file(self) -> None:
        self.path.write_text(self._rows.clear().write_csv())


class _Switches(LogSimulator):
    def __init__(self, story: Story, began: datetime) -> None:
        super().__init__("normal", [story.seed, 2], np.datetime64(_first_row_at(began), "ms"))
        self._story = story

    def _course(self, minutes: int, labelled: float) -> _Course:
        course = super()._course(minutes, labelled)
        for minute, time_s in enumerate(_row_times_s(self._story)):
            if fault := self._story.fault_at(NETWORK, time_s):
                cell = minute, int(fault.point.removeprefix("switch-")) - 1
                course.states[cell], course.severities[cell] = (
                    STATES.index(fault.kind),
                    fault.strength_at(time_s),
                )
        return course


def network_rows(story: Story, began: datetime) -> pl.DataFrame:
    return _Switches(story, began).read(len(_row_times_s(story))).drop("fault")


def router_rows(story: Story, began: datetime) -> pl.DataFrame:
    """A gradual fault creeps from just below the limit to well above it, so that it hovers there for a while."""
    rng, rows = np.random.default_rng([story.seed, 3]), []
    for time_s in _row_times_s(story):
        fault = story.fault_at(ROUTER, time_s)
        for device in ("r1", "r2"):
            cpu: float = USUAL_CPU
            if fault and fault.point == device:
                cpu = CPU_LIMIT - 3 + fault.strength_at(time_s) * (FAULTY_CPU - CPU_LIMIT + 3)
            rows.append((began + timedelta(seconds=time_s), device, round(rng.normal(cpu, CPU_SCATTER), 1)))
    return pl.DataFrame(rows, ["time", "device", "cpu"], orient="row")


def _first_row_at(began: datetime) -> datetime:
    return began - timedelta(minutes=EARLIER_MINUTES)


def _row_times_s(story: Story) -> range:
    return range(-60 * EARLIER_MINUTES, story.length_s + 1, 60)
