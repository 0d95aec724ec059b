"""polars takes `*` and `^…$` for patterns. To a user they are names like any other."""

import numpy as np
import polars as pl
import pytest

from engine import api
from engine.data.options import ImportOptions
from engine.data.table import read_table
from engine.errors import InputError
from engine.figures.tables import column_charts, summary_grid
from engine.progress import Progress

ODD = {"load": "*", "loss": "^a$", "kind": "^($", "when": "^.*$", "host": "^h$", "run": "^r$", "y": "^y$"}
QUICK = {"trees": 4, "steps": 8}


def write(folder, names, suffix):
    """The same table, under whichever names. `a` is what the pattern `^a$` would match."""
    rng, count = np.random.default_rng(0), np.arange(60)
    table = pl.DataFrame(
        {
            "load": rng.normal(size=60) + count % 2,
            "loss": pl.Series(rng.normal(size=60)).scatter(3, None),
            "a": rng.normal(size=60),
            "kind": rng.choice(["up", "Up", "=down"], 60),
            "when": [f"2026-01-01 00:{minute:02}:00" for minute in count],
            "host": np.where(count < 30, "p", "q"),
            "run": count // 6,
            "y": count % 2,
        }
    )
    table.columns = [names.get(name, name) for name in table.columns]
    path = folder / f"{len(names)}{suffix}"
    table.write_csv(path) if suffix == ".csv" else table.write_parquet(path)
    return path


@pytest.mark.parametrize(("task", "suffix"), [("network", ".csv"), ("sortie", ".parquet")])
@pytest.mark.parametrize("grouped", [False, True])
def test_such_names_change_no_result(task, suffix, grouped, tmp_path):
    def results(names):
        path = write(tmp_path, names, suffix)
        roles = {"target": "y", "time": "when", "asset": "host", "group" if grouped else "ignore": "run"}
        choices = {role: names.get(name, name) for role, name in roles.items()}
        model = api.train(task, path, "auto", QUICK, validate=False, **choices)
        learnt = (
            "load",
            "loss",
            "a",
            "kind",
            *(["host"] if task == "sortie" else []),
        )  # a base is learnt from
        assert model.preprocessing.columns == tuple(names.get(name, name) for name in learnt)
        assert api.evaluate(model, path).is_scored
        return api.predict(model, path).table()["prediction"].to_list()

    assert results(ODD) == results({})


@pytest.mark.parametrize("suffix", [".csv", ".parquet"])
def test_they_are_listed_drawn_and_associated_as_they_were_written(suffix, tmp_path):
    path = write(tmp_path, ODD, suffix)
    names = ["*", "^a$", "a", "^($", "^.*$", "^h$", "^r$", "^y$"]
    assert [column["name"] for column in api.info(path)["columns"]] == names
    table = read_table(path, ImportOptions())
    assert [row[0] for row in summary_grid(table, Progress()).rows] == names
    assert all(column_charts(table, name)[0].title.startswith(name) for name in names)
    assert api.associate(path).names == ("*", "^a$", "a", "^r$", "^y$")


def test_a_message_and_an_option_use_the_name_as_it_was_written(tmp_path):
    (path := tmp_path / "log.csv").write_text("^a$,b\n1,x\n2,y\nlost,z\n4,x\n")
    with pytest.raises(InputError, match=r"column '\^a\$' holds 'lost'"):
        api.info(path, "table")
    assert api.info(path, "table", number_columns=("^a$",))["columns"][0]["missing"] == 1


@pytest.mark.parametrize("suffix", [".csv", ".parquet"])
def test_a_recordings_channels_may_have_them(suffix, tmp_path):
    rows = "".join(f"2026-01-01 00:00:00.{tick:03},{tick % 3}%,{tick % 5}\n" for tick in range(99))
    (path := tmp_path / "signal.csv").write_text(f"^t$,^a$,*\n{rows}")
    if suffix == ".parquet":
        read_table(path, ImportOptions()).frame.write_parquet(path := path.with_suffix(suffix))
    assert [channel["name"] for channel in api.info(path, "recording")["channels"]] == ["^a$", "*"]
