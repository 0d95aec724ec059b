"""What happens in the day, and when. Times are in seconds from its start."""

from dataclasses import dataclass
from enum import StrEnum

import numpy as np

STEPS = 72  # the story is laid out in so many steps. The logger drops one file in each.
DAY_STEP_S, SHORT_STEP_S = 1200, 60
PUMP, LOGGER, NETWORK, ROUTER = "Fire pump", "Lube pump", "Ship network", "Core router"
BRIEF_S = 30
LONGEST_RESTART_S = 20  # of an ordinary kill
STEP_S_PER_EXTRA_KILL = 100  # a longer story has room for more


class Shape(StrEnum):
    SUDDEN = "sudden"
    GRADUAL = "gradual"
    INTERMITTENT = "intermittent"


class Breakage(StrEnum):
    CABLE = "cable pulled"
    FOLDER = "folder gone"
    DISK_WITH_RECORDINGS = "disk full, recordings to drop"
    DISK_WITHOUT_RECORDINGS = "disk full, nothing to drop"


class Rotation(StrEnum):
    RENAME = "rename"
    COPY_AND_TRUNCATE = "copy and truncate"
    REORDER = "rename, and reorder the columns"


@dataclass(frozen=True)
class Fault:
    asset: str
    point: str
    kind: str  # a simulator's state, or the column that passes its limit
    start_s: int
    end_s: int
    shape: Shape
    remark: str

    def strength_at(self, time_s: float) -> float:
        """From 0 to 1. An intermittent fault shows for 20 s of each minute, or in every other row of a log."""
        if not self.start_s <= time_s < self.end_s:
            return 0.0
        elapsed_s = time_s - self.start_s
        if self.shape is Shape.GRADUAL:
            return elapsed_s / (self.end_s - self.start_s)
        if self.shape is Shape.INTERMITTENT:
            return float(elapsed_s % 60 < 20 if self.asset == PUMP else elapsed_s % 120 < 60)
        return 1.0


@dataclass(frozen=True)
class Outage:
    breakage: Breakage
    start_s: int
    end_s: int


@dataclass(frozen=True)
class Kill:
    at_s: int
    dead_s: int
    waits_for_a_write: bool = False  # for at most one step, so as to strike in the middle of it


@dataclass(frozen=True)
class Story:
    seed: int
    step_s: int
    faults: tuple[Fault, ...]
    outages: tuple[Outage, ...]
    kills: tuple[Kill, ...]
    rotations: tuple[tuple[int, Rotation], ...]  # of both logs

    @property
    def length_s(self) -> int:
        return STEPS * self.step_s

    def fault_at(self, asset: str, time_s: float) -> Fault | None:
        return next((each for each in self.faults if each.asset == asset and each.strength_at(time_s)), None)

    def is_unplugged(self, time_s: float) -> bool:
        pulls = (each for each in self.outages if each.breakage is Breakage.CABLE)
        return any(each.start_s <= time_s < each.end_s for each in pulls)


def story_of(seed: int, step_s: int) -> Story:
    """The order of things is fixed, so that each meets the mishap that it is meant to. The seed moves them about."""
    rng = np.random.default_rng(seed)

    def at(step: float) -> int:
        return round((step + rng.uniform(0, 0.5)) * step_s)

    def fault(
        asset: str, point: str, kind: str, first: float, last: float, remark: str, shape: Shape = Shape.SUDDEN
    ) -> Fault:
        return Fault(asset, point, kind, at(first), at(last), shape, remark)

    def kill(step: float, *, waits_for_a_write: bool = False) -> Kill:
        return Kill(at(step), int(rng.integers(1, LONGEST_RESTART_S)), waits_for_a_write)

    brief_s, death_s = at(9), at(22)
    faults = (
        fault(PUMP, "1", "outer", 2, 5, "through a kill"),
        Fault(PUMP, "1", "inner", brief_s, brief_s + BRIEF_S, Shape.SUDDEN, "brief"),
        fault(PUMP, "1", "outer", 13, 18, "through a kill", Shape.GRADUAL),
        fault(PUMP, "1", "inner", 31, 35, "through a kill", Shape.INTERMITTENT),
        fault(PUMP, "1", "outer", 45, 49, "begins on the full disk"),
        fault(PUMP, "1", "inner", 54, 60, "the cable is pulled"),
        fault(LOGGER, "1", "outer", 14, 18, "through a kill"),
        fault(LOGGER, "1", "inner", 24, 26.5, "wholly while dead"),
        fault(LOGGER, "1", "outer", 45, 50, "begins on the full disk"),
        fault(LOGGER, "1", "inner", 57, 65, "through a kill", Shape.GRADUAL),
        fault(NETWORK, "switch-2", "signal_loss", 2, 8, "through a kill and a rotation"),
        fault(NETWORK, "switch-1", "line", 23, 27, "wholly while dead"),
        fault(NETWORK, "switch-3", "port", 45, 51, "begins on the full disk"),
        fault(NETWORK, "switch-4", "router", 29, 41, "through a kill", Shape.GRADUAL),
        fault(ROUTER, "r1", "cpu", 9, 17, "through kills and a rotation", Shape.INTERMITTENT),
        fault(ROUTER, "r2", "cpu", 23, 25, "wholly while dead"),
        fault(ROUTER, "r1", "cpu", 31, 37, "through a kill", Shape.GRADUAL),
        fault(ROUTER, "r2", "cpu", 45, 47, "begins on the full disk"),
    )
    outages = (
        Outage(Breakage.FOLDER, at(6), at(9)),
        Outage(Breakage.DISK_WITH_RECORDINGS, at(36), at(38)),
        Outage(Breakage.DISK_WITHOUT_RECORDINGS, at(42), at(48)),
        Outage(Breakage.CABLE, at(56), at(58)),
        Outage(Breakage.CABLE, at(65), at(67)),
    )
    free_steps = [*range(10, 21), *range(29, 35), *range(50, 54), *range(60, 64)]
    extra_steps = rng.choice(free_steps, step_s // STEP_S_PER_EXTRA_KILL, replace=False)
    kills = (
        *(kill(step) for step in (3.5, 43, 66)),
        *(kill(step, waits_for_a_write=True) for step in (11, 15, 33, 40, 52, 62, *extra_steps)),
        Kill(death_s, at(28) - death_s),
    )
    rotations = (
        (at(5), Rotation.RENAME),
        (at(10.4), Rotation.COPY_AND_TRUNCATE),
        (at(24), Rotation.RENAME),
        (at(26), Rotation.COPY_AND_TRUNCATE),
        (at(39.4), Rotation.REORDER),
        (at(46), Rotation.RENAME),
        (at(61.4), Rotation.RENAME),
    )
    return Story(seed, step_s, faults, outages, kills, rotations)
