"""Diagnoses set beside their labels."""

from collections.abc import Iterator, Sequence

import numpy as np

from engine.core.files import quick_digest
from engine.data.examples import Example
from engine.data.names import match_key
from engine.errors import InputError
from engine.evaluation.metrics import Evaluation, Scores
from engine.evaluation.verdicts import UNKNOWN, Verdicts
from engine.messages import Message
from engine.model.model import Model
from engine.model.task import Task
from engine.pipelines.recordings.diagnosis import Diagnosis


def score_levels(diagnoses: Sequence[Diagnosis], sources: Sequence[int]) -> tuple[Scores, ...]:
    """The scores by recording and by window. `sources` has each diagnosis's position in its data set.

    A label that the model never learnt should be answered `unknown`.
    """
    if not diagnoses:
        return ()
    codes = {match_key(label): code for code, label in enumerate(diagnoses[0].windows.classes)}
    truth = np.array(
        [codes.get(match_key(str(diagnosis.example.label)), len(codes)) for diagnosis in diagnoses]
    )
    counts = [len(diagnosis.windows) for diagnosis in diagnoses]
    return (
        Scores(
            "recording",
            truth,
            Verdicts.joined([diagnosis.overall for diagnosis in diagnoses]),
            np.array(sources),
            np.array([diagnosis.span_s for diagnosis in diagnoses]),
        ),
        Scores(
            "window",
            np.repeat(truth, counts),
            Verdicts.joined([diagnosis.windows for diagnosis in diagnoses]),
            np.repeat(sources, counts),
            np.concatenate([diagnosis.spans_s for diagnosis in diagnoses]),
            np.concatenate([diagnosis.stranger_margins for diagnosis in diagnoses])
            + diagnoses[0].windows.threshold,
        ),
    )


def held_out_diagnosis(task: Task, model: Model, source: int, example: Example) -> Diagnosis | None:
    """The verdicts that a training example got while it was held out, if it ever was.

    `source` is the example's position in the training data.
    """
    validation = model.validation
    if not validation.levels or source not in validation.levels[0].sources:
        return None
    recordings, windows = validation.levels
    is_its_recording, is_its_window = recordings.sources == source, windows.sources == source
    start_s, end_s = recordings.spans_s[is_its_recording][0]
    return Diagnosis(
        example,
        example.options.channel or "",
        (start_s, end_s),
        windows.spans_s[is_its_window],
        windows.verdicts[is_its_window],
        recordings.verdicts[is_its_recording],
        task.states(model.roles),
    )


def require_labels(examples: Sequence[Example]) -> None:
    """Raises `InputError` unless at least one example has a label."""
    if not any(example.label for example in examples):
        raise InputError(
            Message("None of the recordings has a label, so there is nothing to score the verdicts against.")
        )


def evaluate_diagnoses(model: Model, diagnoses: Sequence[Diagnosis]) -> Evaluation:
    """Scores over the labelled diagnoses. The sources index `diagnoses`."""
    require_labels([diagnosis.example for diagnosis in diagnoses])
    sources = [index for index, diagnosis in enumerate(diagnoses) if diagnosis.example.label]
    labelled = [diagnoses[index] for index in sources]
    trained_on = sum(quick_digest(diagnosis.example.path) in model.digests for diagnosis in labelled)
    if not trained_on:
        split = Message("separate test files")
    elif trained_on == len(labelled):
        split = Message("same recording")
    else:
        split = Message("partly same recording")
    return Evaluation(
        split,
        score_levels(labelled, sources),
        tuple(_notes(model, labelled, trained_on, unlabelled=len(diagnoses) - len(labelled))),
        tuple(diagnosis.example.file for diagnosis in diagnoses),
        model.simulated or any(diagnosis.example.simulated for diagnosis in labelled),
    )


def _notes(
    model: Model, labelled: Sequence[Diagnosis], trained_on: int, unlabelled: int
) -> Iterator[Message]:
    """What must be said beside the scores. `trained_on` counts the examples whose files the model has learnt."""
    if trained_on:
        yield Message.counted(
            "{trained_on} of {count:,} example comes from the same recordings as the training data.",
            "{trained_on} of {count:,} examples come from the same recordings as the training data.",
            len(labelled),
            trained_on=trained_on,
        )
    known = {UNKNOWN, *map(match_key, model.classes)}
    labels = {str(diagnosis.example.label) for diagnosis in labelled}
    if strangers := sorted(label for label in labels if match_key(label) not in known):
        yield Message(
            "The model never learnt {labels}, so `unknown` is the right verdict there.", labels=strangers
        )
    if unlabelled:
        yield Message.counted(
            "{count:,} unlabelled recording left out.",
            "{count:,} unlabelled recordings left out.",
            unlabelled,
        )
