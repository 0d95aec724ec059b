"""The leaves of a forest with many classes. A leaf holds only a few of them, so its zeros are not kept."""

from collections.abc import Sequence

import numpy as np

from engine.core.parts import part


@part("forest.sparse-leaves")
class SparseLeaves:
    """Leaf `n` holds the classes `codes[starts[n] : starts[n + 1]]`, with the `shares` at the same places."""

    starts: np.ndarray
    codes: np.ndarray
    shares: np.ndarray
    classes: int

    @classmethod
    def of(cls, leaves: np.ndarray) -> "SparseLeaves":
        """From every class's share in every leaf: (leaves, classes)."""
        leaf_numbers, codes = np.nonzero(leaves)
        return cls(
            np.searchsorted(leaf_numbers, np.arange(len(leaves) + 1)),
            codes.astype(np.min_scalar_type(leaves.shape[1])),
            leaves[leaf_numbers, codes],
            leaves.shape[1],
        )

    @classmethod
    def joined(cls, trees: Sequence["SparseLeaves"]) -> "SparseLeaves":
        """The leaves of several trees, end to end."""
        sizes = np.concatenate([np.diff(tree.starts) for tree in trees])
        return cls(
            np.append(0, np.cumsum(sizes)).astype(np.int32),
            np.concatenate([tree.codes for tree in trees]),
            np.concatenate([tree.shares for tree in trees]),
            trees[0].classes,
        )

    def mean(self, reached: np.ndarray) -> np.ndarray:
        """Each row's mean shares (rows, classes), from the leaves (trees, rows) that it reached."""
        trees, rows = reached.shape
        starts = self.starts[reached.ravel()]
        sizes = self.starts[reached.ravel() + 1] - starts
        # The ranges start, …, start + size − 1 of all the leaves that were reached, end to end.
        entries = np.repeat(starts - (np.cumsum(sizes) - sizes), sizes) + np.arange(sizes.sum())
        entry_rows = np.repeat(np.tile(np.arange(rows), trees), sizes)
        cells = entry_rows * self.classes + self.codes[entries]
        totals = np.bincount(cells, self.shares[entries], minlength=rows * self.classes)
        return totals.reshape(rows, self.classes) / trees
