"""The settings that every trained network has."""

from typing import TYPE_CHECKING, Any

from engine.core.settings import Settings, setting

if TYPE_CHECKING:
    from engine.learners.descent import Schedule


def steps(default: int, title: str = "Training steps") -> Any:
    return setting(
        default, title, "Batches to learn from. More is slower, and fits more closely.", low=1, high=10**6
    )


def units(default: int, title: str = "Hidden units") -> Any:
    return setting(default, title, "The width of the layer.", low=2, high=4096)


def sparsity_weight(default: float) -> Any:
    return setting(
        default, "Sparsity weight", "β: how hard units are held to their target activity.", low=0, high=100
    )


def activity() -> Any:
    return setting(
        0.05, "Target activity", "ρ: the mean activation asked of each unit.", low=0.001, high=0.999
    )


def learning_rate(default: float) -> Any:
    return setting(default, "Learning rate", "The size of Adam's steps.", low=1e-6, high=10)


def weight_decay(default: float) -> Any:
    return setting(default, "Weight decay", "λ: the penalty on large weights.", low=0, high=10)


class NetworkSettings(Settings):
    learning_rate: float = learning_rate(0.003)
    batch: int = setting(64, "Batch", "Rows in each step.", low=1, high=65_536)
    weight_decay: float = weight_decay(1e-4)

    def schedule(self, count: int) -> "Schedule":
        from engine.learners.descent import Schedule

        return Schedule(count, self.batch, self.learning_rate)
