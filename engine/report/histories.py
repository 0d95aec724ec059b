"""The report on a batch that holds histories. It has the same pages as one on the register's assets."""

from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace

from engine.condition.assessment import Assessment
from engine.condition.trend.trend import Trend
from engine.figures.types import Grid
from engine.messages import Message, facts, printable
from engine.model.model import model_grid
from engine.pipelines.assessments import Assessments
from engine.pipelines.histories import histories_among
from engine.pipelines.pipeline import Source
from engine.report.assets import all_assets_report, asset_report
from engine.report.case import Case, PointCase
from engine.report.content import with_unread
from engine.report.document import Block, Report


def histories_report(assessments: Assessments) -> Report:
    """Each history counts as it is at its latest reading."""
    cases, more = sorted(_cases(assessments), key=lambda case: case.worst.rank, reverse=True), list[Block]()
    if assessments.failures:
        problems = tuple((failure.error.message,) for failure in assessments.failures)
        more.append(Grid(Message("Files that could not be read"), ("",), problems))
    if assessments.model:
        more.append(model_grid(assessments.model))
    report = asset_report(cases[0], more) if len(cases) == 1 else all_assets_report(cases, more)
    return replace(report, verdict=with_unread(report.verdict, len(assessments.failures)))


def _cases(assessments: Assessments) -> Iterator[Case]:
    """One for each asset. A row that is in no history is a point of its own, so that no finding is lost."""
    sources = {id(row): result.source for result in assessments.assessed for row in result.rows}
    histories = list(histories_among(assessments.rows).values())
    in_histories = {id(row) for history in histories for row in history}
    by_asset: dict[str, list[list[Assessment]]] = defaultdict(list)
    for rows in (*histories, *([row] for row in assessments.rows if id(row) not in in_histories)):
        by_asset[rows[0].asset or printable(sources[id(rows[0])].path.name)].append(rows)
    by_model = assessments.model is not None and assessments.model.simulated
    for name, members in by_asset.items():
        points = [_point(assessments, rows, sources, None if members[1:] else name) for rows in members]
        is_simulated = by_model or any(sources[id(row)].simulated for rows in members for row in rows)
        yield Case(
            name,
            tuple(sorted(points, key=lambda point: point.rank, reverse=True)),
            "",
            is_simulated,
            has_pass_or_fail=assessments.task.has_pass_or_fail,
        )


def _point(
    assessments: Assessments, rows: Sequence[Assessment], sources: Mapping[int, Source], asset: str | None
) -> PointCase:
    """`asset` is given where this is its only point, and then names the line."""
    latest, task = rows[-1], assessments.task
    name = Message("channel {name}", name=latest.channel) if latest.channel else ""
    if len(rows) == 1:
        return PointCase(facts(printable(sources[id(latest)].path.name), name), latest, 1)
    trend = replace(
        Trend.of(asset or name, rows),
        baseline=assessments.baseline if task.has_baseline else None,
        files=tuple(str(sources[id(row)].path.absolute()) for row in rows),
    )
    return PointCase(name, latest, len(rows), trend)
