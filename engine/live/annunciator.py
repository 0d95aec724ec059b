"""From the findings that stand to alarms: one for each cause, raised after a delay, and cleared with hysteresis."""

import threading
from collections.abc import Callable, Iterable
from dataclasses import dataclass, replace
from datetime import datetime

from engine.condition.alarm import Alarm, Trouble
from engine.condition.assessment import Assessment
from engine.condition.finding import Finding
from engine.condition.state import State
from engine.condition.trend.trend import telling_measurement
from engine.live.alarm_rules import AlarmRules
from engine.live.causes import Kinship
from engine.live.updates import Origin, Sign, Update
from engine.messages import Message, sentences

EASED_AFTER_S = 3600.0  # an alarm whose worst has been over for so long is news if that comes back
RESUMED_GRACE_S = 60.0  # after a restart, a finding has so long to show that it still stands
FAINT_PATIENCE = 5  # a faint finding must be gone so many times as long as another
STOPPED = "stopped"  # the key of the finding that a machine stands still


@dataclass
class _Stand:
    """One trouble, since it began to stand."""

    began_s: float
    # When it last stood, and its latest sign. Both are None at first, for one from before a restart.
    stood_s: float | None
    sign: Sign | None = None
    alarm_key: str | None = None  # None during the delay
    times_listed: int = 0
    times_seen: int = 0  # of those. For the rest it only lingered.

    @property
    def is_faint(self) -> bool:
        """A fault at the edge of what can be measured comes and goes, and has no limit to give it hysteresis."""
        names_cause = self.sign is not None and self.sign.finding.names_cause
        return names_cause and 2 * self.times_seen < self.times_listed


@dataclass
class _Active:
    alarm: Alarm
    raised_s: float | None  # None if that was before a restart
    worst: Sign | None = None
    named: Sign | None = None  # the weightiest that names a cause
    at_its_worst_s: float | None = None  # when a finding was last as bad as the alarm
    eased_to: State | None = None  # the worst that stands, once that has long been better than the alarm
    lacks_its_clip: bool = False  # the process died before it was written, so the fault gets another


class Annunciator:
    """Follows one source. Any thread may call it, and the callbacks are called on that thread.

    Args:
        begin: Gives a new alarm all that only the source knows: its name, its asset and its clip.
        tell: Is given an alarm whenever it changes, and whether that is news, as when it is raised or gets worse.
        rules: By default there is no delay, and an alarm clears with its findings. They may be replaced at any time.
        kinship: Says when a finding joins an active alarm, rather than raising another.
    """

    def __init__(
        self,
        begin: Callable[[Update, Sign], Alarm],
        tell: Callable[[Alarm, bool], None],
        rules: AlarmRules | None = None,
        kinship: Kinship | None = None,
    ) -> None:
        self.begin, self.tell = begin, tell
        self.rules, self._kinship = rules or AlarmRules(clear_after_s=0), kinship or Kinship()
        self._stands: dict[tuple[str, str], dict[str, _Stand]] = {}  # by origin and place, and then by key
        self._active: dict[str, _Active] = {}  # by the alarm's key
        self._lock = threading.RLock()

    @property
    def active(self) -> list[Alarm]:
        with self._lock:
            return [each.alarm for each in self._active.values()]

    def resume(self, alarms: Iterable[Alarm]) -> None:
        """Take up alarms that were active before a restart, so that a fault which goes on is no news."""
        with self._lock:
            for alarm in alarms:
                lacks_its_clip = alarm.clip is not None and not alarm.clip.exists()
                self._active[alarm.key] = _Active(alarm, None, lacks_its_clip=lacks_its_clip)
                for trouble in alarm.troubles:
                    stands = self._stands.setdefault((trouble.origin, trouble.place), {})
                    stands[trouble.key] = _Stand(0.0, None, alarm_key=alarm.key)

    def hear(self, update: Update) -> None:
        with self._lock:
            stands = self._stands.setdefault((update.origin, update.place), {})
            for sign in update.signs:
                self._follow(update, _of_a_point(sign) if self._kinship.is_one_asset else sign, stands)
            if stands.keys() - {sign.finding.key for sign in update.signs}:
                self._let_go(update, stands)

    def forget(self, is_gone: Callable[[str, str], bool] = lambda origin, place: True) -> None:
        """Abandon what will never be heard of again, because an origin or a place is no longer watched."""
        with self._lock:
            self._stands = {where: each for where, each in self._stands.items() if not is_gone(*where)}
            for alarm in self._take_the_unfounded():
                self.tell(replace(alarm, is_abandoned=True), False)

    def _follow(self, update: Update, sign: Sign, stands: dict[str, _Stand]) -> None:
        key, now_s = sign.finding.key, update.moment.time_s
        if key == STOPPED and not self.rules.alarm_when_stopped:
            return
        stand = stands.setdefault(key, _Stand(now_s, now_s))
        stand.stood_s, stand.sign = now_s, sign
        stand.times_listed += 1
        stand.times_seen += sign.is_seen
        is_due = stand.alarm_key or abs(now_s - stand.began_s) >= self.rules.delay_s
        if sign.is_seen and is_due:
            trouble = Trouble(
                update.place, key, update.origin.value, sign.finding.names_cause, sign.finding.yields_to
            )
            stand.alarm_key = self._announce(update, sign, trouble, stand.alarm_key)

    def _announce(self, update: Update, sign: Sign, trouble: Trouble, alarm_key: str | None) -> str:
        """Add the trouble to its alarm, which may be a new one, and return that alarm's key."""
        active = self._active[alarm_key] if alarm_key else self._related(update, sign.finding)
        if active and self._is_a_relapse(active, sign.finding, update.moment.time_s):
            active = self._raised_anew(active, update, sign)
        active = active or self._raised(update, sign)
        before = active.alarm if active.alarm.troubles else None
        is_worse = sign.finding.state.severity() > active.alarm.state.severity()
        if active.lacks_its_clip or is_worse:  # its words, its value and its clip are all of its worst moment
            anew, active.lacks_its_clip = self.begin(update, sign), False
            active.alarm = replace(active.alarm, source=anew.source, clip=anew.clip, mark=anew.mark)
        if is_worse:
            active.alarm = replace(active.alarm, worsened_at=update.moment.at)
        active.alarm = replace(
            _reworded(active, sign, update.assessment),
            troubles=tuple(dict.fromkeys([*active.alarm.troubles, trouble])),
            points=tuple(dict.fromkeys(filter(None, [*active.alarm.points, update.place]))),
        )
        if active.alarm != before:
            self.tell(active.alarm, before is None or active.alarm.state is not before.state)
        return active.alarm.key

    def _related(self, update: Update, finding: Finding) -> _Active | None:
        for active in self._active.values():
            since_raised_s = None if active.raised_s is None else update.moment.time_s - active.raised_s
            if self._kinship.joins(finding, update, active.alarm, since_raised_s=since_raised_s):
                return active
        return None

    def _raised(self, update: Update, sign: Sign) -> _Active:
        alarm = replace(self.begin(update, sign), state=sign.finding.state, source_time=update.moment.at)
        self._active[alarm.key] = _Active(alarm, update.moment.time_s)
        return self._active[alarm.key]

    def _is_a_relapse(self, active: _Active, finding: Finding, now_s: float) -> bool:
        """An alarm keeps its worst state, so a return to that state would go unnoticed."""
        severity, of_alarm = finding.state.severity(), active.alarm.state.severity()
        if active.eased_to and active.eased_to.severity() < severity <= of_alarm:
            return True
        if severity >= of_alarm or active.at_its_worst_s is None:
            active.at_its_worst_s, active.eased_to = now_s, None
        elif now_s - active.at_its_worst_s >= EASED_AFTER_S:
            states = [each.sign.finding.state for each in self._stands_of(active) if each.sign]
            active.eased_to = max([finding.state, *states], key=State.severity)
        return False

    def _raised_anew(self, active: _Active, update: Update, sign: Sign) -> _Active:
        """The new alarm takes over all that stands, and the old one clears."""
        successor = self._raised(update, sign)
        for stand in self._stands_of(active):
            stand.alarm_key = successor.alarm.key
        self.tell(
            replace(self._active.pop(active.alarm.key).alarm, cleared=datetime.now().astimezone()), False
        )
        return successor

    def _stands_of(self, active: _Active) -> list[_Stand]:
        every = (stand for stands in self._stands.values() for stand in stands.values())
        return [stand for stand in every if stand.alarm_key == active.alarm.key]

    def _let_go(self, update: Update, stands: dict[str, _Stand]) -> None:
        """Of the troubles that the update does not list. With no signal, nothing shows that a fault is over."""
        now_s, listed = update.moment.time_s, {sign.finding.key for sign in update.signs}
        is_blind = any(sign.is_seen and sign.finding.state is State.NO_SIGNAL for sign in update.signs)
        for key in stands.keys() - listed:
            stand = stands[key]
            if stand.alarm_key is None:
                del stands[key]
                continue
            is_a_fault = self._active[stand.alarm_key].alarm.state is not State.NO_SIGNAL
            wait_s = (
                self.rules.clear_after_s if stand.sign else max(self.rules.clear_after_s, RESUMED_GRACE_S)
            )
            if update.origin is Origin.INSTRUMENT and stand.is_faint:
                wait_s *= FAINT_PATIENCE
            is_unsettled = stand.stood_s is None or now_s < stand.stood_s  # a source's clock may be set back
            if is_unsettled or (is_blind and is_a_fault) or self._is_near_its_limit(key, update.assessment):
                stand.stood_s = now_s
            elif stand.stood_s is not None and now_s - stand.stood_s >= wait_s:
                del stands[key]
        for alarm in self._take_the_unfounded():
            self.tell(replace(alarm, cleared=datetime.now().astimezone()), False)

    def _is_near_its_limit(self, key: str, assessment: Assessment | None) -> bool:
        if assessment is None or key not in assessment.limits:
            return False
        if key not in assessment.values:  # as in a blank cell, which shows no recovery
            return True
        limit = assessment.limits[key]
        return limit.margin_of(assessment.values[key]) <= limit.dead_band(self.rules.hysteresis_percent / 100)

    def _take_the_unfounded(self) -> list[Alarm]:
        """The alarms of which no trouble is left. They are no longer active."""
        founded = {stand.alarm_key for stands in self._stands.values() for stand in stands.values()}
        return [self._active.pop(key).alarm for key in list(self._active) if key not in founded]


def _of_a_point(sign: Sign) -> Sign:
    """An asset's alarm has its priority and its points beside it, so its text leaves them out."""
    finding = sign.finding
    text = Message("{finding}. {evidence}", finding=finding.title, evidence=finding.evidence)
    return replace(sign, text=text if finding.evidence else finding.title)


def _reworded(active: _Active, sign: Sign, assessment: Assessment | None) -> Alarm:
    """The alarm in the words of its worst finding, and of its cause if another finding names that.

    The words stay while nothing is worse or better known, although the numbers in them move with every span.
    """
    alarm, finding = active.alarm, sign.finding

    def outranks(other: Sign | None) -> bool:
        return (
            other is None or finding.rank[0] > other.finding.rank[0] or finding.key in other.finding.yields_to
        )

    if finding.names_cause and outranks(active.named):
        active.named = sign
    if finding.state.severity() >= alarm.state.severity() and outranks(active.worst):
        active.worst = sign
    is_as_before_the_restart = (
        active.raised_s is None
        and finding.state is alarm.state
        and any(each.key == finding.key for each in alarm.troubles)
    )
    if active.worst is None or sign not in (active.worst, active.named) or is_as_before_the_restart:
        return alarm
    worst = active.worst
    cause = active.named.text if active.named and not worst.finding.names_cause else ""
    is_measured = sign is worst and finding.state is not State.NO_SIGNAL
    value = telling_measurement(assessment, finding) if assessment and is_measured else None
    return replace(
        alarm, text=sentences(worst.text, cause), state=worst.finding.state, value=value or alarm.value
    )
