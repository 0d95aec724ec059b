"""The transmitter's measurements, against analytic values and against SciPy."""

import numpy as np
import pytest
from scipy import signal

from engine import api
from engine.condition.instrument import Span
from engine.tasks.transmitter.findings.instrument import RadioTestSet
from engine.tasks.transmitter.measurements.symbols import symbols_in
from engine.tasks.transmitter.settings import Radio
from engine.tasks.transmitter.simulator import Conditions, IqSimulator

RATE_HZ = 1e6
TIME = np.arange(1 << 15)
RNG = np.random.default_rng


def observe(samples, centre_hz=0.0, **radio):
    return RadioTestSet().observe(Span(samples, RATE_HZ, Radio(**radio), centre_hz=centre_hz), {})


def values(samples, **radio):
    return {each.key: each.value for each in observe(samples, **radio).measurements}


def tone(cycles_a_sample, time=TIME):
    return np.exp(2j * np.pi * cycles_a_sample * time)


def noise(level, seed=0, length=None):
    return level * RNG(seed).standard_normal(2 * (length or len(TIME))).view(complex) / 2**0.5


def shaped(*bands, length=1 << 17):
    """Flat bands (middle in Hz, width in Hz, level in dB), of random phase."""
    frequency_hz, amplitudes = np.fft.fftfreq(length, 1 / RATE_HZ), np.zeros(length)
    for middle_hz, width_hz, level_db in bands:
        amplitudes[np.abs(frequency_hz - middle_hz) < width_hz / 2] = 10 ** (level_db / 20)
    amplitudes[0] = 0
    samples = np.fft.ifft(amplitudes * np.exp(2j * np.pi * RNG(1).random(length)))
    return samples / samples.std()


def db(value):
    return pytest.approx(value, abs=0.3)


@pytest.mark.parametrize("cycles", [0.1234, -0.0517, 0.25, 0.0004])
@pytest.mark.parametrize(("image_db", "leak_db"), [(-20, -20), (-45, -33), (-6, -50)])
def test_an_iq_tone_shows_its_image_and_its_leakage(cycles, image_db, leak_db):
    samples = tone(cycles) + 10 ** (image_db / 20) * 1j * tone(-cycles) + 10 ** (leak_db / 20) + noise(1e-3)
    measured = values(0.1 * samples, centre_hz=2.4e9)
    assert (measured["image_db"], measured["carrier_leak_db"]) == (db(image_db), db(leak_db))
    assert (measured["sfdr_db"], measured["snr_db"]) == (db(-max(image_db, leak_db)), db(60))
    assert measured["frequency_hz"] - 2.4e9 == pytest.approx(cycles * RATE_HZ, rel=1e-3)
    assert measured["power_db"] == db(-20 + 10 * np.log10(1 + 10 ** (image_db / 10)))
    assert "occupied_bandwidth_hz" in measured or -max(image_db, leak_db) > 19


@pytest.mark.parametrize("middle_hz", [0, 150e3])
def test_a_modulated_channel_measures_as_calculated(middle_hz):
    samples = shaped((middle_hz, 98e3, 0), (middle_hz - 1e5, 98e3, -30), (middle_hz + 1e5, 98e3, -42))
    measured = values(samples, channel_bandwidth_hz=1e5)
    assert (measured["acpr_lower_db"], measured["acpr_upper_db"]) == (db(-30), db(-42))
    assert measured["occupied_bandwidth_hz"] == pytest.approx(0.99 * 98e3, rel=0.01)
    assert measured["frequency_hz"] == pytest.approx(middle_hz, abs=1e3)
    assert not {"thd_db", "sinad_db", "sfdr_db"} & measured.keys()


def test_the_image_and_leakage_of_modulation_need_no_symbols():
    wanted = shaped((0, 4e5, 0))
    measured = values(wanted + 0.1j * wanted.conj() + 0.02)
    assert (measured["image_db"], measured["carrier_leak_db"]) == (db(-20), db(-34))


@pytest.mark.parametrize(
    ("samples", "papr_db"),
    [(tone(0.1234), 0), (tone(0.1234).real + 5, 3.01), (tone(0.03) + tone(-0.03), 3.01)],
    ids=["iq", "real", "two"],
)
def test_papr(samples, papr_db):
    assert values(samples)["papr_db"] == db(papr_db)


def test_two_iq_tones_give_the_textbook_intermodulation():
    drive = tone(0.031) + tone(-0.031)
    assert values(drive - 0.01 * drive * np.abs(drive) ** 2)["im3_db"] == db(20 * np.log10(0.01 / 0.97))


def test_the_real_amplifier_agrees_with_scipy(shared):
    manifest = shared / "transmitter/dpa_100mhz/all.csv"
    for row in api.assess("transmitter", manifest).rows:
        samples = np.loadtxt(manifest.parent / row.file, delimiter=",", skiprows=1) @ [1, 1j]
        estimate = signal.welch(samples, 8e8, nperseg=2048, return_onesided=False, detrend=False)
        frequency_hz, psd = np.fft.fftshift(estimate, axes=1)
        lower, main, upper = (psd[np.abs(frequency_hz - at_hz) < 5e7].sum() for at_hz in (-1e8, 0, 1e8))
        edges_hz = np.interp([0.005, 0.995], psd.cumsum() / psd.sum(), frequency_hz)
        powers = np.abs(samples) ** 2
        assert row.values["acpr_lower_db"] == db(10 * np.log10(lower / main))
        assert row.values["acpr_upper_db"] == db(10 * np.log10(upper / main))
        assert row.values["occupied_bandwidth_hz"] == pytest.approx(np.ptp(edges_hz), rel=0.01)
        assert row.values["papr_db"] == db(10 * np.log10(powers.max() / powers.mean()))


def test_a_single_ringing_pulse_is_no_tone():
    time = np.arange(1200) - 200
    ringing = (time > 0) * np.exp(-np.abs(time) / 120) * np.sin(0.2 * time) + noise(0.01, length=1200).real
    observed = observe(ringing)
    assert observed.account.summary.startswith("A pulse")
    assert not {"thd_db", "im3_db"} & {each.key for each in observed.measurements}


def test_a_brief_distortion_anywhere_in_a_long_span_is_found():
    samples = np.sin(0.31 * np.arange(1 << 20))
    samples[900_000:990_000] = np.clip(samples[900_000:990_000], -0.85, 0.85)
    assert values(samples)["thd_db"] > -30


@pytest.mark.parametrize(("level_db", "margin_db"), [(-45, 5), (-33, -7)])
def test_the_margin_to_a_mask(level_db, margin_db):
    """Of a tone and a spur, whose levels do not depend on the resolution."""
    samples = tone(0.01) + 10 ** (level_db / 20) * tone(0.21) + noise(1e-4)
    assert values(samples, mask="50k:-20, 100k:-40")["mask_margin_db"] == db(margin_db)


def test_a_mask_beyond_the_capture_is_said_to_be_unchecked():
    observed = observe(tone(0.01) + noise(1e-3), mask="2M:-40")
    assert "mask was not checked" in observed.unchecked[0]


@pytest.mark.parametrize("mask", ["wide", "10k:-20 5k:-30", "10k:20", "0:-3", "10k:-20 x"])
def test_a_wrong_mask_is_refused(mask):
    with pytest.raises(api.InputError, match="mask"):
        Radio.parse({"mask": mask})


@pytest.mark.parametrize("in_one_file", [False, True])
def test_am_am_and_am_pm_follow_the_amplifier_after_alignment(in_one_file, tmp_path):
    drive = shaped((0, 1e5, 0), length=8192)
    drive /= np.abs(drive).max()
    output = 10 * drive * (1 - 0.2 * np.abs(drive) ** 2) * np.exp(1j * (1 + 0.2 * np.abs(drive) ** 2))
    output = np.fft.ifft(np.fft.fft(output) * np.exp(-2j * np.pi * np.fft.fftfreq(8192) * 37.4))

    def write(name, header, *signals):
        columns = np.column_stack([part for each in signals for part in (each.real, each.imag)])
        np.savetxt(tmp_path / name, columns, delimiter=",", header=header, comments="")

    if in_one_file:
        write("both.csv", "drive_I,drive_Q,out_I,out_Q", drive, output)
    else:
        write("in.csv", "I,Q", drive)
        write("out.csv", "I,Q", output)
    line = "both.csv,1e6," if in_one_file else "out.csv,1e6,in.csv"
    (tmp_path / "list.csv").write_text(f"file,sample_rate_hz,drive\n{line}\n")
    (row,) = api.assess("transmitter", tmp_path / "list.csv").rows
    charts = {figure.title: figure.series[-1] for figure in row.figures}
    amplitudes, phases = charts["AM/AM"], charts["AM/PM"]
    assert amplitudes.y == pytest.approx(10 * amplitudes.x * (1 - 0.2 * amplitudes.x**2), rel=0.01)
    assert phases.y - phases.y[0] == pytest.approx(
        np.degrees(0.2 * (phases.x**2 - phases.x[0] ** 2)), abs=0.3
    )
    assert row.values["gain_db"] == db(20)


def test_the_constellation_of_qpsk_has_four_points_even_off_tune():
    samples = IqSimulator("normal", 0, Conditions(signal="iq_qpsk", snr_db=40)).read(8192)
    symbols = symbols_in(samples[3:] * tone(0.0013, np.arange(8189)))[5:-5]
    assert np.abs(symbols.real) == pytest.approx(np.abs(symbols.real).mean(), rel=0.15)
    assert symbols_in(shaped((0, 1e5, 0))) is None
