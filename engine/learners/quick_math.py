"""Two functions that take most of the time on a long log, in forms several times as fast as NumPy's own."""

from collections.abc import Sequence

import numpy as np

LARGEST_SQUARED = 1e18  # whose square is finite in single precision


def arcsinh(values: np.ndarray) -> np.ndarray:
    """By way of the logarithm, which is vectorised. Its error is that of rounding a number near 1."""
    sizes = np.minimum(np.abs(values), LARGEST_SQUARED)
    sums = np.square(sizes)
    sums += 1
    np.sqrt(sums, out=sums)
    sums += sizes
    return np.copysign(np.log(sums, out=sums), values, out=sums)


def median_of(arrays: Sequence[np.ndarray] | np.ndarray) -> np.ndarray:
    """Cell by cell, of a few arrays. Of an even number, it is the upper of the middle two.

    Among any more than half of them, neither the least nor the greatest is the median of all. So those two are
    dropped and the next array is taken in, until one is left (Paeth, 1990).
    """
    waiting = list(arrays)
    if len(waiting) % 2 == 0:
        waiting.append(np.full_like(waiting[0], np.inf))
    kept = [waiting.pop().copy() for _ in range(len(waiting) // 2 + 1)]
    spare = np.empty_like(kept[0])
    while waiting:
        kept.append(waiting.pop().copy())
        last, half = len(kept) - 1, (len(kept) + 1) // 2
        pairs = [(low, last - low) for low in range(len(kept) // 2)]
        pairs += [(0, other) for other in range(1, half)] + [
            (other, last) for other in range(len(kept) // 2, last)
        ]
        for low, high in pairs:
            np.minimum(kept[low], kept[high], out=spare)
            np.maximum(kept[low], kept[high], out=kept[high])
            kept[low], spare = spare, kept[low]
        kept = kept[1:-1]
    return kept[0]
