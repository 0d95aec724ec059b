"""Telling a healthy transmitter output from each kind of distortion."""

from typing import TYPE_CHECKING

from engine.messages import Message
from engine.tasks.catalogue import listed

if TYPE_CHECKING:
    from engine.pipelines.pipeline import Pipeline


@listed("transmitter", Message("Transmitter"), position=3)
def _load() -> "Pipeline":
    from engine.tasks.transmitter.task import PIPELINE

    return PIPELINE
