"""The pipeline of every task whose input is a table."""

from collections import Counter
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path

import numpy as np
import polars as pl

from engine.condition.limit import Level, Limit
from engine.data.options import ImportOptions
from engine.errors import InputError
from engine.evaluation.metrics import Evaluation
from engine.figures.types import Figure
from engine.messages import Message, printable
from engine.model.model import Model
from engine.model.task import Task, TaskKind
from engine.pipelines.pipeline import Assessed, Failure, Per, Pipeline, Predictions
from engine.pipelines.tables.choices import TableChoices
from engine.pipelines.tables.conditions import assess_table, column_limit
from engine.pipelines.tables.dataset import open_dataset
from engine.pipelines.tables.diagnosis import TableDiagnosis
from engine.pipelines.tables.source import TableSource
from engine.pipelines.tables.study import TableStudy
from engine.progress import Progress

TablePredictions = Predictions[TableSource, TableDiagnosis]
_LISTS_OF_COLUMNS = ("ignore", "keep")  # choices for which a lone name stands for a list of one


@dataclass(eq=False)
class TablePipeline(Pipeline[TableSource, TableDiagnosis]):
    """A task on tables, joined to its own figures. `Pipeline` documents each function."""

    task: Task
    # The inside of a model, for the Research page, from the task's figures. The sources are its training data.
    research_figures: Callable[[Model, Sequence[TableSource], Progress], tuple[Figure, ...]] = lambda *_: ()

    def find(
        self,
        data: Sequence[str | Path | TableSource],
        options: ImportOptions,
        label: str | None,
        choices: Mapping[str, object],
    ) -> list[TableSource]:
        columns = TableChoices.parse(
            {
                name: (value,) if name in _LISTS_OF_COLUMNS and isinstance(value, str) else value
                for name, value in choices.items()
            }
        )
        return [
            entry if isinstance(entry, TableSource) else TableSource(Path(entry), options, columns, label)
            for entry in data
        ]

    def user_limit(self, key: str, levels: Sequence[Level]) -> Limit:
        """Whether there is a column of this name is known only once a table is open."""
        return column_limit(self.task, key, levels)

    def assess(
        self, model: Model | None, source: TableSource, limits: Sequence[Limit], progress: Progress
    ) -> Assessed[TableSource, TableDiagnosis]:
        return assess_table(self.task, model, source, limits, progress)

    def study(
        self, sources: Sequence[TableSource], roles: Mapping[str, str], progress: Progress
    ) -> TableStudy:
        return TableStudy(open_dataset(self.task, sources, roles, progress))

    def diagnose_each(
        self, model: Model, sources: Sequence[TableSource], progress: Progress
    ) -> Iterator[TableDiagnosis | Failure[TableSource]]:
        for source, step in progress.each(sources):
            try:
                yield TableDiagnosis.of(self.task, model, source, step)
            except InputError as error:
                yield Failure(source, error)

    def tabulate(self, predictions: TablePredictions, per: Per) -> pl.DataFrame:
        """With several tables, a `file` column tells their rows apart."""
        if len(predictions.results) == 1:
            return predictions.diagnoses[0].frame()
        frames = [
            diagnosis.frame().with_columns(file=pl.lit(printable(str(diagnosis.source.path))))
            for diagnosis in predictions.diagnoses
        ]
        return pl.concat(frames, how="diagonal_relaxed")

    def tally(self, diagnosis: TableDiagnosis) -> Counter[str]:
        if self.task.kind is TaskKind.FORECAST:
            return Counter()
        verdicts = diagnosis.verdicts
        codes, counts = np.unique(verdicts.codes, return_counts=True)
        return Counter(
            {verdicts.answers[code]: int(count) for code, count in zip(codes, counts, strict=True)}
        )

    def score(self, model: Model, diagnoses: Sequence[TableDiagnosis]) -> Evaluation | None:
        """Only a single table is scored, since its rows' order and its incidents belong to it alone."""
        return diagnoses[0].evaluation if len(diagnoses) == 1 else None

    def evaluate(self, model: Model, sources: Sequence[TableSource], progress: Progress) -> Evaluation:
        if len(sources) != 1:
            raise InputError(
                Message("Scoring takes one table, and {tables} were given.", tables=len(sources))
            )
        (source,) = sources
        if evaluation := TableDiagnosis.of(self.task, model, source, progress).evaluation:
            return evaluation
        reason = Message(
            "There is nothing to score against: the column '{target}' is missing or blank.",
            target=source.choices.target or model.target or "target",
        )
        raise InputError(reason, source.path)

    def research(
        self, model: Model, sources: Sequence[TableSource], progress: Progress
    ) -> tuple[Figure, ...]:
        return self.research_figures(model, sources, progress)
