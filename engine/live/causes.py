"""Whether a finding belongs to an alarm that is active, or is news, as it is in doubt."""

from dataclasses import dataclass

from engine.condition.alarm import Alarm
from engine.condition.finding import Finding
from engine.condition.state import State
from engine.evaluation.verdicts import UNKNOWN
from engine.live.updates import Origin, Update
from engine.model.task import Task

# What begins this soon after an alarm is taken to have its cause. On a machine it covers a span and a hop, and in
# a log the next row.
TOGETHER_ON_A_MACHINE_S, TOGETHER_S = 20.0, 60.0


@dataclass(frozen=True)
class Kinship:
    """What a source's findings may have in common."""

    is_one_asset: bool = False  # so that one fault may show at several places
    # Whether the levels at a point all tell of one machine, so that a growing fault passes limit after limit.
    # The columns of a log do not, and nor do a transmitter's power and frequency.
    is_one_machine: bool = False

    @classmethod
    def of(cls, task: Task, *, is_one_asset: bool) -> "Kinship":
        return cls(is_one_asset, is_one_machine=task.has_shaft)

    def joins(self, finding: Finding, update: Update, alarm: Alarm, *, since_raised_s: float | None) -> bool:
        """`since_raised_s` is None for an alarm from before a restart."""
        is_loss = finding.state is State.NO_SIGNAL
        within_s = TOGETHER_ON_A_MACHINE_S if self.is_one_machine else TOGETHER_S
        is_together = since_raised_s is not None and abs(since_raised_s) <= within_s
        is_here = any(trouble.place == update.place for trouble in alarm.troubles)
        is_within_reach = is_here or (is_together and (self.is_one_asset or is_loss))
        if not is_within_reach or is_loss != (
            alarm.state is State.NO_SIGNAL
        ):  # a lost signal explains no fault
            return False
        if _says_the_same(finding, alarm):
            return True
        if update.origin is Origin.EQUIPMENT or _names_a_second_cause(finding, alarm):
            return False
        return is_together or finding.key == UNKNOWN or self._shows_it_growing(finding, alarm)

    def _shows_it_growing(self, finding: Finding, alarm: Alarm) -> bool:
        """A model that has long been puzzled says nothing of the cause, and must not silence what is new."""
        is_only_unknown = {trouble.key for trouble in alarm.troubles} == {UNKNOWN}
        is_worse = finding.state.severity() > alarm.state.severity()
        return is_worse if is_only_unknown else self.is_one_machine


def _says_the_same(finding: Finding, alarm: Alarm) -> bool:
    """The same finding, or the same more vaguely or more exactly, as "bearing" and "outer" are."""
    return any(
        trouble.key in (finding.key, *finding.yields_to)
        or (trouble.names_cause and finding.key in trouble.yields_to)
        for trouble in alarm.troubles
    )


def _names_a_second_cause(finding: Finding, alarm: Alarm) -> bool:
    return finding.names_cause and any(trouble.names_cause for trouble in alarm.troubles)
