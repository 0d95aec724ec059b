"""Two inputs of a sound device, or the files in a folder, as one complex point."""

import numpy as np
import pytest

from engine import api
from engine.data.quadrature import as_columns
from engine.errors import InputError
from engine.watches.client import WatchClient
from engine.workspace.alarms.clips import open_clip

RATE_HZ, CENTRE_HZ = 12_000, 7.1e6


def test_a_pair_of_inputs_is_one_point_in_the_console_the_clip_and_the_history(sound_system, watching, until):
    noise = np.random.default_rng(0).normal(0, 1e-3, (RATE_HZ, 4))
    noise[:, 2:] += as_columns(0.3 * np.exp(-2j * np.pi * 1000 * np.arange(RATE_HZ) / RATE_HZ))
    sound_system.plug("Receiver", inputs=4, rates_hz=[RATE_HZ], signal=noise, speed=10)
    asset = api.new_asset("Beacon", "transmitter", centre_hz=CENTRE_HZ)
    asset = api.change_asset(asset, limits={"papr_db": (None, None, 0.001)})
    api.set_watch(asset, "device:Receiver", inputs="3+4", settings={"delay_s": 0})
    with watching() as watches:
        (logged,) = until(api.alarms)
        number = until(lambda: list(api.history("Beacon", "3+4").numbers))[0]
        client = WatchClient(watches.server.address)
        samples = client.samples(asset.key, "3+4", "", 0)
        client.close()
    assert (samples.centre_hz, abs(samples.values)) == (CENTRE_HZ, pytest.approx(0.3, abs=0.01))
    clip = open_clip(logged.alarm).opened
    (in_clip,) = clip.recording.whole_channels
    assert (clip.options.channel, in_clip.name, in_clip.centre_hz) == ("3+4", "3+4", CENTRE_HZ)
    reading = api.reading(number)
    (again,) = api.assess_one("transmitter", reading.source).rows
    assert (again.channel, again.values) == ("3+4", pytest.approx(reading.assessment.values, rel=1e-4))


def test_a_file_that_arrives_with_a_dead_q_alarms_and_its_clip_is_iq(tmp_path, watching, until):
    (folder := tmp_path / "captures").mkdir()
    asset = api.set_watch(api.new_asset("Beacon", "transmitter"), folder, settings={"delay_s": 0}).asset
    samples = np.cos(np.arange(RATE_HZ)).astype(np.complex64)
    with watching() as watches:
        np.savez(folder / "capture.npz", rx=samples, fs=RATE_HZ, fc=CENTRE_HZ)
        (logged,) = until(api.alarms)
        (point,) = api.get_asset("Beacon").points
        shown = watches.running(asset.key).samples(point.name, "", 0)
    assert ("Q is dead" in logged.alarm.text, np.array_equal(shown.values, samples)) == (True, True)
    clip = open_clip(logged.alarm).opened
    in_clip = clip.recording.channel(clip.options.channel)
    assert (in_clip.name, in_clip.centre_hz) == ("rx I/Q", CENTRE_HZ)
    assert np.array_equal(in_clip.read(0, RATE_HZ), samples)


def test_a_machine_takes_no_pair(sound_system):
    sound_system.plug("Receiver")
    with pytest.raises(InputError, match="takes no I/Q"):
        api.set_watch(api.new_asset("Pump", "bearing"), "device:Receiver", inputs="1+2")
