"""Spectra of complex samples are two-sided, in rising frequency, and keep the carrier."""

import numpy as np
import pytest
from scipy import signal

from engine.dsp.spectrum import strongest_peaks, welch, welch_of_blocks

RATE_HZ = 8000.0


def _carrier_and_tone() -> np.ndarray:
    noise = np.random.default_rng(0).standard_normal(40_000).view(complex)
    return (0.2 + np.exp(-2j * np.pi * 1234 * np.arange(len(noise)) / RATE_HZ) + 0.1 * noise).astype("c8")


@pytest.mark.parametrize("length", [512, 255])
def test_the_density_is_that_of_scipy(length: int) -> None:
    samples = _carrier_and_tone()
    hz, psd = signal.welch(samples, RATE_HZ, nperseg=length, detrend=False, return_onesided=False)
    spectrum = welch_of_blocks(np.array_split(samples, 7), RATE_HZ, length, is_complex=True)
    assert spectrum.frequency_hz == pytest.approx(np.fft.fftshift(hz))
    assert spectrum.psd == pytest.approx(np.fft.fftshift(psd), rel=1e-3)
    assert welch(samples[None], RATE_HZ, length)[0] == pytest.approx(spectrum.psd, rel=1e-3)


def test_a_tone_below_the_centre_has_a_negative_frequency() -> None:
    spectrum = welch_of_blocks([_carrier_and_tone()], RATE_HZ, 1024, is_complex=True)
    assert [peak.frequency_hz for peak in strongest_peaks(spectrum, 2)] == pytest.approx([-1234, 0], abs=1)
