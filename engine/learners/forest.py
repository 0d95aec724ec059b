"""Extremely randomised trees: grown by scikit-learn, then kept and run as plain arrays."""

from collections.abc import Iterable, Iterator
from typing import Any

import numpy as np

from engine.core.parts import part
from engine.core.threads import in_parallel
from engine.learners.sampling import with_every_class
from engine.learners.sparse_leaves import SparseLeaves
from engine.progress import Progress

WALKERS = 1 << 17  # (row, tree) pairs that descend together
PROBES, UNSEEN_SHARE = 500, 0.1
SEEN_BLOCKS, ROWS_PER_CLASS = 0.7, 2500
ROWS_PER_TREE = 12_000
TREE_CELLS = 2_500_000  # rows times classes: scikit-learn keeps every class's share at every node
GROWING_CELLS = 2 * TREE_CELLS  # of all the trees that grow at one time, however many cores there are
MOST_DENSE_OUTPUTS = 32  # with more, the leaves are kept without their zeros
CURVE = "forest, on rows that a tree has not seen"


@part("forest", 2)
class Forest:
    """All trees' nodes end to end. A negative child or root `n` is the leaf `~n`."""

    roots: np.ndarray
    columns: np.ndarray
    thresholds: np.ndarray
    children: np.ndarray  # (nodes, 2): at or below the threshold, and above it
    leaves: np.ndarray | SparseLeaves  # (leaves, outputs); in version 1 always an array
    depth: int

    def __post_init__(self) -> None:
        if self.depth > len(self.columns):  # a forged file could otherwise walk in a circle for ever
            raise ValueError("a tree is deeper than it has nodes")

    def __call__(self, rows: np.ndarray) -> np.ndarray:
        """The mean leaf (rows, outputs) over the trees. Rows must be finite."""
        step = max(1, WALKERS // len(self.roots))
        batches = [np.ascontiguousarray(rows[at : at + step], np.float32) for at in range(0, len(rows), step)]
        if len(batches) <= 1:
            return self._mean_leaf(np.ascontiguousarray(rows, np.float32))
        return np.concatenate(list(in_parallel(self._mean_leaf, batches)))

    def _mean_leaf(self, rows: np.ndarray) -> np.ndarray:
        ends = np.repeat(self.roots, len(rows))
        walking = np.flatnonzero(ends >= 0)
        nodes, offsets = ends[walking], walking % max(1, len(rows)) * rows.shape[1]
        for _ in range(self.depth):
            above = rows.take(offsets + self.columns.take(nodes)) > self.thresholds.take(nodes)
            nodes = self.children.take(2 * nodes + above)
            if (arrived := nodes < 0).any():
                ends[walking[arrived]] = nodes[arrived]
                walking, nodes, offsets = (values[~arrived] for values in (walking, nodes, offsets))
        reached = ~ends.reshape(len(self.roots), len(rows))
        if isinstance(self.leaves, SparseLeaves):
            return self.leaves.mean(reached)
        return self.leaves.take(reached, axis=0).mean(0, dtype=float)

    @classmethod
    def of(cls, trees: Iterable[Any]) -> "Forest":
        """From scikit-learn's `tree_` objects. None is held on to: each has every class's share at every node."""
        roots, columns, thresholds, children, dense, sparse = [], [], [], [], [], []
        nodes = ends = depth = 0
        for tree in trees:
            splits = tree.children_left >= 0
            number = np.where(splits, nodes + np.cumsum(splits) - 1, ~(ends + np.cumsum(~splits) - 1))
            roots.append(number[0])
            columns.append(tree.feature[splits])
            thresholds.append(tree.threshold[splits])
            children.append(
                number[np.stack([tree.children_left[splits], tree.children_right[splits]], axis=1)]
            )
            leaves = tree.value[~splits, 0].astype(np.float32)
            if leaves.shape[1] > MOST_DENSE_OUTPUTS:
                sparse.append(SparseLeaves.of(leaves))
            else:
                dense.append(leaves)
            depth = max(depth, int(tree.max_depth))
            nodes, ends = nodes + splits.sum(), ends + (~splits).sum()
        exact = np.concatenate(thresholds)
        rounded = exact.astype(np.float32)  # rounded down, single precision makes the same comparisons
        return cls(
            np.array(roots, np.int32),
            np.concatenate(columns).astype(np.int32),
            np.where(rounded > exact, np.nextafter(rounded, np.float32(-np.inf)), rounded),
            np.concatenate(children).astype(np.int32),
            SparseLeaves.joined(sparse) if sparse else np.concatenate(dense),
            depth,
        )


def grow_in_blocks(
    rows: np.ndarray,
    labels: np.ndarray,
    blocks: np.ndarray,
    trees: int,
    rng: np.random.Generator,
    progress: Progress,
) -> tuple[Forest, np.ndarray]:
    """A class-balanced forest, and each row's probabilities from the trees that never saw its block."""
    from sklearn.tree import ExtraTreeClassifier

    rows, counts = np.ascontiguousarray(rows, np.float32), np.bincount(labels)
    shape = {
        "min_samples_leaf": 2 if counts.min() >= 30 else 1,
        "max_features": max(0.25, rows.shape[1] ** -0.5),
    }

    used_share = np.minimum(ROWS_PER_CLASS / counts[labels], 1)
    used_share *= min(1, TREE_CELLS / (used_share.sum() * len(counts)))
    threads = round(GROWING_CELLS / (used_share.sum() * len(counts)))

    def grow(seed: int) -> tuple[Any, np.ndarray, np.ndarray]:
        chance = np.random.default_rng(seed)
        seen = with_every_class((chance.random(blocks.max() + 1) < SEEN_BLOCKS)[blocks], labels)
        used = seen & with_every_class(seen & (chance.random(len(labels)) < used_share), labels)
        weights = 1 / np.bincount(labels[used])[labels[used]]
        tree = (
            ExtraTreeClassifier(random_state=seed, **shape)
            .fit(rows[used], labels[used], weights, check_input=False)
            .tree_
        )
        return tree, ~seen, tree.apply(rows[~seen])

    votes = np.full((len(rows), len(counts)), 1e-3)

    def voting_trees() -> Iterator[Any]:
        seeds = rng.integers(2**31, size=trees).tolist()
        for grown, (tree, unseen, reached) in enumerate(in_parallel(grow, seeds, threads), 1):
            votes[unseen] += tree.value[reached, 0]
            if grown % 4 == 0:
                progress.loss(CURVE, _brier(votes, labels))
            progress.update(grown / trees)
            yield tree

    forest = Forest.of(voting_trees())
    return forest, votes / votes.sum(1, keepdims=True)


def grow_regressor(
    rows: np.ndarray, targets: np.ndarray, trees: int, rng: np.random.Generator, progress: Progress
) -> Forest:
    from sklearn.tree import ExtraTreeRegressor

    rows = np.ascontiguousarray(rows, np.float32)

    def grow(seed: int) -> Any:
        used = np.random.default_rng(seed).permutation(len(rows))[:ROWS_PER_TREE]
        tree = ExtraTreeRegressor(random_state=seed, min_samples_leaf=1 + len(used) // 3000, max_features=0.9)
        return tree.fit(rows[used], targets[used], check_input=False).tree_

    return Forest.of(
        list(in_parallel(grow, (seed for seed, _ in progress.each(rng.integers(2**31, size=trees).tolist()))))
    )


def _brier(votes: np.ndarray, labels: np.ndarray) -> float:
    """The mean squared distance of the rows' shares of the votes from the truth."""
    totals = votes.sum(1)
    squares = np.einsum("ij,ij->i", votes, votes) / totals**2
    return float(np.mean(squares - 2 * votes[np.arange(len(labels)), labels] / totals + 1))


def grow_classifier(
    rows: np.ndarray,
    labels: np.ndarray,
    weights: np.ndarray,
    trees: int,
    rng: np.random.Generator,
    progress: Progress,
    **shape: Any,
) -> Forest:
    """Every class from 0 to the highest must occur. `shape` goes to scikit-learn's `ExtraTreeClassifier`.

    Each tree is grown without a few probe rows, whose Brier score is the forest's learning curve.
    """
    from sklearn.tree import ExtraTreeClassifier

    rows = np.asfortranarray(rows, np.float32)
    probes = rng.permutation(len(rows))[:PROBES]

    def grow(seed: int) -> tuple[Any, np.ndarray]:
        unseen = np.random.default_rng(seed).permutation(len(probes))[: int(UNSEEN_SHARE * len(probes))]
        own = weights.astype(float)
        own[probes[unseen]] = 0
        tree = ExtraTreeClassifier(random_state=seed, **shape).fit(rows, labels, own, check_input=False)
        return tree.tree_, unseen

    grown, votes = [], np.full((len(probes), labels.max() + 1), 1 / (labels.max() + 1))
    for tree, unseen in in_parallel(grow, rng.integers(2**31, size=trees).tolist()):
        grown.append(tree)
        votes[unseen] += tree.value[tree.apply(np.ascontiguousarray(rows[probes[unseen]])), 0]
        progress.loss(CURVE, _brier(votes, labels[probes]))
        progress.update(len(grown) / trees)
    return Forest.of(grown)
