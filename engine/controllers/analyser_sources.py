"""What the spectrum view can show, and lay under it: a recording's channels, other files, and a baseline."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import cache, partial
from pathlib import Path
from typing import TYPE_CHECKING

from engine.condition.assessment import Assessment
from engine.core.settings import Settings
from engine.data.channel import Channel
from engine.data.examples import Example
from engine.data.recording import Recording, open_recording
from engine.errors import InputError
from engine.figures.analyser.measuring import Source
from engine.figures.calendar import minute_text
from engine.figures.signals import ChannelView
from engine.messages import Message, printable
from engine.tasks.calibration import file_calibration
from engine.workspace.memory import import_choices

if TYPE_CHECKING:
    from engine.workspace.assets.asset import Asset
    from engine.workspace.store import Store


@dataclass(frozen=True)
class Overlay:
    """A signal that can be laid under the one on show. Two of the same `key` are the same."""

    key: str
    title: str
    open: Callable[[], Source]  # it reads files, so call it on a worker
    is_simultaneous: bool = False  # another channel of the same recording, which is taken over the same time


@dataclass(frozen=True)
class Subject:
    """The signal on show."""

    source: Source
    key: str  # under which a scale that is typed for it is remembered
    others: tuple[Overlay, ...] = ()  # on offer
    latest: Callable[[], Source] | None = None  # for a live signal: a copy of its last few seconds


def subject_of(recording: Recording, channel: Channel, context: Settings | None = None) -> Subject:
    """All of one channel, with the others on offer. Raises `InputError` if its rate is not known."""
    name = printable(recording.path.name)
    if len(recording.whole_channels) > 1 or channel not in recording.whole_channels:
        name = Message("{name}, {channel}", name=name, channel=channel.name)
    others = []
    for other in recording.offered_channels:
        if other.name != channel.name and other.is_complex == channel.is_complex:
            title = Message("channel {name}", name=other.name)
            # A sensor's scale was given for the channel on show, and need not hold for one in another unit.
            opener = partial(
                _source, title, recording, other, context if other.unit == channel.unit else None
            )
            others.append(Overlay(f"channel {other.name}", title, opener, is_simultaneous=True))
    key = f"{recording.path.absolute()} {channel.name}"
    return Subject(_source(name, recording, channel, context), key, tuple(others))


def assessed_subject(example: Example, row: Assessment, baseline: Overlay | None = None) -> Subject:
    """The channel that the row is of, at the speed that was measured in it. It opens the file."""
    recording = open_recording(example.path, example.options)
    subject = subject_of(
        recording, recording.channel(example.options.channel or row.channel), example.context
    )
    source = subject.source
    if (rpm := row.values.get("rpm", 0)) > 0:
        source = replace(source, calibration=source.calibration.changed(rpm=rpm))
    return replace(subject, source=source, others=(baseline, *subject.others) if baseline else subject.others)


def file_overlay(path: Path, like: Channel) -> Overlay:
    """The whole of its channel of that name, if it has one, and else of the one that it was last opened on."""

    @cache
    def opened() -> Source:
        options = import_choices(path)
        recording = open_recording(path, options)
        has_namesake = any(channel.name == like.name for channel in recording.offered_channels)
        name = like.name if has_namesake else options.channel
        channel = recording.whole_channel(name) if like.is_complex else recording.channel(name)
        return subject_of(recording, channel).source

    return Overlay(f"file {path.absolute()}", printable(path.name), opened)


def baseline_overlay(store: "Store", asset: "Asset", point: str) -> Overlay:
    """The latest of the recordings that the point's baseline is learnt from, among those that are still there."""

    @cache
    def opened() -> Source:
        from engine import api
        from engine.api.trends import trend_of

        history = api.history(asset, point, workspace=store)
        first_s, last_s = trend_of(history).baseline_s or (1, 0)
        for number in history.numbers[(first_s <= history.times_s) & (history.times_s <= last_s)][::-1]:
            reading = api.reading(int(number), workspace=store)
            example, taken_at = reading.source, reading.assessment.recorded_at
            if reading.is_available and isinstance(example, Example) and taken_at:
                excerpt, name = example.open(), Message("baseline, {time}", time=minute_text(taken_at))
                source = assessed_subject(example, reading.assessment).source
                return replace(source, name=name, start=excerpt.start, stop=excerpt.stop)
        raise InputError(Message("None of the baseline's recordings is at hand."))

    return Overlay(f"baseline {asset.key} {point}", Message("Baseline"), opened)


def _source(name: str, recording: Recording, channel: Channel, context: Settings | None) -> Source:
    view = ChannelView(channel, recording.rate_of(channel))
    return Source.whole(name, view, file_calibration(recording, channel, context))
