"""Unitary Fourier transforms along the last axis. The input is cut, or padded with zeros, to fit `length`.

Given a norm, NumPy keeps float32 in single precision and matches SciPy's speed, without its import time.
"""

from functools import lru_cache

import numpy as np

# The odd factors that a fast length may have: enough of them that one is always within a few percent.
_ODD_FACTORS = [3**threes * 5**fives for threes in range(6) for fives in range(5)]


def rfft(samples: np.ndarray, length: int | None = None) -> np.ndarray:
    return np.fft.rfft(samples, length, norm="ortho")


def irfft(spectrum: np.ndarray, length: int) -> np.ndarray:
    return np.fft.irfft(spectrum, length, norm="ortho")


def fft(samples: np.ndarray, length: int | None = None) -> np.ndarray:
    return np.fft.fft(samples, length, norm="ortho")


def ifft(spectrum: np.ndarray, length: int | None = None) -> np.ndarray:
    return np.fft.ifft(spectrum, length, norm="ortho")


def power(spectrum: np.ndarray) -> np.ndarray:
    """The squared magnitude."""
    magnitude = np.abs(spectrum)
    return np.square(magnitude, out=magnitude)


@lru_cache
def fast_length(least: int) -> int:
    """A length of at `least` so many points that transforms fast: even, and with no prime factor above 5."""
    lengths = []
    for odd_factor in _ODD_FACTORS:
        length = 2 * odd_factor
        while length < least:
            length *= 2
        lengths.append(length)
    return min(lengths)
