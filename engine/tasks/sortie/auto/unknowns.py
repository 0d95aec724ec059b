"""A day whose indicators are not all known stands for many days: those that agree with what is known.

Each takes the regression of the unknown features on the known ones, plus the residuals of one training day.
"""

import numpy as np

from engine.core.parts import part

MOST_DAYS = 96
DAYS_A_FEATURE = 16  # so that a stray blank costs little time
LEAST_RIDGE = 0.01  # in variances; it grows with the ratio of known features to rows
MOST_MODELLED = 300  # features. The work for each pattern of blanks grows as their cube.


@part("sortie.unknowns")
class Unknowns:
    modelled: np.ndarray  # the indices of the features that it covers. Any others keep the encoder's guess.
    means: np.ndarray
    covariance: np.ndarray
    centred_rows: np.ndarray  # (days, modelled): some training rows, less the means
    training_rows: int

    @classmethod
    def learn(cls, features: np.ndarray, chosen: np.ndarray | None, rng: np.random.Generator) -> "Unknowns":
        """`chosen` are the features that matter, where a wide table was screened."""
        modelled = (np.arange(features.shape[1]) if chosen is None else chosen)[:MOST_MODELLED]
        means = features[:, modelled].mean(0)
        centred = features[:, modelled] - means
        days = centred[rng.permutation(len(centred))[:MOST_DAYS]]
        return cls(modelled, means, centred.T @ centred / len(centred), days, len(centred))

    def possible_days(self, features: np.ndarray, is_unknown: np.ndarray) -> np.ndarray:
        """(rows, days, features), for rows that all lack the same: `is_unknown` is a mask over `modelled`."""
        unknown, known = np.flatnonzero(is_unknown), np.flatnonzero(~is_unknown)
        of_known = self.covariance[np.ix_(known, known)]
        inverse = np.linalg.inv(
            of_known + (LEAST_RIDGE + len(known) / self.training_rows) * np.eye(len(known))
        )
        slopes = inverse @ self.covariance[np.ix_(known, unknown)]
        days = self.centred_rows[: DAYS_A_FEATURE * len(unknown)]
        residuals = days[:, unknown] - days[:, known] @ slopes
        # The regression was fitted to these days, and misses new ones by more (Akaike's final prediction error).
        fitted_share = np.sum(inverse * of_known) / self.training_rows
        residuals = (residuals - residuals.mean(0)) * np.sqrt((1 + fitted_share) / (1 - fitted_share))
        expected = self.means[unknown] + (features[:, self.modelled[known]] - self.means[known]) @ slopes
        possible = np.repeat(features[:, None, :], len(days), axis=1)
        possible[:, :, self.modelled[unknown]] = expected[:, None, :] + residuals
        return possible
