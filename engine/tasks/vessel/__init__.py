"""Recognising enrolled vessels by their sound."""

from typing import TYPE_CHECKING

from engine.messages import Message
from engine.tasks.catalogue import listed

if TYPE_CHECKING:
    from engine.pipelines.pipeline import Pipeline


@listed("vessel", Message("Vessel"), position=2)
def _load() -> "Pipeline":
    from engine.tasks.vessel.task import PIPELINE

    return PIPELINE
