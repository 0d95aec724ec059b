"""The parent's end of `engine.live.audio.process`."""

import json
import subprocess
import sys
import threading
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager, suppress
from queue import Empty, SimpleQueue
from typing import IO, Any

from engine.core.processes import start_own_process
from engine.live.audio.process import HEADER, Packet
from engine.live.audio.routes import Route
from engine.live.sources import SourceLost
from engine.messages import Message

ANSWER_WAIT_S = 15.0
TURN_WAIT_S = 2.0  # after this, the process whose turn it is may have hung, and must not hold up the others
END_WAIT_S = 1.0
PIPE_BYTES = 1 << 20
_TURN = threading.Lock()


@contextmanager
def taking_turns() -> Iterator[None]:
    """A starting PortAudio opens each ALSA device for a moment, in which another would find it busy and omit it."""
    has_turn = _TURN.acquire(timeout=TURN_WAIT_S)
    try:
        yield
    finally:
        if has_turn:
            _TURN.release()


def missing_portaudio(cause: object) -> Message:
    return Message("Sound devices need libportaudio2 and libasound2-plugins ({cause}).", cause=cause)


def _widen(pipe: IO[bytes]) -> None:
    """Each read waits its turn for a busy interpreter, so each should take much. Linux's pipes hold 64 KB."""
    if sys.platform == "linux":
        import fcntl

        with suppress(OSError):
            fcntl.fcntl(pipe, fcntl.F_SETPIPE_SZ, PIPE_BYTES)


class Connection:
    """A new process with its own PortAudio, until `close`. Whatever fails raises `SourceLost`.

    Both callbacks come on the connection's own thread: `on_samples` with whole frames and the number of overflows
    among them, and `on_end` once the process has ended, for whatever reason.
    """

    def __init__(
        self,
        on_samples: Callable[[bytes, int], None] = lambda samples, overflows: None,
        on_end: Callable[[], None] = lambda: None,
    ) -> None:
        self._on_samples, self._on_end = on_samples, on_end
        self._answers: SimpleQueue[tuple[int, bytes] | None] = SimpleQueue()
        try:
            self._process = start_own_process(
                "engine.live.audio.process",
                stdin=subprocess.PIPE,
                stdout=subprocess.PIPE,
                stderr=subprocess.DEVNULL,  # ALSA complains there of every device that a computer lacks
            )
        except OSError as error:
            raise SourceLost(error.strerror or str(error)) from None
        self._receiver = threading.Thread(target=self._receive, name="audio device", daemon=True)
        self._receiver.start()

    def routes(self) -> list[Route]:
        """PortAudio's list of inputs. This must be asked first, and only once."""
        return [Route(**entry) for entry in self._answer(missing_portaudio)]

    def accepted_rates(self, index: int, channels: int, rates_hz: Sequence[float]) -> tuple[float, ...]:
        self._request("rates", index=index, channels=channels, rates_hz=rates_hz)
        return tuple(self._answer())

    def record(self, attempts: Sequence[tuple[int, int]], rate_hz: float) -> int:
        """Start recording by the first (index, channels) that works. Returns its number of channels."""
        self._request("record", attempts=attempts, rate_hz=rate_hz)
        return self._answer(
            lambda cause: Message("it does not open at {rate:g} Hz ({cause})", rate=rate_hz, cause=cause)
        )

    def close(self) -> None:
        """Waits for the process to end, so that its device is free."""
        self._process.kill()
        if self._process.stdin:
            with suppress(OSError):
                self._process.stdin.close()
        self._receiver.join(END_WAIT_S)

    def _request(self, kind: str, **arguments: object) -> None:
        assert self._process.stdin
        with suppress(OSError):  # the process has ended, which `_answer` reports
            self._process.stdin.write(json.dumps({kind: arguments}).encode() + b"\n")
            self._process.stdin.flush()

    def _answer(self, explain_failure: Callable[[str], str] = str) -> Any:
        try:
            packet = self._answers.get(timeout=ANSWER_WAIT_S)
        except Empty:
            raise SourceLost(Message("the sound system does not answer")) from None
        if packet is None:
            raise SourceLost(Message("the sound system stopped"))
        kind, content = packet
        if kind == Packet.FAILURE:
            raise SourceLost(explain_failure(json.loads(content)))
        return json.loads(content)

    def _receive(self) -> None:
        assert self._process.stdout
        try:
            with self._process.stdout as pipe:
                _widen(pipe)
                while len(header := pipe.read(HEADER.size)) == HEADER.size:
                    kind, size, overflows = HEADER.unpack(header)
                    if len(content := pipe.read(size)) < size:
                        break
                    if kind == Packet.SAMPLES:
                        self._on_samples(content, overflows)
                    else:
                        self._answers.put((kind, content))
        finally:
            self._answers.put(None)
            self._on_end()
            self._process.wait()
