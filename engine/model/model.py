"""A trained model, with everything needed to use it and to judge it."""

from dataclasses import replace
from typing import cast

import numpy as np

from engine.condition.usual import UsualRange
from engine.core.formatting import number_text
from engine.core.parts import part
from engine.evaluation.bounds import bounds_text
from engine.evaluation.metrics import Evaluation
from engine.evaluation.verdicts import Verdicts
from engine.figures.scores import headline, measure_title
from engine.figures.types import Grid
from engine.messages import Message
from engine.model.interfaces import (
    HEALTHY,
    Classifier,
    FrontEnd,
    Predictor,
    Preprocessing,
    Regressor,
    TableEncoder,
    healthy_mask,
)

GREATEST_NOVELTY = 1e9  # far past any threshold, and yet finite, so that it can be exported and averaged
SHOWN_FINGERPRINT_DIGITS = 12  # enough to tell data sets apart by eye


@part("model", 3)
class Model:
    """`preprocessing` turns the input into features, and `predictor` answers from them. The rest describes them."""

    task: str
    method: str
    settings: dict[str, object]
    seed: int
    classes: tuple[str, ...]  # the labels, healthy ones first; none for a forecast
    roles: tuple[str | None, ...]  # of each class
    groups: tuple[int, ...]  # how many groups each class was learnt from
    preprocessing: Preprocessing
    predictor: Predictor
    validation: Evaluation
    measures: dict[str, float]  # the method's own figures of merit, on held-out rows
    curves: dict[str, np.ndarray]  # the learning curves of the final fit
    fingerprint: str  # of the training data
    digests: tuple[str, ...]  # of the training files, to tell when a score comes from one of them
    simulated: bool  # whether any of the training data was
    revision: int = 0  # how often it has been changed since it was trained, as by an enrolment
    channels: tuple[str, ...] = ()  # the names of those that it was trained on; version 1 does not say
    is_complex: bool = False  # whether they were. A model of a real signal takes I and Q one at a time.
    # The usual range of each measurement that the task's instrument has a tolerance for, in the healthy training
    # data, by key. Before version 3 there are none.
    usual: dict[str, UsualRange] | None = None

    @property
    def front_end(self) -> FrontEnd:
        """Of a model of recordings."""
        return cast(FrontEnd, self.preprocessing)

    @property
    def classifier(self) -> Classifier:
        """Of a model that has classes."""
        return cast(Classifier, self.predictor)

    def revised(self, note: str, **fields: object) -> "Model":
        """A new revision with these fields changed. Its validation is that of the first, and says so.

        `note` is the sentence that says so, and names the change.
        """
        return replace(
            self,
            revision=self.revision + 1,
            validation=replace(self.validation, notes=(*self.validation.notes, note)),
            **fields,  # type: ignore[arg-type]
        )

    @property
    def healthy(self) -> np.ndarray:
        """A mask of the classes that raise no alarm."""
        return healthy_mask(self.roles)

    @property
    def healthy_classes(self) -> list[str]:
        return [name for name in self.classes if self.is_healthy(name)]

    @property
    def target(self) -> str:
        """The column that a model of tables predicts."""
        return str(cast(TableEncoder, self.preprocessing).choices["target"])

    def is_healthy(self, verdict: str) -> bool:
        """Whether this verdict is a class that raises no alarm. `unknown` and `no_signal` are not."""
        return (verdict, HEALTHY) in zip(self.classes, self.roles, strict=True)

    @property
    def description(self) -> str:
        """The method, the revision and what the model answers, such as "auto, revision 2: knows Alder, Oak"."""
        method = self.method
        if self.revision:
            method = Message("{method}, revision {revision}", method=method, revision=self.revision)
        if isinstance(self.predictor, Regressor):
            text = Message("{method}: predicts {target}", method=method, target=self.target)
        elif self.healthy.all():
            text = Message("{method}: baseline of {classes}", method=method, classes=self.classes)
        else:
            text = Message("{method}: knows {classes}", method=method, classes=self.classes)
        return Message("{model} (simulated data)", model=text) if self.simulated else text


def model_grid(model: Model) -> Grid:
    """How the model was made, and how it scored."""
    answers: tuple[str, str]
    if isinstance(model.predictor, Regressor):
        answers = Message("Predicts"), model.target
    else:
        classes = (
            label if role in (None, label) else f"{label} ({role})"
            for label, role in zip(model.classes, model.roles, strict=True)
        )
        answers = Message("Classes"), Message("{names}", names=tuple(classes))
    split = model.validation.split
    settings = [*(pair for pair in model.settings.items() if pair[1] is not None), ("seed", model.seed)]
    training_data = Message.counted(
        "{count:,} file, fingerprint {fingerprint}",
        "{count:,} files, fingerprint {fingerprint}",
        len(model.digests),
        fingerprint=model.fingerprint[:SHOWN_FINGERPRINT_DIGITS],
    )
    rows = (
        (Message("Method"), model.method),
        answers,
        *(
            [(Message("Bounds"), bounds_text(model.predictor.bounds))]
            if isinstance(model.predictor, Regressor)
            else []
        ),
        (Message("Validation"), headline(model.validation)),
        (Message("Split"), Message("{split}, simulated data", split=split) if model.simulated else split),
        *((measure_title(name), number_text(value)) for name, value in model.measures.items()),
        (Message("Settings"), ", ".join(f"{name}={value}" for name, value in settings)),
        (Message("Training data"), training_data),
    )
    return Grid(Message("The model"), ("", ""), rows)


def judge(
    classifier: Classifier,
    classes: tuple[str, ...],
    features: np.ndarray,
    with_signal: np.ndarray,
    preference: np.ndarray | None = None,
) -> Verdicts:
    """The classifier's verdict on each window or row. `Verdicts.codes` says how its scores become an answer.

    Args:
        classifier: What the `fit` of the model's method returned: see the task's `methods`, in engine/tasks/NAME.
        classes: The labels that it was trained on.
        features: A row for each true entry of `with_signal`.
        with_signal: For each window or row, whether it holds a signal. The others get the verdict `no_signal`.
        preference: Weights on the classes' probabilities, in choosing the best match.
    """
    probabilities = np.zeros((len(with_signal), len(classes)), np.float32)
    novelty = np.full(len(with_signal), np.nan, np.float32)
    if with_signal.any():
        with np.errstate(all="ignore"):
            scored_probabilities, scored_novelty = classifier.score(features)
        # Input that overflows a model is as unlike its training data as input can be.
        overflowed = ~(np.isfinite(scored_probabilities).all(1) & np.isfinite(scored_novelty))
        probabilities[with_signal] = np.where(overflowed[:, None], 1 / len(classes), scored_probabilities)
        novelty[with_signal] = np.minimum(np.where(overflowed, np.inf, scored_novelty), GREATEST_NOVELTY)
    chosen = None if preference is None else (probabilities * preference).argmax(1)
    return Verdicts(classes, probabilities, novelty, float(classifier.threshold), chosen)
