"""Decoding a compressed file once, although its channels are read one after another."""

import threading
from collections.abc import Callable
from dataclasses import dataclass, field

import numpy as np

MOST_KEPT_BYTES = 1 << 27  # for one file: twelve minutes of 16-bit stereo at 44.1 kHz


@dataclass(eq=False)
class _Page:
    size_bytes: int
    unread: set[int]  # the channels that have yet to ask for it
    frames: np.ndarray | None = None
    decoding: threading.Lock = field(default_factory=threading.Lock)


class SharedPages:
    """Keeps the frames that were decoded for one channel until the others have asked for the same span.

    Nothing is kept before a second channel is asked for, so that work on a single one costs no memory.
    """

    def __init__(
        self,
        decode_all: Callable[[int, int], np.ndarray],
        decode_channel: Callable[[int, int, int], np.ndarray],
        channel_count: int,
        sample_bytes: int,
    ) -> None:
        """`decode_all(start, stop)` gives (frames, channels), and `decode_channel(index, start, stop)` (frames,)."""
        self._decode_all, self._decode_channel = decode_all, decode_channel
        self._channel_count, self._frame_bytes = channel_count, channel_count * sample_bytes
        self._channels_in_use: set[int] = set()
        self._pages: dict[tuple[int, int], _Page] = {}  # by span, the oldest first
        self._kept_bytes = 0
        self._lock = threading.Lock()

    def read_channel(self, index: int, start: int, stop: int) -> np.ndarray:
        page = self._claim(index, start, stop)
        if page is None:
            return self._decode_channel(index, start, stop)
        with page.decoding:  # a thread that wants the same span waits for it, and other spans go on
            if page.frames is None:
                page.frames = self._decode_all(start, stop)
        return page.frames[:, index].copy()

    def _claim(self, index: int, start: int, stop: int) -> _Page | None:
        """The span's page, which may be yet to decode; or None if the span is not worth keeping."""
        span, size_bytes = (start, stop), (stop - start) * self._frame_bytes
        with self._lock:
            self._channels_in_use.add(index)
            if len(self._channels_in_use) == 1 or size_bytes > MOST_KEPT_BYTES:
                return None
            if span not in self._pages:
                while self._kept_bytes + size_bytes > MOST_KEPT_BYTES:
                    self._drop(next(iter(self._pages)))
                self._pages[span] = _Page(size_bytes, set(range(self._channel_count)))
                self._kept_bytes += size_bytes
            page = self._pages[span]
            page.unread.discard(index)
            if not page.unread:
                self._drop(span)
            return page

    def _drop(self, span: tuple[int, int]) -> None:
        self._kept_bytes -= self._pages.pop(span).size_bytes
