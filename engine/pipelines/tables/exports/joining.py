"""Several files as one log: those of one day after another, those of each device, or both."""

from collections.abc import Sequence
from itertools import combinations
from pathlib import Path

import numpy as np
import polars as pl

from engine.data import limits
from engine.data.literal_names import column_of
from engine.data.names import distinct_names, match_key
from engine.data.table import Log
from engine.errors import InputError
from engine.messages import Message, printable
from engine.pipelines.recordings.trends import name_before_date
from engine.pipelines.tables.choices import TableChoices
from engine.pipelines.tables.exports.origins import AssembledLog, Origins
from engine.pipelines.tables.ordering import written_seconds
from engine.pipelines.tables.suggestions import is_named_as_time, time_and_asset

DEVICE = "device"  # the column that is made of the files' names. Models match it, so it is never translated.
MOST_NAMED = 5  # files, in a note


def joined(path: Path, tables: Sequence[Log], given: TableChoices) -> Log:
    """One below the other, with a blank wherever a file lacks a column. `path` is what the whole is known by."""
    logs = [table for table in tables if _has_numbers(table)] or tables
    log, time = _stacked_with_times(path, logs, given)
    if time and (untimed := _files_without(log, time)):
        logs = [each for index, each in enumerate(logs) if index not in untimed]
        log, time = _stacked_with_times(path, logs, given)
    notes = [*dict.fromkeys(note for each in logs for note in each.notes)]
    if left_out := [printable(table.path.name) for table in tables if table not in logs]:
        names = [*left_out[:MOST_NAMED], *(["…"] if len(left_out) > MOST_NAMED else [])]
        notes.append(Message("Left out, as it has no times or no numbers: {names}.", names=names))
    columns = {name: log.raw[name] for name in log.names}
    if time and not time_and_asset(log, given)[1] and (devices := _devices_of_files(log, logs, time)):
        name = distinct_names([*columns, DEVICE])[-1]
        columns = {name: pl.Series(devices).gather(log.made_from.files), **columns}
        notes.append(Message("The files cover the same time, so each name is taken for a device."))
    return AssembledLog.like(log, columns, log.made_from, tuple(notes))


def without_repeats(table: Log, given: TableChoices) -> Log:
    """Rows of several files with one time and device become one: exports overlap, or each holds some counters."""
    origins, (time, asset) = Origins.of(table), time_and_asset(table, given)
    if not time:
        return table
    keys = pl.DataFrame({"file": origins.files, "time": written_seconds(table, time)})
    keys = keys.with_columns(device=table.text(asset) if asset else None).with_row_index("position")
    keys = keys.with_columns(repeat=pl.int_range(pl.len()).over("file", "time", "device"))
    firsts = keys.select(pl.col("position").first().over("time", "device", "repeat"))["position"]
    if firsts.n_unique() == table.height:
        return table
    by_position = pl.DataFrame({str(index): column for index, column in enumerate(table.raw)})
    merged = by_position.group_by(firsts, maintain_order=True).agg(pl.all().drop_nulls().first())
    kept = merged["position"].to_numpy()
    columns = {name: merged[str(index)] for index, name in enumerate(table.names)}
    return AssembledLog.like(table, columns, origins.gathered(kept, kept), table.notes)


def _has_numbers(table: Log) -> bool:
    return pl.Float64 in table.raw.dtypes or any(table.type_of(name) == "number" for name in table.names)


def _stacked_with_times(path: Path, tables: Sequence[Log], given: TableChoices) -> tuple[AssembledLog, str]:
    """With the name of its time column, if it has one.

    The cells are typed together if they can be, since one day's dates alone may not show which number is the month.
    """
    try:
        log = _stacked(path, tables, typed_apart=len({table.decimal_mark for table in tables}) > 1)
        return log, time_and_asset(log, given)[0]
    except InputError:
        log = _stacked(path, tables, typed_apart=True)
        return log, time_and_asset(log, given)[0]


def _stacked(path: Path, tables: Sequence[Log], *, typed_apart: bool) -> AssembledLog:
    by_key: dict[str, dict[int, str]] = {}  # each column's name in each table that has it
    for index, table in enumerate(tables):
        time_names = [name for name in table.names if is_named_as_time(name)]
        for name in table.names:
            by_key.setdefault("" if time_names == [name] else match_key(name), {})[index] = name
    heights = [table.height for table in tables]
    limits.COLUMNS.enforce(len(by_key), path)
    limits.CELLS.enforce(len(by_key) * sum(heights), path)
    titles = distinct_names([next(iter(names.values())) for names in by_key.values()])
    columns = {
        title: _one_column(tables, names, typed_apart=typed_apart)
        for title, names in zip(titles, by_key.values(), strict=True)
    }
    rows = np.concatenate([np.arange(1, height + 1) for height in heights])
    origins = Origins(
        tuple(table.path for table in tables), np.repeat(range(len(tables)), heights), rows, rows
    )
    log = AssembledLog.like(tables[0], columns, origins, ())
    log.path = path
    return log


def _one_column(tables: Sequence[Log], names: dict[int, str], *, typed_apart: bool) -> pl.Series:
    """`names` has its name in each of the tables that has it, by their index."""
    pieces = {index: column_of(tables[index].raw, name) for index, name in names.items()}
    if typed_apart or len({piece.dtype for piece in pieces.values()}) > 1:
        # Cells that name their unit stay as they are, so that all come to be in the same one.
        pieces |= {
            index: tables[index].typed(name) if is_named_as_time(name) else tables[index].column(name)
            for index, name in names.items()
            if not tables[index].units(name)
        }
    types = {piece.dtype for piece in pieces.values() if piece.count()} or {pl.Float64()}
    dtype = types.pop() if len(types) == 1 else pl.String()
    return pl.concat(
        pieces[index].cast(dtype).alias("")
        if index in pieces
        else pl.repeat(None, table.height, dtype=dtype, eager=True).alias("")
        for index, table in enumerate(tables)
    )


def _files_without(log: AssembledLog, time: str) -> set[int]:
    files = log.made_from.files
    return set(range(len(log.made_from.paths))) - set(
        np.unique(files[log.typed(time).is_not_null()]).tolist()
    )


def _devices_of_files(log: AssembledLog, tables: Sequence[Log], time: str) -> list[str] | None:
    """A name for each file's device, if some files run side by side. Else they are all of one device."""
    first_rows = np.cumsum([0, *(table.height for table in tables[:-1])])
    by_file = np.split(written_seconds(log, time), first_rows[1:])
    spans_s = [(seconds.min(), seconds.max()) for seconds in by_file]
    counters = [{match_key(name) for name in table.names if not is_named_as_time(name)} for table in tables]

    def run_side_by_side(one: int, other: int) -> bool:
        starts, ends = zip(spans_s[one], spans_s[other], strict=True)
        shorter_s = min(ends[0] - starts[0], ends[1] - starts[1])
        shared = sorted(counters[one] & counters[other])
        return min(ends) - max(starts) > shorter_s / 2 and bool(shared) and not agree(one, other, shared)

    def agree(one: int, other: int, shared: list[str]) -> bool:
        """Whether they hold the same values at the times that they share, as a repeated export does."""
        _, *rows = np.intersect1d(by_file[one], by_file[other], return_indices=True)
        if not len(rows[0]):
            return False
        columns = (log.text(name) for name in filter(None, map(log.find, shared)))
        return all(
            column[first_rows[one] + rows[0]].equals(column[first_rows[other] + rows[1]])
            for column in columns
        )

    pairs = [pair for pair in combinations(range(len(tables)), 2) if run_side_by_side(*pair)]
    if not pairs:
        return None
    paths = [table.path for table in tables]
    stems = [_without_suffixes(name_before_date(path)) or path.parent.name for path in paths]
    folders = [path.parent.name for path in paths]
    both = [f"{folder} {stem}" for folder, stem in zip(folders, stems, strict=True)]
    for names in (stems, folders, both):
        if all(names[one] != names[other] for one, other in pairs):
            return [printable(name) for name in names]
    # Some files of one name overlap, as when an export is repeated.
    return [printable(stem) for stem in stems] if len(set(stems)) > 1 else None


def _without_suffixes(stem: str) -> str:
    """Of a packed file, such as leaf7.csv.gz."""
    return stem.removesuffix(".csv").removesuffix(".tsv").removesuffix(".log").removesuffix(".txt")
