"""Which spans of a live signal the instrument looks at, and how often."""

from collections.abc import Iterator
from dataclasses import dataclass
from itertools import count

from engine.live.sources import SignalSource
from engine.pipelines.recordings.spans import SHORTEST_PIECE_FRAMES, span_count

FIRST_ANSWER_S = 1.8  # of signal, so that with the time to judge it the answer is there in two seconds
HOP_S = 2.5  # between answers, if the budget allows it
# So many samples may be observed in a second, which takes about a third of one core.
SAMPLES_A_SECOND = 3_000_000
MOST_SAMPLES = 1 << 26  # in a span of all channels: 256 MB


@dataclass(frozen=True)
class SpanPlan:
    """In frames. They are fractional, so that a file's last span ends where the file does."""

    length: float
    hop: float  # it divides the length, so no sample goes unjudged, and a file's own spans are among these
    first: float  # the length of the first span

    @classmethod
    def of(cls, source: SignalSource, wanted_frames: int) -> "SpanPlan":
        """A file that is read at once is cut just as `assess` cuts it. Any other signal has rolling spans."""
        rate_hz, channels = source.sample_rate_hz, len(source.channels) + source.shares_time_with
        length = source.frames / span_count(source.frames, wanted_frames) if source.frames else wanted_frames
        if source.is_read_at_once:
            return cls(length, length, length)
        length = min(length, MOST_SAMPLES // channels)
        hop_s = max(HOP_S, channels * length / SAMPLES_A_SECOND)
        hops = max(1, round(length / (hop_s * rate_hz)))
        return cls(length, length / hops, min(length, max(FIRST_ANSWER_S * rate_hz, SHORTEST_PIECE_FRAMES)))

    def spans(self, origin: int) -> Iterator[range]:
        """The frames of each span, without end, for a signal that begins at `origin`."""
        yield range(origin, origin + round(self.first))
        for hops in count(1):
            stop = hops * self.hop
            if stop >= min(self.first + self.hop / 2, self.length) - 1 and stop > self.first + 1:
                yield range(origin + max(0, round(stop - self.length)), origin + round(stop))
