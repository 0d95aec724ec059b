"""Gradient-boosted trees (Friedman, 2001): grown by LightGBM, then kept and run as plain arrays."""

import re
from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np

from engine.core.parts import part
from engine.learners.forest import Forest
from engine.learners.neural_net import softmax
from engine.learners.sampling import SEED_LIMIT
from engine.progress import Progress

# Few, bold rounds: beside a forest and a neural net, more of them add time and no accuracy.
ROUNDS = 30
_PARAMETERS = {
    "objective": "multiclass",
    "learning_rate": 0.25,
    "num_leaves": 15,
    "min_data_in_leaf": 10,
    "lambda_l2": 1.0,
    "max_delta_step": 2.0,  # or the first steps for a rare class overshoot
    "max_bin": 63,
    "use_missing": False,
    "num_threads": 1,  # so that the trees are the same on any computer
    "force_col_wise": True,
    "verbosity": -1,
}
LEAST_COLUMN_SHARE, LEAST_COLUMNS = 0.2, 30  # that each tree may split on


@part("boosted_trees")
class BoostedTrees:
    forest: Forest  # the mean of its leaves is the classes' logits

    def __call__(self, rows: np.ndarray) -> np.ndarray:
        """The classes' probabilities (rows, classes)."""
        return softmax(self.forest(rows))


def grow_boosted_trees(
    rows: np.ndarray, labels: np.ndarray, weights: np.ndarray, rng: np.random.Generator, progress: Progress
) -> BoostedTrees:
    """Every class from 0 to the highest must occur among the `labels`."""
    import lightgbm

    classes = int(labels.max()) + 1
    parameters = _PARAMETERS | {
        "num_class": classes,
        "feature_fraction": min(1, max(LEAST_COLUMN_SHARE, LEAST_COLUMNS / rows.shape[1])),
        "seed": int(rng.integers(SEED_LIMIT)),
    }
    booster = lightgbm.Booster(parameters, lightgbm.Dataset(rows, labels, weight=weights, params=parameters))
    for _ in progress.each(range(ROUNDS)):
        if booster.update():  # no split helps any more
            break
    return BoostedTrees(Forest.of(trees_in(booster.model_to_string(), classes)))


@dataclass
class _Tree:
    """In the form of scikit-learn's, which `Forest.of` takes."""

    children_left: np.ndarray
    children_right: np.ndarray
    feature: np.ndarray
    threshold: np.ndarray
    value: np.ndarray
    max_depth: int


def trees_in(model_text: str, classes: int) -> Iterator[_Tree]:
    """From LightGBM's text. The classes take turns, and a negative child `n` stands for the leaf `~n`."""
    sections = model_text.partition("end of trees")[0].split("\nTree=")[1:]
    for index, section in enumerate(sections):
        fields = dict(re.findall(r"^(\w+)=(.*)$", section, re.MULTILINE))
        left, right, feature = (
            np.array(fields[key].split(), int) for key in ("left_child", "right_child", "split_feature")
        )
        threshold, leaves = (np.array(fields[key].split(), float) for key in ("threshold", "leaf_value"))
        splits = len(left)
        value = np.zeros((splits + len(leaves), 1, classes))
        value[splits:, 0, index % classes] = leaves * len(sections)
        left, right = (np.where(child < 0, splits + ~child, child) for child in (left, right))
        at_leaves = np.full(len(leaves), -1)
        left, right, feature, threshold = (
            np.append(each, at_leaves) for each in (left, right, feature, threshold)
        )
        yield _Tree(left, right, feature, threshold, value, max_depth=splits)
