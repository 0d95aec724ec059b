"""A task's lists of data and its labels' roles, as the workspace keeps them."""

import json
from collections.abc import Mapping, Sequence
from typing import Literal

from engine.model.task import Task
from engine.workspace.merging import Record, by_identity, merged_list
from engine.workspace.store import Store

Purpose = Literal["train", "diagnose"]
PURPOSES: tuple[Purpose, ...] = ("train", "diagnose")


class SavedLists:
    """Several consoles may share a workspace, so each writes only what it has changed itself.

    To tell what that is, this remembers the lists and roles as this console last read or wrote them.
    Every method but `last_seen` and `roles` waits for the database, and is not for the window's thread.
    """

    def __init__(self, store: Store, task: Task) -> None:
        self.store, self.task = store, task
        self._seen_lists: dict[Purpose, dict[str, Record]] = {}
        self._seen_roles: dict[str, dict[str, str]] = {}

    def peek(self, purpose: Purpose) -> list[Record]:
        """The stored list, in order."""
        records = self.store.section(self._section(purpose)).values()
        return sorted(records, key=lambda record: record["position"])

    def read(self, purpose: Purpose) -> list[Record]:
        """The stored list, from which this console's later changes are measured."""
        records = self.peek(purpose)
        self._seen_lists[purpose] = by_identity(records)
        return records

    def last_seen(self, purpose: Purpose) -> list[Record]:
        return list(self._seen_lists.get(purpose, {}).values())

    def write(self, purpose: Purpose, records: Sequence[Record]) -> None:
        """Merge this console's changes into the stored list."""
        placed = [record | {"position": position} for position, record in enumerate(records)]
        before = self._seen_lists.get(purpose, {})
        after = by_identity(json.loads(json.dumps(placed)))  # as they will be read back: lists, not tuples
        self.store.revise(
            self._section(purpose), lambda stored: merged_list(by_identity(stored.values()), before, after)
        )
        self._seen_lists[purpose] = after

    def read_roles(self) -> None:
        self._seen_roles = self.store.section("roles")

    def roles(self, scope: str) -> dict[str, str]:
        """The role chosen for each label, as last read. `scope` names the task, or the log, that they hold for."""
        return dict(self._seen_roles.get(scope, {}))

    def write_roles(self, scope: str, roles: Mapping[str, str]) -> None:
        seen = self.roles(scope)
        if changed := dict(roles.items() - seen.items()):
            self.store.revise("roles", lambda stored: stored | {scope: stored.get(scope, {}) | changed})
            self._seen_roles[scope] = seen | changed

    def _section(self, purpose: Purpose) -> str:
        return f"{purpose}/{self.task.name}"
