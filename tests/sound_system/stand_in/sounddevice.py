"""Stands in for the sounddevice library. Its devices are the files that `tests.sound_system.SoundSystem` writes.

Like PortAudio, it lists devices only when it starts, and omits an ALSA card that is busy.
"""

import fcntl
import json
import os
import threading
import time
from pathlib import Path
from types import SimpleNamespace

FOLDER = Path(os.environ["STAND_IN_SOUND_SYSTEM"])
HOST_APIS = ["ALSA", "MME", "Windows DirectSound", "Windows WASAPI", "Windows WDM-KS", "Core Audio"]
BLOCK_S = 0.01

if (FOLDER / "no-portaudio").exists():
    raise OSError("PortAudio library not found")

default = SimpleNamespace(device=[-1, -1])
_devices = []
_playing = SimpleNamespace(until=0.0)


class PortAudioError(Exception):
    pass


def _take(device):
    """An ALSA card has one user at a time, who keeps the file that this returns."""
    file = (FOLDER / f"{device['key']}.busy").open("a")
    try:
        if "(hw:" in device["name"]:
            fcntl.flock(file, fcntl.LOCK_EX | fcntl.LOCK_NB)
    except BlockingIOError:
        file.close()
        raise PortAudioError("Device unavailable") from None
    return file


def _initialize():
    for path in sorted(FOLDER.glob("*.device")):
        try:
            device = json.loads(path.read_text())
            _take(device).close()
        except (FileNotFoundError, PortAudioError):
            continue
        _devices.append(device)
    for side, kind in enumerate(["inputs", "outputs"]):
        default.device[side] = next((index for index, each in enumerate(_devices) if each[kind]), -1)


def _terminate():
    _devices.clear()


def _is_plugged(device):
    return (FOLDER / f"{device['key']}.device").exists()


def query_hostapis():
    return [{"name": name} for name in HOST_APIS]


def query_devices():
    return [
        {
            "index": index,
            "name": device["name"],
            "hostapi": HOST_APIS.index(device["host_api"]),
            "max_input_channels": device["inputs"],
            "default_samplerate": float(device["rates_hz"][0]),
        }
        for index, device in enumerate(_devices)
    ]


def check_input_settings(device, channels, dtype, samplerate):
    if samplerate not in _devices[device]["rates_hz"]:
        raise PortAudioError("Invalid sample rate")
    if channels > _devices[device]["inputs"]:
        raise PortAudioError("Invalid number of channels")


class RawInputStream:
    def __init__(self, samplerate, device, channels, dtype, latency, callback):
        import numpy as np

        check_input_settings(device, channels, dtype, samplerate)
        self._device, self._rate_hz, self._channels = _devices[device], samplerate, channels
        self._callback, self._busy = callback, _take(self._device)
        path = FOLDER / f"{self._device['key']}.npy"
        self._signal = np.load(path, mmap_mode="r") if path.exists() else None
        self.active = False

    def start(self):
        with (FOLDER / f"{self._device['key']}.opened").open("a") as log:
            print(os.getpid(), file=log)
        print("A driver's chatter must not reach the samples.", flush=True)
        self.active = True
        threading.Thread(target=self._run, daemon=True).start()

    def _run(self):
        import numpy as np

        started_at, position = time.monotonic(), 0
        overflow = FOLDER / f"{self._device['key']}.overflow"
        while _is_plugged(self._device):
            time.sleep(BLOCK_S)
            due = int((time.monotonic() - started_at) * self._rate_hz * self._device["speed"])
            frames, position = np.arange(position, due), due
            if self._signal is None:
                block = np.tile(self._device["mark"] + np.arange(1.0, self._channels + 1), (len(frames), 1))
                block[:, 0] = frames % 2**24
            else:
                block = self._signal[frames % len(self._signal), : self._channels]
            if has_overflowed := overflow.exists():
                overflow.unlink()
            status = SimpleNamespace(input_overflow=has_overflowed)
            self._callback(block.astype(np.float32, copy=False).tobytes(), len(frames), None, status)
        self.active = False


def play(samples, samplerate):
    import numpy as np

    stop()
    if default.device[1] < 0 or not _is_plugged(_devices[default.device[1]]):
        raise PortAudioError("Error querying device -1")
    np.savez(FOLDER / f"played-{time.monotonic_ns():020}.npz", samples=samples, rate_hz=samplerate)
    _playing.until = time.monotonic() + len(samples) / samplerate


def get_stream():
    return SimpleNamespace(abort=lambda: setattr(_playing, "until", 0.0))


def stop():
    """Waits for the sound to drain, as it may on a sound server."""
    time.sleep(max(0, _playing.until - time.monotonic()))


_initialize()
