"""What each tree of a forest learns from. `grow_forest` follows any of the three plans that are made here."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Literal

import numpy as np

from engine.core.threads import CORES
from engine.learners.sampling import with_every_class

# For `balanced_classes`
SEEN_BLOCK_SHARE = 0.7  # of the blocks, for each tree. It is tested on the rest
ROWS_PER_CLASS = 2500  # for each tree. More rows of a common class would add time, and little else
TREE_CELLS = 2_500_000  # rows times classes: scikit-learn keeps every class's share at every node
GROWING_CELLS = 2 * TREE_CELLS  # of all the trees that grow at one time, however many cores there are
RARE_CLASS_ROWS = 30  # with a class smaller than this, a single row may make a leaf
LEAST_COLUMN_SHARE = 0.25  # tried at each split, because most of a log's columns say nothing of a given fault
LEAST_VOTE = 1e-3  # gives even probabilities to a row that every tree has seen
TREES_PER_CURVE_POINT = 4  # scoring every row after every tree would be slow

# For `weighted_classes`
PROBE_ROWS = 500  # the rows on which the learning curve is measured
UNSEEN_PROBE_SHARE = 0.1  # of the probe rows, for each tree: so few that the forest loses nothing

# For `regression`
ROWS_PER_TREE = 12_000  # bounds the time that a tree takes
LEAVES_PER_TREE = 3000  # at most. With more rows than this, leaves hold several
REGRESSION_COLUMN_SHARE = 0.9  # tried at each split

ColumnShare = float | Literal["sqrt"]  # of the columns, or the square root of their number


@dataclass(frozen=True, eq=False)
class TreeSample:
    """What one tree learns from."""

    rows: np.ndarray  # (rows, columns), in single precision
    targets: np.ndarray
    weights: np.ndarray | None = None
    unseen: np.ndarray | None = None  # the indices of the plan's probes that the tree does not learn from


@dataclass(frozen=True, eq=False)
class Probes:
    """The rows on which a classifier is tested while it grows, each by the trees that have not seen it."""

    rows: np.ndarray
    labels: np.ndarray
    classes: int
    prior_vote: float  # what each class has in each row before any tree votes
    trees_per_curve_point: int


@dataclass(frozen=True, eq=False)
class ForestPlan:
    draw: Callable[[np.random.Generator], TreeSample]  # called once for each tree, on any thread
    probes: Probes | None  # a classifier has them, and a regressor has none
    column_share: ColumnShare  # how many columns are tried at each split
    least_leaf_rows: int = 1
    most_threads: int = CORES


def balanced_classes(rows: np.ndarray, labels: np.ndarray, blocks: np.ndarray) -> ForestPlan:
    """A classifier in which every class weighs the same, and each tree sees only some of the blocks.

    `blocks` numbers each row's block: rows that are too alike to test one another, such as those of one incident.
    Every row is a probe, so each gets held-out probabilities. Every class from 0 to the highest must occur.
    """
    rows, class_sizes = np.ascontiguousarray(rows, np.float32), np.bincount(labels)
    classes = len(class_sizes)
    chance_of_use = np.minimum(ROWS_PER_CLASS / class_sizes[labels], 1)
    chance_of_use *= min(1, TREE_CELLS / (chance_of_use.sum() * classes))

    def draw(rng: np.random.Generator) -> TreeSample:
        seen_blocks = rng.random(blocks.max() + 1) < SEEN_BLOCK_SHARE
        seen = with_every_class(seen_blocks[blocks], labels)
        used = seen & with_every_class(seen & (rng.random(len(labels)) < chance_of_use), labels)
        weights = 1 / np.bincount(labels[used])[labels[used]]
        return TreeSample(rows[used], labels[used], weights, unseen=np.flatnonzero(~seen))

    return ForestPlan(
        draw,
        Probes(rows, labels, classes, LEAST_VOTE, TREES_PER_CURVE_POINT),
        column_share=max(LEAST_COLUMN_SHARE, rows.shape[1] ** -0.5),
        least_leaf_rows=1 if class_sizes.min() < RARE_CLASS_ROWS else 2,
        most_threads=round(GROWING_CELLS / (chance_of_use.sum() * classes)),
    )


def weighted_classes(
    rows: np.ndarray,
    labels: np.ndarray,
    weights: np.ndarray,
    rng: np.random.Generator,
    column_share: ColumnShare = "sqrt",
) -> ForestPlan:
    """A classifier in which each tree learns from all the rows, at their `weights`, but for a few probes.

    `rng` picks the probes. Every class from 0 to the highest must occur.
    """
    rows = np.asfortranarray(rows, np.float32)  # a split reads one column at a time
    probe_indices = rng.permutation(len(rows))[:PROBE_ROWS]
    classes = int(labels.max()) + 1

    def draw(tree_rng: np.random.Generator) -> TreeSample:
        unseen = tree_rng.permutation(len(probe_indices))[: int(UNSEEN_PROBE_SHARE * len(probe_indices))]
        tree_weights = weights.astype(float)
        tree_weights[probe_indices[unseen]] = 0  # which leaves them out without copying the other rows
        return TreeSample(rows, labels, tree_weights, unseen)

    probes = Probes(
        np.ascontiguousarray(rows[probe_indices]),
        labels[probe_indices],
        classes,
        prior_vote=1 / classes,
        trees_per_curve_point=1,
    )
    return ForestPlan(draw, probes, column_share)


def regression(rows: np.ndarray, targets: np.ndarray) -> ForestPlan:
    """A regressor of `targets` (rows,), in which each tree learns from a random sample of the rows."""
    rows = np.ascontiguousarray(rows, np.float32)

    def draw(rng: np.random.Generator) -> TreeSample:
        used = rng.permutation(len(rows))[:ROWS_PER_TREE]
        return TreeSample(rows[used], targets[used])

    least_leaf_rows = 1 + min(len(rows), ROWS_PER_TREE) // LEAVES_PER_TREE
    return ForestPlan(draw, None, REGRESSION_COLUMN_SHARE, least_leaf_rows)
