"""From a learner's scores to probabilities that can be believed."""

import numpy as np

from engine.core.parts import part
from engine.learners.neural_net import softmax

FLOOR = 2e-3  # added to a learner's probabilities, whose zeros are not to be believed
MOST_ROWS = 60_000  # more would add time, and no accuracy
# Weights on the squared distance from no change. These weak penalties keep the fit to separable data finite.
SHARPNESS_PENALTY = 1.0
BIAS_PENALTY = 0.3
LEAST_SHARPNESS = 0.1  # so that a poor learner's order of the classes is never erased or reversed
GRADIENT_TOLERANCE = 1e-2  # of the loss summed over the rows, which is far less than one row's effect


@part("calibration", 2)
class Calibration:
    """Temperature scaling (Guo et al., 2017), with a bias for each class.

    Probabilities p become softmax(sharpness · log(p + floor) + biases).
    """

    sharpness: float  # one over the temperature
    biases: np.ndarray  # (classes,)
    floor: float = 2e-3  # the default is that of version 1, which did not store it

    @classmethod
    def fit(cls, probabilities: np.ndarray, labels: np.ndarray, *, biased: bool = True) -> "Calibration":
        """Minimise the log loss of held-out `probabilities` (rows, classes). Unless `biased`, the biases are zero."""
        from scipy.optimize import minimize

        loss = _LogLoss(np.log(probabilities[:MOST_ROWS] + FLOOR), labels[:MOST_ROWS], biased)
        optimum = minimize(
            loss.value_and_gradient,
            loss.no_change,
            jac=True,
            hess=loss.hessian,
            method="trust-exact",
            options={"gtol": GRADIENT_TOLERANCE},
        ).x
        biases = optimum[1:] if biased else np.zeros(probabilities.shape[1])
        return cls(max(float(optimum[0]), LEAST_SHARPNESS), biases, FLOOR)

    def __call__(self, probabilities: np.ndarray) -> np.ndarray:
        return softmax(self.sharpness * np.log(probabilities + self.floor) + self.biases)


class _LogLoss:
    """The penalised log loss, as a function of the parameters: the sharpness, and then any biases."""

    def __init__(self, log_probabilities: np.ndarray, labels: np.ndarray, biased: bool) -> None:
        rows, classes = log_probabilities.shape
        bias_count = classes if biased else 0
        self.no_change = np.append(1.0, np.zeros(bias_count))
        self._penalties = np.append(SHARPNESS_PENALTY, np.full(bias_count, BIAS_PENALTY))
        self._logs = log_probabilities.astype(float, copy=False)
        self._true_cells = np.arange(rows), labels
        self._class_sizes = np.bincount(labels, minlength=classes)
        self._biased = biased
        self._latest_parameters, self._latest_probabilities = np.empty(0), np.empty(0)

    def value_and_gradient(self, parameters: np.ndarray) -> tuple[float, np.ndarray]:
        calibrated, change = self._calibrated(parameters), parameters - self.no_change
        value = -np.log(calibrated[self._true_cells]).sum() + self._penalties @ change**2 / 2
        by_sharpness = np.vdot(calibrated, self._logs) - self._logs[self._true_cells].sum()
        by_biases = calibrated.sum(0) - self._class_sizes if self._biased else []
        return float(value), np.append(by_sharpness, by_biases) + self._penalties * change

    def hessian(self, parameters: np.ndarray) -> np.ndarray:
        """The covariance, under each row's calibrated probabilities, of what the parameters multiply."""
        calibrated = self._calibrated(parameters)
        centred_logs = self._logs - np.einsum("ij,ij->i", calibrated, self._logs)[:, None]
        weighted_logs = calibrated * centred_logs
        hessian = np.zeros((len(parameters), len(parameters)))
        hessian[0, 0] = np.vdot(weighted_logs, centred_logs)
        if self._biased:
            hessian[0, 1:] = hessian[1:, 0] = weighted_logs.sum(0)
            hessian[1:, 1:] = np.diag(calibrated.sum(0)) - calibrated.T @ calibrated
        return hessian + np.diag(self._penalties)

    def _calibrated(self, parameters: np.ndarray) -> np.ndarray:
        """The latest are kept, because the optimiser asks for the value and the Hessian at the same place."""
        if not np.array_equal(parameters, self._latest_parameters):
            biases = parameters[1:] if self._biased else 0
            self._latest_probabilities = softmax(parameters[0] * self._logs + biases)
            self._latest_parameters = parameters.copy()
        return self._latest_probabilities
