"""What the dialog for a watch offers, and what becomes of its entries."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from pathlib import Path

from engine import api
from engine.data.names import match_key
from engine.errors import InputError
from engine.live.devices import InputDevice, input_devices
from engine.messages import Message
from engine.tasks.registry import TITLES, get_task
from engine.watches.plans import AssetWatch, SourceKind, WatchSettings
from engine.workspace.assets.asset import Asset
from engine.workspace.runs import Runs
from engine.workspace.store import default_store

USUAL_RATE_HZ = 48_000  # it reaches past the ringing of bearings, and nearly every interface takes it


@dataclass(frozen=True)
class Offers:
    unwatched: tuple[Asset, ...] = ()
    tasks_with_a_model: tuple[str, ...] = ()  # that a new asset would be given
    devices: Mapping[str, InputDevice] = field(default_factory=dict)
    device_problem: str = ""  # why there are none

    def asset_named(self, name: str) -> Asset | None:
        return next((asset for asset in self.unwatched if match_key(asset.name) == match_key(name)), None)


@dataclass(frozen=True)
class SourceEntries:
    kind: SourceKind
    path: str
    device: str
    sample_rate_hz: float | None
    inputs: str  # as they were typed; empty for the usual ones
    tachometer: int  # 0 for none


@dataclass(frozen=True)
class WatchEntries:
    asset: str  # its name
    task: str
    is_new: bool
    machine: Mapping[str, object]  # this and the model are for a new asset
    model: Path | None
    source: SourceEntries
    settings: WatchSettings


def offers_for() -> Offers:
    """It reads the workspace and looks for devices, so it is not for the window's thread."""
    store, watched = default_store(), {watch.asset.key for watch in api.watches()}
    unwatched = tuple(asset for asset in api.assets() if asset.key not in watched)
    tasks = [get_task(name) for name in TITLES]
    with_a_model = tuple(task.name for task in tasks if not task.has_shaft and Runs(store, task).in_service)
    try:
        return Offers(unwatched, with_a_model, input_devices())
    except InputError as error:
        return Offers(unwatched, with_a_model, {}, error.message)


def usual_rate_hz(device: InputDevice) -> float:
    """The device's own, unless that is lower than it need be."""
    return (
        max(device.sample_rate_hz, USUAL_RATE_HZ)
        if USUAL_RATE_HZ in device.rates_hz
        else device.sample_rate_hz
    )


def usual_inputs(asset: Asset | None, device: InputDevice | None) -> str:
    """Those that are judged if none are typed."""
    if asset:
        return ", ".join(point.channel or "1" for point in asset.points)
    return "" if device is None else "1" if device.channels == 1 else f"1-{device.channels}"


def save(entries: WatchEntries) -> AssetWatch:
    source, is_device = entries.source, entries.source.kind is SourceKind.DEVICE
    asset: Asset | str = entries.asset
    if entries.is_new:
        model = api.load_model(entries.model, entries.task) if entries.model else None
        asset = api.change_asset(
            api.new_asset(entries.asset, entries.task), model=model, choices=entries.machine
        )
    return api.set_watch(
        asset,
        _source_text(source),
        sample_rate_hz=source.sample_rate_hz,
        inputs=source.inputs if is_device and source.inputs else None,
        tachometer=source.tachometer if is_device else None,
        settings=dict(entries.settings),
    )


def _source_text(source: SourceEntries) -> str | Path:
    if source.kind is SourceKind.SIMULATOR:
        return "simulator"
    if source.kind is SourceKind.DEVICE and source.device:
        return f"device:{source.device}"
    if source.kind is SourceKind.DEVICE:
        raise InputError(Message("There is no device to watch. Plug one in, and press Look again."))
    if source.kind is SourceKind.LOG and not source.path:
        raise InputError(Message("Choose the log to watch."))
    return Path(source.path) if source.path else "folders"
