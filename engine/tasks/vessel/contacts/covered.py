"""A stretch of sound, known by its content, so that the log finds it again wherever its file has moved."""

from dataclasses import dataclass


def overlap(one: tuple[float, float], other: tuple[float, float]) -> float:
    """The length that two spans share, each given by its start and end. It is 0 if they lie apart."""
    return max(0, min(one[1], other[1]) - max(one[0], other[0]))


@dataclass(frozen=True)
class Covered:
    source: str  # one channel of one file's content, or one live contact
    start_s: float
    end_s: float

    def shared_s(self, other: "Covered") -> float:
        if self.source != other.source:
            return 0.0
        return overlap((self.start_s, self.end_s), (other.start_s, other.end_s))


def source_of(digest: str, channel: str) -> str:
    """The `digest` is that of the file."""
    return f"{digest} {channel}"
