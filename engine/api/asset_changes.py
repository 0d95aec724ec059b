"""Changing a few of an asset's settings by name, as `navdiag asset set` does."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from pathlib import Path

from engine.api.assessing import Limits, require_model_of
from engine.api.assets import Workspace, keep_model
from engine.api.sources import settings_of
from engine.condition.history import BaselineChoice
from engine.errors import InputError
from engine.messages import Message
from engine.model.model import Model
from engine.tasks.registry import get_pipeline
from engine.workspace.assets.asset import Asset, Point
from engine.workspace.assets.belonging import without_missing_places


def change_asset(
    asset: Asset,
    *,
    point: str | None = None,
    name: str | None = None,
    place: str | None = None,
    folders: Sequence[Path] = (),
    patterns: Sequence[str] = (),
    limits: Limits | None = None,
    baseline: BaselineChoice | None = None,
    model: Model | None = None,
    drop_model: bool = False,
    workspace: Workspace = None,
    choices: Mapping[str, object] | None = None,
) -> Asset:
    """A copy with these changes, for `save_asset` or for a proposal. What is not given stays as it is.

    Args:
        asset: One from the register, or from a proposal.
        point: The name of the only point to change. The default is all of them.
        name: The asset's new name, or with `point` that point's.
        place: Where the asset is, such as "Engine room".
        folders: Further folders whose files are the asset's. They replace those that no longer exist.
            With `point`, one folder that becomes that point's own.
        patterns: Further patterns for the names of its files, such as "pump2_*".
        limits: As `user_limits` takes them. Three levels of None remove a limit.
        baseline: Which recordings are taken as healthy.
        model: It is kept in the workspace, and judges the points.
        drop_model: Whether the points are to have no model.
        workspace: Its folder or its `Store`. The default is the user's own.
        choices: How to read the data, such as `rpm`; see `engine.api`.
    """
    require_model_of(asset.task, model)
    chosen = asset.points if point is None else (asset.point(point),)
    options, given = settings_of(asset.task, **(choices or {}))
    if options.channel and len(chosen) > 1:
        raise InputError(Message("A channel belongs to one point. Name that point."), option="--point")
    if point and len(folders) > 1:
        raise InputError(Message("A point has only one folder of its own."))
    if missing := [folder for folder in folders if not folder.is_dir()]:
        raise InputError(Message("There is no such folder."), missing[0])
    model_name = keep_model(model, workspace=workspace) if model else None

    def changed(before: Point) -> Point:
        levels = {
            key: each
            for key, each in {**before.limits, **(limits or {})}.items()
            if any(level is not None for level in each)
        }
        after = replace(
            before,
            channel=options.channel or before.channel,
            options=options.changed(channel=None).filled_from(before.options),
            context=before.context.changed(**given),
            limits={
                key: get_pipeline(asset.task).user_limit(key, each).written for key, each in levels.items()
            },
            baseline=baseline or before.baseline,
            model=None if drop_model else model_name or before.model,
        )
        if point is None:
            return after
        return replace(after, name=name or before.name, folder=folders[0] if folders else before.folder)

    asset = replace(
        asset,
        points=tuple(changed(each) if each in chosen else each for each in asset.points),
        place=asset.place if place is None else place,
        patterns=tuple(dict.fromkeys([*asset.patterns, *patterns])),
    )
    if point is not None:
        return asset
    if folders:
        asset = without_missing_places(asset)
    all_folders = dict.fromkeys([*asset.folders, *(folder.absolute() for folder in folders)])
    return replace(asset, name=name or asset.name, folders=tuple(all_folders))
