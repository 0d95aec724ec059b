"""The maximal information coefficient (Reshef et al., Science 334, 2011). Importing this module imports numba.

MIC is the largest mutual information of two variables over grids of m by n cells with m·n ≤ B, divided by
log min(m, n). Two searches place the grid lines: the authors' dynamic programme, and a particle swarm.
"""

from itertools import combinations, islice
from math import comb
from typing import Literal

import numpy as np

from engine.core.threads import in_parallel
from engine.learners.compiled import kernel
from engine.progress import Progress

Search = Literal["dynamic", "swarm"]
EXPONENT, CLUMP_FACTOR = 0.6, 15
PARTICLES, FLIGHTS, LEVELS = 16, 30, 96
INERTIA, PULL = 0.72, 1.49  # Clerc and Kennedy's constriction
PAIRS_A_BATCH = 8


def mic_matrix(columns: np.ndarray, search: Search, progress: Progress) -> np.ndarray:
    """Of the columns of (rows, columns). Each pair uses the rows where both are finite."""
    finite = np.ascontiguousarray(np.isfinite(columns).T)
    ranks = np.array([np.unique(column, return_inverse=True)[1] for column in columns.T], np.int32)
    orders = np.argsort(ranks, axis=1, kind="stable").astype(np.int32)
    # c·log c for every count, in fixed point: integer maxima vectorise, and the error is below 1e-7.
    counts = np.arange(len(columns) + 1)
    scale = 2.0**30 / max(1, counts[-1] * np.log(counts[-1] + 1))
    table = np.rint(scale * counts * np.log(np.maximum(counts, 1))).astype(np.int32)

    def coefficient(pair: tuple[int, int]) -> float:
        first, second = pair
        both = finite[first] & finite[second]
        by_first, by_second = (order[both[order]] for order in (orders[first], orders[second]))
        cells = max(len(by_first) ** EXPONENT, 4.0)
        if len(by_first) < 4:
            return 0.0
        if search == "swarm":
            return _swarm(ranks[first][by_first], ranks[second][by_first], cells, table) / scale
        return (
            max(
                _best_columns(ranks[first], by_first, ranks[second], by_second, cells, table),
                _best_columns(ranks[second], by_second, ranks[first], by_first, cells, table),
            )
            / scale
        )

    matrix = np.diag(
        [float(len(np.unique(rank[mask])) > 1) for rank, mask in zip(ranks, finite, strict=True)]
    )

    def coefficients(batch: list[tuple[int, int]]) -> dict[tuple[int, int], float]:
        return {pair: coefficient(pair) for pair in batch if not progress.cancelled}

    pairs, done = combinations(range(len(ranks)), 2), 0  # millions for a wide table, so they are never listed
    for values in in_parallel(coefficients, iter(lambda: list(islice(pairs, PAIRS_A_BATCH)), [])):
        done += len(values)
        progress.update(done / comb(len(ranks), 2))
        for (first, second), value in values.items():
            matrix[first, second] = matrix[second, first] = min(value, 1.0)
    return matrix


@kernel
def _run_ends(values: np.ndarray) -> np.ndarray:
    ends, count = np.empty(len(values), np.int32), 0
    for index in range(1, len(values) + 1):
        if index == len(values) or values[index] != values[index - 1]:
            ends[count] = index
            count += 1
    return ends[:count]


@kernel
def _equipartition(ends: np.ndarray, wanted: int) -> np.ndarray:
    """Merge runs, given by their ends, into at most `wanted` bins of nearly equal size. Returns the bins' ends."""
    merged, count, held, start = np.empty(wanted, np.int32), 0, 0, 0
    size = ends[-1] / wanted
    for end in ends:
        if held and abs(held + end - start - size) >= abs(held - size):
            merged[count] = start
            count, held = count + 1, 0
            size = (ends[-1] - start) / (wanted - count)
        held, start = held + end - start, end
    merged[count] = start
    return merged[: count + 1]


@kernel
def _clump_ends(ties: np.ndarray, rows: np.ndarray) -> np.ndarray:
    """Runs of points in one row need no line between them. Tied points in several rows are a clump of their own."""
    ends, count, start, before = np.empty(len(ties), np.int32), 0, 0, -1
    for end in ties:
        row = rows[start]
        for index in range(start + 1, end):
            if rows[index] != rows[start]:
                row = -1
        count += row != before or row < 0
        ends[count - 1], start, before = end, end, row
    return ends[:count]


@kernel
def _best_columns(
    x: np.ndarray, by_x: np.ndarray, y: np.ndarray, by_y: np.ndarray, cells: float, table: np.ndarray
) -> float:
    """The best score over grids whose rows hold equal numbers of points, and whose columns are optimal."""
    x_ties, y_ties, best = _run_ends(x[by_x]), _run_ends(y[by_y]), 0.0
    row_of, rows = np.empty(len(y), np.int32), np.empty(len(by_x), np.int32)
    for wanted in range(2, int(cells / 2) + 1):
        row_ends, most = _equipartition(y_ties, wanted), int(cells / wanted)
        start, spread = 0, np.int64(table[len(by_x)])
        for row, end in enumerate(row_ends):
            for index in range(start, end):
                row_of[by_y[index]] = row
            start, spread = end, spread - table[end - start]
        for index in range(len(by_x)):
            rows[index] = row_of[by_x[index]]
        ends = _clump_ends(x_ties, rows)
        if len(ends) > CLUMP_FACTOR * most:
            ends = _equipartition(ends, CLUMP_FACTOR * most)
        if len(row_ends) > 1 and len(ends) > 1:
            purities = _purest_partitions(rows, len(row_ends), ends, min(most, len(ends)), table)
            for columns in range(2, len(purities) + 1):
                best = max(
                    best, (spread + purities[columns - 1]) / (len(by_x) * np.log(min(columns, len(row_ends))))
                )
    return best


@kernel
def _purest_partitions(
    rows: np.ndarray, count: int, ends: np.ndarray, most: int, table: np.ndarray
) -> np.ndarray:
    """For 1 to `most` columns with lines at `ends`, the greatest −n·H(row | column). It adds up over columns."""
    clumps = len(ends)
    # Each row's points before each line; then all points.
    before = np.zeros((count + 1, clumps + 1), np.uint32)
    running = np.zeros(count + 1, np.uint32)
    # C·log c of each row, in the column from each line to here.
    terms = np.zeros((count + 1, clumps), np.int32)
    purity = np.zeros(clumps, np.int32)
    best = np.zeros((most, clumps + 1), np.int32)
    for line in range(1, clumps + 1):
        for index in range(running[count], ends[line - 1]):
            running[rows[index]] += 1
        running[count] = ends[line - 1]
        for row in range(count + 1):
            total, own, kept, sign = running[row], before[row], terms[row], np.int32(1 if row < count else -1)
            own[line] = total
            if total != own[line - 1]:  # most rows gain no point from one clump
                for start in range(line):
                    term = table[np.uint32(total - own[start])]
                    purity[start] += sign * (term - kept[start])
                    kept[start] = term
        best[0, line] = purity[0]
        for fewer in range(most - 1 if line == clumps else most - 2):
            top, earlier = best[fewer, line], best[fewer]
            for start in range(line):
                top = max(top, np.int32(earlier[start] + purity[start]))
            best[fewer + 1, line] = top
    return best[:, clumps].copy()


@kernel
def _swarm(x: np.ndarray, y: np.ndarray, cells: float, table: np.ndarray) -> float:
    """Particles are the lines of a grid, placed among `LEVELS` quantiles of each variable."""
    np.random.seed(len(x))  # noqa: NPY002 - numba's own generator, one for each thread
    levels = np.zeros((2, len(x)), np.int64)
    for axis, values in enumerate((x, y)):
        levels[axis] = np.searchsorted(np.sort(values), values) * LEVELS // len(x)
    below = np.zeros((LEVELS + 1, LEVELS + 1), np.int64)
    for point in range(len(x)):
        below[levels[0, point] + 1, levels[1, point] + 1] += 1
    for i in range(1, LEVELS + 1):
        below[i] = np.cumsum(below[i]) + below[i - 1]
    best = 0.0
    for narrow in range(2, int(np.sqrt(cells)) + 1):
        wide = int(cells / narrow)
        for counts in (below, below.T.copy()):
            best = max(best, _fly(counts, narrow, wide, table) / (len(x) * np.log(narrow)))
    return best


@kernel
def _fly(below: np.ndarray, narrow: int, wide: int, table: np.ndarray) -> float:
    even = np.concatenate((np.arange(1, narrow) / narrow, np.arange(1, wide) / wide))
    places = even + 0.3 / narrow * np.random.randn(PARTICLES, len(even))  # noqa: NPY002
    places[0] = even
    speeds, own_best, own_score = np.zeros_like(places), places.copy(), np.full(PARTICLES, -1.0)
    for _ in range(FLIGHTS):
        for particle in range(PARTICLES):
            place = places[particle]
            score = _information(below, _lines(place[: narrow - 1]), _lines(place[narrow - 1 :]), table)
            if score > own_score[particle]:
                own_score[particle], own_best[particle] = score, place
        chance = PULL * np.random.rand(2, PARTICLES, len(even))  # noqa: NPY002
        speeds = (
            INERTIA * speeds
            + chance[0] * (own_best - places)
            + chance[1] * (own_best[own_score.argmax()] - places)
        )
        places += speeds
    return own_score.max()


@kernel
def _lines(shares: np.ndarray) -> np.ndarray:
    lines = np.full(len(shares) + 2, LEVELS)
    lines[0] = 0
    for index, share in enumerate(shares):
        lines[index + 1] = min(max(round(share * LEVELS), 0), LEVELS)
    lines.sort()
    return lines


@kernel
def _information(below: np.ndarray, across: np.ndarray, down: np.ndarray, table: np.ndarray) -> float:
    """n times the mutual information of a grid, in the table's fixed point."""
    total = float(table[below[-1, -1]])
    for j in range(1, len(down)):
        total -= table[below[-1, down[j]] - below[-1, down[j - 1]]]
    for i in range(1, len(across)):
        upper, lower = below[across[i]], below[across[i - 1]]
        total -= table[upper[-1] - lower[-1]]
        for j in range(1, len(down)):
            total += table[upper[down[j]] - lower[down[j]] - upper[down[j - 1]] + lower[down[j - 1]]]
    return total
