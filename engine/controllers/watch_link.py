"""A console's link to the watches, whichever process runs them. It starts a process for those that none does."""

import threading
import time
from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass

import numpy as np

from engine.condition.alarm import Alarm
from engine.data.quadrature import as_columns, pairs_of_columns
from engine.errors import InputError
from engine.live.equipment import Equipment
from engine.live.ring import Ring
from engine.messages import Message
from engine.watches.client import Unreachable, WatchClient
from engine.watches.following import shown_frames
from engine.watches.own_process import BackgroundProcess
from engine.watches.plans import AssetWatch, stored_watches
from engine.watches.views import Board, PointDetail, WatchView
from engine.workspace.store import WATCH_ADDRESSES, Store

# Between looks at the workspace, at all the watches, and at the chosen point's samples.
WORKSPACE_EVERY_S, BOARD_EVERY_S, SAMPLES_EVERY_S = 0.5, 0.25, 0.015
CURRENT_FOR_S = 6.0  # an older view would pass for a verdict
START_WITHIN_S = 20.0  # a watch that has not answered for this long is an alarm
UNWATCHED = "watches"  # the name under which that is reported


@dataclass(frozen=True)
class Seen:
    """One watch, as far as this console knows it."""

    watch: AssetWatch
    view: WatchView | None  # None while no process answers for it
    is_overdue: bool  # with that answer


@dataclass(eq=False)
class Focus:
    """The point that is on show. The link fills it in."""

    asset_key: str
    point: str
    detail: PointDetail | None = None
    signal: tuple[Ring, float] | None = None  # its last seconds, and their rate
    origin: str = ""
    end_frame: int = 0


class WatchLink:
    """It works on threads of its own, and the window only reads what they have left."""

    def __init__(self, store: Store, on_alarm: Callable[[Alarm], None]) -> None:
        """`on_alarm` is given each change of the alarm that watches are not running."""
        self.store = store
        self.focus: Focus | None = None  # the window sets it
        self.unsaved: tuple[Alarm, ...] = ()  # the alarms that the watches could not write yet
        self._watches: list[AssetWatch] = []
        self._addresses: dict[str, dict[str, str]] = {}  # by their sockets
        self._views: dict[
            str, tuple[WatchView, str, float]
        ] = {}  # by the asset's key, with the socket and the time
        self._heard_at: dict[str, float] = {}  # likewise; at first, when the watch was first wanted
        self._clients: dict[str, WatchClient] = {}  # by their sockets
        self._process = BackgroundProcess(store)
        self._read_stamp: object = None
        self._equipment = Equipment(lambda alarm, _: on_alarm(alarm))
        self._closing, self._changed = threading.Event(), threading.Event()
        self._threads = [
            threading.Thread(target=work, daemon=True) for work in (self._supervise, self._listen)
        ]
        for thread in self._threads:
            thread.start()

    @property
    def seen(self) -> list[Seen]:
        now, seen = time.monotonic(), []
        for watch in self._watches:
            view, _, viewed_at = self._views.get(watch.asset.key, (None, "", 0.0))
            is_overdue = now - self._heard_at.get(watch.asset.key, now) > START_WITHIN_S
            is_current = now - viewed_at < CURRENT_FOR_S and not watch.plan.is_paused
            seen.append(Seen(watch, view if is_current else None, is_overdue))
        return seen

    def look_again(self) -> None:
        """The user has just changed a watch."""
        self._changed.set()

    def close(self) -> None:
        """The watches that this console started stop."""
        self._closing.set()
        self._changed.set()
        for thread in self._threads:
            thread.join()
        self._process.stop()
        for key in list(self._heard_at):
            self._equipment.release(key)

    def _supervise(self) -> None:
        while not self._closing.is_set():
            self._changed.clear()
            with suppress(InputError):  # the Overview says what is wrong with the workspace
                self._read_the_workspace()
            if any(not watch.plan.is_paused for watch in self._watches):
                self._process.keep_running()
            self._alarm_on_the_unwatched()
            self._changed.wait(WORKSPACE_EVERY_S)

    def _read_the_workspace(self) -> None:
        if (stamp := self.store.stamp()) == self._read_stamp:
            return
        watches, addresses = stored_watches(self.store), self.store.section(WATCH_ADDRESSES)
        wanted = [watch for watch in watches if not watch.plan.is_paused]
        keys, now = [watch.asset.key for watch in wanted], time.monotonic()
        self._equipment.titles |= {watch.asset.key: watch.title for watch in wanted}
        for key in self._heard_at.keys() - set(keys):
            self._equipment.release(key)
        self._heard_at = {key: self._heard_at.get(key, now) for key in keys}
        self._addresses = {addresses[key]["socket"]: addresses[key] for key in keys if key in addresses}
        self._watches, self._read_stamp = watches, stamp

    def _alarm_on_the_unwatched(self) -> None:
        text = Message("The watch does not answer. It may have stopped, or be running on another computer.")
        for each in self.seen:
            if not each.watch.plan.is_paused:
                self._equipment.report(UNWATCHED, text if each.is_overdue else None, each.watch.asset.key)
        self._equipment.review()

    def _listen(self) -> None:
        board_at = 0.0
        while not self._closing.wait(SAMPLES_EVERY_S if self.focus else BOARD_EVERY_S):
            if is_due := time.monotonic() >= board_at:
                board_at = time.monotonic() + BOARD_EVERY_S
                self._ask_for_boards()
            if focus := self.focus:
                self._fill(focus, with_detail=is_due or focus.detail is None)
        for client in self._clients.values():
            client.close()

    def _ask_for_boards(self) -> None:
        own, boards = self._process.address, list[Board]()
        addresses = self._addresses | ({own["socket"]: own} if own else {})
        for socket in self._clients.keys() - addresses.keys():
            self._clients.pop(socket).close()
        for socket, address in addresses.items():
            try:
                self._clients[socket] = self._clients.get(socket) or WatchClient(address)
                boards.append(self._clients[socket].board())
            except Unreachable:
                self._clients.pop(socket, None)
                if own and socket == own["socket"] and any(each.is_overdue for each in self.seen):
                    self._process.kill()
                continue
            for view in boards[-1].watches:
                self._views[view.asset_key] = view, socket, time.monotonic()
                self._heard_at[view.asset_key] = time.monotonic()
        self.unsaved = tuple(alarm for board in boards for alarm in board.unsaved)

    def _fill(self, focus: Focus, *, with_detail: bool) -> None:
        _, socket, _ = self._views.get(focus.asset_key, (None, "", 0.0))
        if not (client := self._clients.get(socket)):
            return
        try:
            if with_detail:
                known = focus.detail.revision if focus.detail else ""
                focus.detail = client.detail(focus.asset_key, focus.point, known) or focus.detail
            samples = client.samples(focus.asset_key, focus.point, focus.origin, focus.end_frame)
        except Unreachable:
            del self._clients[socket]
            return
        if samples is None:
            return
        signal, rate_hz = focus.signal, samples.sample_rate_hz
        columns = as_columns(samples.values)
        if samples.origin != focus.origin:
            pairs = pairs_of_columns(np.iscomplexobj(samples.values), samples.centre_hz)
            signal = (Ring(shown_frames(rate_hz), columns.shape[1], pairs), rate_hz) if rate_hz else None
        if signal and len(columns):
            signal[0].write(columns)
        focus.signal, focus.origin, focus.end_frame = signal, samples.origin, samples.end_frame
