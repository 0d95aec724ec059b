"""Extremely randomised trees (Geurts et al., 2006): grown by scikit-learn, then kept and run as plain arrays."""

from collections.abc import Iterable, Iterator
from functools import cached_property
from typing import NamedTuple, Protocol, cast

import numpy as np

from engine.core.parts import part
from engine.core.threads import in_parallel
from engine.learners.forest_plans import (
    ForestPlan,
    Probes,
)
from engine.learners.sampling import SEED_LIMIT
from engine.learners.sparse_leaves import SparseLeaves
from engine.messages import Message
from engine.progress import Progress

WALKS_PER_BATCH = 1 << 17  # (row, tree) pairs that descend together, which bounds the memory of a prediction
WALKS_BEFORE_COMPILING = 5_000_000
MOST_DENSE_OUTPUTS = 32  # with more, the leaves are kept without their zeros
CURVE = Message("forest, on rows that a tree has not seen")


class Tree(Protocol):
    """What is used of the `tree_` of a scikit-learn estimator. Each array has an entry for every node."""

    children_left: np.ndarray  # negative at a leaf
    children_right: np.ndarray
    feature: np.ndarray
    threshold: np.ndarray
    value: np.ndarray  # (nodes, 1, outputs)
    max_depth: int


class _Compiling:
    """Machine code walks ten times as fast and gives the same numbers, but takes a second to load."""

    def __init__(self) -> None:
        self.walks = 0  # of a row down a tree, so far in this process

    def pays_for(self, walks: int) -> bool:
        self.walks += walks
        return self.walks > WALKS_BEFORE_COMPILING


_COMPILING = _Compiling()


@part("forest", 2)
class Forest:
    """The splitting nodes of all the trees, end to end. A negative child or root `n` stands for the leaf `~n`."""

    roots: np.ndarray  # (trees,)
    columns: np.ndarray  # (nodes,): the column that each node tests
    thresholds: np.ndarray  # (nodes,)
    children: np.ndarray  # (nodes, 2): at or below the threshold, and above it
    leaves: np.ndarray | SparseLeaves  # (leaves, outputs); in version 1 always an array
    depth: int  # of the deepest tree

    def __post_init__(self) -> None:
        if self.depth > len(self.columns):  # a forged file could otherwise walk in a circle for ever
            raise ValueError("a tree is deeper than it has nodes")

    def __call__(self, rows: np.ndarray) -> np.ndarray:
        """The mean over the trees of the leaf that each row reaches: (rows, outputs). Rows must be finite."""
        if _COMPILING.pays_for(len(rows) * len(self.roots)) and self._can_be_compiled_for(rows):
            from engine.learners.forest_kernel import summed_leaves

            arrays = self.roots, self.columns, self.thresholds, self.children, cast(np.ndarray, self.leaves)
            return summed_leaves(*arrays, rows) / len(self.roots)
        size = max(1, WALKS_PER_BATCH // len(self.roots))
        if len(rows) <= size:
            return self._mean_leaf(rows)
        batches = (rows[start : start + size] for start in range(0, len(rows), size))
        return np.concatenate(list(in_parallel(self._mean_leaf, batches)))

    def _can_be_compiled_for(self, rows: np.ndarray) -> bool:
        return self.is_sound and self.columns.max(initial=0) < rows.shape[1]

    @cached_property
    def is_sound(self) -> bool:
        """Whether its leaves are dense, and every walk ends at one. A forged file could lead anywhere."""
        nodes = len(self.columns)
        if isinstance(self.leaves, SparseLeaves) or (self.children.shape, self.thresholds.shape) != (
            (nodes, 2),
            (nodes,),
        ):
            return False
        links = np.append(self.children, self.roots)
        leads_on = (self.children < 0) | (self.children > np.arange(nodes)[:, None])
        is_in_range = (
            ~links.min() < len(self.leaves) and links.max() < nodes and self.columns.min(initial=0) >= 0
        )
        return bool(leads_on.all() and is_in_range)

    def _mean_leaf(self, rows: np.ndarray) -> np.ndarray:
        reached = self._leaves_reached(np.ascontiguousarray(rows, np.float32))
        if isinstance(self.leaves, SparseLeaves):
            return self.leaves.mean(reached)
        return self.leaves.take(reached, axis=0).mean(0, dtype=float)

    def _leaves_reached(self, rows: np.ndarray) -> np.ndarray:
        """(trees, rows). Every row descends every tree at once, one level at a time."""
        ends = np.repeat(self.roots, len(rows))
        walking = np.flatnonzero(ends >= 0)  # the (tree, row) pairs that are not yet at a leaf
        nodes = ends[walking]
        row_starts = walking % max(1, len(rows)) * rows.shape[1]  # `take` indexes the flattened rows
        for _ in range(self.depth):
            above = rows.take(row_starts + self.columns.take(nodes)) > self.thresholds.take(nodes)
            nodes = self.children.take(2 * nodes + above)
            arrived = nodes < 0
            if arrived.any():
                ends[walking[arrived]] = nodes[arrived]
                walking, nodes, row_starts = walking[~arrived], nodes[~arrived], row_starts[~arrived]
        return ~ends.reshape(len(self.roots), len(rows))

    @classmethod
    def of(cls, trees: Iterable[Tree]) -> "Forest":
        """Copy scikit-learn's trees. They are large, so each is let go before the next is drawn."""
        roots, columns, thresholds, children, dense_leaves, sparse_leaves = [], [], [], [], [], []
        node_count = leaf_count = depth = 0
        for tree in trees:
            is_split = tree.children_left >= 0
            node_numbers = node_count + np.cumsum(is_split) - 1
            leaf_numbers = leaf_count + np.cumsum(~is_split) - 1
            renumbered = np.where(is_split, node_numbers, ~leaf_numbers)
            roots.append(renumbered[0])
            columns.append(tree.feature[is_split])
            thresholds.append(tree.threshold[is_split])
            children.append(renumbered[np.column_stack([tree.children_left, tree.children_right])[is_split]])
            leaves = tree.value[~is_split, 0].astype(np.float32)
            if leaves.shape[1] > MOST_DENSE_OUTPUTS:
                sparse_leaves.append(SparseLeaves.of(leaves))
            else:
                dense_leaves.append(leaves)
            depth = max(depth, int(tree.max_depth))
            node_count += is_split.sum()
            leaf_count += len(leaves)
        return cls(
            np.array(roots, np.int32),
            np.concatenate(columns).astype(np.int32),
            _rounded_down(np.concatenate(thresholds)),
            np.concatenate(children).astype(np.int32),
            SparseLeaves.joined(sparse_leaves) if sparse_leaves else np.concatenate(dense_leaves),
            depth,
        )


def _rounded_down(thresholds: np.ndarray) -> np.ndarray:
    """In single precision. Rounded down, they split single-precision rows exactly as they did before."""
    rounded = thresholds.astype(np.float32)
    return np.where(rounded > thresholds, np.nextafter(rounded, np.float32(-np.inf)), rounded)


class GrownForest(NamedTuple):
    forest: Forest
    # (probes, classes): each probe's probabilities, from the trees that did not see it. Empty for a regressor.
    held_out_probabilities: np.ndarray


def grow_forest(plan: ForestPlan, trees: int, rng: np.random.Generator, progress: Progress) -> GrownForest:
    """Grow so many `trees`, in parallel. A classifier's learning curve is the Brier score of its probes."""
    from sklearn.tree import ExtraTreeClassifier, ExtraTreeRegressor

    probes = plan.probes
    estimator = ExtraTreeClassifier if probes else ExtraTreeRegressor
    votes = np.full((len(probes.rows), probes.classes), probes.prior_vote) if probes else np.empty((0, 0))

    def grow_tree(seed: int) -> tuple[Tree, np.ndarray | None, np.ndarray | None]:
        """The tree, the probes that it has not seen, and the nodes at which they end."""
        sample = plan.draw(np.random.default_rng(seed))
        learner = estimator(
            random_state=seed, max_features=plan.column_share, min_samples_leaf=plan.least_leaf_rows
        )
        tree = learner.fit(sample.rows, sample.targets, sample.weights, check_input=False).tree_
        return tree, sample.unseen, tree.apply(probes.rows[sample.unseen]) if probes else None

    def grown_trees() -> Iterator[Tree]:
        seeds = rng.integers(SEED_LIMIT, size=trees).tolist()
        for count, (tree, unseen, ends) in enumerate(in_parallel(grow_tree, seeds, plan.most_threads), 1):
            if probes:
                votes[unseen] += tree.value[ends, 0]
                if count % probes.trees_per_curve_point == 0:
                    progress.loss(CURVE, _brier_score(votes, probes))
            progress.update(count / trees)
            yield tree

    forest = Forest.of(grown_trees())
    return GrownForest(forest, votes / votes.sum(1, keepdims=True))


def _brier_score(votes: np.ndarray, probes: Probes) -> float:
    """The mean of |p − truth|² = |p|² − 2·p[label] + 1, where p is a row's shares of its `votes`."""
    totals = votes.sum(1)
    squared_lengths = np.einsum("ij,ij->i", votes, votes) / totals**2
    true_shares = votes[np.arange(len(votes)), probes.labels] / totals
    return float(np.mean(squared_lengths - 2 * true_shares + 1))
