"""Alarms on what a watch itself needs: its source, and the disk."""

import threading
import time
from collections.abc import Callable, Iterable
from dataclasses import replace

from engine.condition.alarm import Alarm
from engine.condition.finding import Finding
from engine.condition.state import State
from engine.live.alarm_rules import AlarmRules
from engine.live.annunciator import Annunciator
from engine.live.signs import NO_MODEL
from engine.live.updates import Moment, Origin, Sign, Update

DISK = "disk"  # the name under which a failure to write is reported
MENDED_AFTER_S = 10.0  # so that a loose cable is one alarm


class Equipment:
    """Watches may share one, so that an interface which feeds several of them alarms once. Any thread may call it."""

    def __init__(self, tell: Callable[[Alarm, bool], None], asset_key: str | None = None) -> None:
        """`tell` is as for an `Annunciator`, and `asset_key` is given to each alarm."""
        self._asset_key = asset_key
        # Both are by the key of the asset that is disturbed, which is empty for none. Its faults are by their names.
        self._faults: dict[str, dict[str, Sign]] = {}
        self.titles: dict[str, str] = {}  # its owner fills these in
        self._lock = threading.RLock()
        self._annunciator = Annunciator(
            self._begin,
            lambda alarm, is_news: tell(self._by_asset(alarm), is_news),
            AlarmRules(clear_after_s=MENDED_AFTER_S),
        )

    @property
    def active(self) -> list[Alarm]:
        return list(map(self._by_asset, self._annunciator.active))

    def resume(self, alarms: Iterable[Alarm]) -> None:
        """Take up those that were active before a restart."""
        with self._lock:
            self._annunciator.resume(alarms := list(alarms))
            for trouble in (trouble for alarm in alarms for trouble in alarm.troubles):
                self._faults.setdefault(trouble.place, {})

    def report(self, name: str, fault: str | None, asset_key: str = "") -> None:
        """Say what is wrong with the equipment of this name, or with None that it works."""
        with self._lock:
            faults = self._faults.setdefault(asset_key, {})
            if fault is not None:
                faults[name] = Sign(Finding(name, State.NO_SIGNAL, fault, "", ""), fault)
            elif faults.pop(name, None) is None:
                return
            self.review()

    def is_faulty(self, name: str) -> bool:
        with self._lock:
            return any(name in faults for faults in self._faults.values())

    def release(self, asset_key: str) -> None:
        """The asset is no longer watched, so nothing is wrong with its equipment."""
        with self._lock:
            self._faults.pop(asset_key, None)
            self._annunciator.forget(lambda _, place: place == asset_key)

    def review(self) -> None:
        """Call it now and then, so that the alarms of what has been mended clear."""
        with self._lock:
            for asset_key, faults in self._faults.items():
                moment = Moment(time.monotonic())
                self._annunciator.hear(Update(Origin.EQUIPMENT, asset_key, moment, tuple(faults.values())))

    def _begin(self, update: Update, sign: Sign) -> Alarm:
        return Alarm(sign.text, sign.finding.key, NO_MODEL, asset_key=self._asset_key)

    def _by_asset(self, alarm: Alarm) -> Alarm:
        """The annunciator's places are assets here, and not points."""
        titles = dict.fromkeys(
            self.titles[each.place] for each in alarm.troubles if each.place in self.titles
        )
        return replace(alarm, asset=", ".join(titles) or alarm.asset, points=())
