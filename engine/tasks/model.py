"""A trained model, with everything needed to use it and to judge it."""

from dataclasses import replace
from typing import Any

import numpy as np

from engine.evaluation import presentation
from engine.evaluation.metrics import Evaluation
from engine.evaluation.verdicts import Verdicts
from engine.evidence import Grid, counted, number_text
from engine.parts import part
from engine.tasks.task import HEALTHY, Classifier, FrontEnd


@part("model")
class Model:
    task: str
    method: str
    settings: dict[str, Any]
    seed: int
    classes: tuple[str, ...]
    roles: tuple[str | None, ...]
    groups: tuple[int, ...]  # how many each class was learnt from
    front_end: FrontEnd
    classifier: Classifier
    validation: Evaluation
    measures: dict[str, float]  # the method's own figures of merit, on held-out rows
    curves: dict[str, np.ndarray]  # the learning curves of the final fit
    fingerprint: str  # of the training data
    digests: tuple[str, ...]  # of the training files, to tell when a score comes from one of them
    simulated: bool
    revision: int = 0

    def revised(self, change: str, **fields: Any) -> "Model":
        """A new revision. Its validation is that of the first, and says so."""
        notes = (*self.validation.notes, f"Stale: these scores are from before {change}.")
        return replace(
            self, revision=self.revision + 1, validation=replace(self.validation, notes=notes), **fields
        )

    def with_threshold(self, threshold: float) -> "Model":
        classifier: Any = self.classifier
        return self.revised("the threshold was moved", classifier=replace(classifier, threshold=threshold))

    @property
    def healthy(self) -> np.ndarray:
        """A mask over the classes."""
        return np.array([role == HEALTHY for role in self.roles])

    def is_healthy(self, verdict: str) -> bool:
        return (verdict, HEALTHY) in zip(self.classes, self.roles, strict=True)

    @property
    def description(self) -> str:
        kind = "baseline of" if self.healthy.all() else "knows"
        name = self.method + f", revision {self.revision}" * bool(self.revision)
        return f"{name}: {kind} {', '.join(self.classes)}" + " (simulated data)" * self.simulated


def model_grid(model: Model) -> Grid:
    """How the model was made, and how it scored."""
    settings = ", ".join(f"{name}={value}" for name, value in model.settings.items())
    roles = ", ".join(
        f"{label} ({role})" if role not in (None, label) else label
        for label, role in zip(model.classes, model.roles, strict=True)
    )
    rows = (
        ("Method", model.method),
        ("Classes", roles),
        ("Validation", presentation.headline(model.validation)),
        ("Split", model.validation.split + ", simulated data" * model.simulated),
        *((name, number_text(value)) for name, value in model.measures.items()),
        ("Settings", f"{settings}, seed={model.seed}"),
        ("Training data", f"{counted(len(model.digests), 'file')}, fingerprint {model.fingerprint[:12]}"),
    )
    return Grid("The model", ("", ""), rows)


def judge(
    classifier: Classifier, classes: tuple[str, ...], features: np.ndarray, live: np.ndarray
) -> Verdicts:
    """Verdicts for every row of the mask `live`. `features` has a row for each that is true."""
    probabilities = np.zeros((len(live), len(classes)), np.float32)
    novelty = np.full(len(live), np.nan, np.float32)
    if live.any():
        with np.errstate(all="ignore"):
            found, strangeness = classifier.score(features)
        # Input that overflows a model is as unlike its training data as input can be.
        broken = ~(np.isfinite(found).all(1) & np.isfinite(strangeness))
        probabilities[live] = np.where(broken[:, None], 1 / len(classes), found)
        novelty[live] = np.minimum(np.where(broken, np.inf, strangeness), 1e9)
    return Verdicts(classes, probabilities, novelty, float(classifier.threshold))
