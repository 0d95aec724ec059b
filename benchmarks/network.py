"""The network methods on the real logs: with all labels, with ten a class, and with a fault left out."""

from collections.abc import Callable, Iterator
from dataclasses import replace
from functools import partial
from typing import Any

import numpy as np
import pandas as pd
from sklearn.ensemble import HistGradientBoostingClassifier
from sklearn.metrics import f1_score

from benchmarks.reporting import print_table, real_data
from engine import api
from engine.condition.incidents import incident_measures
from engine.pipelines.tables.schema import plan_schema
from engine.pipelines.tables.source import TableSource
from engine.tasks.registry import get_task

LOGS: dict[str, dict[str, Any]] = {
    "kddi_ipcore": {"target": "fault", "group": "event_id"},
    "kddi_5gc": {"target": "fault", "group": "event_id"},
    "telstra": {"target": "fault_severity", "ignore": "id"},
}
METHODS: dict[str, tuple[str, dict[str, Any]]] = {
    "`auto`": ("auto", {}),
    "`ssrae`": ("ssrae", {}),
    "`stacked-ae`": ("stacked-ae", {}),
    "no pretraining": ("stacked-ae", {"pretraining_steps": 0}),
}
DRAWS, FEW = 5, 10


def training(log: str) -> tuple[TableSource, np.ndarray]:
    (source,) = api.examples("network", real_data("network") / log / "train.csv", **LOGS[log])
    return source, source.row_labels(source.open(), LOGS[log]["target"]).to_numpy()


def relabelled(source: TableSource, rows: np.ndarray, label: str | None) -> TableSource:
    return replace(source, labels=tuple((row, label) for row in np.flatnonzero(rows).tolist()))


def macro_f1(log: str, source: TableSource, method: str, settings: dict[str, Any]) -> float:
    model = api.train("network", [source], method, settings, validate=False)
    return 100 * api.evaluate(model, source.path.with_name("test.csv")).levels[0].macro_f1


def with_few_labels(log: str, draw: int) -> TableSource:
    """The other rows stay in the log, unlabelled."""
    (source, labels), rng = training(log), np.random.default_rng(draw)
    kept = np.concatenate(
        [rng.choice(np.flatnonzero(labels == label), FEW, replace=False) for label in np.unique(labels)]
    )
    return relabelled(source, ~np.isin(np.arange(len(labels)), kept), None)


def accuracy() -> Iterator[list[str]]:
    scorers: dict[str, Callable[[str, TableSource], float]] = {
        title: partial(macro_f1, method=name, settings=values) for title, (name, values) in METHODS.items()
    }
    for title, score in (*scorers.items(), ("default boosting", boosting_f1)):
        scores = [
            (
                score(log, training(log)[0]),
                np.mean([score(log, with_few_labels(log, draw)) for draw in range(DRAWS)]),
            )
            for log in LOGS
        ]
        yield [title, *(f"{everything:.1f} / {few:.1f}" for everything, few in scores)]


def boosting_f1(log: str, source: TableSource) -> float:
    """Of scikit-learn's default boosting, on the columns that `auto` is given, and with text as categories."""
    target, test = LOGS[log]["target"], pd.read_csv(source.path.with_name("test.csv"))
    train, labels = pd.read_csv(source.path), pd.Series(source.row_labels(source.open(), target).to_list())
    schema = plan_schema(get_task("network"), source, source.open())
    train, unseen = (each[[*schema.numbers, *schema.categories]].copy() for each in (train, test))
    for name in schema.categories:
        commonest = train[name].value_counts().index[:255]
        for each in (train, unseen):
            each[name] = each[name].astype("category").cat.set_categories(commonest)
    model = HistGradientBoostingClassifier().fit(train[labels.notna()], labels.dropna())
    return 100 * f1_score(test[target].astype(str), model.predict(unseen), average="macro")


def faults_left_out(log: str) -> Iterator[list[object]]:
    source, labels = training(log)
    test = source.path.with_name("test.csv")

    def measures(taught: TableSource, fault: str) -> dict[str, float]:
        (outcome,) = api.predict(api.train("network", [taught], validate=False), test).diagnoses
        own = outcome.table.text("fault").to_numpy()
        truth = np.select([own == "normal", own == fault], [0, 1], -1)
        rule = outcome.event_rule
        return incident_measures(rule, truth, outcome.answers, outcome.model.healthy, outcome.rows.timeline)

    for fault in sorted(set(labels) - {"normal"}):
        taught = measures(source, fault)
        untaught = measures(relabelled(source, labels == fault, "unknown"), fault)
        yield [
            log,
            fault,
            *(f"{own['Incidents caught %']:.0f}" for own in (taught, untaught)),
            f"{untaught['Normal rows flagged %']:.1f}",
        ]


def main() -> None:
    print_table("Macro-F1 in %, all labels / ten a class", ("Method", *LOGS), accuracy())
    columns = (
        "Log",
        "Fault",
        "Incidents caught when taught, %",
        "When left out, %",
        "Normal rows flagged, %",
    )
    print_table(
        "auto, with a fault left out",
        columns,
        (row for log in list(LOGS)[:2] for row in faults_left_out(log)),
    )


if __name__ == "__main__":
    main()
