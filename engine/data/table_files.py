"""Which files of a folder are tables."""

from pathlib import Path

from engine.data.outputs import kind_of
from engine.data.provenance import NOTE

TABLE_SUFFIXES = (".csv", ".tsv", ".xlsx", ".parquet", ".log", ".gz", ".xls", ".ods", ".txt")


def tables_in(folder: Path) -> list[Path]:
    """At any depth, in the order of their names."""
    return [path for path in sorted(folder.rglob("*")) if is_table(path)]


def is_table(path: Path) -> bool:
    """What NavDiag itself has written is none."""
    is_hidden = path.name.startswith((".", "~$")) or path.name == NOTE or path.stem.lower() == "readme"
    return (
        path.suffix.lower() in TABLE_SUFFIXES and not is_hidden and path.is_file() and kind_of(path) is None
    )
