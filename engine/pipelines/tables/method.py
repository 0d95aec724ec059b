"""How a method learns from a table."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Any, Generic, TypeVar

import numpy as np

from engine.core.settings import Settings
from engine.model.interfaces import Regressor, RowClassifier, TrainingSet
from engine.model.task import Method
from engine.pipelines.tables.dataset import TableDataset
from engine.pipelines.tables.encoder import Encoder
from engine.pipelines.tables.rows import Rows
from engine.progress import Progress

SettingsT = TypeVar("SettingsT", bound=Settings)


@dataclass(frozen=True, eq=False)
class HeldOutVotes:
    """What a method's candidates said of rows that they had not learnt from."""

    votes: np.ndarray  # (candidates, rows, classes); of a forecast, (candidates, rows)
    labels: np.ndarray  # (rows,)
    places: np.ndarray  # (rows,)
    rows: Rows  # of the whole table

    @classmethod
    def joined(cls, pieces: Sequence["HeldOutVotes"]) -> "HeldOutVotes":
        return cls(
            np.hstack([each.votes for each in pieces]),
            np.concatenate([each.labels for each in pieces]),
            np.concatenate([each.places for each in pieces]),
            pieces[0].rows,
        )


@dataclass(frozen=True, eq=False)
class TableTrainingSet(TrainingSet):
    encoder: Encoder  # what made the features
    rows: Rows  # of the whole table, in which these examples' places are their `sources`
    # These two are for a method with `Tuning`, if that applies: a fold's set has the first, and the final both.
    is_tuned: bool = False
    held_out: HeldOutVotes | None = None


@dataclass(frozen=True)
class Tuning(Generic[SettingsT]):
    """For a method that makes its choices on the validation's own folds, and so needs no folds within them.

    A fold's `fit` returns a predictor with all its candidates. Each fold is scored with the choices that the other
    folds' rows lead to, so that no row has a say in its own answer.
    """

    applies_to: Callable[[TableDataset], bool]
    # What the candidates of a fold's predictor say of some features: see `HeldOutVotes`.
    votes: Callable[[Any, np.ndarray], np.ndarray]
    # That predictor, with its choices made.
    tuned: Callable[[Encoder, Any, HeldOutVotes, SettingsT], RowClassifier | Regressor]


@dataclass(frozen=True)
class TableMethod(Method, Generic[SettingsT]):
    """Each fold calls `encoder`, encodes its training rows with the result, and hands them to `fit`."""

    settings: type[SettingsT]
    # Fits an encoder, given the settings, the data set, and the places of the rows that it may learn from.
    encoder: Callable[[SettingsT, TableDataset, np.ndarray], Encoder]
    # Returns the model's `predictor`. It must report to the `Progress` at least once, as training is cancelled there.
    fit: Callable[[TableTrainingSet, SettingsT, np.random.Generator, Progress], RowClassifier | Regressor]
    tuning: Tuning[SettingsT] | None = None
