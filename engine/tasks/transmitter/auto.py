"""The default transmitter method: a forest names the distortion, and each class's ranges say when it is new."""

from collections.abc import Sequence

import numpy as np

from engine.core.parts import part
from engine.core.settings import Settings, setting
from engine.data.examples import Excerpt
from engine.evaluation.verdicts import Verdicts
from engine.learners.forest import Forest, grow_classifier
from engine.learners.ranges import Ranges
from engine.model.interfaces import TrainingSet
from engine.pipelines.recordings.method import RecordingMethod
from engine.progress import Progress
from engine.tasks.transmitter.capture import SHORTEST, window_for
from engine.tasks.transmitter.features import COLUMNS, LAYOUT, LEAST_CHANGE, DistortionFeatures, columns

TONAL_SHARE = 0.6  # of the power, in two tones at most
# Less of these than in training is no cause for doubt.
_HARMLESS_WHEN_LOW = columns("spurs", "skirt", "floor")
_PLACES = COLUMNS["spur_place"]
_OF_TONES = ("harmonics", "spurs", "skirt", "spur_place")


class AutoSettings(Settings):
    window: int = setting(
        2048,
        "Window",
        "Longer shows fainter distortion. The shortest capture limits it.",
        unit="samples",
        low=SHORTEST,
        high=1 << 16,
    )
    trees: int = setting(100, "Trees", "The size of the forest.", low=1, high=2000)


@part("transmitter.auto")
class Auto:
    learnt: np.ndarray  # the columns that the forest sees
    forest: Forest
    ranges: tuple[Ranges, ...]  # of each class
    watched: np.ndarray  # (classes, columns): where leaving the class's range makes a window unknown
    threshold: float = 1.0

    def score(self, features: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        probabilities = self.forest(features[:, self.learnt])
        departures = np.stack([ranges.departures(features) for ranges in self.ranges], axis=1)
        departures[:, :, _HARMLESS_WHEN_LOW] = np.maximum(departures[:, :, _HARMLESS_WHEN_LOW], 0)
        departures = np.abs(departures)
        # A spur is in place if it keeps any one of the relations that held for its class.
        places = departures[:, :, _PLACES]
        departures[:, :, _PLACES] = np.where(
            self.watched[:, _PLACES], places, places.max(2, keepdims=True)
        ).min(2, keepdims=True)
        novelty = (departures * self.watched).max(2)
        return probabilities, novelty[np.arange(len(features)), probabilities.argmax(1)]


def _fit(examples: TrainingSet, settings: AutoSettings, rng: np.random.Generator, progress: Progress) -> Auto:
    """Tones are judged with no regard to where they lie. A modulated channel is also judged by its spectrum."""
    features, labels = examples.features, examples.labels
    by_class = [features[labels == label] for label in range(len(examples.roles))]
    tonal = [np.median(rows[:, COLUMNS["tone_share"]]) > TONAL_SHARE for rows in by_class]
    left_out = ("bands",) if all(tonal) else () if any(tonal) else _OF_TONES
    learnt = columns(*(name for name in LAYOUT if name not in left_out))
    watched = np.zeros((len(by_class), features.shape[1]), bool)
    ranges = tuple(Ranges.fit(rows, LEAST_CHANGE) for rows in by_class)
    for mask, rows, own, is_tonal in zip(watched, by_class, ranges, tonal, strict=True):
        mask[columns("bending", "shape", "floor", "tone_share", *(_OF_TONES if is_tonal else ("bands",)))] = (
            True
        )
        first, second = np.median(rows[:, COLUMNS["spurs"]], axis=0)
        # The place of a spur means nothing if it is only the noise's highest peak, or is a second test tone.
        mask[_PLACES] &= (1.5 * second < first < 0.5) & (own.reach[_PLACES] < 1.3 * own.reach[_PLACES].min())
    weights = 1 / np.bincount(labels)[labels]
    forest = grow_classifier(
        features[:, learnt], labels, weights, settings.trees, rng, progress, max_features=0.5
    )
    return Auto(learnt, forest, ranges, watched)


def _front_end(settings: AutoSettings, signals: Sequence[Excerpt]) -> DistortionFeatures:
    return DistortionFeatures(*window_for(signals, settings.window))


def _holds_on_any_sensor(features: np.ndarray, verdicts: Verdicts) -> np.ndarray:
    """Gain, phase and frequency are ignored, so a carrier that is unfamiliar on any input is a distorted one."""
    return ~verdicts.is_unknown | (features[:, columns("tone_share")][:, 0] > TONAL_SHARE)


METHOD = RecordingMethod(
    "auto",
    "Distortion measures, whatever the tone or gain.",
    AutoSettings,
    _front_end,
    _fit,
    holds_on_any_sensor=_holds_on_any_sensor,
)
