"""`navdiag assess`: the condition of recordings or tables, with or without a model."""

from pathlib import Path
from typing import Annotated

from typer import Exit

from engine.cli import options
from engine.cli.asset_options import Workspace
from engine.cli.limits import LimitTexts, limits_from
from engine.cli.options import Choices, Report, TaskName, argument, option, with_choices
from engine.cli.terminal import print_summary, progress_bar, say_written, tell_error, tell_notes
from engine.messages import Message


@with_choices(options.READING, options.MACHINE, options.COLUMNS)
def assess(
    task: TaskName,
    data: Annotated[list[str], argument(Message("Files, folders or manifests."), "DATA...")],
    choices: Choices,
    out: Annotated[Path, option(Message("The assessments to write: CSV, or .xlsx."), metavar="OUT.csv")],
    model: Annotated[
        Path | None, option(Message("Add this model's verdicts to the findings."), metavar="MODEL.h5")
    ] = None,
    limit: LimitTexts = None,
    baseline: Annotated[
        int,
        option(
            Message("The first so many recordings of each asset and channel are healthy."), min=1, metavar="N"
        ),
    ] = 12,
    report: Report = None,
    workspace: Workspace = None,
) -> None:
    from engine import api

    limits = limits_from(limit)
    opened = api.load_model(model, task) if model else None
    with progress_bar(Message("Assessing")) as progress:
        assessments = api.export_assessments(
            task,
            data,
            out,
            opened,
            limits=limits,
            baseline=baseline,
            report_path=report,
            workspace=workspace,
            progress=progress,
            **choices,
        )
    print_summary(api.assessments_summary(assessments))
    rows = len(assessments.rows)
    say_written(rows, out)
    tell_notes(api.assessments_notes(assessments))
    for failure in assessments.failures:
        tell_error(failure.error)
    raise Exit(1 if assessments.failures else 0)
