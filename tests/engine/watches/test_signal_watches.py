import queue
from dataclasses import replace
from datetime import datetime, timedelta

import numpy as np
import pytest

from engine import api
from engine.condition.state import State
from engine.live import capture
from engine.live.sources import SignalSource, SourceLost
from engine.tasks.bearing.simulator import BearingSimulator
from engine.watches.client import WatchClient

RATE_HZ = 12_000


class Rig(SignalSource):
    """An interface with a simulated pump on each input. It gives what the test plays, as fast as that is judged."""

    name, sample_rate_hz, channels, can_wait, stall_s = "Interface", RATE_HZ, ("3", "4"), True, 1e9

    def __init__(self):
        self.pumps = [BearingSimulator("normal", 1), BearingSimulator("normal", 1)]
        self.pumps[1].rng = np.random.default_rng(2)
        self._steps, self._now = queue.SimpleQueue(), datetime.now() - timedelta(hours=1)

    def play(self, seconds, *states, gains=(1, 1)):
        for pump, state in zip(self.pumps, states, strict=True):
            pump.state = state
        for _ in range(seconds):
            self._steps.put(np.column_stack([pump.read(RATE_HZ) for pump in self.pumps]) * np.float32(gains))

    def unplug(self):
        self._steps.put(SourceLost("unplugged"))

    def clock_at(self, frame):
        return self._now

    def read(self):
        try:
            step = self._steps.get(timeout=0.02)
        except queue.Empty:
            return None
        if isinstance(step, Exception):
            raise step
        self._now += timedelta(seconds=1)
        return step

    def has_been_judged(self, watches):
        times = {point: row.recorded_at for point, row in watches.heard}
        is_up_to_date = len(times) == 2 and self._now - min(times.values()) < timedelta(seconds=3)
        return self._steps.empty() and is_up_to_date


@pytest.fixture
def rig(sound_system):
    sound_system.plug("Interface (hw:1,0)", inputs=8, rates_hz=[RATE_HZ])
    rig = Rig()
    pump = api.new_asset("Fire pump", "bearing", **rig.pumps[0].context)
    api.set_watch(
        pump, "device:Interface", inputs="3-4", settings={"clear_after_s": 5, "reading_every_min": 1}
    )
    return rig


def test_a_fault_alarms_once_through_a_restart_and_reaches_the_history(rig, watching, until):
    with watching(signal_of=lambda _: rig) as watches:
        rig.play(20, "normal", "normal")
        until(lambda: rig.has_been_judged(watches) and api.asset_summary("Fire pump").count == 2)
        assert (api.alarms(), api.asset_summary("Fire pump").state) == ([], State.GOOD)
        rig.play(20, "normal", "outer")
        until(lambda: rig.has_been_judged(watches) and api.alarms())
        until(lambda: api.asset_summary("Fire pump").state.needs_attention)
    with watching(signal_of=lambda _: rig) as watches:
        rig.play(20, "normal", "outer")
        until(lambda: rig.has_been_judged(watches))
        (logged,) = api.alarms()
        assert (logged.is_active, logged.alarm.asset, logged.alarm.points) == (True, "Fire pump", ("4",))
        rig.play(80, "normal", "normal")
        until(lambda: not api.alarms()[0].is_active)
        until(lambda: api.asset_summary("Fire pump").state is State.GOOD)
    (alarm,) = [logged.alarm for logged in api.alarms()]
    assert ("Outer race" in alarm.text, alarm.value is not None) == (True, True)
    assert timedelta(minutes=59) < datetime.now() - alarm.source_time < timedelta(minutes=61)

    clip = api.examples("bearing", alarm.clip, channel=alarm.mark.channel)[0].open()
    assert (clip.channel.name, alarm.mark.time_s, clip.end_s > 10) == ("4", 10, True)
    history = api.history("Fire pump", "4")
    reading = api.reading(history.numbers[[state.needs_attention for state in history.states].index(True)])
    (again,) = api.assess_one("bearing", reading.source).rows
    assert (reading.is_available, again.values) == (True, pytest.approx(reading.assessment.values, rel=1e-4))


def test_each_point_has_its_own_limits_and_model(rig, watching, until, trained):
    asset = api.change_asset(api.get_asset("Fire pump"), point="3", limits={"kurtosis": (None, None, 1)})
    api.save_asset(api.change_asset(asset, point="4", model=trained("bearing")))
    with watching(signal_of=lambda _: rig) as watches:
        rig.play(16, "normal", "normal")
        until(lambda: rig.has_been_judged(watches) and api.alarms())
        first, second = watches.board().watches[0].points
    assert (first.condition.keys, "the model" in first.condition.compared_with) == (("kurtosis",), False)
    assert ("kurtosis" in second.condition.keys, "the model" in second.condition.compared_with) == (
        False,
        True,
    )
    assert api.alarms()[0].alarm.value.key == "kurtosis"


def test_growth_against_the_baseline_alarms_with_no_limit(rig, watching, until):
    asset = api.change_asset(api.get_asset("Fire pump"), baseline=api.BaselineChoice(4))
    unscaled = [replace(point, context=point.context.changed(units_per_g=None)) for point in asset.points]
    api.set_watch(replace(asset, points=tuple(unscaled)), settings={"reading_every_min": 0.1})
    with watching(signal_of=lambda _: rig) as watches:
        rig.play(60, "normal", "normal")
        until(lambda: rig.has_been_judged(watches) and api.asset_summary("Fire pump").state is State.GOOD)
        rig.play(45, "normal", "normal", gains=(4, 1))
        (logged,) = until(api.alarms)
    assert (logged.alarm.points, logged.alarm.troubles[0].origin) == (("3",), "history")


def test_a_baselines_alarm_clears_before_the_next_reading(rig, watching, until):
    asset = api.change_asset(api.get_asset("Fire pump"), baseline=api.BaselineChoice(4))
    unscaled = [replace(point, context=point.context.changed(units_per_g=None)) for point in asset.points]
    api.set_watch(replace(asset, points=tuple(unscaled)), settings={"reading_every_min": 0.1})
    with watching(signal_of=lambda _: rig) as watches:
        rig.play(60, "normal", "normal")
        until(lambda: rig.has_been_judged(watches) and api.asset_summary("Fire pump").state is State.GOOD)
        rig.play(45, "normal", "normal", gains=(4, 1))
        until(lambda: rig.has_been_judged(watches) and api.alarms())
    api.set_watch("Fire pump", settings={"reading_every_min": 60})
    with watching(signal_of=lambda _: rig) as watches:
        rig.play(15, "normal", "normal")
        until(lambda: rig.has_been_judged(watches) and watches.board().watches[0].readings >= 2)
        rig.play(80, "normal", "normal")
        until(lambda: not api.alarms()[0].is_active)


def test_an_unplugged_source_is_never_good_anywhere(rig, watching, until, monkeypatch):
    monkeypatch.setattr(capture, "RETRY_S", 0.05)
    with watching(signal_of=lambda _: rig) as watches:
        rig.play(15, "normal", "normal")
        until(lambda: api.asset_summary("Fire pump").state is State.GOOD)
        rig.unplug()
        until(
            lambda: [point.state for point in api.asset_summary("Fire pump").points] == [State.NO_SIGNAL] * 2
        )
        (view,) = watches.board().watches
        assert (view.trouble.title, [point.state for point in view.points]) == ("Source lost", [None, None])
        rig.play(50, "normal", "normal")
        until(lambda: api.asset_summary("Fire pump").state is State.GOOD)
    assert [(each.alarm.asset, each.alarm.text) for each in api.alarms()] == [
        ("Fire pump", "The source is lost: unplugged")
    ]


def test_a_console_is_told_what_the_watch_knows(rig, watching, until):
    with watching(signal_of=lambda _: rig) as watches:
        rig.play(14, "normal", "outer")
        until(lambda: rig.has_been_judged(watches))
        client = WatchClient(watches.server.address)
        (view,) = until(lambda: (board := client.board()) == watches.board() and board.watches)
        detail, samples = client.detail(view.asset_key, "4", ""), client.samples(view.asset_key, "4", "", 0)
        own = watches.running(view.asset_key).monitor.archive.ring.read(0, 14 * RATE_HZ, 1)
        assert (np.array_equal(samples.values, own), detail.assessment.condition.keys[0]) == (True, "outer")
        assert "nvelope" in detail.figures[0].title
        assert len(client.samples(view.asset_key, "4", samples.origin, samples.end_frame).values) == 0
        client.close()


def test_two_assets_share_an_interface_and_a_third_outlives_its_unplugging(sound_system, watching, until):
    noise = np.random.default_rng(0).normal(0, 0.05, (24_000, 4))
    cable = sound_system.plug("Interface (hw:1,0)", inputs=4, rates_hz=[8000], signal=noise)
    sound_system.plug("Hydrophone (hw:2,0)", inputs=1, rates_hz=[8000], signal=noise[:, 0])
    for name, device, inputs in [
        ("Port", "Interface", [1, 2]),
        ("Stern", "Interface", [4]),
        ("Bow", "Hydro", None),
    ]:
        api.set_watch(api.new_asset(name, "vessel"), f"device:{device}", inputs=inputs)
    with watching() as watches:
        until(lambda: {row.asset for _, row in watches.heard} == {"Port", "Stern", "Bow"})
        cable.unplug()
        until(lambda: api.alarms() and set(api.alarms()[0].alarm.asset.split(", ")) == {"Port", "Stern"})
        cable.replug()
        until(lambda: not any(view.trouble for view in watches.board().watches))
        bow = watches.running(api.get_asset("Bow").key).monitor
        assert (len(api.alarms()), bow.skipped, bow.overflows) == (1, 0, 0)
        heard = bow.archive.ring.read(0, bow.archive.ring.end, 0)
    assert np.array_equal(heard, np.resize(noise[:, 0].astype(np.float32), len(heard)))
