"""Keeps polars from taking a column's name for a pattern.

polars reads `*` and `^…$` as patterns wherever it expects a name, and most methods of a Series look the Series up
by its own name. A frame may hold such a name. So take a user's column from one with `column_of`, and several with
`frame[names]`; never with `pl.col` or `select`.
"""

import polars as pl


def column_of(frame: pl.DataFrame, name: str) -> pl.Series:
    """The frame's column, ready to compute with."""
    return titled(frame[name], name)


def titled(column: pl.Series, title: str) -> pl.Series:
    """The column under a user's title. One that looks like a pattern gets a closing space, and is then none."""
    is_pattern = title == "*" or (title.startswith("^") and title.endswith("$"))
    return column.alias(f"{title} " if is_pattern else title)


def title_of(column: pl.Series) -> str:
    """As the user wrote it. Titles are trimmed when they are read, so a closing space is `titled`'s."""
    return column.name.removesuffix(" ")
