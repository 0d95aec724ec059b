"""Pictures of predictions, of the indicators' communities, and of the inside of a model."""

from engine.tasks.sortie.figures.communities import community_figures, pair_scatter
from engine.tasks.sortie.figures.predictions import error_figures

__all__ = ["community_figures", "error_figures", "pair_scatter"]
