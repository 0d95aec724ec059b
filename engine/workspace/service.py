"""One console's hold on a task's model in service, which other consoles on the workspace may change too."""

from collections.abc import Callable, Sequence
from typing import TYPE_CHECKING, cast

from engine.core.files import locked
from engine.data.examples import Example
from engine.model.model import Model
from engine.pipelines.pipeline import Source
from engine.progress import Progress
from engine.workspace.runs import Runs

if TYPE_CHECKING:  # importing it loads polars
    from engine.pipelines.tables.source import TableSource


class Service:
    """Every method waits for the disk, so none is for the window's thread."""

    def __init__(self, runs: Runs) -> None:
        self._runs = runs
        self._seen: str | None = None  # the name of the model that this console last knew to be in service

    def look_up(self) -> str | None:
        """The name of the model in service, which the caller is about to read."""
        self._seen = self._runs.in_service
        return self._seen

    def add(self, model: Model, trained_on: Sequence[Source]) -> None:
        """Keep a new model, and put it in service."""
        self._seen = self._runs.add(model, cast("Sequence[Example | TableSource]", trained_on))

    def serve(self, name: str | None) -> None:
        """Put a model that the workspace already has in service, or with None none."""
        self._runs.serve(name)
        self._seen = name

    def latest(self, shown: Model | None) -> Model | None:
        """The model that this console shows, unless another console has since put its own in service."""
        name = self._runs.in_service
        return shown if name is None or name == self._seen else self._runs.model(name)

    def change(
        self,
        shown: Model | None,
        change: Callable[[Model | None], Model],
        trained_on: Sequence[Source],
        progress: Progress,
    ) -> Model:
        """Put a change of the latest model in service. Consoles take turns, so each keeps the other's work."""
        with locked(self._runs.store.folder / "models" / self._runs.task.name):
            changed = change(self.latest(shown))
            progress.check()
            self.add(changed, trained_on)
        return changed
