"""The default network method: a forest, a small neural net and boosting, chosen and weighed on held-out blocks."""

from dataclasses import replace

import numpy as np

from engine.learners.screening import WIDE_COLUMNS, screen_for_classes
from engine.messages import Message
from engine.model.interfaces import healthy_mask
from engine.pipelines.tables.codes import UNLABELLED
from engine.pipelines.tables.dataset import TableDataset
from engine.pipelines.tables.encoder import Encoder
from engine.pipelines.tables.method import HeldOutVotes, TableMethod, TableTrainingSet, Tuning
from engine.progress import Progress
from engine.tasks.network.auto.classifier import LogClassifier, with_novelty_detectors
from engine.tasks.network.auto.few_labels import learn_from_few_labels
from engine.tasks.network.auto.many_labels import choose, grow_ensembles
from engine.tasks.network.auto.settings import AutoSettings
from engine.tasks.network.auto.voting import Voting, votes
from engine.tasks.network.features import log_encoder

# In the median class, and in the mean one. With fewer than both, held-out scores are too noisy to choose by.
FEW_LABELS, FEW_LABELS_ON_AVERAGE = 25, 100


def _fit(
    examples: TableTrainingSet, settings: AutoSettings, rng: np.random.Generator, progress: Progress
) -> LogClassifier:
    if len(examples.roles) == 1:  # a baseline, in which novelty alone decides
        progress.update(0)
        voting = Voting.unadjusted((), classes=1)
    else:
        voting = _learn_classes(examples, settings, rng, progress)
    return with_novelty_detectors(voting, examples, settings.budget, rng)


def _learn_classes(
    examples: TableTrainingSet, settings: AutoSettings, rng: np.random.Generator, progress: Progress
) -> Voting:
    """A wide log is first narrowed to the features that tell the classes apart."""
    inputs = None
    if len(examples.encoder.columns) > WIDE_COLUMNS:
        labelled = _labelled(examples)
        inputs = screen_for_classes(labelled.features, labelled.labels)
        examples = replace(examples, features=examples.features.take(inputs, axis=1))
    if not examples.is_tuned:
        return replace(learn_from_few_labels(examples, settings, rng, progress), inputs=inputs)
    healthy, has_guard = healthy_mask(examples.roles), examples.encoder.guard is not None
    choice = examples.held_out and choose(examples.held_out, healthy, settings, has_guard=has_guard)
    ensembles = grow_ensembles(
        _labelled(examples), settings, choice.voters if choice else None, rng, progress
    )
    if not choice:
        return replace(Voting.unadjusted(ensembles, len(examples.roles)), inputs=inputs)
    return Voting(ensembles, choice.calibration, choice.preference, inputs)


def _has_many_labels(dataset: TableDataset) -> bool:
    counts = np.bincount(dataset.targets[dataset.is_labelled])
    return len(counts) > 1 and bool(np.median(counts) >= FEW_LABELS or counts.mean() >= FEW_LABELS_ON_AVERAGE)


def _votes(classifier: LogClassifier, features: np.ndarray) -> np.ndarray:
    return votes(classifier.ensembles, features, classifier.inputs)


def _tuned(
    encoder: Encoder, classifier: LogClassifier, held_out: HeldOutVotes, settings: AutoSettings
) -> LogClassifier:
    choice = choose(held_out, classifier.healthy, settings, has_guard=encoder.guard is not None)
    ensembles = tuple(classifier.ensembles[voter] for voter in choice.voters)
    return replace(
        classifier, ensembles=ensembles, calibration=choice.calibration, preference=choice.preference
    )


def _labelled(examples: TableTrainingSet) -> TableTrainingSet:
    """With no copy where that is all of them."""
    is_labelled = examples.labels != UNLABELLED
    return examples if is_labelled.all() else examples[is_labelled]


AUTO = TableMethod(
    "auto",
    Message("A forest, a neural net and boosting: those of them that validate well."),
    AutoSettings,
    log_encoder,
    _fit,
    Tuning(_has_many_labels, _votes, _tuned),
)
