"""Cross-validation of a table: which rows each fold learns from, and how its answers are scored."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np

from engine.evaluation.metrics import Evaluation
from engine.evaluation.splits import block_folds
from engine.model.interfaces import healthy_mask
from engine.model.task import TaskKind
from engine.pipelines.tables.answers import Answers, answer, evaluate_rows, event_rule_of, joined_answers
from engine.pipelines.tables.codes import UNLABELLED
from engine.pipelines.tables.dataset import TableDataset
from engine.pipelines.tables.encoder import Encoder
from engine.pipelines.tables.folds import TableFolds, no_folds, split_table
from engine.pipelines.tables.method import HeldOutVotes, TableMethod, TableTrainingSet
from engine.pipelines.tables.thinning import thinned
from engine.pipelines.validation import Fitted, Provenance, Recipe
from engine.progress import Progress

MOST_UNLABELLED_ROWS = 300_000  # to learn from
MOST_VOTING_ROWS = 10_000  # of a fold, that choices are made on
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
        dataset = self.dataset
        split = no_folds(dataset) if rng is None else split_table(dataset, rng)

        def experiment(recipe: Recipe) -> TableExperiment:
            assert isinstance(recipe.method, TableMethod)
            if recipe.method.tuning and recipe.method.tuning.applies_to(dataset):
                # It needs the folds even if it is not to be scored. Any fixed seed will do for them.
                own = split if rng else split_table(dataset, np.random.default_rng(0))
                if own.held_out:
                    return TunedExperiment(dataset, recipe, own, split)
            return TableExperiment(dataset, recipe, split)

        return list(map(experiment, recipes))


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
        return self._fit_to(self._examples(held_out, progress), rng, progress)

    def test(self, fitted: Fitted, fold: int, progress: Progress) -> None:
        self._answer(fitted, np.flatnonzero(self._split.of_places == fold), progress)

    def _examples(self, held_out: int | None, progress: Progress) -> TableTrainingSet:
        dataset, places = self._dataset, self._training_places(held_out)
        encoder = self._method.encoder(self.recipe.settings, dataset, places)
        progress.check()
        features = encoder(dataset.rows, places)
        return TableTrainingSet(
            features,
            dataset.targets[places],
            dataset.groups[places],
            places,
            dataset.roles,
            encoder,
            dataset.rows,
        )

    def _fit_to(self, examples: TableTrainingSet, rng: np.random.Generator, progress: Progress) -> Fitted:
        return Fitted(examples.encoder, self._method.fit(examples, self.recipe.settings, rng, progress))

    def _answer(self, fitted: Fitted, places: np.ndarray, progress: Progress) -> None:
        assert isinstance(fitted.preprocessing, Encoder)
        dataset = self._dataset
        self._tested_places.append(places)
        self._event_rule = event_rule_of(dataset.task, fitted.preprocessing)
        self._answers.append(
            answer(fitted.preprocessing, fitted.predictor, dataset.classes, dataset.rows, places, progress)
        )

    def scores(self) -> tuple[Evaluation, dict[str, float]]:
        return self._scores_of(self._split)

    def _scores_of(self, split: TableFolds) -> tuple[Evaluation, dict[str, float]]:
        dataset = self._dataset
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


@dataclass(frozen=True, eq=False)
class _Tested:
    """Some held-out places, with the fit that did not see them and what its candidates said."""

    fitted: Fitted
    places: np.ndarray
    held_out: HeldOutVotes


class TunedExperiment(TableExperiment):
    """Of a method with `Tuning`: validation, choice and calibration all come from one set of folds."""

    def __init__(self, dataset: TableDataset, recipe: Recipe, split: TableFolds, scored: TableFolds) -> None:
        """`scored` is `split`, or else has no folds, for training without validation."""
        super().__init__(dataset, recipe, split)
        assert self._method.tuning
        self._tuning, self._scored = self._method.tuning, scored
        self._keeps_the_fold = not self.needs_final_fit
        self.needs_final_fit = True  # a fold that is kept must still be tuned
        self._tested: list[_Tested] = []

    def fit(self, held_out: int | None, rng: np.random.Generator, progress: Progress) -> Fitted:
        if held_out is None and self._keeps_the_fold:
            return self._tuned(self._tested[0].fitted, self._tested)
        votes = (
            None if held_out is not None else HeldOutVotes.joined([each.held_out for each in self._tested])
        )
        return self._fit_to(
            replace(self._examples(held_out, progress), is_tuned=True, held_out=votes), rng, progress
        )

    def test(self, fitted: Fitted, fold: int, progress: Progress) -> None:
        """A lone fold is cut in two, so that each half can be scored with the other's choices."""
        assert isinstance(fitted.preprocessing, Encoder)
        dataset, places = self._dataset, np.flatnonzero(self._split.of_places == fold)
        pieces = [places]
        if len(self.folds) == 1:
            codes = dataset.targets[places] if dataset.classes else np.zeros(len(places), int)
            halves = block_folds(dataset.groups[places], codes, 2)
            pieces = (
                [places[halves == 0], places[halves != 0]] if np.ptp(halves) else np.array_split(places, 2)
            )
        for piece, _ in progress.each(pieces):
            voting = thinned(piece, MOST_VOTING_ROWS)
            votes = self._tuning.votes(fitted.predictor, fitted.preprocessing(dataset.rows, voting))
            self._tested.append(
                _Tested(fitted, piece, HeldOutVotes(votes, dataset.targets[voting], voting, dataset.rows))
            )

    def scores(self) -> tuple[Evaluation, dict[str, float]]:
        for tested in self._tested if self._scored.held_out else ():
            others = [each for each in self._tested if each is not tested]
            self._answer(self._tuned(tested.fitted, others), tested.places, Progress())
        return self._scores_of(self._scored)

    def _tuned(self, fitted: Fitted, on: Sequence[_Tested]) -> Fitted:
        held_out = HeldOutVotes.joined([each.held_out for each in on])
        assert isinstance(fitted.preprocessing, Encoder)
        tuned = self._tuning.tuned(fitted.preprocessing, fitted.predictor, held_out, self.recipe.settings)
        return replace(fitted, predictor=tuned)
