"""TRANSITION: goes when its callers use `measurements` and `figures.communities`."""

from engine.figures.types import Chart, Figure
from engine.tasks.sortie import measurements
from engine.tasks.sortie.figures.communities import community_figures, pair_scatter
from engine.tasks.sortie.measurements import Association

__all__ = ["Association", "Communities"]


class Communities(measurements.Communities):
    def figures(self) -> tuple[Figure, ...]:
        return community_figures(self)

    def scatter(self, x: float, y: float) -> Chart:
        return pair_scatter(self, x, y)
