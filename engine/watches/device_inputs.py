"""Which inputs of a sound device an asset's points read. A point reads one input, or two as I and Q."""

from collections.abc import Sequence
from itertools import chain

from engine.data.quadrature import JOINING_SIGN, PART_NAMES, Pair
from engine.errors import InputError
from engine.live.devices import Device
from engine.messages import Message
from engine.watches.plans import WatchPlan
from engine.workspace.assets.asset import Point

MOST_INPUTS = 1024  # beyond any audio interface
Inputs = tuple[int, ...]  # those of one point, counted from 1


def channel_name(inputs: Inputs) -> str:
    """Such as "3", or "1+2" for I and Q."""
    return JOINING_SIGN.join(map(str, inputs))


def inputs_of(point: Point) -> Inputs:
    """Those that the point's channel names."""
    channel = point.channel or "1"
    numbers = [number.strip() for number in channel.split(JOINING_SIGN)]
    if len(numbers) > len(PART_NAMES) or not all(map(str.isdecimal, numbers)):
        reason = Message(
            "The point {name} reads the channel '{channel}'. On a device, that must be the number of an input.",
            name=point.name,
            channel=channel,
        )
        raise InputError(reason)
    return tuple(map(int, numbers))


def inputs_from(given: Sequence[int] | str) -> list[Inputs]:
    """Each point's, from numbers or from a text such as "1-4, 7" or "1+2"."""
    if not isinstance(given, str):
        return [(number,) for number in given]
    try:
        return [*chain.from_iterable(map(_inputs_in, given.replace("–", "-").split(",")))] or [(0,)]
    except ValueError:
        reason = Message(
            "'{text}' is no list of inputs. Write it as 1-4, 7, or as 1+2 for I and Q.", text=given
        )
        raise InputError(reason) from None


def _inputs_in(piece: str) -> list[Inputs]:
    if JOINING_SIGN in piece:
        in_phase, quadrature = map(int, piece.split(JOINING_SIGN))
        return [(in_phase, quadrature)]
    ends = [int(end) for end in piece.split("-", 1)]
    return [(number,) for number in range(ends[0], min(ends[-1], MOST_INPUTS) + 1)]


def device_for(points: Sequence[Point], plan: WatchPlan) -> Device:
    """Its signals are those of the points, in their order, and then any tachometer."""
    numbers: list[int] = []
    pairs = []
    for point in points:
        inputs = inputs_of(point)
        if len(inputs) > 1:
            centre_hz = point.options.centre_hz or 0.0
            pairs.append(Pair(point.channel or "", len(numbers), len(numbers) + 1, centre_hz))
        numbers += inputs
    device = Device(plan.device, plan.sample_rate_hz, inputs=[*numbers, *filter(None, [plan.tachometer])])
    device.pairs = tuple(pairs)
    return device
