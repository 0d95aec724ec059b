"""What a user can set: the false-alarm budget of every network method, and the size of `auto`'s learners."""

from engine.core.settings import Settings, setting
from engine.learners import settings as common
from engine.messages import Message

DEFAULT_BUDGET = 0.02
NOVELTY_SHARE = 0.25  # of the budget goes to rows that look like no known fault, yet not normal either
GUARD_SHARE = 0.25  # likewise, to rows that leave their level of late


class BudgetSettings(Settings):
    false_alarm_percent: float | None = setting(
        None,
        Message("False-alarm budget"),
        Message("The share of normal rows that may be flagged. Left empty: whatever scores best, within 2%."),
        unit="%",
        low=0.001,
        high=50,
    )

    @property
    def budget(self) -> float:
        """As a share from 0 to 1."""
        return self.false_alarm_percent / 100 if self.false_alarm_percent else DEFAULT_BUDGET


class AutoSettings(BudgetSettings):
    trees: int = setting(160, Message("Trees"), Message("The size of the forest."), low=4, high=2000)
    steps: int = common.steps(2000, Message("Neural net steps"))
