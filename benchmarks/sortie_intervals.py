"""How often `auto`'s 90% interval holds where that is hard, and whether its answers stay sane."""

import tempfile
from collections.abc import Iterator, Sequence
from itertools import product
from pathlib import Path
from typing import Any

import numpy as np
import polars as pl

from benchmarks.reporting import print_table, real_data
from benchmarks.sortie import TABLES
from engine import api
from engine.model.model import Model
from engine.pipelines.tables.encoder import encoder_of
from engine.progress import Progress
from engine.tasks.sortie.planning.day import Day
from engine.tasks.sortie.planning.search import Goal, Lever, find_plan
from engine.tasks.sortie.simulator import GROUPS, DaySimulator

FEWEST_DAYS = 15  # of a group that is scored
WEATHER = {
    "dry": pl.col("precip_total") == 0,
    "wet": pl.col("precip_total") > 0,
    "freezing": pl.col("freezing_hours") > 0,
    "freezing precipitation": pl.col("freezing_precip") > 0,
    "poor visibility": pl.col("lowvis_hours") > 0,
    "windy": pl.col("windy_hours") > 0,
}
WILD_SHARE, WILD_RANGES = 0.03, 30
SEEDS = range(10, 20)
TEST_DAYS = 400
LEVERS = {
    "four": ("deck_crews", "aircraft_ready", "catapults", "deck_open_h"),
    "all but the weather": tuple(name for group in ("crew", "equipment", "deck") for name in GROUPS[group]),
}
FLOWN_TIMES = 20  # each plan


class Trial:
    """Trains and predicts by way of files, as a user would."""

    def __init__(self, scratch: Path) -> None:
        self._scratch, self._files = scratch, 0

    def file(self, table: pl.DataFrame) -> Path:
        self._files += 1
        table.write_csv(path := self._scratch / f"{self._files}.csv")
        return path

    def train(self, table: pl.DataFrame, **choices: Any) -> Model:
        return api.train("sortie", self.file(table), validate=False, **choices)

    def scored(self, model: Model, table: pl.DataFrame) -> pl.DataFrame:
        """The rows that have a truth, with the columns `holds`, `width` and `error`."""
        answers, truth = api.predict(model, self.file(table)).table(), table[model.target]
        return table.with_columns(
            holds=(answers["lower"] <= truth) & (truth <= answers["upper"]),
            width=answers["upper"] - answers["lower"],
            error=answers["prediction"] - truth,
        ).drop_nulls(model.target)


def read(table: str, part: str) -> pl.DataFrame:
    return pl.read_csv(real_data("sortie") / table / f"{part}.csv", infer_schema_length=None)


def cells(scored: pl.DataFrame) -> list[str]:
    holds, width, error = (scored[name].to_numpy() for name in ("holds", "width", "error"))
    return [
        f"{len(holds):,}",
        f"{holds.mean():.0%}",
        f"{width.mean():.3g}",
        f"{np.sqrt(np.mean(error**2)):.3g}",
    ]


def airport_groups(scored: pl.DataFrame) -> dict[str, pl.DataFrame]:
    """By weather, by airport, and by both."""
    airports = {airport: pl.col("airport") == airport for airport in sorted(scored["airport"].unique())}
    both = {
        f"{name}, {airport}": when & at for name, when in WEATHER.items() for airport, at in airports.items()
    }
    groups = {name: scored.filter(chosen) for name, chosen in (WEATHER | airports | both).items()}
    return {name: days for name, days in groups.items() if days.height >= FEWEST_DAYS}


def with_wild_inputs(model: Model, table: pl.DataFrame, rng: np.random.Generator) -> pl.DataFrame:
    encoder = encoder_of(model)
    usual, is_wild = encoder.reference_range, rng.random(table.height) < WILD_SHARE
    columns = rng.integers(len(encoder.numbers), size=table.height)
    return table.with_columns(
        pl.when(pl.Series(is_wild & (columns == index)))
        .then(high + WILD_RANGES * (high - low))
        .otherwise(name)
        .alias(name)
        for index, (name, low, high) in enumerate(zip(encoder.numbers, usual.low, usual.high, strict=True))
    )


def real_tables(trial: Trial) -> Iterator[list[str]]:
    for name, choices in TABLES.items():
        model, test = trial.train(read(name, "train"), **choices), read(name, "test")
        scored = trial.scored(model, test)
        yield [name, *cells(scored)]
        if "airport" in test.columns:
            yield from ([f"… {group}", *cells(days)] for group, days in airport_groups(scored).items())
        wild = trial.scored(model, with_wild_inputs(model, test, np.random.default_rng(0)))
        yield [f"… with wild inputs; a constant's RMSE is {test[model.target].std():.3g}", *cells(wild)]


def with_idle_columns(days: pl.DataFrame, columns: int, seed: int) -> pl.DataFrame:
    noise = np.random.default_rng(seed).standard_normal((days.height, columns - days.width + 2))
    return days.hstack(pl.DataFrame(noise))


def simulated(trial: Trial) -> Iterator[list[str]]:
    """Each row pools ten tables. Its last cell is the coverage of the worst."""
    scores: dict[str, list[pl.DataFrame]] = {}
    for seed in SEEDS:
        days = DaySimulator(None, seed).read(365 + TEST_DAYS)
        wide, model, test = (
            with_idle_columns(days, 200, seed),
            trial.train(days.head(365)),
            days.tail(TEST_DAYS),
        )
        cases = {
            "365 days": (model, test),
            "30 days": (trial.train(days.head(30)), test),
            "200 columns": (trial.train(wide.head(365)), wide.tail(TEST_DAYS)),
            **{f"{group} unknown": (model, test.drop(names)) for group, names in GROUPS.items()},
            "only the weather known": (model, test.select(*GROUPS["weather"], "sorties")),
        }
        for title, case in cases.items():
            scores.setdefault(title, []).append(trial.scored(*case).select("holds", "width", "error"))
    for title, tables in scores.items():
        yield [
            title,
            *cells(pl.concat(tables)),
            f"{min(each['holds'].to_numpy().mean() for each in tables):.0%}",
        ]


def plan_outcomes(
    trial: Trial, seed: int, levers: Sequence[str], chance: float, days: int
) -> list[tuple[float, float]]:
    """Plans for a tenth more than each day's prediction. Of those that reach it: the stated chance, and the true."""
    simulator = DaySimulator(None, seed)
    model, outcomes = trial.train(simulator.read(365)), []
    pulled = [Lever.of(Day.typical(model), name) for name in levers]
    for values in simulator.read(days).iter_rows(named=True):
        day = Day.of(model, values)
        plan = find_plan(day, Goal(np.ceil(1.1 * day.estimate.prediction[0]), chance), pulled, Progress())
        if plan.reaches:
            planned = {name: np.full(FLOWN_TIMES, value) for name, value in plan.day.values.items()}
            outcomes.append(
                (plan.chance, float(np.mean(simulator.sorties_flown(planned, FLOWN_TIMES) >= plan.goal.rate)))
            )
    return outcomes


def plans(trial: Trial) -> Iterator[list[str]]:
    for (title, levers), chance in product(LEVERS.items(), (0.5, 0.8, 0.95)):
        outcomes = np.vstack([plan_outcomes(trial, seed, levers, chance, 30) for seed in SEEDS[:5]])
        yield [title, f"{chance:.0%}", str(len(outcomes)), *(f"{each:.0%}" for each in outcomes.mean(0))]


if __name__ == "__main__":
    titles = ["Rows", "Within the interval", "Mean width", "RMSE"]
    with tempfile.TemporaryDirectory() as folder:
        print_table("Real tables", ["Table", *titles], real_tables(Trial(Path(folder))))
        print_table("Simulated days", ["Case", *titles, "Worst table"], simulated(Trial(Path(folder))))
        titles = ["Levers", "Chance asked for", "Plans", "Stated chance", "Reached"]
        print_table("Plans, flown by the simulator", titles, plans(Trial(Path(folder))))
