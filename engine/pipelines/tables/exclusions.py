"""Columns that a model should not learn from: the blank, the dates, the identifiers and the target's copies."""

import re
from collections.abc import Sequence
from enum import Enum, auto

import polars as pl

from engine.data.names import match_key
from engine.messages import Message
from engine.pipelines.tables.required_columns import quoted

SURVEYED_ROWS = 50_000  # the first so many are enough to judge a column by
MOST_NAMED = 6  # columns, in one note
FEW_VALUES = 10  # a column with no more distinct values than this identifies nothing
IDENTIFYING_SHARE = 0.5  # of distinct values among the cells, above which a code is taken for an identifier
FEWEST_LABELLED_ROWS = 30  # with fewer, a column may match the target by chance
COPY_CORRELATION = 0.9999  # with a number to predict
FEWEST_ROWS_A_VALUE = 5  # rarer values would each "explain" their own rows' classes
COPY_ERROR_SHARE = 0.002  # of the errors made by always guessing the commonest class
_IDENTIFIER_NAME = r"(.*[ _])?(id|idx|index|no\.?|seq\w*|row|record|ticket)|column 1|unnamed.*|序号|编号"


class Exclusion(Enum):
    """Why a column is no feature."""

    BLANK = auto()
    DATES = auto()
    IDENTIFIER = auto()
    GIVES_AWAY_TARGET = auto()

    @property
    def reason(self) -> Message:
        """Shown beside the column's name."""
        return {
            Exclusion.BLANK: Message("is blank"),
            Exclusion.DATES: Message("holds dates"),
            Exclusion.IDENTIFIER: Message("only identifies the row or the event"),
            Exclusion.GIVES_AWAY_TARGET: Message("gives away the target"),
        }[self]

    def note(self, columns: Sequence[str]) -> Message:
        """The sentence which says that these columns were left out for this reason."""
        names: tuple[str, ...] = quoted(columns[:MOST_NAMED])
        if len(columns) > MOST_NAMED:
            names = (*names, "…")
        match self:
            case Exclusion.BLANK:
                return Message("Left out, as it is blank: {names}.", names=names)
            case Exclusion.DATES:
                return Message("Left out, as it holds dates: {names}.", names=names)
            case Exclusion.IDENTIFIER:
                return Message("Left out, as it only identifies the row or the event: {names}.", names=names)
            case Exclusion.GIVES_AWAY_TARGET:
                return Message("Left out, as it gives away the target: {names}.", names=names)


def find_exclusion(column: pl.Series, target: pl.Series | None, *, kept: bool) -> Exclusion | None:
    """Why `column` should be no feature, or None if it should be one.

    `target` is text for classes and Float64 for a number. A column that the user has `kept` is left out only
    if it cannot be encoded at all.
    """
    if column.count() == 0:
        return Exclusion.BLANK
    if column.dtype.is_temporal():
        return Exclusion.DATES
    if kept:
        return None
    column = column.head(SURVEYED_ROWS)
    values = column.drop_nulls()
    is_code = column.dtype == pl.String or bool((values == values.round()).all())
    if is_code and _is_identifier(values):
        return Exclusion.IDENTIFIER
    if target is not None and _gives_away(column, target.head(SURVEYED_ROWS), is_code=is_code):
        return Exclusion.GIVES_AWAY_TARGET
    return None


def _is_identifier(codes: pl.Series) -> bool:
    """Whether these texts or whole numbers count the rows, or name each row or each run of rows."""
    distinct = codes.n_unique()
    if distinct <= FEW_VALUES:
        return False
    is_text = codes.dtype == pl.String
    if not is_text and distinct == len(codes) and codes.diff().drop_nulls().n_unique() == 1:
        return True
    if not is_text and not re.fullmatch(_IDENTIFIER_NAME, match_key(codes.name)):
        return False
    no_value_returns = codes.rle_id().max() == distinct - 1
    return no_value_returns or distinct > IDENTIFYING_SHARE * len(codes)


def _gives_away(column: pl.Series, target: pl.Series, *, is_code: bool) -> bool:
    """Whether the column is the target in another form: in other units, or with other names for the classes."""
    pairs = pl.DataFrame({"value": column, "target": target}).drop_nulls("target")
    if pairs.height < FEWEST_LABELLED_ROWS or pairs["target"].n_unique() < 2:
        return False
    if target.dtype == pl.Float64:
        correlation = None if column.dtype == pl.String else pairs.select(pl.corr("value", "target")).item()
        return abs(correlation or 0) > COPY_CORRELATION
    if not is_code or pairs["value"].n_unique() > pairs.height / FEWEST_ROWS_A_VALUE:
        return False
    counts = pairs.group_by("value", "target").len()
    right_from_column = counts.group_by("value").agg(pl.col("len").max())["len"].sum()
    right_by_guessing = pairs.group_by("target").len()["len"].to_numpy().max()
    return pairs.height - right_from_column <= COPY_ERROR_SHARE * (pairs.height - right_by_guessing)
