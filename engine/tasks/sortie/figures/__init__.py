"""Pictures of predictions, of the indicators' communities, and of the inside of a model."""

from engine.tasks.sortie.figures.communities import community_figures, pair_scatter
from engine.tasks.sortie.figures.predictions import course_chart, error_figures

__all__ = ["community_figures", "course_chart", "error_figures", "pair_scatter"]
