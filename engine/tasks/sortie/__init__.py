"""The day's sortie rate from operating indicators, with an interval."""

from typing import TYPE_CHECKING

from engine.messages import Message
from engine.tasks.catalogue import listed

if TYPE_CHECKING:
    from engine.pipelines.pipeline import Pipeline


@listed("sortie", Message("Sortie rate"), position=5)
def _load() -> "Pipeline":
    from engine.tasks.sortie.task import PIPELINE

    return PIPELINE
