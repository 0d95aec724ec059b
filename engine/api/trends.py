"""The histories of assets, as the Trend page and the reports draw them."""

from engine.condition.trend.trend import Trend
from engine.condition.wording import marked_name
from engine.messages import Message
from engine.tasks.registry import get_task
from engine.workspace.assets.asset import Point
from engine.workspace.assets.views import History


def point_title(point: Point) -> str:
    """A bare number would not say what it is."""
    is_number = point.name == (point.channel or "1") and point.name.isdigit()
    return Message("channel {name}", name=point.name) if is_number else point.name


def trend_of(history: History, *, among_assets: bool = False) -> Trend:
    """Its name is no longer than it takes to tell it from its asset's other points, or else `among_assets`."""
    asset, point = history.asset, point_title(history.point)
    has_one_point = len(asset.points) == 1
    full_name = asset.name if has_one_point else Message("{asset}, {point}", asset=asset.name, point=point)
    return Trend(
        full_name if among_assets or has_one_point else point,
        history.times_s,
        history.states,
        history.quantities,
        history.values,
        history.leading_key,
        history.latest,
        history.notes,
        history.point.baseline if get_task(history.asset.task).has_baseline else None,
        history.files,
        history.digests,
        history.spectra_db,
        history.spectra_top_hz,
        marked_name(full_name, is_simulated=asset.is_simulated),
    )
