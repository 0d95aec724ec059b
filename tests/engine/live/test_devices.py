from types import SimpleNamespace

import numpy as np
import pytest
import soundfile

from engine.data.options import ImportOptions
from engine.data.recording import open_recording
from engine.errors import InputError
from engine.live import devices, playback


@pytest.fixture
def audio(monkeypatch):
    """As Windows lists them: once for each sound system."""
    listed = [
        {"index": index, "name": name, "max_input_channels": inputs, "default_samplerate": rate}
        for index, (name, inputs, rate) in enumerate(
            [("Hydrophone", 2, 44_100), ("Speakers", 0, 48_000), ("Hydrophone", 2, 96_000)]
        )
    ]

    def query_devices(name=None, kind=None):
        if kind:
            raise ValueError("no device matches, or several do")
        return listed

    fake = SimpleNamespace(query_devices=query_devices, PortAudioError=OSError, played=[])
    fake.play = lambda *sound: fake.played.append(sound)
    for module in (devices, playback):
        monkeypatch.setattr(module, "portaudio", lambda: fake)
    return fake


def test_a_device_that_is_listed_twice_is_offered_once(audio):
    assert list(devices.input_devices()) == ["Hydrophone"]
    assert devices.Device("Hydrophone").sample_rate_hz == 44_100
    with pytest.raises(InputError, match="The devices are: Hydrophone"):
        devices.Device("Speakers")


def test_listening_keeps_the_pitch_and_evens_the_level(audio, tmp_path):
    soundfile.write(tmp_path / "a.wav", 0.01 * np.sin(2 * np.pi * 440 * np.arange(8000) / 8000), 8000)
    playback.listen(open_recording(tmp_path / "a.wav", ImportOptions()).channels[0], 8000, 0, 8000)
    ((samples, rate_hz),) = audio.played
    assert np.abs(np.fft.rfft(samples)).argmax() * rate_hz / len(samples) == 440
    assert np.abs(samples).max() == pytest.approx(playback.PEAK_LEVEL)
