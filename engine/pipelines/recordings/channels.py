"""Which channels of a recording or a live source are judged, and which of them the model knows."""

import re
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from engine.data.names import match_key
from engine.model.model import Model
from engine.model.task import Task

# The whole name must say so: "high speed shaft" is an accelerometer.
_OTHER_NAME = re.compile(
    r"((shaft|motor|engine)[ _])?"
    r"(tach|tacho|tachometer|rpm|speed|key[ _]?phasor|encoder|trigger|torque|temp|temperature|转速|键相|温度)"
    r"([ _]?(\d+|signal|pulses?|信号))?"
)
_OTHER_UNITS = ("rpm", "r/min", "°c", "degc", "°f", "nm")
_IN_PHASE_OR_QUADRATURE = re.compile(
    r"(?<![a-z])(i|q|re|im|real|imag|imaginary|in.?phase|quadrature)(?![a-z])"
)


@dataclass(frozen=True, eq=False)
class Candidate:
    """A channel that the model could be run on."""

    name: str
    unit: str
    opening: np.ndarray  # the samples of its first window


def _holds_another_signal(task: Task, model: Model, channel: Candidate) -> bool:
    """Whether the channel is a tachometer or the like. One that was named for training never is."""
    if is_named_in_training(model, channel.name):
        return False
    return (
        _OTHER_NAME.fullmatch(match_key(channel.name)) is not None
        or match_key(channel.unit) in _OTHER_UNITS
        or task.is_reference_signal(channel.opening)
    )


def choose_channels(task: Task, model: Model, candidates: Sequence[Candidate]) -> dict[int, bool]:
    """The positions of the channels to judge, and for each whether it is the sensor of the model's training.

    That sensor is known by its name, or else is taken to be the first, as in training. I and Q are one sensor.
    """
    names = [channel.name for channel in candidates]
    judged = [
        position
        for position, channel in enumerate(candidates)
        if not _holds_another_signal(task, model, channel)
    ]
    judged = judged or [0]  # a recording always gets a verdict
    trained = [position for position in judged if _was_trained_on(model, names[position])] or judged[:1]
    trained_sensors = {_sensor_of(names[position]) for position in trained}
    return {position: _sensor_of(names[position]) in trained_sensors for position in judged}


def is_named_in_training(model: Model, name: str) -> bool:
    """Whether the model was trained on a channel of this name. A mere number says nothing of what it holds."""
    return _was_trained_on(model, name) and not name.isdecimal()


def _was_trained_on(model: Model, name: str) -> bool:
    return match_key(name) in map(match_key, model.channels)


def _sensor_of(name: str) -> str:
    """A key that the I and the Q channel of one sensor share."""
    return _IN_PHASE_OR_QUADRATURE.sub("i/q", match_key(name))
