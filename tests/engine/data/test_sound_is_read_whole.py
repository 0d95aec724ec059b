"""A sound file gives all of its samples, wherever a read starts, and says so if it is cut off."""

import os
import sys

import numpy as np
import pytest
import soundfile

from engine.data.options import ImportOptions
from engine.data.recording import open_recording
from engine.errors import InputError

RATE_HZ = 48_000
NOISE = np.random.default_rng(0).normal(0, 0.1, (200_000, 2))
BURSTS = NOISE * (np.arange(len(NOISE)) % 30_000 < 9000)[:, None]
MP3_PADDING = 4 * 1152


def opened(path):
    return open_recording(path, ImportOptions())


def whole(recording):
    (signal,) = recording.signals
    samples = signal.read(0, signal.frames)
    assert len(samples) == signal.frames
    return samples


def assert_pages_match(recording, expected):
    (signal,) = recording.signals
    last = signal.frames
    starts = [0, 8000, 9500, last - 1, last - 700, last - 9000, 0]
    for start in starts + np.random.default_rng(1).integers(0, last, 20).tolist():
        np.testing.assert_allclose(
            signal.read(start, start + 1000), expected[start : start + 1000], atol=1e-5
        )


@pytest.mark.parametrize(
    ("name", "subtype"),
    [
        ("a.aif", "PCM_16"),
        ("a.aiff", "FLOAT"),
        ("a.w64", "PCM_24"),
        ("a.wav", "MS_ADPCM"),
        ("a.flac", "PCM_16"),
        ("a.mp3", "MPEG_LAYER_III"),
        ("a.ogg", "VORBIS"),
        ("a.ogg", "OPUS"),
    ],
)
@pytest.mark.parametrize("kept_share", [0.6, 0.998])
def test_a_sound_that_is_cut_off_says_so_and_gives_what_is_there(tmp_path, name, subtype, kept_share):
    soundfile.write(
        path := tmp_path / name, NOISE, RATE_HZ, subtype, format="AIFF" if ".aif" in name else None
    )
    content = path.read_bytes()
    (cut := tmp_path / f"cut-{name}").write_bytes(content[: int(kept_share * len(content))])
    assert opened(path).notes == ()
    assert "cut off" in str(opened(cut).notes[0])
    samples = whole(opened(cut))
    assert len(samples) > 0.7 * kept_share * len(NOISE)
    np.testing.assert_allclose(samples, whole(opened(path))[: len(samples)], atol=1e-5)
    assert_pages_match(opened(cut), samples)


@pytest.mark.parametrize(("samples", "lost_bytes"), [(NOISE, 0), (BURSTS, 0), (NOISE, 5000)])
def test_a_flac_file_that_states_no_length_is_counted(tmp_path, samples, lost_bytes):
    soundfile.write(path := tmp_path / "a.flac", samples, RATE_HZ)
    expected, content = soundfile.read(path)[0], bytearray(path.read_bytes())
    content[22:26] = bytes(4)
    path.write_bytes(content[: len(content) - lost_bytes])
    recording = opened(path)
    found = whole(recording)
    assert bool(recording.notes) == bool(lost_bytes) == (len(found) < len(samples))
    assert len(found) > 0.95 * len(samples)
    assert np.array_equal(found, expected[: len(found)])
    assert_pages_match(recording, found)


@pytest.mark.parametrize(("rate_hz", "channels"), [(44_100, 1), (48_000, 2), (16_000, 1)])
@pytest.mark.parametrize("loud_first", [True, False])
def test_an_mp3_without_an_index_is_read_to_its_end(tmp_path, rate_hz, channels, loud_first):
    samples = NOISE[:, :channels] * ((np.arange(len(NOISE)) < 20_000) == loud_first)[:, None]
    soundfile.write(path := tmp_path / "a.mp3", samples, rate_hz)
    content = path.read_bytes()
    path.write_bytes(content[content.index(content[:2], content.index(b"LAME")) :])
    recording = opened(path)
    found = whole(recording)
    assert recording.notes == ()
    assert 0 <= len(found) - len(samples) <= MP3_PADDING
    assert_pages_match(recording, found)


def test_an_mp3_without_an_index_says_where_damage_ends_it(tmp_path):
    soundfile.write(path := tmp_path / "a.mp3", NOISE, RATE_HZ)
    content = path.read_bytes().replace(b"Xing", bytes(4))
    path.write_bytes(content[:20_000] + bytes(5000) + content[25_000:])
    with pytest.raises(InputError, match="damaged"):
        whole(opened(path))
    path.write_bytes(content[:20_000] + np.random.default_rng(0).bytes(50_000) + content[20_000:])
    assert "are not read" in str(opened(path).notes[0])


def test_joined_mp3_files_are_read_to_the_end_and_a_long_tag_is_no_sound(tmp_path):
    soundfile.write(path := tmp_path / "a.mp3", NOISE, RATE_HZ)
    (tmp_path / "joined.mp3").write_bytes(2 * path.read_bytes())
    (tmp_path / "tagged.mp3").write_bytes(path.read_bytes() + b"APETAGEX" + bytes(3000))
    joined, tagged = opened(tmp_path / "joined.mp3"), opened(tmp_path / "tagged.mp3")
    assert len(whole(joined)) == pytest.approx(2 * len(NOISE), abs=2 * MP3_PADDING)
    assert "too short" in str(joined.notes[0])
    assert (len(whole(tagged)), tagged.notes) == (len(NOISE), ())


@pytest.mark.parametrize("subtype", ["VORBIS", "OPUS"])
@pytest.mark.parametrize("samples", [NOISE, BURSTS, BURSTS[:20_000, :1]])
def test_ogg_pages_are_those_of_a_straight_read(tmp_path, subtype, samples):
    soundfile.write(path := tmp_path / "a.ogg", samples, RATE_HZ, subtype)
    assert_pages_match(opened(path), soundfile.read(path, always_2d=True)[0])


def test_joined_ogg_files_say_that_only_the_first_is_read(tmp_path):
    for name in ("a.ogg", "b.ogg"):
        soundfile.write(tmp_path / name, NOISE[:50_000], RATE_HZ)
    (path := tmp_path / "c.ogg").write_bytes(
        (tmp_path / "a.ogg").read_bytes() + (tmp_path / "b.ogg").read_bytes()
    )
    assert "Only the first" in str(opened(path).notes[0])
    assert len(whole(opened(path))) == 50_000


@pytest.mark.skipif(sys.platform != "linux", reason="elsewhere, names are always Unicode")
@pytest.mark.parametrize("suffix", [".wav", ".flac", ".mp3", ".ogg", ".aiff"])
def test_a_name_that_is_not_utf8_opens(tmp_path, suffix):
    soundfile.write(path := tmp_path / f"a{suffix}", NOISE[:5000], RATE_HZ)
    renamed = path.rename(tmp_path / os.fsdecode(b"\xd6\xe1\xb3\xd0 caf\xe9" + suffix.encode()))
    assert len(whole(opened(renamed))) == 5000
