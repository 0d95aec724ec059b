"""WAV in all its flavours, FLAC, MP3 and whatever else libsndfile reads. PCM has full scale 1.0."""

import io
import re
from bisect import bisect_left
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from functools import partial
from pathlib import Path

import numpy as np
import soundfile

from engine.data.formats.mp3_layout import UnboundedMp3, read_index
from engine.data.formats.ogg_layout import read_ending
from engine.data.formats.reader import Contents
from engine.data.formats.reopening import ReopeningFile
from engine.data.formats.shared_pages import SharedPages
from engine.data.formats.sound_pages import (
    ALL_CHANNELS,
    MP3_PADDING_FRAMES,
    PAGE_SAMPLES,
    ExactPager,
    Pager,
    Sound,
    StreamPager,
    open_by_name,
)
from engine.data.formats.wav_layout import CHUNK_HEADER_BYTES, WavLayout, read_layout, samples_end_at
from engine.data.options import ImportOptions
from engine.data.signal import Clock, Scale, Signal, StoredChannel
from engine.messages import Message

WAV_FORMATS = ("WAV", "WAVEX", "RF64")
RAW_SUBTYPES = ("PCM_U8", "PCM_16", "PCM_24", "PCM_32", "FLOAT", "DOUBLE", "ULAW", "ALAW")
EXACT_SUBTYPES = (*RAW_SUBTYPES, "PCM_S8")  # FLAC's are among them
UNKNOWN_FRAMES = 2**63 - 1  # libsndfile's length for a file that states none
MP3_CLOSING_TAG_BYTES = 128  # ID3v1
MP3_RESYNC_BYTES = 1024  # the decoder finds the sound again after less damage than this
# How libsndfile's log reports a file, or its chunk of samples, whose size is not the declared one.
_WRONG_SIZE = re.compile(
    r"(?im)^ *(?:FORM|SSND|RIF[FX]|Riff size|data|Data Size) *: (\d+) \(should be (\d+)\)"
)

CUT_OFF = Message("The file is shorter than its header says, as when a recording is cut off.")
ENDS_ABRUPTLY = Message("The sound breaks off before its proper end, as when a recording is cut off.")
UNFINISHED = Message("The header is unfinished or too short for the file. All of the samples are read.")
CHAINED = Message("The file holds several streams, one after another. Only the first is read.")


@dataclass(frozen=True)
class _Samples:
    """What a file really holds, whatever its header says."""

    pager: Pager
    frames: int
    note: Message | None = None
    clock: Clock | None = None  # where the file says more than its header's rate
    stated_pairs: str = ""


def read(path: Path, options: ImportOptions) -> Contents:
    with _opened(path) as header:
        samples = _find_samples(path, header)
    read_all = partial(samples.pager.read, ALL_CHANNELS)
    read_channel: Callable[[int, int, int], np.ndarray] = samples.pager.read
    if header.format == "FLAC" or header.subtype not in EXACT_SUBTYPES:  # all channels are decoded at once
        read_channel = SharedPages(
            read_all, samples.pager.read, header.channels, header.stored_type.itemsize
        ).read_channel
    scale = _full_scale(header.stored_type)
    channels = tuple(
        StoredChannel("", partial(read_channel, index), scale=scale) for index in range(header.channels)
    )
    clock = samples.clock or Clock(header.samplerate)
    signal = Signal(channels, samples.frames, clock, read_all_stored=read_all)
    return Contents((signal,), (samples.note,) if samples.note else (), stated_pairs=samples.stated_pairs)


def _opened(path: Path) -> Sound:
    """What its header says stays at hand once it is closed."""
    try:
        return open_by_name(path)
    except soundfile.LibsndfileError as error:
        raise ValueError(error.error_string) from None  # without the path, which the message has already


def _full_scale(stored_type: np.dtype) -> Scale | None:
    """From whole numbers to the range -1 to 1."""
    return Scale(-1 / np.iinfo(stored_type).min, single_precision=True) if stored_type.kind == "i" else None


def _find_samples(path: Path, header: Sound) -> _Samples:
    if header.format in WAV_FORMATS and header.subtype in RAW_SUBTYPES:
        return _wav_samples(path, header)
    if header.format == "FLAC":
        return _flac_samples(path, header)
    if header.format == "MP3":
        return _mp3_samples(path, header)
    if header.format == "OGG":
        return _ogg_samples(path, header)
    return _other_samples(path, header)


def _wav_samples(path: Path, header: Sound) -> _Samples:
    layout = read_layout(path, is_rf64=header.format == "RF64")
    note = _note_on_wrong_size(path, layout)
    clock = Clock(layout.rate_hz(header.samplerate), layout.started_at)
    if note is None:
        return _Samples(
            ExactPager(path, partial(open_by_name, path)), header.frames, None, clock, layout.stated_pairs
        )
    open_sound = partial(_open_without_header, path, layout, header)
    with open_sound() as sound:
        return _Samples(ExactPager(path, open_sound), sound.frames, note, clock, layout.stated_pairs)


def _flac_samples(path: Path, header: Sound) -> _Samples:
    """An encoder that wrote to a pipe, or was stopped, has stated no length."""
    pager = ExactPager(path, partial(open_by_name, path))
    if header.frames == UNKNOWN_FRAMES:
        frames, ends_cleanly = _count_by_decoding(path)
        return _Samples(pager, frames, None if ends_cleanly else ENDS_ABRUPTLY)
    with suppress(soundfile.LibsndfileError):
        header.seek(header.frames - 1)  # fails unless the last frame can be decoded
        return _Samples(pager, header.frames)
    frames, _ = _count_by_decoding(path)
    return _Samples(pager, frames, CUT_OFF if frames < header.frames else None)


def _mp3_samples(path: Path, header: Sound) -> _Samples:
    """The length in the index holds if the file is of the size that the index states."""
    index, size_bytes = read_index(path), path.stat().st_size
    file: ReopeningFile
    if index and index.declared_end and 0 <= size_bytes - index.declared_end <= MP3_CLOSING_TAG_BYTES:
        return _Samples(StreamPager(path, ReopeningFile(path)), header.frames)
    file = UnboundedMp3(path, index)
    frames, end = _count_by_seeking(file)
    if index is None:
        unread = size_bytes - end
        note = Message(
            "The last {unread:,} bytes are damaged or hold no sound, and are not read.", unread=unread
        )
        return _Samples(StreamPager(path, file), frames, note if unread > MP3_RESYNC_BYTES else None)
    if frames > header.frames + MP3_PADDING_FRAMES:
        return _Samples(StreamPager(path, file), frames, UNFINISHED)
    file = ReopeningFile(path)
    frames, _ = _count_by_seeking(file)
    return _Samples(StreamPager(path, file), frames, CUT_OFF if frames < header.frames else None)


def _ogg_samples(path: Path, header: Sound) -> _Samples:
    ending = read_ending(path)
    frames = _count_by_decoding(path)[0] if header.frames == UNKNOWN_FRAMES else header.frames
    # libsndfile misplaces a seek into the last page, whose count of frames leaves out the encoder's padding.
    last_safe_seek = 0 if ending.last_page_frames is None else frames - ending.last_page_frames
    note = CHAINED if ending.is_chained else ENDS_ABRUPTLY if ending.is_cut_off else None
    return _Samples(StreamPager(path, ReopeningFile(path), last_safe_seek), frames, note)


def _other_samples(path: Path, header: Sound) -> _Samples:
    """AIFF, Wave64, compressed WAV and the rest. libsndfile fits their length to the file, and only logs that."""
    sizes = _WRONG_SIZE.findall(header.extra_info)
    # Some writers count a chunk's header in its size.
    is_cut_off = any(int(declared) > int(present) + CHUNK_HEADER_BYTES for declared, present in sizes)
    pager: Pager
    if header.subtype in EXACT_SUBTYPES:
        pager = ExactPager(path, partial(open_by_name, path))
    else:
        pager = StreamPager(path, ReopeningFile(path))
    return _Samples(pager, header.frames, CUT_OFF if is_cut_off else None)


def _has_frame(sound: Sound, frame: int) -> bool:
    try:
        sound.seek(frame)
        return len(sound.read(1, np.float32)) == 1
    except soundfile.LibsndfileError:
        return False


def _count_by_seeking(file: ReopeningFile) -> tuple[int, int]:
    """An MP3's frames, and the byte at which they end. A seek walks over them without decoding them."""
    with file.opened():
        file.seek(0)
        with Sound(file) as sound:
            frames = bisect_left(range(sound.frames), True, key=lambda frame: not _has_frame(sound, frame))
            _has_frame(sound, max(0, frames - 1))  # leaves the file after the last frame
            return frames, file.tell()


def _count_by_decoding(path: Path) -> tuple[int, bool]:
    """The frames that can be decoded, and whether the decoder then met a proper end."""
    with open_by_name(path) as sound:
        page = np.empty((max(1, PAGE_SAMPLES // sound.channels), sound.channels), np.float32)
        frames = 0
        try:
            while count := len(sound.read(out=page)):
                frames += count
        except soundfile.LibsndfileError:
            return sound.tell(), False
        return frames, True


def _note_on_wrong_size(path: Path, layout: WavLayout) -> Message | None:
    declared_end = layout.samples_offset + layout.declared_bytes
    if declared_end > path.stat().st_size:
        return CUT_OFF
    if not samples_end_at(path, declared_end):
        return UNFINISHED
    return None


@contextmanager
def _open_without_header(path: Path, layout: WavLayout, header: Sound) -> Iterator[Sound]:
    """All the samples up to the file's end, however many the header declares."""
    endian = "BIG" if layout.is_big_endian else "LITTLE"
    with (
        _Tail(path, layout.samples_offset) as file,
        Sound(file, "r", header.samplerate, header.channels, header.subtype, endian, "RAW") as sound,
    ):
        yield sound


class _Tail(io.FileIO):
    """A file without its first `offset` bytes."""

    def __init__(self, path: Path, offset: int) -> None:
        super().__init__(path)
        self._offset = offset
        self.seek(0)

    def seek(self, position: int, whence: int = io.SEEK_SET) -> int:
        if whence == io.SEEK_SET:
            position += self._offset
        return super().seek(position, whence) - self._offset

    def tell(self) -> int:
        return super().tell() - self._offset
