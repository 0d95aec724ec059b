"""What the watches know of a point, and its last reading may not: an active alarm, a lost source, or a pause."""

from dataclasses import dataclass, replace

from engine.condition.alarm import Alarm
from engine.condition.condition import Condition
from engine.condition.finding import Finding
from engine.condition.state import State
from engine.messages import Message
from engine.workspace.alarms.log import IS_OPEN
from engine.workspace.alarms.records import alarm_from
from engine.workspace.assets.asset import Asset
from engine.workspace.assets.database import Database
from engine.workspace.assets.views import NO_VERDICT, PointSummary
from engine.workspace.store import WATCHES

ACTIVE_ALARM = "active_alarm"  # the key of the finding
_ACTIVE = f"SELECT key, record FROM alarm_log WHERE {IS_OPEN} AND is_active AND asset_key IS NOT NULL"
_PAUSED = "SELECT key FROM entries WHERE shelf = ? AND json_extract(value, '$.paused')"
_SEE_IT = Message("See its watch, in the Live tab.")


@dataclass(frozen=True)
class WatchNews:
    alarms: tuple[Alarm, ...] = ()  # the active ones, the worst first
    paused: frozenset[str] = frozenset()  # the assets' keys

    @classmethod
    def of(cls, database: Database) -> "WatchNews":
        alarms = [alarm_from(key, record, None) for key, record in database.sql.execute(_ACTIVE)]
        alarms.sort(key=lambda alarm: alarm.state.severity(), reverse=True)
        return cls(tuple(alarms), frozenset(key for (key,) in database.sql.execute(_PAUSED, [WATCHES])))

    def added_to(self, asset: Asset, point: PointSummary) -> PointSummary:
        """So that a point is never calm while its watch is not. One that needs attention already stays as it is."""
        latest = point.latest
        if latest is None or latest.state.needs_attention or not (finding := self._finding(asset, point)):
            return point
        condition = Condition.joined([latest.condition, Condition.of([finding])])
        return replace(point, latest=replace(latest, condition=condition))

    def _finding(self, asset: Asset, point: PointSummary) -> Finding | None:
        if asset.key in self.paused:
            evidence = Message("Nothing has been judged since its last reading.")
            return Finding(NO_VERDICT, State.NO_SIGNAL, Message("Watch paused"), evidence, _SEE_IT)
        for alarm in self.alarms:
            is_at_this_point = not alarm.points or {point.point.name, point.point.channel} & set(alarm.points)
            if asset.key in alarm.asset_keys and is_at_this_point:
                if alarm.state is State.NO_SIGNAL:
                    return Finding(
                        NO_VERDICT, alarm.state, Message("No current verdict"), alarm.text, _SEE_IT
                    )
                return Finding(
                    ACTIVE_ALARM, alarm.state, Message("Alarm not yet cleared"), alarm.text, _SEE_IT
                )
        return None
