"""Cross-validation of a table: which rows each fold learns from, and how its answers are scored."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np

from engine.evaluation.metrics import Evaluation
from engine.model.interfaces import healthy_mask
from engine.model.task import TaskKind
from engine.pipelines.tables.answers import Answers, answer, evaluate_rows, event_rule_of, joined_answers
from engine.pipelines.tables.codes import UNLABELLED
from engine.pipelines.tables.dataset import TableDataset
from engine.pipelines.tables.encoder import Encoder
from engine.pipelines.tables.folds import TableFolds, no_folds, split_table
from engine.pipelines.tables.method import TableMethod, TableTrainingSet
from engine.pipelines.tables.thinning import thinned
from engine.pipelines.validation import Fitted, Provenance, Recipe
from engine.progress import Progress

MOST_UNLABELLED_ROWS = 300_000  # to learn from
AMPLE_ROWS = 250_000  # with so many labels, the validated model is kept


@dataclass(frozen=True)
class TableStudy:
    """The `Study` of a table."""

    dataset: TableDataset

    @property
    def provenance(self) -> Provenance:
        data = self.dataset
        return Provenance(
            data.task.name,
            data.classes,
            data.roles,
            data.group_counts,
            data.fingerprint,
            (data.digest,),
            data.simulated,
        )

    def usual_ranges(self, progress: Progress) -> None:
        """A table has no instrument."""

    def experiments(
        self, recipes: Sequence[Recipe], rng: np.random.Generator | None
    ) -> list["TableExperiment"]:
        split = no_folds(self.dataset) if rng is None else split_table(self.dataset, rng)
        return [TableExperiment(self.dataset, recipe, split) for recipe in recipes]


class TableExperiment:
    """The `Experiment` of a table. Its encoder is fitted inside each fold, so there is nothing to prepare."""

    preparation_share = 0.0

    def __init__(self, dataset: TableDataset, recipe: Recipe, split: TableFolds) -> None:
        assert isinstance(recipe.method, TableMethod)
        self.recipe, self.folds = recipe, split.held_out
        self.needs_final_fit = len(split.held_out) != 1 or bool(dataset.is_labelled.sum() < AMPLE_ROWS)
        self._dataset, self._method, self._split = dataset, recipe.method, split
        self._tested_places: list[np.ndarray] = []
        self._answers: list[Answers] = []
        self._event_rule = dataset.task.event_rule  # then that of the model which was tested last

    def prepare(self, progress: Progress) -> None:
        pass

    def can_hold_out(self, fold: int) -> bool:
        return True

    def fit(self, held_out: int | None, rng: np.random.Generator, progress: Progress) -> Fitted:
        dataset, settings, places = self._dataset, self.recipe.settings, self._training_places(held_out)
        encoder = self._method.encoder(settings, dataset, places)
        progress.check()
        examples = TableTrainingSet(
            encoder(dataset.rows, places),
            dataset.targets[places],
            dataset.groups[places],
            places,
            dataset.roles,
            encoder,
        )
        return Fitted(encoder, self._method.fit(examples, settings, rng, progress))

    def test(self, fitted: Fitted, fold: int, progress: Progress) -> None:
        assert isinstance(fitted.preprocessing, Encoder)
        dataset, places = self._dataset, np.flatnonzero(self._split.of_places == fold)
        self._tested_places.append(places)
        self._event_rule = event_rule_of(dataset.task, fitted.preprocessing)
        self._answers.append(
            answer(fitted.preprocessing, fitted.predictor, dataset.classes, dataset.rows, places, progress)
        )

    def scores(self) -> tuple[Evaluation, dict[str, float]]:
        dataset, split = self._dataset, self._split
        evaluation = self._score_answers() if self._answers else Evaluation(split.description, ())
        notes = (*dataset.notes, *split.notes, *dataset.schema.notes)
        return replace(evaluation, notes=notes, simulated=dataset.simulated), {}

    def _training_places(self, held_out: int | None) -> np.ndarray:
        """Every labelled row outside the fold, and a thinned share of the unlabelled ones."""
        dataset = self._dataset
        allowed = dataset.is_usable
        if held_out is not None:
            is_held_out = self._split.of_places == held_out
            allowed = allowed & ~is_held_out
            if dataset.schema.choices.group:  # the unlabelled rows of a held-out group are held out with it
                allowed &= dataset.is_labelled | ~np.isin(dataset.groups, dataset.groups[is_held_out])
        unlabelled = thinned(np.flatnonzero(allowed & ~dataset.is_labelled), MOST_UNLABELLED_ROWS)
        return np.sort(np.append(np.flatnonzero(allowed & dataset.is_labelled), unlabelled))

    def _score_answers(self) -> Evaluation:
        """The answers are put in the table's order. A row that was never held out has no truth, and is not scored."""
        dataset, places = self._dataset, np.concatenate(self._tested_places)
        timeline = dataset.rows.timeline
        rows = timeline.order[places]
        truth = np.full(len(timeline.order), UNLABELLED if dataset.task.kind is TaskKind.LOG else np.nan)
        truth[rows] = dataset.targets[places]
        answer_of_row = np.zeros(len(timeline.order), int)
        answer_of_row[rows] = np.arange(len(places))
        answers = joined_answers(self._answers)[answer_of_row]
        return evaluate_rows(
            self._event_rule, answers, truth, healthy_mask(dataset.roles), timeline, self._split.description
        )
