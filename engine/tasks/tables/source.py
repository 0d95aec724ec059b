"""A table as the user gave it: the file, how to read it, and what its columns are for."""

from dataclasses import dataclass, field
from pathlib import Path

import polars as pl

from engine.data.options import ImportOptions
from engine.data.provenance import is_simulated
from engine.data.table import Columns, open_columns
from engine.errors import InputError
from engine.settings import Settings, setting


class TableChoices(Settings):
    """What is not given is suggested from the names. An empty name means "none"."""

    target: str | None = setting(
        None, "Target", "The column to predict. A blank cell marks an unlabelled row."
    )
    group: str | None = setting(None, "Group", "Rows with one value here stay together in validation.")
    time: str | None = setting(None, "Time", "When each row was logged.")
    asset: str | None = setting(None, "Device", "In a log that interleaves several.")
    ignore: tuple[str, ...] = setting((), "Ignored", "Columns that are no features.")
    keep: tuple[str, ...] = setting(
        (), "Kept", "Features, although they seem to identify a row or give away the target."
    )


@dataclass(frozen=True)
class TableSource:
    path: Path
    options: ImportOptions = field(default_factory=ImportOptions)
    choices: TableChoices = field(default_factory=TableChoices)
    label: str | None = None  # for every row that has none
    labels: tuple[tuple[int, str | None], ...] = ()  # by position, in place of the file's

    @property
    def simulated(self) -> bool:
        return is_simulated(self.path)

    def open(self) -> Columns:
        if self.path.is_dir():
            raise InputError(f"{self.path}: this is a folder, and this task needs one table.")
        return open_columns(self.path, self.options)

    def row_labels(self, table: Columns, target: str | None) -> pl.Series:
        labels = table.text(target) if target else pl.repeat(None, table.height, dtype=pl.String, eager=True)
        if edits := [(row, label) for row, label in self.labels if row < table.height]:
            labels = labels.clone().scatter(
                [row for row, _ in edits], pl.Series([label for _, label in edits], dtype=pl.String)
            )
        return labels.fill_null(self.label) if self.label else labels


def require(table: Columns, names: list[str], purpose: str) -> list[str]:
    """The table's own spelling of each name."""
    if missing := [name for name in names if not table.find(name)]:
        listed = ", ".join(f"'{name}'" for name in missing[:8]) + f" and {len(missing) - 8} more" * (
            len(missing) > 8
        )
        raise InputError(f"{table.path}: there is no column {listed}, {purpose}.")
    return [str(table.find(name)) for name in names]
