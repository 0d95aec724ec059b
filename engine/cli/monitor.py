"""`navdiag monitor`: the live pipeline with no window."""

import json
import signal
import sys
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any, Literal

from typer import Option

from engine.cli import options
from engine.cli.options import ModelPath, with_choices
from engine.cli.terminal import tell
from engine.errors import InputError
from engine.model.task import TaskKind

if TYPE_CHECKING:
    from engine.live.alarms import Alarm
    from engine.live.readings import Reading


@with_choices(options.READING, options.MACHINE)
def monitor(
    model: ModelPath,
    choices: dict[str, Any],
    source: Annotated[
        str,
        Option(
            metavar="FILE|device:NAME|-",
            help="A recording, a growing CSV log, a device, or raw PCM on stdin.",
        ),
    ],
    fast: Annotated[bool, Option("--fast", help="Read a file to its end at once, and exit.")] = False,
    record: Annotated[
        Path | None, Option(metavar="FOLDER", help="Record the signal here, a minute to a file.")
    ] = None,
    below: Annotated[
        float | None, Option(metavar="RATE", help="Alarm when the sortie rate falls below this.")
    ] = None,
    channels: Annotated[
        int | None, Option(min=1, max=1024, metavar="N", help="How many a device or stdin has.")
    ] = None,
    pcm: Annotated[Literal["s16le", "s32le", "f32le"], Option(help="The samples on stdin.")] = "s16le",
) -> None:
    """Watch a source: a JSON line for each verdict, and alarms on stderr."""
    from engine import api
    from engine.data.recording import channel_index
    from engine.live import sources
    from engine.live.devices import Device
    from engine.live.monitor import Monitor, Watch
    from engine.pipelines.recordings.diagnosing import usable_signals
    from engine.tasks.registry import get_task
    from engine.workspace.store import default_store

    opened, store = api.load_model(model), default_store()
    if below is not None and opened.classes:
        raise InputError(f"--below is a limit on the sortie rate, and this is a {opened.task} model.")
    is_file = source != "-" and not source.startswith("device:")
    given = api.examples(opened.task, source, **choices)
    if len(given) != 1:
        raise InputError(f"{source}: this lists {len(given)} recordings, and a monitor watches one.")
    (example,) = given
    rate_hz = example.options.sample_rate_hz
    stream: sources.Source
    if get_task(opened.task).kind is not TaskKind.RECORDINGS:
        if not is_file:
            raise InputError(f"A {opened.task} model watches a CSV file.")
        if record:
            raise InputError(
                f"{source}: a log is a file already, so there is nothing to record. Leave out --record."
            )
        stream = sources.GrowingLog(Path(source), follow=not fast)
    elif is_file:
        stream = sources.Replay(example, usable_signals(opened, example)[0][0], fast=fast)
    elif source != "-":
        stream = Device(source.removeprefix("device:"), rate_hz, channels)
    elif rate_hz:
        stream = sources.Pcm(sys.stdin.buffer, rate_hz, channels or 1, pcm)
    else:
        raise InputError("The sample rate is missing: raw samples state none. Give it (--sample-rate HZ).")

    def report(alarm: "Alarm") -> None:
        tell(
            f"ALARM {alarm.time:%Y-%m-%d %H:%M:%S} {alarm.text}"
            + (f" (clip: {alarm.clip})" if alarm.clip else "")
        )
        try:
            store.log_alarm(alarm)
        except InputError as error:  # a full disk must not end the watch
            tell(f"Note: the alarm is not logged. {error}")

    mentioned: set[str] = set()

    def show(reading: "Reading") -> None:
        print(json.dumps(reading.columns), flush=True)
        if (names := reading.columns.get("channels_not_judged")) and names not in mentioned:
            mentioned.add(names)
            tell(
                f"Note: these channels are not judged: {names}. Name one to judge it all the same (--channel NAME)."
            )

    watch = Watch(opened, options=example.options, lowest_rate=below, on_reading=show, on_alarm=report)
    if stream.sample_rate_hz:
        if example.options.channel is not None:
            name = example.open().channel.name if is_file else example.options.channel
            watch.channel = channel_index(stream.channels, name, Path(source))
        watch.context = example.context
        watch.clips = None if fast else record or store.folder / "clips"
    running = Monitor(stream, watch)
    running.record_to(record)
    signal.signal(signal.SIGTERM, signal.default_int_handler)
    running.start()
    try:
        while not running.wait(0.2):
            pass
    except KeyboardInterrupt:
        pass
    finally:
        running.stop()
    if running.skipped:
        tell(f"Note: {running.skipped:,} windows or lines were skipped.")
    if running.error:
        raise running.error
