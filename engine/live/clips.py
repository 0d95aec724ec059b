"""Some seconds of a live signal, as a file that opens with the same channels; or some rows of a log."""

import io
from dataclasses import dataclass
from datetime import datetime
from pathlib import Path

import numpy as np

from engine.condition.instrument import Span
from engine.core.files import replacing
from engine.data.formats.arrays import PAIRS_ENTRY
from engine.data.quadrature import (
    COMPLEX_NAME,
    PART_NAMES,
    Pair,
    as_columns,
    pair_at,
    pairs_as_text,
    pairs_of_columns,
)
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
    pairs: tuple[Pair, ...] = ()  # the channels that are I and Q

    @classmethod
    def of(cls, source: SignalSource, samples: np.ndarray, started_at: datetime) -> "Clip":
        units = tuple(source.units.get(position, "") for position in range(len(source.channels)))
        return cls(samples, source.sample_rate_hz, source.channels, units, started_at, source.pairs)

    @classmethod
    def of_span(cls, span: Span, name: str | None, unit: str, started_at: datetime) -> "Clip":
        """Of one signal and its references. The file has it under that `name`, or with None as its first."""
        is_complex, references = np.iscomplexobj(span.samples), span.references
        own_names = PART_NAMES if is_complex else (name or "1",)
        return cls(
            np.column_stack([as_columns(span.samples), *(each.samples for each in references)]),
            span.sample_rate_hz,
            (*own_names, *(each.name for each in references)),
            (*(unit for _ in own_names), *(each.unit for each in references)),
            started_at,
            pairs_of_columns(is_complex, span.centre_hz, name or COMPLEX_NAME),
        )

    @property
    def duration_s(self) -> float:
        return len(self.samples) / self.sample_rate_hz

    @property
    def _suits_wav(self) -> bool:
        return self.channels == numbered_channels(len(self.channels)) and not any(self.units)

    def name_in_file(self, position: int) -> str:
        """Of a channel. HDF5 takes a slash for a folder, and its reader a dot."""
        if pair := pair_at(position, len(self.channels), self.pairs):
            return pair.name
        return self.channels[position].replace("/", "_").replace(".", "_") or str(position + 1)

    def path_in(self, folder: Path, suffix: str = "") -> Path:
        return stamped(folder, suffix).with_suffix(".wav" if self._suits_wav else ".h5")

    def write(self, path: Path) -> None:
        """Raises `InputError` if the disk fails."""
        if self._suits_wav:
            write_wav(path, self.samples, self.sample_rate_hz, self.pairs)
            return
        import h5py

        image = io.BytesIO()  # HDF5 does not recover from a disk that fills under it
        with h5py.File(image, "w", track_order=True) as file:
            file.attrs.update(
                sample_rate_hz=float(self.sample_rate_hz), start_time=self.started_at.isoformat()
            )
            if self.pairs:
                names = [self.name_in_file(position) for position in range(len(self.channels))]
                file.attrs[PAIRS_ENTRY] = pairs_as_text(self.pairs, names)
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
