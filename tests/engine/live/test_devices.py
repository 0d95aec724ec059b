import ctypes
import os
import signal
import subprocess
import sys
import time
from pathlib import Path

import numpy as np
import pytest

from engine.errors import InputError
from engine.live.audio import streams
from engine.live.audio.process import Backlog
from engine.live.devices import Device, input_devices
from engine.live.sources import SourceLost

RATE_HZ = 48_000
INTERFACE, HYDROPHONE = "Interface: USB Audio", "Hydrophone: USB Audio"
WATCHING_SCRIPT = f"""
import time
from engine.live.devices import Device
device = Device("{INTERFACE}", {RATE_HZ}, inputs=[1])
device.open()
try:
    print("open", flush=True)
    time.sleep(60)
except KeyboardInterrupt:
    until = time.monotonic() + 0.3
    while time.monotonic() < until:
        device.read()
    print("still reading", flush=True)
    time.sleep(60)
"""


@pytest.fixture
def interface(sound_system):
    return sound_system.plug(f"{INTERFACE} (hw:1,0)", inputs=32, rates_hz=[RATE_HZ, 96_000])


@pytest.fixture
def opened(monkeypatch):
    monkeypatch.setattr(streams, "ABSENT_S", 0)
    devices = []

    def open_device(name, inputs=(1, 2), rate_hz=RATE_HZ):
        devices.append(Device(name, rate_hz, inputs=inputs))
        devices[-1].open()
        return devices[-1]

    yield open_device
    for device in devices:
        device.close()


def take(device, seconds=0.05):
    """At least so many seconds of samples."""
    blocks, deadline = [], time.monotonic() + 20
    while sum(map(len, blocks)) < seconds * device.sample_rate_hz:
        assert time.monotonic() < deadline
        if (block := device.read()) is not None:
            blocks.append(block)
    return np.concatenate(blocks)


def is_unbroken(*blocks):
    """The stand-in counts its frames on input 1."""
    return bool((np.diff(np.concatenate(blocks)[:, 0]) == 1).all())


def is_running(process_id):
    try:
        return Path(f"/proc/{process_id}/stat").read_text().rpartition(")")[2].split()[0] != "Z"
    except OSError:
        return False


def test_unplugging_one_device_loses_no_sample_of_another_and_replugging_resumes(
    sound_system, interface, opened
):
    cable = sound_system.plug(f"{HYDROPHONE} (hw:2,0)")
    machine, sea = opened(INTERFACE), opened(HYDROPHONE)
    before = take(machine)
    cable.unplug()
    with pytest.raises(SourceLost, match="the device stopped"):
        take(sea, 10)
    with pytest.raises(SourceLost, match="not plugged in"):
        sea.open()
    assert list(input_devices()) == [INTERFACE]
    cable.replug(f"{HYDROPHONE} (hw:5,0)")
    sea.open()
    assert is_unbroken(take(sea))
    assert before[0, 0] == 0
    assert is_unbroken(before, take(machine), take(machine))
    assert (machine.overflows, len(interface.opened_by)) == (0, 1)


def test_sources_share_one_stream_until_the_last_closes(interface, opened):
    pump, fan = opened(INTERFACE, [1, 3]), opened(INTERFACE, [1, 32, 7])
    of_pump, of_fan = take(pump), take(fan)
    assert (pump.channels, fan.channels) == (("1", "3"), ("1", "32", "7"))
    assert (of_pump[0, 1:].tolist(), of_fan[0, 1:].tolist()) == ([3], [32, 7])
    assert is_unbroken(of_pump, take(pump))
    with pytest.raises(SourceLost, match="using it at 48000 Hz, and it cannot also run at 96000 Hz"):
        opened(INTERFACE, rate_hz=96_000)
    with pytest.raises(SourceLost, match="no input 33: the last is 32"):
        opened(INTERFACE, [33])
    pump.close()
    assert is_unbroken(of_fan, take(fan), take(fan))
    (process_id,) = interface.opened_by
    fan.close()
    assert not is_running(process_id)
    assert len(take(opened(INTERFACE, rate_hz=96_000)))
    assert Device(INTERFACE).sample_rate_hz == 96_000  # so that it can join


def test_a_saved_watch_is_made_while_its_cable_is_out(sound_system, opened):
    with pytest.raises(InputError, match="The devices are: none"):
        Device(HYDROPHONE, RATE_HZ)
    device = Device(HYDROPHONE, RATE_HZ, inputs=[2])
    with pytest.raises(SourceLost):
        device.open()
    sound_system.plug(f"{HYDROPHONE} (hw:2,0)")
    device.open()
    assert set(take(device).ravel()) == {2}
    device.close()


@pytest.mark.parametrize("inputs", [[], [0, 1]])
def test_inputs_count_from_one(inputs):
    with pytest.raises(InputError, match="count from 1"):
        Device(INTERFACE, RATE_HZ, inputs=inputs)


def test_a_rate_or_an_input_that_the_device_lacks_is_named(interface, opened):
    with pytest.raises(SourceLost, match="does not open at 8000 Hz"):
        opened(INTERFACE, rate_hz=8_000)
    with pytest.raises(SourceLost, match="no input 40: the last is 32"):
        opened(INTERFACE, [40])


def test_nothing_is_lost_while_the_interpreter_is_held_up(interface, opened, monkeypatch):
    monkeypatch.setattr(streams, "HUNG_S", 1.0)
    device = opened(INTERFACE)
    before = take(device)
    ctypes.PyDLL(None).sleep(2)  # keeps the interpreter's lock for 12 MB of samples
    assert is_unbroken(before, take(device, 2.2))
    assert device.overflows == 0


def test_every_loss_is_counted(sound_system, opened, monkeypatch):
    cable = sound_system.plug(HYDROPHONE, speed=50)
    device = opened(HYDROPHONE)
    cable.overflow()
    while not device.overflows:
        take(device)
    before = take(device)
    ctypes.PyDLL(None).usleep(800_000)  # 40 s of samples, which is more than the device's process keeps
    assert not is_unbroken(before, take(device, 35))
    assert device.overflows >= 2
    counted = device.overflows
    monkeypatch.setattr(streams, "UNREAD_S", 0.1)
    device.open()
    time.sleep(0.2)
    take(device)
    assert device.overflows > counted


def test_the_backlog_is_bounded():
    backlog, status = Backlog(most_frames=2), type("Status", (), {"input_overflow": False})
    for frame in (b"a", b"b", b"c", b"d"):
        backlog.add(frame, 1, None, status)
    assert (backlog.take(), backlog.take()) == ((b"ab", 1), (b"", 0))


@pytest.mark.parametrize(("fate", "reason"), [(signal.SIGKILL, "stopped"), (signal.SIGSTOP, "sends nothing")])
def test_a_crashed_or_hung_process_is_lost_and_replaced(interface, opened, monkeypatch, fate, reason):
    pump, fan = opened(INTERFACE), opened(INTERFACE)
    take(pump)
    monkeypatch.setattr(streams, "HUNG_S", 0.3)
    os.kill(interface.opened_by[0], fate)
    with pytest.raises(SourceLost, match=reason):
        take(pump, 10)
    monkeypatch.setattr(streams, "HUNG_S", 5)
    pump.open()  # before the other has noticed
    with pytest.raises(SourceLost, match=reason):
        take(fan, 10)
    fan.open()
    assert is_unbroken(take(pump), take(pump))
    assert len(take(fan))
    assert [is_running(process_id) for process_id in interface.opened_by] == [False, True]


def test_another_process_sees_a_held_device_and_only_a_kill_ends_the_child(interface):
    command = [sys.executable, "-c", WATCHING_SCRIPT]
    with subprocess.Popen(command, stdout=subprocess.PIPE, text=True, start_new_session=True) as parent:
        try:
            assert parent.stdout.readline() == "open\n"
            held = input_devices()[INTERFACE]
            assert (held.channels, held.rates_hz) == (32, (48_000, 96_000))
            os.killpg(parent.pid, signal.SIGINT)  # as Ctrl+C does
            assert parent.stdout.readline() == "still reading\n"
        finally:
            parent.kill()
    deadline = time.monotonic() + 5
    while is_running(interface.opened_by[0]):
        assert time.monotonic() < deadline
        time.sleep(0.01)
    interface.unplug()
    assert input_devices() == {}


def test_an_unplugged_twin_is_not_replaced_by_the_other(sound_system, opened):
    port = sound_system.plug(f"{HYDROPHONE} (hw:1,0)", mark=100)
    first = opened(HYDROPHONE)
    sound_system.plug(f"{HYDROPHONE} (hw:2,0)", mark=200)  # PortAudio now lists only this one
    assert list(input_devices()) == [HYDROPHONE, f"{HYDROPHONE} (2)"]
    assert take(first)[0, 1] == 102
    port.unplug()
    with pytest.raises(SourceLost, match="not plugged in"):
        first.open()
    with pytest.raises(InputError, match="no one input device"):
        Device(HYDROPHONE)
    assert take(opened(f"{HYDROPHONE} (2)"))[0, 1] == 202
    port.replug()
    first.open()
    assert take(first)[0, 1] == 102


def test_a_piece_of_a_name_is_enough(sound_system, interface):
    sound_system.plug(f"{HYDROPHONE} (hw:2,0)", rates_hz=[192_000])
    assert [Device(piece).name for piece in ("hydro audio", "hw:2,0", "")] == [HYDROPHONE] * 2 + [INTERFACE]
    device = Device("Inter", 96_000, 3)
    assert (device.sample_rate_hz, device.channels) == (96_000, ("1", "2", "3"))
    with pytest.raises(InputError, match=f"The devices are: {HYDROPHONE}, {INTERFACE}"):
        Device("USB")


def test_a_device_that_is_listed_twice_is_offered_once_at_its_true_rate(sound_system, opened):
    sound_system.plug("Hydrophone", rates_hz=[44_100, 16_000, 192_000], host_api="MME", mark=100)
    sound_system.plug_loudspeaker()
    sound_system.plug("Hydrophone", rates_hz=[192_000], host_api="Windows WASAPI", mark=200)
    assert list(input_devices()) == ["Hydrophone"]
    assert Device("Hydrophone").sample_rate_hz == 192_000
    with pytest.raises(InputError, match="The devices are: Hydrophone"):
        Device("Loudspeaker")
    direct = opened("Hydrophone", rate_hz=192_000)
    assert take(direct)[0, 1] == 202
    direct.close()
    assert take(opened("Hydrophone", rate_hz=16_000))[0, 1] == 102  # only the converting route offers it


def test_only_a_sound_server_is_cut_to_two_channels(sound_system, opened):
    sound_system.plug("pulse", inputs=32)
    sound_system.plug(f"{INTERFACE} (hw:1,0)", inputs=18)
    assert {name: device.channels for name, device in input_devices().items()} == {INTERFACE: 18, "pulse": 2}
    assert take(opened("pulse", [6]))[0, 0] == 6


def test_a_missing_portaudio_says_what_to_install(sound_system):
    sound_system.remove_portaudio()
    with pytest.raises(InputError, match="need libportaudio2"):
        input_devices()
