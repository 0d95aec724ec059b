"""I and Q: the two parts of a complex channel, and the pairs of real channels that make one."""

import re
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from engine.data.channel import Channel

COMPLEX_NAME = "I/Q"
# A part is named by a word of its own, as in `I`, `tx_i`, `I1` or `Real part`.
_PART = re.compile(r"(?<![a-z])(i|q|re|im|real|imag|imaginary|in.?phase|quadrature)(?![a-z])", re.IGNORECASE)
_QUADRATURE_WORDS = ("q", "im", "imag", "imaginary", "quadrature")


@dataclass(frozen=True)
class Pair:
    """Where the I and the Q of one complex channel are, among the real channels."""

    name: str
    in_phase: int
    quadrature: int


def pairs_named(names: Sequence[str]) -> list[Pair]:
    """The pairs of names that differ only in a word for I and a word for Q, in the order of their I."""
    in_phase: dict[str, list[int]] = {}
    quadrature: dict[str, list[int]] = {}
    joined_names: dict[str, str] = {}
    for position, name in enumerate(names):
        for word in _PART.finditer(name):
            joined = name[: word.start()] + COMPLEX_NAME + name[word.end() :]
            places = quadrature if word[0].lower() in _QUADRATURE_WORDS else in_phase
            places.setdefault(joined.casefold(), []).append(position)
            joined_names.setdefault(joined.casefold(), joined)
    pairs: list[Pair] = []
    paired: set[int] = set()
    for key, positions in in_phase.items():
        match positions, quadrature.get(key):
            case [first], [second] if paired.isdisjoint((first, second)):
                pairs.append(Pair(joined_names[key], first, second))
                paired |= {first, second}
    return pairs


def joined_samples(in_phase: np.ndarray, quadrature: np.ndarray) -> np.ndarray:
    """I + jQ in single precision. A blank in one part leaves the other as it is."""
    samples = np.empty(in_phase.shape, np.complex64)
    with np.errstate(over="ignore"):
        samples.real, samples.imag = in_phase, quadrature
    return samples


def joined_channel(name: str, in_phase: Channel, quadrature: Channel, centre_hz: float = 0.0) -> Channel:
    """The complex channel of two real ones that share a clock."""

    def read(start: int, stop: int) -> np.ndarray:
        return joined_samples(in_phase.read(start, stop), quadrature.read(start, stop))

    return Channel(name, in_phase.unit, in_phase.frames, in_phase.sample_rate_hz, read, True, centre_hz)
