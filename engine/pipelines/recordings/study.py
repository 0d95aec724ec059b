"""Cross-validation of recordings: which windows each fold learns from, and how its verdicts are scored."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np

from engine.condition.events import find_events
from engine.condition.usual import UsualRange, usual_ranges
from engine.core.threads import in_parallel
from engine.evaluation.metrics import Evaluation
from engine.evaluation.verdicts import Verdicts
from engine.messages import Message, printable
from engine.model.interfaces import Classifier, FrontEnd, Regressor, healthy_mask
from engine.model.model import judge
from engine.pipelines.recordings.assessing import measure_channels
from engine.pipelines.recordings.dataset import Dataset
from engine.pipelines.recordings.diagnosis import Diagnosis, overall_verdict
from engine.pipelines.recordings.folds import Folds, plan_folds
from engine.pipelines.recordings.method import recording_method
from engine.pipelines.recordings.scoring import score_levels
from engine.pipelines.recordings.stream import Windows, crops_of
from engine.pipelines.validation import Fitted, Provenance, Recipe
from engine.progress import Progress


@dataclass(frozen=True)
class RecordingStudy:
    """The `Study` of recordings."""

    dataset: Dataset

    @property
    def provenance(self) -> Provenance:
        data = self.dataset
        return Provenance(
            data.task.name,
            data.classes,
            data.roles,
            data.group_counts,
            data.fingerprint,
            tuple(data.digests),
            data.simulated,
            data.channel_names,
            data.is_complex,
        )

    def usual_ranges(self, progress: Progress) -> dict[str, UsualRange] | None:
        data = self.dataset
        if not (data.task.watched and data.task.watched.tolerances):
            return None

        def values_of(position: int) -> dict[str, float]:
            example = data.examples[position].edited(channel=data.signals[position].channel.name)
            return measure_channels(data.task, None, example, (), progress).rows[0].values

        healthy = np.flatnonzero(healthy_mask(data.roles)[data.labels]).tolist()
        return usual_ranges(data.task.watched.tolerances, list(filter(None, in_parallel(values_of, healthy))))

    def experiments(
        self, recipes: Sequence[Recipe], rng: np.random.Generator | None
    ) -> list["RecordingExperiment"]:
        data = self.dataset
        front_ends = [
            recording_method(recipe.method).front_end(recipe.settings, data.signals) for recipe in recipes
        ]
        split = Folds((), Message("not validated"), ())
        if rng is not None:
            window_s = max(front_end.window_s for front_end in front_ends)
            split = plan_folds(
                data.examples, data.signals, data.labels, data.validation_groups, window_s, rng
            )
            split = replace(split, notes=(*split.notes, *data.grouping_notes))
        return [
            RecordingExperiment(data, recipe, front_end, split)
            for recipe, front_end in zip(recipes, front_ends, strict=True)
        ]


@dataclass(frozen=True, eq=False)
class _HeldOutBlock:
    """The windows of a recording, or of a block of its time, judged by a model that had not seen them."""

    spans_s: np.ndarray
    verdicts: Verdicts
    stranger_margins: np.ndarray


class RecordingExperiment:
    """The `Experiment` of recordings. Their features depend on no training, so all folds share them."""

    preparation_share = 0.3
    needs_final_fit = True

    def __init__(self, dataset: Dataset, recipe: Recipe, front_end: FrontEnd, split: Folds) -> None:
        self.recipe, self.folds = recipe, split.numbers
        self._dataset, self._front_end, self._split = dataset, front_end, split
        self._method, self._healthy = recording_method(recipe.method), healthy_mask(dataset.roles)
        self._example_windows: list[Windows] = []
        self._piece_windows: list[Windows] = []
        self._held_out: dict[int, list[_HeldOutBlock]] = defaultdict(list)  # by the example's position
        self._measures: dict[str, list[np.ndarray]] = defaultdict(list)

    def prepare(self, progress: Progress) -> None:
        self._example_windows = self._dataset.live_windows(self._front_end, progress)
        pieces = [piece.example for piece in self._split.pieces]
        self._piece_windows = self._dataset.windows(self._front_end, pieces, progress.silent())

    def can_hold_out(self, fold: int) -> bool:
        """Not if the rest of some class is silent."""
        kept = zip(*self._outside(fold), strict=True)
        labels = {self._dataset.labels[source] for windows, source in kept if windows.with_signal.any()}
        return len(labels) == len(self._dataset.classes)

    def fit(self, held_out: int | None, rng: np.random.Generator, progress: Progress) -> Fitted:
        windows, sources = self._example_windows, list(range(len(self._example_windows)))
        learnt = self._dataset.examples
        if held_out is not None:
            windows, sources = self._outside(held_out)
            learnt = [piece.example for piece in self._split.pieces if piece.fold != held_out]
        if self._method.learns_from_crops:
            crops = [crops_of(self._front_end, example, rng, progress.silent()) for example in learnt]
            # Crops may all miss a brief signal, and then the even windows serve.
            windows = [new if len(new.features) else even for new, even in zip(crops, windows, strict=True)]
        examples = self._dataset.training_set(windows, sources)
        return Fitted(self._front_end, self._method.fit(examples, self.recipe.settings, rng, progress))

    def test(self, fitted: Fitted, fold: int, progress: Progress) -> None:
        classifier = fitted.predictor
        assert not isinstance(classifier, Regressor)
        for piece, windows in zip(self._split.pieces, self._piece_windows, strict=True):
            if piece.fold != fold:
                continue
            verdicts = judge(classifier, self._dataset.classes, windows.features, windows.with_signal)
            margins = self._stranger_margins(classifier, windows, self._dataset.labels[piece.source])
            self._held_out[piece.source].append(_HeldOutBlock(windows.spans_s, verdicts, margins))
            if windows.with_signal.any():
                for name, values in self._method.measure(classifier, windows.features).items():
                    self._measures[name].append(values)

    def scores(self) -> tuple[Evaluation, dict[str, float]]:
        dataset, sources, notes = self._dataset, sorted(self._held_out), self._split.notes
        if dataset.skipped:
            notes += (
                Message.counted(
                    "{count:,} recording without a class left out.",
                    "{count:,} recordings without a class left out.",
                    dataset.skipped,
                ),
            )
        evaluation = Evaluation(
            self._split.split,
            score_levels([self._rejoined(source) for source in sources], sources),
            notes,
            tuple(printable(example.path.name) for example in dataset.examples),
            dataset.simulated,
        )
        return evaluation, {name: float(np.concatenate(rows).mean()) for name, rows in self._measures.items()}

    def _outside(self, fold: int) -> tuple[list[Windows], list[int]]:
        """The windows of each piece that is not in the fold, and the position of its example."""
        pieces = self._split.pieces
        kept = [index for index, piece in enumerate(pieces) if piece.fold != fold]
        return [self._piece_windows[index] for index in kept], [pieces[index].source for index in kept]

    def _stranger_margins(self, classifier: Classifier, windows: Windows, label: int) -> np.ndarray:
        """How far past the threshold each window's novelty would be if its class were unknown.

        NaN where that says nothing, and empty for a method that cannot tell.
        """
        if self._method.as_stranger is None:
            return np.empty(0)
        margins = np.full(len(windows.with_signal), np.nan, np.float32)
        if windows.with_signal.any() and not self._healthy[label] and len(self._healthy) > 1:
            novelty = self._method.as_stranger(classifier, windows.features, label)
            margins[windows.with_signal] = novelty - classifier.threshold
        return margins

    def _rejoined(self, source: int) -> Diagnosis:
        """One diagnosis from the held-out blocks of a recording, so that it counts once."""
        dataset, healthy = self._dataset, self._healthy
        blocks = sorted(self._held_out[source], key=lambda block: block.spans_s[0, 0])
        spans_s = np.concatenate([block.spans_s for block in blocks])
        windows = Verdicts.joined([block.verdicts for block in blocks])
        return Diagnosis(
            dataset.examples[source],
            dataset.signals[source].channel.name,
            (spans_s[0, 0], spans_s[-1, 1]),
            spans_s,
            windows,
            overall_verdict(windows, healthy, find_events(dataset.task.event_rule, windows, healthy)),
            dataset.task.states(dataset.roles),
            stranger_margins=np.concatenate([block.stranger_margins for block in blocks]),
        )
