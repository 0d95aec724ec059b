"""The default transmitter method: a forest names the distortion, and each class's ranges say when it is new.

Every limit that a verdict rests on is learnt, and stored in the model.
"""

from collections.abc import Sequence

import numpy as np

from engine.core.parts import part
from engine.core.settings import Settings, setting
from engine.data.examples import Excerpt
from engine.evaluation.verdicts import Verdicts
from engine.learners.forest import Forest, grow_forest
from engine.learners.forest_plans import weighted_classes
from engine.learners.ranges import Ranges
from engine.messages import Message
from engine.model.interfaces import TrainingSet
from engine.pipelines.recordings.method import RecordingMethod
from engine.pipelines.recordings.stream import has_signal
from engine.progress import Progress
from engine.tasks.transmitter.features.columns import LEAST_CHANGE, Group, column, columns
from engine.tasks.transmitter.features.distortion import DistortionFeatures
from engine.tasks.transmitter.features.windows import SHORTEST
from engine.tasks.transmitter.measurements.tones import measure

# A window shows a carrier with more than this share of its power in two tones.
CARRIER_SHARE = 0.6
# A class is tonal if its windows usually have this share, which a tone still has at an SNR of −2 dB.
TONAL_SHARE = 0.35
# A spur less than this factor above the next one is only the noise's highest peak.
DISTINCT_SPUR_FACTOR = 1.5
# A spur with more than this share of the fundamental's amplitude is a second test tone.
SECOND_TONE_SHARE = 0.5
# A way to state a spur's place holds for a class if its range is within this factor of the narrowest way's.
STEADY_PLACE_FACTOR = 1.3
# Each split of a tree chooses among this share of the columns.
SPLIT_SHARE = 0.5
# The usual window shows a flat top down to about this SNR. For each 3 dB less, it must be twice as long.
USUAL_WINDOW, ENOUGH_SNR_DB = 2048, 8.0
MODULATED_IQ_SNR_DB = 5.0  # its own symbols hide an image or leakage, as noise would
LONGEST_WINDOW = 1 << 16
SURVEYED_CAPTURES = 9

_ALWAYS_CHECKED = (Group.BENDING, Group.SHAPE, Group.FLOOR, Group.TONE_SHARE)
_OF_TONES = (Group.HARMONICS, Group.SPURS, Group.SKIRT, Group.SPUR_PLACE)
_OF_MODULATION = (Group.SPECTRUM,)
# Less of these than in training is no cause for doubt.
_HARMLESS_WHEN_LOW = columns(Group.SPURS, Group.SKIRT, Group.FLOOR)
_PLACES = columns(Group.SPUR_PLACE)


class AutoSettings(Settings):
    window: int | None = setting(
        None,
        Message("Window"),
        Message(
            "Longer shows fainter distortion. By default 2,048, or more in noise. The shortest capture limits it."
        ),
        unit=Message("samples"),
        low=SHORTEST,
        high=LONGEST_WINDOW,
    )
    trees: int = setting(100, Message("Trees"), Message("The size of the forest."), low=1, high=2000)


@part("transmitter.auto", 2, renamed={"watched": "checked"})
class Auto:
    learnt: np.ndarray  # the columns that the forest sees
    forest: Forest
    ranges: tuple[Ranges, ...]  # of each class
    checked: np.ndarray  # (classes, columns): where leaving the class's range makes a window unknown
    threshold: float = 1.0

    def score(self, features: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """The novelty is the window's furthest departure from the ranges of its likeliest class."""
        probabilities = self.forest(features[:, self.learnt])
        departures = np.stack([ranges.departures(features) for ranges in self.ranges], axis=1)
        departures[:, :, _HARMLESS_WHEN_LOW] = np.maximum(departures[:, :, _HARMLESS_WHEN_LOW], 0)
        departures = np.abs(departures)  # (windows, classes, columns)
        # A spur is in place if it keeps any one of the relations that held for its class.
        places = departures[:, :, _PLACES]
        checked_places = np.where(self.checked[:, _PLACES], places, places.max(2, keepdims=True))
        departures[:, :, _PLACES] = checked_places.min(2, keepdims=True)
        novelty = (departures * self.checked).max(2)
        return probabilities, novelty[np.arange(len(features)), probabilities.argmax(1)]


def _fit(examples: TrainingSet, settings: AutoSettings, rng: np.random.Generator, progress: Progress) -> Auto:
    """Tones are judged with no regard to where they lie. A modulated channel is also judged by its spectrum."""
    features, labels = examples.features, examples.labels
    by_class = [features[labels == label] for label in range(len(examples.roles))]
    ranges = tuple(Ranges.fit(rows, LEAST_CHANGE) for rows in by_class)
    checked = np.array([_checked_columns(*pair) for pair in zip(by_class, ranges, strict=True)])
    are_tonal = [_is_tonal(rows) for rows in by_class]
    groups = set(Group)
    if all(are_tonal):
        groups -= set(_OF_MODULATION)
    elif not any(are_tonal):
        groups -= set(_OF_TONES)
    learnt = columns(*groups)
    weights = 1 / np.bincount(labels)[labels]  # so that each class weighs the same
    plan = weighted_classes(features[:, learnt], labels, weights, rng, column_share=SPLIT_SHARE)
    forest = grow_forest(plan, settings.trees, rng, progress).forest
    return Auto(learnt, forest, ranges, checked)


def _is_tonal(rows: np.ndarray) -> bool:
    return bool(np.median(rows[:, column(Group.TONE_SHARE)]) > TONAL_SHARE)


def _checked_columns(rows: np.ndarray, ranges: Ranges) -> np.ndarray:
    """A mask of the columns whose ranges mean something for the class that has these rows."""
    checked = np.zeros(rows.shape[1], bool)
    checked[columns(*_ALWAYS_CHECKED, *(_OF_TONES if _is_tonal(rows) else _OF_MODULATION))] = True
    spur, next_spur = np.median(rows[:, columns(Group.SPURS)], axis=0)
    has_spur = DISTINCT_SPUR_FACTOR * next_spur < spur < SECOND_TONE_SHARE
    place_reach = ranges.reach[_PLACES]
    checked[_PLACES] &= has_spur & (place_reach < STEADY_PLACE_FACTOR * place_reach.min())
    return checked


def _front_end(settings: AutoSettings, signals: Sequence[Excerpt]) -> DistortionFeatures:
    return DistortionFeatures.for_signals(signals, settings.window or _window_for(signals))


def _window_for(signals: Sequence[Excerpt]) -> int:
    """One that is long enough for the noise on these captures' tones."""
    snrs_db = []
    for signal in signals[:: 1 + len(signals) // SURVEYED_CAPTURES]:
        opening = signal.channel.read(signal.start, min(signal.stop, signal.start + USUAL_WINDOW))
        if len(opening) >= SHORTEST and has_signal(opening[None])[0]:
            measured = measure(opening, signal.sample_rate_hz)
            if measured.is_steady:
                snrs_db.append(measured.snr_db)
            elif measured.is_complex:
                snrs_db.append(MODULATED_IQ_SNR_DB)
    lack_db = ENOUGH_SNR_DB - float(np.median(snrs_db or [ENOUGH_SNR_DB]))
    return min(USUAL_WINDOW * 2 ** max(0, round(lack_db / 3)), LONGEST_WINDOW)


def _holds_on_any_sensor(features: np.ndarray, verdicts: Verdicts) -> np.ndarray:
    """The windows with a named distortion or with a carrier.

    Gain, phase and frequency are ignored, so a carrier that is unfamiliar on any input is a distorted one.
    """
    return ~verdicts.is_unknown | (features[:, column(Group.TONE_SHARE)] > CARRIER_SHARE)


METHOD = RecordingMethod(
    "auto",
    Message("Distortion measures, whatever the tone or gain."),
    AutoSettings,
    _front_end,
    _fit,
    holds_on_any_sensor=_holds_on_any_sensor,
)
