"""The settings that several methods' neural nets share. Each function declares one field of a `Settings` class."""

from engine.core.settings import Settings, setting
from engine.learners.schedule import Schedule
from engine.messages import Message

STEPS_TITLE = Message("Training steps")
UNITS_TITLE = Message("Hidden units")


def steps(default: int, title: str = STEPS_TITLE) -> int:
    explanation = Message("Batches to learn from. More is slower, and fits more closely.")
    return setting(default, title, explanation, low=1, high=10**6)


def units(default: int, title: str = UNITS_TITLE) -> int:
    return setting(default, title, Message("The width of the layer."), low=2, high=4096)


def sparsity_weight(default: float) -> float:
    explanation = Message("β: how hard units are held to their target activity.")
    return setting(default, Message("Sparsity weight"), explanation, low=0, high=100)


def activity() -> float:
    explanation = Message("ρ: the mean activation asked of each unit.")
    return setting(0.05, Message("Target activity"), explanation, low=0.001, high=0.999)


def learning_rate(default: float) -> float:
    return setting(default, Message("Learning rate"), Message("The size of Adam's steps."), low=1e-6, high=10)


def weight_decay(default: float) -> float:
    return setting(
        default, Message("Weight decay"), Message("λ: the penalty on large weights."), low=0, high=10
    )


class NeuralNetSettings(Settings):
    """What every method that trains a neural net lets the user set."""

    learning_rate: float = learning_rate(0.003)
    batch: int = setting(64, Message("Batch"), Message("Rows in each step."), low=1, high=65_536)
    weight_decay: float = weight_decay(1e-4)

    def schedule(self, count: int) -> Schedule:
        """For `count` steps."""
        return Schedule(count, self.batch, self.learning_rate)
