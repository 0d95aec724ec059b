"""The report on assessments: the worst in full, and then the others."""

from collections.abc import Iterator
from contextlib import suppress
from dataclasses import replace

import numpy as np

from engine.condition import wording
from engine.condition.assessment import Assessment
from engine.core.formatting import Cell, number_text
from engine.core.settings import Settings
from engine.data.examples import Example
from engine.errors import InputError
from engine.figures.types import Chart, Figure, Grid
from engine.messages import Message, printable
from engine.pipelines.assessments import Assessments
from engine.pipelines.histories import histories_among
from engine.pipelines.pipeline import Assessed
from engine.pipelines.recordings.pictures import waveform_chart
from engine.progress import Progress
from engine.report.content import BODY_SHARE, EVIDENCE_FIGURES, table_section, with_unread
from engine.report.document import Passage, Report, Section, assemble
from engine.report.histories import histories_report
from engine.tasks.bearing.geometry import BearingGeometry
from engine.tasks.registry import TITLES, get_pipeline, get_recording_pipeline

FIGURES_OF_A_FINDING = 2  # the most telling come first
MOST_REMARKS = 20  # in one list


def condition_report(assessments: Assessments, progress: Progress) -> Report:
    """Its headline is the worst state among the `assessments`, of which there must be at least one."""
    if assessments.baseline and histories_among(assessments.rows):
        return histories_report(assessments)
    evidence_step = progress.portion(0, BODY_SHARE)
    worst = _with_short_name(_with_figures(assessments, max(assessments.assessed, key=_rank), evidence_step))
    assessments = replace(
        assessments, results=(*map(_with_short_name, assessments.assessed), *assessments.failures)
    )
    row = worst.worst
    paragraphs = [wording.subject(row)]
    if row.recorded_at:
        paragraphs.append(Message("Recorded at {time}.", time=wording.recorded_text(row)))
    if len(assessments.rows) > 1:
        paragraphs.append(Message("This is the worst. {tally}", tally=wording.tally_text(assessments.tally)))
    is_tested = assessments.task.has_pass_or_fail and wording.tested_limits(row)
    blocks = [
        *([wording.pass_or_fail_grid(row)] if is_tested else []),
        *_findings(assessments, worst, evidence_step.silent()),
        *_grounds(worst),
        *_the_others(assessments),
    ]
    verdict = Message(
        "{state}: {headline}", state=wording.state_text(row.state), headline=wording.headline(row.condition)
    )
    return assemble(
        Message("{task} condition", task=TITLES[assessments.task.name]),
        Section(with_unread(verdict, len(assessments.failures)), paragraphs, blocks, row.state),
        assessments.model,
        [result.source for result in assessments.results],
        progress.portion(BODY_SHARE, 1),
    )


def _rank(result: Assessed) -> tuple[int, float]:
    return result.worst.condition.rank


def _with_short_name(result: Assessed) -> Assessed:
    """A report is handed on, so it names a file by its folder, and not by its whole path."""
    source = result.source
    name = source.name if isinstance(source, Example) else source.path.name
    file = printable(f"{source.path.absolute().parent.name}/{name}")
    return replace(result, rows=tuple(replace(row, file=file) for row in result.rows))


def _with_figures(assessments: Assessments, result: Assessed, progress: Progress) -> Assessed:
    """A large batch has kept none, so its worst recording is assessed once more."""
    if result.has_figures or not isinstance(result.source, Example):
        return result
    pipeline = get_pipeline(assessments.task.name)
    return pipeline.assess(assessments.model, result.source, assessments.limits, progress)


def _findings(assessments: Assessments, result: Assessed, progress: Progress) -> Iterator[Passage | Figure]:
    """Each with its evidence, its action and its plots. Those without plots of their own share the general ones."""
    condition = result.worst.condition
    shown: list[Figure | Passage] = []
    general = _general_figures(assessments, result, progress)
    if not condition.findings:
        yield Passage(Message("What this means"), (wording.sentence(condition), wording.action(condition)))
        yield from general
    for finding in condition.findings:
        heading = Message(
            "{state}: {headline}", state=wording.state_text(finding.state), headline=finding.title
        )
        if len(condition.findings) == 1:  # the headline has just named it
            heading = Message("What this means")
        action = Message("What to do: {action}", action=finding.action)
        yield Passage(heading, (finding.evidence, action), finding.state)
        for figure in finding.figures[:FIGURES_OF_A_FINDING] or general:
            if not any(_looks_the_same(figure, earlier) for earlier in shown):
                shown.append(figure)
                yield figure


def _looks_the_same(one: Figure | Passage, other: Figure | Passage) -> bool:
    """Each finding may have drawn the same chart for itself."""
    if not (isinstance(one, Chart) and isinstance(other, Chart)):
        return one is other
    if (one.title, one.markers, len(one.series)) != (other.title, other.markers, len(other.series)):
        return False
    return all(
        np.array_equal(mine.y, theirs.y) for mine, theirs in zip(one.series, other.series, strict=True)
    )


def _general_figures(
    assessments: Assessments, result: Assessed, progress: Progress
) -> list[Figure | Passage]:
    row, diagnosis = result.worst, result.diagnosis
    if not isinstance(result.source, Example):
        return _table_figures(result, progress)
    if row.figures:
        return list(row.figures[:EVIDENCE_FIGURES])
    example = result.source.edited(channel=row.channel)
    figures: list[Figure | Passage] = [waveform_chart(example.open(), progress)]
    if diagnosis and diagnosis.channel == row.channel:
        explain = get_recording_pipeline(assessments.task.name).explain
        figures += explain(example, assessments.model, diagnosis, progress).figures[:FIGURES_OF_A_FINDING]
    return figures


def _table_figures(result: Assessed, progress: Progress) -> list[Figure | Passage]:
    from engine.pipelines.tables.conditions import AssessedTable
    from engine.report.incidents import incident_blocks

    if result.diagnosis:
        return list(table_section(result.diagnosis, progress).figures)
    return (
        list(incident_blocks(result.incidents))
        if isinstance(result, AssessedTable) and result.incidents
        else []
    )


def _grounds(result: Assessed) -> Iterator[Passage | Figure]:
    """What was measured, what was not checked, and what was taken as given."""
    row = result.worst
    if row.measurements:
        yield wording.measurements_grid(row)
    if unchecked := (*row.condition.unchecked, *map(wording.proposal_text, row.proposals)):
        yield Passage(Message("Not checked"), unchecked)
    if isinstance(result.source, Example):
        yield _analysed(result.source, row)
    if row.context.declarations():
        yield _equipment(row.context)
    if result.notes:
        yield Passage(Message("How the file was read"), result.notes[:MOST_REMARKS])


def _analysed(example: Example, row: Assessment) -> Grid:
    """What another analyst needs in order to repeat the analysis."""
    rows: list[tuple[Cell, ...]] = []
    with suppress(InputError):  # the file may have gone since it was assessed
        signal = example.edited(channel=row.channel).open()
        rows.append((Message("Sample rate"), f"{signal.sample_rate_hz:,.10g}", "Hz"))
        rows.append((Message("Duration"), number_text(signal.end_s - signal.start_s), "s"))
    if isinstance(row.context, BearingGeometry):
        rows += [
            (name.upper(), number_text(multiple), Message("× shaft speed"))
            for name, multiple in row.context.multiples.items()
        ]
    return Grid(Message("What the analysis used"), ("", "", ""), tuple(rows))


def _equipment(context: Settings) -> Grid | Passage:
    title, given = (
        Message("The equipment as described")
        if not isinstance(context, BearingGeometry)
        else Message("The machine as described"),
        context.given(),
    )
    if not given:
        return Passage(title, (Message("Nothing was stated of it."),))
    rows = tuple(
        (setting.title, given[setting.name], setting.unit)
        for setting in context.declarations()
        if setting.name in given
    )
    return Grid(title, ("", "", ""), rows)


def _the_others(assessments: Assessments) -> Iterator[Passage | Figure]:
    rows = assessments.worst_first
    if len(rows) > 1:
        yield replace(assessments.grid(rows), title=Message("All that was assessed, the worst first"))
        if findings := tuple(cells for row in rows[1:] for cells in _finding_rows(row)):
            columns = (Message("Where"), Message("Finding"), Message("Evidence"), Message("What to do"))
            states = tuple(finding.state for row in rows[1:] for finding in row.condition.findings)
            yield Grid(Message("The other findings"), columns, findings, row_states=states)
        unchecked = list(assessments.unchecked.items())[:MOST_REMARKS]
        if any(count < len(rows) for _, count in unchecked):  # else the worst row's have said it all
            remarks = tuple(wording.in_some(sentence, count, len(rows)) for sentence, count in unchecked)
            yield Passage(Message("Not checked, in the whole batch"), remarks)
    if assessments.failures:
        problems = tuple((failure.error.message,) for failure in assessments.failures)
        yield Grid(Message("Files that could not be read"), ("",), problems)


def _finding_rows(row: Assessment) -> Iterator[tuple[str, str, str, str]]:
    for finding in row.condition.findings:
        title = Message(
            "{state}: {headline}", state=wording.state_text(finding.state), headline=finding.title
        )
        yield wording.subject(row), title, finding.evidence, finding.action
