import re
from datetime import datetime, timedelta

import numpy as np
import polars as pl
import pytest
import xlsxwriter
from hypothesis import given, settings
from hypothesis import strategies as st

from engine import api
from engine.data.options import ImportOptions
from engine.data.table import Log, read_table
from engine.errors import InputError

CLEAN = pl.DataFrame(
    {
        "time": [datetime(2024, 3, 10, 8) + timedelta(hours=7 * row) for row in range(20)],
        "file": [f"run {row}.wav" for row in range(20)],
        "label": ["normal", "outer race"] * 10,
        "rpm": [1750.25 + row for row in range(20)],
        "start_s": [None if row == 3 else row / 8 for row in range(20)],
    }
)
NUMBER = r"(\d)\.(\d)"


def as_csv(frame=CLEAN, dates="%Y-%m-%d %H:%M:%S", **layout):
    return frame.write_csv(datetime_format=dates, **layout)


def under_header(line):
    return as_csv().replace("\n", f"\n{line}\n", 1)


SPELLINGS = {
    "tabs": as_csv(separator="\t"),
    "semicolons and decimal commas": re.sub(NUMBER, r"\1,\2", as_csv(separator=";")),
    "quoted decimal commas": re.sub(NUMBER, r"\1,\2", as_csv(quote_style="always")),
    "thousands": re.sub(r";1(\d{3}),", r";1.\1,", re.sub(NUMBER, r"\1,\2", as_csv(separator=";"))),
    "windows lines": as_csv(line_terminator="\r\n"),
    "old mac lines": as_csv(line_terminator="\r"),
    "titles": "Pump survey, March\nExported by,A. N. Other,,,\n\n" + as_csv(),
    "separator hint": "sep=;\n" + as_csv(separator=";"),
    "units": under_header(",,,[1/min],s"),
    "empty rows": "\n\n" + as_csv().replace("\n", "\n,,,,\n\n", 4) + ",,,,\n",
    "spaces": as_csv().replace(",", " , "),
    "trailing separators": as_csv().replace("\n", ",\n"),
    "NA": as_csv(null_value="NA"),
    "letter case": as_csv().replace("label", "Label ").replace("run 4.wav,normal", "run 4.wav, NORMAL"),
    "joined files": as_csv(CLEAN[:9]) + as_csv(CLEAN[9:]),
    "totals": as_csv() + "Total,,,35195,23\n",
    **{
        dates: as_csv(dates=dates, quote_style="non_numeric")
        for dates in (
            "%Y-%m-%dT%H:%M:%SZ", "%Y-%m-%dT%H:%M:%S+00:00", "%Y/%-m/%-d %-H:%M", "%d.%m.%Y %H:%M", "%d/%m/%y %H:%M",
            "%-m/%-d/%Y %-I:%M %p", "%d-%b-%Y %H:%M:%S", "%b %-d, %Y %H:%M", "%Y年%-m月%-d日 %H:%M",
        )
    },
}  # fmt: skip


def assert_reads_as(path, expected=CLEAN):
    frame = read_table(path, ImportOptions()).frame
    assert [name.lower() for name in frame.columns] == expected.columns
    assert frame.rows() == expected.rows()
    listed = [(e.file, e.label, e.context.rpm, e.start_s) for e in api.examples("bearing", path)]
    assert listed == expected.drop("time").rows()


@pytest.mark.parametrize("spelling", SPELLINGS)
def test_a_table_and_a_manifest_read_alike_however_they_are_saved(tmp_path, spelling):
    (tmp_path / "a.csv").write_bytes(SPELLINGS[spelling].encode())
    assert_reads_as(tmp_path / "a.csv")


@pytest.mark.parametrize(
    ("encoding", "labels"),
    [
        *(
            (encoding, ("正常", "外圈故障"))
            for encoding in ("utf-8", "utf-8-sig", "utf-16", "utf-16-be", "gbk")
        ),
        ("gbk", ("normal", "内圈")),
        ("cp1252", ("régulier", "Außenring")),
        ("gbk", ("正常", "內圈故障")),
        ("utf-8", ("normal", "✅")),
        ("cp1252", ("normal", "défaut")),
        ("cp1252", ("normal", "Büro")),
        ("cp1252", ("normal", "90 °C")),
    ],
)
def test_encodings(tmp_path, encoding, labels):
    frame = CLEAN.with_columns(label=pl.Series(labels * 10))
    (tmp_path / "a.csv").write_bytes(as_csv(frame).encode(encoding))
    assert_reads_as(tmp_path / "a.csv", frame)


@pytest.mark.parametrize("encoding", ["utf-8", "gbk", "utf-16"])
def test_the_encoding_is_found_when_it_first_shows_far_down(tmp_path, encoding):
    (tmp_path / "a.csv").write_bytes(("x,fault\n" + "1,normal\n" * 99_999 + "2,端口故障\n").encode(encoding))
    assert read_table(tmp_path / "a.csv", ImportOptions()).frame["fault"][-1] == "端口故障"


def test_workbooks_and_parquet(tmp_path):
    CLEAN.write_parquet(tmp_path / "a.parquet")
    with xlsxwriter.Workbook(tmp_path / "a.xlsx") as book:
        book.add_worksheet("Cover")
        book.add_worksheet("Data").write(0, 0, "Pump survey")
        CLEAN.write_excel(book, "Data", position="A3")
    assert_reads_as(tmp_path / "a.parquet")
    assert_reads_as(tmp_path / "a.xlsx")


@pytest.mark.parametrize("row", [2, 12, 3001])
def test_a_stray_word_is_named_by_row_and_column_and_can_be_blanked(tmp_path, row):
    lines = ["name,load", *(f"pump,{index}" for index in range(3000))]
    lines[row - 1] = "pump,broken"
    (tmp_path / "a.csv").write_text("\n".join(lines))
    with pytest.raises(InputError, match=f"row {row}, column 'load' holds 'broken'"):
        read_table(tmp_path / "a.csv", ImportOptions())
    assert (
        read_table(tmp_path / "a.csv", ImportOptions(number_columns=("Load",))).frame["load"].null_count()
        == 1
    )


@pytest.mark.parametrize(
    ("content", "cause", "choice", "value"),
    [
        (
            "day,x\n01/02/2024,1\n01/03/2024,2\n",
            "date .* is ambiguous",
            {"date_order": "day-first"},
            datetime(2024, 2, 1),
        ),
        ('x,y\n"1,234",1\n"12,000",2\n', "'12,000' is ambiguous", {"decimal": "point"}, 1234),
        ("x;y\n1.234;1\n2.500;2\n", "'2.500' is ambiguous", {"decimal": "comma"}, 1234),
    ],
)
def test_what_is_ambiguous_is_asked(tmp_path, content, cause, choice, value):
    (tmp_path / "a.csv").write_text(content)
    with pytest.raises(InputError, match=cause):
        read_table(tmp_path / "a.csv", ImportOptions())
    assert read_table(tmp_path / "a.csv", ImportOptions(**choice)).frame.item(0, 0) == value


def test_a_row_with_too_many_cells_is_named(tmp_path):
    (tmp_path / "a.csv").write_text("a,b\n" + "1,x\n" * 2000 + "1,x,y\n")
    with pytest.raises(InputError, match="Row 2002 has more cells"):
        read_table(tmp_path / "a.csv", ImportOptions())


@pytest.mark.parametrize("suffix", ["csv", "xlsx", "parquet"])
@settings(max_examples=40)
@given(seed=st.integers(0, 10**6))
def test_a_garbled_table_opens_or_is_named(tmp_path, suffix, seed):
    rng, path = np.random.default_rng(seed), tmp_path / f"a.{suffix}"
    getattr(CLEAN, f"write_{suffix.replace('xlsx', 'excel')}")(path)
    content = np.frombuffer(path.read_bytes(), np.uint8).copy()
    content[rng.integers(len(content), size=4)] = rng.choice([*b'",;\n\0 -', rng.integers(256)], 4)
    path.write_bytes(content[: rng.choice([len(content), rng.integers(len(content))])])
    for read in (lambda: api.info(path, "table"), lambda: api.examples("bearing", path)):
        try:
            assert read()
        except InputError as error:
            assert str(error).startswith(str(path))  # noqa: PT017


def test_a_log_knows_each_rows_origin_and_a_flaw_stops_only_its_own_column(tmp_path):
    (tmp_path / "a.csv").write_text("Survey\npump;load;rpm\na;1,5;900\n\nb;2,5;lost\nc;3,5;950\nTotal;7,5;\n")
    log = Log(tmp_path / "a.csv", ImportOptions())
    assert (log.names, log.origins.to_list()) == (["pump", "load", "rpm"], [3, 5, 6])
    assert (log.understood.separator, log.understood.header_row, log.decimal_mark) == ("semicolon", 2, ",")
    assert log.notes == ("Row 7 ('Total') closes the table and is left out.",)
    assert log.typed("load").to_list() == [1.5, 2.5, 3.5]
    assert log.frame["rpm"].to_list() == log.raw["rpm"].to_list() == ["900", "lost", "950"]
    with pytest.raises(InputError, match="row 5, column 'rpm' holds 'lost'"):
        log.typed("rpm")


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        ("file,label\na.wav,x\n,y\n", "Row 3: The file cell is empty"),
        ("file,start_s,start s\na.wav,1,2\n", "Two columns stand for 'start_s'"),
    ],
)
def test_a_manifests_flaw_is_named(tmp_path, content, cause):
    (tmp_path / "a.csv").write_text(content)
    with pytest.raises(InputError, match=cause):
        api.examples("bearing", tmp_path / "a.csv")
