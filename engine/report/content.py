"""What each kind of report says."""

import hashlib
from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import TYPE_CHECKING, Any

import numpy as np

from engine.core.files import files_of
from engine.core.formatting import counted, percent
from engine.data.examples import Example
from engine.evaluation.estimates import Estimates
from engine.evaluation.metrics import Evaluation
from engine.evaluation.verdicts import NO_SIGNAL, UNKNOWN
from engine.figures import scores as presentation
from engine.figures.types import Figure, Grid, findings_grid
from engine.model.model import Model, model_grid
from engine.pipelines.pipeline import Failure
from engine.pipelines.recordings.diagnosis import Diagnosis, example_of
from engine.pipelines.recordings.pictures import waveform_chart
from engine.pipelines.recordings.results import results_grid
from engine.pipelines.recordings.trends import asset_of, by_asset, trend_chart, worst_first
from engine.progress import Progress
from engine.tasks.registry import TITLES, get_recording_pipeline

if TYPE_CHECKING:
    from engine.pipelines.tables.diagnosis import TableDiagnosis
    from engine.pipelines.tables.pipeline import TablePredictions

LISTED_ROWS, TRENDS = 500, 12


@dataclass(frozen=True)
class Report:
    title: str
    verdict: str
    paragraphs: tuple[str, ...]
    figures: tuple[Figure, ...]
    model: Model


def diagnosis_report(model: Model, diagnosis: Diagnosis, progress: Progress) -> Report:
    example = diagnosis.reported_example
    evidence = get_recording_pipeline(model.task).explain(example, model, diagnosis, progress.portion(0, 0.5))
    sure = f", {min(percent(diagnosis.overall.confidence[0]), 99.9):g}% confidence" * (
        diagnosis.prediction not in (UNKNOWN, NO_SIGNAL)
    )
    waveform = replace(
        waveform_chart(example.open(), progress.silent()), stretches=tuple(diagnosis.stretches())
    )
    words = (
        evidence.summary,
        f"Recording: {example.name}, channel {diagnosis.channel}. State: {diagnosis.state}.",
        f"Share of the time: {diagnosis.shares_text}.",
        *diagnosis.notes,
    )
    figures = (waveform, *evidence.figures[:3], findings_grid(evidence))
    return _report("diagnosis", diagnosis.prediction + sure, words, figures, model, [example], progress)


def batch_report(model: Model, results: Sequence[Diagnosis | Failure], progress: Progress) -> Report:
    """A batch of one recording gets that recording's own report."""
    ranked = [results[index] for index in worst_first(results)]
    diagnoses = [result for result in ranked if isinstance(result, Diagnosis)]
    if len(results) == len(diagnoses) == 1:
        return diagnosis_report(model, diagnoses[0], progress)
    alarming = sum(not model.is_healthy(own.prediction) for own in diagnoses)
    tally = ", ".join(
        f"{count:,} {name}" for name, count in Counter(own.prediction for own in diagnoses).items()
    )
    unread = f" {counted(len(results) - len(diagnoses), 'file')} could not be read." * (
        len(diagnoses) < len(results)
    )
    charts = (trend_chart(*asset) for asset in by_asset(diagnoses).items())
    trends = [chart for chart in charts if chart.series][:TRENDS]
    figures: list[Figure] = [
        replace(results_grid(ranked, short=True), title="Verdicts, the worst first"),
        *trends,
    ]
    words = [f"Verdicts: {tally}.{unread}"]
    if alarming:
        worst = diagnoses[0]
        evidence = get_recording_pipeline(model.task).explain(
            worst.reported_example, model, worst, progress.silent()
        )
        words.append(f"The worst is {worst.example.name}, channel {worst.channel}. {evidence.summary}")
        figures += [
            replace(figure, title=f"{worst.example.name}: {figure.title}") for figure in evidence.figures[:1]
        ]
    verdict = f"{alarming:,} of {counted(len(diagnoses), 'recording')} need attention"
    if unread:
        verdict += f"; {len(results) - len(diagnoses):,} not read"
    return _report("batch", verdict, words, figures, model, [*map(example_of, results)], progress)


def table_report(predictions: "TablePredictions", progress: Progress) -> Report:
    """On every table, and on those that could not be read."""
    outcomes, problems = predictions.diagnoses, predictions.problems
    model, sources = outcomes[0].model, [outcome.source for outcome in outcomes]
    sections = [_table_section(outcome, step) for outcome, step in progress.portion(0, 0.5).each(outcomes)]
    if len(sections) == 1 and not problems:
        (only,) = sections
        return _report("diagnosis", only.verdict, [only.words], only.figures, model, sources, progress)
    tables = counted(len(outcomes), "table")
    verdict = f"{tables} predicted"
    if model.classes:
        verdict = f"{counted(sum(len(outcome.incidents) for outcome in outcomes), 'incident')} in {tables}"
    if problems:
        verdict += f"; {len(problems):,} not read"
    words, figures = [], []
    for name, section in zip(_short_names([source.path for source in sources]), sections, strict=True):
        words.append(f"{name}: {section.verdict}. {section.words}")
        figures += [replace(figure, title=f"{name}: {figure.title}") for figure in section.figures]
    return _report("batch", verdict, [*words, *problems], figures, model, sources, progress)


@dataclass(frozen=True)
class _Section:
    """What a report says of one table."""

    verdict: str
    words: str
    figures: list[Figure]


def _table_section(outcome: "TableDiagnosis", progress: Progress) -> _Section:
    from engine.pipelines.tables.influence import importance_chart
    from engine.tasks.network import figures as views
    from engine.tasks.sortie.figures import course_chart, rate_text

    answers, rows = outcome.answers, counted(len(outcome.answers), "row")
    importance = importance_chart(outcome, progress)
    if isinstance(answers, Estimates):
        outside = outcome.outside.count()
        return _Section(
            "Last row: " + rate_text(answers.prediction[-1], answers.lower[-1], answers.upper[-1]),
            f"{rows} predicted, each with a 90% interval. {outside:,} have inputs outside the training range.",
            [course_chart(answers, np.arange(len(answers)), outcome.truth, outcome.model.target), importance],
        )
    flagged = np.sum(~answers.is_among(outcome.model.healthy))
    return _Section(
        counted(len(outcome.incidents), "incident"),
        f"{rows} diagnosed, of which {flagged:,} are not healthy. A lone, doubtful row makes no incident.",
        [views.timeline_chart(outcome), importance, views.incident_grid(outcome)[0]],
    )


def _short_names(paths: Sequence[Path]) -> list[str]:
    """Each file's name, or its whole path where several share a name."""
    uses = Counter(path.name for path in paths)
    return [path.name if uses[path.name] == 1 else str(path) for path in paths]


def evaluation_report(
    model: Model, evaluation: Evaluation, sources: Sequence[Any], progress: Progress
) -> Report:
    figures: list[Figure] = []
    if evaluation.errors:
        from engine.tasks.sortie.figures import error_figures

        figures += error_figures(evaluation.errors, model.target)
    if evaluation.levels:
        finest = evaluation.levels[-1]
        charts = (presentation.roc_chart(finest), presentation.precision_recall_chart(finest))
        figures += [
            *presentation.grids(evaluation.levels[0]),
            *(replace(own, title=f"{own.title}, by {finest.unit}") for own in charts),
        ]
    words = presentation.conditions(evaluation), presentation.measures_text(evaluation)
    return _report("evaluation", presentation.headline(evaluation), words, figures, model, sources, progress)


def _report(
    kind: str,
    verdict: str,
    words: Iterable[str],
    figures: Iterable[Figure],
    model: Model,
    sources: Sequence[Any],
    progress: Progress,
) -> Report:
    """Every report ends with the model, and with the hashes of its input files."""
    caution = "SIMULATED: the data, or the model's training data, is not a measurement."
    words = [caution * (model.simulated or any(source.simulated for source in sources)), *words]
    names = {
        path: f"{asset_of(source)}/{path.name}" if isinstance(source, Example) else path.name
        for source in sources
        for path in files_of(source.path)
    }
    hashes = tuple((names[path], _sha256(path)) for path, _ in progress.portion(0.5, 1).each(list(names)))
    shown = [
        *map(_shortened, figures),
        model_grid(model),
        *([Grid("Input files", ("File", "SHA-256"), hashes)] if hashes else []),
    ]
    return Report(f"{TITLES[model.task]} {kind}", verdict, tuple(filter(None, words)), tuple(shown), model)


def _shortened(figure: Figure) -> Figure:
    if isinstance(figure, Grid) and len(figure.rows) > LISTED_ROWS:
        return replace(
            figure,
            title=f"{figure.title}: the first {LISTED_ROWS} of {len(figure.rows):,}",
            rows=figure.rows[:LISTED_ROWS],
        )
    return figure


def _sha256(path: Path) -> str:
    try:
        with path.open("rb") as file:
            return hashlib.file_digest(file, "sha256").hexdigest()
    except OSError as error:
        return f"not read: {error.strerror}"
