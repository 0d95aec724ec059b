"""Scores as sentences, tables, charts and JSON, the same for every front end."""

from engine.figures.scores.charts import (
    precision_recall_chart,
    reliability,
    reliability_chart,
    roc_chart,
    threshold_charts,
)
from engine.figures.scores.json_form import as_json
from engine.figures.scores.summaries import conditions, counts, headline, measures_text, threshold_words
from engine.figures.scores.tables import (
    cell_grid,
    class_grid,
    confusion_grid,
    error_grid,
    grids,
    key_figures,
    shown_answers,
)
from engine.figures.scores.titles import measure_title

__all__ = [
    "as_json",
    "cell_grid",
    "class_grid",
    "conditions",
    "confusion_grid",
    "counts",
    "error_grid",
    "grids",
    "headline",
    "key_figures",
    "measure_title",
    "measures_text",
    "precision_recall_chart",
    "reliability",
    "reliability_chart",
    "roc_chart",
    "shown_answers",
    "threshold_charts",
    "threshold_words",
]
