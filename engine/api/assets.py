"""The register of assets, and their histories. Everything here is safe on any thread, and waits for the disk."""

from collections.abc import Sequence
from datetime import datetime
from pathlib import Path

from engine.api.sources import Data, entries_of, settings_of
from engine.condition.note import Note
from engine.model.model import Model
from engine.pipelines.pipeline import Source
from engine.progress import Progress
from engine.workspace.assets import (
    belonging,
    kept_models,
    proposing,
    queries,
    recording,
    register,
)
from engine.workspace.assets.asset import Asset
from engine.workspace.assets.views import AssetProposal, AssetSummary, History, Reading, Recorded
from engine.workspace.store import WATCHES, Store, default_store

Workspace = Store | str | Path | None


def assets(*, workspace: Workspace = None) -> tuple[Asset, ...]:
    """All the assets, by place and then by name.

    Args:
        workspace: Its folder or its `Store`. The default is the user's own.
    """
    return register.all_assets(store_of(workspace))


def get_asset(asset: Asset | str, *, workspace: Workspace = None) -> Asset:
    """The asset as it is stored now. Raises `InputError` if there is none.

    Args:
        asset: An `Asset`, or its name in any letter case.
        workspace: Its folder or its `Store`. The default is the user's own.
    """
    return register.stored_asset(store_of(workspace), asset)


def save_asset(asset: Asset, *, workspace: Workspace = None) -> Asset:
    """Add a new asset, or store the changes to one that came from the register.

    New limits or a new baseline judge the stored measurements again at once. A new speed, bearing, scale or model
    holds for later files: `outdated` counts the readings that `measure_again` would bring up to date.
    Raises `InputError` if another asset has the name, or if a point that has readings is left out.

    Args:
        asset: A new one, or a changed copy of one from the register.
        workspace: Its folder or its `Store`. The default is the user's own.
    """
    return register.save(store_of(workspace), asset)


def remove_asset(
    asset: Asset | str, point: str | None = None, *, confirm: bool = False, workspace: Workspace = None
) -> None:
    """Remove an asset, or one `point` of it, with its history. Raises `InputError` unless `confirm` is true.

    Args:
        asset: An `Asset`, or its name in any letter case.
        point: The name of the only point to remove.
        confirm: Whether the user has agreed to lose its history.
        workspace: Its folder or its `Store`. The default is the user's own.
    """
    store = store_of(workspace)
    stored = register.stored_asset(store, asset)
    register.remove(store, stored, point, is_confirmed=confirm)
    if point is None and store.get(WATCHES, stored.key):
        from engine.watches.plans import save_plan  # it loads the live machinery

        save_plan(store, stored, None)


def keep_model(model: Model, *, workspace: Workspace = None) -> str:
    """Copy a model into the workspace for assets to use, and return its name, for `Point.model`.

    Args:
        model: A model of the asset's task.
        workspace: Its folder or its `Store`. The default is the user's own.
    """
    return kept_models.keep(store_of(workspace), model)


def point_model(asset: Asset | str, point: str, *, workspace: Workspace = None) -> Model | None:
    """The model that judges a point, if it has one.

    Args:
        asset: An `Asset`, or its name in any letter case.
        point: The point's name.
        workspace: Its folder or its `Store`. The default is the user's own.
    """
    store = store_of(workspace)
    stored = register.stored_asset(store, asset)
    return kept_models.load(store, stored.task, stored.point(point).model)


def propose_assets(
    task: str,
    data: Data,
    *,
    workspace: Workspace = None,
    progress: Progress | None = None,
    **choices: object,
) -> tuple[AssetProposal, ...]:
    """The assets that folders, manifests or logs speak for; none for class folders. Nothing is stored.

    Args:
        task: The task's name, such as "bearing".
        data: Folders of recordings, their parent, manifests, or tables.
        workspace: Its folder or its `Store`. The default is the user's own.
        progress: Follows the work, and can cancel it.
        choices: How to read the data; see `engine.api`. The points keep them.
    """
    options, given = settings_of(task, **choices)
    return proposing.propose(
        store_of(workspace), task, entries_of(data), options, given, progress or Progress()
    )


def add_assets(
    proposals: Sequence[AssetProposal], *, workspace: Workspace = None, progress: Progress | None = None
) -> tuple[Recorded, ...]:
    """Save each proposal's asset, which may have been edited, and record all its files.

    Args:
        proposals: From `propose_assets`.
        workspace: Its folder or its `Store`. The default is the user's own.
        progress: Follows the work, and can cancel it.
    """
    return recording.add_proposed(store_of(workspace), proposals, progress or Progress())


def asset_of(file: str | Path, task: str | None = None, *, workspace: Workspace = None) -> Asset | None:
    """The asset that a file belongs to, by its folder or its name. None if there is none, or no single one.

    Args:
        file: A recording or a table.
        task: Only this task's assets are considered.
        workspace: Its folder or its `Store`. The default is the user's own.
    """
    of_the_task = [each for each in assets(workspace=workspace) if task in (None, each.task)]
    return belonging.owner_of(Path(file), belonging.open_to(Path(file), of_the_task))


def scan(asset: Asset | str, *, workspace: Workspace = None) -> tuple[Source, ...]:
    """The files in the asset's folders and manifests that are new, or have changed, since they were recorded.

    Args:
        asset: An `Asset`, or its name in any letter case.
        workspace: Its folder or its `Store`. The default is the user's own.
    """
    store = store_of(workspace)
    return recording.new_sources(store, register.stored_asset(store, asset))


def record(
    asset: Asset | str,
    data: Data | None = None,
    *,
    point: str | None = None,
    workspace: Workspace = None,
    progress: Progress | None = None,
) -> Recorded:
    """Measure files, append them to the asset's history, and judge them. What it has already is passed over.

    Args:
        asset: An `Asset`, or its name in any letter case.
        data: Files, folders, manifests or sources. The default is whatever `scan` finds.
            A source's own time, speed and so on hold for that recording, and the point's fill the blanks.
        point: The only point to feed. The default is all that the files suit.
        workspace: Its folder or its `Store`. The default is the user's own.
        progress: Follows the work, and can cancel it. What was measured until then is kept.
    """
    store = store_of(workspace)
    entries = None if data is None else entries_of(data)
    return recording.record(
        store, register.stored_asset(store, asset), entries, point, progress or Progress()
    )


def outdated(asset: Asset | str, *, workspace: Workspace = None) -> int:
    """How many readings were measured with another speed, bearing, scale or model than their point has now.

    Args:
        asset: An `Asset`, or its name in any letter case.
        workspace: Its folder or its `Store`. The default is the user's own.
    """
    store = store_of(workspace)
    return queries.outdated_count(store, register.stored_asset(store, asset))


def measure_again(
    asset: Asset | str, *, workspace: Workspace = None, progress: Progress | None = None
) -> Recorded:
    """Supersede each `outdated` reading whose file still exists. No reading is deleted.

    Args:
        asset: An `Asset`, or its name in any letter case.
        workspace: Its folder or its `Store`. The default is the user's own.
        progress: Follows the work, and can cancel it.
    """
    store = store_of(workspace)
    return recording.measure_again(store, register.stored_asset(store, asset), progress or Progress())


def add_note(
    asset: Asset | str,
    text: str,
    *,
    point: str | None = None,
    at: datetime | None = None,
    starts_new_life: bool = False,
    workspace: Workspace = None,
) -> Note:
    """Write something down.

    Args:
        asset: An `Asset`, or its name in any letter case.
        text: The note, such as "bearing replaced".
        point: The point that it is about. The default is the whole asset.
        at: When it happened. The default is now.
        starts_new_life: Whether the recordings from then on get a new baseline.
        workspace: Its folder or its `Store`. The default is the user's own.
    """
    return register.add_note(
        store_of(workspace), asset, Note(at or datetime.now(), text, point, starts_new_life)
    )


def withdraw_note(asset: Asset | str, number: int, *, workspace: Workspace = None) -> None:
    """Take back a note that was a mistake, by its `number`. A life that it began joins the one before.

    Args:
        asset: An `Asset`, or its name in any letter case.
        number: The note's.
        workspace: Its folder or its `Store`. The default is the user's own.
    """
    register.withdraw_note(store_of(workspace), asset, number)


def overview(*, workspace: Workspace = None) -> tuple[AssetSummary, ...]:
    """A summary of each asset, the worst first. It reads no history, so it is quick.

    Args:
        workspace: Its folder or its `Store`. The default is the user's own.
    """
    return queries.overview(store_of(workspace))


def asset_summary(asset: Asset | str, *, workspace: Workspace = None) -> AssetSummary:
    """One asset's entry in the `overview`.

    Args:
        asset: An `Asset`, or its name in any letter case.
        workspace: Its folder or its `Store`. The default is the user's own.
    """
    return queries.summary(store_of(workspace), asset)


def history(asset: Asset | str, point: str | None = None, *, workspace: Workspace = None) -> History:
    """All the readings of one point, as columns.

    Args:
        asset: An `Asset`, or its name in any letter case.
        point: The point's name. The default is the asset's worst point.
        workspace: Its folder or its `Store`. The default is the user's own.
    """
    return queries.history(store_of(workspace), asset, point)


def reading(number: int, *, workspace: Workspace = None) -> Reading:
    """One reading: its findings, and the source to open.

    Args:
        number: One of a history's `numbers`.
        workspace: Its folder or its `Store`. The default is the user's own.
    """
    return queries.reading(store_of(workspace), int(number))


def store_of(workspace: Workspace) -> Store:
    if isinstance(workspace, Store):
        return workspace
    return Store(Path(workspace)) if workspace else default_store()
