"""Living through the story: the ship does what it says, and the workspace is checked after each restart."""

import heapq
import shutil
import time
from bisect import bisect_right
from collections.abc import Callable
from dataclasses import dataclass
from datetime import datetime, timedelta
from functools import partial
from itertools import count
from pathlib import Path

from benchmarks.day import wholeness
from benchmarks.day.disk import SmallDisk, small_disk
from benchmarks.day.process import WatchingProcess
from benchmarks.day.scoring import Score, score
from benchmarks.day.ship import CPU_LIMIT, RATE_HZ, Log, Logger, Pump, network_rows, router_rows
from benchmarks.day.story import LOGGER, NETWORK, PUMP, ROUTER, Breakage, Kill, Outage, Rotation, Story
from engine import api
from engine.model.model import Model
from engine.watches.plans import SourceKind, WatchPlan, save_plan
from engine.workspace.disk_budget import CLIPS, RECORDINGS
from engine.workspace.store import DATABASE, Store

# These three are in real seconds.
CATCH_UP_S = 10  # for the watches to deal with what they have been given
NOTICE_S = (
    0.4  # a breakage lasts at least so long on either side of a kill, since nothing is judged meanwhile
)
POLL_S = 0.1
LOG_LAG = timedelta(seconds=wholeness.READING_EVERY_S + 60)  # a log adds to its history only so often
DISK_BREAKAGES = (Breakage.DISK_WITH_RECORDINGS, Breakage.DISK_WITHOUT_RECORDINGS)


@dataclass(frozen=True)
class Outcome:
    score: Score
    flaws: list[str]  # of the workspace, after a restart or at the end
    kills: int
    kills_in_a_write: int  # those that left a transaction or a clip half written
    readings: int
    has_filled_the_disk: bool
    wall_s: float


def live_through(story: Story, model: Model, folder: Path) -> Outcome:
    """`model` is of the network, and `folder` an empty one."""
    with small_disk(folder / "disk") as disk:
        day = _Day(story, folder, disk)
        try:
            day.set_up(model)
            return day.run()
        finally:
            day.end_processes()


class _Day:
    def __init__(self, story: Story, folder: Path, disk: SmallDisk | None) -> None:
        self._story, self._disk, self._store = story, disk, Store(folder / "disk" / "workspace")
        self._began = began = datetime.now().replace(minute=0, second=0, microsecond=0) - timedelta(hours=25)
        self._logger = Logger(story, began, folder / "logger")
        (logs := folder / "logs").mkdir()
        self._logs = {
            NETWORK: Log(logs / "network.csv", network_rows(story, began)),
            ROUTER: Log(logs / "router.csv", router_rows(story, began)),
        }
        self._outages = [each for each in story.outages if disk or each.breakage not in DISK_BREAKAGES]
        self._agenda: list[tuple[int, int, Callable[[], None]]] = []
        self._order = count()  # of things that are due in the same second
        self._now_s, self._clock = 0, [(time.time(), 0)]  # when each second on the agenda was set out for
        self._process: WatchingProcess | None = None
        self._next_process = WatchingProcess(self._store.folder, began, story)
        self._armed: Kill | None = None  # it waits for a write
        self._outage: Outage | None = None
        self._downtimes = [
            (each.start_s, each.end_s) for each in story.outages if each.breakage is Breakage.CABLE
        ]
        self._stored: wholeness.Stored = set()
        self._flaws: dict[str, int] = {}  # each with the second at which it was first seen
        self._abandoned: set[Path] = set()  # half-written clips
        self._kills = self._kills_in_a_write = 0

    def set_up(self, model: Model) -> None:
        """Every watch has the default settings."""
        self._write_rows()
        workspace, new_asset = self._store.folder, partial(api.new_asset, workspace=self._store.folder)
        pump = api.save_asset(
            new_asset(PUMP, "bearing", **Pump(self._story, PUMP).context), workspace=workspace
        )
        save_plan(self._store, pump, WatchPlan(SourceKind.DEVICE, device="Interface", sample_rate_hz=RATE_HZ))
        lube_pump = new_asset(LOGGER, "bearing", **self._logger.pump.context)
        network = api.change_asset(new_asset(NETWORK, "network"), model=model, workspace=workspace)
        limits = {"cpu": (None, CPU_LIMIT, None)}
        router = api.change_asset(new_asset(ROUTER, "network"), limits=limits, workspace=workspace)
        api.set_watch(lube_pump, self._logger.folder, workspace=workspace)
        for asset in (network, router):
            api.set_watch(asset, self._logs[asset.name].path, workspace=workspace)

    def run(self) -> Outcome:
        started = time.monotonic()
        self._plan()
        self._start()
        while self._agenda:
            self._play_until(self._agenda[0][0])
            heapq.heappop(self._agenda)[-1]()
        self._wait_until_mended(lambda: self._unfinished(self._now - LOG_LAG) or self._active_alarms())
        assert self._process
        self._process.stop()
        self._note([*wholeness.damage(self._store, self._stored), *self._unfinished(self._now)])
        self._note(wholeness.bad_clips(self._store))
        alarms = [logged.alarm for logged in api.alarms(workspace=self._store.folder)]
        return Outcome(
            score(self._story, self._outages, alarms, self._began, self._story_time_s),
            [f"At {time_s} s: {flaw}" for flaw, time_s in self._flaws.items()],
            self._kills,
            self._kills_in_a_write,
            sum(row[0] == "reading" for row in wholeness.stored(self._store)),
            self._disk is not None,
            time.monotonic() - started,
        )

    def end_processes(self) -> None:
        for process in filter(None, [self._process, self._next_process]):
            process.kill()

    @property
    def _now(self) -> datetime:
        return self._began + timedelta(seconds=self._now_s)

    @property
    def _is_disk_full(self) -> bool:
        return self._outage is not None and self._outage.breakage is Breakage.DISK_WITHOUT_RECORDINGS

    def _story_time_s(self, at: datetime) -> float:
        return self._clock[bisect_right(self._clock, (at.timestamp(), 0)) - 1][1]

    def _at(self, time_s: int, action: Callable[[], None]) -> None:
        heapq.heappush(self._agenda, (time_s, next(self._order), action))

    def _plan(self) -> None:
        story = self._story
        for time_s in range(60, story.length_s + 1, 60):
            self._at(time_s, self._write_rows)
        for time_s in range(0, story.length_s, story.step_s):
            self._at(time_s, partial(self._logger.drop, time_s))
        for time_s, how in story.rotations:
            self._at(time_s, partial(self._rotate, how))
        for outage in self._outages:
            self._at(outage.start_s, partial(self._break, outage))
            self._at(outage.end_s, partial(self._mend, outage))
        for kill in story.kills:
            self._at(kill.at_s, partial(self._arm, kill))

    def _play_until(self, time_s: int) -> None:
        self._clock.append((time.time(), time_s))
        from_s, self._now_s, armed = self._now_s, time_s, self._armed
        if self._process and not self._process.play_until(time_s, self._is_writing if armed else None):
            assert armed
            self._kill(armed, from_s)

    def _write_rows(self) -> None:
        for log in self._logs.values():
            log.write_until(self._now)

    def _rotate(self, how: Rotation) -> None:
        for log in self._logs.values():
            log.rotate(how)

    def _break(self, outage: Outage) -> None:
        self._outage = outage
        if outage.breakage is Breakage.CABLE:
            time.sleep(NOTICE_S)  # with no signal to judge, the story would be past it in an instant
        elif outage.breakage is Breakage.FOLDER:
            self._logger.vanish()
        elif outage.breakage in DISK_BREAKAGES and self._disk:
            # Else the last breakage's alarm would rightly go on, as that of a loose cable does.
            self._wait_until_mended(partial(self._active_alarms, only_equipment=True))
            if outage.breakage is Breakage.DISK_WITHOUT_RECORDINGS:
                shutil.rmtree(self._store.folder / RECORDINGS, ignore_errors=True)
            self._disk.fill()

    def _mend(self, outage: Outage) -> None:
        time.sleep(NOTICE_S)
        if outage.breakage is Breakage.FOLDER:
            self._logger.come_back()
        elif outage.breakage in DISK_BREAKAGES and (disk := self._disk):
            if outage.breakage is Breakage.DISK_WITH_RECORDINGS:
                self._note(self._wait_until_mended(lambda: [] if disk.free_bytes else ["No room was made."]))
            disk.free()
        self._outage = None

    def _is_writing(self) -> bool:
        folder = self._store.folder
        return (folder / f"{DATABASE}-journal").exists() or bool(self._half_written_clips() - self._abandoned)

    def _half_written_clips(self) -> set[Path]:
        return set((self._store.folder / CLIPS).glob(".*.part*"))

    def _arm(self, kill: Kill) -> None:
        """The operator first acknowledges what there is."""
        if self._process is None:
            self._at(self._now_s + 60, partial(self._arm, kill))
            return
        if not self._is_disk_full:
            api.acknowledge(api.alarms(workspace=self._store.folder), workspace=self._store.folder)
        if self._outage:
            time.sleep(NOTICE_S)
        self._stored |= wholeness.stored(self._store)
        self._armed = kill
        self._at(
            self._now_s + kill.waits_for_a_write * self._story.step_s, partial(self._kill_if_armed, kill)
        )

    def _kill_if_armed(self, kill: Kill) -> None:
        if self._armed is kill:
            self._kill(kill, self._now_s)

    def _kill(self, kill: Kill, from_s: int) -> None:
        """On a full disk, the readings since it filled are in memory only, and die with the process."""
        assert self._process
        self._process.kill()
        self._process = self._armed = None
        self._kills += 1
        self._kills_in_a_write += self._is_writing()
        self._abandoned = self._half_written_clips()
        down_from_s = self._outage.start_s if self._outage and self._is_disk_full else from_s
        self._downtimes.append((down_from_s, self._now_s + kill.dead_s))
        self._at(self._now_s + kill.dead_s, self._restart)

    def _start(self) -> None:
        self._process = self._next_process
        self._next_process = WatchingProcess(self._store.folder, self._began, self._story)
        self._process.start(self._now_s)

    def _restart(self) -> None:
        self._start()
        self._at(self._now_s + wholeness.READING_LATE_S, self._check_clips)
        self._note(wholeness.damage(self._store, self._stored))
        if not self._is_disk_full:
            self._note(self._wait_until_mended(lambda: self._unfinished(self._now - LOG_LAG)))

    def _unfinished(self, rows_until: datetime) -> list[str]:
        store = self._store
        flaws = wholeness.miscounted_files(store, self._logger.dropped)
        for asset, log in self._logs.items():
            flaws += wholeness.miscounted_rows(store, asset, log.written, rows_until)
        flaws += wholeness.gaps(store, self._began, self._now_s, self._downtimes)
        return flaws

    def _check_clips(self) -> None:
        if self._process and not self._is_disk_full:
            self._note(self._wait_until_mended(partial(wholeness.bad_clips, self._store)))

    def _active_alarms(self, *, only_equipment: bool = False) -> list[str]:
        active = [each.alarm for each in api.alarms(standing="active", workspace=self._store.folder)]
        return [alarm.text for alarm in active if not (only_equipment and alarm.asset_key)]

    def _wait_until_mended(self, flaws_now: Callable[[], list[str]]) -> list[str]:
        """Returns the flaws that are left when the time is up. Those that are known already are not waited for."""
        deadline = time.monotonic() + CATCH_UP_S
        while (
            flaws := [each for each in flaws_now() if each not in self._flaws]
        ) and time.monotonic() < deadline:
            time.sleep(POLL_S)
        return flaws

    def _note(self, flaws: list[str]) -> None:
        for flaw in flaws:
            self._flaws.setdefault(flaw, self._now_s)
