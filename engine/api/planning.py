"""Planning with a forecast: its bounds, the least change that reaches a rate, and the briefing."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import TYPE_CHECKING, Any

from engine.api.reporting import check_export, refuse_replaced
from engine.api.sources import Data, examples, input_paths
from engine.api.summaries import Summary
from engine.data.outputs import OutputKind
from engine.errors import InputError
from engine.evaluation.bounds import Bound, bounds_text, checked_bounds
from engine.messages import Message
from engine.model.interfaces import Regressor
from engine.model.model import Model
from engine.progress import Progress
from engine.report import check_destination
from engine.tasks.registry import get_task

if TYPE_CHECKING:  # importing them loads polars
    import polars as pl

    from engine.pipelines.tables.diagnosis import TableDiagnosis
    from engine.tasks.sortie.planning.forecast import Forecast
    from engine.tasks.sortie.planning.scenario import Scenario
    from engine.tasks.sortie.planning.search import Plan

Levers = Mapping[str, tuple[float, float] | None] | Sequence[str]
MOST_PLANNED_ROWS = 2000
MOST_PRINTED = 20
PLANNING_SHARE = 0.8  # of the progress bar, where there is a report too


@dataclass(frozen=True, eq=False)
class Plans:
    """One for each row of a table, in its order."""

    forecast: "Forecast"
    plans: tuple["Plan", ...]

    def table(self) -> "pl.DataFrame":
        """As `navdiag plan` writes it."""
        from engine.tasks.sortie.planning.export import plans_frame

        return plans_frame(self.forecast, self.plans)


def plan(
    model: Model,
    data: Data,
    reach: float,
    levers: Levers = (),
    *,
    chance: float = 0.5,
    progress: Progress | None = None,
    **choices: Any,
) -> Plans:
    """For each day, the least change to the levers with which it reaches a rate. That rests on association.

    Args:
        model: A model of the sortie rate.
        data: One table of days. Indicators that it lacks are unknown.
        reach: The rate to reach.
        levers: The columns that may be changed: a list, or a mapping to each one's (low, high). One with no range
            moves within that of training. With none, the result only has each day's chance.
        chance: How likely the rate must be, from 0.5 to 0.99. At 0.5 it is enough that the prediction reaches it.
        progress: Follows the work, and can cancel it.
        choices: How to read the data; see `engine.api`.
    """
    from engine.pipelines.tables.diagnosis import TableDiagnosis
    from engine.pipelines.tables.source import TableSource
    from engine.tasks.sortie.planning.day import Day
    from engine.tasks.sortie.planning.forecast import Forecast
    from engine.tasks.sortie.planning.search import Goal, Lever, find_plan

    _regressor_of(model)
    task, progress, goal = get_task(model.task), progress or Progress(), Goal(reach, chance)
    spans = (
        levers
        if isinstance(levers, Mapping)
        else dict.fromkeys([levers] if isinstance(levers, str) else levers)
    )

    def levers_of(day: Day) -> list[Lever]:
        return [*{lever.column: lever for lever in (Lever.of(day, *each) for each in spans.items())}.values()]

    levers_of(Day.typical(model))  # so that a wrong one is refused before the table is read
    source = TableSource.joined(examples(model.task, data, **choices))
    if (rows := source.open_for(task).with_any_rows().height) > MOST_PLANNED_ROWS:
        reason = Message(
            "At most {most:,} days can be planned at once, and there are {rows:,}.",
            most=MOST_PLANNED_ROWS,
            rows=rows,
        )
        raise InputError(reason, source.path)
    forecast = Forecast(TableDiagnosis.of(task, model, source, progress.silent()))
    days = map(forecast.day, range(len(forecast)))
    plans = (find_plan(day, goal, levers_of(day), step) for day, step in progress.each(list(days)))
    return Plans(forecast, tuple(plans))


def export_plans(
    model: Model,
    data: Data,
    out: str | Path,
    reach: float,
    levers: Levers = (),
    *,
    chance: float = 0.5,
    report_path: str | Path | None = None,
    progress: Progress | None = None,
    **choices: Any,
) -> Plans:
    """`plan`, and write the result.

    Args:
        model: A model of the sortie rate.
        data: One table of days.
        out: The .csv or .xlsx file to write.
        reach: The rate to reach.
        levers: The columns that may be changed, as `plan` takes them.
        chance: How likely the rate must be.
        report_path: A .pdf or .html file that gets a briefing too.
        progress: Follows the work, and can cancel it.
        choices: How to read the data; see `engine.api`.
    """
    from engine.data.writing import write_table

    progress, share = progress or Progress(), PLANNING_SHARE if report_path else 1
    sources = examples(model.task, data, **choices)
    check_export(Path(out), OutputKind.PLANS, report_path, input_paths(data, sources))
    planned = plan(model, sources, reach, levers, chance=chance, progress=progress.portion(0, share))
    write_table(planned.table(), Path(out))
    if report_path:
        plans = planned.plans if levers else ()
        report_briefing(
            planned.forecast.diagnosis, report_path, reach, plans=plans, progress=progress.portion(share, 1)
        )
    return planned


def report_briefing(
    diagnosis: "TableDiagnosis",
    path: str | Path,
    reach: float | None = None,
    *,
    scenarios: Sequence["Scenario"] = (),
    plans: Sequence["Plan"] = (),
    progress: Progress | None = None,
) -> None:
    """Write a briefing: day by base, with intervals, chances and the indicators that hold each day back.

    Args:
        diagnosis: One of the `diagnoses` that `predict` gave, with a model of the sortie rate.
        path: The .pdf or .html file to write.
        reach: The rate whose chance is given for each day.
        scenarios: Imagined days to list beside them.
        plans: The `plans` that `plan` gave for the same table.
        progress: Follows the work, and can cancel it.
    """
    from engine.report.briefing import briefing_report
    from engine.report.writers import write_report
    from engine.tasks.sortie.planning.forecast import Forecast

    _regressor_of(diagnosis.model)
    check_destination(Path(path), diagnosis.source.files)
    refuse_replaced([] if diagnosis.revision.is_current() else [diagnosis.source.path])
    write_report(
        briefing_report(Forecast(diagnosis), reach, scenarios, plans, progress or Progress()), Path(path)
    )


def plans_summary(planned: Plans) -> Summary:
    """What the command line prints of plans.

    Args:
        planned: What `plan` returned.
    """
    from engine.tasks.sortie.figures.briefing import plans_grid
    from engine.tasks.sortie.findings import ASSOCIATION

    plans = planned.plans
    cut = (
        [Message("Only the first {most} are listed.", most=MOST_PRINTED)] if len(plans) > MOST_PRINTED else []
    )
    tally = Message(
        "{reaching:,} of {count:,} can reach it.",
        reaching=sum(each.reaches for each in plans),
        count=len(plans),
    )
    return [plans_grid(planned.forecast, plans[:MOST_PRINTED]), *cut, tally, ASSOCIATION]


def with_bounds(
    model: Model,
    at_least: Sequence[float | str] = (),
    at_most: Sequence[float | str] = (),
    *,
    replacing: bool = False,
) -> Model:
    """A copy of a model of the sortie rate whose predictions keep to these bounds too.

    Args:
        model: What `train` or `load_model` returned. Its bounds are `model.predictor.bounds`.
        at_least: Numbers, or names of its columns, that no prediction may fall below.
        at_most: Likewise, that none may pass.
        replacing: Drop the bounds that it had, unless they are given again.
    """
    from engine.model.file import note_revision
    from engine.pipelines.tables.encoder import encoder_of
    from engine.tasks.sortie.auto.regressor import BlendRegressor

    regressor = _regressor_of(model)
    assert isinstance(regressor, BlendRegressor)
    wanted = [
        *(() if replacing else regressor.bounds),
        *(Bound(False, at) for at in at_least),
        *(Bound(True, at) for at in at_most),
    ]
    learnt = {bound: bound for bound in regressor.bounds}  # which know more than those that equal them
    bounds = tuple(learnt.get(bound, bound) for bound in checked_bounds(wanted, encoder_of(model).numbers))
    revised = model.revised(
        Message("The bounds were changed after this validation."), predictor=replace(regressor, bounds=bounds)
    )
    note_revision(model, revised)
    return revised


def bounds_summary(model: Model) -> Summary:
    """What a model's predictions are kept within. It is empty for a model of classes.

    Args:
        model: What `train` or `load_model` returned.
    """
    if not isinstance(model.predictor, Regressor):
        return []
    return [
        Message(
            "Bounds on {target}: {bounds}.", target=model.target, bounds=bounds_text(model.predictor.bounds)
        )
    ]


def _regressor_of(model: Model) -> Regressor:
    if not isinstance(model.predictor, Regressor):
        raise InputError(
            Message(
                "This needs a model of the sortie rate, and this one is of the {task} task.", task=model.task
            )
        )
    return model.predictor
