"""The condition of a batch of recordings or tables: to read, and to export."""

from collections import Counter
from collections.abc import Hashable, Sequence
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING, Generic

from engine.condition import wording
from engine.condition.assessment import Assessment
from engine.condition.history import BaselineChoice
from engine.condition.limit import Limit
from engine.condition.state import State
from engine.core.formatting import Cell
from engine.data.names import distinct_names
from engine.errors import InputError
from engine.figures.types import Grid
from engine.messages import Message
from engine.model.model import Model
from engine.model.task import Task, TaskKind
from engine.pipelines.histories import histories_among
from engine.pipelines.pipeline import Assessed, DiagnosisT, Failure, SourceT, error_of_all

if TYPE_CHECKING:
    import polars as pl

# A table's own column of this name must not pass for the user's labels, by which an export becomes a manifest.
_RESERVED_NAME = "label"
TIME_LEFT_COLUMNS = ("time_to_limit_s", "time_to_limit_lower_s", "time_to_limit_upper_s")


def _kind_of(value: object) -> Hashable:
    """What messages share that differ only in their numbers."""
    if isinstance(value, Message):
        return value.template, *map(_kind_of, value.values.values())
    return value if isinstance(value, str) else None


@dataclass(frozen=True, eq=False)
class Assessments(Generic[SourceT, DiagnosisT]):
    """The condition of some recordings or tables."""

    task: Task
    model: Model | None
    results: tuple[
        Assessed[SourceT, DiagnosisT] | Failure[SourceT], ...
    ]  # one for each source, in input order
    limits: tuple[Limit, ...] = ()  # the user's
    baseline: BaselineChoice | None = None  # by which its histories were judged; None if they were not

    @cached_property
    def assessed(self) -> tuple[Assessed[SourceT, DiagnosisT], ...]:
        return tuple(result for result in self.results if not isinstance(result, Failure))

    @cached_property
    def failures(self) -> tuple[Failure[SourceT], ...]:
        return tuple(result for result in self.results if isinstance(result, Failure))

    @cached_property
    def rows(self) -> tuple[Assessment, ...]:
        """One for each recording and judged channel, or for each table and device, in input order."""
        return tuple(row for result in self.assessed for row in result.rows)

    @property
    def worst_first(self) -> list[Assessment]:
        """The `rows`. Those that are equally bad keep their order."""
        return sorted(self.rows, key=lambda row: row.condition.rank, reverse=True)

    @property
    def worst(self) -> Assessment | None:
        """None if no source could be read."""
        return max(self.rows, key=lambda row: row.condition.rank, default=None)

    @property
    def tally(self) -> dict[State, int]:
        """How many rows are in each state that occurs, the worst first."""
        counts = Counter(row.state for row in self.rows)
        return {state: counts[state] for state in State if counts[state]}

    @property
    def unchecked(self) -> dict[str, int]:
        """Each kind of check that was not made, and in how many rows, the commonest first.

        Sentences that differ only in their numbers are of one kind, and the worst row's stands for them all.
        """
        counts: Counter[str] = Counter()
        examples: dict[Hashable, str] = {}
        for row in self.worst_first:
            kinds = (
                examples.setdefault(_kind_of(sentence), sentence) for sentence in row.condition.unchecked
            )
            counts.update(list(dict.fromkeys(kinds)))
        return dict(counts.most_common())

    @property
    def is_simulated(self) -> bool:
        """Whether any of the data is, or the model's training data was."""
        by_model = self.model is not None and self.model.simulated
        return by_model or any(result.source.simulated for result in self.assessed)

    def table(self) -> "pl.DataFrame":
        """As `navdiag assess` writes it. Its sentences are in the user's language, and all else is the same in any."""
        import polars as pl

        from engine.data.writing import as_frame

        def texts(cells: Sequence[str | None]) -> pl.Series:
            return pl.Series([str(cell) if cell else None for cell in cells], dtype=pl.String)

        self.require_any()
        rows, owners = self.rows, [result for result in self.assessed for _ in result.rows]
        leading = {
            "file": texts([row.file for row in rows]),
            "channel": texts([row.channel for row in rows]),
            "asset": texts([row.asset for row in rows]),
            "recorded_at": texts(
                [row.recorded_at.isoformat(" ") if row.recorded_at else None for row in rows]
            ),
            "state": texts([row.state for row in rows]),
            "findings": texts([";".join(row.condition.keys) for row in rows]),
        }
        trailing: dict[str, pl.Series] = {}
        if histories_among(rows):
            trailing["onset_at"] = texts(
                [row.onset_at.isoformat(" ") if row.onset_at else None for row in rows]
            )
            left = [
                (each.median_s, each.lower_s, each.upper_s) if each else (None,) * 3
                for each in (row.time_left for row in rows)
            ]
            for name, seconds in zip(TIME_LEFT_COLUMNS, zip(*left, strict=True), strict=True):
                trailing[name] = pl.Series(seconds, dtype=pl.Float64).round(1)
            trailing["time_to_limit_of"] = texts(
                [row.time_left.quantity.key if row.time_left else None for row in rows]
            )
        if any(row.span_s for row in rows):
            starts_s, ends_s = zip(*(row.span_s or (None, None) for row in rows), strict=True)
            trailing |= {"start_s": pl.Series(starts_s), "end_s": pl.Series(ends_s)}
        if any(owner.source.simulated for owner in owners):
            trailing["simulated"] = pl.Series([owner.source.simulated for owner in owners])
        if any(owner.not_judged for owner in owners):
            trailing["channels_not_judged"] = texts([";".join(owner.not_judged) for owner in owners])
        if self.task.has_pass_or_fail:
            trailing |= _pass_or_fail_columns(rows)
        trailing |= {
            "evidence": texts([wording.sentence(row.condition) for row in rows]),
            "action": texts([wording.action(row.condition) for row in rows]),
            "not_checked": texts([wording.unchecked_text(row.condition) for row in rows]),
        }
        keys, taken = self._measurement_keys(), [*leading, *trailing, _RESERVED_NAME]
        values = [row.values for row in rows]
        measured = {
            name: pl.Series([of_row.get(key) for of_row in values], dtype=pl.Float64)
            for key, name in zip(keys, distinct_names([*taken, *keys])[len(taken) :], strict=True)
        }
        return as_frame(leading | measured | trailing)

    def grid(self, rows: Sequence[Assessment] | None = None) -> Grid:
        """A line for each of these `rows`; by default for all, the worst first."""
        rows = self.worst_first if rows is None else rows
        columns: dict[str, list[Cell]] = {
            Message("File"): [row.file for row in rows],
            Message("State"): [wording.state_text(row.state) for row in rows],
            Message("Findings"): [wording.headline(row.condition) for row in rows],
            Message("Channel"): [row.channel for row in rows],
            Message("Asset"): [row.asset for row in rows],
            Message("Recorded"): [wording.recorded_text(row) for row in rows],
        }
        filled = {heading: cells for heading, cells in columns.items() if any(cells)}
        return Grid(
            Message("Condition, on simulated data") if self.is_simulated else Message("Condition"),
            tuple(filled),
            tuple(zip(*filled.values(), strict=True)),
            row_states=tuple(row.state for row in rows),
        )

    def replaced_inputs(self) -> list[Path]:
        """The inputs that no longer hold what was assessed. It looks at the files."""
        return [result.revision.path for result in self.assessed if not result.revision.is_current()]

    def require_any(self) -> None:
        """Raises `InputError` unless at least one source was assessed."""
        if not self.results:
            raise InputError(Message("There is nothing to assess."))
        if not self.assessed:
            raise error_of_all(self.failures)

    def _measurement_keys(self) -> list[str]:
        """Recordings have a column for all that the instrument can measure, so that scripts can rely on each."""
        quantities = self.task.instrument.quantities if self.task.kind is TaskKind.RECORDINGS else ()
        measured = (measurement.key for row in self.rows for measurement in row.measurements)
        return list(dict.fromkeys([*(quantity.key for quantity in quantities), *measured]))


def _pass_or_fail_columns(rows: Sequence[Assessment]) -> "dict[str, pl.Series]":
    """KEY_result and KEY_margin, for each limit that was laid down. Both are blank where KEY was not measured."""
    import polars as pl

    tested = [{limit.key: limit for limit in wording.tested_limits(row)} for row in rows]
    columns = {}
    for key in dict.fromkeys(key for limits in tested for key in limits):
        margins = [
            limits[key].margin_of(row.values[key]) if key in limits and key in row.values else None
            for row, limits in zip(rows, tested, strict=True)
        ]
        results = [None if margin is None else "pass" if margin > 0 else "fail" for margin in margins]
        columns[f"{key}_result"] = pl.Series(results, dtype=pl.String)
        columns[f"{key}_margin"] = pl.Series(margins, dtype=pl.Float64)
    return columns
