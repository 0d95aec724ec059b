"""Where each row of a log came from, if the log was put together from other rows."""

from dataclasses import dataclass, replace
from pathlib import Path

import numpy as np
import polars as pl

from engine.data.columns import Body
from engine.data.options import ImportOptions
from engine.data.sheet import ROW
from engine.data.table import Log


@dataclass(frozen=True, eq=False)
class Origins:
    """Each array has an entry for each row of the log. A file's rows are counted from 1, below its header."""

    paths: tuple[Path, ...]
    files: np.ndarray  # an index into `paths`
    first_rows: np.ndarray
    last_rows: np.ndarray  # the same, unless the row was gathered from several

    @classmethod
    def of(cls, table: Log) -> "Origins":
        if isinstance(table, AssembledLog):
            return table.made_from
        rows = np.arange(1, table.height + 1)
        return cls((table.path,), np.zeros(table.height, int), rows, rows)

    def gathered(self, firsts: np.ndarray, lasts: np.ndarray) -> "Origins":
        """Of rows that are each made of several of these, given the position of the first and of the last."""
        files = self.files[firsts]
        last_rows = self.last_rows[np.where(self.files[lasts] == files, lasts, firsts)]
        return replace(self, files=files, first_rows=self.first_rows[firsts], last_rows=last_rows)


class AssembledLog(Log):
    made_from: Origins

    @classmethod
    def like(
        cls, model: Log, columns: dict[str, pl.Series], made_from: Origins, notes: tuple[str, ...]
    ) -> "AssembledLog":
        """Of these untyped `columns`, which are read as the `model`'s are."""
        frame = pl.DataFrame({ROW: made_from.first_rows.astype(np.uint32), **columns})
        body = Body(frame, model.decimal_mark, ImportOptions(), notes, zoned_columns=model.body.zoned_columns)
        log = cls(model.path, model.options, body=body)
        log.made_from = made_from
        return log
