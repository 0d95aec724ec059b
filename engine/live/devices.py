"""Sound cards and USB hydrophones as sources. `engine.live.audio` does the work."""

from collections.abc import Sequence

import numpy as np

from engine.errors import InputError
from engine.live.audio.listing import find_device, input_devices
from engine.live.audio.register import InputDevice, is_known
from engine.live.audio.streams import Subscription, subscribe
from engine.live.sources import SignalSource, SourceLost
from engine.messages import Message

__all__ = ["Device", "InputDevice", "input_devices"]


class Device(SignalSource):
    """Some inputs of a sound device. Any number of these may be open on one device, at one rate.

    Given both `sample_rate_hz` and `inputs`, it can be made while the device is unplugged. Otherwise the device is
    looked up at once, and `InputError` is raised if it is missing. `open` raises only `SourceLost`.

    Args:
        name: One of `input_devices()`, or a piece of one. Empty for the system's default input.
        sample_rate_hz: By default, the device's own.
        channels: Take so many of the first inputs. By default, all.
        inputs: Take these inputs instead, in this order. They count from 1.
    """

    def __init__(
        self,
        name: str,
        sample_rate_hz: float | None = None,
        channels: int | None = None,
        *,
        inputs: Sequence[int] | None = None,
    ) -> None:
        if not sample_rate_hz or inputs is None:
            device = find_device(name)
            name, sample_rate_hz = device.name, sample_rate_hz or device.sample_rate_hz
            if inputs is None:
                inputs = range(1, (channels or device.channels) + 1)
        if min(inputs, default=0) < 1:
            raise InputError(Message("Choose at least one input of the device. They count from 1."))
        self.name, self.sample_rate_hz = name, sample_rate_hz
        self.channels = tuple(str(number) for number in inputs)
        self._columns = np.array(inputs) - 1
        self._subscription: Subscription | None = None
        self._earlier_overflows = 0  # before it was last opened

    def open(self) -> None:
        self.close()
        if not is_known(self.name):
            try:
                self.name = find_device(self.name).name
            except InputError as error:
                raise SourceLost(error.reason) from None
        self._subscription = subscribe(self.name, self.sample_rate_hz, int(self._columns.max()) + 1)

    def read(self) -> np.ndarray | None:
        subscription = self._subscription
        if subscription is None:
            raise SourceLost(Message("the device stopped"))
        samples = subscription.read()
        self.overflows = self._earlier_overflows + subscription.overflows
        return None if samples is None else samples.take(self._columns, axis=1)

    def close(self) -> None:
        subscription, self._subscription = self._subscription, None
        if subscription:
            subscription.close()
            self._earlier_overflows = self.overflows
