"""The disk that the workspace's recordings and clips may take. `workspace` is its folder or its `Store`."""

from collections.abc import Sequence

from engine.api.assets import Workspace, store_of
from engine.api.summaries import Summary
from engine.messages import Message
from engine.workspace import disk_budget
from engine.workspace.disk_budget import KeptFile, Usage


def disk_usage(*, workspace: Workspace = None) -> Usage:
    """The budget, and what recordings and clips take now. It deletes nothing.

    Args:
        workspace: The default is the user's own.
    """
    return disk_budget.usage(store_of(workspace))


def set_disk_budget(gigabytes: float, *, workspace: Workspace = None) -> Usage:
    """Store a new budget, and delete the oldest routine recordings that exceed it. Clips are kept.

    Args:
        gigabytes: For recordings and clips together, in units of 10⁹ bytes.
        workspace: The default is the user's own.
    """
    store = store_of(workspace)
    disk_budget.set_budget(store, gigabytes * disk_budget.GB)
    return disk_budget.enforce(store)


def old_clips(days: float, *, workspace: Workspace = None) -> list[KeptFile]:
    """The clips that could be deleted. Those of alarms that are active or unacknowledged are left out.

    Args:
        days: Only clips from longer ago than this.
        workspace: The default is the user's own.
    """
    return disk_budget.old_clips(store_of(workspace), days)


def delete_clips(clips: Sequence[KeptFile], *, workspace: Workspace = None) -> None:
    """Delete clips for good. Their alarms stay in the log.

    Args:
        clips: What `old_clips` returned.
        workspace: The default is the user's own.
    """
    disk_budget.delete_clips(store_of(workspace), clips)


def disk_summary(usage: Usage) -> Summary:
    """The usage, for a person to read.

    Args:
        usage: What `disk_usage` or `set_disk_budget` returned.
    """
    sizes = disk_budget.usage_sizes(usage)
    if usage.deleted_bytes:
        sizes[Message("Routine recordings deleted just now")] = disk_budget.size_text(usage.deleted_bytes)
    lines = [Message("{name}: {value}", name=title, value=size) for title, size in sizes.items()]
    return [disk_budget.usage_text(usage), *lines]
