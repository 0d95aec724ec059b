"""What each asset is watched by, as the workspace keeps it."""

from dataclasses import dataclass, field, replace
from enum import StrEnum
from pathlib import Path

from engine.condition.wording import marked_name
from engine.core.settings import setting
from engine.live.alarm_rules import AlarmRules
from engine.messages import Message, printable
from engine.workspace.alarms import log
from engine.workspace.assets import register
from engine.workspace.assets.asset import Asset
from engine.workspace.assets.database import looking
from engine.workspace.merging import Record
from engine.workspace.store import WATCHES, Store

BOOKMARKS = "watch bookmarks"  # the section that says how far each has got, by its asset's key


class SourceKind(StrEnum):
    """The values are stored."""

    DEVICE = "device"
    FOLDER = "folder"
    LOG = "log"
    SIMULATOR = "simulator"


class WatchSettings(AlarmRules):
    reading_every_min: float = setting(
        10.0,
        Message("A reading every"),
        Message("How often a signal or a log adds to the history. A change of state adds a reading at once."),
        unit="min",
        low=0.1,
        high=24 * 60,
    )
    record: bool = setting(
        False,
        Message("Record all of it"),
        Message(
            "Keep the whole signal, within the disk budget. Otherwise only alarms and readings keep some."
        ),
    )


@dataclass(frozen=True)
class WatchPlan:
    """The asset's points say which inputs or devices are judged, and how."""

    kind: SourceKind
    path: Path | None = None  # of the log; or of the folder, where None stands for all the asset's own
    device: str = ""
    sample_rate_hz: float | None = None  # of the device
    tachometer: int | None = None  # its input on the device, counted from 1
    settings: WatchSettings = field(default_factory=WatchSettings)
    is_paused: bool = False
    simulated_state: str | None = None  # such as a fault that is switched on

    @property
    def source_name(self) -> str:
        if self.kind is SourceKind.SIMULATOR:
            return Message("simulator")
        return printable(str(self.path)) if self.path else self.device or Message("its folders")


@dataclass(frozen=True)
class AssetWatch:
    asset: Asset
    plan: WatchPlan

    @property
    def title(self) -> str:
        """The name under which it is shown, and alarms."""
        return marked_name(self.asset.name, is_simulated=self.asset.is_simulated)


def stored_watches(store: Store) -> list[AssetWatch]:
    """By their assets' names."""
    records = store.section(WATCHES)
    with looking(store) as database:
        assets = [asset for key in records if (asset := register.with_key(database, key))]
    watches = [AssetWatch(asset, _plan_from(records[asset.key], store)) for asset in assets]
    return sorted(watches, key=lambda watch: watch.asset.name.casefold())


def save_plan(store: Store, asset: Asset, plan: WatchPlan | None) -> None:
    """None removes the watch. The alarms of one that is removed or paused end, since nothing would ever clear them."""
    entries = {WATCHES: {asset.key: plan and _record(plan, store)}}
    if plan and not plan.is_paused:
        log.save(store, [], entries)
        return
    own = [
        alarm
        for alarm in log.active(store)
        if alarm.asset_key is not None and alarm.asset_keys == {asset.key}
    ]
    ended = [replace(alarm, is_abandoned=True) for alarm in own]
    log.save(store, ended, entries if plan else entries | {BOOKMARKS: {asset.key: None}})


def _record(plan: WatchPlan, store: Store) -> Record:
    return {
        "kind": plan.kind.value,
        "path": plan.path and store.reference(plan.path),
        "device": plan.device,
        "sample_rate_hz": plan.sample_rate_hz,
        "tachometer": plan.tachometer,
        "settings": plan.settings.given(),
        "paused": plan.is_paused,
        "simulated_state": plan.simulated_state,
    }


def _plan_from(record: Record, store: Store) -> WatchPlan:
    return WatchPlan(
        SourceKind(record["kind"]),
        record["path"] and store.folder / record["path"],
        record["device"],
        record["sample_rate_hz"],
        record["tachometer"],
        WatchSettings.parse(record["settings"]),
        record["paused"],
        record["simulated_state"],
    )
