"""Recordings in every format, behind one function."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, field, replace
from datetime import datetime
from functools import cached_property, lru_cache, partial
from pathlib import Path

import numpy as np

from engine.core.files import Revision
from engine.data import limits
from engine.data.channel import Channel
from engine.data.complex_channels import joined, pairs_among, share_a_clock
from engine.data.formats.registry import Format, format_of
from engine.data.names import match_key
from engine.data.options import FASTEST_RATE_HZ, SLOWEST_RATE_HZ, ImportOptions
from engine.data.quadrature import COMPLEX_NAME, JOINING_SIGN, stated_centre_hz
from engine.data.signal import Signal
from engine.data.timebase import rates_agree
from engine.errors import ChoiceNeeded, InputError, reading_file
from engine.messages import Message, sentences

LISTED_CHANNELS = 12  # in an error, which must stay readable for a file of a thousand


@dataclass(frozen=True, eq=False)
class Recording:
    path: Path
    signals: tuple[Signal, ...]  # one for each set of channels that share a clock
    understood: ImportOptions  # how the file was read
    notes: tuple[str, ...] = ()
    stated_numbers: Mapping[str, float] = field(default_factory=dict)  # as `Contents` has them
    left_out: tuple[Signal, ...] = ()  # likewise
    left_out_notes: Mapping[str, str] = field(default_factory=dict)  # likewise
    stated_pairs: str = ""  # likewise
    given: ImportOptions = field(default_factory=ImportOptions)  # of which `iq` and `centre_hz` are used here

    @property
    def started_at(self) -> datetime | None:
        """The earliest start that the file states, without a zone: in UTC if it gave one."""
        starts = (signal.clock.started_at for signal in self.signals)
        return min((start.replace(tzinfo=None) for start in starts if start), default=None)

    @cached_property
    def channels(self) -> tuple[Channel, ...]:
        """The real channels, in the file's order. A complex signal gives two, its I and its Q.

        A channel that the file leaves without a name is named by its number, counted from 1.
        """
        channels = [part for stored in self._stored_channels for part in stored.parts or (stored,)]
        return tuple(
            channel if channel.name else replace(channel, name=str(number))
            for number, channel in enumerate(channels, 1)
        )

    @cached_property
    def complex_channels(self) -> tuple[Channel, ...]:
        """Those that are stored as complex, and the pairs of I and Q. Their `parts` are among the `channels`."""
        if self.given.iq == "no":
            return ()
        stored = [channel for channel in self._stored_channels if channel.is_complex]
        stored_parts = {part for channel in stored for part in channel.parts}
        real = [channel for channel in self.channels if channel not in stored_parts]
        paired = [
            joined(pair.name, real[pair.in_phase], real[pair.quadrature], pair.centre_hz)
            for pair in pairs_among(real, self.stated_pairs, pair_all=self.given.iq == "yes" and not stored)
        ]
        return tuple(replace(each, centre_hz=self._centre_hz(each.centre_hz)) for each in (*stored, *paired))

    @cached_property
    def whole_channels(self) -> tuple[Channel, ...]:
        """The `channels`, with each complex one in the place of its I and its Q."""
        wholes = {part: whole for whole in self.complex_channels for part in whole.parts}
        return tuple(dict.fromkeys(wholes.get(channel, channel) for channel in self.channels))

    @property
    def offered_channels(self) -> tuple[Channel, ...]:
        """All that a user can choose: each complex channel is followed by its I and its Q."""
        return tuple(channel for whole in self.whole_channels for channel in (whole, *whole.parts))

    def whole_channel(self, choice: str | None = None) -> Channel:
        """As `channel`, for whatever can take a complex signal: by default, I comes with its Q."""
        return self.whole_channels[0] if choice is None else self.channel(choice)

    def channel(self, choice: str | None = None) -> Channel:
        """The channel that `choice` names or numbers; by default the first real one. Numbers count the real ones.

        A name may also be that of a complex channel, of an axis, or of an I and a Q with a plus between them.
        """
        named = (*self.channels, *self.complex_channels)
        try:
            return named[channel_index([each.name for each in named], choice, self.path, len(self.channels))]
        except ChoiceNeeded:
            if pair := self._pair_named(choice or ""):
                return pair
            axes = replace(self, signals=self.left_out).channels
            index = _index_of_name([axis.name for axis in axes], choice or "")
            if index is None:
                raise
            return axes[index]

    def rate_of(self, channel: Channel) -> float:
        """The channel's sample rate in Hz. The user is asked for one that is not known."""
        if channel.sample_rate_hz is None:
            reason = sentences(
                Message("The sample rate is missing."),
                *(self.notes or [Message("The file states none.")]),
                Message("Enter it, or give it as sample_rate_hz in a manifest."),
            )
            raise ChoiceNeeded(reason, self.path, option="--sample-rate HZ")
        return channel.sample_rate_hz

    @cached_property
    def _stored_channels(self) -> list[Channel]:
        places = [(signal, index) for signal in self.signals for index in range(len(signal.channels))]
        places.sort(key=lambda place: place[0].channels[place[1]].position)
        return [_stored_channel(signal, index) for signal, index in places]

    def _centre_hz(self, own_hz: float = 0.0) -> float:
        """The user's word comes before a channel's own, and that before the file's."""
        given_hz = self.given.centre_hz
        return own_hz or stated_centre_hz(self.stated_numbers) if given_hz is None else given_hz

    def _pair_named(self, choice: str) -> Channel | None:
        """For a choice such as `1+2`."""
        if choice.count(JOINING_SIGN) != 1:
            return None
        in_phase, quadrature = (self.channel(name.strip()) for name in choice.split(JOINING_SIGN))
        for whole in self.complex_channels:
            if whole.parts == (in_phase, quadrature):
                return whole
        are_parts = in_phase is not quadrature and not (in_phase.is_complex or quadrature.is_complex)
        if not (are_parts and share_a_clock(in_phase, quadrature)):
            reason = Message("I and Q must be two real channels of one length and one sample rate.")
            raise ChoiceNeeded(reason, self.path)
        name = JOINING_SIGN.join([in_phase.name, quadrature.name])
        return joined(name, in_phase, quadrature, self._centre_hz())


def _stored_channel(signal: Signal, index: int) -> Channel:
    stored = signal.channels[index]
    read = partial(signal.read_channel, index)

    def view(name: str, read_view: Callable[[int, int], np.ndarray]) -> Channel:
        return Channel(name, stored.unit, signal.frames, signal.clock.sample_rate_hz, read_view)

    if not signal.is_complex:
        return view(stored.name, read)
    parts = (
        view(f"{stored.name} I".strip(), lambda start, stop: read(start, stop).real),
        view(f"{stored.name} Q".strip(), lambda start, stop: read(start, stop).imag),
    )
    whole = view(
        f"{stored.name} {COMPLEX_NAME}".strip(),
        lambda start, stop: read(start, stop).astype(np.complex64, copy=False),
    )
    return replace(whole, is_complex=True, centre_hz=stored.centre_hz, parts=parts)


def channel_index(names: Sequence[str], choice: str | None, path: Path, numbered: int) -> int:
    """Where in `names` the channel of that name is, else of that number counted from 1; by default the first.

    Only so many of the first are `numbered`.
    """
    if choice is None:
        return 0
    if (index := _index_of_name(names, choice)) is not None:
        return index
    if choice.strip().isdecimal() and 1 <= int(choice) <= numbered:
        return int(choice) - 1
    listed = tuple(names[:LISTED_CHANNELS])
    raise ChoiceNeeded(
        Message("There is no channel '{name}'. It has: {names}.", name=choice, names=listed), path
    )


def _index_of_name(names: Sequence[str], choice: str) -> int | None:
    if choice in names:
        return names.index(choice)
    keys = [match_key(name) for name in names]
    if match_key(choice) in keys:
        return keys.index(match_key(choice))
    if not choice.strip().isdecimal():  # `force` is enough for `run.Y.force.Data`, if no other name has it
        holders = [index for index, key in enumerate(keys) if match_key(choice) in key.split(".")]
        if len(holders) == 1:
            return holders[0]
    return None


def open_recording(path: Path, options: ImportOptions) -> Recording:
    """Open a recording. A rate in `options` replaces the file's own, unless it is one of its several."""
    parsing = options.changed(kind=None, sample_rate_hz=None, channel=None, iq=None, centre_hz=None)
    recording = _open(Revision.of(path), parsing)
    if options.iq or options.centre_hz is not None:
        recording = replace(recording, given=options)
    if options.iq == "yes" and not recording.complex_channels:
        reason = Message(
            "I/Q needs two channels of one length and one sample rate, and this file has no such pair."
        )
        raise ChoiceNeeded(reason, path)
    recording = _without_note_on_chosen_axis(recording, options.channel)
    given_hz = options.sample_rate_hz
    if given_hz is None:
        return recording
    rates_hz = {rate_hz for signal in recording.signals if (rate_hz := signal.clock.sample_rate_hz)}
    if len(rates_hz) > 1 and any(rates_agree(rate_hz, given_hz) for rate_hz in rates_hz):
        recording = _with_each_signal(
            recording, lambda signal: signal.at_rate(signal.clock.sample_rate_hz or given_hz)
        )
        note = Message("The channels have different rates, and each keeps its own.")
        return replace(recording, notes=(*recording.notes, note))
    stated_hz = recording.channel(options.channel).sample_rate_hz
    notes = recording.notes
    if stated_hz and not rates_agree(stated_hz, given_hz):
        notes += (
            Message(
                "The file states {stated_hz:g} Hz; the given {given_hz:g} Hz is used.",
                stated_hz=stated_hz,
                given_hz=given_hz,
            ),
        )
    return replace(_with_each_signal(recording, lambda signal: signal.at_rate(given_hz)), notes=notes)


def _without_note_on_chosen_axis(recording: Recording, choice: str | None) -> Recording:
    """An axis that is asked for by name is not left out."""
    if choice is None or not recording.left_out_notes:
        return recording
    try:
        untrue = recording.left_out_notes.get(recording.channel(choice).name)
    except ChoiceNeeded:  # raised again where the channel is used
        return recording
    return replace(recording, notes=tuple(note for note in recording.notes if note != untrue))


def _with_each_signal(recording: Recording, change: Callable[[Signal], Signal]) -> Recording:
    signals, left_out = tuple(map(change, recording.signals)), tuple(map(change, recording.left_out))
    return replace(recording, signals=signals, left_out=left_out)


@lru_cache(maxsize=3)  # one file is often asked for by several views, or several manifest rows, in a row
def _open(revision: Revision, options: ImportOptions) -> Recording:
    """Readers open their files only while they read, so that what is cached here holds none open."""
    path = revision.path
    file_format = format_of(path)
    read = file_format.load_reader()
    with reading_file(path, file_format.description):
        contents = read(path, options)
    guard = partial(_reading_unchanged, revision, file_format)

    def guarded(signal: Signal) -> Signal:
        return replace(signal.at_rate(_plausible(signal.clock.sample_rate_hz)), guard=guard)

    signals = tuple(guarded(signal) for signal in contents.signals if signal.frames > 0 and signal.channels)
    if not signals:
        raise InputError(Message("The recording is empty: it holds no samples."), path)
    recording = Recording(
        path,
        signals,
        contents.understood or ImportOptions(),
        contents.notes,
        contents.stated_numbers,
        tuple(map(guarded, contents.left_out)),
        contents.left_out_notes,
        contents.stated_pairs,
    )
    limits.CHANNELS.enforce(len(recording.channels), path)
    limits.FRAMES.enforce(max(signal.frames for signal in signals), path)
    return recording


def _plausible(rate_hz: float | None) -> float | None:
    return float(rate_hz) if rate_hz is not None and SLOWEST_RATE_HZ <= rate_hz <= FASTEST_RATE_HZ else None


@contextmanager
def _reading_unchanged(revision: Revision, file_format: Format) -> Iterator[None]:
    """Around one read: a failure names the file, and samples of a file that has changed are not handed on."""
    with reading_file(revision.path, file_format.description):
        revision.check()
        yield
        revision.check()
