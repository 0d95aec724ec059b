"""The search for MIC's grid by a particle swarm. It is compiled by numba.

A particle is the inner lines of one grid, each as a share of the points, from 0 to 1. `c_log_c` holds c·log c for
every count c, in fixed point, and the scores have the same scale.
"""

# ruff: noqa: NPY002 - in compiled code, np.random is numba's generator, of which each thread has one

import numpy as np

from engine.learners.compiled import kernel

PARTICLES = 16
ITERATIONS = 30
LEVELS = 96  # the quantiles of each variable at which a line can lie
START_SCATTER = 0.3  # of the lines about an even grid, as a share of a cell's longer side
# Clerc and Kennedy's (2002) constriction.
INERTIA = 0.72
ATTRACTION = 1.49


@kernel
def swarm_search(x: np.ndarray, y: np.ndarray, most_cells: float, c_log_c: np.ndarray) -> float:
    """The best score that the swarm finds for the ranks `x` and `y`, over each shape of grid, both ways round."""
    np.random.seed(len(x))
    cumulative = _cumulative_counts(x, y)
    best = 0.0
    for fewer_bins in range(2, int(np.sqrt(most_cells)) + 1):
        more_bins = int(most_cells / fewer_bins)
        for counts in (cumulative, cumulative.T.copy()):
            information = _best_information(counts, fewer_bins, more_bins, c_log_c)
            best = max(best, information / (len(x) * np.log(fewer_bins)))
    return best


@kernel
def _cumulative_counts(x: np.ndarray, y: np.ndarray) -> np.ndarray:
    """Entry [i, j] counts the points below level i of x and level j of y. Four entries give any cell's count."""
    levels = np.zeros((2, len(x)), np.int64)
    for axis, values in enumerate((x, y)):
        levels[axis] = np.searchsorted(np.sort(values), values) * LEVELS // len(x)
    cumulative = np.zeros((LEVELS + 1, LEVELS + 1), np.int64)
    for point in range(len(x)):
        cumulative[levels[0, point] + 1, levels[1, point] + 1] += 1
    for level in range(1, LEVELS + 1):
        cumulative[level] = np.cumsum(cumulative[level]) + cumulative[level - 1]
    return cumulative


@kernel
def _best_information(cumulative: np.ndarray, x_bins: int, y_bins: int, c_log_c: np.ndarray) -> float:
    """Run the swarm over the grids of one shape. Each particle is drawn to its own best place, and the swarm's."""
    even_grid = np.concatenate((np.arange(1, x_bins) / x_bins, np.arange(1, y_bins) / y_bins))
    positions = even_grid + START_SCATTER / x_bins * np.random.randn(PARTICLES, len(even_grid))
    positions[0] = even_grid
    velocities = np.zeros_like(positions)
    best_positions, best_scores = positions.copy(), np.full(PARTICLES, -1.0)
    for _ in range(ITERATIONS):
        for particle in range(PARTICLES):
            position = positions[particle]
            x_lines, y_lines = _lines(position[: x_bins - 1]), _lines(position[x_bins - 1 :])
            score = _information(cumulative, x_lines, y_lines, c_log_c)
            if score > best_scores[particle]:
                best_scores[particle], best_positions[particle] = score, position
        attractions = ATTRACTION * np.random.rand(2, PARTICLES, len(even_grid))
        velocities = (
            INERTIA * velocities
            + attractions[0] * (best_positions - positions)
            + attractions[1] * (best_positions[best_scores.argmax()] - positions)
        )
        positions += velocities
    return best_scores.max()


@kernel
def _lines(shares: np.ndarray) -> np.ndarray:
    """The levels of these inner lines and of the two outer ones, in order."""
    lines = np.full(len(shares) + 2, LEVELS)
    lines[0] = 0
    for index, share in enumerate(shares):
        lines[index + 1] = min(max(round(share * LEVELS), 0), LEVELS)
    lines.sort()
    return lines


@kernel
def _information(
    cumulative: np.ndarray, x_lines: np.ndarray, y_lines: np.ndarray, c_log_c: np.ndarray
) -> float:
    """n times a grid's mutual information: c·log c of the whole and of each cell, less that of each strip."""
    total = float(c_log_c[cumulative[-1, -1]])
    for j in range(1, len(y_lines)):
        total -= c_log_c[cumulative[-1, y_lines[j]] - cumulative[-1, y_lines[j - 1]]]
    for i in range(1, len(x_lines)):
        right, left = cumulative[x_lines[i]], cumulative[x_lines[i - 1]]
        total -= c_log_c[right[-1] - left[-1]]
        for j in range(1, len(y_lines)):
            top, bottom = y_lines[j], y_lines[j - 1]
            total += c_log_c[right[top] - left[top] - right[bottom] + left[bottom]]
    return total
