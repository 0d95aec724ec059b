"""How a table's indicators go together: their MIC matrix, its communities, and pictures of both."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import cast

import numpy as np
import polars as pl

from engine.data.columns import distinct_names
from engine.data.writing import as_frame
from engine.errors import InputError
from engine.figures.types import Axis, Chart, Figure, HeatMap, Series
from engine.pipelines.tables.source import TableSource, require
from engine.progress import Progress

MOST_ROWS, MOST_COLUMNS = 20_000, 5000
PICTURED_ROWS = 1000


@dataclass(frozen=True, eq=False)
class Association:
    names: tuple[str, ...]
    values: np.ndarray  # (rows, names)
    matrix: np.ndarray
    notes: tuple[str, ...] = ()

    @classmethod
    def of_table(
        cls,
        source: TableSource,
        search: str,
        progress: Progress,
        only: tuple[str, ...] | None = None,
        most_rows: int = MOST_ROWS,
    ) -> "Association":
        table = source.open()
        ignored = require(table, [*source.choices.ignore], "which was named")
        wanted = (
            require(table, [*only], "which the model needs")
            if only
            else [name for name in table.names if name not in ignored]
        )
        names = [name for name in wanted if table.typed(name).dtype == pl.Float64]
        if not 2 <= len(names) <= MOST_COLUMNS:
            raise InputError(
                f"{source.path}: this needs 2 to {MOST_COLUMNS:,} columns of numbers, and there are {len(names):,}."
            )
        rows = np.sort(np.random.default_rng(0).permutation(table.height)[:most_rows])
        values = np.column_stack([table.typed(name).gather(rows).to_numpy() for name in names])
        notes = [f"A random {most_rows:,} of the {table.height:,} rows are used."] * (
            table.height > most_rows
        )
        if others := [name for name in wanted if name not in names]:
            notes.append(f"Not numbers, and left out: {', '.join(others)}.")
        from engine.learners.mic import Search, mic_matrix

        return cls(tuple(names), values, mic_matrix(values, cast(Search, search), progress), tuple(notes))

    def frame(self) -> pl.DataFrame:
        titles = distinct_names([*self.names, "name"])
        return as_frame(
            {titles[-1]: list(self.names), **dict(zip(titles, self.matrix.round(6), strict=False))}
        )


@dataclass(frozen=True, eq=False)
class Communities(Association):
    members: np.ndarray = field(kw_only=True)  # each indicator's community

    @classmethod
    def of(cls, source: TableSource, names: tuple[str, ...], progress: Progress) -> "Communities":
        from engine.learners.communities import find_communities

        found = Association.of_table(source, "dynamic", progress, names, PICTURED_ROWS)
        return cls(found.names, found.values, found.matrix, members=find_communities(found.matrix, progress))

    def figures(self) -> tuple[Figure, ...]:
        return self.heat_map(), self.graph(), self.scatter(0, len(self.names) - 2)

    def groups(self, names: Sequence[str]) -> dict[str, Sequence[str]]:
        """Each community's title and its indicators, spelt as in `names`. Lone ones are listed together."""
        groups: dict[str, Sequence[str]] = {}
        for community in range(self.members.max() + 1):
            own = np.flatnonzero(self.members == community)
            title = self._title(own) if len(own) > 1 else "On their own"
            groups[title] = [*groups.get(title, ()), *(names[index] for index in own.tolist())]
        return groups

    def _title(self, own: np.ndarray) -> str:
        """By its most central indicator."""
        return self.names[
            own[self.matrix[np.ix_(own, own)].sum(1).argmax()]
        ] + f" and {len(own) - 1} more" * (len(own) > 1)

    def heat_map(self) -> HeatMap:
        order = np.argsort(self.members, kind="stable")
        names = tuple(self.names[index] for index in order)
        axes = (
            Axis("The same indicators, by community", ticks=("",) * len(names)),
            Axis("", ticks=names[::-1]),
            Axis("MIC", limits=(0, 1)),
        )
        return HeatMap("MIC: click a cell", *axes, self.matrix[np.ix_(order[::-1], order)])

    def scatter(self, x: float, y: float) -> Chart:
        """Of the pair at a point of the heat map."""
        order = np.argsort(self.members, kind="stable")
        across, down = (
            order[::step][int(np.clip(round(place), 0, len(order) - 1))] for step, place in ((1, x), (-1, y))
        )
        points = self.values[:, [across, down]]
        points = points[np.isfinite(points).all(1)]
        axes = Axis(self.names[across]), Axis(self.names[down])
        return Chart(
            f"MIC {self.matrix[across, down]:.2f}", *axes, (Series("", points[:, 0], points[:, 1], "points"),)
        )

    def graph(self) -> Chart:
        """Each community on its own small circle, with the edges that survived pruning."""
        from engine.learners.communities import pruned_graph

        places, series = np.empty((len(self.members), 2)), []
        for community in range(self.members.max() + 1):
            own = np.flatnonzero(self.members == community)
            centre = 2.4 * np.exp(2j * np.pi * community / (self.members.max() + 1))
            ring = centre + np.sqrt((len(own) - 1) / max(np.bincount(self.members))) * np.exp(
                2j * np.pi * np.arange(len(own)) / len(own)
            )
            places[own] = np.column_stack([ring.real, ring.imag])
            series.append(
                Series(
                    self._title(own) * (len(own) > 1),
                    ring.real,
                    ring.imag,
                    "nodes",
                    texts=tuple(self.names[i] for i in own),
                )
            )
        edges = np.array(pruned_graph(self.matrix).edges, int).reshape(-1, 2)
        lines = links(places[edges[:, 0]], places[edges[:, 1]])
        return Chart("Communities", HIDDEN, HIDDEN, (lines, *series), legend="beside")


HIDDEN = Axis("", ticks=("",))


def links(starts: np.ndarray, ends: np.ndarray) -> Series:
    points = np.stack([starts, ends, np.full_like(starts, np.nan)], axis=1).reshape(-1, 2)
    return Series("", points[:, 0], points[:, 1], "faint")
