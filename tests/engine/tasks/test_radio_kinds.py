"""The test signals of a radio workshop, and faults that hide where a measurement does not apply."""

from dataclasses import replace
from datetime import datetime, timedelta
from itertools import count

import numpy as np
import pytest
import soundfile

from engine import api
from engine.condition.history import BaselineChoice, HistoryJudge
from engine.controllers.recordings import RecordingController
from engine.tasks.registry import get_task

RATE_HZ, SAMPLES = 100_000, 16_384
TIME_S = np.arange(SAMPLES) / RATE_HZ
AUDIO = np.sin(2 * np.pi * 1000 * TIME_S)


def line(frequency_hz):
    return np.exp(2j * np.pi * frequency_hz * TIME_S + 0.7j)


@pytest.fixture
def rng():
    return np.random.default_rng(0)


def noise(rng, level=1e-3):
    return level * rng.standard_normal(2 * SAMPLES).view(complex)


def modulated(rng):
    """10 kHz wide, with a power of one."""
    is_inside = np.abs(np.fft.fftfreq(SAMPLES, 1 / RATE_HZ)) < 5000
    samples = np.fft.ifft(np.fft.fft(noise(rng)) * is_inside)
    return samples / samples.std()


@pytest.fixture
def assessed(tmp_path, rng):
    numbers = count()

    def assess(samples, **options):
        np.save(path := tmp_path / f"{next(numbers)}.npy", samples + noise(rng))
        return api.assess("transmitter", path, sample_rate_hz=RATE_HZ, **options).worst

    return assess


def after(baseline, row):
    judge = HistoryJudge(get_task("transmitter").watched, BaselineChoice(len(baseline)))
    for day, each in enumerate([*baseline, row]):
        judged = judge.judge(replace(each, recorded_at=datetime(2026, 1, 1) + timedelta(days=day)))
    return judged.condition.keys


@pytest.mark.parametrize("index", [1.0, 1.5, 2.0, 5.0])
def test_fm_is_on_its_carrier_and_is_neither_two_tones_nor_pulses(assessed, index):
    values = assessed(line(10_000) * np.exp(1j * index * AUDIO)).values
    assert values["frequency_hz"] == pytest.approx(10_000, abs=10)
    assert not {"im3_db", "repetition_hz"} & values.keys()


def test_am_at_the_centre_is_a_carrier_with_its_sidebands(assessed):
    values = assessed(line(0) * (1 + 0.5 * AUDIO)).values
    assert values["sinad_db"] == pytest.approx(10 * np.log10(8), abs=0.1)
    assert values["occupied_bandwidth_hz"] == pytest.approx(2000, rel=0.05)


@pytest.mark.parametrize("offset_hz", [0, 2, -4, 8, 20, 30, 60])
def test_a_carrier_near_the_centre_is_as_clean_as_anywhere(assessed, offset_hz):
    values = assessed(line(offset_hz)).values
    assert values["frequency_hz"] == pytest.approx(offset_hz, abs=0.01)
    assert values["sinad_db"] == pytest.approx(-10 * np.log10(2e-6), abs=0.3)


def test_hum_on_a_carrier_at_the_centre_departs_from_its_baseline(assessed):
    baseline = [assessed(line(0)) for _ in range(6)]
    assert after(baseline, assessed(line(0))) == ()
    assert "sinad_db" in after(baseline, assessed(line(0) * (1 + 0.05 * AUDIO)))


def test_a_baseline_of_two_modes_watches_both(assessed, rng):
    baseline = [assessed(samples) for _ in range(4) for samples in (line(5000), modulated(rng))]
    assert after(baseline, assessed(line(5000))) == after(baseline, assessed(modulated(rng))) == ()
    assert "thd_db" in after(baseline, assessed(line(5000) + 0.03 * line(15_000)))


def test_faults_of_a_modulated_signal_depart_from_its_baseline(assessed, rng):
    baseline, signal = [assessed(modulated(rng)) for _ in range(12)], modulated(rng)
    assert after(baseline, assessed(signal)) == ()
    assert "power_db" in after(baseline, assessed(signal / 2))
    assert "far_power_db" in after(baseline, assessed(signal + 0.03 * line(30_000)))
    assert "rail_balance_db" in after(baseline, assessed(signal.real + 1j * signal.imag.clip(-1.2, 1.2)))
    assert after(baseline, assessed(signal + 0.45 * signal.conj()))
    assert "dip_db" in after(baseline, assessed(signal * (0.1 * TIME_S[-1] < TIME_S)))
    assert "papr_db" in after(baseline, assessed(signal / np.maximum(np.abs(signal), 1.5) * 1.5))


def test_fm_that_has_lost_its_deviation_departs_from_its_baseline(assessed):
    def fm(index):
        return assessed(line(10_000) * np.exp(1j * index * AUDIO))

    assert "occupied_bandwidth_hz" in after([fm(8) for _ in range(4)], fm(2))


def test_power_is_the_same_in_volts_and_in_millivolts(tmp_path):
    for unit, gain in (("V", 1), ("mV", 1000)):
        np.savetxt(path := tmp_path / f"{unit}.csv", gain * AUDIO, header=f"CH1 ({unit})", comments="")
        values = api.assess("transmitter", path, sample_rate_hz=RATE_HZ).worst.values
        assert values["power_db"] == pytest.approx(-3.01, abs=0.01)


def test_a_limit_on_the_acpr_needs_the_channels_width(assessed, rng):
    limits = {"acpr_upper_db": (None, -40, None)}
    assert assessed(modulated(rng), limits=limits).state == "watch"
    assert assessed(modulated(rng), limits=limits, channel_bandwidth_hz=12_000).state == "good"


def test_a_mask_holds_for_the_captures_that_are_opened_later(tmp_path):
    controller = RecordingController(get_task("transmitter"))
    for name in ("one", "two"):
        soundfile.write(tmp_path / f"{name}.wav", AUDIO / 2, RATE_HZ)
    controller.add_data([tmp_path / "one.wav"], "diagnose").run()
    (first,) = controller.entries["diagnose"]
    radio = first.example.context.changed(mask="2k:-30", drive="a.wav")
    controller.set_entries("diagnose", [replace(first, example=replace(first.example, context=radio))])
    controller.add_data([tmp_path / "two.wav"], "diagnose").run()
    assert controller.entries["diagnose"][1].example.context.given() == {"mask": "2k:-30"}


def test_a_signal_in_the_next_channel_fails_the_mask_of_its_own(assessed, rng):
    radio, astray = {"channel_bandwidth_hz": 12_000, "mask": "6k:0 7k:-30"}, modulated(rng) * line(12_000)
    assert assessed(astray, channel_centre_hz=0, **radio).condition.keys == ("mask_margin_db",)
    assert assessed(astray, channel_centre_hz=12_000, **radio).state == "good"
    assert "in its own channel was not checked" in " ".join(assessed(astray, **radio).condition.unchecked)


def test_a_limit_that_cannot_be_tested_is_neither_passed_nor_an_alert(assessed, rng):
    signal, limits = modulated(rng), {"image_db": (None, -30, None), "papr_db": (None, 20, None)}
    assert assessed(signal + 0.45 * signal.conj(), limits=limits).state == "watch"
    noisy = assessed(line(10_000) + noise(rng, 0.1), limits={"thd_db": (None, -60, None)})
    assert (noisy.state, noisy.condition.findings[0].title) == ("watch", "THD not tested")


def test_one_number_is_no_limit_on_what_can_be_too_low_or_too_high():
    with pytest.raises(api.InputError, match="LOW:HIGH"):
        api.user_limits("transmitter", {"power_db": (None, -3, None)})


def test_a_finding_has_the_digits_that_tell_it_from_its_limit(assessed):
    row = assessed(line(1000.3), limits={"frequency_hz": (None, (999.8, 1000.2), None)})
    assert "is 1000.3 Hz, past the alert level of 1000.2 Hz" in row.condition.findings[0].evidence


def test_a_channel_named_input_is_judged(tmp_path):
    columns = np.column_stack([AUDIO.clip(-0.5, 0.5), AUDIO])
    np.savetxt(path := tmp_path / "a.csv", columns, delimiter=",", header="Input,Aux", comments="")
    row = api.assess("transmitter", path, sample_rate_hz=RATE_HZ, limits={"thd_db": (None, -40, None)}).worst
    assert (row.channel, row.state) == ("Input", "alert")
