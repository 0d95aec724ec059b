"""The limits that the user has set on a task's measurements. Both functions wait for the database."""

from collections.abc import Mapping

from engine.condition.limit import Levels, levels_from
from engine.workspace.store import Store


def stored_limits(store: Store, task_name: str) -> dict[str, Levels]:
    """By the measurement's key."""
    stored = store.section(_section(task_name))
    return {key: levels_from(levels) for key, levels in stored.items()}


def store_limits(
    store: Store, task_name: str, before: Mapping[str, Levels], after: Mapping[str, Levels]
) -> None:
    """Only what has changed is written, so that another console's limits stay."""
    changed = [key for key in {*before, *after} if before.get(key) != after.get(key)]
    store.put(_section(task_name), {key: after.get(key) for key in changed})


def _section(task_name: str) -> str:
    return f"limits/{task_name}"
