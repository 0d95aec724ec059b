from dataclasses import replace
from datetime import datetime, timedelta

from engine import api
from engine.condition.assessment import Assessment
from engine.condition.condition import Condition
from engine.messages import Message
from engine.watches.views import no_verdict
from engine.workspace.assets import live_readings
from engine.workspace.store import default_store


def test_a_lost_signal_displaces_no_earlier_reading_that_has_no_file():
    """Neither those of a full disk nor those of earlier losses have one."""
    asset = api.save_asset(api.new_asset("Pump", "bearing"))
    (point,), began = asset.points, datetime(2026, 3, 1)
    condition = Condition.of([no_verdict(Message("Source lost"), "unplugged")])
    lost = Assessment("", point.channel, asset.name, began, condition, context=point.context)
    for hours in range(3):
        later = replace(lost, recorded_at=began + timedelta(hours=hours))
        live_readings.append(default_store(), asset, point, later, None)
    assert api.asset_summary("Pump").count == 3
