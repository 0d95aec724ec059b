"""The one rule that turns verdicts into events: for a recording's verdict, live alarms and a log's incidents.

It is Page's cumulative sum. Each abnormal window adds its weight to a score, each healthy one drains the
score a little, and an event begins when the score reaches `EventRule.needed`. So a fault is caught whether it
lasts, keeps coming back, or is brief but beyond doubt. Here "window" also stands for a row of a log.
"""

from collections import Counter
from dataclasses import dataclass, field, replace

import numpy as np

from engine.evaluation.verdicts import Verdicts, silent_code, unknown_code

# No classifier's zero is to be believed: health counts as at least this likely, so a named fault weighs 3 at most.
LEAST_PROBABILITY = 1e-3
# A name must be given to this share of the abnormal windows to outrank `unknown`.
NAMED_SHARE = 0.25
# Input that ends too soon for the score is still an event if more than this share of it is abnormal.
SHORT_INPUT_SHARE = 0.25
# Where faults are brief, so many healthy windows end an event: one alone may be a slip in the middle of a fault.
BRIEF_PATIENCE = 2


@dataclass(frozen=True)
class EventRule:
    """One task's constants."""

    needed: float = 5.0  # the score that makes an event
    patience: int = 20  # so many healthy windows drain one point
    steady_windows: int = 5  # so many with one verdict show that it is no slip
    naming_windows: int = 5  # heard from an event's start before it is announced, so that it is named once
    silence_weight: float = 1.0  # of a window with no signal
    # Whether a name must make up `NAMED_SHARE` of all the events, and not only of its own, to be the verdict.
    # That suits identities: a stranger may briefly resemble somebody. A fault is named however brief it was.
    rare_names_yield: bool = False

    def suited(self, *, to_brief_faults: bool) -> "EventRule":
        """This rule or, where faults are over before its score is reached, one that waits for no second window.

        That one also lets go of an event soon, so that the next fault is a new event and raises its own alarm.
        """
        return replace(self, needed=1, patience=BRIEF_PATIENCE) if to_brief_faults else self

    def weights(self, verdicts: Verdicts, healthy: np.ndarray) -> np.ndarray:
        """What each window adds to the score: 0 if it is healthy, and else at least 1.

        An `unknown` weighs its novelty as a multiple of the threshold. A named fault weighs a point for each
        factor of ten by which health is unlikely. `healthy` is a mask over the classes.
        """
        health = verdicts.probabilities[:, healthy].sum(axis=1, dtype=float)
        as_named = -np.log10(np.maximum(health, LEAST_PROBABILITY))
        as_unknown = verdicts.novelty / verdicts.threshold if verdicts.threshold > 0 else 1.0
        weights = np.select(
            [verdicts.is_silent, verdicts.is_unknown], [self.silence_weight, as_unknown], as_named
        )
        return np.where(verdicts.is_among(healthy), 0.0, np.maximum(weights, 1.0))


@dataclass
class Event:
    """A stretch of windows that belong together. Positions count from the first window heard."""

    first: int
    last: int  # its last abnormal window
    code: int  # its name, as an index into `Verdicts.answers`
    counts: Counter[int] = field(default_factory=Counter)  # of its abnormal windows, by verdict
    announced_at: int | None = None  # None while the evidence is not yet enough


@dataclass(frozen=True)
class Announcement:
    """The moment at which a live watch would raise an alarm."""

    position: int
    code: int


@dataclass
class _Run:
    """The latest consecutive windows that have one and the same abnormal verdict."""

    code: int
    first: int
    before: int  # the abnormal window before it
    weight: float = 0.0


@dataclass
class _Sequel:
    """The abnormal windows since the last one with the current event's name, if healthy ones came between."""

    before: int  # that last window
    windows: Event


class EventFinder:
    """Follows one channel or one device. The sizes of the batches that it is given make no difference.

    An episode lasts until the score has drained away. It may hold several events, where one steady verdict
    gives way to another, and each name is announced once in it.
    """

    def __init__(self, rule: EventRule, class_count: int) -> None:
        self.events: list[Event] = []
        self.announcements: list[Announcement] = []
        self.heard = 0  # windows
        self._rule = rule
        self._unknown_code, self._silent_code = unknown_code(class_count), silent_code(class_count)
        self._score = 0.0
        self._is_proven = False  # whether the score has reached what is needed, in this episode
        self._announced: set[int] = set()  # in this episode
        self._current: Event | None = None
        self._run: _Run | None = None
        self._firm_codes: set[int] = (
            set()
        )  # those with a run in the current event that was an event by itself
        self._sequel: _Sequel | None = None
        self._everything: Event | None = None  # all abnormal windows, in case the input ends early

    @property
    def standing_codes(self) -> set[int]:
        """The names announced in the present episode. There are none once its score has drained away."""
        healthy_since = self.heard - self._current.last - 1 if self._current else 0
        return set(self._announced) if self._score > healthy_since / self._rule.patience else set()

    def push(self, codes: np.ndarray, weights: np.ndarray) -> None:
        """Hear the next windows: their `Verdicts.codes`, and their `EventRule.weights`."""
        abnormal = np.flatnonzero(weights)
        positions = (self.heard + abnormal).tolist()
        for position, code, weight in zip(
            positions, codes[abnormal].tolist(), weights[abnormal].tolist(), strict=True
        ):
            self._announce_if_due(position - 1)
            self._hear(position, code, weight)
            self._announce_if_due(position)
        self.heard += len(codes)
        self._announce_if_due(self.heard - 1)

    def interrupt(self) -> None:
        """Listening stops here, so an event that is proven may not wait for its name."""
        if self._current and self._is_proven:
            self._announce(self._current, self.heard - 1)

    def finish(self) -> None:
        """The input has ended, and what was heard is all the evidence that there is."""
        self.interrupt()
        everything = self._everything
        if not self.events and everything and everything.counts.total() > SHORT_INPUT_SHARE * self.heard:
            everything.code = self._name(everything.counts)
            self._announce(everything, self.heard - 1)

    def verdict(self) -> int | None:
        """The one name for all the events so far, or None if there were none.

        That is the class with the most windows, else `unknown`, else silence.
        """
        counts: Counter[int] = Counter()
        for event in self.events:
            counts[event.code] += event.counts[event.code]
        if len(counts) > 1:
            del counts[self._silent_code]
        if len(counts) > 1 and not self._rule.rare_names_yield:
            del counts[self._unknown_code]
        return self._name(counts) if counts else None

    def _hear(self, position: int, code: int, weight: float) -> None:
        """Add one abnormal window, after draining the score for the healthy ones since the last."""
        event = self._current
        healthy_between = position - event.last - 1 if event else 0
        self._score -= healthy_between / self._rule.patience
        if event is None or self._score <= 0:
            self._score, self._is_proven, self._announced = 0.0, False, set()
            self._firm_codes, self._sequel = set(), None
            event = Event(position, position, code)
        self._score = min(self._score + weight, self._rule.needed)
        self._is_proven |= self._score >= self._rule.needed

        if self._run is None or healthy_between or code != self._run.code:
            self._run = _Run(code, position, before=event.last)
        self._run.weight += weight
        if self._run.weight >= self._rule.needed:
            self._firm_codes.add(code)
        self._follow_sequel(event, position, code, follows_a_gap=healthy_between > 0)

        self._everything = self._everything or Event(position, position, code)
        for stretch in (event, self._everything):
            stretch.last = position
            stretch.counts[code] += 1
        self._current = self._renamed_or_succeeded(event, self._run) if code != event.code else event

    def _follow_sequel(self, event: Event, position: int, code: int, *, follows_a_gap: bool) -> None:
        """Note an abnormal window, before it is added to `event`."""
        if code == event.code:
            self._sequel = None
        elif self._sequel is None and follows_a_gap:
            self._sequel = _Sequel(event.last, Event(position, position, code))
        if self._sequel:
            self._sequel.windows.last = position
            self._sequel.windows.counts[code] += 1

    def _renamed_or_succeeded(self, event: Event, run: _Run) -> Event:
        """The event that the latest window belongs to, given that its verdict is not the event's name."""
        length = event.last - run.first + 1
        # After a healthy gap, a run that would be an event by itself need not be steady to be a new one.
        stands_apart = run.first > run.before + 1 and run.weight >= self._rule.needed
        is_new = length >= (self._rule.naming_windows if stands_apart else self._rule.steady_windows)
        if is_new and event.announced_at is not None:
            successor = Event(run.first, event.last, run.code, Counter({run.code: length}))
            return self._split(event, run.before, successor)
        name = self._name(event.counts)
        if name == event.code:
            return event
        # A fault that was an event by itself, and is over, is not outvoted by what comes after it.
        is_settled = event.announced_at is not None and event.code in self._firm_codes
        if is_settled and event.code < self._unknown_code and (sequel := self._sequel):
            sequel.windows.code = self._name(sequel.windows.counts)
            return self._split(event, sequel.before, sequel.windows)
        event.code, self._sequel = name, None
        return event

    def _split(self, event: Event, last: int, successor: Event) -> Event:
        """End `event` at the window `last`, and return `successor`, which takes over its later windows."""
        event.last = last
        event.counts -= successor.counts
        self._firm_codes &= set(successor.counts)
        self._sequel = None
        return successor

    def _name(self, counts: Counter[int]) -> int:
        """The name for windows with these verdicts.

        It is silence if most are silent and no class is steady. Else it is the commonest class, if that is as
        common as `unknown`, or is steady and makes up `NAMED_SHARE` of the windows with a signal. Else it is `unknown`.
        """
        commonest_class = next((code for code, _ in counts.most_common() if code < self._unknown_code), None)
        named = 0 if commonest_class is None else counts[commonest_class]
        unknown, silent = counts[self._unknown_code], counts[self._silent_code]
        is_steady = named >= self._rule.steady_windows
        if 2 * silent > counts.total() and not is_steady:
            return self._silent_code
        if commonest_class is not None and named >= unknown:
            return commonest_class
        if commonest_class is not None and is_steady and named >= NAMED_SHARE * (counts.total() - silent):
            return commonest_class
        return self._unknown_code

    def _announce_if_due(self, position: int) -> None:
        """Announce a proven event, once `naming_windows` have been heard from its start up to `position`."""
        event = self._current
        if event and self._is_proven:
            due = max(event.last, event.first + self._rule.naming_windows - 1)
            if due <= position:
                self._announce(event, due)

    def _announce(self, event: Event, position: int) -> None:
        if event.announced_at is None:
            event.announced_at = position
            self.events.append(event)
        if event.code not in self._announced:
            self._announced.add(event.code)
            self.announcements.append(Announcement(position, event.code))


def find_events(rule: EventRule, verdicts: Verdicts, healthy: np.ndarray) -> EventFinder:
    """A finder that has heard all of these verdicts, and their end."""
    finder = EventFinder(rule, len(healthy))
    finder.push(verdicts.codes, rule.weights(verdicts, healthy))
    finder.finish()
    return finder
