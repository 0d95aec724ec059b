"""What one task holds while the user works: data, a model in service, and its results."""

import json
import threading
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, Literal

from engine.core.files import home_folder
from engine.errors import InputError
from engine.messages import Message
from engine.model.model import Model
from engine.model.roles import suggest_role
from engine.model.task import Task, TaskKind
from engine.pipelines.pipeline import Predictions
from engine.progress import Progress
from engine.simulation.destination import FolderTaken
from engine.workspace.merging import Record, by_identity, merged_list
from engine.workspace.runs import Runs
from engine.workspace.store import Store, default_store

Purpose = Literal["train", "diagnose"]
PURPOSES: tuple[Purpose, ...] = ("train", "diagnose")
_SIMULATING = threading.Lock()


@dataclass
class Restored:
    """What a workspace held for one task. What could not be read is a problem, and the rest is here."""

    roles: dict[str, str]
    data: dict[Purpose, Any] = field(default_factory=dict)
    run: tuple[Model, list[Any]] | None = None
    problems: list[InputError] = field(default_factory=list)


@dataclass
class Bench:
    """Subclasses hold the data, which is recordings or tables."""

    task: Task
    roles: dict[str, str] = field(default_factory=dict)
    model: Model | None = None
    trained_on: tuple[Any, ...] = ()  # what the model's validation refers to, if it was trained here
    results: Any = None
    store: Store = field(default_factory=default_store)
    # As this console last read or saved them, to tell its own changes from another console's.
    _seen_lists: dict[Purpose, dict[str, Record]] = field(default_factory=dict)
    _seen_roles: dict[str, dict[str, str]] = field(default_factory=dict)  # by `_roles_key`

    @property
    def runs(self) -> Runs:
        return Runs(self.store, self.task)

    @property
    def _roles_key(self) -> str:
        """What the chosen roles hold for, and are stored under."""
        return self.task.name

    def stored(self, purpose: Purpose) -> list[Record]:
        records = self.store.section(f"{purpose}/{self.task.name}").values()
        return sorted(records, key=lambda record: record["position"])

    def take_up(self, purpose: Purpose) -> list[Record]:
        """The stored list, which this console's later changes are then measured from."""
        records = self.stored(purpose)
        self._seen_lists[purpose] = by_identity(records)
        return records

    def records(self, purpose: Purpose) -> Callable[[], list[Record]]:
        """The list as it is now, to be turned into records on another thread."""
        raise NotImplementedError

    def keeper(self, purpose: Purpose) -> Callable[[], None]:
        """What saves the list and the roles. Only this console's changes are written, so another's survive."""
        records, roles_key, roles = self.records(purpose), self._roles_key, dict(self.roles)

        def keep() -> None:
            placed = [record | {"position": place} for place, record in enumerate(records())]
            now = by_identity(json.loads(json.dumps(placed)))  # as they will be read back: lists, not tuples
            self._save_list(purpose, self._seen_lists.get(purpose, {}), now)
            self._seen_lists[purpose] = now
            self._save_roles(roles_key, roles)

        return keep

    def _save_list(self, purpose: Purpose, before: dict[str, Record], after: dict[str, Record]) -> None:
        self.store.revise(
            f"{purpose}/{self.task.name}",
            lambda stored: merged_list(by_identity(stored.values()), before, after),
        )

    def _save_roles(self, key: str, roles: dict[str, str]) -> None:
        seen = self._seen_roles.get(key, {})
        if changed := dict(roles.items() - seen.items()):
            self.store.revise("roles", lambda stored: stored | {key: stored.get(key, {}) | changed})
            self._seen_roles[key] = seen | changed

    def read_workspace(self, progress: Progress) -> Restored:
        self._seen_roles = self.store.section("roles")
        found = Restored(dict(self._seen_roles.get(self.task.name, {})))
        for purpose in PURPOSES:
            try:
                found.data[purpose] = self.stored_data(purpose, progress)
            except InputError as error:
                found.problems.append(error)
        try:
            found.run = self.runs.load(name) if (name := self.runs.in_service) else None
        except InputError as error:
            found.problems.append(error)
        return found

    def stored_data(self, purpose: Purpose, progress: Progress) -> Any:
        raise NotImplementedError

    def sources(self, purpose: Purpose) -> Sequence[Any]:
        raise NotImplementedError

    @property
    def labels(self) -> list[str]:
        raise NotImplementedError

    def has(self, purpose: Purpose) -> bool:
        return bool(self.sources(purpose))

    @property
    def is_empty(self) -> bool:
        return self.model is None and not any(map(self.has, PURPOSES))

    @property
    def holds_real_data(self) -> bool:
        return any(not source.simulated for purpose in PURPOSES for source in self.sources(purpose))

    @property
    def input_paths(self) -> list[Path]:
        return [source.path for purpose in PURPOSES for source in self.sources(purpose)]

    @property
    def chosen_roles(self) -> dict[str, str]:
        return {label: role for label, role in self.roles.items() if label in self.labels}

    def role_of(self, label: str) -> str | None:
        """The role that the next training gives a label: the chosen one, or else the suggested one."""
        return self.roles.get(label) or suggest_role(self.task, label)

    def use(self, model: Model, trained_on: Sequence[Any] | None) -> None:
        """Put a model in service. Results of the one before it no longer hold."""
        self.model, self.trained_on, self.results = model, tuple(trained_on or ()), None


def verb_of(task: Task) -> str:
    """What running a model is called."""
    return "diagnose" if task.kind is not TaskKind.FORECAST else "predict"


def title_of(purpose: Purpose, task: Task) -> str:
    return "To train on" if purpose == "train" else f"To {verb_of(task)}"


def example_folder(task: Task, progress: Progress) -> Path:
    """The task's simulated example, written anew. A folder in which the user has edited it is left alone."""
    folder, number = home_folder() / "examples" / task.name, 1
    with _SIMULATING:  # two tabs may ask for the same one
        while True:
            try:
                task.simulation.write(folder, 0, None, task.simulation.settings(), progress)
            except FolderTaken:
                number += 1
                folder = folder.with_name(f"{task.name}-{number}")
            else:
                return folder


def summary_of(predictions: Predictions) -> str:
    """How many got each verdict."""
    verdicts = [f"{count:,} {name}" for name, count in predictions.tally.most_common(8)]
    return Message("Diagnosed: {verdicts}", verdicts=verdicts) if verdicts else Message("Predicted.")
