"""Which channels of a recording are in use, and which of those no point reads."""

from collections.abc import Iterable, Sequence
from contextlib import suppress
from dataclasses import replace

from engine.data.examples import Example
from engine.data.recording import Recording, open_recording
from engine.errors import InputError
from engine.messages import Message, printable
from engine.model.task import Task
from engine.pipelines.recordings.sensors import open_sensors
from engine.pipelines.recordings.spans import FEWEST_FRAMES
from engine.workspace.assets.asset import Point, new_key

SURVEYED_FRAMES = 1 << 16  # of a channel, to see whether it is a spare input


def survey(task: Task, example: Example) -> dict[str, bool]:
    """Whether each channel that would be judged varies, by its name. A spare input does not."""
    varies = {}
    for signal in open_sensors(task, None, example).to_judge:
        samples = signal.channel.read(signal.start, min(signal.stop, signal.start + SURVEYED_FRAMES))
        varies[signal.channel.name] = len(samples) >= FEWEST_FRAMES and bool((samples != samples[0]).any())
    return varies


def unread(task: Task, example: Example, points: Sequence[Point]) -> list[str]:
    """The channels in use that none of the points reads. Of an example that names a channel, only that one counts."""
    recording = open_recording(example.path, example.options)
    read = names_in(recording, (point.channel for point in points))
    if read.issuperset(channel.name for channel in recording.channels):
        return []
    varies = survey(task, example)
    if any(point.channel is None for point in points):
        read.add(next(iter(varies)))
    # Where points read the I or the Q of a complex channel, that channel is taken as these two.
    in_parts = {
        whole.name: [part.name for part in whole.parts]
        for whole in recording.complex_channels
        if any(part.name in read for part in whole.parts)
    }
    in_use = [part for name in varies if varies[name] for part in in_parts.get(name, [name])]
    return [name for name in in_use if name not in read]


def names_in(recording: Recording, channels: Iterable[str | None]) -> set[str]:
    """What the recording calls those of the channels that it has. A channel may be given by its number.

    A complex one brings the names of its I and its Q.
    """
    names: set[str] = set()
    for channel in filter(None, channels):
        with suppress(InputError):
            found = recording.channel(channel)
            names.update(each.name for each in (found, *found.parts))
    return names


def point_beside(sibling: Point, channel: str) -> Point:
    name = f"{printable(sibling.folder.name)} {channel}" if sibling.folder else channel
    return replace(sibling, name=name, channel=channel, key=new_key())


def new_point_text(asset_name: str, point: Point) -> str:
    return Message(
        "The files of {asset} have gained a channel. It is now the point {name}, with the settings of the point "
        "beside it. Check its scale and its other settings.",
        asset=asset_name,
        name=point.name,
    )


def left_out_text(asset_name: str, channel: str) -> str:
    return Message(
        "Channel {channel} in the files of {asset} is not judged, because it was left out or its point was removed.",
        asset=asset_name,
        channel=channel,
    )
