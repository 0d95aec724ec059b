"""Every unit and scaling of the spectrum view, against a known tone and known noise."""

import itertools
from functools import cache
from typing import get_args

import numpy as np
import pytest
import scipy.signal
import soundfile

from engine import api
from engine.controllers.analyser import Request, SpectrumMeter
from engine.controllers.analyser_sources import Overlay
from engine.data.channel import Channel
from engine.dsp.bands import Band
from engine.dsp.spectrum import Taper
from engine.figures.analyser.cursors import Cursors
from engine.figures.analyser.labels import Wanted, place, skyline
from engine.figures.analyser.measuring import Source, filtered, measure, measure_envelope
from engine.figures.analyser.scene import compose
from engine.figures.analyser.settings import Calibration, Scaling, SpectrumSettings, Unit
from engine.figures.signals import ChannelView
from engine.live.ring import Ring
from engine.live.scope import Scope
from engine.progress import Progress
from engine.tasks.calibration import stated_calibration

RATE_HZ, BIN_HZ, TONE_HZ, AMPLITUDE, SIGMA = 4096, 4, 401.7, 0.3, 0.05  # the tone lies 0.425 bins off a bin
TIME_S = np.arange(1 << 18) / RATE_HZ
TONE = AMPLITUDE * np.sin(2 * np.pi * TONE_HZ * TIME_S)
NOISE = np.random.default_rng(0).normal(0, SIGMA, len(TIME_S))
SCALES = Calibration(units_per_g=0.1, units_per_volt=2, hydrophone_db=-170, load_ohms=75, rpm=1500)
SCIPY_WINDOWS = {"blackman-harris": "blackmanharris", "flat-top": "flattop", "rectangular": "boxcar"}
WINDOWS = get_args(Taper)


def in_unit(unit, frequency_hz):
    """What a sample of 1 stands for. For dBm it is the root of the milliwatts."""
    m_s2, radians = 10 * 9.80665, 2 * np.pi * frequency_hz
    return {
        "recorded": 1, "g": 10, "m/s²": m_s2, "mm/s": 1e3 * m_s2 / radians, "µm": 1e6 * m_s2 / radians**2,
        "dBm": 0.5 * (1000 / 75) ** 0.5, "µPa": 0.5 * 10 ** (170 / 20),
    }[unit]  # fmt: skip


def scipy_window(window):
    return scipy.signal.get_window(SCIPY_WINDOWS.get(window, window), RATE_HZ // BIN_HZ)


def noise_bandwidth_hz(window):
    return RATE_HZ * np.sum(scipy_window(window) ** 2) / np.sum(scipy_window(window)) ** 2


def source_of(samples, scales=SCALES, unit="", centre_hz=0.0):
    return Source.whole(
        "signal", ChannelView(Channel.of("1", samples, RATE_HZ, unit, centre_hz), RATE_HZ), scales
    )


@cache
def measured(kind, window):
    settings = SpectrumSettings(window=window, resolution_hz=BIN_HZ)
    return measure(source_of(TONE if kind == "tone" else NOISE), settings, Progress())


def scene_of(samples, scales=SCALES, centre_hz=0.0, **values):
    settings = SpectrumSettings.parse({"resolution_hz": BIN_HZ, "scaling": "rms"} | values)
    return compose(measure(source_of(samples, scales, "", centre_hz), settings, Progress()), (), settings)


@cache
def leaked_mean_square(unit):
    """With no window a tone leaks far, and integration weighs what leaks downwards more. SciPy says how much."""
    frequency_hz, psd = scipy.signal.welch(TONE, RATE_HZ, scipy_window("rectangular"))
    return np.sum(psd[50:150] * in_unit(unit, frequency_hz[50:150]) ** 2) * BIN_HZ


def as_power(levels, unit, scaling, level):
    if level == "decibels":
        return 10 ** (levels / 10)
    return levels if scaling == "density" or unit == "dBm" else levels**2


@pytest.mark.parametrize(("unit", "scaling"), list(itertools.product(get_args(Unit), get_args(Scaling))))
def test_a_tone_and_noise_have_their_known_levels(unit, scaling):
    for window, level in itertools.product(WINDOWS, ("decibels", "linear")):
        settings = SpectrumSettings(unit=unit, scaling=scaling, level=level)
        tone, noise = (compose(measured(kind, window), (), settings) for kind in ("tone", "noise"))
        assert tone.notes == ()
        crest = 2 if scaling == "peak" and unit != "dBm" else 1
        mean_square = (AMPLITUDE * in_unit(unit, TONE_HZ)) ** 2 / 2
        (peak,) = tone.peaks(Band(300, 500), 1)
        assert peak.frequency_hz == pytest.approx(TONE_HZ, abs=0.01 * BIN_HZ)
        in_band = mean_square if window != "rectangular" else leaked_mean_square(unit)
        assert tone.main.power_in(Band(198, 598)) == pytest.approx(in_band, rel=0.002)
        if scaling == "density":
            area = as_power(tone.main.levels[50:150], unit, scaling, level).sum() * BIN_HZ
            assert area == pytest.approx(in_band, rel=0.002)
        else:
            assert as_power(peak.level, unit, scaling, level) == pytest.approx(crest * mean_square, rel=0.002)

        expected = SIGMA**2 / (RATE_HZ / 2) * in_unit(unit, noise.main.frequency_hz[10:-10]) ** 2
        expected *= 1 if scaling == "density" else crest * noise_bandwidth_hz(window)
        found = as_power(noise.main.levels[10:-10], unit, scaling, level)
        assert np.mean(found / expected) == pytest.approx(1, abs=0.015)


@pytest.mark.parametrize("window", WINDOWS)
def test_each_window_gives_what_scipy_does(window):
    rms = compose(measured("noise", window), (), SpectrumSettings(scaling="rms", level="linear")).main
    _, expected = scipy.signal.welch(NOISE, RATE_HZ, scipy_window(window), scaling="spectrum")
    assert rms.levels[1:] ** 2 == pytest.approx(expected[1:], rel=1e-4)


def test_the_flat_tops_own_bins_read_a_tone():
    levels = scene_of(TONE, window="flat-top", scaling="peak").main.levels
    assert levels.max() == pytest.approx(20 * np.log10(AMPLITUDE), abs=0.01)


@pytest.mark.parametrize(("unit", "text"), [("Hz", "402 Hz"), ("CPM", "24,102 CPM"), ("orders", "16.1×")])
def test_frequencies_in_each_unit_on_both_axes(unit, text):
    value = {"Hz": TONE_HZ, "CPM": 60 * TONE_HZ, "orders": TONE_HZ / 25}[unit]
    linear, logarithmic = (
        scene_of(TONE, frequency_unit=unit, frequency_axis=axis) for axis in ("linear", "logarithmic")
    )
    assert (linear.x.position(TONE_HZ), 10 ** logarithmic.x.position(TONE_HZ)) == pytest.approx(
        (value, value)
    )
    assert linear.x.text(TONE_HZ, 40) == text


def test_a_complex_tone_lies_on_its_own_side_of_the_centre():
    scene = scene_of(AMPLITUDE * np.exp(-2j * np.pi * TONE_HZ * TIME_S), centre_hz=2.4e9, unit="dBm")
    (peak,) = scene.peaks(scene.extent, 1)
    assert scene.extent == pytest.approx((2.4e9 - 2048, 2.4e9 + 2044), abs=1e-3)
    assert peak.frequency_hz == pytest.approx(2.4e9 - TONE_HZ, abs=0.05)
    assert peak.level == pytest.approx(20 * np.log10(AMPLITUDE * in_unit("dBm", 1)), abs=0.01)


@pytest.mark.parametrize(
    ("file_unit", "unit", "per_sample"),
    [("m/s^2", "g", 1 / 9.80665), ("mV", "dBm", 1e-3 * 20**0.5), ("Pa", "µPa", 1e6), ("in/s", "mm/s", 25.4),
     ("mm/s", "µm", 1e3 / (2 * np.pi * TONE_HZ)), ("mm/s", "m/s²", 2e-3 * np.pi * TONE_HZ)],
)  # fmt: skip
def test_a_files_own_unit_is_scale_enough(file_unit, unit, per_sample):
    scene = scene_of(TONE, stated_calibration(file_unit), unit=unit)
    assert scene.peaks(Band(300, 500), 1)[0].power == pytest.approx(
        (AMPLITUDE * per_sample) ** 2 / 2, rel=0.002
    )


@pytest.mark.parametrize(
    "wanted", [{"unit": "µm"}, {"unit": "dBm"}, {"unit": "µPa"}, {"frequency_unit": "orders"}]
)
def test_no_scale_is_ever_assumed(wanted):
    scene = scene_of(TONE, Calibration(), **wanted)
    assert (scene.y.unit, scene.x.axis.unit, scene.lacks_scale) == ("recorded", "Hz", True)
    assert "need" in scene.notes[0]


def test_an_overlay_gets_the_same_unit_and_bins_or_is_left_out():
    def overlay(samples, unit):
        return Overlay(unit, unit, lambda: source_of(samples, stated_calibration(unit), unit))

    main, others = (
        source_of(TONE, stated_calibration("g"), "g"),
        (overlay(9.80665 * TONE[:9000], "m/s2"), overlay(TONE, "V")),
    )
    for unit in ("recorded", "mm/s"):
        request = Request(main, SpectrumSettings(unit=unit, scaling="rms"), overlays=others)
        scene = SpectrumMeter().answer(request, Progress()).scene()
        first, second = (curve.near(TONE_HZ, 1).level for curve in scene.curves)
        assert (second, scene.curves[1].bin_hz) == pytest.approx((first, 1), abs=0.01)
        assert "is left out" in scene.notes[0]


def test_peak_hold_keeps_a_burst_that_the_mean_thins_out():
    scene = scene_of(np.where(TIME_S < 1, TONE, 0), averaging="peak-hold", scaling="peak", level="linear")
    mean, held = (curve.near(TONE_HZ, 1).level for curve in scene.curves)
    share = (7 + 0.5**2) / 511  # of the frames: seven are filled, and one has half the amplitude
    assert (mean, held) == pytest.approx((AMPLITUDE * share**0.5, AMPLITUDE), rel=0.02)


def test_a_band_is_filtered_in_pages_and_its_envelope_has_the_depth_of_the_modulation():
    modulated = (1 + 0.4 * np.cos(2 * np.pi * 30.3 * TIME_S)) * np.sin(2 * np.pi * 1200 * TIME_S)
    source, band = source_of(modulated + TONE + 5), Band(1000, 1400)
    pages = filtered(source.view, band).channel.blocks(1000, 30_000, Progress(), 7001)
    assert np.concatenate(list(pages)) == pytest.approx(modulated[1000:30_000], abs=5e-4)
    settings = SpectrumSettings(scaling="peak", level="linear")
    scene = compose(measure_envelope(source, band, settings, Progress()), (), settings)
    assert scene.peaks(scene.extent, 1)[0][:2] == pytest.approx((30.3, 0.4), rel=0.002)


def test_cursors_step_by_peaks_and_read_differences():
    scene = scene_of(TONE + 0.03 * np.sin(4 * np.pi * TONE_HZ * TIME_S) + NOISE / 10)
    first = Cursors("delta").at_next_peak(scene, scene.extent, 1)
    both = first.swapped().at_next_peak(scene, scene.extent, 1)
    assert both.handles_hz == pytest.approx((TONE_HZ, 2 * TONE_HZ), abs=0.05)
    assert both.readout(scene).endswith("Δ 401.7 Hz, -20.0 dB")
    assert "×2: -20.0 dB" in first.of_kind("harmonic").readout(scene)
    assert first.at_next_bin(scene, 1).marks(scene)[0].point.frequency_hz == 404


def test_labels_touch_neither_each_other_nor_the_curve():
    rng = np.random.default_rng(1)
    tops = skyline([(np.arange(400.0), 200 - rng.exponential(25, 400).clip(0, 170))], 400, 200)
    wanted = [Wanted(rng.uniform(0, 400), rng.uniform(15, 70), bool(index % 2)) for index in range(60)]
    boxes = [box for box in place(wanted, tops, 12) if box]
    assert 15 < len(boxes) < 60
    for first, second in itertools.combinations(boxes, 2):
        assert (
            abs(first.top - second.top) >= 12
            or (first.left + first.width < second.left)
            or (second.left + second.width < first.left)
        )
    assert all(box.top + 12 < tops[int(box.left) : int(box.left + box.width) + 1].min() for box in boxes)


def test_a_live_spectrum_and_its_filtered_trace_agree_with_the_signal():
    ring, settings = (
        Ring(20 * RATE_HZ, 1),
        SpectrumSettings(scaling="peak", level="linear", averaging="peak-hold"),
    )
    scope, spectra = Scope(ring, RATE_HZ, 0), []
    scope.filter_to(Band(300, 500))
    for block in np.split((TONE + np.sin(2 * np.pi * 900 * TIME_S))[: 4 * RATE_HZ, None], 64):
        ring.write(block)
        spectra.append(scope.spectrum(settings))
        trace = scope.trace(100)
    known = [each for each in spectra if each]
    for each in (known[0], known[-1]):
        levels = [curve.near(TONE_HZ, 1).level for curve in compose(each, (), settings).curves]
        assert levels == pytest.approx([AMPLITUDE] * 2, rel=0.005)
    assert trace.limits == pytest.approx((-AMPLITUDE, AMPLITUDE), rel=0.005)


def test_the_command_takes_the_views_settings_and_keeps_its_columns(navdiag, read_rows, tmp_path):
    path, out = tmp_path / "tone.wav", tmp_path / "out.csv"
    soundfile.write(path, TONE, RATE_HZ, "FLOAT")
    values = ("unit=mm/s", "scaling=rms", "level=linear", "window=flat-top", "units_per_g=0.1")
    sets = [word for value in (*values, "frequency_unit=orders", "rpm=1500") for word in ("--set", value)]
    navdiag("spectrum", path, "--out", out, *sets)
    top = max(read_rows(out)[10:], key=lambda row: float(row["level"]))
    assert list(top) == ["frequency_hz", "psd", "order", "level"]
    assert float(top["level"]) == pytest.approx(AMPLITUDE * in_unit("mm/s", TONE_HZ) / 2**0.5, rel=0.003)
    navdiag("spectrum", path, "--out", out)
    assert list(read_rows(out)[0]) == ["frequency_hz", "psd"]
    with pytest.raises(api.InputError, match="dBm needs the value of 1 V"):
        api.spectrum(path, settings={"unit": "dBm"})
