"""How long the alarm log takes to read, search and export. Run `python -m benchmarks.alarm_log [UNACKNOWLEDGED]`."""

import sys
from dataclasses import replace
from datetime import datetime, timedelta
from pathlib import Path
from tempfile import TemporaryDirectory
from timeit import repeat

from engine import api
from engine.condition.alarm import Alarm, Trouble
from engine.messages import Message
from engine.workspace import disk_budget
from engine.workspace.alarms import actions, log, search
from engine.workspace.alarms.board import AlarmBoard
from engine.workspace.alarms.logged import LoggedAlarm
from engine.workspace.store import Store

ALARMS = 100_000
ASSETS = 40
LISTED = 1000  # as in the window's log


def fill(store: Store, unacknowledged: int) -> None:
    first = datetime.now().astimezone() - timedelta(minutes=ALARMS)
    text = Message("{verdict} on channel {channel}", verdict="outer race", channel=2)
    pattern = Alarm(
        text, "pump.wav", "none", points=("drive end",), troubles=(Trouble("2", "outer", "model"),)
    )
    alarms = []
    for index in range(ALARMS):
        time, asset = first + timedelta(minutes=index), f"pump {index % ASSETS}"
        clip = store.folder / "clips" / f"{index}.wav"
        alarms.append(
            replace(pattern, key=str(index), time=time, cleared=time, asset=asset, asset_key=asset, clip=clip)
        )
    log.save(store, alarms)
    seen = [LoggedAlarm(alarm, None, is_active=False) for alarm in alarms[: ALARMS - unacknowledged]]
    actions.save_actions(store, actions.acknowledging(seen, "Li", "checked"))


def main(store: Store, unacknowledged: int) -> None:
    fill(store, unacknowledged)
    board = AlarmBoard()
    board.land(board.next_visit(store).make())

    def news() -> None:
        board.add([Alarm("new", "-", "none", asset_key="")])
        board.land(board.next_visit(store).make())

    steps = {
        "look for news, with none": lambda: board.next_visit(store).make(),
        "save an alarm and read the news": news,
        "merge the lists, on the window's thread": lambda: board.act([]),
        "list": lambda: search.find(store, search.AlarmFilter(), LISTED),
        "filter by asset": lambda: search.find(store, search.AlarmFilter(asset="pump 7"), LISTED),
        "filter by two words": lambda: search.find(store, search.AlarmFilter(text="outer checked"), LISTED),
        "keep to the disk budget": lambda: disk_budget.enforce(store),
    }
    for name, step in steps.items():
        print(f"{name}: {1000 * sorted(repeat(step, number=1, repeat=3))[1]:.1f} ms")
    (export_s,) = repeat(
        lambda: api.export_alarms(store.folder / "all.csv", workspace=store), number=1, repeat=1
    )
    print(f"export all as CSV: {export_s:.1f} s")


if __name__ == "__main__":
    with TemporaryDirectory() as folder:
        main(Store(Path(folder)), int(sys.argv[1]) if sys.argv[1:] else 100)
