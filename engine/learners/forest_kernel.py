"""A forest's walk as machine code, for long logs. Importing this module imports numba."""

import numpy as np

from engine.learners.compiled import kernel

WALKS_ABREAST = 8  # one walk mostly waits for memory, so the processor can follow several in the same time
ROWS_AT_ONCE = 8 * WALKS_ABREAST  # they and one tree stay in the processor's cache


def summed_leaves(
    roots: np.ndarray,
    columns: np.ndarray,
    thresholds: np.ndarray,
    children: np.ndarray,
    leaves: np.ndarray,
    rows: np.ndarray,
) -> np.ndarray:
    """(rows, outputs), from the arrays of a `Forest` that `is_sound`: nothing here checks an index."""
    padded = np.zeros((len(rows) + -len(rows) % WALKS_ABREAST, rows.shape[1]), np.float32)
    padded[: len(rows)] = rows
    return _summed_leaves(roots, columns, thresholds, children.ravel(), leaves, padded)[: len(rows)]


@kernel
def _summed_leaves(
    roots: np.ndarray,
    columns: np.ndarray,
    thresholds: np.ndarray,
    links: np.ndarray,
    leaves: np.ndarray,
    rows: np.ndarray,
) -> np.ndarray:
    """Each walk has a variable of its own, since an array would not stay in registers.

    Indices are unsigned, because numba would test each signed one for counting from the end.
    """
    sums = np.zeros((len(rows), leaves.shape[1]))

    def step(node: int, row: int) -> int:
        """The child that the row goes to. A walk that has reached its leaf stays there."""
        at = np.uint64(max(node, 0))
        is_above = rows[np.uint64(row), np.uint64(columns[at])] > thresholds[at]
        child = links[at + at + np.uint64(is_above)]
        return node if node < 0 else child

    for start in range(0, len(rows), ROWS_AT_ONCE):
        for root in roots:
            for row in range(start, min(start + ROWS_AT_ONCE, len(rows)), WALKS_ABREAST):
                a = b = c = d = e = f = g = h = root
                while (a & b & c & d & e & f & g & h) >= 0:  # until all are negative
                    a, b, c, d = step(a, row), step(b, row + 1), step(c, row + 2), step(d, row + 3)
                    e, f, g, h = step(e, row + 4), step(f, row + 5), step(g, row + 6), step(h, row + 7)
                for offset, end in enumerate((a, b, c, d, e, f, g, h)):
                    for output in range(leaves.shape[1]):
                        sums[np.uint64(row + offset), output] += leaves[np.uint64(~end), output]
    return sums
