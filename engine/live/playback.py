"""The loudspeaker: listening to a stretch of a recording, and the sound of an alarm."""

import threading
from contextlib import suppress
from dataclasses import dataclass
from typing import Any

import numpy as np

from engine.condition.state import State
from engine.data.channel import Channel
from engine.errors import InputError
from engine.live.audio.connection import missing_portaudio
from engine.messages import Message

OUTPUT_HZ = 48_000
LONGEST_S = 30
PEAK_LEVEL = 0.5  # of full scale, to which every recording is brought
LOWEST_RATE_HZ = 200  # a slower signal holds nothing that can be heard
HIGHEST_RATE_HZ = 1e6  # a faster one is of radio
_SILENT_PEAK = 1e-12  # keeps silence from being divided by zero
FADE_S = 0.01  # at each end of a tone, or it would click
_PORTAUDIO = threading.Lock()  # opening, closing and restarting are not safe on two threads at once


@dataclass(frozen=True)
class Tones:
    pitches_hz: tuple[float, ...]  # one after another
    each_s: float
    pause_s: float  # after each


# They differ in number, pace and pitch, so that they can be told apart in a noisy room.
ALARM_TONES = {
    State.DANGER: Tones((1320, 990, 1320, 990, 1320), each_s=0.11, pause_s=0.04),
    State.ALERT: Tones((880, 880, 880), each_s=0.17, pause_s=0.11),
}
LESSER_ALARM_TONES = Tones((590,), each_s=0.35, pause_s=0.05)


def listen(channel: Channel, sample_rate_hz: float, start: int, stop: int) -> None:
    """Start playing the frames `start` to `stop`, at one peak level whatever their own, and return at once."""
    import soxr

    if channel.is_complex:
        raise InputError(
            Message("I/Q is not sound. To hear a part of it, choose its I or its Q as the channel.")
        )
    if not LOWEST_RATE_HZ <= sample_rate_hz <= HIGHEST_RATE_HZ:
        raise InputError(Message("This signal's sample rate is too far from that of sound to listen to it."))
    samples = np.nan_to_num(
        channel.read(start, min(stop, start + round(LONGEST_S * sample_rate_hz))), posinf=0, neginf=0
    )
    samples = soxr.resample(samples - samples.mean(), sample_rate_hz, OUTPUT_HZ)
    samples *= PEAK_LEVEL / max(np.abs(samples).max(initial=0), _SILENT_PEAK)
    _play(samples)


def sound_alarm(state: State) -> None:
    """Start the tones for an alarm of this state, which last under a second, and return at once.

    They cut short whatever is playing. Raises `InputError` if there is no loudspeaker.
    """
    tones = ALARM_TONES.get(state, LESSER_ALARM_TONES)
    time_s = np.arange(round((tones.each_s + tones.pause_s) * OUTPUT_HZ)) / OUTPUT_HZ
    envelope = PEAK_LEVEL * np.clip(np.minimum(time_s, tones.each_s - time_s) / FADE_S, 0, 1)
    _play(np.concatenate([envelope * np.sin(2 * np.pi * pitch_hz * time_s) for pitch_hz in tones.pitches_hz]))


def _play(samples: np.ndarray) -> None:
    with _PORTAUDIO:
        audio = _portaudio()
        with suppress(RuntimeError):  # nothing has been played yet
            audio.get_stream().abort()  # `play` would wait for the last sound to drain
        try:
            try:
                audio.play(samples.astype(np.float32), OUTPUT_HZ)
            except audio.PortAudioError:
                _restart(audio)
                audio.play(samples.astype(np.float32), OUTPUT_HZ)
        except audio.PortAudioError as error:
            reason = Message("There is no loudspeaker to play this on ({cause}).", cause=error)
            raise InputError(reason) from None


def _portaudio() -> Any:
    """The sounddevice module, which has no types. Importing it loads PortAudio."""
    try:
        import sounddevice
    except OSError as error:
        raise InputError(missing_portaudio(error)) from None
    return sounddevice


def _restart(audio: Any) -> None:
    """Makes PortAudio find a loudspeaker that was plugged in later. Inputs are safe in their own processes."""
    audio.stop()
    audio._terminate()
    audio._initialize()
