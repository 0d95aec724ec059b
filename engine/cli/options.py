"""The options that several commands share."""

import functools
import inspect
from collections.abc import Callable
from pathlib import Path
from typing import Annotated, Any

from typer import Argument, Option

from engine.errors import InputError
from engine.report import check_name
from engine.tasks.registry import TITLES

TaskName = Annotated[str, Argument(metavar="TASK", help=f"One of: {', '.join(TITLES)}.")]
DataPath = Annotated[
    str, Argument(metavar="DATA", help="A file, a folder with one subfolder per label, or a manifest.")
]
ModelPath = Annotated[Path, Argument(metavar="MODEL", help="A model file, from `navdiag train`.")]
AsJson = Annotated[bool, Option("--json", help="Print JSON.")]
Seed = Annotated[
    int, Option(min=0, max=2**32, metavar="N", help="The same seed and data give the same result.")
]
Sets = Annotated[
    list[str] | None, Option("--set", metavar="KEY=VALUE", help="A setting; `navdiag methods` lists them.")
]
Roles = Annotated[
    list[str] | None,
    Option("--role", metavar="LABEL=ROLE", help="What a label means, such as OK=normal or F1=outer."),
]

Report = Annotated[
    Path | None, Option(metavar="OUT.pdf|OUT.html", callback=check_name, help="Also write a report.")
]

READING: dict[str, Any] = {
    "sample_rate_hz": Annotated[
        float | None,
        Option("--sample-rate", metavar="HZ", help="For files that do not state their sample rate."),
    ],
    "channel": Annotated[
        str | None,
        Option(
            metavar="NAME|NUMBER", help="Default: a model judges them all; anything else takes the first."
        ),
    ],
    "read": Annotated[
        list[str] | None,
        Option(
            metavar="KEY=VALUE",
            help="Override how a file is read: encoding, separator, decimal, header_row, date_order, sheet, "
            "text_columns or number_columns.",
        ),
    ],
}
MACHINE: dict[str, Any] = {
    "rpm": Annotated[float | None, Option("--rpm", metavar="RPM", help="The shaft speed (bearing).")],
    "bearing": Annotated[
        str | None,
        Option(metavar="PROFILE", help="A saved machine profile, or values such as bpfo=3.58,bpfi=5.42."),
    ],
}
COLUMNS: dict[str, Any] = {
    **{
        role: Annotated[str | None, Option(metavar="COLUMN", help=f"{meaning} (tables).")]
        for role, meaning in (
            ("target", "The column to predict"),
            ("group", "Rows with one value here stay together in validation"),
            ("time", "When each row was logged"),
            ("asset", "The device, in a log that interleaves several"),
        )
    },
    "ignore": Annotated[list[str] | None, Option(metavar="COLUMN", help="No feature. May be repeated.")],
    "keep": Annotated[
        list[str] | None, Option(metavar="COLUMN", help="A feature, although it looks like a giveaway.")
    ],
}
LABELLING: dict[str, Any] = {
    "label": Annotated[
        str | None, Option(metavar="TEXT", help="The label of unlabelled data, such as normal.")
    ]
}


def with_choices(*groups: dict[str, Any]) -> Callable[[Callable[..., None]], Callable[..., None]]:
    """Give a command these options. It receives the ones that were used as its `choices`."""
    shared = {name: annotation for group in groups for name, annotation in group.items()}

    def decorate(command: Callable[..., None]) -> Callable[..., None]:
        @functools.wraps(command)
        def run(**values: Any) -> None:
            choices = {name: value for name in shared if (value := values.pop(name)) not in (None, [])}
            command(**values, choices=_reading_choices(choices.pop("read", [])) | choices)

        own = [entry for entry in inspect.signature(command).parameters.values() if entry.name != "choices"]
        added = [
            inspect.Parameter(name, inspect.Parameter.KEYWORD_ONLY, default=None, annotation=annotation)
            for name, annotation in shared.items()
        ]
        vars(run)["__signature__"] = inspect.Signature([*own, *added])
        run.__annotations__ = {entry.name: entry.annotation for entry in (*own, *added)}
        return run

    return decorate


def pairs(entries: list[str] | None) -> dict[str, str]:
    return dict(map(_pair, entries or ()))


def _pair(entry: str) -> tuple[str, str]:
    key, equals, value = entry.rpartition("=")
    if not (key and equals):
        raise InputError(f"'{entry}' should have the form KEY=VALUE.")
    return key.strip(), value.strip()


def _reading_choices(entries: list[str]) -> dict[str, Any]:
    """Keys that name columns may be repeated."""
    choices: dict[str, Any] = {}
    for key, value in map(_pair, entries):
        choices[key] = (*choices.get(key, ()), value) if key.endswith("_columns") else value
    return choices
