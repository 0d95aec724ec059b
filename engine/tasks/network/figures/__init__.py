"""Pictures and tables of a diagnosed log, and of the inside of its model."""

from engine.tasks.network.figures.grids import incident_grid, worth_labelling
from engine.tasks.network.figures.timeline import nearest_row, timeline_chart

__all__ = ["incident_grid", "nearest_row", "timeline_chart", "worth_labelling"]
