"""The two ways to judge an autoencoder's features: the paper's matching of bits, and a softmax layer."""

from dataclasses import replace
from typing import Self

import numpy as np

from engine.core.parts import part
from engine.learners.codes import Codebook
from engine.learners.geometry import Scaler
from engine.learners.neural_net import Autoencoder, NeuralNet, softmax

# A limit lets through this share of the held-out rows that were named rightly.
ACCEPTED_SHARE = 0.95
# The limit on the reconstruction error is wider by this factor, for recordings of another day.
ERROR_MARGIN = 1.5
# Novelty is divided by a limit, so none may be 0.
LEAST_LIMIT = 1e-6


@part("bearing.softmax-head")
class SoftmaxHead:
    """An autoencoder's features under a softmax layer. What it cannot rebuild is novel."""

    scaler: Scaler
    autoencoder: Autoencoder
    head: NeuralNet
    error_limit: float = 1.0
    threshold: float = 1.0

    def code(self, features: np.ndarray) -> np.ndarray:
        """The hidden layer's activations."""
        return self.autoencoder.encoder(self.scaler(features))

    def rebuilt(self, features: np.ndarray) -> np.ndarray:
        """The scaled features, as decoded from their code."""
        return self.autoencoder.decoder(self.code(features))

    def error(self, features: np.ndarray) -> np.ndarray:
        """Each row's summed squared error of reconstruction."""
        return self.autoencoder.error(self.scaler(features))

    def score(self, features: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        return softmax(self.head(self.code(features))), self.error(features) / self.error_limit

    def calibrated(self, trial: Self, features: np.ndarray) -> Self:
        """With its limit set by how `trial` does on `features`, which that model was not trained on."""
        return replace(self, error_limit=ERROR_MARGIN * _limit_on(trial.error(features)))


@part("bearing.code-rules", by_value=True)
class CodeRules:
    """The numbers by which a `CodeMatcher` judges. The defaults are those of models that store none."""

    sharpness: float = 20  # turns shares of agreeing bits into the logits of probabilities


@part("bearing.code-matcher", 2)
class CodeMatcher:
    """An input is novel if too few bits agree with any stored sample, or if it cannot be rebuilt."""

    scaler: Scaler
    autoencoder: Autoencoder
    codebook: Codebook
    error_limit: float = 1.0
    mismatch_limit: float = 1.0  # on the share of bits that disagree
    threshold: float = 1.0
    rules: CodeRules = CodeRules()  # stored since version 2

    def code(self, features: np.ndarray) -> np.ndarray:
        """The hidden layer's activations."""
        return self.autoencoder.encoder(self.scaler(features))

    def rebuilt(self, features: np.ndarray) -> np.ndarray:
        """The scaled features, as decoded from their quantised code."""
        return self.autoencoder.decoder(self.codebook.quantised(self.code(features)))

    def error(self, features: np.ndarray) -> np.ndarray:
        """Each row's summed squared error of reconstruction."""
        return np.square(self.rebuilt(features) - self.scaler(features)).sum(1)

    def score(self, features: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        agreement = self.codebook.class_agreement(self.code(features))
        mismatch = 1 - agreement.max(1)
        novelty = np.maximum(mismatch / self.mismatch_limit, self.error(features) / self.error_limit)
        return softmax(self.rules.sharpness * agreement), novelty

    def calibrated(self, trial: Self, features: np.ndarray) -> Self:
        """With its limits set by how `trial` does on `features`, which that model was not trained on."""
        mismatch = 1 - trial.codebook.class_agreement(trial.code(features)).max(1)
        one_bit = 1 / self.codebook.prototypes.shape[1]
        return replace(
            self,
            error_limit=ERROR_MARGIN * _limit_on(trial.error(features)),
            mismatch_limit=_limit_on(mismatch) + one_bit,
        )


def _limit_on(values: np.ndarray) -> float:
    return max(float(np.quantile(values, ACCEPTED_SHARE)), LEAST_LIMIT)
