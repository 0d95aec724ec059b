"""Telling the condition of recordings and tables, with or without a model."""

from collections.abc import Callable, Mapping, Sequence
from pathlib import Path
from typing import Any

from engine.api.assets import Workspace, store_of
from engine.api.reporting import check_export, refuse_replaced
from engine.api.sources import Data, examples, input_paths
from engine.condition.history import USUAL_BASELINE_COUNT, BaselineChoice
from engine.condition.limit import Level, Limit
from engine.data.outputs import OutputKind
from engine.errors import InputError
from engine.messages import Message
from engine.model.model import Model
from engine.model.task import TaskKind
from engine.pipelines.assessments import Assessments
from engine.pipelines.histories import with_histories
from engine.pipelines.pipeline import Assessed, Failure, Source
from engine.progress import Progress
from engine.report import check_destination
from engine.tasks.registry import get_pipeline
from engine.workspace.store import Store

Limits = Mapping[str, Sequence[Level]]  # the watch, alert and danger levels, by the measurement's key
MEASURING_SHARE = 0.9  # of the progress bar; judging the histories is the rest
ASSESSING_SHARE = 0.8  # of the progress bar, where a report follows


def user_limits(task: str, limits: Limits | None) -> tuple[Limit, ...]:
    """The limits, checked. Raises `InputError` for levels out of order, or a key that the task does not measure.

    Args:
        task: The task's name, such as "bearing".
        limits: The watch, alert and danger levels, by the key of a measurement or the name of a table's column.
            One or two of the three may be None. For a two-sided limit, each is a pair (lowest, highest).
    """
    pipeline = get_pipeline(task)
    return tuple(pipeline.user_limit(key, levels) for key, levels in (limits or {}).items())


def assess(
    task: str,
    data: Data,
    model: Model | None = None,
    *,
    limits: Limits | None = None,
    baseline: int = USUAL_BASELINE_COUNT,
    journal: str | Path | None = None,
    on_result: Callable[[Assessed | Failure], None] | None = None,
    strict: bool = True,
    workspace: Workspace = None,
    progress: Progress | None = None,
    **choices: Any,
) -> Assessments:
    """The condition of everything in `data`. A file that cannot be read does not stop the rest.

    The result's `table()` is a polars frame, as `navdiag assess` writes it. A large batch keeps no figures.

    Args:
        task: The task's name, such as "bearing".
        data: Recordings or tables; see `engine.api`.
        model: If it is given, its verdicts are added to the findings.
        limits: As `user_limits` takes them. Each replaces the task's own limit on that measurement.
        baseline: Recordings of one asset and channel with times are a history. Its first so many are taken as healthy.
        journal: For recordings, a folder in which results are kept as they come, so that an interrupted call resumes.
        on_result: Is called with each source's `Assessed` or `Failure`, as it comes, before histories are judged.
        strict: Whether to raise `InputError` if no source at all could be assessed.
        workspace: For vessels, the one whose list to alarm on applies. The default is the user's own.
        progress: Follows the work, and can cancel it.
        choices: How to read the data; see `engine.api`.
    """
    require_model_of(task, model)
    pipeline, checked = get_pipeline(task), user_limits(task, limits)
    choice, sources = BaselineChoice(baseline), examples(task, data, **choices)
    whole = progress or Progress()
    progress = whole.portion(0, MEASURING_SHARE)
    if journal and pipeline.task.kind is TaskKind.RECORDINGS:
        from engine.workspace.batch import assess_batch

        arriving = assess_batch(pipeline.task, model, sources, checked, Store(Path(journal)), progress)
    else:
        arriving = pipeline.assess_each(model, sources, checked, progress)
    results = []
    for arrived in arriving:
        result = arrived
        if isinstance(arrived, Assessed):
            try:
                result = _with_alerts(task, arrived, model, workspace, progress)
            except InputError as error:  # the file is read again, and may have gone
                result = Failure(arrived.source, error)
        results.append(result)
        if on_result:
            on_result(result)
    results = with_histories(pipeline.task, results, choice, whole.portion(MEASURING_SHARE, 1))
    assessments = Assessments(pipeline.task, model, tuple(results), checked, choice)
    if strict:
        assessments.require_any()
    return assessments


def assess_one(
    task: str,
    source: Source,
    model: Model | None = None,
    *,
    limits: Limits | None = None,
    workspace: Workspace = None,
    progress: Progress | None = None,
) -> Assessed:
    """The condition of one recording or table, with all its figures.

    Args:
        task: The task's name, such as "bearing".
        source: One of those that `examples` gives.
        model: If it is given, its verdicts are added to the findings.
        limits: As `user_limits` takes them.
        workspace: For vessels, the one whose list to alarm on applies. The default is the user's own.
        progress: Follows the work, and can cancel it.
    """
    require_model_of(task, model)
    progress = progress or Progress()
    assessed = get_pipeline(task).assess(model, source, user_limits(task, limits), progress)
    return _with_alerts(task, assessed, model, workspace, progress)


def _with_alerts(
    task: str, assessed: Assessed, model: Model | None, workspace: Workspace, progress: Progress
) -> Assessed:
    if not get_pipeline(task).task.has_contacts:
        return assessed
    from engine.workspace.contacts.assessing import with_alerts  # it loads the vessel task

    return with_alerts(store_of(workspace), assessed, model, progress.silent())


def require_model_of(task: str, model: Model | None) -> None:
    """Raises `InputError` if there is a model, and it is another task's."""
    name = get_pipeline(task).task.name
    if model and model.task != name:
        raise InputError(
            Message("This is a {other} model, and not a {task} model.", other=model.task, task=name)
        )


def report_assessments(
    assessments: Assessments, path: str | Path, *, progress: Progress | None = None
) -> None:
    """Write a report, the worst first. It replaces an earlier report, and no other file.

    Args:
        assessments: What `assess` returned.
        path: The .pdf or .html file to write.
        progress: Follows the work, and can cancel it.
    """
    from engine.report.conditions import condition_report
    from engine.report.writers import write_report

    assessments.require_any()
    check_destination(Path(path), [result.source.path for result in assessments.results])
    refuse_replaced(assessments.replaced_inputs())
    write_report(condition_report(assessments, progress or Progress()), Path(path))


def export_assessments(
    task: str,
    data: Data,
    out: str | Path,
    model: Model | None = None,
    *,
    limits: Limits | None = None,
    baseline: int = USUAL_BASELINE_COUNT,
    report_path: str | Path | None = None,
    workspace: Workspace = None,
    progress: Progress | None = None,
    **choices: Any,
) -> Assessments:
    """`assess`, and write the result.

    Args:
        task: The task's name, such as "bearing".
        data: Recordings or tables; see `engine.api`.
        out: The .csv or .xlsx file to write.
        model: If it is given, its verdicts are added to the findings.
        limits: As `user_limits` takes them.
        baseline: As `assess` takes it.
        report_path: A .pdf or .html file that gets a report too.
        workspace: For vessels, the one whose list to alarm on applies. The default is the user's own.
        progress: Follows the work, and can cancel it.
        choices: How to read the data; see `engine.api`.
    """
    from engine.data.writing import write_table

    progress, share = progress or Progress(), ASSESSING_SHARE if report_path else 1
    sources = examples(task, data, **choices)
    check_export(Path(out), OutputKind.ASSESSMENTS, report_path, input_paths(data, sources))
    assessments = assess(
        task,
        sources,
        model,
        limits=limits,
        baseline=baseline,
        workspace=workspace,
        progress=progress.portion(0, share),
    )
    write_table(assessments.table(), Path(out))
    if report_path:
        report_assessments(assessments, report_path, progress=progress.portion(share, 1))
    return assessments
