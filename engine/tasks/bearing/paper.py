"""The paper's method, `sdae-codes`, and its three baselines."""

from collections.abc import Callable, Sequence
from dataclasses import replace
from functools import partial

import numpy as np

from engine.core.parts import part
from engine.core.settings import Settings, setting
from engine.data.examples import Excerpt
from engine.dsp.spectrum import band_means, decibels, welch
from engine.evaluation.splits import held_out
from engine.learners import settings as common
from engine.learners.codes import Codebook
from engine.learners.geometry import Scaler
from engine.learners.neural_net import Autoencoder, NeuralNet, softmax
from engine.model.interfaces import Extractor, TrainingSet
from engine.pipelines.recordings.method import RecordingMethod
from engine.progress import Progress
from engine.tasks.bearing.band import BandSettings

CALIBRATION_SHARE = 0.25
ACCEPTED_SHARE = 0.95  # of the held-out rows that were named rightly
ERROR_MARGIN = 1.5
SHARPNESS = 20  # turns shares of agreeing bits into probabilities
REPEATS = 3


class DenoisingSettings(common.NetworkSettings, BandSettings):
    bands: int = setting(256, "Spectrum bands", "The number of inputs.", low=8, high=2048)
    hidden: int = common.units(64)
    masking: float = setting(0.2, "Masking", "The share of inputs set to zero in training.", low=0, high=0.9)
    steps: int = common.steps(400)


class SparseSettings(DenoisingSettings):
    sparsity_weight: float = common.sparsity_weight(0.5)
    activity: float = common.activity()


class CodeSettings(SparseSettings):
    prototypes: int = setting(4, "Prototypes", "Stored samples for each class.", low=1, high=64)
    tolerance: float = setting(
        2.0, "Tolerance", "How far a unit may differ and still agree.", unit="deviations", low=0.1, high=20
    )
    error_ratio: float = setting(
        1.1,
        "Allowed error",
        "Training repeats while quantising raises the error by more than this factor.",
        low=1,
    )


@part("bearing.log-spectrum", by_value=True)
class LogSpectrum:
    """A window's log magnitude spectrum, in equal bands."""

    window_s: float
    band_hz: float
    bands: int
    past_s: float = 0.0

    @classmethod
    def of(cls, settings: DenoisingSettings, signals: Sequence[Excerpt]) -> "LogSpectrum":
        return cls(settings.window_s, settings.band_for(signals), settings.bands)

    @property
    def hop_s(self) -> float:
        return self.window_s / 2

    @property
    def keeps_offset(self) -> bool:
        return False

    def extractor(self, sample_rate_hz: float, context: Settings) -> Extractor:
        length = max(4, round(self.window_s * sample_rate_hz) // 4)
        edges_hz = np.linspace(0, self.band_hz, self.bands + 1)
        return lambda windows: decibels(
            band_means(welch(windows, sample_rate_hz, length), sample_rate_hz / length, edges_hz)
        )


@part("bearing.softmax-head")
class SoftmaxHead:
    """An autoencoder's features under a softmax layer. What it cannot rebuild is novel."""

    scaler: Scaler
    autoencoder: Autoencoder
    head: NeuralNet
    error_limit: float = 1.0
    threshold: float = 1.0

    def error(self, features: np.ndarray) -> np.ndarray:
        return self.autoencoder.error(self.scaler(features))

    def score(self, features: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        logits = self.head(self.autoencoder.encoder(self.scaler(features)))
        return softmax(logits), self.error(features) / self.error_limit

    def calibrated(self, trial: "SoftmaxHead", features: np.ndarray) -> "SoftmaxHead":
        return replace(self, error_limit=ERROR_MARGIN * _accepting(trial.error(features)))


@part("bearing.code-matcher")
class CodeMatcher:
    """An input is novel if too few bits agree with any stored sample, or if it cannot be rebuilt."""

    scaler: Scaler
    autoencoder: Autoencoder
    codebook: Codebook
    error_limit: float = 1.0
    mismatch_limit: float = 1.0
    threshold: float = 1.0

    def code(self, features: np.ndarray) -> np.ndarray:
        return self.autoencoder.encoder(self.scaler(features))

    def rebuilt(self, features: np.ndarray) -> np.ndarray:
        return self.autoencoder.decoder(self.codebook.quantised(self.code(features)))

    def error(self, features: np.ndarray) -> np.ndarray:
        return np.square(self.rebuilt(features) - self.scaler(features)).sum(1)

    def score(self, features: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        agreement = self.codebook.class_agreement(self.code(features))
        novelty = np.maximum(
            (1 - agreement.max(1)) / self.mismatch_limit, self.error(features) / self.error_limit
        )
        return softmax(SHARPNESS * agreement), novelty

    def calibrated(self, trial: "CodeMatcher", features: np.ndarray) -> "CodeMatcher":
        mismatch = 1 - trial.codebook.class_agreement(trial.code(features)).max(1)
        one_bit = 1 / self.codebook.prototypes.shape[1]
        return replace(
            self,
            error_limit=ERROR_MARGIN * _accepting(trial.error(features)),
            mismatch_limit=_accepting(mismatch) + one_bit,
        )


def _accepting(values: np.ndarray) -> float:
    return max(float(np.quantile(values, ACCEPTED_SHARE)), 1e-6)


def _pretrain(
    rows: np.ndarray, settings: DenoisingSettings, deep: bool, rng: np.random.Generator, progress: Progress
) -> Autoencoder:
    from engine.learners.autoencoder import Objective, pretrain

    objective = Objective(settings.weight_decay, masking=settings.masking)
    if isinstance(settings, SparseSettings):
        objective = replace(objective, sparsity_weight=settings.sparsity_weight, activity=settings.activity)
    widths = (2 * settings.hidden, settings.hidden) if deep else (settings.hidden,)
    return pretrain(rows, widths, objective, settings.schedule(settings.steps), rng, progress)


def _fit_head(
    examples: TrainingSet,
    settings: DenoisingSettings,
    rng: np.random.Generator,
    progress: Progress,
    *,
    deep: bool,
) -> SoftmaxHead:
    from engine.learners.supervised import fit_classes

    scaler = Scaler.fit(examples.features)
    rows = scaler(examples.features)
    autoencoder = _pretrain(rows, settings, deep, rng, progress.portion(0, 0.7))
    head = NeuralNet.random((settings.hidden, len(examples.roles)), "linear", "linear", rng)
    schedule = replace(settings.schedule(settings.steps), learning_rate=10 * settings.learning_rate)
    head = fit_classes(
        head,
        autoencoder.encoder(rows),
        examples.labels,
        schedule,
        rng,
        progress.portion(0.7, 1),
        settings.weight_decay,
    )
    return SoftmaxHead(scaler, autoencoder, head)


def _fit_codes(
    examples: TrainingSet, settings: CodeSettings, rng: np.random.Generator, progress: Progress
) -> CodeMatcher:
    from engine.learners.supervised import fit_values

    scaler = Scaler.fit(examples.features)
    rows = scaler(examples.features)
    autoencoder = _pretrain(rows, settings, False, rng, progress.portion(0, 0.7))
    code = autoencoder.encoder(rows)
    allowed = settings.error_ratio * autoencoder.error(rows).mean()
    tuning = settings.schedule(max(1, settings.steps // 4))
    for repeat, step in progress.portion(0.7, 1).each(range(REPEATS)):
        tolerance = settings.tolerance / (1 + repeat / 2)  # a finer code loses less
        codebook = Codebook.fit(code, examples.labels, settings.prototypes, tolerance, rng)
        decoder = fit_values(autoencoder.decoder, codebook.quantised(code), rows, tuning, rng, step)
        autoencoder = replace(autoencoder, decoder=decoder)
        matcher = CodeMatcher(scaler, autoencoder, codebook)
        if matcher.error(examples.features).mean() <= allowed:
            break
    return matcher


def _with_validated_limits(
    fit: Callable, examples: TrainingSet, settings: Settings, rng: np.random.Generator, progress: Progress
) -> SoftmaxHead | CodeMatcher:
    """Fit twice: once without some rows, whose scores set the limits, and once on all."""
    held = held_out(examples.labels, examples.groups, CALIBRATION_SHARE, rng)
    trial = fit(examples[~held], settings, rng, replace(progress.portion(0, 0.5), on_loss=None))
    checked = examples[held] if held.any() else examples
    right = trial.score(checked.features)[0].argmax(1) == checked.labels
    final = fit(examples, settings, rng, progress.portion(0.5, 1))
    return final.calibrated(trial, checked.features[right] if right.any() else examples.features)


def _method(name: str, summary: str, settings: type[Settings], fit: Callable) -> RecordingMethod:
    return RecordingMethod(
        name,
        summary,
        settings,
        LogSpectrum.of,
        partial(_with_validated_limits, fit),
        lambda classifier, features: {"Reconstruction error": classifier.error(features)},
    )


METHODS = (
    _method(
        "sdae-codes",
        "The paper's: autoencoder features matched as bits.",
        CodeSettings,
        _fit_codes,
    ),
    _method(
        "sdae",
        "Baseline: a sparse denoising autoencoder with softmax.",
        SparseSettings,
        partial(_fit_head, deep=False),
    ),
    _method(
        "dae",
        "Baseline: a denoising autoencoder with softmax.",
        DenoisingSettings,
        partial(_fit_head, deep=False),
    ),
    _method(
        "deep-dae",
        "Baseline: a five-layer denoising autoencoder.",
        DenoisingSettings,
        partial(_fit_head, deep=True),
    ),
)
