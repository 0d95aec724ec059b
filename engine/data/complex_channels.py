"""The complex channels of a recording: those that it stores as such, and its pairs of I and Q."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from engine.data.channel import Channel
from engine.data.quadrature import (
    Pair,
    joined_samples,
    pairs_from_text,
    pairs_in_turn,
    pairs_named,
    without_overlaps,
)


def joined(name: str, in_phase: Channel, quadrature: Channel, centre_hz: float) -> Channel:
    """The complex channel of two real ones that `share_a_clock`."""

    def read(start: int, stop: int) -> np.ndarray:
        return joined_samples(in_phase.read(start, stop), quadrature.read(start, stop))

    parts = (in_phase, quadrature)
    return replace(in_phase, name=name, read=read, is_complex=True, centre_hz=centre_hz, parts=parts)


def share_a_clock(first: Channel, second: Channel) -> bool:
    return (first.frames, first.sample_rate_hz) == (second.frames, second.sample_rate_hz)


def pairs_among(channels: Sequence[Channel], stated: str, *, pair_all: bool) -> tuple[Pair, ...]:
    """Those that the file has `stated`, and those named I and Q. If there are none, `pair_all` takes them in turn.

    Names count only where the units agree, since a current I may stand beside a flow Q.
    """
    names = [channel.name for channel in channels]
    named = [
        pair
        for pair in pairs_named(names)
        if pair_all or channels[pair.in_phase].unit == channels[pair.quadrature].unit
    ]
    pairs = [*pairs_from_text(stated, names), *named] or (pairs_in_turn(names) if pair_all else [])
    return without_overlaps(
        [pair for pair in pairs if share_a_clock(channels[pair.in_phase], channels[pair.quadrature])]
    )
