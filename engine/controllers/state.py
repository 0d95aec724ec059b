"""What a task holds while the user works: data, roles, the model in service and its results."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Mapping, Sequence
from functools import partial
from pathlib import Path
from typing import Generic

from engine import api
from engine.condition.limit import Levels
from engine.controllers.event import Event
from engine.controllers.history import History
from engine.controllers.job import Job, JobKind, OpaqueJob
from engine.controllers.wording import summary_of
from engine.model.interfaces import HEALTHY
from engine.model.model import Model
from engine.model.roles import suggest_role
from engine.model.task import Task
from engine.pipelines.pipeline import DiagnosisT, Predictions, SourceT
from engine.workspace.limits import store_limits
from engine.workspace.runs import Runs
from engine.workspace.saved_lists import PURPOSES, Purpose, SavedLists
from engine.workspace.service import Service
from engine.workspace.store import Store, default_store


class TaskState(ABC, Generic[SourceT, DiagnosisT]):
    """The fields and the questions of a controller. `TaskController` adds the commands.

    It belongs to one thread, the window's, and never waits for a file or for the database.
    """

    def __init__(self, task: Task, store: Store | None = None) -> None:
        self.task, self.store = task, store or default_store()
        self.roles: dict[str, str] = {}  # those that the user chose, by label
        self.model: Model | None = None
        self.trained_on: tuple[SourceT, ...] = ()  # what the validation refers to, if it was trained here
        self.results: Predictions[SourceT, DiagnosisT] | None = None
        self.last_added_to: Purpose | None = None
        self.limits: Mapping[str, Levels] = {}  # the user's, by key; replaced, and never changed in place
        self.history = History()

        # The workspace. Jobs use these, on their own threads.
        self.runs = Runs(self.store, task)
        self._service = Service(self.runs)
        self._saved = SavedLists(self.store, task)

        self.changed: Event[[]] = Event()  # the data, the model or the results
        self.model_changed: Event[[Model | None]] = Event()  # after `changed`
        self.limits_changed: Event[[]] = Event()  # likewise
        self.relabelled: Event[[str]] = Event()  # by the user; with a sentence on what was done
        self.noticed: Event[[str]] = Event()  # something that the user should be told
        self.saving_needed: Event[[Job[None]]] = Event()  # the listener runs it, to update the workspace

    @abstractmethod
    def sources(self, purpose: Purpose) -> Sequence[SourceT]:
        """The recordings or the table to train on, or to diagnose."""

    @property
    @abstractmethod
    def labels(self) -> list[str]:
        """The different labels of the data to train on."""

    @abstractmethod
    def _data_saver(self, purpose: Purpose) -> Callable[[], None]:
        """What writes the data, as it is now, to the workspace."""

    @abstractmethod
    def _restore_data(self, purpose: Purpose) -> OpaqueJob:
        """Bring back the data that the workspace holds."""

    @abstractmethod
    def _forget_conditions(self) -> None:
        """They no longer hold, for the model or the limits have changed."""

    def _can_have_limit(self, key: str) -> bool:
        return True

    @property
    def _roles_scope(self) -> str:
        """What the chosen roles hold for, and are stored under."""
        return self.task.name

    def has(self, purpose: Purpose) -> bool:
        return bool(self.sources(purpose))

    @property
    def has_data(self) -> bool:
        return any(map(self.has, PURPOSES))

    @property
    def is_empty(self) -> bool:
        return self.model is None and not self.has_data

    @property
    def batch(self) -> Purpose:
        """Which data is diagnosed."""
        return "diagnose"

    @property
    def can_train(self) -> bool:
        return self.has("train")

    @property
    def can_go_live(self) -> bool:
        return self.model is not None

    @property
    def has_results(self) -> bool:
        return self.results is not None

    @property
    def can_report(self) -> bool:
        return self.model is not None or self.has_results

    @property
    def summary(self) -> str:
        """Of the results, for the status line."""
        return summary_of(self.results.tally) if self.results else ""

    @property
    def holds_real_data(self) -> bool:
        return any(not source.simulated for purpose in PURPOSES for source in self.sources(purpose))

    @property
    def input_paths(self) -> list[Path]:
        sources = [source for purpose in PURPOSES for source in self.sources(purpose)]
        return [path for source in sources for path in dict.fromkeys([source.path, *source.files])]

    @property
    def dropped_purpose(self) -> Purpose:
        """What dropped data is for. A user's own is never diagnosed by the simulated example's model."""
        if self.model is None:
            return "train"
        shows_example = self.model.simulated and self.trained_on and not self.holds_real_data
        return "train" if shows_example else "diagnose"

    @property
    def chosen_roles(self) -> dict[str, str]:
        """Of the labels that the data to train on has."""
        labels = self.labels
        return {label: role for label, role in self.roles.items() if label in labels}

    def role_of(self, label: str) -> str | None:
        """The role that the next training gives a label: the chosen one, or else the suggested one."""
        return self.roles.get(label) or suggest_role(self.task, label)

    def means_healthy(self, label: str) -> bool:
        """By the user's choice, else by the model in service, else by its spelling."""
        if label not in self.roles and self.model and label in self.model.classes:
            return self.model.is_healthy(label)
        return self.role_of(label) == HEALTHY

    def means_fault(self, label: str) -> bool:
        """Whether it is known not to mean healthy. Of a mere folder's name, nothing is known."""
        is_class = self.model is not None and label in self.model.classes
        return (is_class or self.role_of(label) is not None) and not self.means_healthy(label)

    def choose_roles(self, roles: Mapping[str, str]) -> None:
        """Give labels these roles, from the next training on."""
        self.roles |= roles
        self._save("train")

    def set_limits(self, limits: Mapping[str, Levels]) -> None:
        """All of the user's. Raises `InputError` if one's levels are out of order."""
        api.user_limits(self.task.name, limits)
        if limits != self.limits:
            self._update_workspace(partial(store_limits, self.store, self.task.name, self.limits, limits))
            self._use_limits(dict(limits))

    def _use_stored_limits(self, stored: Mapping[str, Levels]) -> None:
        """Those that the user has set meanwhile stay."""
        if limits := {key: levels for key, levels in stored.items() if self._can_have_limit(key)}:
            self._use_limits({**limits, **self.limits})

    def _use_limits(self, limits: Mapping[str, Levels]) -> None:
        self.limits, self.results = limits, None
        self._forget_conditions()
        self.changed.emit()
        self.limits_changed.emit()

    def _use(self, model: Model | None, trained_on: Sequence[SourceT] = ()) -> None:
        """Put a model in service here. The results of the one before it no longer hold."""
        self.model, self.trained_on, self.results = model, tuple(trained_on), None
        self._forget_conditions()
        self.changed.emit()
        self.model_changed.emit(model)

    def unload_model(self) -> None:
        """Go on with no model. It stays in the workspace's list."""
        self._use(None)
        service = self._service
        self._update_workspace(lambda: service.serve(None))

    def _adopt(self, model: Model, trained_on: Sequence[SourceT] = ()) -> None:
        """Put a new model in service, and add it to the workspace's list."""
        self._use(model, trained_on)
        service, sources = self._service, self.trained_on
        self._update_workspace(lambda: service.add(model, sources))

    def _save(self, purpose: Purpose) -> None:
        """Have the data for this purpose, and the roles, written to the workspace."""
        save_data, saved = self._data_saver(purpose), self._saved
        scope, roles = self._roles_scope, dict(self.roles)

        def save() -> None:
            save_data()
            saved.write_roles(scope, roles)

        self._update_workspace(save)

    def _update_workspace(self, write: Callable[[], None]) -> None:
        self.saving_needed.emit(Job(lambda _: write(), kind=JobKind.SAVING))
