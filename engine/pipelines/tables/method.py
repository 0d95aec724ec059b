"""How a method learns from a table."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Generic, TypeVar

import numpy as np

from engine.core.settings import Settings
from engine.model.interfaces import Regressor, RowClassifier, TrainingSet
from engine.model.task import Method
from engine.pipelines.tables.dataset import TableDataset
from engine.pipelines.tables.encoder import Encoder
from engine.progress import Progress

SettingsT = TypeVar("SettingsT", bound=Settings)


@dataclass(frozen=True, eq=False)
class TableTrainingSet(TrainingSet):
    encoder: Encoder  # what made the features


@dataclass(frozen=True)
class TableMethod(Method, Generic[SettingsT]):
    """Each fold calls `encoder`, encodes its training rows with the result, and hands them to `fit`."""

    settings: type[SettingsT]
    # Fits an encoder, given the settings, the data set, and the places of the rows that it may learn from.
    encoder: Callable[[SettingsT, TableDataset, np.ndarray], Encoder]
    # Returns the model's `predictor`. It must report to the `Progress` at least once, as training is cancelled there.
    fit: Callable[[TableTrainingSet, SettingsT, np.random.Generator, Progress], RowClassifier | Regressor]
