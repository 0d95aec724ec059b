"""Giving assets a live source, and keeping watch over them with no window."""

import threading
from collections.abc import Callable, Mapping, Sequence
from contextlib import suppress
from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING

from engine.api.asset_changes import change_asset
from engine.api.assets import Workspace, get_asset, save_asset, store_of
from engine.api.monitoring import DEVICE_PREFIX
from engine.api.sources import settings_of
from engine.condition.alarm import Alarm
from engine.condition.assessment import Assessment
from engine.errors import InputError
from engine.figures.types import Grid
from engine.messages import Message, facts
from engine.tasks.registry import get_task
from engine.workspace.assets import formats
from engine.workspace.assets.asset import Asset, Point
from engine.workspace.assets.belonging import absolute

if TYPE_CHECKING:  # the live machinery is loaded on first use
    from engine.watches.plans import AssetWatch, WatchPlan

SIMULATOR, OWN_FOLDERS = "simulator", "folders"  # as sources


def watches(*, workspace: Workspace = None) -> "list[AssetWatch]":
    """Each asset that has a watch, with its `plan`; by name.

    Args:
        workspace: Its folder or its `Store`. The default is the user's own.
    """
    from engine.watches.plans import stored_watches

    return stored_watches(store_of(workspace))


def new_asset(name: str, task: str, *, workspace: Workspace = None, **choices: object) -> Asset:
    """An asset that has no files yet, for `set_watch`, which stores it and gives it its points.

    Args:
        name: Its name.
        task: The task's name, such as "bearing". Except for a machine, it gets the task's model that is in service.
        workspace: Its folder or its `Store`. The default is the user's own.
        choices: How to read its data, such as `rpm`; see `engine.api`.
    """
    from engine.watches.setting_up import first_point

    options, given = settings_of(task, **choices)
    template = Point("", options=options, context=formats.context_type(task).parse(given))
    return Asset(name, get_task(task).name, (first_point(store_of(workspace), get_task(task), template),))


def set_watch(
    asset: Asset | str,
    source: str | Path | None = None,
    *,
    sample_rate_hz: float | None = None,
    inputs: Sequence[int] | str | None = None,
    tachometer: int | None = None,
    settings: Mapping[str, object] | None = None,
    paused: bool | None = None,
    simulated_state: str | None = None,
    workspace: Workspace = None,
) -> "AssetWatch":
    """Give an asset a watch, or change the one that it has. What is not given stays as it is.

    It runs in `watch`, and in any console on the workspace, which take it up within a second.

    Args:
        asset: An `Asset`, which may come from `new_asset`; or its name in any letter case.
        source: "device:NAME", a folder, a growing CSV log, "simulator", or "folders" for the asset's own,
            which is a new watch's default.
        sample_rate_hz: Of a device, whose default is its own; or of files that state none.
        inputs: Those of a device to judge, counted from 1, or a text such as "1-4, 7". One that has no point gets
            one, and "1+2" is one point whose I is input 1 and whose Q is input 2.
            The default is the channels of the asset's points, or for a new asset all that the device has.
        tachometer: The input of a device that carries one; 0 for none.
        settings: Values or their text, by the name of a field of `WatchSettings`, such as `delay_s`.
        paused: Whether it is to rest. Pausing ends its alarms.
        simulated_state: What the simulator is to simulate, such as "outer".
        workspace: Its folder or its `Store`. The default is the user's own.
    """
    from engine.watches import device_inputs, plans, setting_up

    store = store_of(workspace)
    asset = get_asset(asset, workspace=store) if isinstance(asset, str) else asset
    earlier = next((each.plan for each in plans.stored_watches(store) if each.asset.key == asset.key), None)
    plan = _with_source(earlier or plans.WatchPlan(plans.SourceKind.FOLDER), source)
    plan = replace(
        plan,
        sample_rate_hz=(sample_rate_hz if plan.kind is plans.SourceKind.DEVICE else None)
        or plan.sample_rate_hz,
        tachometer=plan.tachometer if tachometer is None else tachometer or None,
        settings=plan.settings.changed(**(settings or {})),
        is_paused=plan.is_paused if paused is None else paused,
        simulated_state=simulated_state or plan.simulated_state,
    )
    if sample_rate_hz and plan.kind is not plans.SourceKind.DEVICE:
        asset = change_asset(asset, choices={"sample_rate_hz": sample_rate_hz}, workspace=store)
    numbers = None if inputs is None else device_inputs.inputs_from(inputs)
    checked = setting_up.checked(store, plans.AssetWatch(asset, plan), earlier, numbers)
    is_as_stored = earlier and checked.asset == get_asset(asset, workspace=store)
    stored = checked.asset if is_as_stored else save_asset(checked.asset, workspace=store)
    plans.save_plan(store, stored, checked.plan)
    return plans.AssetWatch(stored, checked.plan)


def remove_watch(asset: Asset | str, *, workspace: Workspace = None) -> None:
    """Stop watching an asset. Its history and its alarms stay, and those that are active end.

    Args:
        asset: An `Asset`, or its name in any letter case.
        workspace: Its folder or its `Store`. The default is the user's own.
    """
    from engine.watches.plans import save_plan

    save_plan(store_of(workspace), get_asset(asset, workspace=workspace), None)


def watch(
    assets: Sequence[Asset | str] = (),
    *,
    on_condition: Callable[[str, Assessment], None] = lambda point, row: None,
    on_alarm: Callable[[Alarm], None] = lambda alarm: None,
    on_note: Callable[[str], None] = lambda note: None,
    stopping: threading.Event | None = None,
    workspace: Workspace = None,
) -> None:
    """Run the workspace's watches until `KeyboardInterrupt`. They feed its histories and its log of alarms.

    The callbacks are called on other threads.

    Args:
        assets: Only these. One that has no watch yet is given one on its folders. The default is all that have one.
        on_condition: Is called with a point's name and its condition, for each span, file or newest row.
        on_alarm: Is called when an alarm is raised, and when it gets worse.
        on_note: Is called with what else the user should know.
        stopping: Another thread may set it, to end the run.
        workspace: Its folder or its `Store`. The default is the user's own.
    """
    from engine.watches.watch_list import WatchList

    store = store_of(workspace)
    stored = {each.asset.key: each for each in watches(workspace=store)}
    named = [get_asset(asset, workspace=store) for asset in assets]
    chosen = [stored.get(each.key) or set_watch(each, workspace=store) for each in named] or list(
        stored.values()
    )
    if not chosen:
        reason = Message("No asset has a watch yet. Name one to watch its folders, or give it a source.")
        raise InputError(reason, option="navdiag asset watch ASSET --source SOURCE")
    for each in chosen:
        if each.plan.is_paused:
            on_note(Message("The watch on {asset} is paused.", asset=each.asset.name))
    only = {asset.key for asset in named} or None
    running = WatchList(store, only, on_alarm=on_alarm, on_condition=on_condition, on_note=on_note)
    with suppress(KeyboardInterrupt):
        running.run(stopping or threading.Event())


def watches_summary(listed: "Sequence[AssetWatch]") -> list[str | Grid]:
    """A table of watches, for people to read.

    Args:
        listed: From `watches`, or from `set_watch`.
    """
    rows = tuple(
        (
            each.asset.name,
            facts(
                each.plan.source_name, f"{each.plan.sample_rate_hz:g} Hz" if each.plan.sample_rate_hz else ""
            ),
            len(each.asset.points),
            " ".join(f"{name}={value}" for name, value in each.plan.settings.given().items()),
            Message("paused") if each.plan.is_paused else "",
        )
        for each in listed
    )
    columns = (Message("Asset"), Message("Source"), Message("Points"), Message("Settings"), "")
    return [Grid(Message("Watches"), columns, rows) if rows else Message("No asset has a watch yet.")]


def _with_source(plan: "WatchPlan", source: str | Path | None) -> "WatchPlan":
    from engine.watches.plans import SourceKind

    if source is None:
        return plan
    if isinstance(source, str) and source.startswith(DEVICE_PREFIX):
        name = source.removeprefix(DEVICE_PREFIX)
        is_same = plan.kind is SourceKind.DEVICE and plan.device == name
        return (
            plan
            if is_same
            else replace(plan, kind=SourceKind.DEVICE, path=None, device=name, sample_rate_hz=None)
        )
    bare = replace(plan, path=None, device="", sample_rate_hz=None, tachometer=None)
    if source == SIMULATOR:
        return replace(bare, kind=SourceKind.SIMULATOR)
    if source == OWN_FOLDERS:
        return replace(bare, kind=SourceKind.FOLDER)
    path = absolute(Path(source))
    return replace(bare, kind=SourceKind.FOLDER if path.is_dir() else SourceKind.LOG, path=path)
