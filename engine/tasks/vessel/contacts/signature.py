"""What is kept of a passage's sound."""

from dataclasses import dataclass

import numpy as np

from engine.dsp.spectrum import decibels
from engine.tasks.vessel.contacts.slices import BAND_HZ, Slices
from engine.tasks.vessel.features import HIGHEST_LINE_HZ, LOWEST_HZ, line_frequencies_hz
from engine.tasks.vessel.hum import is_mains

SIGNATURE_HZ = line_frequencies_hz(HIGHEST_LINE_HZ - LOWEST_HZ)  # the lower half of a slice's lines
SILENT_DB = -250  # the level of a band that the sample rate does not reach
# Of a band's power. What is left of less, once the ambient is taken away, is only noise.
FAINTEST_SHARE = 0.05


@dataclass(frozen=True, eq=False)
class Signature:
    lines_db: (
        np.ndarray
    )  # at each of SIGNATURE_HZ, the spectrum above its local median; 0 where it is the site's
    timbre_db: np.ndarray  # the level in each of BAND_HZ, without the ambient
    audibility: np.ndarray  # the share of each band's power that is the vessel's own, from 0 to 1

    @classmethod
    def of(cls, slices: Slices, weights: np.ndarray, ambient: Slices, site_lines: np.ndarray) -> "Signature":
        """The mean of the `slices` by their `weights`, less what is in the one slice that stands for the `ambient`."""
        shares = np.float32(weights / weights.sum())
        power = shares @ slices.bands
        audibility = np.divide(
            power - ambient.bands[0], power, out=np.zeros_like(power), where=power > 0
        ).clip(0)
        of_ambient_db = ambient.lines_db[0, : len(SIGNATURE_HZ)] * np.interp(
            SIGNATURE_HZ, BAND_HZ, 1 - audibility
        )
        lines_db = ((shares @ slices.lines_db)[: len(SIGNATURE_HZ)] - of_ambient_db) * ~site_lines[
            : len(SIGNATURE_HZ)
        ]
        return cls(
            lines_db.astype(np.float32), decibels(power * np.maximum(audibility, FAINTEST_SHARE)), audibility
        )

    @property
    def site_lines(self) -> np.ndarray:
        """A mask of those that were discounted, other than the mains."""
        return (
            (self.lines_db == 0)
            & ~is_mains(SIGNATURE_HZ)
            & (np.interp(SIGNATURE_HZ, BAND_HZ, self.timbre_db) > SILENT_DB)
        )

    @classmethod
    def from_bytes(cls, stored: bytes) -> "Signature":
        values = np.frombuffer(stored, "<f2").astype(np.float32)
        return cls(*np.split(values, [len(SIGNATURE_HZ), len(SIGNATURE_HZ) + len(BAND_HZ)]))

    def to_bytes(self) -> bytes:
        return np.concatenate([self.lines_db, self.timbre_db, self.audibility]).astype("<f2").tobytes()
