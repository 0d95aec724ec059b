"""Answering the consoles on this computer that want to see the watches. It only tells, and never touches a network."""

import secrets
import sys
import threading
from collections.abc import Callable
from contextlib import closing, suppress
from multiprocessing import AuthenticationError
from multiprocessing.connection import Client, Connection, Listener, answer_challenge, deliver_challenge

from engine.watches import wire
from engine.watches.running import RunningWatch
from engine.watches.views import Board


class Server:
    """Its `address` has a local socket or pipe, and a password. Whoever can read the workspace may therefore look."""

    def __init__(self, board: Callable[[], Board], running: Callable[[str], RunningWatch | None]) -> None:
        self._board, self._running = board, running
        self._password, self._closed = secrets.token_bytes(16), threading.Event()
        # On Linux a socket can do without a file, so it works on a full disk and a crash leaves nothing behind.
        self._listener = Listener(
            f"\0navdiag-{secrets.token_hex(8)}" if sys.platform == "linux" else None, backlog=8
        )
        self.address = {"socket": str(self._listener.address), "password": self._password.hex()}
        if isinstance(self._listener.address, bytes):
            self.address["socket"] = self._listener.address.decode()
        self._thread = threading.Thread(target=self._accept, daemon=True)
        self._thread.start()

    def close(self) -> None:
        self._closed.set()
        with suppress(OSError):
            Client(self.address["socket"]).close()  # nothing else wakes the listener
        self._thread.join()

    def _accept(self) -> None:
        with closing(self._listener):
            while not self._closed.is_set():
                with suppress(OSError):
                    threading.Thread(target=self._serve, args=[self._listener.accept()], daemon=True).start()

    def _serve(self, connection: Connection) -> None:
        with closing(connection), suppress(OSError, EOFError, ValueError, AuthenticationError):
            deliver_challenge(connection, self._password)
            answer_challenge(connection, self._password)
            while (request := wire.receive(connection)) and not self._closed.is_set():
                wire.send(connection, self._answer(request))

    def _answer(self, request: object) -> object:
        match request:
            case ("board",):
                return self._board()
            case ("detail", str(key), str(point), str(revision)) if watch := self._running(key):
                return watch.detail(point, revision)
            case ("samples", str(key), str(point), str(origin), int(frame)) if watch := self._running(key):
                return watch.samples(point, origin, frame)
        return None
