"""What one task holds while the user works: data, a model in service, and its results."""

import threading
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, Literal

from engine.errors import InputError
from engine.files import home_folder
from engine.progress import Progress
from engine.simulate.destination import FolderTaken
from engine.tasks.model import Model
from engine.tasks.task import Task
from engine.workspace.records import key_of, source_record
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
    # As this instance last saw each list.
    _stored: dict[Purpose, dict[str, Any]] = field(default_factory=dict)

    @property
    def runs(self) -> Runs:
        return Runs(self.store, self.task)

    def stored(self, purpose: Purpose) -> list[dict[str, Any]]:
        self._stored[purpose] = self.store.shelf(f"{purpose}/{self.task.name}")
        return sorted(self._stored[purpose].values(), key=lambda record: record["position"])

    def records(self, purpose: Purpose) -> Callable[[], list[dict[str, Any]]]:
        """The list as it is now, to be turned into records on another thread."""
        sources = list(self.sources(purpose))
        return lambda: [{"source": source_record(source, self.store)} for source in sources]

    def keeper(self, purpose: Purpose) -> Callable[[], None]:
        """What saves the list. Only differences are written, so another instance's additions survive."""
        records, roles = self.records(purpose), dict(self.roles)

        def keep() -> None:
            now = {
                key_of(record["source"]): record | {"position": place}
                for place, record in enumerate(records())
            }
            before = self._stored.get(purpose, {})
            changes = dict.fromkeys(before.keys() - now.keys()) | {
                key: own for key, own in now.items() if before.get(key) != own
            }
            self.store.put(f"{purpose}/{self.task.name}", changes)
            self.store.put("roles", {self.task.name: roles})
            self._stored[purpose] = now

        return keep

    def read_workspace(self, progress: Progress) -> Restored:
        found = Restored(self.store.get("roles", self.task.name, {}))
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

    def use(self, model: Model, trained_on: Sequence[Any] | None) -> None:
        """Put a model in service. Results of the one before it no longer hold."""
        self.model, self.trained_on, self.results = model, tuple(trained_on or ()), None


def verb_of(task: Task) -> str:
    """What running a model is called."""
    return "diagnose" if task.answer == "class" else "predict"


def title_of(purpose: Purpose, task: Task) -> str:
    return "To train on" if purpose == "train" else f"To {verb_of(task)}"


def example_folder(task: Task, progress: Progress) -> Path:
    """The task's simulated example, written anew. A folder in which the user has edited it is left alone."""
    folder, number = home_folder() / "examples" / task.name, 1
    with _SIMULATING:  # two tabs may ask for the same one
        while True:
            try:
                task.simulate(folder, 0, None, task.simulation(), progress)
            except FolderTaken:
                number += 1
                folder = folder.with_name(f"{task.name}-{number}")
            else:
                return folder
