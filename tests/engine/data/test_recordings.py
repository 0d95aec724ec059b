import csv
import json
import struct

import h5py
import numpy as np
import polars as pl
import pytest
import soundfile
from hypothesis import given, settings
from hypothesis import strategies as st
from nptdms import ChannelObject, TdmsWriter
from scipy.io import savemat

from engine import api
from engine.data.options import ImportOptions
from engine.data.recording import open_recording
from engine.errors import InputError

SAMPLES = np.random.default_rng(0).integers(-9000, 9000, 600) / 32768
RATE_HZ = 8000
TIMES = np.arange(len(SAMPLES)) / RATE_HZ


def wav(**layout):
    return lambda path: soundfile.write(path, SAMPLES, RATE_HZ, **layout)


def unfinished_wav(declared):
    def write(path):
        soundfile.write(path, SAMPLES, RATE_HZ)
        content = bytearray(path.read_bytes())
        content[4:8] = struct.pack("<I", min(declared + 36, 2**32 - 1))
        content[40:44] = struct.pack("<I", declared)
        path.write_bytes(content)

    return write


def hdf5(path):
    with h5py.File(path, "w") as file:
        file.create_dataset("run/accel", data=SAMPLES).attrs["unit"] = "g"
        file["run"].attrs["sample_rate"] = RATE_HZ


def matlab_73(path):
    with h5py.File(path, "w", userblock_size=512) as file:
        file["test/rig/x"], file["test/Fs"] = np.vstack([SAMPLES, -SAMPLES]), [[float(RATE_HZ)]]
    with path.open("r+b") as file:
        file.write(b"MATLAB 7.3 MAT-file")


def tdms(path):
    with TdmsWriter(path) as writer:
        for half in np.split(SAMPLES, 2):
            writer.write_segment(
                [ChannelObject("g", "x", half, {"wf_increment": 1 / RATE_HZ, "unit_string": "g"})]
            )


def uff(path):
    axis = f"{0:10d}{0:5d}{0:5d}{0:5d} {'NONE':20} {'g':20}"
    function = f"{1:5d}{0:10d}{0:5d}{0:10d} {'NONE':10}{1:10d}{1:4d} {'NONE':10}{1:10d}{1:4d}"
    layout = f"{4:10d}{len(SAMPLES):10d}{1:10d}{0:13.5e}{1 / RATE_HZ:13.5e}{0:13.5e}"
    data = ["".join(f"{value:20.12e}" for value in row) for row in SAMPLES.reshape(-1, 4)]
    path.write_text(
        "\n".join(["    -1", "    58", "x", *["NONE"] * 4, function, layout, *[axis] * 4, *data, "    -1\n"])
    )


def sigmf(path):
    description = {"core:datatype": "cf32_le", "core:sample_rate": RATE_HZ, "core:version": "1.0.0"}
    path.write_text(
        json.dumps({"global": description, "captures": [{"core:sample_start": 0}], "annotations": []})
    )
    (SAMPLES - 2j * SAMPLES).astype("<c8").tofile(path.with_suffix(".sigmf-data"))


def text(header, row, footer="", encoding="utf-8", decimal="."):
    def write(path):
        rows = (
            row.format(i=i, t=t, ms=1000 * t, x=x)
            for i, (t, x) in enumerate(zip(TIMES, SAMPLES, strict=True))
        )
        path.write_bytes((header + "\n".join(rows).replace(".", decimal) + footer).encode(encoding))

    return write


WRITERS = {
    "plain.wav": wav(),
    "big-endian.wav": wav(endian="BIG", subtype="PCM_24"),
    "rf64.wav": wav(format="RF64"),
    "zero-length-header.wav": unfinished_wav(0),
    "short-header.wav": unfinished_wav(200),
    "endless-header.wav": unfinished_wav(2**32 - 1),
    "lossless.FLAC": wav(),
    "wave-without-suffix": wav(format="WAV"),
    "nested.mat": lambda path: savemat(
        path, {"test": {"rig": {"x": SAMPLES, "rate": 25}, "sr": np.uint16(RATE_HZ)}}
    ),
    "timed.mat": lambda path: savemat(
        path, {"t": TIMES, "x": SAMPLES, "geometry": [9, 7.9, 39]}, do_compression=True
    ),
    "v73.mat": matlab_73,
    "grouped.h5": hdf5,
    "arrays.npz": lambda path: np.savez(path, x=SAMPLES, fs=RATE_HZ),
    "fields.npy": lambda path: np.save(path, np.rec.fromarrays([TIMES, SAMPLES], names="time,x")),
    "segments.tdms": tdms,
    "history.uff": uff,
    "iq.sigmf-meta": sigmf,
    "columns.parquet": lambda path: pl.DataFrame({"time": TIMES, "x": SAMPLES}).write_parquet(path),
    "columns.xlsx": lambda path: pl.DataFrame({"time (s)": TIMES, "x": SAMPLES}).write_excel(path),
    "bare.txt": text("", "{t:.6f} {x:.15f}"),
    "aligned.dat": text("# Sample rate: 8 kHz\n#  left   right\n", "  {x:20.15f}  {x:9.4f}  "),
    "one-column-commas.txt": text("Sampling frequency (Hz) = 8000\n", "{x:.15f}", decimal=","),
    "german.csv": text(
        "Messung 1\n\nZeit [ms];Weg [µm]\n", "{ms:.3f};{x:.15f}", "\nEnde der Messung", "cp1252", ","
    ),
    "chinese.csv": text("采样率,8000\n序号,加速度\n", "{i},{x:.15f}", encoding="gbk"),
    "unicode.txt": text("Time\tCh A\n(ms)\t(V)\n\n", "{ms:.3f}\t{x:.15f}", encoding="utf-16"),
    "keysight.csv": text("x-axis,1\nsecond,Volt\n", "{t:+.6E},{x:+.14E}"),
    "lecroy.csv": text(
        "LECROYWR,1234,Waveform\nSegments,1,SegmentSize,600\n"
        "Segment,TrigTime,Since\n#1,01-Jan-2024 10:00:00,0\nTime,Ampl\n",
        "{t},{x}",
    ),
    "yokogawa.csv": text(
        '"Model","DL850"\n"BlockSize",600\n"VUnit","V"\n"HResolution",1.25e-04\n"HOffset",0.0\n', ",{x}"
    ),
    "rigol.csv": text("X,CH1,Start,Increment,\nSequence,Volt,0,1.25e-04,\n", "{i},{x},"),
    "stamped.csv": text("Timestamp,AI0,State\n", "2024-03-01 10:00:0{t:.6f},{x},ok"),
    "labview.lvm": text(
        "LabVIEW Measurement\t\n***End_of_Header***\t\n\nSamples\t600\t\n"
        "Delta_X\t1,25E-4\t\n***End_of_Header***\t\t\nX_Value\tx\tComment\n",
        "\t{x:.15f}",
        decimal=",",
    ),
}


def channels(path, **options):
    return open_recording(path, ImportOptions(**options)).channels


@pytest.mark.parametrize("name", WRITERS)
def test_every_format_gives_the_same_samples_and_rate(tmp_path, name):
    WRITERS[name](tmp_path / name)
    first = channels(tmp_path / name)[0]
    assert (first.frames, first.sample_rate_hz) == (len(SAMPLES), pytest.approx(RATE_HZ))
    assert first.read(0, 10**6) == pytest.approx(SAMPLES, abs=1e-9)
    assert first.read(250, 350) == pytest.approx(SAMPLES[250:350], abs=1e-9)
    assert api.info(tmp_path / name)["kind"] == "recording"


@pytest.mark.parametrize("name", WRITERS)
@settings(max_examples=12)
@given(seed=st.integers(0, 10**6))
def test_a_garbled_or_truncated_file_opens_or_is_named(tmp_path, name, seed):
    rng, path = np.random.default_rng(seed), tmp_path / f"{seed}-{name}"
    WRITERS[name](path)
    content = np.frombuffer(path.read_bytes(), np.uint8).copy()
    places = rng.integers(min(len(content), rng.choice([64, 600, 10**6])), size=rng.integers(6))
    content[places] = rng.integers(256, size=len(places))
    path.write_bytes(content[: rng.choice([len(content), rng.integers(len(content))])])
    for kind in ("recording", None):
        try:
            outcome = api.info(path, kind)["kind"]
        except InputError as error:
            outcome = str(error).partition(":")[0]
        assert outcome in ("recording", "table", str(path))


def test_no_single_damaged_byte_in_a_matlab_structure_crashes_the_reader(tmp_path):
    savemat(tmp_path / "a.mat", {"s": {"x": [1.0, 2.0], "c": np.array(["ab", [3]], object)}, "y": [1j, 2]})
    content, refused = (tmp_path / "a.mat").read_bytes(), 0
    for place in range(128, len(content)):
        for value in (8, 255):
            path = tmp_path / f"{place}-{value}.mat"
            path.write_bytes(content[:place] + bytes([value]) + content[place + 1 :])
            try:
                channels(path)
            except InputError:
                refused += 1
    assert refused > 100


def test_real_instruments_files_give_their_published_figures(shared, navdiag):
    with (shared / "formats/expected.tsv").open() as file:
        for row in csv.DictReader(file, delimiter="\t"):
            found = json.loads(
                navdiag("info", shared / "formats" / row["file"], "--as", "recording", "--json")[1]
            )
            rate_hz = None if row["sample_rate_hz"] == "not in file" else float(row["sample_rate_hz"])
            assert (len(found["channels"]), found["frames"]) == (int(row["channels"]), int(row["frames"])), (
                row["file"]
            )
            assert (found["sample_rate_hz"], found["channels"][0]["rms"]) == pytest.approx(
                (rate_hz, float(row["rms"]))
            )


def test_mp3_pages_join_to_the_whole(tmp_path):
    soundfile.write(tmp_path / "a.mp3", np.random.default_rng(0).normal(0, 0.1, 200_000), 44_100)
    whole, (channel,) = soundfile.read(tmp_path / "a.mp3")[0], channels(tmp_path / "a.mp3")
    for start in (0, 7001, 150_000, 60_000):
        assert channel.read(start, start + 7001) == pytest.approx(whole[start : start + 7001], abs=1e-5)


def test_complex_samples_are_i_and_q(tmp_path):
    np.save(tmp_path / "iq.npy", SAMPLES - 2j * SAMPLES)
    in_phase, quadrature = channels(tmp_path / "iq.npy")
    assert (in_phase.name, quadrature.name, in_phase.sample_rate_hz) == ("I", "Q", None)
    assert quadrature.read(0, 600) == pytest.approx(-2 * SAMPLES)


def test_names_and_units_come_from_the_file_and_a_name_beats_a_number(tmp_path):
    text("t [s],2 [V],1 [m/s²]\n", "{t},{x},1")(tmp_path / "a.csv")
    recording = open_recording(tmp_path / "a.csv", ImportOptions())
    assert [(channel.name, channel.unit) for channel in recording.channels] == [("2", "V"), ("1", "m/s²")]
    assert recording.channel("1").unit == "m/s²"


@pytest.mark.parametrize(
    ("times", "rate_hz", "note"),
    [
        (np.where(TIMES > 0.03, TIMES + 1, TIMES), RATE_HZ, "1 gap"),
        (np.cumsum(np.random.default_rng(0).uniform(0.1, 2, 600)), None, "uneven"),
        (TIMES.round(3), RATE_HZ, ""),
        (TIMES.round(4), RATE_HZ, ""),
        (5000 + 10 * np.arange(600), None, "no stated unit"),
        (1.7e12 + 10 * np.arange(600), 100, ""),
    ],
)
def test_gaps_and_uneven_times_are_reported_and_rounded_ones_are_not(tmp_path, times, rate_hz, note):
    np.savetxt(
        tmp_path / "a.csv", np.column_stack([times, SAMPLES]), "%.15g", ",", header="time,x", comments=""
    )
    found = api.info(tmp_path / "a.csv", "recording")
    assert (found["frames"], found["sample_rate_hz"]) == (600, rate_hz and pytest.approx(rate_hz, rel=1e-3))
    assert note in "".join(found["notes"])
    assert bool(note) == bool(found["notes"])


@pytest.mark.parametrize(("row", "column"), [(2, 0), (2, 1), (5, 1), (400, 0)])
def test_a_stray_word_among_samples_is_named(tmp_path, row, column):
    cells = [["time", "x"], *([f"{t}", f"{x}"] for t, x in zip(TIMES, SAMPLES, strict=True))]
    cells[row - 1][column] = "oops"
    (tmp_path / "a.csv").write_text("\n".join(map(",".join, cells)))
    with pytest.raises(InputError, match=f"row {row}, column '{cells[0][column]}' holds 'oops'"):
        channels(tmp_path / "a.csv")


def test_what_is_past_a_limit_is_refused_before_it_is_read(tmp_path):
    np.save(tmp_path / "wide.npy", np.zeros((1100, 1200), np.int8))
    with h5py.File(tmp_path / "hollow.h5", "w") as file:
        file.create_dataset("x", (1 << 35,), "f8", chunks=True)
    with (tmp_path / "huge.csv").open("wb") as file:
        file.truncate(3 << 30)
    for name, cause in (
        ("wide.npy", "1,100 channels"),
        ("hollow.h5", "far more"),
        ("huge.csv", "past the limit"),
    ):
        with pytest.raises(InputError, match=cause):
            channels(tmp_path / name)


def test_a_pickle_in_a_numpy_file_is_never_loaded(tmp_path):
    np.save(tmp_path / "objects.npy", np.array([{}, 1], object))
    with pytest.raises(InputError, match="Python objects"):
        channels(tmp_path / "objects.npy")
