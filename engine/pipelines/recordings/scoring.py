"""Diagnoses set beside their labels."""

from collections.abc import Sequence

import numpy as np

from engine.core.files import quick_digest
from engine.core.formatting import counted
from engine.data.examples import Example
from engine.data.options import match_key
from engine.errors import InputError
from engine.evaluation.metrics import Evaluation, Scores
from engine.evaluation.verdicts import UNKNOWN, Verdicts
from engine.model.model import Model
from engine.model.task import Task
from engine.pipelines.recordings.diagnosis import Diagnosis


def score_levels(diagnoses: Sequence[Diagnosis], sources: Sequence[int]) -> tuple[Scores, ...]:
    """By recording and by window. A label that the model never learnt should be answered `unknown`."""
    if not diagnoses:
        return ()
    codes = {match_key(label): code for code, label in enumerate(diagnoses[0].windows.classes)}
    truth = np.array([codes.get(match_key(str(entry.example.label)), len(codes)) for entry in diagnoses])
    counts = [len(entry.windows) for entry in diagnoses]
    return (
        Scores(
            "recording",
            truth,
            Verdicts.joined([entry.overall for entry in diagnoses]),
            np.array(sources),
            np.array([entry.span_s for entry in diagnoses]),
        ),
        Scores(
            "window",
            np.repeat(truth, counts),
            Verdicts.joined([entry.windows for entry in diagnoses]),
            np.repeat(sources, counts),
            np.concatenate([entry.spans_s for entry in diagnoses]),
            np.concatenate([entry.stranger_margins for entry in diagnoses]) + diagnoses[0].windows.threshold,
        ),
    )


def held_out_diagnosis(task: Task, model: Model, source: int, example: Example) -> Diagnosis | None:
    """The verdicts that a training example got while it was held out, if it ever was."""
    validation = model.validation
    if not validation.levels or source not in validation.levels[0].sources:
        return None
    recordings, windows = validation.levels
    whole, own = recordings.sources == source, windows.sources == source
    start_s, end_s = recordings.spans_s[whole][0]
    return Diagnosis(
        example,
        example.options.channel or "",
        (start_s, end_s),
        windows.spans_s[own],
        windows.verdicts[own],
        recordings.verdicts[whole],
        task.states(model.roles),
    )


def require_labels(examples: Sequence[Example]) -> None:
    if not any(example.label for example in examples):
        raise InputError(
            "None of the recordings has a label, so there is nothing to score the verdicts against."
        )


def evaluate_diagnoses(model: Model, diagnoses: Sequence[Diagnosis]) -> Evaluation:
    """Scores over the labelled diagnoses. The sources index `diagnoses`."""
    require_labels([entry.example for entry in diagnoses])
    sources = [index for index, entry in enumerate(diagnoses) if entry.example.label]
    labelled = [diagnoses[index] for index in sources]
    seen = sum(quick_digest(entry.example.path) in model.digests for entry in labelled)
    known = {UNKNOWN, *map(match_key, model.classes)}
    strangers = sorted(
        {str(e.example.label) for e in labelled if match_key(str(e.example.label)) not in known}
    )
    notes = []
    if seen:
        notes.append(
            f"{seen} of {counted(len(labelled), 'example')} come from the same recordings as the training data."
        )
    if strangers:
        notes.append(
            f"The model never learnt {', '.join(strangers)}, so `unknown` is the right verdict there."
        )
    if len(labelled) < len(diagnoses):
        notes.append(f"{counted(len(diagnoses) - len(labelled), 'unlabelled recording')} left out.")
    return Evaluation(
        {0: "separate test files", len(labelled): "same recording"}.get(seen, "partly same recording"),
        score_levels(labelled, sources),
        tuple(notes),
        tuple(entry.example.file for entry in diagnoses),
        model.simulated or any(entry.example.simulated for entry in labelled),
    )
