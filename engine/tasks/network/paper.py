"""The paper's method, `ssrae`, and its baseline, `stacked-ae`.

Both pretrain a stack of autoencoders on all rows, and then tune it, under a softmax layer, on the labelled ones.
`ssrae` adds two terms to the autoencoders' loss: one for sparsity, and one for the relations between rows.
"""

from dataclasses import replace

import numpy as np

from engine.core.settings import setting
from engine.learners import settings as common
from engine.learners.neural_net import NeuralNet
from engine.messages import Message
from engine.pipelines.tables.codes import UNLABELLED
from engine.pipelines.tables.method import TableMethod, TableTrainingSet
from engine.progress import Progress
from engine.tasks.network.auto.classifier import LogClassifier, with_novelty_detectors
from engine.tasks.network.auto.settings import BudgetSettings
from engine.tasks.network.auto.voting import Voting
from engine.tasks.network.features import guarded_encoder

NARROWEST_LAYER = 2
# The batch grows with a long log, most of whose rows would otherwise never be seen.
BATCHES_AN_EPOCH = 400
LARGEST_GROWN_BATCH = 2048


class StackedSettings(common.NeuralNetSettings, BudgetSettings):
    hidden: int = common.units(64, Message("First layer"))
    layers: int = setting(
        2, Message("Layers"), Message("Each is half as wide as the one before."), low=1, high=5
    )
    pretraining_steps: int = setting(
        500,
        Message("Pretraining steps"),
        Message("For each layer, on all rows. 0 turns it off."),
        low=0,
        high=10**6,
    )
    steps: int = common.steps(1500)
    learning_rate: float = common.learning_rate(0.01)
    weight_decay: float = common.weight_decay(1e-5)


class RelationSettings(StackedSettings):
    sparsity_weight: float = common.sparsity_weight(0.1)
    activity: float = common.activity()
    relation: float = setting(
        0.1,
        Message("Relation weight"),
        Message("w: how far likeness between rows is kept. 0 turns it off."),
        low=0,
        high=0.99,
    )


def pretrained_stack(
    features: np.ndarray, settings: StackedSettings, rng: np.random.Generator, progress: Progress
) -> NeuralNet:
    """The encoding half of the autoencoders, learnt from the `features` of labelled and unlabelled rows alike."""
    from engine.learners.autoencoder import Objective, pretrain

    widths = [max(NARROWEST_LAYER, settings.hidden // 2**depth) for depth in range(settings.layers)]
    if not settings.pretraining_steps:
        return NeuralNet.random((features.shape[1], *widths), "sigmoid", "sigmoid", rng)
    objective = Objective(settings.weight_decay)
    if isinstance(settings, RelationSettings):
        objective = replace(
            objective,
            sparsity_weight=settings.sparsity_weight,
            activity=settings.activity,
            relation=settings.relation,
        )
    schedule = settings.schedule(settings.pretraining_steps)
    return pretrain(features, widths, objective, schedule, rng, progress).encoder


def _fit(
    examples: TableTrainingSet, settings: StackedSettings, rng: np.random.Generator, progress: Progress
) -> LogClassifier:
    """The largest posterior decides, as in the paper. The budget governs only what is called unknown."""
    from engine.learners.supervised import fit_classes

    features, labels, classes = examples.features, examples.labels, len(examples.roles)
    grown_batch = min(LARGEST_GROWN_BATCH, len(labels) // BATCHES_AN_EPOCH)
    settings = settings.changed(batch=max(settings.batch, grown_batch))
    stack = pretrained_stack(features, settings, rng, progress.portion(0, 0.5))
    untuned = stack.then(NeuralNet.random((stack.outputs, classes), "linear", "linear", rng))
    schedule = replace(settings.schedule(settings.steps), rows=np.flatnonzero(labels != UNLABELLED))
    net = fit_classes(
        untuned, features, labels, schedule, rng, progress.portion(0.5, 1), settings.weight_decay
    )
    return with_novelty_detectors(Voting.unadjusted(((net,),), classes), examples, settings.budget, rng)


PAPER_METHODS: tuple[TableMethod, ...] = (
    TableMethod(
        "ssrae",
        Message("The paper's: a stacked sparse relational autoencoder."),
        RelationSettings,
        guarded_encoder,
        _fit,
    ),
    TableMethod(
        "stacked-ae",
        Message("Baseline: with neither sparsity nor relation."),
        StackedSettings,
        guarded_encoder,
        _fit,
    ),
)
