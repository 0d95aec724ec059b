"""Listening to a stretch of a recording."""

import numpy as np

from engine.data.channel import Channel
from engine.errors import InputError
from engine.live.devices import PORTAUDIO, portaudio
from engine.messages import Message

OUTPUT_HZ = 48_000
LONGEST_S = 30
PEAK_LEVEL = 0.5  # of full scale, to which every recording is brought
LOWEST_RATE_HZ = 200  # a slower signal holds nothing that can be heard
HIGHEST_RATE_HZ = 1e6  # a faster one is of radio
_SILENT_PEAK = 1e-12  # keeps silence from being divided by zero


def listen(channel: Channel, sample_rate_hz: float, start: int, stop: int) -> None:
    """Start playing the frames `start` to `stop`, at one peak level whatever their own, and return at once."""
    import soxr

    if not LOWEST_RATE_HZ <= sample_rate_hz <= HIGHEST_RATE_HZ:
        raise InputError(Message("This signal's sample rate is too far from that of sound to listen to it."))
    samples = np.nan_to_num(
        channel.read(start, min(stop, start + round(LONGEST_S * sample_rate_hz))), posinf=0, neginf=0
    )
    samples = soxr.resample(samples - samples.mean(), sample_rate_hz, OUTPUT_HZ)
    samples *= PEAK_LEVEL / max(np.abs(samples).max(initial=0), _SILENT_PEAK)
    audio = portaudio()
    try:
        with PORTAUDIO:
            audio.play(samples.astype(np.float32), OUTPUT_HZ)
    except audio.PortAudioError as error:
        raise InputError(Message("There is no loudspeaker to play this on ({cause}).", cause=error)) from None
