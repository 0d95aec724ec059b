"""A network's logs and a flight deck's daily indicators, each with the table that its model learns from."""

from datetime import datetime, timedelta
from functools import partial

import numpy as np
import polars as pl

from engine.data.writing import write_csv
from engine.messages import Message
from engine.pipelines.tables.choices import TableChoices
from engine.ship.story import SimulatedFile, Story, Training, dated_name
from engine.tasks.network.simulator import LogSimulator
from engine.tasks.sortie.simulator import DaySimulator
from engine.workspace.assets.asset import Point

SEED = 0

LOGGED_HOURS = 12
LEARNT_HOURS = 24  # so that the model has seen the whole swing of a day's load
FAILING_DEVICE = "switch-3"
FAULT = "line"
FAULT_BEGAN_MINUTES_AGO = 100
QUICK_NETWORK_MODEL = {"trees": 40, "steps": 400}

FLYING_DAYS = 21
LEARNT_DAYS = 240
GALE_DAYS = 3
SORTIE_FLOORS = (45.0, 35.0, 15.0)  # sorties a day, for watch, alert and danger
QUICK_SORTIE_MODEL = {"trees": 40, "steps": 200, "tuning_steps": 15}


def network(now: datetime) -> Story:
    """Four switches, with a log for each hour. The line of one has been failing for the last two."""
    key, start = "network", now - timedelta(hours=LEARNT_HOURS + LOGGED_HOURS)
    learnt = LogSimulator(None, SEED, np.datetime64(start, "ms")).read(60 * LEARNT_HOURS)

    def log_in(state: str) -> pl.DataFrame:
        first_minute = np.datetime64(now - timedelta(hours=LOGGED_HOURS), "ms")
        return LogSimulator(state, SEED + 1, first_minute).read(60 * LOGGED_HOURS).drop("fault")

    has_begun = pl.col("time") >= now - timedelta(minutes=FAULT_BEGAN_MINUTES_AGO)
    is_failing = (pl.col("device") == FAILING_DEVICE) & has_begun
    log = pl.concat([log_in("normal").filter(~is_failing), log_in(FAULT).filter(is_failing)])
    hours = log.sort("time", "device").iter_slices(log.height // LOGGED_HOURS)
    files = tuple(_table(dated_name(key, hour["time"][0], ".csv"), hour) for hour in hours)
    training = Training((_table("train.csv", learnt),), QUICK_NETWORK_MODEL)
    devices = log["device"].unique().sort()
    points = tuple(Point(device, device, context=TableChoices()) for device in devices)
    name, place = Message("Ship's network"), Message("Radio room")
    return Story(key, name, "network", place, files, points, training=training)


def flight_deck(now: datetime) -> Story:
    """A table for each day. In the last few, a gale has blown, and the predicted rate has fallen."""
    key, first_day = "flight-deck", now - timedelta(days=LEARNT_DAYS + FLYING_DAYS - 1)
    simulator = DaySimulator(None, SEED, np.datetime64(first_day))
    learnt, usual = simulator.read(LEARNT_DAYS), simulator.read(FLYING_DAYS - GALE_DAYS)
    simulator.state = "weather"
    days = pl.concat([usual, simulator.read(GALE_DAYS)]).drop("sorties")
    files = tuple(_table(f"{key}_{day['date'][0]}.csv", day) for day in days.iter_slices(1))
    return Story(
        key,
        Message("Flight operations"),
        "sortie",
        Message("Flight deck"),
        files,
        points=(Point(Message("Sortie rate"), context=TableChoices(), limits={"prediction": SORTIE_FLOORS}),),
        training=Training((_table("train.csv", learnt),), QUICK_SORTIE_MODEL),
    )


def _table(name: str, rows: pl.DataFrame) -> SimulatedFile:
    return SimulatedFile(name, partial(write_csv, rows))
