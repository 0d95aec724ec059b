"""The one path from samples to features. Files and live input push their blocks through it alike."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from itertools import chain

import numpy as np

from engine.core.formatting import number_text
from engine.core.settings import Settings
from engine.data.examples import Example, Excerpt
from engine.errors import InputError
from engine.messages import Message
from engine.model.interfaces import Extractor, FrontEnd
from engine.progress import Progress

BATCH_SAMPLES = 1 << 19  # windows go to the extractor in batches that stay in the processor's cache
LONGEST_WINDOW = 1 << 25  # samples; a longer one would take too much memory
RATE_TOLERANCE = 1e-6  # relative; a rate that is worked out from time stamps is not exact
DITHER = 2.0**-14  # one step either way of 16-bit PCM
DITHER_LEVELS = 3  # those steps, and zero
LARGEST_SWING = 1e15  # beyond this, squares summed over a window could overflow float32
SEGMENTS = 8  # of a window, each of which is checked for being flat
MOST_SAMPLED_EXAMPLES = 200  # for a picture; more would take long to read, and add nothing


@dataclass(frozen=True, eq=False)
class Windows:
    """Consecutive windows of one channel, as features."""

    spans_s: np.ndarray  # (windows, 2)
    with_signal: np.ndarray  # a mask of the windows that have a signal
    features: np.ndarray  # a row for each of those

    @classmethod
    def joined(cls, batches: Sequence["Windows"]) -> "Windows":
        """The batches, end to end."""
        features = [batch.features for batch in batches if len(batch.features)]
        return cls(
            np.concatenate([np.empty((0, 2)), *(batch.spans_s for batch in batches)]),
            np.concatenate([np.empty(0, bool), *(batch.with_signal for batch in batches)]),
            np.concatenate(features) if features else np.empty((0, 0), np.float32),
        )


class WindowStream:
    """Cuts pushed blocks into windows at the signal's own rate. The blocks' sizes make no difference."""

    def __init__(
        self,
        front_end: FrontEnd,
        sample_rate_hz: float,
        context: Settings,
        start_s: float = 0.0,
        extractor: Extractor | None = None,
    ) -> None:
        """`start_s` is the time of the first sample. `extractor` stands in for a fresh one of the front end's."""
        if sample_rate_hz < 2 * front_end.band_hz * (1 - RATE_TOLERANCE):
            raise InputError(
                Message(
                    "The sample rate, {rate} Hz, is too low: the model listens up to {band} Hz and needs twice "
                    "that rate or more.",
                    rate=number_text(sample_rate_hz),
                    band=number_text(front_end.band_hz),
                )
            )
        self.length = round(front_end.window_s * sample_rate_hz)  # of a window, in samples
        if self.length > LONGEST_WINDOW:
            raise InputError(
                Message(
                    "The sample rate, {rate} Hz, is too high for this model.",
                    rate=number_text(sample_rate_hz),
                )
            )
        self._hop = max(1.0, front_end.hop_s * sample_rate_hz)
        self._extract = extractor or front_end.extractor(sample_rate_hz, context)
        self._rate_hz, self._start_s = sample_rate_hz, start_s
        self._keeps_offset = front_end.keeps_offset
        self._pending = np.empty(0, np.float32)
        self._position = 0  # of the first pending sample
        self._count = 0  # windows so far

    def push(self, block: np.ndarray) -> list[Windows]:
        """The windows that this block completes, in batches."""
        samples = np.concatenate([self._pending, block])
        end = self._position + len(samples)
        # A hop need not be a whole number of samples, so try one window more than should fit.
        numbers = np.arange(self._count, (end - self.length) // self._hop + 2)
        starts = np.round(numbers * self._hop).astype(int)
        starts = starts[starts + self.length <= end]
        size = max(1, BATCH_SAMPLES // self.length)
        batches = [self._cut(samples, starts[first : first + size]) for first in range(0, len(starts), size)]
        self._count += len(starts)
        keep_from = min(end, round(self._count * self._hop))
        self._pending, self._position = samples[keep_from - self._position :], keep_from
        return batches

    def crops(self, block: np.ndarray, rng: np.random.Generator) -> Windows:
        """As many windows as `push` would cut from this block alone, but at random places in it."""
        spare = len(block) - self.length
        starts = np.sort(rng.integers(0, spare + 1, int(spare // self._hop) + 1))
        return self._cut(block, self._position + starts)

    def _cut(self, samples: np.ndarray, starts: np.ndarray) -> Windows:
        windows = np.lib.stride_tricks.sliding_window_view(samples, self.length)[starts - self._position]
        with_signal = has_signal(windows)
        windows = windows if with_signal.all() else windows[with_signal]
        features = np.empty((0, 0), np.float32)
        if len(windows):
            if not self._keeps_offset:
                windows -= windows.mean(1, keepdims=True)
            with np.errstate(all="ignore"):
                features = self._extract(
                    windows.astype(np.complex64 if np.iscomplexobj(windows) else np.float32, copy=False)
                )
        spans_s = self._start_s + np.stack([starts, starts + self.length], axis=1) / self._rate_hz
        return Windows(spans_s, with_signal, features)


def has_signal(windows: np.ndarray) -> np.ndarray:
    """A mask over windows (n, samples): false if one is not finite, is flat for half its length, or is only dither.

    A complex window needs a signal in both I and Q.
    """
    if np.iscomplexobj(windows):
        return has_signal(windows.real) & has_signal(windows.imag)
    cuts = np.arange(SEGMENTS) * windows.shape[1] // SEGMENTS
    lows, highs = np.minimum.reduceat(windows, cuts, axis=1), np.maximum.reduceat(windows, cuts, axis=1)
    with np.errstate(invalid="ignore", over="ignore"):
        swing = highs.max(1) - lows.min(1)
    with_signal = (swing < LARGEST_SWING) & ((highs == lows).sum(1) < SEGMENTS // 2)
    for faint in np.flatnonzero(with_signal & (swing <= DITHER)):
        with_signal[faint] = len(np.unique(windows[faint])) > DITHER_LEVELS
    return with_signal


def open_stream(
    front_end: FrontEnd, example: Example, signal: Excerpt, extractor: Extractor | None = None
) -> WindowStream:
    """A stream for the example, which must hold at least one window."""
    if signal.stop - signal.start < round(front_end.window_s * signal.sample_rate_hz):
        reason = Message(
            "The recording is too short: {duration_s:.3g} s, where one window needs {window_s:.3g} s.",
            duration_s=signal.end_s - signal.start_s,
            window_s=front_end.window_s,
        )
        raise InputError(reason, example.path)
    try:
        return WindowStream(front_end, signal.sample_rate_hz, signal.context, signal.start_s, extractor)
    except InputError as error:
        raise error.about(example.path) from None


def windows_of(
    front_end: FrontEnd, example: Example, progress: Progress, extractor: Extractor | None = None
) -> Windows:
    """All of an example's windows. Pass one of the front end's extractors to look into it afterwards."""
    signal = example.open()
    stream = open_stream(front_end, example, signal, extractor)
    return Windows.joined(list(chain.from_iterable(map(stream.push, signal.blocks(progress)))))


def crops_of(front_end: FrontEnd, example: Example, rng: np.random.Generator, progress: Progress) -> Windows:
    """Windows at random places in the example, for a front end that keeps no past. Their times mean nothing."""
    signal = example.open()
    stream = open_stream(front_end, example, signal)
    blocks = (block for block in signal.blocks(progress) if len(block) >= stream.length)
    return Windows.joined([stream.crops(block, rng) for block in blocks])


def sampled_features(
    front_end: FrontEnd, examples: Sequence[Example], progress: Progress, most: int = 2000
) -> tuple[np.ndarray, np.ndarray]:
    """About `most` rows of features from across the examples, and their labels, for a picture."""
    examples = examples[:: 1 + len(examples) // MOST_SAMPLED_EXAMPLES]
    sampled: list[Windows] = []
    labels: list[str] = []
    for example, step in progress.each(examples):
        end_s = (example.start_s or 0) + front_end.window_s + front_end.hop_s * (most // len(examples))
        windows = windows_of(front_end, replace(example, end_s=min(example.end_s or end_s, end_s)), step)
        sampled.append(windows)
        labels += [example.label or Message("unlabelled")] * len(windows.features)
    return Windows.joined(sampled).features, np.array(labels, object)
