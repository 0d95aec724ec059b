"""Watches in which simulated boats pass, for tests that must not need the real data."""

import numpy as np
import soundfile
import soxr

from engine.tasks.vessel.simulator import VesselSimulator

RATE_HZ = 8000
PASSAGE_S = 40


def sound_of(state, seconds, seed, rate_hz=RATE_HZ):
    simulator = VesselSimulator(state, seed)
    if state != "background":
        simulator._sea, simulator._closest_s = 0 * simulator._sea, seconds / 2
    return soxr.resample(
        simulator.read(seconds * simulator.sample_rate_hz), simulator.sample_rate_hz, rate_hz
    )


def hum(frames, fundamental_hz, rms, rate_hz=RATE_HZ):
    turns = np.arange(frames) * fundamental_hz / rate_hz
    tones = sum(np.sin(2 * np.pi * order * turns) / order for order in range(1, 9))
    return rms * tones / tones.std()


def watch(passages, seconds, seed=0, rate_hz=RATE_HZ):
    """`passages` are boats, each with the time of its closest approach."""
    samples = sound_of("background", seconds, seed, rate_hz)
    for number, (boat, closest_s) in enumerate(passages, 1):
        passage = sound_of(boat, PASSAGE_S, [seed, number], rate_hz)
        first = (closest_s - PASSAGE_S // 2) * rate_hz
        samples[first : first + len(passage)] += passage * np.hanning(len(passage)) ** 0.5
    return samples


def write_watch(path, passages, seconds, seed=0, hum_hz=None):
    samples = watch(passages, seconds, seed)
    if hum_hz:
        samples += hum(len(samples), hum_hz, 0.004)
    soundfile.write(path, samples, RATE_HZ)
    return path
