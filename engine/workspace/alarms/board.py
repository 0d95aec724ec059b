"""The alarms that one console shows: those in the workspace, and whatever has not reached it yet.

A locked database or a full disk neither hides an alarm nor holds up its acknowledgement. Nothing here touches the
disk but `Visit.make`, which is for a worker thread.
"""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from datetime import date

from engine.condition.alarm import Alarm
from engine.condition.state import State
from engine.errors import InputError
from engine.workspace.alarms import actions, log, search
from engine.workspace.alarms.logged import Action, LoggedAlarm, in_force, most_urgent_first
from engine.workspace.store import Store

RECENT = 100  # alarms that are cleared and acknowledged; the others are all listed


@dataclass
class Visit:
    """One exchange with the workspace. Nothing is written twice, so one that failed can simply be made again."""

    store: Store
    alarms: Sequence[Alarm]  # to save
    actions: Sequence[Action]
    foreign_keys: Sequence[str]  # of the alarms that another process has yet to save
    withdrawn: Sequence[Alarm]  # that another process has said it no longer holds
    revision: object  # of the log as it was last read
    foreign_actions: Sequence[Action]  # that are in the log before their alarms; as they were last read
    listing: search.Listing | None = None  # None if there was no news
    error: InputError | None = None

    def make(self) -> "Visit":
        for step in (self._write, self._read):  # a full disk can still be read
            try:
                step()
            except InputError as error:
                self.error = self.error or error
        return self

    def _write(self) -> None:
        if self.alarms:
            log.save(self.store, self.alarms)
        if self.actions:
            actions.save_actions(self.store, self.actions)

    def _read(self) -> None:
        self.foreign_actions = search.actions_on(self.store, self.foreign_keys)
        if (revision := search.revision(self.store)) != self.revision:
            self.listing = search.find(self.store, search.AlarmFilter(), RECENT)
            self.revision = revision


class AlarmBoard:
    """For one thread. `alarms` is a new list after each change."""

    def __init__(self) -> None:
        self.alarms: list[LoggedAlarm] = []  # the most urgent first
        self.error: InputError | None = None  # of the last visit
        self._stored = search.Listing()
        self._revision: object = None
        self._own: dict[str, Alarm] = {}  # by key; this console has yet to save them
        self._foreign: dict[str, Alarm] = {}  # another process has yet to
        self._withdrawn: list[Alarm] = []  # foreign until just now, and shown until the log is read again
        self._foreign_actions: Sequence[Action] = []
        self._actions: list[Action] = []  # yet to be saved
        self._shelvings: list[Action] = []
        self._silenced: set[tuple[str, State]] = set()
        self._day = date.today()

    @property
    def unacknowledged(self) -> list[LoggedAlarm]:
        """Those that are not shelved either."""
        return [logged for logged in self.alarms if logged.calls_for_attention]

    @property
    def up(self) -> list[LoggedAlarm]:
        return [logged for logged in self.alarms if logged.is_up]

    @property
    def sounding(self) -> list[Alarm]:
        """The unacknowledged alarms that have not been silenced, the worst first."""
        alarms = (logged.alarm for logged in self.unacknowledged)
        return [alarm for alarm in alarms if (alarm.key, alarm.state) not in self._silenced]

    @property
    def has_unsaved_work(self) -> bool:
        return bool(self._own or self._actions)

    def is_unlogged(self, alarm: Alarm) -> bool:
        """Whether an attempt to save it has failed, so that it could be gone after a restart."""
        return alarm.key in self._foreign or (self.error is not None and alarm.key in self._own)

    def add(self, alarms: Sequence[Alarm]) -> None:
        """New alarms, or later versions of earlier ones, for this console to save."""
        self._own |= {alarm.key: alarm for alarm in alarms}
        self._renew()

    def show_unsaved(self, alarms: Sequence[Alarm]) -> None:
        """All that another process cannot save for now. That process saves them, and never this one."""
        foreign = {alarm.key: alarm for alarm in alarms}
        if foreign != self._foreign:
            self._withdrawn += [alarm for key, alarm in self._foreign.items() if key not in foreign]
            self._foreign = foreign
            self._renew()

    def act(self, done: Sequence[Action]) -> None:
        self._actions += done
        self._renew()

    def silence(self) -> None:
        """Until an alarm is raised, gets worse or comes off the shelf."""
        self._silenced = {(logged.alarm.key, logged.alarm.state) for logged in self.unacknowledged}
        self._renew()

    def next_visit(self, store: Store) -> Visit:
        return Visit(
            store,
            alarms=tuple(self._own.values()),
            actions=tuple(self._actions),
            foreign_keys=tuple(self._foreign),
            withdrawn=tuple(self._withdrawn),
            revision=self._revision,
            foreign_actions=self._foreign_actions,
        )

    def land(self, visit: Visit) -> None:
        """Take in what came of a visit."""
        is_news = bool(visit.error) != bool(self.error) or visit.foreign_actions != self._foreign_actions
        self._foreign_actions = visit.foreign_actions
        self.error, self._revision = visit.error, visit.revision
        if visit.listing is not None:
            self._stored, is_news = visit.listing, True
        if not visit.error and (visit.alarms or visit.actions or visit.withdrawn):
            saved, written = {alarm.key: alarm for alarm in visit.alarms}, set(visit.actions)
            self._own = {key: alarm for key, alarm in self._own.items() if saved.get(key) is not alarm}
            self._actions = [action for action in self._actions if action not in written]
            self._withdrawn = [alarm for alarm in self._withdrawn if alarm not in visit.withdrawn]
            is_news = True
        if is_news:
            self._renew()

    def keep_time(self) -> None:
        """End the shelvings that have run out. Times are worded anew after midnight, so that is a change too."""
        if in_force(self._shelvings, actions.now()) != self._shelvings or date.today() != self._day:
            self._renew()

    def _renew(self) -> None:
        by_key = {logged.alarm.key: logged for logged in self._stored.alarms}
        for alarm in (*self._withdrawn, *self._foreign.values(), *self._own.values()):
            earlier = by_key.get(alarm.key) or LoggedAlarm(alarm, None, is_active=True)
            by_key[alarm.key] = replace(earlier, alarm=alarm, is_active=alarm.is_active)
        for action in (*self._foreign_actions, *self._actions):
            if (logged := by_key.get(action.key)) and action not in logged.actions:
                by_key[action.key] = replace(logged, actions=(*logged.actions, action))
        self._day = date.today()
        self._shelvings = in_force([*self._stored.shelvings, *self._actions], actions.now())
        self.alarms = most_urgent_first(logged.under(self._shelvings) for logged in by_key.values())
        self._silenced &= {(logged.alarm.key, logged.alarm.state) for logged in self.unacknowledged}
