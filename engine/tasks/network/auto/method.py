"""The default network method: a forest and small neural nets, chosen and weighed on held-out blocks."""

from dataclasses import replace

import numpy as np

from engine.learners.screening import WIDE_COLUMNS, screen_for_classes
from engine.messages import Message
from engine.pipelines.tables.codes import UNLABELLED
from engine.pipelines.tables.method import TableMethod, TableTrainingSet
from engine.progress import Progress
from engine.tasks.network.auto.classifier import LogClassifier, with_novelty_detectors
from engine.tasks.network.auto.few_labels import learn_from_few_labels
from engine.tasks.network.auto.many_labels import learn_from_many_labels
from engine.tasks.network.auto.settings import AutoSettings
from engine.tasks.network.auto.voting import Voting
from engine.tasks.network.features import log_encoder

FEW_LABELS = 25  # in the median class; with fewer, held-out scores are too noisy to choose by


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
    labelled = _labelled(examples)
    if np.median(np.bincount(labelled.labels)) < FEW_LABELS:
        voting = learn_from_few_labels(examples, settings, rng, progress)
    else:
        voting = learn_from_many_labels(labelled, settings, rng, progress)
    return replace(voting, inputs=inputs)


def _labelled(examples: TableTrainingSet) -> TableTrainingSet:
    """With no copy where that is all of them."""
    is_labelled = examples.labels != UNLABELLED
    return examples if is_labelled.all() else examples[is_labelled]


AUTO = TableMethod(
    "auto", Message("Trees or a neural net, whichever validates better."), AutoSettings, log_encoder, _fit
)
