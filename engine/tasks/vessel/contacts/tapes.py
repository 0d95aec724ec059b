"""Files that follow one another, as one recording."""

from bisect import bisect_right
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, replace
from datetime import datetime, timedelta
from functools import cached_property
from itertools import accumulate, pairwise

import numpy as np

from engine.data.examples import Example, Excerpt
from engine.figures.calendar import position_of
from engine.pipelines.recordings.trends import STAMP, asset_name_of, stated_time

LONGEST_GAP_S = 10.0  # a recorder may take so long to begin its next file
LONGEST_OVERLAP_S = 2.0  # a time in a file's name is rounded


@dataclass(frozen=True, eq=False)
class Piece:
    """One channel of one file."""

    example: Example
    signal: Excerpt

    @cached_property
    def clock(self) -> datetime | None:
        """When the file began, if that is stated."""
        return stated_time(self.example, self.signal.started_at)

    @property
    def frames(self) -> int:
        return self.signal.stop - self.signal.start

    @property
    def begins_at_s(self) -> float:
        """On a calendar's axis; 0 if it has no clock."""
        return position_of(self.clock + timedelta(seconds=self.signal.start_s)) if self.clock else 0.0

    @property
    def hydrophone(self) -> tuple[object, ...]:
        """Equal for the pieces from one hydrophone. Files without a time, or with a label, may be from anywhere."""
        example = self.example
        if self.clock is None or (example.label and not example.asset):
            return example, self.signal.channel.name
        folder = None if example.asset else example.path.absolute().parent
        return asset_name_of(example), folder, self.signal.channel.name, self.signal.sample_rate_hz


@dataclass(frozen=True, eq=False)
class Tape:
    """Pieces end to end. Its own time counts their samples, and leaves out any gaps between them."""

    pieces: tuple[Piece, ...]

    @property
    def sample_rate_hz(self) -> float:
        return self.pieces[0].signal.sample_rate_hz

    @cached_property
    def _starts(self) -> list[int]:
        return [0, *accumulate(piece.frames for piece in self.pieces)]

    @property
    def frames(self) -> int:
        return self._starts[-1]

    def read(self, start: int, stop: int) -> np.ndarray:
        """What a file lacks of what its header promises is blank."""
        parts = []
        while start < min(stop, self.frames):
            index = bisect_right(self._starts, start) - 1
            signal, count = self.pieces[index].signal, min(stop, self._starts[index + 1]) - start
            first = signal.start + start - self._starts[index]
            samples = signal.channel.read(first, first + count)
            parts.append(samples)
            if len(samples) < count:
                parts.append(np.full(count - len(samples), np.nan, np.float32))
            start += count
        return parts[0] if len(parts) == 1 else np.concatenate(parts)

    def place_of(self, frame: int) -> tuple[Piece, float]:
        """The piece that holds this frame, and the time there, in seconds from the start of its file."""
        index = min(bisect_right(self._starts, frame), len(self.pieces)) - 1
        piece = self.pieces[index]
        return piece, piece.signal.start_s + (frame - self._starts[index]) / self.sample_rate_hz

    def seconds_in(self, piece: Piece, frame: int) -> float:
        """The time of a frame from the start of this piece's file. It may lie beyond that file's end."""
        holder, time_s = self.place_of(frame)
        if holder is piece:
            return time_s
        return time_s - holder.signal.start_s + holder.begins_at_s - piece.begins_at_s + piece.signal.start_s

    def excerpt(self, start: int, stop: int) -> Example:
        """As much of these frames as lies in one file: that which holds their middle."""
        piece, _ = self.place_of((start + stop) // 2)
        signal = piece.signal
        return replace(
            piece.example.edited(channel=signal.channel.name),
            start_s=round(max(signal.start_s, self.seconds_in(piece, start)), 3),
            end_s=round(min(signal.end_s, self.seconds_in(piece, stop)), 3),
        )


def tapes_by_hydrophone(pieces: Iterable[Piece]) -> list[list[Tape]]:
    """For each hydrophone, its tapes in order of time."""
    by_hydrophone = _grouped(pieces, lambda piece: piece.hydrophone)
    in_order = (sorted(each, key=lambda piece: piece.begins_at_s) for each in by_hydrophone)
    return [_joined(of_one) for each in in_order for of_one in _by_recorder(each)]


def _by_recorder(pieces: list[Piece]) -> list[list[Piece]]:
    """A folder may hold the files of several recorders, which their names tell apart."""
    by_name = _grouped(pieces, lambda piece: STAMP.sub("", piece.example.path.name))
    run_together = any(_gap_s(earlier, later) < -LONGEST_OVERLAP_S for earlier, later in pairwise(pieces))
    names_recur = len(by_name) < len(pieces)  # they do not where a recorder numbers its files
    if run_together and names_recur:
        return by_name
    following = (pair for pair in pairwise(pieces) if _follows(*pair))
    if all(_letters_of(earlier) == _letters_of(later) for earlier, later in following):
        return _grouped(pieces, _letters_of)
    return [pieces]


def _letters_of(piece: Piece) -> str:
    """Those of its file's name. An asset is one hydrophone, whatever its files are called."""
    return "" if piece.example.asset else "".join(filter(str.isalpha, piece.example.path.stem))


def _grouped(pieces: Iterable[Piece], key_of: Callable[[Piece], object]) -> list[list[Piece]]:
    groups: dict[object, list[Piece]] = {}
    for piece in pieces:
        groups.setdefault(key_of(piece), []).append(piece)
    return list(groups.values())


def _follows(earlier: Piece, later: Piece) -> bool:
    return -LONGEST_OVERLAP_S <= _gap_s(earlier, later) <= LONGEST_GAP_S


def _gap_s(earlier: Piece, later: Piece) -> float:
    return later.begins_at_s - earlier.begins_at_s - earlier.frames / earlier.signal.sample_rate_hz


def _joined(pieces: Sequence[Piece]) -> list[Tape]:
    runs: list[list[Piece]] = []
    for piece in pieces:
        if runs and _follows(runs[-1][-1], piece):
            runs[-1].append(piece)
        else:
            runs.append([piece])
    return [Tape(tuple(run)) for run in runs]
