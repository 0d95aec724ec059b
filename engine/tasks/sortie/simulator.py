"""A flying day as a queue: aircraft wait for a deck crew, then a catapult, fly, and come back. Every figure
is invented.
"""

from pathlib import Path

import numpy as np
import polars as pl

from engine.core.settings import Settings
from engine.data.writing import write_csv
from engine.progress import Progress
from engine.simulation.destination import TABLES, simulating_into
from engine.simulation.generator import TableGenerator

START = np.datetime64("2025-01-01", "D")
OWN_SCATTER = 0.4  # of an indicator, beside what it shares with its group
# Each indicator's usual value, its change on a good day for its group, its limits and its decimals.
GROUPS: dict[str, dict[str, tuple[float, float, float, float, int]]] = {
    "crew": {
        "pilots_ready": (38, 5, 10, 60, 0),
        "deck_crews": (7, 1.2, 2, 12, 0),
        "maintainers": (120, 15, 40, 200, 0),
        "crew_rest_h": (7, 0.8, 3, 10, 1),
        "crew_experience_y": (6, 1, 1, 12, 1),
        "sick_percent": (6, -1.8, 0, 20, 1),
        "briefing_min": (25, -4, 8, 50, 0),
        "training_score": (78, 7, 40, 100, 0),
    },
    "equipment": {
        "aircraft_ready": (26, 3.5, 8, 36, 0),
        "spares_percent": (80, 7, 30, 100, 0),
        "repair_min": (110, -20, 30, 240, 0),
        "failure_percent": (12, -3, 1, 35, 1),
        "refuel_min": (22, -3, 8, 45, 1),
        "rearm_min": (20, -3, 6, 45, 1),
        "tractors": (12, 2, 3, 20, 0),
        "open_defects": (30, -8, 0, 80, 0),
    },
    "deck": {
        "catapults": (3, 0.6, 1, 4, 0),
        "launch_min": (6, -0.9, 2, 12, 1),
        "recovery_min": (8, -1.3, 3, 15, 1),
        "elevators": (3, 0.6, 1, 4, 0),
        "parking_spots": (30, 3, 15, 45, 0),
        "respot_min": (14, -3, 3, 30, 1),
        "deck_open_h": (15, 1.2, 8, 20, 1),
    },
    "weather": {
        "wind_kn": (18, -5, 0, 50, 0),
        "gust_kn": (26, -7, 0, 70, 0),
        "wave_height_m": (2, -0.6, 0, 7, 1),
        "visibility_km": (12, 3.5, 0.3, 30, 1),
        "ceiling_m": (1200, 350, 60, 3000, 0),
        "deck_pitch_deg": (1.6, -0.45, 0, 6, 1),
        "rain_mm": (4, -2, 0, 30, 1),
    },
}
FLIGHT_MIN, MOST_SORTIES = 95, 220


class DaySimulator(TableGenerator):
    """An endless run of days. A `state` other than normal names a group that is having a very bad time."""

    states = ("normal", *GROUPS)

    def __init__(self, state: str | None, seed: int, start: np.datetime64 = START) -> None:
        super().__init__(state, seed)
        self._day = start.astype("datetime64[D]")

    def read(self, days: int) -> pl.DataFrame:
        day = {}
        for group, indicators in GROUPS.items():
            shared = self.rng.standard_normal(days) if group != self.state else np.full(days, -2.3)
            for name, (usual, change, least, most, decimals) in indicators.items():
                day[name] = (
                    (usual + change * (shared + OWN_SCATTER * self.rng.standard_normal(days)))
                    .clip(least, most)
                    .round(decimals)
                )
        dates, self._day = self._day + np.arange(days) * min(days, 60_000) // days, self._day + days
        return pl.DataFrame({"date": dates, **day, "sorties": self._flown(day)})

    def _flown(self, day: dict[str, np.ndarray]) -> np.ndarray:
        """All days at once, one sortie after another. Each resource holds the minute when it is next free."""
        days = np.arange(len(day["wind_kn"]))
        counts = (
            np.minimum(day["aircraft_ready"], day["pilots_ready"] - 10),
            day["deck_crews"],
            day["catapults"],
        )
        aircraft, crews, catapults = (
            np.where(np.arange(40) < np.maximum(count, 1)[:, None], 0.0, np.inf) for count in counts
        )
        rough = np.maximum(day["wave_height_m"] - 2.2, 0) + np.maximum(8 - day["visibility_km"], 0) / 5
        closing = 60 * day["deck_open_h"] * np.clip(1 - 0.22 * rough, 0.1, 1)
        service = (day["refuel_min"] + day["rearm_min"] + day["respot_min"] / 2) * (
            1.5 - day["training_score"] / 160
        )
        flown = np.zeros(len(days), int)
        for _ in range(MOST_SORTIES):
            plane, crew, catapult = ((days, free.argmin(1)) for free in (aircraft, crews, catapults))
            crews[crew] = np.maximum(aircraft[plane], crews[crew]) + service * self.rng.gamma(
                8, 1 / 8, len(days)
            )
            launched = np.maximum(crews[crew] + day["briefing_min"], catapults[catapult]) + day[
                "launch_min"
            ] * (1 + rough)
            broken = self.rng.random(len(days)) < day["failure_percent"] / 100
            catapults[catapult] = launched
            aircraft[plane] = (
                launched
                + FLIGHT_MIN
                + day["recovery_min"]
                + broken * day["repair_min"] * 80 / day["spares_percent"]
            )
            flown += launched < closing
        return flown


def simulate(folder: Path, seed: int, size: int | None, settings: Settings, progress: Progress) -> None:
    """`size` days (default 365) to train on, and a third as many that follow them to test."""
    size = size or 365
    with simulating_into(folder, TABLES) as scratch:
        days = DaySimulator(None, seed).read(size + max(40, size // 3))
        progress.update(0.8)
        write_csv(days.head(size), scratch / "train.csv")
        write_csv(days.slice(size), scratch / "test.csv")
