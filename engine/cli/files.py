"""Commands that need no model. `COMMANDS` says what each is for."""

from pathlib import Path
from typing import Annotated, Literal

from typer import Argument

from engine.cli import options
from engine.cli.options import AsJson, Choices, Seed, Sets, argument, option, pairs, with_choices
from engine.cli.terminal import print_json, print_summary, progress_bar, say, tell_notes
from engine.errors import InputError
from engine.messages import Message, sentences
from engine.tasks.registry import TITLES

LARGEST_SIMULATION = 10**7  # rows; more would not fit in memory
SPECTRUM_HELP = Message(
    "One of unit, scaling, level, frequency_unit, window, averaging and integrate_from_hz; or of the signal's rpm, "
    "units_per_g, units_per_mm_s, units_per_volt, load_ohms, units_per_pascal and hydrophone_db."
)
File = Annotated[Path, Argument(metavar="FILE")]


@with_choices(options.READING)
def info(
    file: File,
    choices: Choices,
    kind: Annotated[
        Literal["recording", "table"] | None, option(Message("Default: as it looks."), "--as")
    ] = None,
    as_json: AsJson = False,
) -> None:
    from engine import api

    with progress_bar(Message("Reading")) as progress:
        contents = api.info(file, kind, progress=progress, **choices)
    tell_notes(contents["notes"])
    if as_json:
        print_json(contents)
    else:
        print_summary(api.info_summary(contents))


@with_choices(options.READING)
def spectrum(
    file: File,
    choices: Choices,
    out: Annotated[Path, option(Message("Gets the columns frequency_hz and psd."), metavar="PSD.csv")],
    resolution: Annotated[
        float | None, option(Message("The bin width. Default: 1 Hz at audio rates."), metavar="HZ")
    ] = None,
    settings: Annotated[list[str] | None, option(SPECTRUM_HELP, "--set", metavar="KEY=VALUE")] = None,
) -> None:
    from engine import api

    with progress_bar(Message("Spectrum")) as progress:
        result = api.spectrum(
            file, resolution, settings=pairs(settings), out=out, progress=progress, **choices
        )
    tell_notes(result.notes)
    written = Message.counted(
        "Wrote {count:,} bin of {width_hz:.6g} Hz to {path}.",
        "Wrote {count:,} bins of {width_hz:.6g} Hz to {path}.",
        len(result.psd),
        width_hz=result.frequency_hz[1] - result.frequency_hz[0],
        path=out,
    )
    peak = Message("The peak is at {peak_hz:.6g} Hz.", peak_hz=result.frequency_hz[result.psd.argmax()])
    level = Message("The level is {title}.", title=result.level_title)
    say(sentences(written, peak, level if settings else ""))


@with_choices({"read": options.READING["read"], "ignore": options.COLUMNS["ignore"]})
def associate(
    table: Annotated[Path, Argument(metavar="TABLE")],
    choices: Choices,
    out: Annotated[
        Path,
        option(Message("Gets the square matrix, with names in its first row and column."), metavar="MIC.csv"),
    ],
    search: Annotated[
        Literal["dynamic", "swarm"], option(Message("How the grid lines are placed."))
    ] = "dynamic",
) -> None:
    from engine import api

    with progress_bar(Message("Associating")) as progress:
        association = api.associate(table, search, out=out, progress=progress, **choices)
    tell_notes(association.notes)
    say(
        Message.counted(
            "Wrote a matrix of {count:,} column to {path}.",
            "Wrote a matrix of {count:,} columns to {path}.",
            len(association.names),
            path=out,
        )
    )


def simulate(
    task: Annotated[
        str,
        argument(
            Message(
                "One of: {tasks}. Or ship, for a workspace with assets of every task.", tasks=list(TITLES)
            ),
            "TASK",
        ),
    ],
    folder: Annotated[Path, Argument(metavar="FOLDER")],
    seed: Seed = 0,
    size: Annotated[
        int | None,
        option(
            Message("Training recordings of each class, or rows."), min=1, max=LARGEST_SIMULATION, metavar="N"
        ),
    ] = None,
    sets: Sets = None,
) -> None:
    from engine import api

    if task == "ship":
        if seed or size or sets:
            raise InputError(Message("The ship is always the same, so it takes no --seed, --size or --set."))
        _simulate_ship(folder)
        return
    with progress_bar(Message("Simulating")) as progress:
        api.simulate(task, folder, seed, size, pairs(sets), progress=progress)
    say(
        Message(
            "Wrote simulated data: {train} and {test}", train=folder / "train.csv", test=folder / "test.csv"
        )
    )


def _simulate_ship(workspace: Path) -> None:
    from engine import api

    with progress_bar(Message("Simulating")) as progress:
        assets = api.simulate_ship(workspace=workspace, progress=progress)
    say(
        Message(
            "The workspace {folder} has a simulated ship of {count} assets. To use it, set NAVDIAG_WORKSPACE to it.",
            folder=workspace,
            count=len(assets),
        )
    )


def profile(
    name: Annotated[
        str | None, argument(Message("Without a name, the saved profiles are listed."), "[NAME]")
    ] = None,
    values: Annotated[
        list[str] | None,
        option(
            Message(
                "rpm; designation, or bpfo, bpfi, bsf, ftf as multiples of shaft speed, or balls, "
                "ball_diameter_mm, pitch_diameter_mm, contact_angle_deg; unit, mv_per_g or units_per_g; "
                "machine_group, support; teeth or mesh_order; pulses_per_turn."
            ),
            "--set",
            metavar="KEY=VALUE",
        ),
    ] = None,
    remove: Annotated[bool, option(Message("Forget the profile."), "--remove")] = False,
) -> None:
    from engine import api

    if name and remove:
        api.remove_profile(name)
    elif name:
        api.save_profile(name, pairs(values))
    print_summary(api.profiles_summary())


def bearings(
    table: Annotated[
        Path | None,
        option(
            Message("A table with the column designation, and each bearing's geometry or multiples."),
            "--import",
            metavar="FILE",
        ),
    ] = None,
) -> None:
    from engine import api

    if table:
        count = api.import_bearings(table)
        say(Message.counted("Imported {count:,} bearing.", "Imported {count:,} bearings.", count))
    print_summary([api.bearing_catalogue()])
