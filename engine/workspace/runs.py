"""Every model that a task has trained or imported, and which of them is in service."""

import secrets
from collections.abc import Sequence
from dataclasses import dataclass, replace
from datetime import datetime
from pathlib import Path
from typing import TYPE_CHECKING

from engine.condition.wording import marked_name
from engine.core.formatting import Cell
from engine.data.examples import Example
from engine.figures import scores as presentation
from engine.figures.types import Grid
from engine.messages import Message, printable
from engine.model.file import save_model
from engine.model.model import Model
from engine.model.task import Task
from engine.tasks.stored_models import load_model
from engine.workspace.records import source_from, source_record
from engine.workspace.store import Store, message_records, messages_from

if TYPE_CHECKING:  # importing it loads polars
    from engine.pipelines.tables.source import TableSource

FINGERPRINT_DIGITS = 12  # enough to see whether two are the same
# The columns of the list of models: the keys under which every release stores them, and their headings.
_COLUMNS = {
    "Date": Message("Date"),
    "Method": Message("Method"),
    "Data": Message("Data"),
    "Scores": Message("Scores"),
    "Split": Message("Split"),
}
# In a model's entry: its columns as keys and values. Earlier releases read the English.
_MESSAGES = "messages"
# Sections of the workspace.
_IN_SERVICE = "in service"  # under the task's name
_TRAINED_ON = "trained on"  # under the model's name
_LABELLED_ROWS = "labelled rows"  # likewise: each table's `labelled_rows`, for which its record has no room


@dataclass(frozen=True)
class Runs:
    """One task's models in one workspace. Each has a name, which is also that of its file."""

    store: Store
    task: Task

    def listed(self) -> dict[str, dict[str, str]]:
        """Each model's columns in the list, by its name. The newest comes first."""
        return {
            name: {key: entry[key] for key in _COLUMNS} | messages_from(entry.get(_MESSAGES, {}))
            for name, entry in reversed(self.store.section(self._section).items())
        }

    @property
    def in_service(self) -> str | None:
        """The name of the model in service."""
        return self.store.get(_IN_SERVICE, self.task.name)

    def add(self, model: Model, trained_on: Sequence["Example | TableSource"]) -> str:
        """Keep a model, put it in service, and return its name. Its file is whole before the list names it.

        `trained_on` is empty for a model that was imported.
        """
        now = datetime.now()
        name = f"{self.task.name}-{now:%Y%m%d-%H%M%S}-{secrets.token_hex(2)}"
        save_model(model, self._path_of(name))
        self.store.put(_TRAINED_ON, {name: [source_record(source, self.store) for source in trained_on]})
        if labelled_rows := [
            source.labelled_rows for source in trained_on if not isinstance(source, Example)
        ]:
            self.store.put(_LABELLED_ROWS, {name: labelled_rows})
        columns = _columns_of(model, [printable(source.path.name) for source in trained_on], now)
        self.store.put(self._section, {name: {**columns, _MESSAGES: message_records(columns)}})
        self.serve(name)
        return name

    def serve(self, name: str | None) -> None:
        """Put this model in service, or with None none."""
        self.store.put(_IN_SERVICE, {self.task.name: name})

    def model(self, name: str) -> Model:
        return load_model(self._path_of(name), self.task.name)

    def load(self, name: str) -> tuple[Model, list["Example | TableSource"]]:
        """The model, and what it was trained on."""
        sources = [
            source_from(record, self.task, self.store) for record in self.store.get(_TRAINED_ON, name, [])
        ]
        for place, rows in enumerate(self.store.get(_LABELLED_ROWS, name, [])):
            if rows and not isinstance(source := sources[place], Example):
                sources[place] = replace(source, labelled_rows=tuple(rows))
        return self.model(name), sources

    def grid(self) -> tuple[Grid, list[str]]:
        """The list of models, and each row's name. They are read together, since a model may be saved at any time."""
        listed, in_service = self.listed(), self.in_service
        rows = tuple(
            (Message("✓ in service") if name == in_service else "", *columns.values())
            for name, columns in listed.items()
        )
        return Grid(Message("Models"), ("", *_COLUMNS.values()), rows), list(listed)

    @property
    def _section(self) -> str:
        return f"runs/{self.task.name}"

    def _path_of(self, name: str) -> Path:
        return self.store.folder / "models" / f"{name}.h5"


def side_by_side(models: Sequence[Model]) -> Grid:
    """Two models' scores, and the settings in which they differ. The newer is given first."""
    columns = [_comparison_column(model, models) for model in models]
    headings = dict.fromkeys(heading for column in columns for heading in column)
    rows = tuple((heading, *(column.get(heading) for column in columns)) for heading in headings)
    if len({model.fingerprint for model in models}) == 1:
        title = Message("Trained on the same data")
    else:
        title = Message("Trained on different data, so the scores do not compare")
    return Grid(title, ("", Message("Newer"), Message("Older")), rows)


def _comparison_column(model: Model, models: Sequence[Model]) -> dict[str, Cell]:
    """One model's cells, by their rows' headings."""
    cells: dict[str, Cell] = {
        Message("Method"): model.method,
        Message("Split"): model.validation.split,
        Message("Counts"): presentation.counts(model.validation),
        Message("Training data"): model.fingerprint[:FINGERPRINT_DIGITS],
        Message("Classes"): Message("{names}", names=model.classes),
    }
    if model.validation.is_scored:
        cells.update(presentation.key_figures(model.validation))
    for name, value in model.settings.items():
        if any(other.settings.get(name) != value for other in models):
            cells[name] = str(value)
    return cells


def _columns_of(model: Model, file_names: Sequence[str], added_at: datetime) -> dict[str, str]:
    method, scores = model.method, presentation.headline(model.validation)
    if model.revision:
        method = Message("{method}, revision {revision}", method=method, revision=model.revision)
        scores = Message("{scores} (stale)", scores=scores)
    data = file_names[0] if file_names else Message("imported")
    if others := len(file_names[1:]):
        data = Message.counted("{first} and {count} more", "{first} and {count} more", others, first=data)
    return {
        "Date": f"{added_at:%Y-%m-%d %H:%M}",
        "Method": method,
        "Data": marked_name(data, is_simulated=model.simulated),
        "Scores": scores,
        "Split": model.validation.split,
    }
