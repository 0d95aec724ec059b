import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy import signal

from engine.data.channel import Channel
from engine.dsp.envelope import band_envelope
from engine.dsp.spectrum import band_means, strongest_peaks, welch, welch_of_blocks
from engine.figures.signals import ChannelView
from engine.progress import Progress

NOISE = np.random.default_rng(0).normal(5, 1, 20_000)


@given(length=st.integers(4, 3000), blocks=st.integers(1, 30))
def test_streamed_welch_equals_scipy(length, blocks):
    frequency_hz, expected = signal.welch(NOISE, 8000, nperseg=length)
    found = welch_of_blocks(np.array_split(NOISE, blocks), 8000, length)
    assert found.frequency_hz == pytest.approx(frequency_hz)
    assert found.psd == pytest.approx(expected, rel=1e-4)


def test_batched_welch_with_a_hamming_window_equals_scipy():
    windows = NOISE.reshape(4, -1)
    expected = signal.welch(windows, 1000, "hamming", 1000)[1]
    assert welch(windows, 1000, 1000, "hamming", bins=300) == pytest.approx(expected[:, :300], rel=1e-4)


def test_frames_with_blanks_are_left_out_and_counted():
    found = welch_of_blocks([np.append(np.nan, NOISE)], 8000, 1000)
    assert np.isfinite(found.psd).all()
    assert found.notes[0].startswith("1 of 39 frames")


def test_band_means_do_not_depend_on_the_bin_width():
    edges_hz = np.array([10, 33.3, 70, 200])
    for bin_hz in (0.5, 1.7):
        ramp = np.arange(0, 300, bin_hz)
        assert band_means(ramp, bin_hz, edges_hz) == pytest.approx(
            (edges_hz[1:] + edges_hz[:-1]) / 2, abs=0.03
        )


def test_a_peak_is_placed_between_bins():
    tone = np.sin(2 * np.pi * 440.3 * np.arange(16_000) / 8000)
    assert strongest_peaks(welch_of_blocks([tone], 8000, 8000), 1)[0][0] == pytest.approx(440.3, abs=0.03)


def test_the_envelope_of_a_modulated_carrier_has_its_amplitude():
    time_s = np.arange(8000) / 8000
    envelope = band_envelope(
        (2 + np.sin(2 * np.pi * 30 * time_s)) * np.sin(2 * np.pi * 2000 * time_s), 8000, 1000, 3000
    )
    assert (envelope.min(), envelope.max()) == pytest.approx((1, 3), abs=1e-3)


@given(place=st.integers(0, 2_999_999), before=st.floats(0, 1), after=st.floats(0, 1))
def test_no_zoom_loses_a_one_sample_spike(place, before, after):
    samples = np.zeros(3_000_000, np.float32)
    samples[place] = 1
    view = ChannelView(Channel.of("", samples), 1000)
    span_s = place * (1 - before**8) / 1000, (place + (len(samples) - place) * after**8) / 1000
    assert view.coarse_trace(view.pyramid(Progress()), *span_s, 800)[0].high.max() == 1
    assert view.fine_trace(*span_s, 800).high.max() == 1
