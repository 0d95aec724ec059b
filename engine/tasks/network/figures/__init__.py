"""Pictures and tables of a log, and of the inside of its model."""

from engine.tasks.network.figures.bands import band_charts
from engine.tasks.network.figures.grids import incident_grid, worth_labelling
from engine.tasks.network.figures.timeline import TimelineFigure

__all__ = ["TimelineFigure", "band_charts", "incident_grid", "worth_labelling"]
