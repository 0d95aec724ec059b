"""UFF files in other units of time, padded, cut off, or under another suffix."""

from datetime import datetime

import numpy as np
import pytest
import pyuff

from engine.data.formats.registry import TEXT, format_of
from engine.data.options import ImportOptions
from engine.data.recording import open_recording
from engine.errors import ChoiceNeeded

SAMPLES = np.sin(np.arange(601) / 3)


def opened(path):
    return open_recording(path, ImportOptions())


def history(name="x", *, unit="s", label="Time", step=5e-4, date="NONE", binary=False, double=False):
    def axis(quantity, label, unit):
        return f"{quantity:10}{0:5}{0:5}{0:5} {label:20} {unit:20}"

    body = SAMPLES.astype(">f8" if double else ">f4").tobytes()
    lines = [
        "    -1",
        f"    58b{2:6}{2:6}{11:12}{len(body):12}" if binary else "    58",
        *(name, "NONE", date, "NONE", "NONE"),
        f"{1:5}{0:10}{0:5}{0:10} {'NONE':10}{1:10}{1:4} {'NONE':10}{1:10}{1:4}",
        f"{4 if double else 2:10}{len(SAMPLES):10}{1:10}{0:13.5e}{step:13.5e}{0:13.5e}",
        axis(17, label, unit),
        axis(12, "Accel", "m/s²"),
        *[axis(0, "NONE", "NONE")] * 2,
    ]
    if not binary:
        cells = [f"{value:20.12e}" if double else f"{value:13.5e}" for value in SAMPLES]
        count = 4 if double else 6
        lines += ["".join(cells[at : at + count]) for at in range(0, len(cells), count)]
    return "\n".join([*lines, ""]).encode("cp1252") + (body if binary else b"") + b"    -1\n"


@pytest.mark.parametrize(
    ("unit", "label", "step"),
    [("ms", "Time", 0.5), ("µs", "Time", 500), ("NONE", "Time (msec)", 0.5), ("NONE", "NONE", 5e-4)],
)
def test_the_axis_is_read_in_its_own_unit(tmp_path, unit, label, step):
    (path := tmp_path / "a.uff").write_bytes(history(unit=unit, label=label, step=step))
    assert opened(path).channel().sample_rate_hz == pytest.approx(2000)
    assert opened(path).channel().unit == "m/s²"


def test_an_axis_that_is_no_time_gives_no_rate(tmp_path):
    (path := tmp_path / "a.uff").write_bytes(history(unit="rev"))
    with pytest.raises(ChoiceNeeded, match="'rev', which is no unit of time"):
        opened(path).rate_of(opened(path).channel())


@pytest.mark.parametrize("double", [False, True])
@pytest.mark.parametrize(
    ("width", "ending", "tail"), [(8, b"\n", b""), (80, b"\r\n", b"\x1a"), (132, b"\r", bytes(99))]
)
def test_padding_changes_nothing(tmp_path, double, width, ending, tail):
    lines = (history("a", double=double) + history("b", double=double)).splitlines()
    (path := tmp_path / "a.unv").write_bytes(ending.join(line.ljust(width) for line in lines) + tail)
    assert opened(path).notes == ()
    assert opened(path).signals[0].read(0, 999) == pytest.approx(np.column_stack([SAMPLES] * 2), abs=1e-5)


@pytest.mark.parametrize("binary", [False, True])
@pytest.mark.parametrize("lost_bytes", [10, 1001, 1500])
def test_a_history_that_is_cut_off_is_named_and_keeps_its_whole_samples(tmp_path, binary, lost_bytes):
    content = history("drive end", binary=binary) + history("fan end", binary=binary)
    (path := tmp_path / "a.uff").write_bytes(content[:-lost_bytes])
    channel = opened(path).channel("fan end")
    assert "'fan end' is cut off" in str(opened(path).notes[0])
    assert channel.read(0, channel.frames) == pytest.approx(SAMPLES[: channel.frames], abs=1e-5)


def test_a_cut_in_a_header_is_noted(tmp_path):
    (path := tmp_path / "a.uff").write_bytes(history() + history()[:60])
    assert "ends inside a data set" in str(opened(path).notes[0])


@pytest.mark.parametrize(
    ("name", "binary"), [("a.ufb", True), ("a.dat", True), ("a.txt", False), ("a", False)]
)
def test_a_uff_file_is_known_under_any_suffix(tmp_path, name, binary):
    (path := tmp_path / name).write_bytes(history(binary=binary, double=True))
    assert opened(path).channel().read(0, 601) == pytest.approx(SAMPLES)


def test_a_column_of_numbers_that_begins_like_one_is_text(tmp_path):
    (path := tmp_path / "a.txt").write_text("    -1\n    58\n" + "    12\n" * 99)
    assert format_of(path) is TEXT


@pytest.mark.parametrize(
    ("date", "start"),
    [
        ("18-Apr-16 13:49:58", datetime(2016, 4, 18, 13, 49, 58)),
        ("1-DEC-98  9:05:00", datetime(1998, 12, 1, 9, 5)),
        ("2024-03-01 10:00:00", datetime(2024, 3, 1, 10)),
        ("run 7", None),
    ],
)
def test_the_header_states_the_start(tmp_path, date, start):
    (path := tmp_path / "a.uff").write_bytes(history(date=date))
    assert opened(path).signals[0].clock.started_at == start


@pytest.mark.parametrize("binary", [0, 1])
@pytest.mark.parametrize("is_even", [0, 1])
@pytest.mark.parametrize("values", [SAMPLES, SAMPLES * (1 - 2j)])
def test_what_another_program_writes_is_read(tmp_path, binary, is_even, values):
    nodes = dict.fromkeys(("rsp_node", "rsp_dir", "ref_node", "ref_dir", "orddenom_spec_data_type"), 1)
    function = {"type": 58, "func_type": 1, "binary": binary, "abscissa_spacing": is_even, **nodes}
    pyuff.UFF(str(path := tmp_path / "a.uff")).write_sets(
        {**function, "data": values, "x": np.arange(601) / 2000}
    )
    (signal,) = opened(path).signals
    assert signal.clock.sample_rate_hz == pytest.approx(2000)
    assert signal.read(0, 999)[:, 0] == pytest.approx(values, abs=1e-5)
