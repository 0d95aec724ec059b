"""`navdiag monitor`: a live watch with no window."""

import json
import signal
from pathlib import Path
from typing import Annotated, Literal

from typer import Exit

from engine.cli import options
from engine.cli.limits import LimitTexts, limits_from
from engine.cli.options import Choices, argument, option, with_choices
from engine.cli.terminal import tell_alarm, tell_notes
from engine.messages import Message
from engine.tasks.registry import TITLES

MOST_CHANNELS = 1024  # beyond any audio interface


@with_choices(options.READING, options.MACHINE)
def monitor(
    model: Annotated[
        str, argument(Message("A model file, or a task's name to watch a signal with none."), "MODEL|TASK")
    ],
    choices: Choices,
    source: Annotated[
        str,
        option(
            Message(
                "A recording, a growing CSV log, a folder that files arrive in, a device, or PCM on stdin."
            ),
            metavar="FILE|FOLDER|device:NAME|-",
        ),
    ],
    limit: LimitTexts = None,
    fast: Annotated[
        bool, option(Message("Judge a file, or what waits in a folder, at once; and exit."), "--fast")
    ] = False,
    record: Annotated[
        Path | None, option(Message("Record the signal here, a minute to a file."), metavar="FOLDER")
    ] = None,
    below: Annotated[
        float | None, option(Message("Alarm when the sortie rate falls below this."), metavar="RATE")
    ] = None,
    channels: Annotated[
        int | None, option(Message("How many a device or stdin has."), min=1, max=MOST_CHANNELS, metavar="N")
    ] = None,
    pcm: Annotated[Literal["s16le", "s32le", "f32le"], option(Message("The samples on stdin."))] = "s16le",
) -> None:
    from engine import api

    is_task = model.lower() in TITLES and not Path(model).is_file()
    opened = model if is_task else api.load_model(model)
    signal.signal(signal.SIGTERM, signal.default_int_handler)  # so that it finishes its files, as on Ctrl+C
    refused_files = api.monitor(
        opened,
        source,
        limits=limits_from(limit),
        on_reading=lambda reading: print(json.dumps(reading.columns), flush=True),
        on_alarm=tell_alarm,
        on_note=lambda note: tell_notes([note]),
        fast=fast,
        record=record,
        below=below,
        channels=channels,
        pcm=pcm,
        **choices,
    )
    raise Exit(1 if fast and refused_files else 0)
