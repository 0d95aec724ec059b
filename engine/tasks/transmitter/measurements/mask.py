"""A spectrum mask: how high the spectrum may be at each distance from the middle of the channel."""

import re
from dataclasses import dataclass

import numpy as np

from engine.dsp.spectrum import Spectrum, decibels
from engine.messages import Message

_NUMBER = r"[-+]?(?:\d+\.?\d*|\.\d+)(?:e[-+]?\d{1,2})?"
_CORNER = re.compile(rf"({_NUMBER})([kKMG]?)(?:Hz)?:({_NUMBER})(?:dB[cr]?)?")
_FACTORS = {"": 1.0, "k": 1e3, "K": 1e3, "M": 1e6, "G": 1e9}
# The resolution bandwidth, as a share of the first corner's offset. That is about 1% of the channel.
RESOLUTION_SHARE = 0.02


@dataclass(frozen=True, eq=False)
class MaskTest:
    """Levels are in dB against the top of the spectrum."""

    frequency_hz: np.ndarray
    level_db: np.ndarray
    allowed_db: np.ndarray  # NaN within the first corner, where the mask does not apply
    is_whole: bool  # whether the capture reaches the last corner on both sides

    @property
    def margin_db(self) -> float:
        """The least room that is left under the mask. Negative where it is broken."""
        return float(np.nanmin(self.allowed_db - self.level_db))

    @property
    def worst_hz(self) -> float:
        return float(self.frequency_hz[np.nanargmin(self.allowed_db - self.level_db)])


@dataclass(frozen=True)
class Mask:
    """It is the same on both sides, straight between its corners, and level beyond the last."""

    offsets_hz: tuple[float, ...]
    levels_db: tuple[float, ...]

    @classmethod
    def parse(cls, text: str) -> "Mask":
        """From such as "9k:0 11k:-20". Raises `ValueError` with a message, as a validator of settings must."""
        words = re.sub(r"\s*:\s*", ":", re.sub(r"[,;]", " ", text.replace("−", "-"))).split()
        corners = [corner for word in words if (corner := _CORNER.fullmatch(word))]
        if not corners or len(corners) < len(words):
            raise ValueError(
                Message("A mask is a list of corners OFFSET:LEVEL, such as 9k:0 11k:-20 20k:-40.")
            )
        offsets_hz = [float(corner[1]) * _FACTORS[corner[2]] for corner in corners]
        levels_db = [float(corner[3]) for corner in corners]
        if offsets_hz[0] <= 0 or offsets_hz != sorted(offsets_hz):
            raise ValueError(Message("The mask's offsets must be above zero, and in rising order."))
        if max(levels_db) > 0 or min(levels_db) == 0:
            raise ValueError(
                Message("The mask's levels are against the top of the spectrum, and so are negative.")
            )
        return cls(tuple(offsets_hz), tuple(levels_db))

    def test(self, spectrum: Spectrum, middle_hz: float) -> MaskTest | None:
        """None if the capture is too narrow to show any part of the mask."""
        frequency_hz = spectrum.frequency_hz
        allowed_db = np.interp(np.abs(frequency_hz - middle_hz), self.offsets_hz, self.levels_db, left=np.nan)
        allowed_db[allowed_db == 0] = (
            np.nan
        )  # the top of the spectrum may touch that, and nothing can pass it
        if np.isnan(allowed_db).all():
            return None
        bins = 1 + 2 * int(RESOLUTION_SHARE * self.offsets_hz[0] / (frequency_hz[1] - frequency_hz[0]) / 2)
        smooth = np.convolve(spectrum.psd, np.ones(bins), "same")
        reach_hz = min(middle_hz - frequency_hz[0], frequency_hz[-1] - middle_hz)
        return MaskTest(
            frequency_hz, decibels(smooth / smooth.max()), allowed_db, reach_hz >= self.offsets_hz[-1]
        )
