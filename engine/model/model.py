"""A trained model, with everything needed to use it and to judge it."""

from dataclasses import replace
from typing import cast

import numpy as np

from engine.core.formatting import counted, number_text
from engine.core.parts import part
from engine.evaluation.metrics import Evaluation
from engine.evaluation.verdicts import Verdicts
from engine.figures import scores as presentation
from engine.figures.types import Grid
from engine.model.interfaces import (
    HEALTHY,
    Classifier,
    FrontEnd,
    Predictor,
    Preprocessing,
    TableEncoder,
    healthy_mask,
)


@part("model", 2)
class Model:
    task: str
    method: str
    settings: dict[str, object]
    seed: int
    classes: tuple[str, ...]
    roles: tuple[str | None, ...]
    groups: tuple[int, ...]  # how many each class was learnt from
    preprocessing: Preprocessing
    predictor: Predictor
    validation: Evaluation
    measures: dict[str, float]  # the method's own figures of merit, on held-out rows
    curves: dict[str, np.ndarray]  # the learning curves of the final fit
    fingerprint: str  # of the training data
    digests: tuple[str, ...]  # of the training files, to tell when a score comes from one of them
    simulated: bool
    revision: int = 0
    channels: tuple[str, ...] = ()  # the names of those that it was trained on; version 1 does not say

    @property
    def front_end(self) -> FrontEnd:
        """Of a model of recordings."""
        return cast(FrontEnd, self.preprocessing)

    @property
    def classifier(self) -> Classifier:
        """Of a model that has classes."""
        return cast(Classifier, self.predictor)

    def revised(self, change: str, **fields: object) -> "Model":
        """A new revision. Its validation is that of the first, and says so."""
        notes = (*self.validation.notes, f"Stale: these scores are from before {change}.")
        return replace(
            self,
            revision=self.revision + 1,
            validation=replace(self.validation, notes=notes),
            **fields,  # type: ignore[arg-type]
        )

    @property
    def healthy(self) -> np.ndarray:
        """A mask over the classes."""
        return healthy_mask(self.roles)

    @property
    def healthy_classes(self) -> list[str]:
        return [name for name in self.classes if self.is_healthy(name)]

    @property
    def target(self) -> str:
        """The column that a model of tables predicts."""
        return str(cast(TableEncoder, self.preprocessing).choices["target"])

    def is_healthy(self, verdict: str) -> bool:
        return (verdict, HEALTHY) in zip(self.classes, self.roles, strict=True)

    @property
    def description(self) -> str:
        kind = "predicts" if not self.classes else "baseline of" if self.healthy.all() else "knows"
        name = self.method + f", revision {self.revision}" * bool(self.revision)
        return (
            f"{name}: {kind} {', '.join(self.classes) or self.target}" + " (simulated data)" * self.simulated
        )


def model_grid(model: Model) -> Grid:
    """How the model was made, and how it scored."""
    settings = ", ".join(f"{name}={value}" for name, value in model.settings.items())
    roles = ", ".join(
        f"{label} ({role})" if role not in (None, label) else label
        for label, role in zip(model.classes, model.roles, strict=True)
    )
    rows = (
        ("Method", model.method),
        ("Classes", roles) if roles else ("Predicts", model.target),
        ("Validation", presentation.headline(model.validation)),
        ("Split", model.validation.split + ", simulated data" * model.simulated),
        *((name, number_text(value)) for name, value in model.measures.items()),
        ("Settings", f"{settings}, seed={model.seed}"),
        ("Training data", f"{counted(len(model.digests), 'file')}, fingerprint {model.fingerprint[:12]}"),
    )
    return Grid("The model", ("", ""), rows)


def judge(
    classifier: Classifier,
    classes: tuple[str, ...],
    features: np.ndarray,
    live: np.ndarray,
    preference: np.ndarray | None = None,
) -> Verdicts:
    """Verdicts for every row of the mask `live`. `features` has a row for each that is true.

    `preference` weighs the classes' probabilities in choosing the best match.
    """
    probabilities = np.zeros((len(live), len(classes)), np.float32)
    novelty = np.full(len(live), np.nan, np.float32)
    if live.any():
        with np.errstate(all="ignore"):
            found, strangeness = classifier.score(features)
        # Input that overflows a model is as unlike its training data as input can be.
        broken = ~(np.isfinite(found).all(1) & np.isfinite(strangeness))
        probabilities[live] = np.where(broken[:, None], 1 / len(classes), found)
        novelty[live] = np.minimum(np.where(broken, np.inf, strangeness), 1e9)
    chosen = None if preference is None else (probabilities * preference).argmax(1)
    return Verdicts(classes, probabilities, novelty, float(classifier.threshold), chosen)
