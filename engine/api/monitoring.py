"""Watching a live source with no window. The live machinery is loaded on first use."""

import os
import sys
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path
from typing import TYPE_CHECKING, Any

from engine.api.assessing import Limits, user_limits
from engine.api.sources import examples, settings_of
from engine.data.examples import Example
from engine.data.recording import channel_index
from engine.errors import InputError
from engine.messages import Message
from engine.model.model import Model
from engine.model.task import Task, TaskKind
from engine.pipelines.recordings.diagnosing import usable_signals
from engine.pipelines.recordings.sensors import open_sensors
from engine.tasks.registry import get_pipeline, get_task
from engine.workspace.alarms import log
from engine.workspace.judged_files import JudgedFiles
from engine.workspace.store import default_store

if TYPE_CHECKING:
    from engine.condition.alarm import Alarm
    from engine.live.monitor import Monitor
    from engine.live.readings import Reading
    from engine.live.sources import LogSource, SignalSource, Source
    from engine.live.watch import Watch

STANDARD_INPUT = "-"
DEVICE_PREFIX = "device:"
WAKE_EVERY_S = 0.2  # so that Ctrl+C is noticed on every system


def monitor(
    model: Model | str,
    source: str | Path,
    *,
    limits: Limits | None = None,
    on_reading: "Callable[[Reading], None]" = lambda reading: None,
    on_alarm: "Callable[[Alarm], None]" = lambda alarm: None,
    on_note: Callable[[str], None] = lambda note: None,
    fast: bool = False,
    record: str | Path | None = None,
    below: float | None = None,
    channels: int | None = None,
    pcm: str = "s16le",
    **choices: Any,
) -> int:
    """Watch a source until it ends, or until `KeyboardInterrupt`. Alarms go into the workspace's log.

    The callbacks may be called on other threads.

    Args:
        model: What `train` or `load_model` returned; or, to watch a signal with no model, the task's name.
        source: A recording, a growing CSV log, "device:NAME", or "-" for raw samples on standard input.
            Or a folder: each file that arrives there is judged once, when it is whole, as with `fast`. The
            workspace remembers which were, so the next watch with this model begins with those that came since.
        limits: On a signal's measurements or a log's columns, as `user_limits` takes them.
        on_reading: Is called for each window or row, with the `columns` that `predict` writes. With no model it
            is called for each span, with the `columns` that `assess` writes for its worst channel.
        on_alarm: Is called for each alarm.
        on_note: Is called with what else the user should know, such as channels that are not judged.
        fast: Read a file to its end at once, where otherwise a recording is replayed and a log is followed.
            Of a folder, judge the files that are waiting, and return.
        record: A folder to record the signal in, a minute to a file. The alarms' clips go there too.
        below: For a forecast, the rate under which an alarm is raised.
        channels: How many channels a device or standard input has. With `iq="yes"` they are I and Q in turn.
        pcm: The samples on standard input: "s16le", "s32le" or "f32le".
        choices: How to read the source; see `engine.api`.

    Returns:
        How many of a folder's files could not be judged. With any other source, that raises `InputError`.
    """
    from engine.live.watch import Watch

    task = get_task(model if isinstance(model, str) else model.task)
    trained, kind, store = None if isinstance(model, str) else model, task.kind, default_store()
    source, folder = str(source), Path(record) if record else None
    if below is not None and kind is not TaskKind.FORECAST:
        raise InputError(
            Message(
                "A lowest rate is a limit on the sortie rate, and this is the {task} task.", task=task.name
            ),
            option=_leave_out("--below"),
        )
    if below is not None:
        limits = {**(limits or {}), "prediction": (None, below, None)}

    def log_alarm(alarm: "Alarm") -> None:
        try:
            log.save(store, [alarm])
        except InputError as error:  # a full disk must not end the watch
            on_note(Message("The alarm is not logged. {reason}", reason=error.message))

    hear = _noting_unjudged_channels(on_reading, on_note)
    watch = Watch(trained, task.name, user_limits(task.name, limits), on_reading=hear, on_alarm=on_alarm)
    if _is_file(source) and Path(source).is_dir():
        if folder:
            reason = Message("A folder holds files already, so there is nothing to record.")
            raise InputError(reason, source, option=_leave_out("--record"))
        return _watch_folder(source, watch, choices, on_note, fast=fast)
    watch.on_alarm_change = log_alarm
    if not fast:
        watch.clips = folder or store.folder / "clips"
    running = _monitor_of(source, watch, choices, fast=fast, record=folder, channels=channels, pcm=pcm)
    with suppress(KeyboardInterrupt):
        _run_to_the_end(running, on_note)
    return 0


def _watch_folder(
    source: str, watch: "Watch", choices: dict[str, Any], on_note: Callable[[str], None], *, fast: bool
) -> int:
    """Returns how many files could not be judged."""
    from engine.api.folder_monitoring import FolderMonitor
    from engine.live.monitor import check_judges_a_log

    folder, task = Path(source), watch.task_name
    settings = settings_of(task, **choices)
    get_pipeline(task).find([os.devnull], settings[0], None, settings[1])  # refuses a bad option at once
    if get_task(task).kind is not TaskKind.RECORDINGS:
        check_judges_a_log(watch)

    def judge(path: Path, of_the_file: "Watch") -> None:
        as_given = os.path.join(source, path.relative_to(folder))  # noqa: PTH118 - a Path would drop a "./"
        _run_to_the_end(_monitor_of(as_given, of_the_file, choices, fast=True), on_note)

    judged = JudgedFiles(default_store(), folder, watch.model or task, repr((settings, watch.limits)))
    running = FolderMonitor(folder, watch, judged, judge, on_note)
    with suppress(KeyboardInterrupt):
        running.run(only_what_waits=fast)
    return running.refused


def _monitor_of(
    source: str,
    watch: "Watch",
    choices: dict[str, Any],
    *,
    fast: bool,
    record: Path | None = None,
    channels: int | None = None,
    pcm: str = "s16le",
) -> "Monitor":
    """Opens one file or stream, and completes the `watch` from the `choices`."""
    from engine.live.monitor import Monitor

    task = get_task(watch.task_name)
    listed = examples(task.name, source, **choices)
    if len(listed) != 1:
        reason = Message.counted(
            "This lists {count:,} recording, and a monitor watches one.",
            "This lists {count:,} recordings, and a monitor watches one.",
            len(listed),
        )
        raise InputError(reason, source)
    (example,) = listed

    watch.options = example.options
    if watch.model is None:
        watch.on_condition = watch.on_reading
    stream: Source
    if task.kind is TaskKind.RECORDINGS:
        stream = _open_signal(task, watch.model, source, example, fast=fast, channels=channels, pcm=pcm)
        watch.channel = _named_channel(stream, source, example)
        watch.context = example.context
    else:
        stream = _open_log(task, source, fast=fast, is_to_be_recorded=record is not None)
    running = Monitor(stream, watch)
    running.record_to(record)
    return running


def _is_file(source: str) -> bool:
    return source != STANDARD_INPUT and not source.startswith(DEVICE_PREFIX)


def _open_signal(
    task: Task,
    model: Model | None,
    source: str,
    example: Example,
    *,
    fast: bool,
    channels: int | None,
    pcm: str,
) -> "SignalSource":
    from engine.live.devices import Device
    from engine.live.sources import Pcm, Replay

    rate_hz = example.options.sample_rate_hz
    if _is_file(source):
        signals = usable_signals(model, example)[0] if model else open_sensors(task, None, example).to_judge
        return Replay(example, signals[0] if example.options.channel is None else example.open(), fast=fast)
    stream: SignalSource
    if source != STANDARD_INPUT:
        stream = Device(source.removeprefix(DEVICE_PREFIX), rate_hz, channels)
    elif rate_hz:
        stream = Pcm(sys.stdin.buffer, rate_hz, channels or (2 if example.options.iq == "yes" else 1), pcm)
    else:
        raise InputError(
            Message("The sample rate is missing: raw samples state none. Give it."), option="--sample-rate HZ"
        )
    stream.pair_up(example.options)
    return stream


def _open_log(task: Task, source: str, *, fast: bool, is_to_be_recorded: bool) -> "LogSource":
    from engine.live.growing_log import GrowingLog

    if not _is_file(source):
        raise InputError(Message("A {task} model watches a CSV file.", task=task.name))
    if is_to_be_recorded:
        reason = Message("A log is a file already, so there is nothing to record.")
        raise InputError(reason, source, option=_leave_out("--record"))
    return GrowingLog(Path(source), follow=not fast)


def _leave_out(option: str) -> Message:
    return Message("leave out {option}", option=option)


def _named_channel(stream: "SignalSource", source: str, example: Example) -> int | None:
    """The position in the stream of the channel that the user named, if any."""
    if example.options.channel is None:
        return None
    # A number counts all of a file's channels, and the stream has only those on one clock.
    name = example.open().channel.name if _is_file(source) else example.options.channel
    return channel_index(stream.names, name, Path(source), len(stream.channels))


def _noting_unjudged_channels(
    on_reading: "Callable[[Reading], None]", on_note: Callable[[str], None]
) -> "Callable[[Reading], None]":
    """`on_reading`, followed by a note the first time that a set of channels goes unjudged."""
    mentioned: set[object] = set()

    def hear(reading: "Reading") -> None:
        on_reading(reading)
        names = reading.columns.get("channels_not_judged")
        if names and names not in mentioned:
            mentioned.add(names)
            on_note(
                Message(
                    "These channels are not judged: {names}. Name one to judge it all the same ({option}).",
                    names=names,
                    option="--channel NAME",
                )
            )

    return hear


def _overflow_note(count: int) -> Message:
    return Message.counted(
        "The device has dropped samples {count:,} time.",
        "The device has dropped samples {count:,} times.",
        count,
    )


def _run_to_the_end(running: "Monitor", on_note: Callable[[str], None]) -> None:
    """After `KeyboardInterrupt` too, the monitor is stopped, and what it missed is noted."""
    running.start()
    noted_overflows = 0
    try:
        while not running.wait(WAKE_EVERY_S):
            if running.overflows > 2 * noted_overflows:  # at once, and then ever more rarely
                noted_overflows = running.overflows
                on_note(_overflow_note(noted_overflows))
    finally:
        running.stop()
        if running.overflows > noted_overflows:
            on_note(_overflow_note(running.overflows))
        if running.skipped:
            on_note(
                Message.counted(
                    "{count:,} window or line was skipped.",
                    "{count:,} windows or lines were skipped.",
                    running.skipped,
                )
            )
        if running.error:
            raise running.error
