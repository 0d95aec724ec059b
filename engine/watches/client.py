"""Asking a process that runs watches what they show."""

from collections.abc import Mapping
from multiprocessing import AuthenticationError
from multiprocessing.connection import Client, answer_challenge, deliver_challenge

from engine.watches import wire
from engine.watches.views import Board, PointDetail, Samples

ANSWER_WITHIN_S = 5.0


class Unreachable(Exception):
    """The process has ended, hangs, or is on another computer."""


class WatchClient:
    """For one thread. Every method may raise `Unreachable`, after which the client is of no more use."""

    def __init__(self, address: Mapping[str, str]) -> None:
        socket = str(address["socket"])
        if socket.startswith("\\\\") and not socket.startswith("\\\\.\\"):  # a pipe on another computer
            raise Unreachable
        try:
            self._connection, password = Client(socket), bytes.fromhex(address["password"])
            self._await_answer()
            answer_challenge(self._connection, password)
            deliver_challenge(self._connection, password)
        except (OSError, EOFError, ValueError, AuthenticationError) as error:
            raise Unreachable from error

    def board(self) -> Board:
        if not isinstance(board := self._ask("board"), Board):
            raise Unreachable
        return board

    def detail(self, asset_key: str, point: str, known_revision: str) -> PointDetail | None:
        detail = self._ask("detail", asset_key, point, known_revision)
        return detail if isinstance(detail, PointDetail) else None

    def samples(self, asset_key: str, point: str, origin: str, since_frame: int) -> Samples | None:
        samples = self._ask("samples", asset_key, point, origin, since_frame)
        return samples if isinstance(samples, Samples) else None

    def close(self) -> None:
        self._connection.close()

    def _ask(self, *request: str | int) -> object:
        try:
            wire.send(self._connection, request)
            self._await_answer()
            return wire.receive(self._connection)
        except (OSError, EOFError, ValueError) as error:
            self.close()
            raise Unreachable from error

    def _await_answer(self) -> None:
        if not self._connection.poll(ANSWER_WITHIN_S):
            raise TimeoutError
