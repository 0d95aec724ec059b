"""What one task holds while the user works: data, a model in service, and its results."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, Literal

from engine.files import home_folder
from engine.progress import Progress
from engine.tasks.model import Model
from engine.tasks.task import Task
from engine.workspace.records import key_of, source_record
from engine.workspace.runs import Runs
from engine.workspace.store import Store, default_store

Purpose = Literal["train", "diagnose"]
PURPOSES: tuple[Purpose, ...] = ("train", "diagnose")


@dataclass
class Bench:
    """Subclasses hold the data, which is recordings or tables."""

    task: Task
    roles: dict[str, str] = field(default_factory=dict)
    model: Model | None = None
    trained_on: tuple[Any, ...] = ()  # what the model's validation refers to, if it was trained here
    results: Any = None
    store: Store = field(default_factory=default_store)
    _stored: dict[Purpose, dict[str, Any]] = field(
        default_factory=dict
    )  # as this instance last saw each list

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

    def sources(self, purpose: Purpose) -> Sequence[Any]:
        raise NotImplementedError

    def empty(self, purpose: Purpose) -> None:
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

    def clear(self) -> None:
        for purpose in PURPOSES:
            self.empty(purpose)

    def use(self, model: Model, trained_on: Sequence[Any] | None) -> None:
        """Put a model in service. Results of the one before it no longer hold."""
        self.model, self.trained_on, self.results = model, tuple(trained_on or ()), None


def example_folder(task: Task, progress: Progress) -> Path:
    """The task's simulated example, written anew."""
    folder = home_folder() / "examples" / task.name
    task.simulate(folder, 0, None, task.simulation(), progress)
    return folder
