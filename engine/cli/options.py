"""The options that several commands share."""

import functools
import inspect
from collections.abc import Callable, Mapping
from pathlib import Path
from typing import Annotated, Any

import typer

from engine.errors import InputError
from engine.messages import Message
from engine.tasks.registry import TITLES

LARGEST_SEED = 2**32

Choices = dict[str, Any]  # the user's keywords, as `engine.api` takes them
OptionGroup = Mapping[str, object]  # each keyword's annotation, from which typer makes its option
Command = Callable[..., None]


def option(help: Message, *flags: str, **details: Any) -> object:
    """A typer option whose help is in the user's language. `details` are those of `typer.Option`."""
    return typer.Option(*flags, help=str(help), **details)


def argument(help: Message, metavar: str) -> object:
    """A typer argument whose help is in the user's language."""
    return typer.Argument(help=str(help), metavar=metavar)


TaskName = Annotated[str, argument(Message("One of: {tasks}.", tasks=list(TITLES)), "TASK")]
DataPath = Annotated[
    str, argument(Message("A file, a folder with one subfolder per label, or a manifest."), "DATA")
]
ModelPath = Annotated[Path, argument(Message("A model file, from `navdiag train`."), "MODEL")]
AsJson = Annotated[bool, option(Message("Print JSON."), "--json")]
Seed = Annotated[
    int, option(Message("The same seed and data give the same result."), min=0, max=LARGEST_SEED, metavar="N")
]
Sets = Annotated[
    list[str] | None,
    option(Message("A setting; `navdiag methods` lists them."), "--set", metavar="KEY=VALUE"),
]
Roles = Annotated[
    list[str] | None,
    option(Message("What a label means, such as OK=normal or F1=outer."), "--role", metavar="LABEL=ROLE"),
]
Report = Annotated[Path | None, option(Message("Also write a report."), metavar="OUT.pdf|OUT.html")]

READING: OptionGroup = {
    "sample_rate_hz": Annotated[
        float | None,
        option(Message("For files that do not state their sample rate."), "--sample-rate", metavar="HZ"),
    ],
    "channel": Annotated[
        str | None,
        option(
            Message("Default: all are judged, but training and spectra take the first."),
            metavar="NAME|NUMBER",
        ),
    ],
    "read": Annotated[
        list[str] | None,
        option(
            Message(
                "Override how a file is read: encoding, separator, decimal, header_row, date_order, sheet, "
                "text_columns, number_columns, iq (yes or no) or centre_hz."
            ),
            metavar="KEY=VALUE",
        ),
    ],
}
MACHINE: OptionGroup = {
    "rpm": Annotated[float | None, option(Message("The shaft speed (bearing)."), "--rpm", metavar="RPM")],
    "bearing": Annotated[
        str | None,
        option(
            Message("A saved machine profile, a bearing's number, or values such as bpfo=3.58,bpfi=5.42."),
            metavar="PROFILE|NUMBER",
        ),
    ],
    "unit": Annotated[
        str | None,
        option(Message("Of the file's values: g, mg, m/s2, V or mV (bearing)."), "--unit", metavar="UNIT"),
    ],
    "mv_per_g": Annotated[
        float | None,
        option(Message("The sensor's sensitivity, for a file in volts (bearing)."), metavar="MV"),
    ],
    "units_per_g": Annotated[
        float | None, option(Message("The file's value for 1 g (bearing)."), metavar="VALUE")
    ],
    "channel_bandwidth_hz": Annotated[
        float | None,
        option(
            Message("The width and spacing of channels (transmitter)."), "--channel-bandwidth", metavar="HZ"
        ),
    ],
    "channel_centre_hz": Annotated[
        float | None,
        option(Message("The frequency of its channel (transmitter)."), "--channel-centre", metavar="HZ"),
    ],
    "mask": Annotated[
        str | None,
        option(Message("A spectrum mask, such as 9k:0,11k:-20,20k:-40 (transmitter)."), metavar="HZ:DB,..."),
    ],
    "drive": Annotated[
        str | None,
        option(Message("The amplifier's input, for AM/AM and AM/PM (transmitter)."), metavar="CHANNEL|FILE"),
    ],
}
COLUMNS: OptionGroup = {
    "target": Annotated[str | None, option(Message("The column to predict (tables)."), metavar="COLUMN")],
    "group": Annotated[
        str | None,
        option(Message("Rows with one value here stay together in validation (tables)."), metavar="COLUMN"),
    ],
    "time": Annotated[str | None, option(Message("When each row was logged (tables)."), metavar="COLUMN")],
    "asset": Annotated[
        str | None,
        option(Message("The device, in a log that interleaves several (tables)."), metavar="COLUMN"),
    ],
    "ignore": Annotated[
        list[str] | None, option(Message("Not a feature. May be repeated."), metavar="COLUMN")
    ],
    "keep": Annotated[
        list[str] | None, option(Message("A feature, although it looks like a giveaway."), metavar="COLUMN")
    ],
}
LABELLING: OptionGroup = {
    "label": Annotated[
        str | None, option(Message("The label of unlabelled data, such as normal."), metavar="TEXT")
    ]
}


def with_choices(*groups: OptionGroup) -> Callable[[Command], Command]:
    """Give a command these options. It receives the ones that were used as its parameter `choices`.

    Typer reads a command's options from its signature, so the wrapper's signature has them in place of `choices`.
    """
    shared = {name: annotation for group in groups for name, annotation in group.items()}

    def decorate(command: Command) -> Command:
        @functools.wraps(command)
        def run(**values: Any) -> None:
            given = {name: values.pop(name) for name in shared}
            used = {name: value for name, value in given.items() if value not in (None, [])}
            command(**values, choices=_reading_choices(used.pop("read", [])) | used)

        declared = inspect.signature(command).parameters.values()
        parameters = [parameter for parameter in declared if parameter.name != "choices"]
        parameters += [
            inspect.Parameter(name, inspect.Parameter.KEYWORD_ONLY, default=None, annotation=annotation)
            for name, annotation in shared.items()
        ]
        vars(run)["__signature__"] = inspect.Signature(parameters)
        run.__annotations__ = {parameter.name: parameter.annotation for parameter in parameters}
        return run

    return decorate


def pairs(entries: list[str] | None) -> dict[str, str]:
    """The values of a repeated KEY=VALUE option, by key."""
    return dict(map(_pair, entries or ()))


def _pair(entry: str) -> tuple[str, str]:
    key, equals, value = entry.rpartition("=")
    if not (key and equals):
        raise InputError(Message("'{entry}' should have the form KEY=VALUE.", entry=entry))
    return key.strip(), value.strip()


def _reading_choices(entries: list[str]) -> Choices:
    """From the values of `--read`. Keys that name columns may be repeated."""
    choices: Choices = {}
    for key, value in map(_pair, entries):
        choices[key] = (*choices.get(key, ()), value) if key.endswith("_columns") else value
    return choices
