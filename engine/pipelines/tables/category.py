"""The features of a column of text."""

import numpy as np
import polars as pl

from engine.core.parts import part
from engine.data.names import match_key
from engine.messages import Message
from engine.pipelines.tables.codes import text_codes

MOST_VALUES = 5000  # that a model remembers; rarer ones count as unseen


@part("table.category", 2)
class Category:
    """The commonest values get a feature each (one-hot). With more than that, a value's count and rank are added."""

    values: tuple[str, ...]  # the commonest first
    counts: np.ndarray  # of each value, in training
    # Version 1 did not store the rest, so their defaults must never change.
    one_hot_limit: int = 16  # how many values get a feature of their own
    unseen_rank: float = 0.5  # of a blank or unseen value, among ranks from 0 to 1

    @classmethod
    def fit(cls, column: pl.Series) -> "Category":
        tally = column.drop_nulls().alias("value").value_counts()
        commonest = tally.sort(["count", "value"], descending=[True, False]).head(MOST_VALUES)
        return cls(tuple(commonest["value"]), commonest["count"].to_numpy())

    @property
    def commonest(self) -> str | None:
        """None if the column was blank throughout training."""
        return self.values[0] if self.values else None

    def codes(self, column: pl.Series) -> np.ndarray:
        """Each cell's index in `values`. A blank or unseen one comes after them all."""
        return text_codes(column, self.values, blank=len(self.values), other=len(self.values))

    def is_unseen(self, column: pl.Series) -> np.ndarray:
        """For each cell, whether it holds a value that training did not."""
        known = {match_key(value) for value in self.values}
        unseen = [text for text in column.drop_nulls().unique() if match_key(text) not in known]
        return column.is_in(unseen).fill_null(False).to_numpy() if unseen else np.zeros(len(column), bool)

    def features_by_code(self) -> np.ndarray:
        """(values + 1, features), to be indexed by `codes`."""
        count = len(self.values)
        features = [np.eye(count + 1, min(self.one_hot_limit, count))]
        if count > self.one_hot_limit:
            # Sorting by length first puts "rack 9" next to "rack 10", and such are often neighbours in fact too.
            in_order = sorted(range(count), key=lambda code: (len(self.values[code]), self.values[code]))
            log_counts = np.log(np.append(self.counts, 1))
            ranks = np.append(np.argsort(in_order) / count, self.unseen_rank)
            features += [log_counts[:, None], ranks[:, None]]
        return np.hstack(features, dtype=np.float32)

    def feature_names(self, column: str) -> list[str]:
        """For each of the features, given the name of the column."""
        names: list[str] = [
            Message("{column}: {value}", column=column, value=value)
            for value in self.values[: self.one_hot_limit]
        ]
        if len(self.values) > self.one_hot_limit:
            names += [Message("{column}: count", column=column), Message("{column}: rank", column=column)]
        return names
