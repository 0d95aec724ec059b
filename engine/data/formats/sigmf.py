"""SigMF recordings and archives, read in pages. Fixed-point samples have full scale 1.0.

The samples are found here, because the library's reader takes the headers between captures for samples, and
keeps only the last recording of an archive.
"""

import json
import tarfile
from contextlib import suppress
from dataclasses import dataclass
from datetime import datetime
from pathlib import Path, PurePosixPath
from typing import NotRequired, TypedDict

from sigmf import sigmffile

from engine.core.files import SIGMF_METADATA, SIGMF_SAMPLES
from engine.data import limits
from engine.data.formats.raw_samples import Block, FrameLayout, RawSamples
from engine.data.formats.reader import Contents
from engine.data.formats.stated_numbers import single_number
from engine.data.names import distinct_names
from engine.data.options import ImportOptions
from engine.data.signal import Clock, Signal, joined_by_clock
from engine.data.timebase import stated_start
from engine.errors import InputError
from engine.messages import Message

_Global = TypedDict(
    "_Global",
    {
        "core:datatype": str,
        "core:sample_rate": float,
        "core:num_channels": int,
        "core:dataset": str,
        "core:offset": int,
        "core:trailing_bytes": int,
    },
    total=False,
)
_Segment = TypedDict(  # a capture or an annotation
    "_Segment",
    {
        "core:sample_start": int,
        "core:sample_count": int,
        "core:header_bytes": int,
        "core:datetime": str,
        "core:frequency": float,
    },
    total=False,
)
_Metadata = TypedDict(
    "_Metadata",
    {"global": _Global, "captures": NotRequired[list[_Segment]], "annotations": NotRequired[list[_Segment]]},
)


@dataclass(frozen=True)
class _Dataset:
    """One recording's metadata, and the bytes that it describes."""

    name: str
    metadata: _Metadata
    path: Path
    offset: int
    size_bytes: int  # as many as are there

    @property
    def captures(self) -> list[_Segment]:
        return self.metadata.get("captures", [])

    @property
    def centres_hz(self) -> list[float]:
        """The different ones that its captures state, in their order."""
        stated = (single_number(capture.get("core:frequency")) for capture in self.captures)
        return list(dict.fromkeys(centre_hz for centre_hz in stated if centre_hz is not None))

    def first_frame_of(self, segment: _Segment) -> int:
        """Where a recording is split over files, writers count from the first file's start or from this one's."""
        earlier_frames = self.metadata["global"].get("core:offset", 0)
        if self.captures and self.captures[0].get("core:sample_start", 0) < earlier_frames:
            earlier_frames = 0
        return segment.get("core:sample_start", 0) - earlier_frames


def read(path: Path, options: ImportOptions) -> Contents:
    datasets, is_cut_off = _in_archive(path) if path.suffix.lower() == ".sigmf" else ([_in_pair(path)], False)
    names = distinct_names([dataset.name for dataset in datasets]) if len(datasets) > 1 else [""]
    signals: list[Signal] = []
    notes: list[str] = []
    if len(datasets) > 1:
        notes.append(
            Message(
                "The archive holds {count} recordings; each channel is named after its own.", count=len(names)
            )
        )
    for name, dataset in zip(names, datasets, strict=True):
        samples, is_whole = _find_samples(dataset)
        is_cut_off |= not is_whole
        count = samples.layout.channel_count
        channel_names = [f"{name} {index + 1}".strip() if count > 1 else name for index in range(count)]
        signals.append(samples.as_signal(channel_names, _clock(dataset), *dataset.centres_hz[:1]))
    if any(len(dataset.centres_hz) > 1 for dataset in datasets):
        notes.append(Message("The captures have different centre frequencies. The first is used for all."))
    if (captures := max(len(dataset.captures) for dataset in datasets)) > 1:
        notes.append(
            Message(
                "The recording has {captures} captures; there may be gaps between them.", captures=captures
            )
        )
    if is_cut_off:
        notes.append(Message("The samples end before their metadata says, as when a recording is cut off."))
    return Contents(joined_by_clock(signals), tuple(notes))


def _in_pair(path: Path) -> _Dataset:
    """From either of a recording's two files."""
    metadata_path = path if path.suffix.lower() == SIGMF_METADATA else path.with_suffix(SIGMF_METADATA)
    if not metadata_path.exists():
        raise InputError(Message("The .sigmf-meta file that describes these samples is missing."), path)
    limits.LOADED_BYTES.enforce(metadata_path.stat().st_size, path)
    metadata: _Metadata = json.loads(metadata_path.read_bytes())
    named = metadata["global"].get("core:dataset")
    samples = path.parent / named if named else path.with_suffix(SIGMF_SAMPLES)
    if not samples.is_file():
        if named:
            raise InputError(
                Message("The file '{name}' that holds the samples is missing.", name=named), path
            )
        raise InputError(Message("The .sigmf-data file that holds the samples is missing."), path)
    return _Dataset(path.stem, metadata, samples, 0, samples.stat().st_size)


def _in_archive(path: Path) -> tuple[list[_Dataset], bool]:
    """The recordings in the archive's order, and whether the archive is cut off."""
    archive_bytes = path.stat().st_size
    members: dict[PurePosixPath, tarfile.TarInfo] = {}
    datasets = []
    with tarfile.open(path, "r:") as archive, path.open("rb") as file:
        with suppress(tarfile.ReadError):  # what stands before a cut is still read
            for member in archive:
                if member.isfile() and not PurePosixPath(member.name).name.startswith(
                    "._"
                ):  # macOS adds those
                    members[PurePosixPath(member.name)] = member
        is_cut_off = archive.offset >= archive_bytes  # a whole archive has blocks of zeros after its members
        for name, member in members.items():
            if name.suffix != SIGMF_METADATA or member.offset_data + member.size > archive_bytes:
                continue
            limits.LOADED_BYTES.enforce(member.size, path)
            file.seek(member.offset_data)
            metadata: _Metadata = json.loads(file.read(member.size))
            named = name.parent / metadata["global"].get("core:dataset", "")
            if samples := members.get(named) or members.get(name.with_suffix(SIGMF_SAMPLES)):
                size_bytes = min(samples.size, archive_bytes - samples.offset_data)
                datasets.append(_Dataset(name.stem, metadata, path, samples.offset_data, size_bytes))
    if not datasets:
        reason = Message("The archive holds no recording with both metadata and samples; it may be cut off.")
        raise InputError(reason, path)
    return datasets, is_cut_off


def _find_samples(dataset: _Dataset) -> tuple[RawSamples, bool]:
    """The samples, clear of each capture's header and of any trailer, and whether all of them are there."""
    about = dataset.metadata["global"]
    sample_type = sigmffile.dtype_info(about.get("core:datatype"))
    layout = FrameLayout(
        sample_type["component_dtype"], sample_type["is_complex"], about.get("core:num_channels", 1)
    )
    limits.CHANNELS.enforce(layout.channel_count, dataset.path)
    end = dataset.offset + dataset.size_bytes - about.get("core:trailing_bytes", 0)
    blocks = [Block(0, dataset.offset)]
    for capture in dataset.captures:
        if header_bytes := capture.get("core:header_bytes", 0):
            first_frame = dataset.first_frame_of(capture)
            if first_frame < blocks[-1].first_frame or header_bytes < 0:
                raise ValueError("its captures are out of order")
            header_offset = blocks[-1].offset + (first_frame - blocks[-1].first_frame) * layout.frame_bytes
            if header_offset >= end:
                break
            blocks.append(Block(first_frame, header_offset + header_bytes))
    last_frames, spare_bytes = divmod(max(0, end - blocks[-1].offset), layout.frame_bytes)
    frames = blocks[-1].first_frame + last_frames
    is_whole = not spare_bytes and frames >= _frames_described(dataset)
    return RawSamples(dataset.path, layout, blocks, frames), is_whole


def _frames_described(dataset: _Dataset) -> int:
    """How far the captures and the annotations reach. The metadata states no length."""
    segments = (*dataset.captures, *dataset.metadata.get("annotations", []))
    ends = (dataset.first_frame_of(segment) + segment.get("core:sample_count", 0) for segment in segments)
    return max(ends, default=0)


def _clock(dataset: _Dataset) -> Clock:
    rate_hz = dataset.metadata["global"].get("core:sample_rate")
    return Clock(rate_hz, _started_at(dataset, rate_hz))


def _started_at(dataset: _Dataset, rate_hz: float | None) -> datetime | None:
    """The time of the first capture, less that of any samples before it."""
    match dataset.captures:
        case [{"core:datetime": str(time)}, *_]:
            frames_before = dataset.first_frame_of(dataset.captures[0])
            if rate_hz:
                return stated_start(time, -frames_before / rate_hz)
            return None if frames_before else stated_start(time)
    return None
