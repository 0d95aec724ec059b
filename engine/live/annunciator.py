"""From the findings that stand to alarms: one for each cause, raised after a delay, and cleared with hysteresis."""

import threading
from collections.abc import Callable, Iterable
from dataclasses import dataclass, field, replace
from datetime import datetime

from engine.condition.alarm import Alarm, Trouble
from engine.condition.assessment import Assessment
from engine.condition.finding import Finding
from engine.condition.state import State
from engine.condition.trend.trend import telling_measurement
from engine.core.settings import Settings, setting
from engine.evaluation.verdicts import UNKNOWN
from engine.live.updates import Origin, Sign, Update
from engine.messages import Message, sentences

TOGETHER_S = 60.0  # what begins at several places within this time is taken to have one cause
RESUMED_GRACE_S = 60.0  # after a restart, a finding has so long to show that it still stands
STOPPED = "stopped"  # the key of the finding that a machine stands still
DAY_S = 86_400


class AlarmRules(Settings):
    delay_s: float = setting(
        0.0,
        Message("Delay"),
        Message("A finding alarms only if it still shows after this long."),
        unit="s",
        low=0,
        high=DAY_S,
    )
    clear_after_s: float = setting(
        120.0,
        Message("Clear after"),
        Message(
            "An alarm clears once its cause has been gone this long. If it returns sooner, it is the same alarm."
        ),
        unit="s",
        low=0,
        high=DAY_S,
    )
    hysteresis_percent: float = setting(
        5.0,
        Message("Hysteresis"),
        Message("A measurement must come back this far inside its limit before its alarm can clear."),
        unit="%",
        low=0,
        high=90,
    )
    alarm_when_stopped: bool = setting(
        True,
        Message("Alarm when stopped"),
        Message("Switch this off for a machine that is often on standby."),
    )


@dataclass
class _Course:
    """One trouble, since it began to stand."""

    began_s: float
    stood_s: (
        float | None
    )  # when it last did; None if it is from before a restart, and nothing was heard since
    sign: Sign | None = None  # the latest; None until it has stood since a restart
    alarm_key: str | None = None  # None during the delay


@dataclass
class _Active:
    alarm: Alarm
    raised_s: float | None  # None if that was before a restart
    worst: Sign | None = None
    named: Sign | None = None  # the weightiest that names a cause
    lacks_its_clip: bool = False  # the process died before it was written, so the fault gets another


@dataclass
class Annunciator:
    """Follows one source. Any thread may call it, and the callbacks are called on that thread.

    A finding joins an active alarm, rather than raising another, if it may have the same cause: see `_shares_cause`.
    """

    # Gives a new alarm all that only the source knows: its name, its asset and its clip.
    begin: Callable[[Update, Sign], Alarm]
    # Is given an alarm whenever it changes, and whether that is news, as it is when it is raised or gets worse.
    tell: Callable[[Alarm, bool], None]
    rules: AlarmRules = field(
        default_factory=lambda: AlarmRules(clear_after_s=0)
    )  # may be replaced at any time
    is_one_asset: bool = False  # so that one fault may show at several places
    _courses: dict[tuple[str, str], dict[str, _Course]] = field(
        default_factory=dict
    )  # by origin and place, and key
    _active: dict[str, _Active] = field(default_factory=dict)  # by the alarm's key
    _lock: threading.RLock = field(default_factory=threading.RLock)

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
                    courses = self._courses.setdefault((trouble.origin, trouble.place), {})
                    courses[trouble.key] = _Course(0.0, None, alarm_key=alarm.key)

    def hear(self, update: Update) -> None:
        with self._lock:
            courses = self._courses.setdefault((update.origin, update.place), {})
            for sign in update.signs:
                self._follow(update, _of_a_point(sign) if self.is_one_asset else sign, courses)
            if courses.keys() - {sign.finding.key for sign in update.signs}:
                self._let_go(update, courses)

    def forget(self, is_gone: Callable[[str, str], bool] = lambda origin, place: True) -> None:
        """Clear what will never be heard of again, because an origin or a place is no longer watched."""
        with self._lock:
            self._courses = {where: each for where, each in self._courses.items() if not is_gone(*where)}
            self._clear_the_unfounded()

    def _follow(self, update: Update, sign: Sign, courses: dict[str, _Course]) -> None:
        key, now_s = sign.finding.key, update.moment.time_s
        if key == STOPPED and not self.rules.alarm_when_stopped:
            return
        course = courses.setdefault(key, _Course(now_s, now_s))
        course.stood_s, course.sign = now_s, sign
        is_due = course.alarm_key or abs(now_s - course.began_s) >= self.rules.delay_s
        if sign.is_seen and is_due:
            trouble = Trouble(update.place, key, update.origin.value, sign.finding.names_cause)
            course.alarm_key = self._announce(update, sign, trouble, course.alarm_key)

    def _announce(self, update: Update, sign: Sign, trouble: Trouble, alarm_key: str | None) -> str:
        """Add the trouble to its alarm, which may be a new one, and return that alarm's key."""
        related = (each for each in self._active.values() if self._shares_cause(each, update, sign.finding))
        active = self._active[alarm_key] if alarm_key else next(related, None)
        before = active.alarm if active else None
        if active is None:
            alarm = replace(self.begin(update, sign), state=sign.finding.state, source_time=update.moment.at)
            active = self._active[alarm.key] = _Active(alarm, update.moment.time_s)
        elif active.lacks_its_clip:
            anew = self.begin(update, sign)
            active.alarm, active.lacks_its_clip = replace(active.alarm, clip=anew.clip, mark=anew.mark), False
        active.alarm = replace(
            _reworded(active, sign, update.assessment),
            troubles=tuple(dict.fromkeys([*active.alarm.troubles, trouble])),
            points=tuple(dict.fromkeys(filter(None, [*active.alarm.points, update.place]))),
        )
        if active.alarm != before:
            self.tell(active.alarm, before is None or active.alarm.state is not before.state)
        return active.alarm.key

    def _shares_cause(self, active: _Active, update: Update, finding: Finding) -> bool:
        """Whether the finding is the alarm's own, is only a symptom, or is the first to name the alarm's cause.

        That must be at one of the alarm's places, or begin together with it. A lost signal explains no fault.
        """
        troubles, is_loss = active.alarm.troubles, finding.state is State.NO_SIGNAL
        if is_loss != (active.alarm.state is State.NO_SIGNAL):
            return False
        is_together = (
            active.raised_s is not None and abs(update.moment.time_s - active.raised_s) <= TOGETHER_S
        )
        is_here = any(trouble.place == update.place for trouble in troubles)
        if not (is_here or (is_together and (self.is_one_asset or is_loss))):
            return False
        if any(trouble.key == finding.key or trouble.key in finding.yields_to for trouble in troubles):
            return True
        if Origin.EQUIPMENT in (update.origin, troubles[0].origin):
            return False
        is_worse = finding.state.severity() > active.alarm.state.severity()
        if {trouble.key for trouble in troubles} == {UNKNOWN} and not (is_together or is_worse):
            return False  # a model that has long been puzzled must not silence what is new
        is_vague = active.named is not None and finding.key in active.named.finding.yields_to
        return is_vague or not (finding.names_cause and any(trouble.names_cause for trouble in troubles))

    def _let_go(self, update: Update, courses: dict[str, _Course]) -> None:
        """Of the troubles that the update does not list. With no signal, nothing shows that a fault is over."""
        now_s, listed = update.moment.time_s, {sign.finding.key for sign in update.signs}
        is_blind = any(sign.is_seen and sign.finding.state is State.NO_SIGNAL for sign in update.signs)
        for key in courses.keys() - listed:
            course = courses[key]
            if course.alarm_key is None:
                del courses[key]
                continue
            is_a_fault = self._active[course.alarm_key].alarm.state is not State.NO_SIGNAL
            wait_s = (
                self.rules.clear_after_s if course.sign else max(self.rules.clear_after_s, RESUMED_GRACE_S)
            )
            is_unsettled = (
                course.stood_s is None or now_s < course.stood_s
            )  # a source's clock may be set back
            if is_unsettled or (is_blind and is_a_fault) or self._is_near_its_limit(key, update.assessment):
                course.stood_s = now_s
            elif course.stood_s is not None and now_s - course.stood_s >= wait_s:
                del courses[key]
        self._clear_the_unfounded()

    def _is_near_its_limit(self, key: str, assessment: Assessment | None) -> bool:
        if assessment is None or key not in assessment.limits or key not in assessment.values:
            return False
        limit = assessment.limits[key]
        first_level = next(level for level in limit.levels if level is not None)
        margin = abs(first_level) * self.rules.hysteresis_percent / 100
        return (
            limit.state_of(assessment.values[key] + (-margin if limit.is_floor else margin)) is not State.GOOD
        )

    def _clear_the_unfounded(self) -> None:
        founded = {course.alarm_key for courses in self._courses.values() for course in courses.values()}
        for key in [key for key in self._active if key not in founded]:
            self.tell(replace(self._active.pop(key).alarm, cleared=datetime.now().astimezone()), False)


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
    if active.worst is None or sign not in (active.worst, active.named):
        return alarm
    worst = active.worst
    cause = active.named.text if active.named and not worst.finding.names_cause else ""
    is_measured = sign is worst and finding.state is not State.NO_SIGNAL
    value = telling_measurement(assessment, finding) if assessment and is_measured else None
    return replace(
        alarm, text=sentences(worst.text, cause), state=worst.finding.state, value=value or alarm.value
    )
