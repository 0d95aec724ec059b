"""How `auto` is trained: by enrolling every class into an empty model."""

from collections.abc import Sequence

import numpy as np

from engine.core.settings import Settings, setting
from engine.data.examples import Excerpt
from engine.evaluation.verdicts import Verdicts
from engine.messages import Message
from engine.model.interfaces import TrainingSet
from engine.pipelines.recordings.method import RecordingMethod
from engine.progress import Progress
from engine.tasks.vessel.auto.fusion import Fusion
from engine.tasks.vessel.auto.passage import new_line_score
from engine.tasks.vessel.auto.rules import LEAST_ROUGHNESS, Rules
from engine.tasks.vessel.features import (
    NARROWEST_BAND_HZ,
    USUAL_BAND_HZ,
    Features,
    LinesAndTimbre,
    reachable_band_hz,
)
from engine.tasks.vessel.matcher import as_stranger

# Those that new models are given.
RULES = Rules(
    discounts_site=True,
    common_share=1.0,
    averaging_power=0.06,
    least_roughness=LEAST_ROUGHNESS,
    stranger_mean=0.165,
)
MACHINERY_LINE_SCORE = 2 * RULES.noise_line_score  # no hydrophone's own timbre makes lines this strong


class AutoSettings(Settings):
    band_hz: float = setting(
        USUAL_BAND_HZ,
        Message("Band"),
        Message("The highest frequency heard, or half the lowest sample rate."),
        unit="Hz",
        low=NARROWEST_BAND_HZ,
        high=48_000,
    )


def _front_end(settings: AutoSettings, signals: Sequence[Excerpt]) -> LinesAndTimbre:
    return LinesAndTimbre(reachable_band_hz(settings.band_hz, signals))


def _fit(
    examples: TrainingSet, settings: AutoSettings, rng: np.random.Generator, progress: Progress
) -> Fusion:
    progress.update(0)
    return Fusion(passages=(), background=(), rules=RULES).enrolled(examples)


def _holds_on_any_sensor(rows: np.ndarray, verdicts: Verdicts) -> np.ndarray:
    """The windows with a named vessel, or with the lines of machinery."""
    return ~verdicts.is_unknown | (new_line_score(Features.of(rows), RULES) > MACHINERY_LINE_SCORE)


METHOD = RecordingMethod(
    "auto",
    Message("Matches tonal lines and timbre. Six seconds will do."),
    AutoSettings,
    _front_end,
    _fit,
    as_stranger=as_stranger,
    holds_on_any_sensor=_holds_on_any_sensor,
)
