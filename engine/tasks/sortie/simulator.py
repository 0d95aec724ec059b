"""A flying day as a queue: aircraft wait for a deck crew, then a catapult, fly, and come back.

Every figure is invented.
"""

from dataclasses import dataclass
from pathlib import Path

import numpy as np
import polars as pl

from engine.core.settings import Settings
from engine.data.writing import write_csv
from engine.progress import Progress
from engine.simulation.destination import TABLES, simulating_into
from engine.simulation.generator import TableGenerator

START = np.datetime64("2025-01-01", "D")
DEFAULT_DAYS = 365
FEWEST_TEST_DAYS = 40
MOST_DATES = 60_000  # in one read; more rows share them, so that the years keep four digits
OWN_SCATTER = 0.4  # of an indicator, beside the unit scatter that it shares with its group
VERY_BAD_DAY = -2.3  # in standard deviations: one day in a hundred

MOST_SORTIES = 220  # more than any day allows
MOST_OF_A_RESOURCE = 40  # more than there ever are aircraft, crews or catapults
FLIGHT_MIN = 95
RESERVE_PILOTS = 10  # who are ready, but do not fly
CALM_WAVE_M = 2.2  # each metre above this is one unit of roughness
CLEAR_VISIBILITY_KM = 8
HAZE_KM_A_UNIT = 5  # each so many kilometres less than that are another
DECK_SHARE_LOST_A_UNIT = 0.22  # of its open hours, for each unit of roughness
LEAST_DECK_SHARE = 0.1
UNTRAINED_SLOWNESS = 1.5  # the factor on the servicing time at a training score of zero
SCORE_A_SLOWNESS = 160  # so many points would take 1 off that factor
SERVICE_SHAPE = 8  # of the gamma distribution of servicing times
USUAL_SPARES_PERCENT = 80  # with fewer, repairs take longer


@dataclass(frozen=True)
class Indicator:
    typical: float
    good_day_change: float  # when its group is one standard deviation better off
    least: float
    most: float
    decimals: int


GROUPS = {
    "crew": {
        "pilots_ready": Indicator(38, 5, 10, 60, 0),
        "deck_crews": Indicator(7, 1.2, 2, 12, 0),
        "maintainers": Indicator(120, 15, 40, 200, 0),
        "crew_rest_h": Indicator(7, 0.8, 3, 10, 1),
        "crew_experience_y": Indicator(6, 1, 1, 12, 1),
        "sick_percent": Indicator(6, -1.8, 0, 20, 1),
        "briefing_min": Indicator(25, -4, 8, 50, 0),
        "training_score": Indicator(78, 7, 40, 100, 0),
    },
    "equipment": {
        "aircraft_ready": Indicator(26, 3.5, 8, 36, 0),
        "spares_percent": Indicator(80, 7, 30, 100, 0),
        "repair_min": Indicator(110, -20, 30, 240, 0),
        "failure_percent": Indicator(12, -3, 1, 35, 1),
        "refuel_min": Indicator(22, -3, 8, 45, 1),
        "rearm_min": Indicator(20, -3, 6, 45, 1),
        "tractors": Indicator(12, 2, 3, 20, 0),
        "open_defects": Indicator(30, -8, 0, 80, 0),
    },
    "deck": {
        "catapults": Indicator(3, 0.6, 1, 4, 0),
        "launch_min": Indicator(6, -0.9, 2, 12, 1),
        "recovery_min": Indicator(8, -1.3, 3, 15, 1),
        "elevators": Indicator(3, 0.6, 1, 4, 0),
        "parking_spots": Indicator(30, 3, 15, 45, 0),
        "respot_min": Indicator(14, -3, 3, 30, 1),
        "deck_open_h": Indicator(15, 1.2, 8, 20, 1),
    },
    "weather": {
        "wind_kn": Indicator(18, -5, 0, 50, 0),
        "gust_kn": Indicator(26, -7, 0, 70, 0),
        "wave_height_m": Indicator(2, -0.6, 0, 7, 1),
        "visibility_km": Indicator(12, 3.5, 0.3, 30, 1),
        "ceiling_m": Indicator(1200, 350, 60, 3000, 0),
        "deck_pitch_deg": Indicator(1.6, -0.45, 0, 6, 1),
        "rain_mm": Indicator(4, -2, 0, 30, 1),
    },
}


class DaySimulator(TableGenerator):
    """An endless run of days. A `state` other than normal names a group that is having a very bad time."""

    states = ("normal", *GROUPS)

    def __init__(self, state: str | None, seed: int, start: np.datetime64 = START) -> None:
        super().__init__(state, seed)
        self._next_date = start.astype("datetime64[D]")

    def read(self, days: int) -> pl.DataFrame:
        """A row for each of the next so many days."""
        columns = self._indicators(days)
        dates = self._next_date + np.arange(days) * min(days, MOST_DATES) // days
        self._next_date = self._next_date + days
        return pl.DataFrame({"date": dates, **columns, "sorties": self.sorties_flown(columns, days)})

    def _indicators(self, days: int) -> dict[str, np.ndarray]:
        columns = {}
        for group, indicators in GROUPS.items():
            shared = np.full(days, VERY_BAD_DAY) if group == self.state else self.rng.standard_normal(days)
            for name, indicator in indicators.items():
                fortune = shared + OWN_SCATTER * self.rng.standard_normal(days)
                values = indicator.typical + indicator.good_day_change * fortune
                columns[name] = values.clip(indicator.least, indicator.most).round(indicator.decimals)
        return columns

    def sorties_flown(self, day: dict[str, np.ndarray], days: int) -> np.ndarray:
        """All days at once, one sortie after another. Each takes the aircraft, crew and catapult first free."""
        aircraft = _free_at_opening(np.minimum(day["aircraft_ready"], day["pilots_ready"] - RESERVE_PILOTS))
        crews, catapults = _free_at_opening(day["deck_crews"]), _free_at_opening(day["catapults"])
        haze = np.maximum(CLEAR_VISIBILITY_KM - day["visibility_km"], 0) / HAZE_KM_A_UNIT
        roughness = np.maximum(day["wave_height_m"] - CALM_WAVE_M, 0) + haze
        deck_share = np.clip(1 - DECK_SHARE_LOST_A_UNIT * roughness, LEAST_DECK_SHARE, 1)
        closing_min = 60 * day["deck_open_h"] * deck_share
        slowness = UNTRAINED_SLOWNESS - day["training_score"] / SCORE_A_SLOWNESS
        mean_service_min = (day["refuel_min"] + day["rearm_min"] + day["respot_min"] / 2) * slowness
        launch_min = day["launch_min"] * (1 + roughness)
        repair_min = day["repair_min"] * USUAL_SPARES_PERCENT / day["spares_percent"]

        flown, every_day = np.zeros(days, int), np.arange(days)
        for _ in range(MOST_SORTIES):
            plane, crew, catapult = ((every_day, free.argmin(1)) for free in (aircraft, crews, catapults))
            service_min = mean_service_min * self.rng.gamma(SERVICE_SHAPE, 1 / SERVICE_SHAPE, days)
            serviced = np.maximum(aircraft[plane], crews[crew]) + service_min
            launched = np.maximum(serviced + day["briefing_min"], catapults[catapult]) + launch_min
            is_broken = self.rng.random(days) < day["failure_percent"] / 100
            crews[crew], catapults[catapult] = serviced, launched
            aircraft[plane] = launched + FLIGHT_MIN + day["recovery_min"] + is_broken * repair_min
            flown += launched < closing_min
        return flown


def _free_at_opening(counts: np.ndarray) -> np.ndarray:
    """(days, `MOST_OF_A_RESOURCE`): the minute when each is next free, which is never for those that a day lacks."""
    return np.where(np.arange(MOST_OF_A_RESOURCE) < np.maximum(counts, 1)[:, None], 0.0, np.inf)


def simulate(folder: Path, seed: int, size: int | None, settings: Settings, progress: Progress) -> None:
    """Write `size` days to train on into `folder`, and a third as many that follow them to test."""
    size = size or DEFAULT_DAYS
    with simulating_into(folder, TABLES) as scratch:
        days = DaySimulator(None, seed).read(size + max(FEWEST_TEST_DAYS, size // 3))
        progress.update(0.8)
        write_csv(days.head(size), scratch / "train.csv")
        write_csv(days.slice(size), scratch / "test.csv")
