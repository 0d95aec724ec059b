"""The process in which PortAudio lists the input devices, and then records from one of them.

PortAudio lists devices only when it starts, and restarting it ends every stream. So each stream has a process, and
with it a PortAudio, of its own. This module imports little, so that it starts quickly.

The process first sends PortAudio's list. Then it answers requests, which are lines of JSON on its standard input.
It ends as soon as that input closes, which also happens when its parent is killed.
"""

import json
import os
import struct
import threading
import time
from collections import deque
from enum import IntEnum
from queue import SimpleQueue
from typing import Any, BinaryIO

# Before each packet: its kind, the size of its content in bytes, and the overflows since the last packet.
HEADER = struct.Struct("<BII")
LATENCY_S = 0.05  # asked of the device; less risks dropped samples
SEND_EVERY_S = 0.01
BUFFER_S = 10.0  # how long the parent may be too busy to read before samples are lost


class Packet(IntEnum):
    ANSWER = 0  # JSON
    FAILURE = 1  # JSON: PortAudio's own words
    SAMPLES = 2  # whole frames of interleaved float32


class Backlog:
    """The samples that PortAudio's thread has delivered and that are not yet sent."""

    def __init__(self, most_frames: float) -> None:
        self._most_frames = most_frames
        self._lock = threading.Lock()
        self._blocks: deque[bytes] = deque()
        self._frames = self._overflows = 0
        self._is_full = False

    def add(self, samples: Any, frames: int, times: object, status: Any) -> None:
        """PortAudio's callback. An unbroken stretch of blocks for which there is no room is one overflow."""
        with self._lock:
            self._overflows += status.input_overflow
            if self._frames < self._most_frames:
                self._blocks.append(bytes(samples))
                self._frames += frames
            elif not self._is_full:
                self._is_full = True
                self._overflows += 1

    def take(self) -> tuple[bytes, int]:
        """All the samples, and the number of overflows."""
        with self._lock:
            blocks, overflows = self._blocks, self._overflows
            self._blocks, self._frames, self._overflows, self._is_full = deque(), 0, 0, False
        return b"".join(blocks), overflows


class Server:
    """Answers the parent's requests. `audio` is the sounddevice module, which has no types."""

    def __init__(self, audio: Any, output: BinaryIO) -> None:
        self._audio, self._output = audio, output

    def send_devices(self) -> None:
        host_apis = self._audio.query_hostapis()
        default_index = self._audio.default.device[0]
        entries = [
            {
                "index": entry["index"],
                "name": entry["name"],
                "host_api": host_apis[entry["hostapi"]]["name"],
                "channels": entry["max_input_channels"],
                "sample_rate_hz": entry["default_samplerate"],
                "is_default": entry["index"] == default_index,
            }
            for entry in self._audio.query_devices()
            if entry["max_input_channels"]
        ]
        _send_json(self._output, Packet.ANSWER, entries)

    def send_accepted_rates(self, index: int, channels: int, rates_hz: list[float]) -> None:
        """An interface may have fewer inputs at its highest rates, so one input is enough."""
        accepted = [
            rate_hz
            for rate_hz in rates_hz
            if self._accepts(index, channels, rate_hz) or self._accepts(index, 1, rate_hz)
        ]
        _send_json(self._output, Packet.ANSWER, accepted)

    def record(self, attempts: list[tuple[int, int]], rate_hz: float) -> None:
        """Open the first (index, channels) that works, answer with its channels, and send samples until it stops."""
        backlog, failures = Backlog(BUFFER_S * rate_hz), []
        for index, channels in attempts:
            try:
                stream = self._audio.RawInputStream(
                    samplerate=rate_hz,
                    device=index,
                    channels=channels,
                    dtype="float32",
                    latency=LATENCY_S,
                    callback=backlog.add,
                )
                stream.start()
            except (ValueError, self._audio.PortAudioError) as error:
                failures.append(str(error))
            else:
                _send_json(self._output, Packet.ANSWER, channels)
                self._send_samples(stream, backlog)
                return
        _send_json(self._output, Packet.FAILURE, failures[0])

    def _accepts(self, index: int, channels: int, rate_hz: float) -> bool:
        try:
            self._audio.check_input_settings(index, channels=channels, dtype="float32", samplerate=rate_hz)
        except (ValueError, self._audio.PortAudioError):
            return False
        return True

    def _send_samples(self, stream: Any, backlog: Backlog) -> None:
        is_active = True
        while is_active:
            time.sleep(SEND_EVERY_S)
            is_active = stream.active  # asked first, so that the last samples are still sent
            samples, overflows = backlog.take()
            if samples:
                _send(self._output, Packet.SAMPLES, samples, overflows)


def _send(output: BinaryIO, kind: Packet, content: bytes, overflows: int = 0) -> None:
    output.write(HEADER.pack(kind, len(content), overflows) + content)
    output.flush()


def _send_json(output: BinaryIO, kind: Packet, value: object) -> None:
    _send(output, kind, json.dumps(value).encode())


def _private_output() -> BinaryIO:
    """The pipe to the parent, moved out of the reach of whatever a sound driver prints."""
    output = os.fdopen(os.dup(1), "wb")
    os.dup2(os.open(os.devnull, os.O_WRONLY), 1)
    return output


def _follow_parent(requests: SimpleQueue[dict[str, Any]], pipe: BinaryIO) -> None:
    try:
        for line in pipe:
            requests.put(json.loads(line))
    finally:
        os._exit(0)  # even if the main thread is stuck in a driver


def _private_input() -> BinaryIO:
    """The pipe from the parent. On Windows, a library that looks at standard input would hang while it is read."""
    pipe = os.fdopen(os.dup(0), "rb")
    os.dup2(os.open(os.devnull, os.O_RDONLY), 0)
    return pipe


def _serve(output: BinaryIO, requests: SimpleQueue[dict[str, Any]]) -> None:
    try:
        import sounddevice
    except OSError as error:  # PortAudio is not installed
        _send_json(output, Packet.FAILURE, str(error))
        return
    server = Server(sounddevice, output)
    server.send_devices()
    while "rates" in (request := requests.get()):
        server.send_accepted_rates(**request["rates"])
    server.record(**request["record"])


def main() -> None:
    requests: SimpleQueue[dict[str, Any]] = SimpleQueue()
    threading.Thread(target=_follow_parent, args=(requests, _private_input()), daemon=True).start()
    try:
        _serve(_private_output(), requests)
    finally:
        os._exit(0)  # closing a stream whose device has gone may hang, and the system frees the device anyway


if __name__ == "__main__":
    main()
