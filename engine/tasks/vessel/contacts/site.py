"""What a site always shows, such as a pump or the hum of its own recorder, and so is no vessel."""

from collections import deque

import numpy as np

from engine.tasks.vessel.contacts.slices import BEAT_HZ, LINE_HZ, SLICE_S, Slices
from engine.tasks.vessel.hum import is_mains, widened
from engine.tasks.vessel.measurements import FLOOR_BINS, SLOWEST_SURE_BEAT_HZ

BLOCK_SLICES = 30 // SLICE_S  # they are averaged, so that a line stands clear of the noise
REMEMBERED_BLOCKS = 240  # two hours
FEWEST_BLOCKS = 6  # in less than three minutes, any steady line may be a vessel's
SURE_BLOCKS = 60  # in less than half an hour, so may a steady sound that is as rich as a vessel's
STEADY_SHARE = 0.7  # of the blocks, in which a line of the site stands
STANDING_LINE_DB, STANDING_BEAT_DB = 1.5, 3.0  # twice the deviation of a block's noise
TALL = 2.7  # times that: no noise reaches it, however often it is repeated
MOST_SITE_LINES = 16  # tall ones. More of them, or a tall beat, sound like a vessel.
MOST_MENTIONED = 6

IS_MAINS_LINE = is_mains(LINE_HZ)
IS_MAINS_BEAT = is_mains(BEAT_HZ)


class _Memory:
    """The last blocks of lines or of beats, as multiples of the level at which one stands."""

    def __init__(self, standing_db: float, is_countable: np.ndarray) -> None:
        self._standing_db, self._is_countable = standing_db, is_countable
        self.blocks: deque[np.ndarray] = deque(maxlen=REMEMBERED_BLOCKS)
        self.steady = np.zeros(len(is_countable), bool)  # a mask of the lines, and of the notches
        self.tall = np.empty(0, int)  # the columns of the tall and steady ones, the tallest first

    def add(self, levels_db: np.ndarray) -> None:
        self.blocks.append(levels_db.mean(axis=0) / self._standing_db)

    def sum_up(self) -> None:
        lower, upper = np.quantile(self.blocks, [1 - STEADY_SHARE, STEADY_SHARE], axis=0)
        self.steady = widened((lower > 1) | (upper < -1))
        is_peak = (lower >= np.roll(lower, 1)) & (lower > np.roll(lower, -1))
        peaks = np.flatnonzero(is_peak & (lower >= TALL) & self._is_countable)
        self.tall = peaks[np.argsort(-lower[peaks])]


class Site:
    """Learns as it listens. `lines` and `beats` are masks of the columns of `Slices` to discount."""

    def __init__(self, known_lines: np.ndarray | None = None) -> None:
        """`known_lines` is a mask of those that are known already to be the site's, from `LOWEST_HZ` up."""
        self.known_lines = IS_MAINS_LINE.copy()
        if known_lines is not None:
            self.known_lines[: len(known_lines)] |= known_lines
        self._lines = _Memory(STANDING_LINE_DB, ~IS_MAINS_LINE & (LINE_HZ > FLOOR_BINS // 2))
        self._beats = _Memory(STANDING_BEAT_DB, ~IS_MAINS_BEAT & (BEAT_HZ >= SLOWEST_SURE_BEAT_HZ))
        self._unaveraged = Slices.blank(0)
        self._is_summed_up = True

    @property
    def lines(self) -> np.ndarray:
        return self.known_lines | self._lines.steady if self._is_learnt() else self.known_lines

    @property
    def beats(self) -> np.ndarray:
        return IS_MAINS_BEAT | self._beats.steady if self._is_learnt() else IS_MAINS_BEAT

    @property
    def remembered_slices(self) -> int:
        return len(self._lines.blocks) * BLOCK_SLICES

    @property
    def tallest_lines_hz(self) -> tuple[float, ...]:
        """A few of the steady lines that are discounted, in order. The mains are not among them."""
        return tuple(sorted(LINE_HZ[self._lines.tall[:MOST_MENTIONED]].tolist())) if self._is_learnt() else ()

    @property
    def may_hide_a_vessel(self) -> bool:
        """Whether what is discounted sounds like one, as a ship does that lies at anchor near by."""
        return self._is_learnt() and self._sounds_like_a_vessel()

    def learn(self, slices: Slices) -> None:
        heard = Slices.joined([self._unaveraged, slices[slices.with_signal]])
        averaged = len(heard) // BLOCK_SLICES * BLOCK_SLICES
        for first in range(0, averaged, BLOCK_SLICES):
            block = heard[first : first + BLOCK_SLICES]
            self._lines.add(block.lines_db)
            self._beats.add(block.beats_db)
            self._is_summed_up = False
        self._unaveraged = heard[np.arange(averaged, len(heard))]

    def _is_learnt(self) -> bool:
        self._sum_up()
        return len(self._lines.blocks) >= (SURE_BLOCKS if self._sounds_like_a_vessel() else FEWEST_BLOCKS)

    def _sounds_like_a_vessel(self) -> bool:
        return len(self._lines.tall) > MOST_SITE_LINES or len(self._beats.tall) > 0

    def _sum_up(self) -> None:
        if not self._is_summed_up:
            self._lines.sum_up()
            self._beats.sum_up()
            self._is_summed_up = True
