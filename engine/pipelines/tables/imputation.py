"""Filling a blank from the other numbers in its row, by a ridge regression of each column on the rest."""

import numpy as np

from engine.learners.thin_covariance import MOST_EXACT_COLUMNS, ThinCovariance

LEAST_RIDGE = 0.05  # in variances; it grows with the ratio of columns to rows
# The regressions' weights (columns, columns) or, for very many columns, the covariance that gives them.
Imputer = np.ndarray | ThinCovariance


def fit_imputer(deviations: np.ndarray) -> Imputer:
    """From standardised numbers (rows, columns). One inverse of their covariance gives all the regressions."""
    rows, columns = deviations.shape
    ridge = LEAST_RIDGE + columns / rows
    if columns > MOST_EXACT_COLUMNS:
        return ThinCovariance.fit(deviations, ridge)
    precision = np.linalg.inv(deviations.T @ deviations / rows + ridge * np.eye(columns))
    return np.eye(columns) - precision / precision.diagonal()


def impute(deviations: np.ndarray, is_blank: np.ndarray, imputer: Imputer, rounds: int) -> np.ndarray:
    """`deviations` with estimates where `is_blank`. Over several `rounds`, blanks in one row inform each other."""
    for _ in range(rounds):
        estimates = imputer.guess(deviations) if isinstance(imputer, ThinCovariance) else deviations @ imputer
        deviations = np.where(is_blank, estimates, deviations)
    return deviations
