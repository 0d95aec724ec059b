"""The controller of the Overview: a tile for each asset, kept up to date with the workspace."""

from dataclasses import dataclass
from datetime import datetime
from functools import partial

from engine.controllers.event import Event
from engine.controllers.job import Job
from engine.controllers.tiles import Tile
from engine.progress import Progress
from engine.workspace.store import Stamp, Store, default_store

AGES_HOLD_S = 60  # then the tiles are made anew, though nothing was stored


@dataclass(frozen=True)
class Survey:
    tiles: tuple[Tile, ...]
    stamp: Stamp  # from before they were read, so that no later change is missed
    made_at: datetime


class OverviewController:
    """It belongs to the window's thread, and reads nothing there."""

    def __init__(self, store: Store | None = None) -> None:
        self.store = store or default_store()
        self._survey: Survey | None = None
        self.changed: Event[[]] = Event()  # the tiles

    @property
    def tiles(self) -> tuple[Tile, ...]:
        """The worst first."""
        return self._survey.tiles if self._survey else ()

    def tiles_of(self, task_name: str) -> list[Tile]:
        return [tile for tile in self.tiles if tile.task == task_name]

    def tile(self, name: str) -> Tile | None:
        return next((tile for tile in self.tiles if tile.name == name), None)

    def refresh(self, *, only_if_changed: bool = False) -> Job[Survey]:
        """With `only_if_changed` it costs next to nothing, unless some program has written to the workspace."""
        return Job(partial(_survey, self.store, self._survey if only_if_changed else None), self._show)

    def _show(self, survey: Survey) -> None:
        earlier, self._survey = self._survey, survey
        if earlier is None or earlier.tiles != survey.tiles:
            self.changed.emit()


def _survey(store: Store, earlier: Survey | None, _: Progress) -> Survey:
    stamp, now = store.stamp(), datetime.now()
    if earlier and earlier.stamp == stamp and abs((now - earlier.made_at).total_seconds()) < AGES_HOLD_S:
        return earlier
    if not stamp:
        return Survey((), stamp, now)
    from engine import api  # which is slow to load
    from engine.controllers.tile_making import tiles_of

    return Survey(tiles_of(api.overview(workspace=store), now), stamp, now)
