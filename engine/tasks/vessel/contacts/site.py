"""What a site always shows, such as a pump or the hum of its own recorder, and so is no vessel."""

from collections import deque

import numpy as np

from engine.tasks.vessel.contacts.slices import BEAT_HZ, LINE_HZ, SLICE_S, Slices
from engine.tasks.vessel.hum import is_mains, widened

BLOCK_SLICES = 30 // SLICE_S  # they are averaged, so that a line stands clear of the noise
REMEMBERED_BLOCKS = 240  # two hours
FEWEST_BLOCKS = 6  # in less than three minutes, a steady line may well be a vessel's
STEADY_SHARE = 0.7  # of the blocks, in which a line of the site stands
STANDING_LINE_DB, STANDING_BEAT_DB = 1.5, 3.0  # twice the deviation of a block's noise
MENTIONED_DB, MOST_MENTIONED = 6.0, 6

IS_MAINS_LINE = is_mains(LINE_HZ)
IS_MAINS_BEAT = is_mains(BEAT_HZ)


class Site:
    """Learns as it listens. `lines` and `beats` are masks of the columns of `Slices` to discount."""

    def __init__(self, known_lines: np.ndarray | None = None) -> None:
        """`known_lines` is a mask of those that are known already to be the site's, from `LOWEST_HZ` up."""
        self.known_lines = IS_MAINS_LINE.copy()
        if known_lines is not None:
            self.known_lines[: len(known_lines)] |= known_lines
        self.steady_lines = np.zeros(len(LINE_HZ), bool)
        self.beats = IS_MAINS_BEAT
        # Of each block: 1 where a line or a beat stands, -1 in a notch, and else 0.
        self._line_signs: deque[np.ndarray] = deque(maxlen=REMEMBERED_BLOCKS)
        self._beat_signs: deque[np.ndarray] = deque(maxlen=REMEMBERED_BLOCKS)
        self._unaveraged = Slices.blank(0)
        self._summed_db, self._summed_blocks = np.zeros(len(LINE_HZ)), 0

    @property
    def lines(self) -> np.ndarray:
        return self.known_lines | self.steady_lines

    @property
    def remembered_slices(self) -> int:
        return len(self._line_signs) * BLOCK_SLICES

    def strongest_lines(self) -> np.ndarray:
        """The columns of the few steady lines that are worth a mention, in order. The mains are not among them."""
        mean_db = self._summed_db / max(1, self._summed_blocks) * (self.steady_lines & ~IS_MAINS_LINE)
        is_peak = (
            (mean_db >= MENTIONED_DB) & (mean_db >= np.roll(mean_db, 1)) & (mean_db > np.roll(mean_db, -1))
        )
        peaks = np.flatnonzero(is_peak)
        return np.sort(peaks[np.argsort(-mean_db[peaks])[:MOST_MENTIONED]])

    def learn(self, slices: Slices) -> None:
        heard = Slices.joined([self._unaveraged, slices[slices.with_signal]])
        blocks = len(heard) // BLOCK_SLICES
        for first in range(0, blocks * BLOCK_SLICES, BLOCK_SLICES):
            block = heard[first : first + BLOCK_SLICES]
            self._line_signs.append(_signs(block.lines_db, STANDING_LINE_DB))
            self._summed_db += block.lines_db.mean(axis=0)
            self._summed_blocks += 1
            self._beat_signs.append(_signs(block.beats_db, STANDING_BEAT_DB))
        self._unaveraged = heard[np.arange(blocks * BLOCK_SLICES, len(heard))]
        if blocks and len(self._line_signs) >= FEWEST_BLOCKS:
            self.steady_lines = _steady(self._line_signs)
            self.beats = IS_MAINS_BEAT | _steady(self._beat_signs)


def _signs(levels_db: np.ndarray, standing_db: float) -> np.ndarray:
    mean_db = levels_db.mean(axis=0)
    return (np.sign(mean_db) * (np.abs(mean_db) > standing_db)).astype(np.int8)


def _steady(signs: deque[np.ndarray]) -> np.ndarray:
    return widened(np.abs(np.mean(signs, axis=0)) >= STEADY_SHARE)
