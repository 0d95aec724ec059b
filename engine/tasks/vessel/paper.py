"""The paper's method, `dnn-kmeans`; its baseline, `dnn-kmeans++`; and a convolutional rival, `cnn`."""

from collections.abc import Callable
from dataclasses import replace
from functools import partial

import numpy as np

from engine.core.parts import part
from engine.evaluation.open_set import equal_error_threshold
from engine.evaluation.splits import held_out
from engine.learners.geometry import kmeans, similarity, spread_seeds
from engine.learners.neural_net import softmax
from engine.model.interfaces import TrainingSet
from engine.pipelines.recordings.method import RecordingMethod
from engine.progress import Progress
from engine.tasks.vessel.embedders import (
    CentreSettings,
    FrameNetwork,
    LogMelFrames,
    PaperSettings,
    SpectrumNetwork,
    WelchSpectrum,
    fit_frame_network,
    fit_spectrum_network,
    search_band,
)
from engine.tasks.vessel.roster import Roster
from engine.tasks.vessel.similarity import Matcher, as_stranger

LEFT_OUT_SHARE = 0.25  # of the vessels, and of the others' rows, while the threshold is set


@part("vessel.centres", version=2)
class Centres(Matcher):
    embedder: SpectrumNetwork | FrameNetwork
    centres: np.ndarray
    labels: np.ndarray  # of each centre
    classes: int
    similarity: str
    threshold: float = 1.0
    roster: Roster | None = None

    def similarities(self, features: np.ndarray) -> np.ndarray:
        found = similarity(self.similarity, self.embedder(features), self.centres)
        return np.column_stack(
            [found[:, self.labels == label].max(1, initial=-1) for label in range(self.classes)]
        )

    def embed(self, features: np.ndarray) -> np.ndarray:
        return self.embedder(features)

    def landmarks(self) -> tuple[np.ndarray, np.ndarray]:
        return self.centres, self.labels

    def enrolled(self, examples: TrainingSet) -> "Centres":
        """New centres in the embedding as it is; the network is not trained again."""
        labels, embedded = np.unique(examples.labels), self.embedder(examples.features)
        centres = np.vstack([self.centres, *(embedded[examples.labels == label].mean(0) for label in labels)])
        return replace(
            self, centres=centres, labels=np.append(self.labels, labels), classes=len(examples.roles)
        )

    def without(self, label: int) -> "Centres":
        kept = self.labels != label
        labels = self.labels[kept] - (self.labels[kept] > label)
        return replace(self, centres=self.centres[kept], labels=labels, classes=self.classes - 1)


def _class_means(embedded: np.ndarray, labels: np.ndarray, *_: object) -> tuple[np.ndarray, np.ndarray]:
    return np.array([embedded[labels == label].mean(0) for label in np.unique(labels)]), np.unique(labels)


def _seeded_kmeans(
    embedded: np.ndarray, labels: np.ndarray, settings: PaperSettings, _: np.random.Generator
) -> tuple[np.ndarray, np.ndarray]:
    """Confident segments seed the centres and keep their labels. A class with none falls back on all of its own."""
    sure = softmax(embedded)[np.arange(len(labels)), labels] > settings.confidence
    sure |= ~np.isin(labels, labels[sure])
    seeds, classes = _class_means(embedded[sure], labels[sure])
    return kmeans(embedded, seeds, np.where(sure, labels, -1))[0], classes


def _unseeded_kmeans(
    embedded: np.ndarray, labels: np.ndarray, _: PaperSettings, rng: np.random.Generator
) -> tuple[np.ndarray, np.ndarray]:
    """K-means++ without the labels. Each cluster then takes its commonest one."""
    centres, members = kmeans(embedded, spread_seeds(embedded, labels.max() + 1, rng))
    used = np.unique(members)
    return centres[used], np.array([np.bincount(labels[members == cluster]).argmax() for cluster in used])


def _fit(
    embed: Callable,
    cluster: Callable,
    examples: TrainingSet,
    settings: CentreSettings,
    rng: np.random.Generator,
    progress: Progress,
) -> Centres:
    def fit_on(rows: TrainingSet, step: Progress) -> Centres:
        embedder = embed(rows, settings, rng, step)
        centres, labels = cluster(embedder(rows.features), rows.labels, settings, rng)
        return Centres(embedder, centres, labels, len(rows.roles), settings.similarity)

    losses = None
    if isinstance(settings, PaperSettings) and settings.search_band and len(examples.roles) > 1:
        settings, losses = search_band(examples, settings, rng, progress.portion(0, 0.9))
        progress = progress.portion(0.9, 1)
    threshold = _threshold(
        examples, partial(fit_on, step=replace(progress.portion(0, 0.5), on_loss=None)), rng
    )
    final = replace(fit_on(examples, progress.portion(0.5, 1)), threshold=threshold)
    if losses is not None and isinstance(final.embedder, SpectrumNetwork):
        return replace(final, embedder=replace(final.embedder, losses=losses))
    return final


def _threshold(
    examples: TrainingSet, fit: Callable[[TrainingSet], Centres], rng: np.random.Generator
) -> float:
    """Where false accepts of vessels left out of a trial fit equal false rejects of the others' held-out rows."""
    classes = len(examples.roles)
    kept = np.sort(rng.permutation(classes)[max(1, round(LEFT_OUT_SHARE * classes)) if classes > 2 else 0 :])
    known = np.isin(examples.labels, kept)
    held = held_out(examples.labels, examples.groups, LEFT_OUT_SHARE, rng)
    taught = examples[known & ~held]
    trial = fit(
        replace(
            taught, labels=np.searchsorted(kept, taught.labels), roles=tuple(examples.roles[i] for i in kept)
        )
    )
    own = trial.score(examples.features[known & held] if (known & held).any() else taught.features)[1]
    if known.all():
        return 1.5 * float(own.max()) + 1e-3
    return equal_error_threshold(own, trial.score(examples.features[~known])[1])


METHODS = (
    RecordingMethod(
        "dnn-kmeans",
        "The paper's: a network, then seeded K-means.",
        PaperSettings,
        WelchSpectrum.of,
        partial(_fit, fit_spectrum_network, _seeded_kmeans),
        as_stranger=as_stranger,
    ),
    RecordingMethod(
        "dnn-kmeans++",
        "Baseline: the same network, then K-means++.",
        PaperSettings,
        WelchSpectrum.of,
        partial(_fit, fit_spectrum_network, _unseeded_kmeans),
        as_stranger=as_stranger,
    ),
    RecordingMethod(
        "cnn",
        "A small convolutional network on log-mel frames.",
        CentreSettings,
        LogMelFrames.of,
        partial(_fit, fit_frame_network, _class_means),
        as_stranger=as_stranger,
    ),
)
