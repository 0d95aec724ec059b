"""Texts as whole numbers: a table's labels as the codes of classes, and the values of its categories."""

from collections.abc import Sequence

import numpy as np
import polars as pl

from engine.data.names import match_key

UNLABELLED = -1


def text_codes(texts: pl.Series, known: Sequence[str], *, blank: int, other: int) -> np.ndarray:
    """Each text's index in `known`, in any letter case. `blank` and `other` are the codes of the rest."""
    distinct = texts.drop_nulls().unique()
    if distinct.is_empty():
        return np.full(len(texts), blank)
    indices = {match_key(text): index for index, text in enumerate(known)}
    codes = [indices.get(match_key(text), other) for text in distinct]
    return (
        texts.replace_strict(distinct, codes, default=blank, return_dtype=pl.Int64)
        .fill_null(blank)
        .to_numpy()
    )


def class_codes(labels: pl.Series, classes: Sequence[str], other: int) -> np.ndarray:
    """Each label's index in `classes`: `UNLABELLED` for a blank, and `other` for one that is no class."""
    return text_codes(labels, classes, blank=UNLABELLED, other=other)
