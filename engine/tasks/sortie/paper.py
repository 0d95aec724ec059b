"""The paper's method, `sparse-dnn`; its baseline, `dense-dnn`; and its three ablations."""

from dataclasses import replace
from functools import partial
from typing import Literal

import numpy as np

from engine.core.parts import part
from engine.core.settings import setting
from engine.learners import settings as common
from engine.learners.neural_net import Layer, NeuralNet
from engine.pipelines.tables.encoder import Encoder, plain_encoder
from engine.pipelines.tables.method import TableMethod, TableTrainingSet
from engine.progress import Progress
from engine.tasks.sortie.regressor import Member, Regressor, Warp, inner_folds, standard_targets


class SparseSettings(common.NetworkSettings):
    search: Literal["dynamic", "swarm"] = setting(
        "dynamic", "MIC search", "Reshef's dynamic programme, or the paper's swarm."
    )
    mic_rows: int = setting(500, "Rows for MIC", "A sample of this many is used.", low=20, high=20_000)
    share: float = setting(
        0.85, "Eigenvalue share", "A community gets as many units as eigenvalues reach it.", low=0.01, high=1
    )
    steps: int = common.steps(1200)
    learning_rate: float = common.learning_rate(0.02)
    weight_decay: float = common.weight_decay(1e-3)


@part("sortie.structure")
class Structure:
    names: tuple[str, ...]
    members: np.ndarray  # each feature's community
    units: np.ndarray  # of each community, in the first hidden layer

    @classmethod
    def derived(cls, examples: TableTrainingSet, settings: SparseSettings, progress: Progress) -> "Structure":
        """MIC depends on ranks alone, so the paper's scaling to [0, 1] changes nothing, and is not repeated."""
        from engine.learners.communities import find_communities, units_needed
        from engine.learners.mic import mic_matrix

        sample = examples.features[
            np.random.default_rng(0).permutation(len(examples.features))[: settings.mic_rows]
        ]
        matrix = mic_matrix(sample, settings.search, progress)
        members = find_communities(matrix, progress)
        units = [
            units_needed(matrix[np.ix_(members == own, members == own)], settings.share)
            for own in range(members.max() + 1)
        ]
        return cls(examples.encoder.feature_names, members, np.array(units))

    def masks(self) -> list[np.ndarray]:
        """Which weights exist: a community's indicators feed its own units, and those feed its one unit above."""
        owners = np.repeat(np.arange(len(self.units)), self.units)
        return [
            self.members[:, None] == owners,
            owners[:, None] == np.arange(len(self.units)),
            np.ones((len(self.units), 1), bool),
        ]


def _fit(
    examples: TableTrainingSet,
    settings: SparseSettings,
    rng: np.random.Generator,
    progress: Progress,
    *,
    sparse: bool = True,
    standardised: bool = True,
    penalised: bool = True,
    plain: bool = False,
) -> Regressor:
    from engine.learners.supervised import fit_values

    structure = Structure.derived(examples, settings, progress.portion(0, 0.3))
    targets = standard_targets(examples)
    before = NeuralNet(() if standardised else (_to_raw_units(examples.encoder, examples.features.shape[1]),))
    rows, masks = before(examples.features).astype(np.float32), structure.masks()

    def learn(taught: np.ndarray, step: Progress) -> Member:
        start = NeuralNet.random(
            (len(masks[0]), *(mask.shape[1] for mask in masks)), "sigmoid", "linear", rng
        )
        if sparse:
            start = NeuralNet(
                tuple(
                    replace(layer, weight=layer.weight * mask)
                    for layer, mask in zip(start.layers, masks, strict=True)
                )
            )
        schedule = replace(
            settings.schedule(settings.steps), rows=np.flatnonzero(taught), plain=plain, masked=sparse
        )
        network = fit_values(
            start, rows, targets[:, None], schedule, rng, step, settings.weight_decay * penalised
        )
        return Member("network", (before.then(network),))

    misses = [
        learn(~held, replace(step, on_loss=None))(examples.features[held], rows) - targets[held]
        for held, step in progress.portion(0.3, 0.8).each(inner_folds(examples, 3, rng))
    ]
    final = learn(np.ones(len(rows), bool), progress.portion(0.8, 1))
    return Regressor.calibrated(
        examples, [final], np.ones(1), Warp.fit(examples.features), np.concatenate(misses), structure
    )


def _to_raw_units(encoder: Encoder, width: int) -> Layer:
    """Undoes the encoder's standardisation."""
    rest = (0, width - len(encoder.numbers))
    return Layer(
        np.diag(np.pad(encoder.spreads[0], rest, constant_values=1)),
        np.pad(encoder.centres[0], rest),
        "linear",
    )


METHODS = tuple(
    TableMethod(name, summary, SparseSettings, plain_encoder, fit)
    for name, summary, fit in (
        ("sparse-dnn", "The paper's: a network shaped by communities.", partial(_fit)),
        ("dense-dnn", "Baseline: the same units, fully connected.", partial(_fit, sparse=False)),
        ("sparse-dnn-raw", "Ablation: without standardisation.", partial(_fit, standardised=False)),
        ("sparse-dnn-no-l2", "Ablation: without the L2 penalty.", partial(_fit, penalised=False)),
        ("sparse-dnn-sgd", "Ablation: plain gradient descent.", partial(_fit, plain=True)),
    )
)
