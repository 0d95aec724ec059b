"""Each quick form gives what the plain one does."""

import lightgbm
import numpy as np
import pytest
from sklearn.ensemble import ExtraTreesClassifier

from engine.learners.boosting import BoostedTrees, trees_in
from engine.learners.forest import Forest
from engine.learners.forest_kernel import summed_leaves
from engine.learners.quick_math import arcsinh, median_of


@pytest.fixture
def examples():
    rows = np.random.default_rng(0).normal(size=(603, 6)).astype(np.float32)
    return rows[:400], (rows[:400, 0] > 0).astype(int) + (rows[:400, 1] > 1), rows[400:]


def test_stored_boosted_trees_predict_as_lightgbm_does(examples):
    rows, labels, unseen = examples
    parameters = {"objective": "multiclass", "num_class": 3, "verbosity": -1, "num_threads": 1}
    booster = lightgbm.train(parameters, lightgbm.Dataset(rows, labels), 20)
    stored = BoostedTrees(Forest.of(trees_in(booster.model_to_string(), 3)))
    np.testing.assert_allclose(stored(unseen), booster.predict(unseen), atol=1e-5)


def test_the_compiled_walk_predicts_as_scikit_learn_does(examples):
    rows, labels, unseen = examples
    grown = ExtraTreesClassifier(11, random_state=0).fit(rows, labels)
    forest = Forest.of(each.tree_ for each in grown.estimators_)
    sums = summed_leaves(
        forest.roots, forest.columns, forest.thresholds, forest.children, forest.leaves, unseen
    )
    np.testing.assert_allclose(sums / 11, grown.predict_proba(unseen), atol=1e-6)


@pytest.mark.parametrize("count", range(1, 12))
def test_the_median_of_a_few_arrays_is_their_upper_middle_value(count):
    arrays = np.random.default_rng(count).integers(8, size=(count, 50, 7)).astype(np.float32)
    np.testing.assert_array_equal(median_of(arrays), np.sort(arrays, axis=0)[count // 2])


def test_arcsinh_is_numpys():
    values = (np.logspace(-6, 17, 200) * [[1], [-1], [0]]).astype(np.float32)
    np.testing.assert_allclose(arcsinh(values), np.arcsinh(values), rtol=1e-6, atol=2e-7)
