"""Saving and opening models. HDF5 is loaded on first use."""

from pathlib import Path

from engine.model.model import Model
from engine.tasks.registry import get_task


def save_model(model: Model, path: str | Path) -> None:
    """Write a model file.

    Args:
        model: What `train`, `enrol` or `load_model` returned.
        path: The file. It may hold a damaged model, or one of the same task that this release can read, and
            nothing else. If the model was opened from it or saved to it, nobody may have changed it since.
            A vessel model replaces no damaged one, and none with enrolled vessels that it lacks and has not removed.
    """
    from engine.model import file as model_file

    if get_task(model.task).keeps_enrolments:
        from engine.tasks.vessel.retraining import refuse_losing_vessels

        model_file.save_model(model, Path(path), check=refuse_losing_vessels)
    else:
        model_file.save_model(model, Path(path))


def load_model(path: str | Path, task: str | None = None) -> Model:
    """Open a model file. No code in it is run.

    Args:
        path: The file.
        task: A task's name. If it is given, a model for another task is refused.
    """
    from engine.tasks import stored_models

    return stored_models.load_model(Path(path), task)
