"""The sortie methods on the real tables and on the simulated days."""

import tempfile
from pathlib import Path
from typing import Any

from benchmarks.reporting import print_table, real_data
from engine import api
from engine.tasks.registry import get_task

TABLES: dict[str, dict[str, Any]] = {
    "nyc_airport_daily": {"target": "departures_flown", "ignore": "departures_on_time", "group": "date"},
    "cpu_act": {"target": "usr"},
    "naval_propulsion": {"target": "compressor_decay", "ignore": "turbine_decay"},
}


def cell(method: str, folder: Path, choices: dict[str, Any]) -> str:
    model = api.train("sortie", folder / "train.csv", method, validate=False, **choices)
    errors = api.evaluate(model, folder / "test.csv").errors
    assert errors
    return f"{errors.figures()['rmse']:.3g} ({100 * errors.figures()['coverage']:.0f}%)"


def main() -> None:
    with tempfile.TemporaryDirectory() as simulated:
        api.simulate("sortie", simulated)
        tables = [
            *((real_data("sortie") / name, choices) for name, choices in TABLES.items()),
            (Path(simulated), {}),
        ]
        rows = (
            [f"`{method.name}`", *(cell(method.name, *table) for table in tables)]
            for method in get_task("sortie").methods
        )
        print_table("RMSE on test.csv (within the 90% interval)", ("Method", *TABLES, "simulated days"), rows)


if __name__ == "__main__":
    main()
