"""From what a caller names as data to the sources that a pipeline takes."""

from collections.abc import Sequence
from pathlib import Path
from typing import Any

from engine.data.context import layered
from engine.data.options import ImportOptions
from engine.pipelines.pipeline import Source
from engine.tasks.registry import get_pipeline, get_task
from engine.workspace.memory import machine_values

Data = str | Path | Sequence[str | Path | Source]


def examples(
    task: str, data: Data, *, label: str | None = None, bearing: str | None = None, **choices: Any
) -> list[Any]:  # a type checker cannot tell from the task's name which of the two types it is
    """The `Example`s in `data`, or its `TableSource`s, to inspect or change before they are used.

    Args:
        task: The task's name, such as "bearing".
        data: Files, folders or manifests. Sources that were found earlier are passed through.
        label: The label of whatever has none.
        bearing: A saved machine profile's name, a bearing's number, or values such as "bpfo=3.58,bpfi=5.42".
        choices: How to read the data; see `engine.api`. They take precedence over the profile.
    """
    options, given = settings_of(task, bearing=bearing, **choices)
    return get_pipeline(task).find(entries_of(data), options, label, given)


def settings_of(task: str, **choices: object) -> tuple[ImportOptions, dict[str, object]]:
    """The `choices` that say how to read a file, and the rest, which are the task's own."""
    bearing = choices.pop("bearing", None)
    given = {name: value for name, value in choices.items() if value is not None}
    given = layered(get_task(task).context, machine_values(str(bearing)) if bearing else {}, given)
    options = ImportOptions.parse(
        {name: given.pop(name) for name in ImportOptions.model_fields if name in given}
    )
    return options, given


def input_paths(data: Data, sources: Sequence[Source]) -> list[Path]:
    """All that an output must not replace: what was named in `data`, and the `sources` that were found in it."""
    named = [Path(entry) for entry in entries_of(data) if isinstance(entry, str | Path)]
    return [*named, *(file for source in sources for file in source.files)]


def entries_of(data: Data) -> Sequence[str | Path | Source]:
    return [data] if isinstance(data, str | Path) else data
