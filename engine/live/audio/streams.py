"""The one owner of the open devices. Each has one stream, which all who listen to it share."""

import threading
import time
from collections import deque
from dataclasses import replace

import numpy as np

from engine.live.audio.connection import Connection, taking_turns
from engine.live.audio.listing import describe, devices_of
from engine.live.audio.process import BUFFER_S
from engine.live.audio.register import Claim
from engine.live.sources import SourceLost
from engine.messages import Message

UNREAD_S = 3 * BUFFER_S  # kept for a subscriber: enough for all that a process sends after a hold-up
READ_WAIT_S = 0.05
HUNG_S = 5.0  # a stream that sends nothing for so long is ended. A sound server's first block may take 2 s.
ABSENT_S = (
    1.0  # how long a device counts as missing, so that its many subscribers do not each start a process
)
SAMPLE_BYTES = np.dtype(np.float32).itemsize


class Subscription:
    """All the samples of a stream, from now until `close`."""

    def __init__(self, stream: "_Stream", slot: "_Slot") -> None:
        self._stream, self._slot = stream, slot
        self._most_bytes = UNREAD_S * stream.rate_hz * stream.channels * SAMPLE_BYTES
        self._arrival = threading.Condition()
        self._blocks: deque[bytes] = deque()
        self._unread_bytes = 0
        self._is_full = False
        self._waited_s = 0.0
        self.overflows = 0

    def read(self) -> np.ndarray | None:
        """The unread samples (frames, all the stream's channels), read-only, or None after a short wait."""
        with self._arrival:
            self._arrival.wait_for(lambda: self._blocks or self._stream.loss, READ_WAIT_S)
            loss = self._stream.loss
            blocks, self._blocks, self._unread_bytes, self._is_full = self._blocks, deque(), 0, False
        if blocks:
            self._waited_s = 0.0
            return np.frombuffer(b"".join(blocks), np.float32).reshape(-1, self._stream.channels)
        if loss:
            raise SourceLost(loss)
        # Waits are counted, not the clock's time, which also passes while this interpreter is held up.
        self._waited_s += READ_WAIT_S
        if self._waited_s > HUNG_S:
            self._stream.end(Message("it sends nothing"))
        return None

    def close(self) -> None:
        with self._slot.lock:
            self._stream.subscriptions = tuple(
                each for each in self._stream.subscriptions if each is not self
            )
            if not self._stream.subscriptions:
                self._stream.end(Message("the device stopped"))

    def deliver(self, samples: bytes, overflows: int) -> None:
        """An unbroken stretch of blocks for which there is no room is one overflow."""
        with self._arrival:
            self.overflows += overflows
            if self._unread_bytes < self._most_bytes:
                self._blocks.append(samples)
                self._unread_bytes += len(samples)
            elif not self._is_full:
                self._is_full = True
                self.overflows += 1
            self._arrival.notify()


class _Stream:
    """A device that is recording, in a process of its own. Once it is lost it is never started again."""

    def __init__(self, rate_hz: float) -> None:
        self.rate_hz, self.channels = rate_hz, 0
        self.loss: str | None = None  # why it ended
        self.subscriptions: tuple[Subscription, ...] = ()  # replaced whole, as the receiving thread reads it
        self.can_deliver = threading.Event()  # not until its first subscriber is there
        self._claim: Claim | None = None
        self._connection = Connection(self._deliver, self._note_end)

    def start(self, name: str, highest_input: int) -> bool:
        """Returns whether the device is plugged in. It opens with all its inputs, for whoever comes later."""
        device = devices_of(self._connection).get(name)
        if device is None:
            return False
        attempts = [
            (route.index, channels)
            for route in device.routes
            if route.channels >= highest_input
            # Failing that, with no more than are needed: an interface may have fewer at its highest rates.
            for channels in dict.fromkeys([max(route.usual_channels, highest_input), highest_input])
        ]
        if not attempts:
            raise SourceLost(_too_few_inputs(highest_input, device.routes[0].channels))
        description = describe(name, device, self._connection)
        self.channels = self._connection.record(attempts, self.rate_hz)
        self._claim = Claim(replace(description, sample_rate_hz=self.rate_hz))
        return True

    def check_offers(self, rate_hz: float, highest_input: int) -> None:
        if rate_hz != self.rate_hz:
            reason = Message(
                "another watch is using it at {running:g} Hz, and it cannot also run at {wanted:g} Hz",
                running=self.rate_hz,
                wanted=rate_hz,
            )
            raise SourceLost(reason)
        if highest_input > self.channels:
            raise SourceLost(_too_few_inputs(highest_input, self.channels))

    def end(self, reason: str) -> None:
        self.loss = self.loss or reason
        self.can_deliver.set()
        self._connection.close()
        self._release_claim()

    def _deliver(self, samples: bytes, overflows: int) -> None:
        self.can_deliver.wait()
        for subscription in self.subscriptions:
            subscription.deliver(samples, overflows)

    def _note_end(self) -> None:
        self._release_claim()
        self.loss = self.loss or Message("the device stopped")

    def _release_claim(self) -> None:
        if self._claim:
            self._claim.release()


class _Slot:
    """The stream of the device of one name. Its lock holds up only those who want that device."""

    def __init__(self, name: str) -> None:
        self.name = name
        self.lock = threading.Lock()
        self._stream: _Stream | None = None
        self._absent_until = 0.0  # on the monotonic clock

    def subscribe(self, rate_hz: float, highest_input: int) -> Subscription:
        with self.lock:
            if self._stream and self._stream.loss:
                self._stream.end(self._stream.loss)  # some of its subscribers may not have closed yet
                self._stream = None
            stream = self._stream = self._stream or self._start(rate_hz, highest_input)
            stream.check_offers(rate_hz, highest_input)
            subscription = Subscription(stream, self)
            stream.subscriptions += (subscription,)
            stream.can_deliver.set()
            return subscription

    def _start(self, rate_hz: float, highest_input: int) -> _Stream:
        absent = Message("it is not plugged in, or another program is using it")
        if time.monotonic() < self._absent_until:
            raise SourceLost(absent)
        with taking_turns():
            stream = _Stream(rate_hz)
            try:
                if not stream.start(self.name, highest_input):
                    self._absent_until = time.monotonic() + ABSENT_S
                    raise SourceLost(absent)
            except BaseException:
                stream.end(absent)
                raise
        return stream


_slots: dict[str, _Slot] = {}


def subscribe(name: str, rate_hz: float, highest_input: int) -> Subscription:
    """Listen to the device of exactly this name, which is opened if no one else is. Raises `SourceLost`."""
    return _slots.setdefault(name, _Slot(name)).subscribe(rate_hz, highest_input)


def _too_few_inputs(wanted: int, channels: int) -> Message:
    return Message("it has no input {wanted}: the last is {channels}", wanted=wanted, channels=channels)
