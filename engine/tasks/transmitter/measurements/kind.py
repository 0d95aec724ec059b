"""What kind of signal a transmitter puts out. That decides what can be measured of it.

The first rule that holds decides:

1. I/Q that is mostly one line at its centre, or within a few cycles of that, is a carrier.
2. What has most of its energy in a small part of the time is pulses.
3. One steady tone, or two, are tones. A carrier and one of its sidebands are not two tones.
4. A comb of lines with high peaks in time is pulses.
5. All else is modulated.
"""

from dataclasses import dataclass
from enum import Enum, auto

import numpy as np

from engine.dsp.fourier import power
from engine.tasks.transmitter.measurements.tones import ToneFit

# A signal is pulsed if the loudest quarter of so many pieces has this share of its energy. Two tones have 0.48.
PIECES, PULSED_SHARE = 32, 0.75
PULSED_CREST_DB = 6.0  # FM has a comb of lines too, but a crest factor of at most 3 dB
# A line this many times stronger than a tone beside it is the carrier, and the tone is its spur.
MOST_LEAKAGE = 100
CENTRE_CYCLES = 4  # a line that turns less often in the samples cannot be told from its image and leakage


class Kind(Enum):
    TONES = auto()  # one or two
    CARRIER = auto()  # I/Q that is tuned to the carrier itself
    MODULATED = auto()
    PULSES = auto()


@dataclass(frozen=True)
class CentreLine:
    """The line at the centre of I/Q. A receiver's clock is never quite the transmitter's, so it turns slowly."""

    offset_hz: float
    over_the_rest: float  # in power
    reach_hz: float  # the furthest from the centre that it is looked for

    @classmethod
    def of(cls, samples: np.ndarray, sample_rate_hz: float) -> "CentreLine":
        samples = samples.astype(complex)
        lag = max(1, len(samples) // (2 * CENTRE_CYCLES))
        radians_a_sample = np.angle(np.vdot(samples[:-lag], samples[lag:])) / lag
        still = samples * np.exp(-1j * radians_a_sample * np.arange(len(samples)))
        offset_hz = round(radians_a_sample * sample_rate_hz / (2 * np.pi), 2) + 0.0  # so that none reads 0
        return cls(float(offset_hz), float(abs(still.mean()) ** 2 / still.var()), sample_rate_hz / (2 * lag))


def kind_of(piece_powers: np.ndarray, fit: ToneFit, centre: CentreLine | None) -> Kind:
    """`piece_powers` are of the samples less their mean. Only I/Q has a `centre`."""
    is_pulsed = (
        not fit.is_nearly_pure and piece_powers[-PIECES // 4 :].sum() > PULSED_SHARE * piece_powers.sum()
    )
    has_tones = fit.is_steady and not fit.has_sidebands and not is_pulsed
    if centre:
        has_tone_beside_it = has_tones and np.abs(fit.lines_hz[: fit.tones]).max() > centre.reach_hz
        if centre.over_the_rest > (MOST_LEAKAGE if has_tone_beside_it else 1):
            return Kind.CARRIER
    if has_tones:
        return Kind.TONES
    is_a_train = fit.repetition_hz and not fit.is_steady and fit.crest_factor_db > PULSED_CREST_DB
    return Kind.PULSES if is_pulsed or is_a_train else Kind.MODULATED


def powers_of_pieces(samples: np.ndarray) -> np.ndarray:
    """The mean power in each of `PIECES` equal stretches of time, from the weakest to the strongest."""
    pieces = min(PIECES, len(samples))
    length = len(samples) // pieces
    return np.sort(power(samples[: pieces * length]).reshape(pieces, length).mean(1))
