"""The outcome of one cross-validation."""

from dataclasses import dataclass

from engine.evaluation.metrics import Evaluation


@dataclass(frozen=True, eq=False)
class Trial:
    """One method, validated once."""

    method: str
    seed: int
    evaluation: Evaluation
    measures: dict[str, float]  # the method's own figures of merit
    curves: dict[str, list[float]]  # the learning curves of the last fold
    seconds: float  # that all the folds took
