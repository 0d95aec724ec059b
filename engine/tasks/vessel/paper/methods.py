"""How the paper's methods are trained: an embedding, then centres in it, and a threshold from a trial."""

from collections.abc import Callable, Sequence
from dataclasses import replace
from functools import partial

import numpy as np

from engine.data.examples import Excerpt
from engine.evaluation.open_set import equal_error_threshold
from engine.evaluation.splits import held_out
from engine.learners.geometry import kmeans, kmeans_seeds
from engine.learners.neural_net import softmax
from engine.messages import Message
from engine.model.interfaces import TrainingSet
from engine.pipelines.recordings.method import RecordingMethod
from engine.progress import Progress
from engine.tasks.vessel.features import USUAL_BAND_HZ, LogMelFrames, WelchSpectrum, reachable_band_hz
from engine.tasks.vessel.matcher import as_stranger
from engine.tasks.vessel.paper.centres import Centres, class_means
from engine.tasks.vessel.paper.embedders import (
    STARTS_HZ,
    WIDTHS_HZ,
    fit_frame_embedder,
    fit_spectrum_embedder,
    search_band,
)
from engine.tasks.vessel.paper.settings import CentreSettings, PaperSettings

LEFT_OUT_SHARE = 0.25  # of the vessels, and of the others' rows, while the threshold is set
FEWEST_KEPT_CLASSES = 2  # a trial needs something to tell apart
# With no vessel to spare as a stranger, the threshold is this factor, and this much more, above all novelty seen.
NOVELTY_MARGIN = 1.5
LEAST_THRESHOLD = 1e-3
SEARCH_SHARE = 0.9  # of the progress bar, for the band search

# From embedded rows and their labels, to centres and their labels.
Clustering = Callable[
    [np.ndarray, np.ndarray, PaperSettings, np.random.Generator], tuple[np.ndarray, np.ndarray]
]


def _seeded_kmeans(
    embedded: np.ndarray, labels: np.ndarray, settings: PaperSettings, rng: np.random.Generator
) -> tuple[np.ndarray, np.ndarray]:
    """Confident segments seed the centres and keep their labels. In a class with none, all segments do."""
    is_seed = softmax(embedded)[np.arange(len(labels)), labels] > settings.confidence
    is_seed |= ~np.isin(labels, labels[is_seed])
    seeds, classes = class_means(embedded[is_seed], labels[is_seed])
    return kmeans(embedded, seeds, np.where(is_seed, labels, -1))[0], classes


def _unseeded_kmeans(
    embedded: np.ndarray, labels: np.ndarray, settings: PaperSettings, rng: np.random.Generator
) -> tuple[np.ndarray, np.ndarray]:
    """K-means++ without the labels. Each cluster then takes its commonest one."""
    centres, members = kmeans(embedded, kmeans_seeds(embedded, labels.max() + 1, rng))
    used = np.unique(members)
    return centres[used], np.array([np.bincount(labels[members == cluster]).argmax() for cluster in used])


def _fit_on_spectra(
    cluster: Clustering,
    examples: TrainingSet,
    settings: PaperSettings,
    rng: np.random.Generator,
    progress: Progress,
) -> Centres:
    band_losses = np.empty(0)
    if settings.search_band and len(examples.roles) > 1:
        settings, band_losses = search_band(examples, settings, rng, progress.portion(0, SEARCH_SHARE))
        progress = progress.portion(SEARCH_SHARE, 1)

    def fit(rows: TrainingSet, step: Progress) -> Centres:
        embedder = replace(fit_spectrum_embedder(rows, settings, rng, step), losses=band_losses)
        centres, labels = cluster(embedder(rows.features), rows.labels, settings, rng)
        return Centres(embedder, centres, labels, len(rows.roles), settings.similarity)

    return _fit_with_threshold(fit, examples, rng, progress)


def _fit_on_frames(
    examples: TrainingSet, settings: CentreSettings, rng: np.random.Generator, progress: Progress
) -> Centres:
    def fit(rows: TrainingSet, step: Progress) -> Centres:
        embedder = fit_frame_embedder(rows, settings, rng, step)
        centres, labels = class_means(embedder(rows.features), rows.labels)
        return Centres(embedder, centres, labels, len(rows.roles), settings.similarity)

    return _fit_with_threshold(fit, examples, rng, progress)


def _fit_with_threshold(
    fit: Callable[[TrainingSet, Progress], Centres],
    examples: TrainingSet,
    rng: np.random.Generator,
    progress: Progress,
) -> Centres:
    """Fit twice: a trial without some vessels and some rows, which sets the threshold, and then on all.

    At that threshold the trial accepts as large a share of the vessels that were left out as it rejects of
    the others' held-out rows.
    """
    classes = len(examples.roles)
    strangers = max(1, round(LEFT_OUT_SHARE * classes)) if classes > FEWEST_KEPT_CLASSES else 0
    kept = np.sort(rng.permutation(classes)[strangers:])
    is_known = np.isin(examples.labels, kept)
    is_held_out = held_out(examples.labels, examples.groups, LEFT_OUT_SHARE, rng)
    taught, checked = examples[is_known & ~is_held_out], examples[is_known & is_held_out]
    renumbered = replace(
        taught,
        labels=np.searchsorted(kept, taught.labels),
        roles=tuple(examples.roles[code] for code in kept),
    )
    trial = fit(renumbered, replace(progress.portion(0, 0.5), on_loss=None))
    _, known_novelty = trial.score(checked.features if len(checked.labels) else taught.features)
    if strangers:
        _, stranger_novelty = trial.score(examples.features[~is_known])
        threshold = equal_error_threshold(known_novelty, stranger_novelty)
    else:
        threshold = NOVELTY_MARGIN * float(known_novelty.max()) + LEAST_THRESHOLD
    return replace(fit(examples, progress.portion(0.5, 1)), threshold=threshold)


def _spectra(settings: PaperSettings, signals: Sequence[Excerpt]) -> WelchSpectrum:
    """Up to the last bin of the band, or of any band that the search may choose."""
    stop_hz = STARTS_HZ[-1] + WIDTHS_HZ[-1] if settings.search_band else settings.start_hz + settings.width_hz
    return WelchSpectrum(stop_hz - 1)


def _frames(settings: CentreSettings, signals: Sequence[Excerpt]) -> LogMelFrames:
    return LogMelFrames(reachable_band_hz(USUAL_BAND_HZ, signals))


METHODS = (
    RecordingMethod(
        "dnn-kmeans",
        Message("The paper's: a neural net, then seeded K-means."),
        PaperSettings,
        _spectra,
        partial(_fit_on_spectra, _seeded_kmeans),
        as_stranger=as_stranger,
    ),
    RecordingMethod(
        "dnn-kmeans++",
        Message("Baseline: the same neural net, then K-means++."),
        PaperSettings,
        _spectra,
        partial(_fit_on_spectra, _unseeded_kmeans),
        as_stranger=as_stranger,
    ),
    RecordingMethod(
        "cnn",
        Message("A small convolutional neural net on log-mel frames."),
        CentreSettings,
        _frames,
        _fit_on_frames,
        as_stranger=as_stranger,
    ),
)
