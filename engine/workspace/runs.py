"""Every model that a task has trained or imported, and which of them is in service."""

import secrets
from collections.abc import Sequence
from dataclasses import dataclass
from datetime import datetime
from typing import Any

from engine.figures import scores as presentation
from engine.figures.types import Grid
from engine.model.file import save_model
from engine.model.model import Model
from engine.model.task import Task
from engine.tasks.stored_models import load_model
from engine.workspace.records import source_from, source_record
from engine.workspace.store import Store


@dataclass(frozen=True)
class Runs:
    store: Store
    task: Task

    @property
    def _shelf(self) -> str:
        return f"runs/{self.task.name}"

    def listed(self) -> dict[str, dict[str, Any]]:
        """By name, the newest first."""
        return dict(reversed(self.store.section(self._shelf).items()))

    @property
    def in_service(self) -> str | None:
        return self.store.get("in service", self.task.name)

    def add(self, model: Model, trained_on: Sequence[Any]) -> str:
        """Keep a model, put it in service, and return its name. Its file is whole before the list names it."""
        now = datetime.now()
        name = f"{self.task.name}-{now:%Y%m%d-%H%M%S}-{secrets.token_hex(2)}"
        save_model(model, self.store.folder / "models" / f"{name}.h5")
        first = trained_on[0].path.name if trained_on else "imported"
        facts = {
            "Date": f"{now:%Y-%m-%d %H:%M}",
            "Method": model.method + f", revision {model.revision}" * bool(model.revision),
            "Data": first
            + f" and {len(trained_on) - 1} more" * (len(trained_on) > 1)
            + " (simulated)" * model.simulated,
            "Scores": presentation.headline(model.validation) + " (stale)" * bool(model.revision),
            "Split": model.validation.split,
        }
        self.store.put("trained on", {name: [source_record(source, self.store) for source in trained_on]})
        self.store.put(self._shelf, {name: facts})
        self.serve(name)
        return name

    def serve(self, name: str) -> None:
        self.store.put("in service", {self.task.name: name})

    def model(self, name: str) -> Model:
        return load_model(self.store.folder / "models" / f"{name}.h5", self.task.name)

    def load(self, name: str) -> tuple[Model, list[Any]]:
        """The model, and what it was trained on."""
        return self.model(name), [
            source_from(record, self.task, self.store) for record in self.store.get("trained on", name, [])
        ]

    def grid(self) -> tuple[Grid, list[str]]:
        """With each row's name. Both come from one reading, since a model may be saved at any moment."""
        listed = self.listed()
        serving, columns = self.in_service, ("Date", "Method", "Data", "Scores", "Split")
        rows = tuple(
            ("✓ in service" * (name == serving), *map(facts.get, columns)) for name, facts in listed.items()
        )
        return Grid("Models", ("", *columns), rows), list(listed)


def side_by_side(models: Sequence[Model]) -> Grid:
    """Their scores, and the settings in which they differ."""
    facts = [
        {
            "Method": model.method,
            "Split": model.validation.split,
            "Counts": presentation.counts(model.validation),
        }
        | {"Training data": model.fingerprint[:12], "Classes": ", ".join(model.classes)}
        | (presentation.key_figures(model.validation) if model.validation.is_scored else {})
        | {
            name: str(value)
            for name, value in model.settings.items()
            if any(other.settings.get(name) != value for other in models)
        }
        for model in models
    ]
    rows = tuple(
        (name, *(own.get(name) for own in facts))
        for name in dict.fromkeys(name for own in facts for name in own)
    )
    same = len({model.fingerprint for model in models}) == 1
    return Grid(
        "Trained on the same data" if same else "Trained on different data, so the scores do not compare",
        ("", "Newer", "Older"),
        rows,
    )
