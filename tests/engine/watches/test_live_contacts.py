import queue
import time
from datetime import datetime, timedelta

import numpy as np
import pytest

from engine import api
from engine.condition.state import State
from engine.live.sources import SignalSource
from tests.simulated_sea import RATE_HZ, watch


class Hydrophone(SignalSource):
    """It gives what the test plays, fifty times as fast as it would be heard."""

    name, sample_rate_hz, channels, can_wait, stall_s = "Interface", RATE_HZ, ("1",), True, 1e9

    def __init__(self):
        self._seconds, self.now = queue.SimpleQueue(), datetime.now() - timedelta(hours=1)

    def play(self, passages, seconds, seed):
        for second in np.float32(watch(passages, seconds, seed)).reshape(seconds, RATE_HZ, 1):
            self._seconds.put(second)

    def clock_at(self, frame):
        return self.now

    def read(self):
        try:
            second = self._seconds.get(timeout=0.02)
        except queue.Empty:
            return None
        time.sleep(0.02)
        self.now += timedelta(seconds=1)
        return second

    def has_been_judged(self, watches):
        is_up_to_date = watches.heard and self.now - watches.heard[-1][1].recorded_at < timedelta(seconds=12)
        return self._seconds.empty() and is_up_to_date


@pytest.fixture
def hydrophone(sound_system):
    sound_system.plug("Interface (hw:1,0)", inputs=1, rates_hz=[RATE_HZ])
    api.set_watch(api.new_asset("Quay", "vessel"), "device:Interface", settings={"clear_after_s": 5})
    return Hydrophone()


def test_a_passage_is_logged_and_alarms_once_and_a_wanted_vessel_is_an_alert(hydrophone, watching, until):
    started_at = hydrophone.now
    with watching(signal_of=lambda _: hydrophone) as watches:
        hydrophone.play([("Rowan", 60)], 190, seed=1)  # it might come back for 90 s
        until(lambda: hydrophone.has_been_judged(watches) and api.alarms() and not api.alarms()[0].is_active)
        (first,), (alarm,) = api.contacts().contacts, api.alarms()
        assert (first.name, first.located.is_live, alarm.alarm.state) == ("U1", True, State.WATCH)
        assert (first.clock_at(first.contact.peak_s) - started_at).total_seconds() == pytest.approx(60, abs=6)

        api.name_contact("U1", "Rowan")
        api.alarm_on("Rowan")
        hydrophone.play([("Rowan", 30)], 160, seed=2)
        until(lambda: hydrophone.has_been_judged(watches) and len(api.alarms()) > 1)
        until(lambda: not any(each.is_active for each in api.alarms()))
    assert [each.name for each in api.contacts().contacts] == ["Rowan", "Rowan"]
    newest, _ = (each.alarm for each in api.alarms())
    assert (newest.state, "Rowan" in newest.text, newest.clip is not None) == (State.ALERT, True, True)
    assert {State.WATCH, State.ALERT} <= set(api.history("Quay").states)
    assert api.enrol_contact(first, "Rowan").classes == ("Rowan",)  # from its clips
