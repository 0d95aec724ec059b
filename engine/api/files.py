"""What needs no model: looking into a file, and simulating data."""

from collections.abc import Mapping
from dataclasses import asdict
from pathlib import Path
from typing import TYPE_CHECKING, Any

from engine.api.sources import examples
from engine.data.options import ImportOptions
from engine.data.outputs import OutputKind, check_output
from engine.data.recording import Recording
from engine.data.summary import Kind, channel_rms, open_file, summarise_column
from engine.progress import Progress
from engine.tasks.registry import get_task

if TYPE_CHECKING:
    from engine.tasks.sortie.measurements import Association


def info(
    path: str | Path, kind: Kind | None = None, *, progress: Progress | None = None, **choices: Any
) -> dict[str, Any]:
    """What a recording or a table holds, as `navdiag info --json` prints it.

    Args:
        path: The file.
        kind: "recording" or "table". By default, whichever the file looks like.
        progress: Follows the work, and can cancel it.
        choices: Fields of `ImportOptions`, such as `sample_rate_hz`.
    """
    options = ImportOptions.parse(choices)
    opened = open_file(Path(path), options, kind)
    how_it_was_read = {"read_as": opened.understood.given(), "notes": list(opened.notes)}
    if not isinstance(opened, Recording):
        columns = [asdict(summarise_column(opened, name)) for name in opened.frame.columns]
        return {"kind": "table", "rows": opened.frame.height, "columns": columns, **how_it_was_read}
    chosen = opened.channel(options.channel)
    channels = [
        {
            "name": channel.name,
            "unit": channel.unit,
            "rms": channel_rms(channel, step),
            "frames": channel.frames,
            "sample_rate_hz": channel.sample_rate_hz,
        }
        for channel, step in (progress or Progress()).each(opened.channels)
    ]
    complex_channels = [
        {"name": each.name, "parts": [part.name for part in each.parts], "centre_hz": each.centre_hz or None}
        for each in opened.complex_channels
    ]
    return {
        "kind": "recording",
        "sample_rate_hz": chosen.sample_rate_hz,
        "frames": chosen.frames,
        "channels": channels,
        "complex_channels": complex_channels,
        "started_at": opened.started_at and opened.started_at.isoformat(" "),
        "stated_numbers": dict(opened.stated_numbers),
        **how_it_was_read,
    }


def associate(
    path: str | Path,
    search: str = "dynamic",
    *,
    out: str | Path | None = None,
    progress: Progress | None = None,
    **choices: Any,
) -> "Association":
    """The maximal information coefficient of every pair of a table's number columns.

    Args:
        path: The table.
        search: How the grid lines are placed: "dynamic" (programming), or by a particle "swarm".
        out: A .csv or .xlsx file that gets the square matrix, with names in its first row and column.
        progress: Follows the work, and can cancel it.
        choices: How to read the table; see `engine.api`. `ignore` leaves columns out.
    """
    from engine.data.writing import write_table
    from engine.tasks.sortie.measurements import Association

    if out:
        check_output(Path(out), OutputKind.ASSOCIATIONS, [Path(path)])
    (table,) = examples("sortie", path, **choices)
    association = Association.of_table(table, search, progress or Progress())
    if out:
        write_table(association.frame(), Path(out))
    return association


def simulate(
    task: str,
    folder: str | Path,
    seed: int = 0,
    size: int | None = None,
    settings: Mapping[str, object] | None = None,
    *,
    progress: Progress | None = None,
) -> None:
    """Write simulated data, as train.csv and test.csv and the recordings that they list.

    Args:
        task: The task's name, such as "bearing".
        folder: Where to write. Only unedited files of an earlier simulation are replaced.
        seed: The same seed gives the same data.
        size: How many training recordings each class has, or how many rows the table has.
        settings: The simulator's, by name; `navdiag methods` lists them.
        progress: Follows the work, and can cancel it.
    """
    simulation = get_task(task).simulation
    simulation.write(
        Path(folder), seed, size, simulation.settings.parse(settings or {}), progress or Progress()
    )
