"""What each column of a table to train on is for."""

from dataclasses import dataclass

import polars as pl

from engine.data.table import Log
from engine.model.task import Task, TaskKind
from engine.pipelines.tables.choices import TableChoices
from engine.pipelines.tables.exclusions import Exclusion, find_exclusion
from engine.pipelines.tables.log_clock import clock_columns
from engine.pipelines.tables.source import TableSource
from engine.pipelines.tables.suggestions import complete_choices


@dataclass(frozen=True)
class Schema:
    choices: TableChoices  # complete, in the table's own spelling
    numbers: tuple[str, ...]  # the names of the feature columns that hold numbers
    categories: tuple[str, ...]  # and of those that hold text
    exclusions: dict[str, Exclusion]  # columns that are no features, although the user did not ignore them

    @property
    def left_out(self) -> dict[str, str]:
        """Each excluded column's reason, in words."""
        return {name: exclusion.reason for name, exclusion in self.exclusions.items()}

    @property
    def notes(self) -> tuple[str, ...]:
        """A sentence for each reason for which columns were left out."""
        columns: dict[Exclusion, list[str]] = {}
        for name, exclusion in self.exclusions.items():
            columns.setdefault(exclusion, []).append(name)
        return tuple(exclusion.note(names) for exclusion, names in columns.items())


def plan_schema(task: Task, source: TableSource, table: Log) -> Schema:
    """Sort the columns of `table`, which was opened from `source`, by their use."""
    choices = complete_choices(task.kind, source.choices, table)
    target = None
    if choices.target:
        target = table.text(choices.target) if task.kind is TaskKind.LOG else table.numbers(choices.target)
    taken = {choices.target, choices.group, choices.time, choices.asset, *choices.ignore}
    if task.kind is TaskKind.FORECAST and choices.asset not in choices.ignore:
        taken -= {choices.asset} - {
            choices.target,
            choices.group,
            choices.time,
        }  # one base flies more than another
    numbers, categories, exclusions = [], [], {}
    if choices.time:
        taken.update(clock_columns(table, choices.time))
    for name in table.names:
        if name in taken:
            continue
        column = table.typed(name)
        if exclusion := find_exclusion(column, target, kept=name in choices.keep):
            exclusions[name] = exclusion
        elif column.dtype == pl.String:
            categories.append(name)
        else:
            numbers.append(name)
    return Schema(choices, tuple(numbers), tuple(categories), exclusions)
