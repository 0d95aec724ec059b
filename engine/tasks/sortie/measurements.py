"""How a table's indicators go together: their maximal information coefficients (MIC), and their communities."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Self, cast

import numpy as np
import polars as pl

from engine.data.names import distinct_names
from engine.data.writing import as_frame
from engine.errors import InputError
from engine.messages import Message
from engine.pipelines.tables.required_columns import Need, require_columns
from engine.pipelines.tables.source import TableSource
from engine.progress import Progress

MOST_ROWS = 20_000  # the time that one pair takes grows faster than its rows
MOST_COLUMNS = 5000  # the number of pairs grows with their square
COMMUNITY_ROWS = 1000  # enough to find the communities, while someone waits for their picture
EXPORTED_DECIMALS = 6


@dataclass(frozen=True, eq=False)
class Association:
    names: tuple[str, ...]  # of the indicators
    values: np.ndarray  # (rows, indicators), of the rows that were used
    matrix: np.ndarray  # (indicators, indicators): the MIC of each pair, from 0 to 1
    notes: tuple[str, ...] = ()  # on what was left out

    @classmethod
    def of_table(
        cls,
        source: TableSource,
        search: str,
        progress: Progress,
        only: tuple[str, ...] | None = None,
        most_rows: int = MOST_ROWS,
    ) -> "Association":
        """Of the columns of numbers that are not ignored or, with `only`, of those among the named ones.

        `search` is how MIC's grid is placed: "dynamic" or "swarm". A table longer than `most_rows` is sampled,
        in the same way every time.
        """
        table = source.open()
        ignored = require_columns(table, source.choices.ignore, Need.NAMED)
        if only:
            wanted = require_columns(table, only, Need.MODEL)
        else:
            wanted = tuple(name for name in table.names if name not in ignored)
        names = tuple(name for name in wanted if table.typed(name).dtype == pl.Float64)
        if not 2 <= len(names) <= MOST_COLUMNS:
            reason = Message(
                "This needs 2 to {most:,} columns of numbers, and there are {columns:,}.",
                most=MOST_COLUMNS,
                columns=len(names),
            )
            raise InputError(reason, source.path)
        rows = np.sort(np.random.default_rng(0).permutation(table.height)[:most_rows])
        values = np.column_stack([table.typed(name).gather(rows).to_numpy() for name in names])
        notes = []
        if table.height > most_rows:
            notes.append(
                Message("A random {used:,} of the {rows:,} rows are used.", used=most_rows, rows=table.height)
            )
        if others := [name for name in wanted if name not in names]:
            notes.append(Message("Not numbers, and left out: {names}.", names=others))

        from engine.learners.mic import Search, mic_matrix  # slow to load, so only once the table is accepted

        return cls(names, values, mic_matrix(values, cast(Search, search), progress), tuple(notes))

    def frame(self) -> pl.DataFrame:
        """The matrix as an export, after a first column of the indicators' names."""
        *headings, name_heading = distinct_names([*self.names, "name"])
        columns = dict(zip(headings, self.matrix.round(EXPORTED_DECIMALS), strict=True))
        return as_frame({name_heading: list(self.names), **columns})


@dataclass(frozen=True, eq=False)
class Communities(Association):
    """Groups of indicators that go together more closely than they do with the rest."""

    community_of: np.ndarray = field(kw_only=True)  # for each indicator; 0 is the largest

    @classmethod
    def of(cls, source: TableSource, names: tuple[str, ...], progress: Progress) -> Self:
        """Of the columns with these names."""
        from engine.learners.communities import find_communities

        association = Association.of_table(source, "dynamic", progress, names, COMMUNITY_ROWS)
        community_of = find_communities(association.matrix, progress)
        return cls(association.names, association.values, association.matrix, community_of=community_of)

    @property
    def memberships(self) -> list[np.ndarray]:
        """For each community, the indices of its indicators."""
        return [np.flatnonzero(self.community_of == index) for index in range(self.community_of.max() + 1)]

    def title(self, members: np.ndarray) -> Message:
        """Names a community of several indicators, given by their indices, after its most central one."""
        central = members[self.matrix[np.ix_(members, members)].sum(1).argmax()]
        return Message("{name} and {others} more", name=self.names[central], others=len(members) - 1)

    def groups(self, names: Sequence[str]) -> dict[str, Sequence[str]]:
        """Each community's title and its indicators, spelt as in `names`. Lone ones are listed together."""
        groups: dict[str, Sequence[str]] = {
            self.title(members): [names[index] for index in members.tolist()]
            for members in self.memberships
            if len(members) > 1
        }
        if lone := [names[members.item()] for members in self.memberships if len(members) == 1]:
            groups[Message("On their own")] = lone
        return groups
