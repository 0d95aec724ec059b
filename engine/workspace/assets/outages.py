"""Points whose watch has lost its source. Their last reading is no proof of how they are now."""

from collections.abc import Sequence
from dataclasses import replace

from engine.condition.alarm import Alarm
from engine.condition.condition import Condition
from engine.condition.finding import Finding
from engine.condition.state import State
from engine.condition.wording import marked_name
from engine.messages import Message
from engine.workspace.alarms.log import IS_OPEN
from engine.workspace.alarms.records import alarm_from
from engine.workspace.assets.asset import Asset
from engine.workspace.assets.database import Database
from engine.workspace.assets.views import NO_VERDICT, PointSummary

_ACTIVE = (
    f"SELECT key, record FROM alarm_log WHERE {IS_OPEN} AND is_active AND state = ? AND asset_key IS NOT NULL"
)


def active_outages(database: Database) -> list[Alarm]:
    """The watches' active alarms that say that something gives no signal."""
    return [alarm_from(key, record, None) for key, record in database.sql.execute(_ACTIVE, [State.NO_SIGNAL])]


def in_view_of(outages: Sequence[Alarm], asset: Asset, point: PointSummary) -> PointSummary:
    """With the finding of an outage that concerns it, unless its last reading shows that already."""
    latest = point.latest

    def concerns_it(alarm: Alarm) -> bool:
        is_at_this_point = not alarm.points or bool({point.point.name, point.point.channel} & set(alarm.points))
        return asset.key in alarm.asset_keys and is_at_this_point

    alarm = next(filter(concerns_it, outages), None)
    if (
        alarm is None
        or latest is None
        or any(each.state is State.NO_SIGNAL for each in latest.condition.findings)
    ):
        return point
    action = Message("See its watch, in the Live tab.")
    finding = Finding(NO_VERDICT, State.NO_SIGNAL, Message("No current verdict"), alarm.text, action)
    condition = Condition.joined([latest.condition, Condition.of([finding])])
    return replace(point, latest=replace(latest, condition=condition))
