"""AM/AM and AM/PM: how an amplifier's gain and phase change with its drive."""

from dataclasses import dataclass

import numpy as np

from engine.dsp.fourier import fast_length, fft, ifft, power

STEPS = 24  # of the drive's amplitude
FEWEST_IN_A_STEP = 8  # samples
WEAKEST_SHARE = 0.1  # of the drive's peak. Below it, gain and phase are mostly noise.
SMALL_SIGNAL_SHARE = 0.35  # of the drive's peak: the gain up to here is the reference
LEAST_COHERENCE = 0.7  # below this, the two are not the same signal
NEWTON_STEPS = 3
EDGE_SAMPLES = 16  # a shift by part of a sample rings at the ends


@dataclass(frozen=True, eq=False)
class Transfer:
    """The curves have a point for each step of the drive's amplitude."""

    drive: np.ndarray  # amplitudes
    gains: np.ndarray  # complex: the output over the drive
    small_signal_gain: complex
    delay_samples: float  # of the output

    @property
    def gain_db(self) -> float:
        return float(20 * np.log10(abs(self.small_signal_gain)))

    @property
    def phases_deg(self) -> np.ndarray:
        """Against that of small signals."""
        return np.degrees(np.angle(self.gains / self.small_signal_gain))

    @property
    def compression_db(self) -> float:
        """How far the gain has fallen at the highest drive."""
        return float(20 * np.log10(abs(self.small_signal_gain / self.gains[-1])))


def transfer(drive: np.ndarray, output: np.ndarray) -> Transfer | None:
    """None if the two are not the same signal, or if the drive's envelope never falls to small signals."""
    length = min(len(drive), len(output))
    if length < STEPS * FEWEST_IN_A_STEP or not np.isfinite(drive).all():
        return None
    drive, output, delay = _aligned(_analytic(drive[:length]), _analytic(output[:length]))
    if not abs(np.vdot(drive, output)) > LEAST_COHERENCE * np.linalg.norm(drive) * np.linalg.norm(output):
        return None
    shares = np.abs(drive) / np.abs(drive).max()
    products, powers = output * drive.conj(), power(drive)
    is_small = shares < SMALL_SIGNAL_SHARE
    if is_small.sum() < 2 * EDGE_SAMPLES:
        return None
    steps = np.minimum(shares * STEPS, STEPS - 1).astype(int)
    counts = np.bincount(steps)
    kept = (counts >= FEWEST_IN_A_STEP) & (np.arange(STEPS) >= WEAKEST_SHARE * STEPS)
    if not kept.any():
        return None
    step_powers = np.bincount(steps, powers)[kept]
    gains = (np.bincount(steps, products.real) + 1j * np.bincount(steps, products.imag))[kept] / step_powers
    small_signal_gain = complex(products[is_small].sum() / powers[is_small].sum())
    return Transfer(np.sqrt(step_powers / counts[kept]), gains, small_signal_gain, delay)


def _analytic(samples: np.ndarray) -> np.ndarray:
    """I/Q as it is. A real signal without its negative frequencies, so that its magnitude is its envelope."""
    if np.iscomplexobj(samples):
        return samples.astype(complex)
    return ifft(fft(samples.astype(float)) * 2 * (np.fft.fftfreq(len(samples)) > 0))


def _aligned(drive: np.ndarray, output: np.ndarray) -> tuple[np.ndarray, np.ndarray, float]:
    """The parts of both that overlap once the output's delay is taken out; and that delay, in samples."""
    length, padded = len(drive), fast_length(2 * len(drive))
    of_output, turns = fft(output, padded), 2j * np.pi * np.fft.fftfreq(padded)
    cross = of_output * fft(drive, padded).conj()
    peak = int(np.abs(ifft(cross)).argmax())
    delay = float(peak if peak < padded // 2 else peak - padded)
    for _ in range(NEWTON_STEPS):  # towards the top of the correlation's squared magnitude
        terms = cross * np.exp(turns * delay)
        value, slope, bend = terms.sum(), terms @ turns, terms @ turns**2
        curvature = abs(slope) ** 2 + (value.conjugate() * bend).real
        if curvature < 0:
            delay -= float(np.clip((value.conjugate() * slope).real / curvature, -0.5, 0.5))
    shifted = ifft(of_output * np.exp(turns * delay))
    overlap = slice(max(0, -int(delay)) + EDGE_SAMPLES, max(0, length - max(0, int(delay)) - EDGE_SAMPLES))
    return drive[overlap], shifted[overlap], delay
