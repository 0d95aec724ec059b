"""A forest's walk as machine code, for long logs. Importing this module imports numba."""

import numpy as np

from engine.learners.compiled import kernel

ROWS_AT_ONCE = 64  # they and one tree stay in the processor's cache, and their walks overlap


@kernel
def summed_leaves(
    roots: np.ndarray,
    columns: np.ndarray,
    thresholds: np.ndarray,
    children: np.ndarray,
    leaves: np.ndarray,
    rows: np.ndarray,
) -> np.ndarray:
    """(rows, outputs), from the arrays of a `Forest` that `is_sound`: nothing here checks an index."""
    sums = np.zeros((len(rows), leaves.shape[1]))
    nodes, walking = np.empty(ROWS_AT_ONCE, np.int32), np.empty(ROWS_AT_ONCE, np.int32)
    for start in range(0, len(rows), ROWS_AT_ONCE):
        block = rows[start : start + ROWS_AT_ONCE]
        for root in roots:
            for row in range(len(block)):
                nodes[row], walking[row] = root, row
            count = len(block) if root >= 0 else 0
            while count:
                still_walking = 0
                for row in walking[:count]:
                    node = nodes[row]
                    nodes[row] = children[node, np.int32(block[row, columns[node]] > thresholds[node])]
                    walking[still_walking] = row
                    still_walking += nodes[row] >= 0
                count = still_walking
            for row in range(len(block)):
                leaf = ~nodes[row]
                for output in range(leaves.shape[1]):
                    sums[start + row, output] += leaves[leaf, output]
    return sums
