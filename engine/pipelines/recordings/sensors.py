"""Opening a recording's channels: those to judge, and those that only time them."""

import os
from collections.abc import Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from itertools import islice

from engine.data.examples import Example, Excerpt
from engine.data.names import match_key
from engine.errors import InputError
from engine.messages import Message
from engine.model.model import Model
from engine.model.task import Task
from engine.pipelines.recordings.channels import Candidate, sort_channels
from engine.pipelines.recordings.spans import FEWEST_FRAMES

A_REFERENCE: str = Message("It is the drive, which the output is held against.")
ANOTHER_KIND_OF_SIGNAL: str = Message("It is a tachometer, or holds another kind of signal.")


@dataclass(frozen=True, eq=False)
class Sensors:
    """The channels of one recording, by what they are for."""

    to_judge: tuple[Excerpt, ...]  # at least one
    references: tuple[Excerpt, ...]  # tachometers and the like
    not_judged: Mapping[str, str]  # why, by name


def open_sensors(task: Task, model: Model | None, example: Example) -> Sensors:
    """What `_open_channels` finds, with the reference that the example's context names."""
    sensors, name = _open_channels(task, model, example), task.named_reference(example.context)
    if name is None:
        return sensors
    others = tuple(each for each in sensors.to_judge if match_key(each.channel.name) != match_key(name))
    not_judged = dict(sensors.not_judged)
    if others:
        not_judged |= {each.channel.name: A_REFERENCE for each in sensors.to_judge if each not in others}
    reference = _open_reference(example, name, others[0].channel.is_complex) if others else None
    references = (*filter(None, [reference]), *sensors.references)
    return Sensors(others or sensors.to_judge, references, not_judged)


def _open_reference(example: Example, name: str, is_complex: bool) -> Excerpt | None:
    """The recording's channel of this name, or else the file. That is sought in its folder, and in those above."""
    in_files = (
        replace(example, path=folder / name)
        for folder in example.path.absolute().parents
        if os.path.isfile(folder / name) and folder / name != example.path.absolute()  # noqa: PTH113 - it never raises
    )
    for source in (example.edited(channel=name), *islice(in_files, 1)):
        with suppress(InputError):  # the instrument says that it is missing
            signal = source.for_one_channel(joins_iq=is_complex).open()
            return replace(signal, channel=replace(signal.channel, name=name))
    return None


def _open_channels(task: Task, model: Model | None, example: Example) -> Sensors:
    """The channel that the example names, or else all that hold the task's kind of signal.

    A channel that cannot be opened is left out, and its problem is raised only if all have one.
    """
    channels = example.each_channel(joins_iq=task.takes_complex)
    if example.options.channel is not None and len(channels) == 1:
        named = _open_measurable(example)
        to_judge, references = _sorted(task, model, [named, *_open_beside(example, named)], named=0)
        return Sensors(to_judge, references, {})
    signals, problems = [], {}
    for channel in channels:
        try:
            signals.append(_open_measurable(channel))
        except InputError as error:
            problems[str(channel.options.channel)] = error
    if not signals:
        raise next(iter(problems.values()))
    to_judge, references = _sorted(task, model, signals)
    not_judged = {
        name: A_REFERENCE if task.is_reference_name(match_key(name)) else ANOTHER_KIND_OF_SIGNAL
        for name in (signal.channel.name for signal in references)
    }
    not_judged |= {name: error.reason for name, error in problems.items()}
    return Sensors(to_judge, references, not_judged)


def _sorted(
    task: Task, model: Model | None, signals: Sequence[Excerpt], named: int | None = None
) -> tuple[tuple[Excerpt, ...], tuple[Excerpt, ...]]:
    """Those to judge, and the references. A lone channel need not be read for that."""
    if len(signals) == 1:
        return tuple(signals), ()
    to_judge, references = sort_channels(task, model, map(Candidate.of, signals), named)
    return tuple(signals[at] for at in to_judge), tuple(signals[at] for at in references)


def _open_measurable(example: Example) -> Excerpt:
    signal = example.open()
    if (frames := signal.stop - signal.start) < FEWEST_FRAMES:
        reason = Message.counted(
            "It is too short to measure: {count:,} sample.",
            "It is too short to measure: {count:,} samples.",
            frames,
        )
        raise InputError(reason, example.path)
    return signal


def _open_beside(example: Example, named: Excerpt) -> list[Excerpt]:
    others, own_names = [], [each.name for each in (named.channel, *named.channel.parts)]
    for channel in example.edited(channel=None).each_channel(joins_iq=named.channel.is_complex):
        if channel.options.channel not in own_names:
            with suppress(InputError):  # the user did not ask for this channel
                others.append(_open_measurable(channel))
    return others
