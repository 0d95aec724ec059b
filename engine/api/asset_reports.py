"""Reports on the assets of a workspace. `workspace` is its folder or its `Store`; the default is the user's own."""

from pathlib import Path

from engine.api.assets import Workspace, asset_summary, history, overview
from engine.api.trends import point_title, trend_of
from engine.errors import InputError
from engine.messages import Message
from engine.progress import Progress
from engine.report import check_destination
from engine.report.case import MOST_DRAWN_POINTS, Case, PointCase
from engine.tasks.registry import get_task
from engine.workspace.assets.asset import Asset
from engine.workspace.assets.views import AssetSummary

READING_SHARE = 0.5  # of the progress bar. The rest is for drawing.


def report_asset(
    asset: Asset | str, path: str | Path, *, workspace: Workspace = None, progress: Progress | None = None
) -> None:
    """Write a report whose first page says how one asset is. It replaces an earlier report, and no other file.

    Args:
        asset: An `Asset`, or its name.
        path: The .pdf or .html file to write.
        workspace: See above.
        progress: Follows the work, and can cancel it.
    """
    from engine.report.assets import asset_report
    from engine.report.writers import write_report

    check_destination(Path(path))
    case = _case_of(asset_summary(asset, workspace=workspace), workspace, has_trends=True)
    (progress or Progress()).check()
    write_report(asset_report(case), Path(path))


def report_assets(path: str | Path, *, workspace: Workspace = None, progress: Progress | None = None) -> None:
    """Write a report on all the assets: a first page, the worst first, and a page for each that needs attention.

    Args:
        path: The .pdf or .html file to write.
        workspace: See above.
        progress: Follows the work, and can cancel it.
    """
    from engine.report.assets import all_assets_report
    from engine.report.writers import write_report

    check_destination(Path(path))
    summaries = overview(workspace=workspace)
    if not summaries:
        raise InputError(Message("There are no assets to report on."))
    steps = (progress or Progress()).portion(0, READING_SHARE).each(summaries)
    cases = [_case_of(summary, workspace, has_trends=summary.state.needs_attention) for summary, _ in steps]
    write_report(all_assets_report(cases), Path(path))


def _case_of(summary: AssetSummary, workspace: Workspace, *, has_trends: bool) -> Case:
    asset, points = summary.asset, []
    for order, each in enumerate(summary.points):
        is_drawn = has_trends and each.count and order < MOST_DRAWN_POINTS
        trend = trend_of(history(asset, each.point.name, workspace=workspace)) if is_drawn else None
        points.append(PointCase(point_title(each.point), each.latest, each.count, trend, each.is_overdue))
    return Case(
        asset.name,
        tuple(points),
        asset.place,
        asset.is_simulated,
        summary.notes,
        get_task(asset.task).has_pass_or_fail,
    )
