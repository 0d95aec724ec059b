"""Bearing faults from accelerometer recordings."""

from typing import TYPE_CHECKING

from engine.messages import Message
from engine.tasks.catalogue import listed

if TYPE_CHECKING:
    from engine.pipelines.pipeline import Pipeline


@listed("bearing", Message("Bearing"), position=1)
def _load() -> "Pipeline":
    from engine.tasks.bearing.task import PIPELINE

    return PIPELINE
