"""An example: a span of a recording, or of one of its channels, with its label and its context."""

import math
from collections.abc import Iterator
from dataclasses import dataclass, field, replace
from datetime import datetime
from pathlib import Path
from typing import Any

import numpy as np

from engine.core.settings import Settings, setting
from engine.data.channel import Channel
from engine.data.context import StatedContext, for_unit
from engine.data.options import ImportOptions
from engine.data.recording import Recording, open_recording
from engine.errors import InputError
from engine.messages import Message, printable
from engine.progress import Progress


@dataclass(frozen=True, eq=False)
class Excerpt:
    """An opened example: frames `start` to `stop` of a channel whose rate is known."""

    channel: Channel
    sample_rate_hz: float
    start: int
    stop: int
    notes: tuple[str, ...] = ()
    context: Settings = field(default_factory=Settings)  # the example's, with its blanks filled from the file
    started_at: datetime | None = None  # of the whole recording, if its header says
    # The context without what follows from this channel's unit, for the recording's other channels.
    shared_context: Settings = field(default_factory=Settings)

    @property
    def start_s(self) -> float:
        return self.start / self.sample_rate_hz

    @property
    def end_s(self) -> float:
        return self.stop / self.sample_rate_hz

    def blocks(self, progress: Progress) -> Iterator[np.ndarray]:
        return self.channel.blocks(self.start, self.stop, progress)


class Labelling(Settings):
    """What can be set on many examples at once."""

    label: str | None = setting(
        None, Message("Label"), Message("The class, such as normal. The label unknown is not learnt.")
    )
    group: str | None = setting(
        None,
        Message("Group"),
        Message("Recordings of one physical bearing or one passage. Validation never splits a group."),
    )
    sample_rate_hz: float | None = ImportOptions.model_fields["sample_rate_hz"]  # type: ignore[assignment]
    channel: str | None = ImportOptions.model_fields["channel"]  # type: ignore[assignment]


@dataclass(frozen=True)
class Example:
    path: Path
    file: str  # as the user gave it
    options: ImportOptions = field(default_factory=ImportOptions)
    context: Settings = field(default_factory=Settings)  # what the task knows of the machine
    label: str | None = None
    group: str | None = None  # examples of one group never stand on both sides of a split
    start_s: float | None = None
    end_s: float | None = None
    asset: str | None = None
    recorded_at: datetime | None = None
    simulated: bool = False

    def __post_init__(self) -> None:
        object.__setattr__(self, "file", printable(self.file))  # it is shown and exported, and never opened

    @property
    def files(self) -> list[Path]:
        return [self.path]

    @property
    def stated_span_s(self) -> tuple[float, float] | None:
        """The span, if it is not simply the whole recording."""
        return (self.start_s or 0, self.end_s or math.inf) if self.start_s or self.end_s else None

    @property
    def name(self) -> str:
        """The file's name, with the span if there is one."""
        if self.stated_span_s is None:
            return printable(self.path.name)
        start_s, end_s = self.stated_span_s
        if end_s == math.inf:
            return Message("{file} {start_s:.4g}–end", file=self.path.name, start_s=start_s)
        return Message(
            "{file} {start_s:.4g}–{end_s:.4g} s", file=self.path.name, start_s=start_s, end_s=end_s
        )

    def edited(self, **changes: Any) -> "Example":
        """With some of `Labelling`'s fields changed, given as values or as text."""
        import_choices = {name: changes.pop(name) for name in ImportOptions.model_fields if name in changes}
        return replace(self, options=self.options.changed(**import_choices), **changes)

    def each_channel(self, *, joins_iq: bool = False) -> list["Example"]:
        """This example if it names its channel, and else one like it for each channel of the recording.

        Unless it `joins_iq`, a complex channel gives two, its I and its Q, even if it is the one that is named.
        """
        if self.options.channel is not None and joins_iq:
            return [self]
        recording = open_recording(self.path, self.options)
        if self.options.channel is None:
            channels = recording.whole_channels if joins_iq else recording.channels
        else:
            channels = recording.channel(self.options.channel).parts
        return [self.edited(channel=channel.name) for channel in channels] or [self]

    def for_one_channel(self, *, joins_iq: bool) -> "Example":
        """The example whose `open` gives the named or first channel: whole if it `joins_iq`, and else real."""
        if self.options.channel is None and not joins_iq:
            return self
        recording = open_recording(self.path, self.options)
        opened, whole = recording.channel(self.options.channel), recording.whole_channel(self.options.channel)
        if not whole.is_complex or opened.is_complex == joins_iq:
            return self
        return self.edited(channel=(whole if joins_iq else whole.parts[0]).name)

    def open(self) -> Excerpt:
        """The span of the named channel, or else of the first real one. No samples are read yet if it is paged."""
        recording = open_recording(self.path, self.options)
        channel = recording.channel(self.options.channel)
        rate_hz = recording.rate_of(channel)
        start = round((self.start_s or 0) * rate_hz)
        stop = channel.frames if self.end_s is None else min(channel.frames, round(self.end_s * rate_hz))
        if not 0 <= start < stop:
            reason = Message(
                "The span from {start_s:g} s lies outside the recording, which is {length_s:g} s long.",
                start_s=self.start_s or 0,
                length_s=channel.frames / rate_hz,
            )
            raise InputError(reason, self.path)
        context, notes = self.context, recording.notes
        if taken := self._taken_from(recording, channel):
            context = context.changed(**taken)
            values = [f"{name}={value:.5g}" for name, value in taken.items()]
            notes += (Message("Taken from the file: {values}.", values=values),)
        scaled = for_unit(context, channel.unit)
        if isinstance(scaled, StatedContext):
            notes += scaled.notes()
        return Excerpt(channel, rate_hz, start, stop, notes, scaled, recording.started_at, context)

    def _taken_from(self, recording: Recording, channel: Channel) -> dict[str, float]:
        """What the file states of the equipment, and the user has not."""
        if not isinstance(self.context, StatedContext):
            return {}
        return self.context.missing_from(recording.stated_numbers, channel.name)
