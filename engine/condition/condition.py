"""The end of the chain: how something is, why, and what could not be checked."""

from collections.abc import Iterable
from dataclasses import dataclass, replace

from engine.condition.finding import Finding
from engine.condition.state import State
from engine.messages import Message


def blind_spot(sentence: str) -> Message:
    """For `Condition.unchecked`, from a sentence on a fault that no limit can show. A baseline or a model lifts it."""
    return Message("{blind_spot} To see that takes a baseline or a model.", blind_spot=sentence)


@dataclass(frozen=True)
class Condition:
    """Make one with `of`."""

    findings: tuple[Finding, ...]  # the weightiest first, and one for each key
    compared_with: tuple[str, ...]  # the title of each limit, baseline or model that can vouch for health
    unchecked: tuple[str, ...]  # sentences on each check that could not be made, and what would allow it
    is_renewed: bool = False  # a new life has begun, and has had no reading yet

    @classmethod
    def of(
        cls, findings: Iterable[Finding], compared_with: Iterable[str] = (), unchecked: Iterable[str] = ()
    ) -> "Condition":
        """Of several findings with one key, the weightiest is kept. A vague one gives way to one as bad."""
        weightiest: dict[str, Finding] = {}
        for finding in sorted(findings, key=lambda finding: finding.rank, reverse=True):
            weightiest.setdefault(finding.key, finding)

        def is_superseded(finding: Finding) -> bool:
            others = (weightiest[key] for key in finding.yields_to if key in weightiest)
            return any(other.state.severity() >= finding.state.severity() for other in others)

        kept = tuple(finding for finding in weightiest.values() if not is_superseded(finding))
        return cls(kept, tuple(dict.fromkeys(compared_with)), tuple(dict.fromkeys(unchecked)))

    @classmethod
    def joined(cls, conditions: Iterable["Condition"]) -> "Condition":
        """All that was found in any of them. So one source of findings never hides another's."""
        conditions = list(conditions)
        return cls.of(
            (finding for condition in conditions for finding in condition.findings),
            (title for condition in conditions for title in condition.compared_with),
            (sentence for condition in conditions for sentence in condition.unchecked),
        )

    @property
    def blind_spots(self) -> tuple[str, ...]:
        """Those of the `unchecked` that `blind_spot` made."""
        return tuple(
            each for each in self.unchecked if isinstance(each, Message) and "blind_spot" in each.values
        )

    def without_blind_spots(self) -> "Condition":
        """Once it has been compared with a baseline or a model."""
        return replace(self, unchecked=tuple(each for each in self.unchecked if each not in self.blind_spots))

    @property
    def state(self) -> State:
        """That of the worst finding. With none, `good` takes something to compare with."""
        if self.findings:
            return self.findings[0].state
        return State.GOOD if self.compared_with else State.UNRATED

    @property
    def rank(self) -> tuple[int, float]:
        """Higher for the worse condition."""
        return self.findings[0].rank if self.findings else (self.state.severity(), 0.0)

    @property
    def keys(self) -> tuple[str, ...]:
        """Of the findings."""
        return tuple(finding.key for finding in self.findings)
