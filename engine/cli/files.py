"""Commands that need no model."""

from pathlib import Path
from typing import Annotated, Any, Literal

from typer import Argument, Option

from engine.cli import options
from engine.cli.options import AsJson, Seed, TaskName, with_choices
from engine.cli.terminal import print_grid, print_json, progress_bar, say, tell_notes

File = Annotated[Path, Argument(metavar="FILE")]


@with_choices(options.READING)
def info(
    file: File,
    choices: dict[str, Any],
    kind: Annotated[
        Literal["recording", "table"] | None, Option("--as", help="Default: as it looks.")
    ] = None,
    as_json: AsJson = False,
) -> None:
    """Show what a recording or a table holds."""
    from engine import api
    from engine.core.formatting import counted
    from engine.figures.types import Grid

    with progress_bar("Reading") as progress:
        summary = api.info(file, kind, progress=progress, **choices)
    tell_notes(summary["notes"])
    if as_json:
        return print_json(summary)
    if summary["kind"] == "table":
        say(f"A table of {counted(summary['rows'], 'row')}")
        fields = {"Column": "name", "Type": "type", "Missing": "missing", "Mean": "mean"}
    else:
        rate_hz = summary["sample_rate_hz"]
        timing = (
            f"at {rate_hz:,.10g} Hz, {summary['frames'] / rate_hz:.6g} s"
            if rate_hz
            else "with no sample rate"
        )
        say(f"A recording of {counted(summary['frames'], 'frame')} {timing}")
        fields = {"Channel": "name", "Unit": "unit", "Frames": "frames", "RMS": "rms"}
    if summary["read_as"]:
        say("Read as: " + ", ".join(f"{key}={value}" for key, value in summary["read_as"].items()))
    entries = summary.get("columns") or summary["channels"]
    rows = tuple(tuple(entry[key] for key in fields.values()) for entry in entries)
    return print_grid(Grid(counted(len(rows), next(iter(fields)).lower()), tuple(fields), rows))


@with_choices(options.READING)
def spectrum(
    file: File,
    choices: dict[str, Any],
    out: Annotated[Path, Option(metavar="PSD.csv", help="Gets the columns frequency_hz and psd.")],
    resolution: Annotated[
        float | None, Option(metavar="HZ", help="The bin width. Default: 1 Hz at audio rates.")
    ] = None,
) -> None:
    """Write a recording's Welch spectrum (Hann window, half overlap)."""
    from engine import api
    from engine.data.outputs import OutputKind, check_output
    from engine.data.writing import as_frame, write_table

    check_output(out, OutputKind.SPECTRUM, [file])
    with progress_bar("Spectrum") as progress:
        result = api.spectrum(file, resolution, progress=progress, **choices)
    write_table(as_frame({"frequency_hz": result.frequency_hz, "psd": result.psd}), out)
    tell_notes(result.notes)
    peak_hz = result.frequency_hz[result.psd.argmax()]
    say(
        f"Wrote {len(result.psd):,} bins of {result.frequency_hz[1]:.6g} Hz to {out}. The peak is at {peak_hz:.6g} Hz."
    )


@with_choices({"read": options.READING["read"], "ignore": options.COLUMNS["ignore"]})
def associate(
    table: Annotated[Path, Argument(metavar="TABLE")],
    choices: dict[str, Any],
    out: Annotated[
        Path,
        Option(metavar="MIC.csv", help="Gets the square matrix, with names in its first row and column."),
    ],
    search: Annotated[Literal["dynamic", "swarm"], Option(help="How the grid lines are placed.")] = "dynamic",
) -> None:
    """Write the maximal information coefficient of every pair of number columns."""
    from engine import api
    from engine.data.outputs import OutputKind, check_output
    from engine.data.writing import write_table

    check_output(out, OutputKind.ASSOCIATIONS, [table])
    with progress_bar("Associating") as progress:
        found = api.associate(table, search, progress=progress, **choices)
    write_table(found.frame(), out)
    tell_notes(found.notes)
    say(f"Wrote a matrix of {len(found.names)} columns to {out}.")


def simulate(
    task: TaskName,
    folder: Annotated[Path, Argument(metavar="FOLDER")],
    seed: Seed = 0,
    size: Annotated[
        int | None, Option(min=1, max=10**7, metavar="N", help="Training recordings of each class, or rows.")
    ] = None,
    sets: options.Sets = None,
) -> None:
    """Write simulated data, as FOLDER/train.csv and FOLDER/test.csv."""
    from engine import api

    with progress_bar("Simulating") as progress:
        api.simulate(task, folder, seed, size, options.pairs(sets), progress=progress)
    say(f"Wrote simulated data: {folder / 'train.csv'} and {folder / 'test.csv'}")


def profile(
    name: Annotated[
        str | None, Argument(metavar="[NAME]", help="Without a name, the saved profiles are listed.")
    ] = None,
    values: Annotated[
        list[str] | None,
        Option(
            "--set",
            metavar="KEY=VALUE",
            help="rpm; bpfo, bpfi, bsf, ftf as multiples of shaft speed; or balls, ball_diameter_mm, "
            "pitch_diameter_mm, contact_angle_deg; units_per_g.",
        ),
    ] = None,
    remove: Annotated[bool, Option("--remove", help="Forget the profile.")] = False,
) -> None:
    """Save, change or list the machine profiles that --bearing names."""
    from engine.figures.types import Grid
    from engine.tasks.bearing.machine import Machine
    from engine.workspace import memory

    if name:
        earlier = memory.profile_values(name) if not values else memory.saved_profile(name) or {}
        memory.save_profile(name, Machine() if remove else Machine.parse(earlier | options.pairs(values)))
    rows = tuple(
        (key, ", ".join(f"{k}={v:g}" for k, v in own.items())) for key, own in memory.profiles().items()
    )
    print_grid(Grid("Machine profiles", ("Name", "Values"), rows))
