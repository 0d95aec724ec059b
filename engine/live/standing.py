"""Which findings stand on one channel, and so which are news. The instrument's and the model's meet here."""

from collections import defaultdict
from collections.abc import Collection, Iterable
from dataclasses import dataclass, replace

import numpy as np

from engine.condition.condition import Condition
from engine.condition.events import EventFinder, EventRule
from engine.condition.finding import Finding
from engine.condition.state import State
from engine.evaluation.verdicts import UNKNOWN
from engine.messages import sentences

# A finding in one whole span is an event, as it is in a file. One in the short spans at the start of a watch must
# come twice. It has cleared after eight hops without it.
SPAN_RULE = EventRule(needed=2, patience=4, steady_windows=1, naming_windows=1)
SHORT_SPAN_WEIGHT = 1.0
ALARMING_STATES = (State.NO_SIGNAL, State.WATCH, State.ALERT, State.DANGER)  # the worst is last


@dataclass(frozen=True)
class _ModelFinding:
    finding: Finding
    since_frame: int  # at which its event was announced
    until_frame: int  # the last at which its event was known to stand


class StandingFindings:
    """A finding is news if neither source has it standing in a state as bad, nor one that says the same better."""

    def __init__(self) -> None:
        # For each key and state, the event that the finding is in that state or a worse one.
        self._finders: dict[tuple[str, State], EventFinder] = defaultdict(lambda: EventFinder(SPAN_RULE, 1))
        # Both are by key.
        self._measured: dict[str, Finding] = {}
        self._by_model: dict[str, _ModelFinding] = {}
        self._latest = Condition.of([])

    def hear_span(self, condition: Condition, frames: range, hops: int, *, is_whole: bool) -> list[Finding]:
        """The news in the instrument's next span, which ends so many `hops` after the last."""
        found = {finding.key: finding for finding in condition.findings}
        self._latest = condition
        self._push(found.values(), hops, SPAN_RULE.needed if is_whole else SHORT_SPAN_WEIGHT)
        by_model = [each.finding for each in self._by_model.values() if each.until_frame > frames.start]
        known, earlier = [*self._measured.values(), *by_model], self._measured
        self._measured = {
            key: replace(found.get(key) or earlier[key], state=state)
            for key, state in self._standing_states().items()
        }
        confirmed = (
            finding
            for key, finding in found.items()
            if key in self._measured and self._measured[key].state is finding.state
        )
        news = (finding for finding in confirmed if _is_news(finding, known))
        return [finding for finding in news if not self._model_has_just_told(finding, frames)]

    def hear_model(self, finding: Finding, frame: int) -> list[Finding]:
        """The news in an event that the model has announced. What was measured of it is added to its evidence."""
        self._by_model[finding.key] = _ModelFinding(finding, frame, frame)
        if finding.key == UNKNOWN:
            causes = tuple(key for key, measured in self._measured.items() if measured.names_cause)
            finding = replace(finding, yields_to=(*finding.yields_to, *causes))
        if not _is_news(finding, self._measured.values()):
            return []
        measured = (each.evidence for each in self._latest.findings if each.key == finding.key)
        return [replace(finding, evidence=sentences(*measured, finding.evidence))]

    def model_upholds(self, keys: Collection[str], frame: int) -> None:
        """The model's events with these keys have not cleared yet."""
        for key in self._by_model.keys() & keys:
            self._by_model[key] = replace(self._by_model[key], until_frame=frame)

    def _model_has_just_told(self, finding: Finding, frames: range) -> bool:
        """Whether this names no cause, and the model raised a vaguer alarm for it, as bad, within these frames."""
        told = (each.finding for each in self._by_model.values() if each.since_frame > frames.start)
        return not finding.names_cause and any(
            finding.key in vaguer.yields_to and vaguer.state.severity() >= finding.state.severity()
            for vaguer in told
        )

    def _push(self, findings: Iterable[Finding], hops: int, weight: float) -> None:
        reached = [
            (finding.key, state)
            for finding in findings
            for state in ALARMING_STATES
            if state.severity() <= finding.state.severity()
        ]
        for event in dict.fromkeys([*self._finders, *reached]):
            weights = np.array([weight]) if event in reached else np.zeros(hops)
            self._finders[event].push(np.zeros(len(weights), int), weights)

    def _standing_states(self) -> dict[str, State]:
        """The worst for each key."""
        events = [event for event, finder in self._finders.items() if finder.standing_codes]
        return dict(sorted(events, key=lambda event: event[1].severity()))


def _is_news(finding: Finding, known: Iterable[Finding]) -> bool:
    same = (other for other in known if other.key == finding.key or other.key in finding.yields_to)
    return all(other.state.severity() < finding.state.severity() for other in same)
