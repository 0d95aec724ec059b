"""How a method learns from recordings."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from typing import Generic, TypeVar

import numpy as np

from engine.core.settings import Settings
from engine.data.examples import Excerpt
from engine.evaluation.verdicts import Verdicts
from engine.model.interfaces import Classifier, FrontEnd, TrainingSet
from engine.model.task import Method
from engine.progress import Progress

SettingsT = TypeVar("SettingsT", bound=Settings)
ClassifierT = TypeVar("ClassifierT", bound=Classifier)


def _is_named(features: np.ndarray, verdicts: Verdicts) -> np.ndarray:
    return ~verdicts.is_unknown


@dataclass(frozen=True)
class RecordingMethod(Method, Generic[SettingsT, ClassifierT]):
    """A front end that turns windows into features, and a way to fit a classifier to those features."""

    settings: type[SettingsT]
    # Makes the model's front end from the settings, and from the training signals.
    front_end: Callable[[SettingsT, Sequence[Excerpt]], FrontEnd]
    # What it returns is the model's `classifier`, whose `score` gives every later verdict.
    # It must report to the `Progress` at least once, since that is where training is cancelled.
    fit: Callable[[TrainingSet, SettingsT, np.random.Generator, Progress], ClassifierT]
    # Further figures of merit for each held-out row, such as a reconstruction error, by name.
    measure: Callable[[ClassifierT, np.ndarray], Mapping[str, np.ndarray]] = lambda classifier, features: {}
    # The novelty that rows of one class would have if that class were not known, where a method can tell.
    as_stranger: Callable[[ClassifierT, np.ndarray, int], np.ndarray] | None = None
    # A mask of the rows whose abnormal verdict is to be believed on a sensor that the model was not trained on.
    holds_on_any_sensor: Callable[[np.ndarray, Verdicts], np.ndarray] = _is_named
    # Whether it learns from windows at random places. Evenly spaced ones may show a tone at only a few phases.
    learns_from_crops: bool = False


def recording_method(method: Method) -> RecordingMethod:
    """One of the methods of a task whose input is recordings."""
    assert isinstance(method, RecordingMethod)
    return method
