"""Checking a watch before it is stored, and giving its asset the points that it needs."""

from collections.abc import Sequence
from dataclasses import replace
from itertools import chain

from engine.data.formats.registry import GZIP_SUFFIX
from engine.errors import InputError
from engine.live.audio.listing import find_device
from engine.messages import Message
from engine.model.task import Task, TaskKind
from engine.tasks.registry import get_task
from engine.watches.device_inputs import Inputs, channel_name, inputs_of
from engine.watches.folder_watch import watched_folders
from engine.watches.plans import AssetWatch, SourceKind, WatchPlan, stored_watches
from engine.watches.signal_watch import simulator_of
from engine.workspace.assets import register
from engine.workspace.assets.asset import Asset, Point, new_key
from engine.workspace.assets.belonging import folders_of
from engine.workspace.assets.database import looking
from engine.workspace.assets.measuring import WHOLE_TABLE
from engine.workspace.runs import Runs
from engine.workspace.store import Store

NOT_TEXT = (GZIP_SUFFIX, ".xlsx", ".xls", ".ods", ".parquet")
SOURCE_OPTION = "--source device:NAME|FOLDER|LOG.csv"


def first_point(store: Store, task: Task, template: Point) -> Point:
    """Of an asset that has no files yet. Its further channels or devices get their points from this one."""
    name = template.options.channel or "1" if task.kind is TaskKind.RECORDINGS else WHOLE_TABLE
    return replace(template, name=name, model=None if task.has_shaft else Runs(store, task).in_service)


def checked(
    store: Store, watch: AssetWatch, earlier: WatchPlan | None, inputs: Sequence[Inputs] | None
) -> AssetWatch:
    """The watch as it is to be stored. Raises `InputError` if it could not run.

    A source that the `earlier` plan had already need not be there just now.
    """
    asset, plan = watch.asset, watch.plan
    with looking(store) as database:
        is_new = register.with_key(database, asset.key) is None
    if plan.kind is not SourceKind.DEVICE and (inputs or plan.tachometer):
        raise InputError(Message("Inputs and a tachometer's input are for a device."))
    has_signals = get_task(asset.task).kind is TaskKind.RECORDINGS
    if plan.kind in (SourceKind.DEVICE, SourceKind.SIMULATOR) and not has_signals:
        raise InputError(Message("The {task} task watches a log, or a folder of tables.", task=asset.task))
    if plan.kind is SourceKind.SIMULATOR:
        return _on_the_simulator(watch, is_new=is_new)
    if asset.is_simulated and plan.kind is SourceKind.DEVICE:
        raise InputError(Message("{asset} is simulated, and takes no real data.", asset=asset.name))
    if plan.kind is SourceKind.DEVICE:
        return _on_a_device(store, watch, earlier, inputs, is_new=is_new)
    if plan.kind is SourceKind.FOLDER:
        return _on_a_folder(store, watch)
    assert plan.path
    if not plan.path.is_file() and not (earlier and earlier.path == plan.path):
        raise InputError(Message("There is no such file or folder. Check the name."), plan.path)
    if has_signals:
        reason = Message(
            "The {task} task watches a device, or a folder in which files arrive.", task=asset.task
        )
        raise InputError(reason, plan.path)
    if plan.path.suffix.lower() in NOT_TEXT:
        raise InputError(
            Message("Only a text file can be followed as it grows. Watch its folder instead."), plan.path
        )
    return watch


def _on_the_simulator(watch: AssetWatch, *, is_new: bool) -> AssetWatch:
    asset, plan, simulator = watch.asset, watch.plan, simulator_of(watch.asset.task)
    if not (is_new or asset.is_simulated) or len(asset.points) != 1:
        raise InputError(Message("The simulator needs an asset of its own. Give a new name."))
    if plan.simulated_state not in (None, *simulator.states):
        raise InputError(Message("The simulator's states are: {states}.", states=simulator.states))
    if not is_new:
        return watch
    point = replace(asset.points[0], context=get_task(asset.task).context.parse(simulator.context))
    return AssetWatch(replace(asset, points=(point,), is_simulated=True), plan)


def _on_a_folder(store: Store, watch: AssetWatch) -> AssetWatch:
    asset, folder = watch.asset, watch.plan.path
    if folder and (
        (folder.is_relative_to(store.folder) and not asset.is_simulated)
        or store.folder.is_relative_to(folder)
    ):
        raise InputError(
            Message("This folder and the workspace lie within one another. Choose another."), folder
        )
    if folder and not any(map(folder.is_relative_to, [*folders_of(asset), *asset.shared_folders])):
        asset = replace(asset, folders=(*asset.folders, folder))
    if not watched_folders(watch := replace(watch, asset=asset)):
        raise InputError(
            Message("{asset} has no folder. Give it a source.", asset=asset.name), option=SOURCE_OPTION
        )
    return watch


def _on_a_device(
    store: Store,
    watch: AssetWatch,
    earlier: WatchPlan | None,
    inputs: Sequence[Inputs] | None,
    *,
    is_new: bool,
) -> AssetWatch:
    asset, plan = watch.asset, watch.plan
    others = [each for each in stored_watches(store) if each.asset.key != asset.key]
    is_unchanged = earlier and (earlier.device, earlier.sample_rate_hz) == (plan.device, plan.sample_rate_hz)
    if (
        is_unchanged
        and inputs in (None, _inputs_of(asset))
        and earlier
        and earlier.tachometer == plan.tachometer
    ):
        return watch
    device = find_device(plan.device)
    sharing = [each for each in others if each.plan.device == device.name]
    rate_hz = plan.sample_rate_hz or (sharing[0].plan.sample_rate_hz if sharing else device.sample_rate_hz)
    if rate_hz not in device.rates_hz:
        rates = [f"{each:g}" for each in device.rates_hz]
        raise InputError(
            Message("{device} takes these rates, in Hz: {rates}.", device=device.name, rates=rates)
        )
    if clash := next((each for each in sharing if each.plan.sample_rate_hz != rate_hz), None):
        reason = Message(
            "{asset} is watched on this device at {rate:g} Hz, and a device has only one rate at a time.",
            asset=clash.asset.name,
            rate=clash.plan.sample_rate_hz,
        )
        raise InputError(reason)
    numbers = [number for number in range(1, device.channels + 1) if number != plan.tachometer]
    every_input: list[Inputs] = [(number,) for number in numbers]
    if asset.points[0].options.iq == "yes":
        every_input = [*zip(numbers[::2], numbers[1::2], strict=False)] or every_input
    asset = _with_inputs(asset, inputs or (every_input if is_new else _inputs_of(asset)), is_new=is_new)
    if any(len(each) > 1 for each in _inputs_of(asset)) and not get_task(asset.task).takes_complex:
        raise InputError(Message("The {task} task takes no I/Q. Give each input by itself.", task=asset.task))
    used = [*chain.from_iterable(_inputs_of(asset)), *filter(None, [plan.tachometer])]
    if len(set(used)) < len(used) or not all(1 <= number <= device.channels for number in used):
        reason = Message(
            "Each point, and the tachometer, needs an input of its own. {device} has those from 1 to {last}.",
            device=device.name,
            last=device.channels,
        )
        raise InputError(reason)
    return AssetWatch(asset, replace(plan, device=device.name, sample_rate_hz=rate_hz))


def _inputs_of(asset: Asset) -> list[Inputs]:
    return [inputs_of(point) for point in asset.points]


def _with_inputs(asset: Asset, inputs: Sequence[Inputs], *, is_new: bool) -> Asset:
    """A new point is like the first. Saving refuses to leave out a point that has a history."""
    by_input = {} if is_new else {inputs_of(point): point for point in asset.points}
    return replace(
        asset,
        points=tuple(
            by_input.get(each)
            or replace(asset.points[0], name=channel_name(each), channel=channel_name(each), key=new_key())
            for each in dict.fromkeys(inputs)
        ),
    )
