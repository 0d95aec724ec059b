"""What each kind of report says."""

from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING

import numpy as np

from engine.condition import wording
from engine.condition.state import State
from engine.core.formatting import percent
from engine.data.examples import Example
from engine.evaluation.estimates import Estimates
from engine.evaluation.metrics import Evaluation
from engine.evaluation.verdicts import NO_SIGNAL, UNKNOWN
from engine.figures import scores as presentation
from engine.figures.types import Figure, details_grid
from engine.messages import Message, printable, sentences
from engine.model.model import Model
from engine.model.task import TaskKind
from engine.pipelines.pipeline import Failure, Source
from engine.pipelines.recordings.diagnosis import Diagnosis, example_of
from engine.pipelines.recordings.pictures import waveform_chart
from engine.pipelines.recordings.results import results_grid
from engine.pipelines.recordings.trends import by_asset, trend_chart, worst_first
from engine.progress import Progress
from engine.report.document import Passage, Report, Section, assemble
from engine.tasks.registry import TITLES, get_recording_pipeline

if TYPE_CHECKING:  # importing these loads polars
    from engine.pipelines.tables.diagnosis import TableDiagnosis
    from engine.pipelines.tables.pipeline import TablePredictions

EVIDENCE_FIGURES = 3  # of one recording; the most telling come first
TREND_CHARTS = 12  # of a batch, for the worst assets
SUREST_PERCENT = 99.9  # a report never claims certainty
BODY_SHARE = 0.5  # of the progress bar. The rest is for hashing the input files.


def diagnosis_report(model: Model, diagnosis: Diagnosis, progress: Progress) -> Report:
    """On one recording: its verdict, its waveform and the evidence."""
    example = diagnosis.reported_example
    pipeline = get_recording_pipeline(model.task)
    evidence = pipeline.explain(example, model, diagnosis, progress.portion(0, BODY_SHARE))
    verdict = diagnosis.prediction
    if model.is_healthy(verdict) and diagnosis.state is not State.GOOD:
        verdict = Message(
            "{state}, by the measurements, although the model finds nothing",
            state=wording.state_text(diagnosis.state),
        )
    elif verdict not in (UNKNOWN, NO_SIGNAL):
        confidence = min(percent(diagnosis.overall.confidence[0]), SUREST_PERCENT)
        verdict = Message("{verdict}, {confidence:g}% confidence", verdict=verdict, confidence=confidence)
    paragraphs = (
        evidence.summary,
        Message(
            "Recording: {name}, channel {channel}. State: {state}.",
            name=example.name,
            channel=diagnosis.channel,
            state=diagnosis.state,
        ),
        Message("Share of the time: {shares}.", shares=diagnosis.shares_text),
        *diagnosis.notes,
    )
    waveform = replace(
        waveform_chart(example.for_one_channel(joins_iq=model.is_complex).open(), progress.silent()),
        stretches=tuple(diagnosis.stretches()),
    )
    figures = (waveform, *evidence.figures[:EVIDENCE_FIGURES], details_grid(evidence))
    body = Section(verdict, paragraphs, figures, diagnosis.state)
    return assemble(_diagnosis_title(model), body, model, [example], progress.portion(BODY_SHARE, 1))


def batch_report(model: Model, results: Sequence[Diagnosis | Failure[Example]], progress: Progress) -> Report:
    """On many recordings, the worst first. A batch of one gets that recording's own report."""
    ranked = [results[index] for index in worst_first(results)]
    diagnoses = [result for result in ranked if isinstance(result, Diagnosis)]
    if len(results) == len(diagnoses) == 1:
        return diagnosis_report(model, diagnoses[0], progress)
    alarming = sum(diagnosis.state is not State.GOOD for diagnosis in diagnoses)
    unread = len(results) - len(diagnoses)
    verdict = Message.counted(
        "{alarming:,} of {count:,} recording need attention",
        "{alarming:,} of {count:,} recordings need attention",
        len(diagnoses),
        alarming=alarming,
    )
    paragraphs = [_tally_text(diagnoses, unread)]
    charts = (trend_chart(asset, history) for asset, history in by_asset(diagnoses).items())
    figures: list[Figure | Passage] = [
        replace(results_grid(ranked, short=True), title=Message("Verdicts, the worst first")),
        *[chart for chart in charts if chart.series][:TREND_CHARTS],
    ]
    if alarming:
        worst, pipeline = diagnoses[0], get_recording_pipeline(model.task)
        evidence = pipeline.explain(worst.reported_example, model, worst, progress.silent())
        which = Message(
            "The worst is {name}, channel {channel}.", name=worst.example.name, channel=worst.channel
        )
        paragraphs.append(sentences(which, evidence.summary))
        figures += _of_file(worst.example.name, evidence.figures[:1])
    body, examples = (
        Section(with_unread(verdict, unread), paragraphs, figures),
        list(map(example_of, results)),
    )
    return assemble(_batch_title(model), body, model, examples, progress.portion(BODY_SHARE, 1))


def table_report(predictions: "TablePredictions", progress: Progress) -> Report:
    """On every table, and on those that could not be read."""
    model, diagnoses = predictions.model, predictions.diagnoses
    problems = [failure.error.message for failure in predictions.failures]
    sources, hashing = [diagnosis.source for diagnosis in diagnoses], progress.portion(BODY_SHARE, 1)
    steps = progress.portion(0, BODY_SHARE).each(diagnoses)
    sections = [table_section(diagnosis, step) for diagnosis, step in steps]
    if len(sections) == 1 and not problems:
        return assemble(_diagnosis_title(model), sections[0], model, sources, hashing)
    if predictions.pipeline.task.kind is TaskKind.FORECAST:
        verdict = Message.counted("{count:,} table predicted", "{count:,} tables predicted", len(diagnoses))
    else:
        incidents = _incidents_text(sum(section.incident_count for section in sections))
        verdict = Message.counted(
            "{incidents} in {count:,} table",
            "{incidents} in {count:,} tables",
            len(diagnoses),
            incidents=incidents,
        )
    paragraphs, figures = [], []
    for name, section in zip(_short_names([source.path for source in sources]), sections, strict=True):
        opening = Message("{name}: {verdict}.", name=name, verdict=section.verdict)
        paragraphs.append(sentences(opening, *section.paragraphs))
        figures += _of_file(name, section.figures)
    body = Section(with_unread(verdict, len(problems)), [*paragraphs, *problems], figures)
    return assemble(_batch_title(model), body, model, sources, hashing)


def evaluation_report(
    model: Model, evaluation: Evaluation, sources: Sequence[Source], progress: Progress
) -> Report:
    """On the model's scores. `sources` are what it was scored on, if they are at hand."""
    figures: list[Figure] = []
    if evaluation.errors:
        from engine.tasks.sortie.figures import error_figures

        figures += error_figures(evaluation.errors, model.target)
    if evaluation.levels:
        coarsest, finest = evaluation.levels[0], evaluation.levels[-1]
        figures += presentation.grids(coarsest)
        for chart in (presentation.roc_chart(finest), presentation.precision_recall_chart(finest)):
            figures.append(replace(chart, title=_by_unit(chart.title, finest.unit)))
    paragraphs = presentation.conditions(evaluation), presentation.measures_text(evaluation)
    body = Section(presentation.headline(evaluation), paragraphs, figures)
    title = Message("{task} evaluation", task=TITLES[model.task])
    return assemble(title, body, model, sources, progress.portion(BODY_SHARE, 1))


def table_section(diagnosis: "TableDiagnosis", progress: Progress) -> Section:
    """What a model makes of one table."""
    from engine.pipelines.tables.importance import importance_chart
    from engine.pipelines.tables.incidents.incident_log import IncidentLog
    from engine.report.briefing import briefing_section
    from engine.report.incidents import incident_blocks
    from engine.tasks.sortie.planning.forecast import Forecast

    answers = diagnosis.answers
    if isinstance(answers, Estimates):
        return briefing_section(Forecast(diagnosis), progress)
    diagnosed = Message.counted(
        "{count:,} row diagnosed, of which {flagged:,} are not healthy.",
        "{count:,} rows diagnosed, of which {flagged:,} are not healthy.",
        len(answers),
        flagged=np.sum(~answers.is_among(diagnosis.model.healthy)),
    )
    log = IncidentLog.of_diagnosis(diagnosis, progress.silent())
    return Section(
        _incidents_text(len(log.incidents)),
        [sentences(diagnosed, Message("A lone, doubtful row makes no incident.")), *diagnosis.notes],
        [*incident_blocks(log), importance_chart(diagnosis, progress)],
        incident_count=len(log.incidents),
    )


def _diagnosis_title(model: Model) -> Message:
    return Message("{task} diagnosis", task=TITLES[model.task])


def _batch_title(model: Model) -> Message:
    return Message("{task} batch", task=TITLES[model.task])


def _incidents_text(count: int) -> Message:
    return Message.counted("{count:,} incident", "{count:,} incidents", count)


def _tally_text(diagnoses: Sequence[Diagnosis], unread: int) -> str:
    tally = Counter(diagnosis.prediction for diagnosis in diagnoses)
    counts = [
        Message("{count:,} {verdict}", count=count, verdict=verdict) for verdict, count in tally.items()
    ]
    failed = Message.counted(
        "{count:,} file could not be read.", "{count:,} files could not be read.", unread
    )
    return sentences(Message("Verdicts: {counts}.", counts=counts), failed if unread else "")


def with_unread(verdict: str, unread: int) -> str:
    """A headline that must not pass for the whole batch's while some files were not read."""
    if not unread:
        return verdict
    return Message.counted(
        "{verdict}; {count:,} not read", "{verdict}; {count:,} not read", unread, verdict=verdict
    )


def _by_unit(title: str, unit: str) -> Message:
    """A chart's title, with what was counted for it: the `unit` of its `Scores`."""
    return {
        "recording": Message("{title}, by recording", title=title),
        "window": Message("{title}, by window", title=title),
        "row": Message("{title}, by row", title=title),
    }[unit]


def _of_file(name: str, figures: Iterable[Figure | Passage]) -> list[Figure | Passage]:
    """The figures, with a file's name in their titles."""
    return [
        replace(figure, title=Message("{name}: {title}", name=name, title=figure.title)) for figure in figures
    ]


def _short_names(paths: Sequence[Path]) -> list[str]:
    """Each file's name, or its whole path where several share a name."""
    uses = Counter(path.name for path in paths)
    return [printable(path.name if uses[path.name] == 1 else str(path)) for path in paths]
