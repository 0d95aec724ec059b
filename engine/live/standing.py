"""Which of the findings on one channel stand, by the event rule."""

from collections import defaultdict
from collections.abc import Iterable
from dataclasses import replace

import numpy as np

from engine.condition.condition import Condition
from engine.condition.events import EventFinder, EventRule
from engine.condition.finding import Finding
from engine.condition.state import State

# A finding in one whole span is an event, as it is in a file. One in the short spans at the start of a watch must
# come twice. It has cleared after eight hops without it.
SPAN_RULE = EventRule(needed=2, patience=4, steady_windows=1, naming_windows=1)
SHORT_SPAN_WEIGHT = 1.0
HOPS_TO_CLEAR = round(SPAN_RULE.needed * SPAN_RULE.patience)
HOPS_A_FILE = 3  # so that among files, a finding has cleared after three without it
ALARMING_STATES = (State.NO_SIGNAL, State.WATCH, State.ALERT, State.DANGER)  # the worst is last


class StandingFindings:
    def __init__(self) -> None:
        # For each key and state, the event that the finding is in that state or a worse one.
        self._finders: dict[tuple[str, State], EventFinder] = defaultdict(lambda: EventFinder(SPAN_RULE, 1))
        self._standing: dict[str, Finding] = {}  # by key

    def hear(self, condition: Condition, hops: int, *, is_whole: bool = True) -> list[tuple[Finding, bool]]:
        """All that stand after the next span, which ends so many `hops` after the last; and whether it shows each."""
        found = {finding.key: finding for finding in condition.findings}
        self._push(found.values(), hops, SPAN_RULE.needed if is_whole else SHORT_SPAN_WEIGHT)
        events = [event for event, finder in self._finders.items() if finder.standing_codes]
        worst_states = dict(sorted(events, key=lambda event: event[1].severity()))

        def latest(key: str, state: State) -> Finding:
            """One that is worse than it has proved to be is held down."""
            finding = found.get(key) or self._standing[key]
            return replace(finding, state=min(finding.state, state, key=State.severity), figures=())

        self._standing = {key: latest(key, state) for key, state in worst_states.items()}
        worst_first = sorted(self._standing.values(), key=lambda finding: finding.rank, reverse=True)
        return [(each, each.key in found and found[each.key].state is each.state) for each in worst_first]

    def _push(self, findings: Iterable[Finding], hops: int, weight: float) -> None:
        reached = [
            (finding.key, state)
            for finding in findings
            for state in ALARMING_STATES
            if state.severity() <= finding.state.severity()
        ]
        for event in dict.fromkeys([*self._finders, *reached]):
            weights = np.array([weight]) if event in reached else np.zeros(hops)
            finder = self._finders[event]
            finder.push(np.zeros(len(weights), int), weights)
            if finder.events and not finder.standing_codes:
                del self._finders[event]
