"""The maximal information coefficient (Reshef et al., Science 334, 2011). Importing this module imports numba.

MIC is the largest mutual information of two variables over grids of m by n cells with m·n ≤ B, divided by
log min(m, n). Two searches place the grid lines: the authors' dynamic programme, and a particle swarm.
"""

from collections.abc import Iterator
from itertools import combinations, islice
from math import comb
from typing import Literal

import numpy as np

from engine.core.threads import in_parallel
from engine.learners.mic_dynamic import dynamic_search
from engine.learners.mic_swarm import swarm_search
from engine.progress import Progress

Search = Literal["dynamic", "swarm"]
Pair = tuple[int, int]  # of columns

CELLS_EXPONENT = 0.6  # B is the number of points to this power, as the authors recommend
FEWEST_CELLS = 4  # of a grid of two by two, which needs as many points
FIXED_POINT_RANGE = 2.0**30  # the largest c·log c is scaled to this, so that sums of them fit in 32 bits
PAIRS_PER_BATCH = 8  # that a thread takes at a time


def mic_matrix(columns: np.ndarray, search: Search, progress: Progress) -> np.ndarray:
    """The MIC, from 0 to 1, of every pair of `columns` (rows, columns). A pair uses the rows where both are finite."""
    finite = np.ascontiguousarray(np.isfinite(columns).T)
    ranks = np.array([np.unique(column, return_inverse=True)[1] for column in columns.T], np.int32)
    orders = np.argsort(ranks, axis=1, kind="stable").astype(np.int32)
    # Entropies are sums of c·log c over counts c. These are looked up, in fixed point, because maxima of integers
    # vectorise. The error is below 1e-7.
    counts = np.arange(len(columns) + 1)
    scale = FIXED_POINT_RANGE / max(1, counts[-1] * np.log(counts[-1] + 1))
    c_log_c = np.rint(scale * counts * np.log(np.maximum(counts, 1))).astype(np.int32)

    def coefficient(first: int, second: int) -> float:
        usable = finite[first] & finite[second]
        x, y = ranks[first], ranks[second]
        by_x, by_y = (order[usable[order]] for order in (orders[first], orders[second]))
        if len(by_x) < FEWEST_CELLS:
            return 0.0
        most_cells = float(max(len(by_x) ** CELLS_EXPONENT, FEWEST_CELLS))
        if search == "swarm":
            return swarm_search(x[by_x], y[by_x], most_cells, c_log_c) / scale
        along_x = dynamic_search(x, by_x, y, by_y, most_cells, c_log_c)
        along_y = dynamic_search(y, by_y, x, by_x, most_cells, c_log_c)
        return max(along_x, along_y) / scale

    def coefficients(pairs: list[Pair]) -> dict[Pair, float]:
        return {pair: coefficient(*pair) for pair in pairs if not progress.cancelled}

    varies = [len(np.unique(rank[is_finite])) > 1 for rank, is_finite in zip(ranks, finite, strict=True)]
    matrix = np.diag(np.array(varies, float))  # a constant says nothing, even of itself
    pairs_done = 0
    for batch in in_parallel(coefficients, _batches_of_pairs(len(ranks))):
        pairs_done += len(batch)
        progress.update(pairs_done / comb(len(ranks), 2))
        for (first, second), value in batch.items():
            matrix[first, second] = matrix[second, first] = min(value, 1.0)
    return matrix


def _batches_of_pairs(columns: int) -> Iterator[list[Pair]]:
    """A wide table has millions of pairs, so they are never all listed."""
    pairs = combinations(range(columns), 2)
    while batch := list(islice(pairs, PAIRS_PER_BATCH)):
        yield batch
