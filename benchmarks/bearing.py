"""Each bearing method on the real rigs: on test.csv, with a bearing left out, and with a rig left out."""

from collections.abc import Callable, Iterator, Sequence
from time import perf_counter

from benchmarks.reporting import print_table, real_data
from engine import api
from engine.data.examples import Example
from engine.pipelines.recordings.diagnosis import Diagnosis
from engine.tasks.registry import get_task

COLUMNS = (
    "Method",
    "Verdict right",
    "Best match right",
    "Unknown",
    "Faulty called normal",
    "Healthy called normal",
)


def diagnosed(method: str, train: Sequence[Example], test: Sequence[Example]) -> Sequence[Diagnosis]:
    return api.predict(api.train("bearing", train, method, validate=False), test).diagnoses


def left_out(
    method: str, examples: Sequence[Example], key: Callable[[Example], object]
) -> Iterator[Diagnosis]:
    for value in dict.fromkeys(map(key, examples)):
        yield from diagnosed(
            method, [e for e in examples if key(e) != value], [e for e in examples if key(e) == value]
        )


def tally(method: str, diagnoses: Sequence[Diagnosis]) -> tuple[object, ...]:
    healthy = [entry.prediction for entry in diagnoses if entry.example.label == "normal"]
    faulty = [entry.prediction for entry in diagnoses if entry.example.label != "normal"]
    return (
        f"`{method}`",
        sum(entry.prediction == entry.example.label for entry in diagnoses),
        sum(entry.overall.best_match[0] == entry.example.label for entry in diagnoses),
        (healthy + faulty).count("unknown"),
        f"{faulty.count('normal')} of {len(faulty)}",
        f"{healthy.count('normal')} of {len(healthy)}",
    )


def main() -> None:
    train, test, everything = (
        api.examples("bearing", real_data("bearing") / f"{name}.csv") for name in ("train", "test", "all")
    )
    methods = [method.name for method in get_task("bearing").methods]
    splits: dict[str, Callable[[str], Sequence[Diagnosis]]] = {
        "test.csv": lambda method: diagnosed(method, train, test),
        "A bearing left out": lambda method: list(left_out(method, everything, lambda e: e.group)),
        "A rig left out": lambda method: list(left_out(method, everything, lambda e: e.path.parent)),
    }
    for title, run in splits.items():
        print_table(title, COLUMNS, (tally(method, run(method)) for method in methods))

    def timed(method: str) -> tuple[str, str]:
        started = perf_counter()
        api.train("bearing", everything, method)
        return method, f"{perf_counter() - started:.1f}"

    print_table("Training on all.csv, with validation", ("Method", "Seconds"), map(timed, methods))


if __name__ == "__main__":
    main()
