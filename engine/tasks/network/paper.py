"""The paper's method, `ssrae`, and its baseline, `stacked-ae`."""

from dataclasses import replace

import numpy as np

from engine.core.settings import setting
from engine.learners import settings as common
from engine.learners.neural_net import NeuralNet
from engine.pipelines.tables.encoder import plain_encoder
from engine.pipelines.tables.method import TableMethod, TableTrainingSet
from engine.progress import Progress
from engine.tasks.network.classifier import BudgetSettings, LogClassifier, unchanged, watched


class StackedSettings(common.NetworkSettings, BudgetSettings):
    hidden: int = common.units(64, "First layer")
    layers: int = setting(2, "Layers", "Each is half as wide as the one before.", low=1, high=5)
    pretraining_steps: int = setting(
        500, "Pretraining steps", "For each layer, on all rows. 0 turns it off.", low=0, high=10**6
    )
    steps: int = common.steps(1500)
    learning_rate: float = common.learning_rate(0.01)
    weight_decay: float = common.weight_decay(1e-5)


class RelationSettings(StackedSettings):
    sparsity_weight: float = common.sparsity_weight(0.1)
    activity: float = common.activity()
    relation: float = setting(
        0.1, "Relation weight", "w: how far likeness between rows is kept. 0 turns it off.", low=0, high=0.99
    )


def pretrained(
    rows: np.ndarray, settings: StackedSettings, rng: np.random.Generator, progress: Progress
) -> NeuralNet:
    """The stack's encoder, from labelled and unlabelled rows alike."""
    from engine.learners.autoencoder import Objective, pretrain

    widths = [max(2, settings.hidden >> depth) for depth in range(settings.layers)]
    if not settings.pretraining_steps:
        return NeuralNet.random((rows.shape[1], *widths), "sigmoid", "sigmoid", rng)
    objective = Objective(settings.weight_decay)
    if isinstance(settings, RelationSettings):
        objective = replace(
            objective,
            sparsity_weight=settings.sparsity_weight,
            activity=settings.activity,
            relation=settings.relation,
        )
    return pretrain(
        rows, widths, objective, settings.schedule(settings.pretraining_steps), rng, progress
    ).encoder


def _fit(
    examples: TableTrainingSet, settings: StackedSettings, rng: np.random.Generator, progress: Progress
) -> LogClassifier:
    """The largest posterior decides, as in the paper. The budget governs only what is called unknown."""
    from engine.learners.supervised import fit_classes

    # A million rows would otherwise be mostly unseen.
    settings = settings.changed(batch=max(settings.batch, min(2048, len(examples.labels) // 400)))
    encoder = pretrained(examples.features, settings, rng, progress.portion(0, 0.5))
    classes = len(examples.roles)
    start = encoder.then(NeuralNet.random((encoder.outputs, classes), "linear", "linear", rng))
    schedule = replace(settings.schedule(settings.steps), rows=np.flatnonzero(examples.labels >= 0))
    network = fit_classes(
        start,
        examples.features,
        examples.labels,
        schedule,
        rng,
        progress.portion(0.5, 1),
        settings.weight_decay,
    )
    return watched(examples, [[network]], unchanged(classes), np.ones(classes), settings.budget, rng)


METHODS = tuple(
    TableMethod(name, summary, settings, plain_encoder, _fit)
    for name, summary, settings in (
        ("ssrae", "The paper's: a stacked sparse relational autoencoder.", RelationSettings),
        ("stacked-ae", "Baseline: with neither sparsity nor relation.", StackedSettings),
    )
)
