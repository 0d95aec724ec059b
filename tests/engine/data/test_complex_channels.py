"""I/Q is one channel in every format, and its I and its Q can still be had."""

import json
import struct

import h5py
import numpy as np
import pytest
import soundfile
from nptdms import ChannelObject, TdmsWriter
from scipy.io import savemat

from engine import api
from engine.data.channel import Channel
from engine.data.formats.wav_layout import with_chunk
from engine.data.options import ImportOptions
from engine.data.quadrature import pairs_named
from engine.data.recording import open_recording
from engine.errors import InputError
from engine.figures.signals import ChannelView
from engine.progress import Progress

RATE_HZ, CENTRE_HZ, OFFSET_HZ = 64_000, 433.92e6, -8000
NOISE = np.random.default_rng(0).normal(0, 1e-3, 2 * 8192).view(complex)
IQ = (0.5 * np.exp(2j * np.pi * OFFSET_HZ * np.arange(len(NOISE)) / RATE_HZ) + NOISE).astype(np.complex64)
COLUMNS = IQ.view(np.float32).reshape(-1, 2)


def sigmf(folder):
    IQ.tofile(folder / "a.sigmf-data")
    about = {"core:datatype": "cf32_le", "core:sample_rate": RATE_HZ}
    captures = [{"core:sample_start": 0, "core:frequency": CENTRE_HZ}]
    (folder / "a.sigmf-meta").write_text(json.dumps({"global": about, "captures": captures}))
    return folder / "a.sigmf-meta", {}


def raw(folder):
    IQ.tofile(folder / "a.cf32")
    return folder / "a.cf32", {"sample_rate_hz": RATE_HZ, "centre_hz": CENTRE_HZ}


def npy(folder):
    np.save(folder / "a.npy", IQ.astype(complex))
    return folder / "a.npy", {"sample_rate_hz": RATE_HZ, "centre_hz": CENTRE_HZ}


def npz_pair(folder):
    np.savez(folder / "a.npz", imag=IQ.imag, real=IQ.real, fs=RATE_HZ, fc=CENTRE_HZ)
    return folder / "a.npz", {}


def matlab(folder):
    savemat(folder / "a.mat", {"Y": IQ, "fs": RATE_HZ, "InputCenter": CENTRE_HZ})
    return folder / "a.mat", {}


def hdf5(folder):
    with h5py.File(folder / "a.h5", "w") as file:
        file.create_dataset("rx", data=IQ).attrs.update(sample_rate=RATE_HZ, center_frequency=CENTRE_HZ)
    return folder / "a.h5", {}


def tdms(folder):
    with TdmsWriter(folder / "a.tdms") as writer:
        properties = {"wf_increment": 1 / RATE_HZ, "Center Frequency": CENTRE_HZ}
        writer.write_segment([ChannelObject("radio", "rx", IQ, properties)])
    return folder / "a.tdms", {}


def text(folder):
    np.savetxt(folder / "a.csv", COLUMNS, delimiter=",", header="tx_I,tx_Q", comments="")
    return folder / "a.csv", {"sample_rate_hz": RATE_HZ, "centre_hz": CENTRE_HZ}


def stereo(folder):
    soundfile.write(folder / "a.wav", COLUMNS, RATE_HZ, "FLOAT")
    return folder / "a.wav", {"iq": "yes", "centre_hz": CENTRE_HZ}


def stereo_by_numbers(folder):
    return stereo(folder)[0], {"channel": "1+2", "centre_hz": CENTRE_HZ}


def software_radio(folder):
    path, _ = stereo(folder)
    chunk = struct.pack("<4sIH30xI32x", b"auxi", 68, 2026, round(CENTRE_HZ))
    path.write_bytes(with_chunk(path.read_bytes(), chunk))
    return path, {}


@pytest.mark.parametrize(
    "write", [sigmf, raw, npy, npz_pair, matlab, hdf5, tdms, text, stereo, stereo_by_numbers, software_radio]
)
def test_every_format_gives_one_complex_channel_about_its_centre(tmp_path, write):
    path, choices = write(tmp_path)
    recording = open_recording(path, ImportOptions(**choices))
    whole = recording.whole_channel(choices.get("channel"))
    samples = whole.read(5, 10_000)
    assert (samples.dtype, whole.centre_hz, len(recording.channels)) == (np.complex64, CENTRE_HZ, 2)
    assert np.array_equal(samples, IQ[5:])
    in_phase, quadrature = (recording.channel(part.name).read(0, len(IQ)) for part in whole.parts)
    assert np.array_equal(in_phase + 1j * quadrature, IQ)
    spectrum = api.spectrum(path, 125, **choices)
    assert spectrum.frequency_hz[spectrum.psd.argmax()] == CENTRE_HZ + OFFSET_HZ
    assert spectrum.psd.sum() * 125 == pytest.approx(0.25, rel=0.01)


@pytest.mark.parametrize(
    ("names", "pairs"),
    [
        (["time", "Q", "I"], [("I/Q", 2, 1)]),
        (["I1", "Q1", "I2", "Q2"], [("I/Q1", 0, 1), ("I/Q2", 2, 3)]),
        (["I_in", "I_out", "Q_out"], [("I/Q_out", 1, 2)]),
        (["In-phase", "Quadrature"], [("I/Q", 0, 1)]),
        (["I", "Re", "Q"], []),
        (["Phase I", "Phase II", "Torque", "Vin", "Vqn"], []),
    ],
)
def test_names_pair_only_where_they_leave_no_doubt(names, pairs):
    assert [(pair.name, *pair.parts) for pair in pairs_named(names)] == pairs


def test_a_current_and_a_flow_are_no_pair_and_a_user_can_part_any(tmp_path):
    np.savetxt(path := tmp_path / "pump.csv", COLUMNS, delimiter=",", header="I [A],Q [m3/h]", comments="")
    assert not open_recording(path, ImportOptions()).complex_channels
    assert not open_recording(text(tmp_path)[0], ImportOptions(iq="no")).complex_channels
    assert not open_recording(stereo(tmp_path)[0], ImportOptions()).complex_channels


@pytest.mark.parametrize(("header", "row"), [("I,Q", "{},"), ("I,Q", ",{}"), ("t,I,Q", "{0}e-9,0.{0},")])
def test_an_empty_column_stays_a_part_so_that_it_is_missed(tmp_path, header, row):
    numbers = range(300) if "t" in header else IQ.real[:300]
    (path := tmp_path / "a.csv").write_text("\n".join([header, *map(row.format, numbers)]))
    (assessed,) = (
        api.assess("transmitter", path, sample_rate_hz=RATE_HZ).table().select("channel", "state").rows()
    )
    assert assessed == ("I/Q", "no_signal")


def test_a_spoilt_first_sample_does_not_hide_the_names(tmp_path):
    np.savetxt(path := tmp_path / "a.csv", COLUMNS, delimiter=",", header="I,Q\n#DIV/0!,0.3", comments="")
    assert [channel.name for channel in open_recording(path, ImportOptions()).whole_channels] == ["I/Q"]


def test_one_channel_is_refused_as_iq(tmp_path):
    soundfile.write(path := tmp_path / "mono.wav", IQ.real, RATE_HZ)
    with pytest.raises(InputError, match="needs two channels"):
        api.info(path, iq="yes")
    with pytest.raises(InputError, match="two real channels"):
        api.spectrum(path, channel="1+1")


def test_info_lists_both_parts_and_says_that_they_are_one(tmp_path, navdiag):
    path, _ = sigmf(tmp_path)
    assert [channel["name"] for channel in api.info(path)["channels"]] == ["I", "Q"]
    said = " ".join(navdiag("info", path)[1].split())
    assert "I and Q are one complex signal, I/Q. Its centre frequency is 433,920,000 Hz." in said


def test_the_waveform_is_the_magnitude_from_afar_and_both_parts_up_close():
    view = ChannelView(Channel.of("", IQ, RATE_HZ, centre_hz=CENTRE_HZ), RATE_HZ)
    coarse = view.coarse_trace(view.pyramid(Progress()), 0, view.duration_s, 10).trace
    for outline in (coarse, view.fine_trace(0, view.duration_s, 100), view.sketch(10, Progress())):
        assert outline.is_magnitude
        assert np.append(outline.low, outline.high) == pytest.approx(0.5, abs=0.01)
    in_phase, quadrature = view.fine_trace(0, 49 / RATE_HZ, 100).series()
    assert np.array_equal((in_phase.y + 1j * quadrature.y)[:50], IQ[:50])


def test_the_spectrogram_has_both_sides():
    view = ChannelView(Channel.of("", IQ, RATE_HZ, centre_hz=CENTRE_HZ), RATE_HZ)
    picture = view.spectrogram(0, len(IQ), Progress(), 256)
    rows_hz = np.linspace(*picture.y.limits, len(picture.values)) - CENTRE_HZ
    assert (rows_hz[0], rows_hz[picture.values.mean(1).argmax()]) == pytest.approx((-RATE_HZ / 2, OFFSET_HZ))
