"""Network faults from logs of counters and alarms."""

from typing import TYPE_CHECKING

from engine.messages import Message
from engine.tasks.catalogue import listed

if TYPE_CHECKING:
    from engine.pipelines.pipeline import Pipeline


@listed("network", Message("Network"), position=4)
def _load() -> "Pipeline":
    from engine.tasks.network.task import PIPELINE

    return PIPELINE
