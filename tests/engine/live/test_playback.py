import time

import numpy as np
import pytest
import soundfile

from engine.condition.state import State
from engine.data.options import ImportOptions
from engine.data.recording import open_recording
from engine.errors import InputError
from engine.live import playback


def pitch_hz(samples, rate_hz):
    return np.abs(np.fft.rfft(samples)).argmax() * rate_hz / len(samples)


def test_listening_keeps_the_pitch_and_evens_the_level(sound_system, tmp_path):
    soundfile.write(tmp_path / "a.wav", 0.01 * np.sin(2 * np.pi * 440 * np.arange(8000) / 8000), 8000)
    channel = open_recording(tmp_path / "a.wav", ImportOptions()).channels[0]
    with pytest.raises(InputError, match="no loudspeaker"):
        playback.listen(channel, 8000, 0, 8000)
    sound_system.plug_loudspeaker()
    playback.listen(channel, 8000, 0, 8000)
    ((samples, rate_hz),) = sound_system.played
    assert pitch_hz(samples, rate_hz) == 440
    assert np.abs(samples).max() == pytest.approx(playback.PEAK_LEVEL)


def test_a_worse_alarm_sounds_higher_and_each_is_short(sound_system):
    cable = sound_system.plug_loudspeaker()
    started_at = time.monotonic()
    for state in (State.DANGER, State.ALERT, State.WATCH, State.NO_SIGNAL):
        playback.sound_alarm(state)
    assert time.monotonic() - started_at < 0.7  # none waited for the one before it
    danger, alert, watch, no_signal = (pitch_hz(*sound) for sound in sound_system.played)
    assert danger > 1.3 * alert > 1.3**2 * watch
    assert watch == no_signal
    assert all(len(samples) < rate_hz for samples, rate_hz in sound_system.played)
    cable.unplug()
    with pytest.raises(InputError, match="no loudspeaker"):
        playback.sound_alarm(State.DANGER)
