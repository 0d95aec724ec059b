"""What the two stages of a model must provide: one makes features, and the other answers from them."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Protocol, Self, runtime_checkable

import numpy as np

from engine.core.settings import Settings
from engine.evaluation.bounds import Bound
from engine.evaluation.estimates import Estimates

HEALTHY = "normal"  # the role of a class that raises no alarm: a healthy machine, or background sound
# From windows (n, samples) to features (n, d). The windows are complex64 if the model was trained on I/Q.
Extractor = Callable[[np.ndarray], np.ndarray]


def healthy_mask(roles: Sequence[str | None]) -> np.ndarray:
    """For each class, whether its role is the healthy one."""
    return np.array([role == HEALTHY for role in roles], bool)


class FrontEnd(Protocol):
    """A registered part, comparable by value, that turns windows of a signal into rows of features.

    A method's `front_end` makes it. Each task has its own in engine/tasks/NAME/features, such as the transmitter's
    `DistortionFeatures`.
    """

    @property
    def window_s(self) -> float:
        """The length of one window."""

    @property
    def hop_s(self) -> float:
        """From the start of one window to the start of the next."""

    @property
    def past_s(self) -> float:
        """How far before its start a window's features may look."""

    @property
    def band_hz(self) -> float:
        """The highest frequency that the features need."""

    @property
    def keeps_offset(self) -> bool:
        """Whether it wants the windows as they are. Otherwise they come less their mean."""

    def extractor(self, sample_rate_hz: float, context: Settings) -> Extractor:
        """A fresh extractor for consecutive batches of one channel's windows. `context` is the task's."""


class TableEncoder(Protocol):
    """A registered part that turns a table's rows into rows of features.

    The only one is `Encoder`, in engine/pipelines/tables/encoder.py, which this layer may not import.
    """

    @property
    def choices(self) -> Mapping[str, object]:
        """What each column was for in training: the target, the time and so on."""


class Classifier(Protocol):
    """A registered part that judges rows of features, each by itself.

    A method's `fit` makes it. Each task has its own in engine/tasks/NAME/auto and paper, such as the transmitter's
    `Auto`. A stored model names its class by the `kind` that was given to `@part`.
    """

    @property
    def threshold(self) -> float:
        """The novelty above which the answer is `unknown`."""

    def score(self, features: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """The classes' probabilities (n, classes) and the novelty (n,)."""


class RowClassifier(Classifier, Protocol):
    """A classifier of a log's rows, where a rare fault may be worth naming before it is the likeliest class.

    The network task's `LogClassifier`, in engine/tasks/network/auto/classifier.py, is one.
    """

    @property
    def preference(self) -> np.ndarray:
        """Weights on the classes' probabilities, in choosing the best match."""

    @property
    def healthy(self) -> np.ndarray:
        """A mask over the classes."""


@runtime_checkable
class Regressor(Protocol):
    """A registered part that predicts a number for each row of features.

    The sortie task's `BlendRegressor`, in engine/tasks/sortie/auto/regressor.py, is one.
    """

    @property
    def bounds(self) -> tuple[Bound, ...]:
        """What its estimates are then kept within."""

    def estimate(self, features: np.ndarray, is_unknown: np.ndarray) -> Estimates:
        """For each row of `features` (n, d). Where the mask `is_unknown` is set, a feature is only a guess."""


Preprocessing = FrontEnd | TableEncoder
Predictor = Classifier | Regressor


@dataclass(frozen=True, eq=False)
class TrainingSet:
    """Rows of features, in time order within each source. Every class occurs."""

    features: np.ndarray
    labels: np.ndarray  # class codes. For tables: −1 for an unlabelled row, or the number to predict
    groups: np.ndarray  # rows of one group never stand on both sides of a split
    sources: np.ndarray  # the recording that each row came from, or its place in a table
    roles: tuple[str | None, ...]  # of each class

    def __getitem__(self, rows: np.ndarray) -> Self:
        return replace(
            self,
            features=self.features[rows],
            labels=self.labels[rows],
            groups=self.groups[rows],
            sources=self.sources[rows],
        )
