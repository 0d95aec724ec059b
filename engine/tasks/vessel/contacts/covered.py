"""A stretch of sound, known by its content, so that the log finds it again wherever its file has moved."""

from dataclasses import dataclass


@dataclass(frozen=True)
class Covered:
    source: str  # one channel of one file's content, or one live contact
    start_s: float
    end_s: float

    def shared_s(self, other: "Covered") -> float:
        if self.source != other.source:
            return 0.0
        return max(0.0, min(self.end_s, other.end_s) - max(self.start_s, other.start_s))


def source_of(digest: str, channel: str) -> str:
    """The `digest` is that of the file."""
    return f"{digest} {channel}"
