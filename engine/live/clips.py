"""Some seconds of a live signal, as a file that opens with the same channels; or some rows of a log."""

import io
from dataclasses import dataclass
from datetime import datetime
from pathlib import Path

import numpy as np

from engine.core.files import replacing
from engine.live.recorder import stamped, write_wav
from engine.live.sources import SignalSource, numbered_channels
from engine.live.updates import Excerpt


@dataclass(frozen=True, eq=False)
class Clip:
    """It is a WAV file, which any program plays, unless that would lose its channels' names or units."""

    samples: np.ndarray  # (frames, channels)
    sample_rate_hz: float
    channels: tuple[str, ...]
    units: tuple[str, ...]  # empty where it is not known
    started_at: datetime

    @classmethod
    def of(cls, source: SignalSource, samples: np.ndarray, started_at: datetime) -> "Clip":
        units = tuple(source.units.get(position, "") for position in range(len(source.channels)))
        return cls(samples, source.sample_rate_hz, source.channels, units, started_at)

    @property
    def duration_s(self) -> float:
        return len(self.samples) / self.sample_rate_hz

    @property
    def _suits_wav(self) -> bool:
        return self.channels == numbered_channels(len(self.channels)) and not any(self.units)

    def name_in_file(self, position: int) -> str:
        """Of a channel. HDF5 takes a slash for a folder, and its reader a dot."""
        return self.channels[position].replace("/", "_").replace(".", "_") or str(position + 1)

    def path_in(self, folder: Path, suffix: str = "") -> Path:
        return stamped(folder, suffix).with_suffix(".wav" if self._suits_wav else ".h5")

    def write(self, path: Path) -> None:
        """Raises `InputError` if the disk fails."""
        if self._suits_wav:
            write_wav(path, self.samples, self.sample_rate_hz)
            return
        import h5py

        image = io.BytesIO()  # HDF5 does not recover from a disk that fills under it
        with h5py.File(image, "w", track_order=True) as file:
            file.attrs.update(
                sample_rate_hz=float(self.sample_rate_hz), start_time=self.started_at.isoformat()
            )
            for position, unit in enumerate(self.units):
                channel = file.create_dataset(self.name_in_file(position), data=self.samples[:, position])
                channel.attrs.update({"units": unit} if unit else {})
        with replacing(path) as temporary:
            temporary.write_bytes(image.getbuffer())


def path_for_rows(folder: Path) -> Path:
    return stamped(folder, "_alarm").with_suffix(".csv")


def write_rows(excerpt: Excerpt, path: Path) -> None:
    """The clip of an alarm on a log. The rows are copied, because the log will be rotated away."""
    with replacing(path) as temporary:
        temporary.write_bytes(excerpt.text)
