"""Long watches mixed from the real passages and the real weather, with what is truly in them."""

from collections import Counter
from dataclasses import dataclass, replace
from functools import cache
from pathlib import Path

import numpy as np
import soundfile
import soxr

from engine import api
from engine.data.examples import Example
from engine.dsp.spectrum import welch

RATE_HZ = 16_000  # the lowest among the recordings
LEVEL_BAND_HZ = (20, 4000)  # in which a passage is held against the ambient. Wind is mostly below it.
FADE_S = 2
ENROLLED = 13  # of the 19 vessels


@dataclass(frozen=True)
class TruePassage:
    vessel: str
    start_s: float
    end_s: float

    def overlaps(self, row):
        return row["start_s"] < self.end_s and row["end_s"] > self.start_s


@cache
def samples_of(example: Example):
    signal = example.open()
    samples = signal.channel.read(signal.start, signal.stop)
    samples = soxr.resample(samples - samples.mean(), signal.sample_rate_hz, RATE_HZ).astype(np.float32)
    low, high = LEVEL_BAND_HZ
    return samples / np.sqrt(welch(samples[None], RATE_HZ, RATE_HZ)[0, low:high].sum())


def halves(example):
    """Two parts of a passage, with a gap between them."""
    duration_s = example.open().end_s
    middle_s, gap_s = duration_s / 2, max(1, duration_s / 20)
    return replace(example, end_s=middle_s - gap_s), replace(example, start_s=middle_s + gap_s)


def real_sounds(folder: Path):
    """The longest passage of each vessel, and the weather by its name."""
    everything = api.examples("vessel", folder / "all.csv")
    by_length = sorted(everything, key=lambda example: example.open().end_s)
    vessels = {example.label: example for example in by_length if example.label != "unknown"}
    weather = {name: next(each for each in everything if name in each.file) for name in ("wind", "rain")}
    return list(vessels.values()), weather


def endless(samples, frames, rng):
    """Random pieces of the samples, faded into one another."""
    piece = min(len(samples), 8 * RATE_HZ) // 2 * 2
    taper = np.sin(np.pi * (np.arange(piece, dtype=np.float32) + 0.5) / piece)
    joined = np.zeros(frames + 2 * piece, np.float32)
    for start in range(0, frames + piece // 2, piece // 2):
        first = rng.integers(len(samples) - piece + 1)
        joined[start : start + piece] += taper * samples[first : first + piece]
    return joined[piece // 2 : piece // 2 + frames]


def ambient(weather, duration_s, rng):
    """Wind or rain that slowly rises and falls, with showers and squalls of up to 15 dB; and its level each second."""
    frames, seconds = duration_s * RATE_HZ, np.arange(duration_s)
    usual, other = rng.permutation(["wind", "rain"])
    knots_s = np.linspace(0, duration_s, 2 + duration_s // 300)
    usual_gain = 10 ** (np.interp(seconds, knots_s, rng.uniform(-5, 5, len(knots_s))) / 20)
    other_gain = np.zeros(duration_s)
    for gain in [usual_gain, other_gain] * max(1, duration_s // 1200):
        middle_s, width_s = rng.uniform(0, duration_s), rng.uniform(10, 90)
        gain += 10 ** (rng.uniform(6, 15) / 20) * np.exp(-(((seconds - middle_s) / width_s) ** 2))
    sound = np.zeros(frames, np.float32)
    for name, gain in ((usual, usual_gain), (other, other_gain)):
        by_frame = np.repeat(np.interp(np.arange(100 * duration_s) / 100, seconds, gain), RATE_HZ // 100)
        sound += endless(samples_of(weather[name]), frames, rng) * by_frame.astype(np.float32)
    return sound, np.hypot(usual_gain, other_gain)


def add_passage(sound, samples, start_s, gain):
    """It rises by 6 dB to `gain` in its middle, as a vessel does that passes, and fades in and out."""
    place = np.linspace(-1, 1, len(samples), dtype=np.float32)
    fade = np.minimum(1, (1 - np.abs(place)) * len(samples) / (2 * FADE_S * RATE_HZ))
    first = round(start_s * RATE_HZ)
    sound[first : first + len(samples)] += np.float32(gain) * samples * fade / np.sqrt(1 + 3 * place**2)


def hum(frames, fundamental_hz, level):
    turns = np.arange(RATE_HZ * 10) * fundamental_hz / RATE_HZ
    cycle = sum(np.sin(2 * np.pi * order * turns) / order for order in range(1, 8))
    return np.resize(level * cycle / cycle.std(), frames).astype(np.float32)


def mixed_watch(parts, weather, duration_s, rng, over_ambient_db=6.0, hum_hz=None):
    """The samples of a watch in which each of the labelled `parts` passes once, and those passages."""
    sound, level = ambient(weather, duration_s, rng)
    slot_s, passages = duration_s / max(1, len(parts)), []
    for slot, part in enumerate(parts):
        samples = samples_of(part)
        length_s = len(samples) / RATE_HZ
        start_s = slot * slot_s + rng.uniform(0.15, 0.85) * (slot_s - length_s)
        add_passage(
            sound, samples, start_s, level[int(start_s + length_s / 2)] * 10 ** (over_ambient_db / 20)
        )
        passages.append(TruePassage(part.label, start_s, start_s + length_s))
    if hum_hz:
        sound += hum(len(sound), hum_hz, np.median(level) / 2)
    return sound / np.abs(sound).max(), passages


def scored_watch(data: Path, folder: Path, seed, over_ambient_db, hum_hz=None, duration_s=3600):
    """Counts of what `events` makes of one watch, in a new workspace.

    Thirteen vessels are enrolled on one half of their passage, and pass as the other half. Six strangers pass
    twice, once as each half.
    """
    rng = np.random.default_rng(seed)
    vessels, weather = real_sounds(data)
    drawn = [rng.permutation(halves(vessels[index])).tolist() for index in rng.permutation(len(vessels))]
    model = api.train("vessel", [first for first, _ in drawn[:ENROLLED]], validate=False)
    parts = [second for _, second in drawn] + [first for first, _ in drawn[ENROLLED:]]
    samples, passages = mixed_watch(
        rng.permutation(parts).tolist(), weather, duration_s, rng, over_ambient_db, hum_hz
    )
    folder.mkdir(parents=True, exist_ok=True)
    soundfile.write(folder / "watch.wav", samples, RATE_HZ, "FLOAT")
    rows = api.events("vessel", folder / "watch.wav", model, workspace=folder).table().to_dicts()

    counts = Counter(false=sum(not any(each.overlaps(row) for each in passages) for row in rows))
    names_of: dict[str, list[str]] = {}
    for passage in passages:
        own = [row for row in rows if passage.overlaps(row)]
        counts.update(passages=1, found=len(own) == 1)
        if not own:
            continue
        name = own[0]["name"]
        if passage.vessel in model.classes:
            counts.update(enrolled=1, named=name == passage.vessel)
            counts["named or possibly"] += passage.vessel in (name, own[0]["possibly"])
            counts["misnamed"] += name != passage.vessel and name in model.classes
        else:
            counts.update({"strangers": 1, "stranger named": name in model.classes})
            others = (names for vessel, names in names_of.items() if vessel != passage.vessel)
            counts["number of another"] += name not in model.classes and any(
                name == names[0] for names in others
            )
            if earlier := names_of.get(passage.vessel):
                counts.update({"returns": 1, "same number": name == earlier[0] and name not in model.classes})
        names_of.setdefault(passage.vessel, []).append(name)
    return counts
