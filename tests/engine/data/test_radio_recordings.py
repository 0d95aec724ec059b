"""SigMF archives and block headers, and raw I/Q."""

import io
import json
import tarfile
from datetime import datetime

import numpy as np
import pytest

from engine.core.settings import Settings
from engine.data.discovery import find_examples
from engine.data.formats.registry import TEXT, format_of
from engine.data.options import ImportOptions
from engine.data.recording import open_recording
from engine.errors import ChoiceNeeded

PAIRS = np.random.default_rng(0).integers(-128, 128, (1000, 2)) / 128
IQ = PAIRS[:, 0] + 1j * PAIRS[:, 1]


def opened(path):
    return open_recording(path, ImportOptions())


def metadata(datatype, rate_hz=1e6, captures=({"sample_start": 0},), **about):
    def in_core(fields):
        return {f"core:{key}": value for key, value in fields.items()}

    about = in_core({"datatype": datatype, "sample_rate": rate_hz, **about})
    return json.dumps({"global": about, "captures": list(map(in_core, captures))}).encode()


@pytest.mark.parametrize(
    ("suffix", "stored"),
    [
        (".cf32", PAIRS.astype("<f4")),
        (".cfile", PAIRS.astype("<f4")),
        (".CS16", (PAIRS * 32_768).astype("<i2")),
        (".cs8", (PAIRS * 128).astype("i1")),
        (".cu8", (PAIRS * 128 + 128).astype("u1")),
    ],
)
@pytest.mark.parametrize("spare", [b"", b"\1"])
def test_raw_iq_is_one_complex_signal_whose_rate_is_asked_for(tmp_path, suffix, stored, spare):
    (path := tmp_path / f"a{suffix}").write_bytes(stored.tobytes() + spare)
    recording = opened(path)
    assert np.array_equal(recording.signals[0].read(7, 2000)[:, 0], IQ[7:])
    assert len(recording.notes) == len(spare)
    with pytest.raises(ChoiceNeeded, match="sample rate is missing"):
        recording.rate_of(recording.channel())


@pytest.mark.parametrize("earlier", [0, 5000])
@pytest.mark.parametrize(("lost_bytes", "frames"), [(0, 500), (8 * 300 + 3, 200)])
def test_block_headers_and_trailers_are_no_samples(tmp_path, earlier, lost_bytes, frames):
    stored = (PAIRS * 32_768).astype(">i2").reshape(500, 4)
    headers = {0: 7, 100: 0, 130: 16, 400: 3}
    blocks = np.split(stored, list(headers)[1:])
    content = b"".join(
        b"\x7f" * size + block.tobytes() for size, block in zip(headers.values(), blocks, strict=True)
    )
    (tmp_path / "a.bin").write_bytes(content[: len(content) - lost_bytes] + b"end")
    captures = [{"sample_start": earlier + start, "header_bytes": size} for start, size in headers.items()]
    captures[0]["datetime"] = "2024-03-01T10:00:00Z"
    (path := tmp_path / "a.sigmf-meta").write_bytes(
        metadata("ci16_be", 1e6, captures, dataset="a.bin", num_channels=2, trailing_bytes=3, offset=earlier)
    )
    (signal,) = opened(path).signals
    assert signal.clock.started_at == datetime(2024, 3, 1, 10)
    for start in (0, 129, 130):
        assert np.array_equal(signal.read(start, 500), IQ.reshape(500, 2)[start:frames])
    assert any("cut off" in str(note) for note in opened(path).notes) == bool(lost_bytes)


def test_each_recording_of_an_archive_keeps_its_own_samples_and_rate(tmp_path):
    members = {
        "port/port.sigmf-data": IQ.astype("<c8").tobytes(),
        "aft/aft.sigmf-meta": metadata("rf32_le", 4e6),
        "port/port.sigmf-meta": metadata("cf32_le"),
        "aft/aft.sigmf-data": PAIRS[:, 0].astype("<f4").tobytes(),
    }
    with tarfile.open(path := tmp_path / "a.sigmf", "w") as archive:
        for name, content in members.items():
            member = tarfile.TarInfo(name)
            member.size = len(content)
            archive.addfile(member, io.BytesIO(content))
    recording = opened(path)
    rates = {channel.name: channel.sample_rate_hz for channel in recording.channels}
    assert rates == {"aft": 4e6, "port I": 1e6, "port Q": 1e6}
    assert np.array_equal(recording.channel("port Q").read(0, 1000), IQ.imag)
    assert ["2 recordings" in str(note) for note in recording.notes] == [True]
    content = path.read_bytes()
    (cut := tmp_path / "cut.sigmf").write_bytes(content[: content.index(members["aft/aft.sigmf-data"]) + 400])
    assert opened(cut).channel("aft").frames == 100
    assert "cut off" in str(opened(cut).notes[-1])


def test_raw_iq_binary_uff_and_gzipped_text_are_found_in_folders(tmp_path):
    found = ["a.cf32", "b.CU8", "c.ufb", "d.csv.gz", "e.1.TXT.GZ"]
    for name in (*found, "backup.tar.gz", "f.gz", "notes.txt.gz"):
        (tmp_path / name).touch()
    assert [example.path.name for example in find_examples([tmp_path], ImportOptions(), Settings())] == found
    (tmp_path / "d.csv.gz").write_bytes(b"\x1f\x8b")
    assert format_of(tmp_path / "d.csv.gz") is TEXT
