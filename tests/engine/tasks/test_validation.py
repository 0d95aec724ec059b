import shutil
from dataclasses import replace

import numpy as np
import pytest

from engine import api
from engine.pipelines.recordings.dataset import Dataset
from engine.pipelines.recordings.folds import plan_folds
from engine.progress import Progress
from engine.tasks.registry import get_task


@pytest.fixture
def examples(simulated):
    return api.examples("bearing", simulated("bearing") / "train.csv")


def plan(examples):
    data = Dataset(get_task("bearing"), examples, {}, Progress())
    return plan_folds(data.examples, data.signals, data.labels, data.groups, 1.0, np.random.default_rng(0))


def test_a_lone_recording_is_cut_into_blocks_with_gaps(examples):
    folds = plan(examples[:1])
    spans = [(piece.example.start_s, piece.example.end_s) for piece in folds.pieces]
    assert "same recording" in folds.split
    assert len(folds.numbers) == len(spans) > 1
    assert all(later[0] - earlier[1] >= 0.499 for earlier, later in zip(spans, spans[1:], strict=False))  # noqa: RUF007


def test_a_recording_too_short_to_split_is_trained_but_not_validated(examples):
    model = api.train("bearing", [replace(examples[0], end_s=1.5)])
    assert (model.validation.split, model.validation.levels) == ("not validated", ())


def test_a_class_of_one_row_is_learnt_but_claims_no_other_rows(simulated, quick):
    (source,) = api.examples("network", simulated("network") / "train.csv")
    model = api.train(
        "network", [replace(source, labels=((700, "rare"),))], settings=quick("network", "auto")
    )
    verdicts = api.predict(model, simulated("network") / "test.csv").table()
    assert "rare: too few rows to split" in " ".join(model.validation.notes)
    assert verdicts.filter(prediction="rare")["confidence"].to_numpy().max(initial=0) < 0.5


def test_a_copy_of_a_file_stays_with_the_original(examples, tmp_path):
    copy = replace(examples[0], path=shutil.copy(examples[0].path, tmp_path / "copy.wav"))
    folds = {piece.source: piece.fold for piece in plan([*examples, copy]).pieces}
    assert folds[0] == folds[len(examples)]


def test_the_label_unknown_is_not_learnt_and_letter_case_does_not_count(examples):
    relabelled = [replace(examples[0], label="Unknown"), replace(examples[1], label=" INNER "), *examples[2:]]
    model = api.train("bearing", relabelled, settings={"trees": 5})
    assert {label.lower() for label in model.classes} == {example.label for example in examples[2:]} | {
        "inner"
    }


def test_scores_on_training_files_are_marked(trained, examples):
    assert api.evaluate(trained("bearing"), examples[:2]).split == "same recording"
