"""The paper's method, `sparse-dnn`; its baseline, `dense-dnn`; and its three ablations."""

from dataclasses import dataclass, replace
from typing import Literal

import numpy as np

from engine.core.settings import setting
from engine.learners import settings as common
from engine.learners.neural_net import Layer, NeuralNet
from engine.messages import Message
from engine.pipelines.tables.encoder import VALUE_SERIES, Encoder
from engine.pipelines.tables.encoder_fitting import plain_encoder
from engine.pipelines.tables.folds import forecast_folds, is_sorted
from engine.pipelines.tables.method import TableMethod, TableTrainingSet
from engine.progress import Progress
from engine.tasks.sortie.auto.assembly import assembled, calibrated, standard_targets, target_scale
from engine.tasks.sortie.auto.regressor import BlendRegressor, Member, MemberKind
from engine.tasks.sortie.features.structure import Structure, derive_structure
from engine.tasks.sortie.features.warp import Warp

INTERVAL_FOLDS = 3  # the paper gives no interval, so these fits serve only to find its width


class SparseSettings(common.NeuralNetSettings):
    search: Literal["dynamic", "swarm"] = setting(
        "dynamic", Message("MIC search"), Message("Reshef's dynamic programme, or the paper's swarm.")
    )
    mic_rows: int = setting(
        500, Message("Rows for MIC"), Message("A sample of this many is used."), low=20, high=20_000
    )
    share: float = setting(
        0.85,
        Message("Eigenvalue share"),
        Message("A community gets as many units as eigenvalues reach it."),
        low=0.01,
        high=1,
    )
    steps: int = common.steps(1200)
    learning_rate: float = common.learning_rate(0.02)
    weight_decay: float = common.weight_decay(1e-3)


@dataclass(frozen=True)
class Variant:
    """Which ingredients of the paper's method are used."""

    sparse: bool = True
    standardised: bool = True
    l2_penalty: bool = True
    adam: bool = True

    def fit(
        self,
        examples: TableTrainingSet,
        settings: SparseSettings,
        rng: np.random.Generator,
        progress: Progress,
    ) -> BlendRegressor:
        from engine.learners.supervised import fit_values

        structure = derive_structure(
            examples,
            progress.portion(0, 0.3),
            search=settings.search,
            most_rows=settings.mic_rows,
            eigenvalue_share=settings.share,
        )
        features, targets = examples.features, standard_targets(examples)
        scaling = NeuralNet(
            () if self.standardised else (_to_raw_units(examples.encoder, features.shape[1]),)
        )
        net_inputs = scaling(features).astype(np.float32)
        weight_decay = settings.weight_decay if self.l2_penalty else 0.0

        def train(rows: np.ndarray, step: Progress) -> NeuralNet:
            schedule = replace(
                settings.schedule(settings.steps), rows=rows, plain=not self.adam, masked=self.sparse
            )
            untrained = self._untrained(structure, rng)
            return scaling.then(
                fit_values(untrained, net_inputs, targets[:, None], schedule, rng, step, weight_decay)
            )

        held_out = np.empty(len(targets))
        for is_held_out, step in progress.portion(0.3, 0.8).each(_inner_folds(examples, rng)):
            net = train(np.flatnonzero(~is_held_out), replace(step, on_loss=None))
            held_out[is_held_out] = net(features[is_held_out])[:, 0]
        member = Member(MemberKind.NEURAL_NET, (train(np.arange(len(targets)), progress.portion(0.8, 1)),))
        regressor = replace(assembled(examples, [member], Warp.fit(features), rng), structure=structure)
        # Training may fail for the final net alone, whose errors are then no smaller than those on its own rows.
        fitted = regressor.votes(features)[0]
        if np.mean(np.square(fitted - targets)) > np.mean(np.square(held_out - targets)):
            held_out = fitted
        mean, spread = target_scale(examples)
        return calibrated(regressor, features, mean + spread * held_out, examples.labels)

    def _untrained(self, structure: Structure, rng: np.random.Generator) -> NeuralNet:
        """In a sparse one the weights between communities are zero, and training keeps them so."""
        masks = structure.masks()
        sizes = (len(masks[0]), *(mask.shape[1] for mask in masks))
        dense = NeuralNet.random(sizes, "sigmoid", "linear", rng)
        if not self.sparse:
            return dense
        layers = zip(dense.layers, masks, strict=True)
        return NeuralNet(tuple(replace(layer, weight=layer.weight * mask) for layer, mask in layers))


def _inner_folds(examples: TableTrainingSet, rng: np.random.Generator) -> list[np.ndarray]:
    """Masks of rows to hold out: contiguous blocks of whole groups, unless the rows are merely sorted by the target."""
    rows, time_s = len(examples.labels), examples.rows.timeline.time_s
    order = np.arange(rows) if time_s is None else np.argsort(time_s[examples.sources], kind="stable")
    if is_sorted(examples.labels):
        order = rng.permutation(rows)
    folds = forecast_folds(examples.groups, order, INTERVAL_FOLDS)
    return [folds == fold for fold in np.unique(folds)]


def _to_raw_units(encoder: Encoder, feature_count: int) -> Layer:
    """Undoes the encoder's standardisation of the numbers, and passes the other features on as they are."""
    padding = (0, feature_count - len(encoder.numbers))
    return Layer(
        np.diag(np.pad(encoder.spreads[VALUE_SERIES], padding, constant_values=1)),
        np.pad(encoder.centres[VALUE_SERIES], padding),
        "linear",
    )


def _method(name: str, summary: Message, variant: Variant) -> TableMethod[SparseSettings]:
    return TableMethod(name, summary, SparseSettings, plain_encoder, variant.fit)


DENSE_BASELINE = _method(
    "dense-dnn", Message("Baseline: the same units, fully connected."), Variant(sparse=False)
)
PAPER_METHODS = (
    _method("sparse-dnn", Message("The paper's: a neural net shaped by communities."), Variant()),
    DENSE_BASELINE,
    _method("sparse-dnn-raw", Message("Ablation: without standardisation."), Variant(standardised=False)),
    _method("sparse-dnn-no-l2", Message("Ablation: without the L2 penalty."), Variant(l2_penalty=False)),
    _method("sparse-dnn-sgd", Message("Ablation: plain gradient descent."), Variant(adam=False)),
)
