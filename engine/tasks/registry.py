"""The tasks, by name. Importing a task's folder lists it, so a new task is one more name in that import."""

from typing import TYPE_CHECKING

from engine.errors import InputError
from engine.messages import Message
from engine.tasks import bearing, network, sortie, transmitter, vessel  # noqa: F401
from engine.tasks.catalogue import LISTINGS

if TYPE_CHECKING:
    from engine.model.task import Task
    from engine.pipelines.pipeline import Pipeline
    from engine.pipelines.recordings.pipeline import RecordingPipeline
    from engine.pipelines.tables.pipeline import TablePipeline

TITLES = {listing.name: listing.title for listing in sorted(LISTINGS, key=lambda listing: listing.position)}


def get_pipeline(name: str) -> "Pipeline":
    """The pipeline of the task with this name, in any letter case."""
    for listing in LISTINGS:
        if listing.name == name.strip().lower():
            return listing.load()
    raise InputError(
        Message("There is no task '{name}'. The tasks are: {tasks}.", name=name, tasks=list(TITLES))
    )


def get_task(name: str) -> "Task":
    """The task with this name, in any letter case."""
    return get_pipeline(name).task


def get_recording_pipeline(name: str) -> "RecordingPipeline":
    """As `get_pipeline`, for what only recordings have. A task on tables is refused."""
    from engine.pipelines.recordings.pipeline import RecordingPipeline

    pipeline = get_pipeline(name)
    if not isinstance(pipeline, RecordingPipeline):
        raise InputError(Message("This is for recordings, and the {task} task takes tables.", task=name))
    return pipeline


def get_table_pipeline(name: str) -> "TablePipeline":
    """As `get_pipeline`, for what only tables have. A task on recordings is refused."""
    from engine.pipelines.tables.pipeline import TablePipeline

    pipeline = get_pipeline(name)
    if not isinstance(pipeline, TablePipeline):
        raise InputError(Message("This is for tables, and the {task} task takes recordings.", task=name))
    return pipeline
