"""Which channels of a recording or a live source are judged, and which of them the model knows."""

import re
from collections.abc import Iterable, Sequence
from dataclasses import dataclass

import numpy as np

from engine.data.examples import Excerpt
from engine.data.names import match_key
from engine.data.quadrature import sensor_name
from engine.messages import Message
from engine.model.model import Model
from engine.model.task import Task

# So much of a file's channel is looked at: it shows a few pulses of a tachometer on a shaft of 30 rpm.
OPENING_S = 6.0
LONGEST_OPENING_FRAMES = 1 << 20
# The whole name must say so: "high speed shaft" is an accelerometer.
_OTHER_NAME = re.compile(
    r"((shaft|motor|engine)[ _])?"
    r"(tach|tacho|tachometer|rpm|speed|key[ _]?phasor|encoder|trigger|torque|temp|temperature|转速|键相|温度)"
    r"([ _]?(\d+|signal|pulses?|信号))?"
)
_OTHER_UNITS = ("rpm", "r/min", "°c", "degc", "°f", "nm")
NEEDS_COMPLEX: str = Message(
    "The model was trained on I/Q as one complex signal, and this channel is real. "
    "Do not choose I or Q alone; and if two channels are I and Q, say so in the import options."
)
PAIRING_OPTION = "--channel I/Q | --read iq=yes"
JUDGES_PARTS: str = Message(
    "The model was trained on a real signal, so it judges I and Q one at a time. "
    "Train it on I/Q to have them judged together."
)


def opening_frames(sample_rate_hz: float) -> int:
    """How much of a channel is looked at, to tell what it holds."""
    return max(1, min(round(OPENING_S * sample_rate_hz), LONGEST_OPENING_FRAMES))


@dataclass(frozen=True, eq=False)
class Candidate:
    """A channel that could be judged."""

    name: str
    unit: str
    opening: np.ndarray  # its first samples

    @classmethod
    def of(cls, signal: Excerpt) -> "Candidate":
        channel = signal.channel
        stop = min(signal.stop, signal.start + opening_frames(signal.sample_rate_hz))
        return cls(channel.name, channel.unit, channel.read(signal.start, stop))


def holds_another_signal(task: Task, model: Model | None, channel: Candidate) -> bool:
    """Whether the channel is a tachometer or the like. One that was named for training never is."""
    if model and is_named_in_training(model, channel.name):
        return False
    if task.is_reference_name(match_key(channel.name)):
        return True
    if np.iscomplexobj(channel.opening):
        return False
    return (
        _OTHER_NAME.fullmatch(match_key(channel.name)) is not None
        or match_key(channel.unit) in _OTHER_UNITS
        or task.is_reference_signal(channel.opening)
    )


def sort_channels(
    task: Task, model: Model | None, candidates: Iterable[Candidate], named: int | None = None
) -> tuple[list[int], list[int]]:
    """The positions of the channels to judge, and those of the references, which are tachometers and the like.

    The `named` one is judged, or else all that hold the task's kind of signal. If none does it is the first,
    so that there is always an answer.
    """
    is_other = [holds_another_signal(task, model, channel) for channel in candidates]
    of_the_task = [position for position, other in enumerate(is_other) if not other]
    to_judge = (of_the_task or [0]) if named is None else [named]
    references = [position for position, other in enumerate(is_other) if other and position not in to_judge]
    return to_judge, references


def choose_channels(task: Task, model: Model, candidates: Sequence[Candidate]) -> dict[int, bool]:
    """The positions of the channels to judge, and for each whether it is the sensor of the model's training.

    That sensor is known by its name, or else is taken to be the first, as in training. I and Q are one sensor.
    """
    names = [channel.name for channel in candidates]
    judged, _ = sort_channels(task, model, candidates)
    trained = trained_sensors(model, [names[position] for position in judged])
    return {position: names[position] in trained for position in judged}


def trained_sensors(model: Model, names: Sequence[str]) -> set[str]:
    """Those of the judged channels' `names` that are the sensor of the model's training."""
    sensors = set(map(_sensor_of, [name for name in names if _was_trained_on(model, name)] or names[:1]))
    return {name for name in names if _sensor_of(name) in sensors}


def is_named_in_training(model: Model, name: str) -> bool:
    """Whether the model was trained on a channel of this name. A mere number says nothing of what it holds."""
    return _was_trained_on(model, name) and not name.isdecimal()


def _was_trained_on(model: Model, name: str) -> bool:
    return match_key(name) in map(match_key, model.channels)


def _sensor_of(name: str) -> str:
    """A key that the I and the Q channel of one sensor share."""
    return sensor_name(match_key(name))
