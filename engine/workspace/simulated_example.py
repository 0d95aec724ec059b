"""Each task's simulated example, as files in the user's home folder."""

import threading
from pathlib import Path

from engine.core.files import home_folder
from engine.model.task import Task
from engine.progress import Progress
from engine.simulation.destination import FolderTaken

EXAMPLE_SEED = 0  # the same example every time
_SIMULATING = threading.Lock()  # two tabs may ask for the same example


def example_folder(task: Task, progress: Progress) -> Path:
    """The task's simulated example, written anew. A folder in which the user has edited it is left alone."""
    folder, number = home_folder() / "examples" / task.name, 1
    with _SIMULATING:
        while True:
            try:
                task.simulation.write(folder, EXAMPLE_SEED, None, task.simulation.settings(), progress)
            except FolderTaken:
                number += 1
                folder = folder.with_name(f"{task.name}-{number}")
            else:
                return folder
