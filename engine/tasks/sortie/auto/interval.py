"""How far the truth may fall from a day's prediction: a scale that is the day's own, times a shape that all share.

This is locally weighted conformal prediction (Lei et al., J. Am. Stat. Assoc. 113, 2018).
"""

import numpy as np

from engine.core.parts import part
from engine.evaluation.estimates import BELL, LEVELS
from engine.learners.forest import Forest
from engine.learners.sampling import SEED_LIMIT

FEWEST_SCALED_ROWS = 100  # fewer cannot show which days are the harder ones
MOST_SCALED_ROWS = 3000
TREES, LEAST_LEAF_ROWS, COLUMN_SHARE = 40, 8, 0.5
SEEN_SHARE = 0.5  # of the rows, for each tree. The others are scaled by it.
COMMON_SHARE = 0.1  # of the mean error, which is granted to every day
TINY_ERROR = 1e-12  # so that a perfect fit's can be divided by


@part("sortie.interval")
class Interval:
    """In standard deviations of the target."""

    shape: np.ndarray  # the errors' quantiles at `LEVELS`, in units of the scale
    scales: Forest | None = None  # the size of a day's error, from its inputs. With none it is 1.

    @classmethod
    def learn(cls, inputs: np.ndarray, errors: np.ndarray, rng: np.random.Generator) -> "Interval":
        """From held-out rows: their `inputs` (rows, inputs), and each one's truth less its prediction."""
        if len(errors) < FEWEST_SCALED_ROWS:
            return cls(_shape_of(errors))
        sample = rng.permutation(len(errors))[:MOST_SCALED_ROWS]
        inputs, errors = np.ascontiguousarray(inputs[sample], np.float32), errors[sample]
        sizes = np.abs(errors) + COMMON_SHARE * np.abs(errors).mean() + TINY_ERROR
        forest, unseen_scales = _grow_scales(inputs, sizes, rng)
        return cls(_shape_of(errors / unseen_scales), forest)

    def scale(self, inputs: np.ndarray) -> np.ndarray:
        return self.scales(inputs)[:, 0] if self.scales else np.ones(len(inputs))


def _grow_scales(
    inputs: np.ndarray, sizes: np.ndarray, rng: np.random.Generator
) -> tuple[Forest, np.ndarray]:
    """A forest of the `sizes`, and what each row gets from the trees that have not seen it."""
    from sklearn.tree import ExtraTreeRegressor

    trees, sums, counts = [], np.zeros(len(sizes)), np.zeros(len(sizes))
    for _ in range(TREES // 2):
        is_seen = rng.permutation(len(sizes)) < SEEN_SHARE * len(sizes)
        for seen in (is_seen, ~is_seen):
            seed = int(rng.integers(SEED_LIMIT))
            learner = ExtraTreeRegressor(
                max_features=COLUMN_SHARE, min_samples_leaf=LEAST_LEAF_ROWS, random_state=seed
            )
            trees.append(learner.fit(inputs[seen], sizes[seen], check_input=False).tree_)
            sums[~seen] += trees[-1].predict(inputs[~seen]).ravel()
            counts[~seen] += 1
    return Forest.of(trees), sums / counts


def _shape_of(errors: np.ndarray) -> np.ndarray:
    """Their quantiles. Few rows say little of the tails, which are then at least those of Student's t."""
    from scipy.special import stdtrit

    quantiles = np.quantile(errors, LEVELS, method="weibull")
    if len(errors) >= FEWEST_SCALED_ROWS:
        return quantiles
    of_student = stdtrit(len(errors), LEVELS) * np.sqrt(np.mean(np.square(errors)))
    return np.sort(
        np.where(LEVELS < 0.5, np.minimum(quantiles, of_student), np.maximum(quantiles, of_student))
    )


def symmetric_interval(half_width: float) -> Interval:
    """The same for every day, and normal."""
    return Interval(BELL * half_width)
