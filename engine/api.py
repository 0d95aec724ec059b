"""The Python interface. The command line calls nothing else, and the window calls the same engine.

    from engine import api

    model = api.train("bearing", "train.csv")
    print(api.predict(model, "pump.wav", rpm=1780, bearing="pump 3").table("recording"))

`data` is a recording, a folder with one subfolder per label, a manifest, or a list of these or of
`Example`s. `choices` are keywords that say how to read it: any field of `ImportOptions`
(`sample_rate_hz`, `channel`, ...), any of the task's context (`rpm`, `bpfo`, ...), `bearing` for a
machine profile, and `label` for unlabelled recordings. Bad input raises `InputError`.
"""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import TYPE_CHECKING, Any

from engine.data.discovery import find_examples
from engine.data.examples import Example
from engine.data.options import ImportOptions
from engine.data.recording import Recording
from engine.data.summary import Kind, channel_rms, open_file, summarise_column
from engine.dsp.spectrum import Spectrum
from engine.errors import InputError
from engine.evaluation.metrics import Evaluation
from engine.evidence import Evidence
from engine.progress import Progress
from engine.tasks.comparison import Trial, share_settings
from engine.tasks.model import Model
from engine.tasks.recordings import training
from engine.tasks.recordings.dataset import Dataset
from engine.tasks.recordings.diagnosis import Diagnosis, Failure, diagnose, diagnose_all
from engine.tasks.recordings.scoring import evaluate_diagnoses, require_labels
from engine.tasks.registry import get_task
from engine.views import ChannelView
from engine.workspace.memory import profile_values

if TYPE_CHECKING:
    import polars as pl

    from engine.export import Per

Data = str | Path | Sequence[str | Path | Example]


@dataclass(frozen=True)
class Predictions:
    diagnoses: tuple[Diagnosis, ...]
    failures: tuple[Failure, ...]

    def table(self, per: "Per" = "window") -> "pl.DataFrame":
        from engine.export import prediction_table

        return prediction_table(self.diagnoses, per)


def info(
    path: str | Path, kind: Kind | None = None, *, progress: Progress | None = None, **choices: Any
) -> dict[str, Any]:
    """What a recording or a table holds."""
    options = ImportOptions.parse(choices)
    opened = open_file(Path(path), options, kind)
    common = {"read_as": opened.understood.given(), "notes": list(opened.notes)}
    if not isinstance(opened, Recording):
        columns = [vars(summarise_column(opened, name)) for name in opened.frame.columns]
        return {"kind": "table", "rows": opened.frame.height, "columns": columns, **common}
    chosen = opened.channel(options.channel)
    channels = [
        {
            "name": each.name,
            "unit": each.unit,
            "rms": rms,
            "frames": each.frames,
            "sample_rate_hz": each.sample_rate_hz,
        }
        for each, step in (progress or Progress()).each(opened.channels)
        for rms in [channel_rms(each, step)]
    ]
    return {
        "kind": "recording",
        "sample_rate_hz": chosen.sample_rate_hz,
        "frames": chosen.frames,
        "channels": channels,
        **common,
    }


def spectrum(
    path: str | Path, resolution_hz: float | None = None, *, progress: Progress | None = None, **choices: Any
) -> Spectrum:
    """The Welch spectrum (Hann, half overlap) of one channel, read in pages."""
    signal = Example(Path(path), str(path), ImportOptions.parse(choices)).open()
    try:
        view = ChannelView(signal.channel, signal.sample_rate_hz)
        result = view.spectrum(signal.start, signal.stop, resolution_hz, progress or Progress())
    except InputError as error:
        raise InputError(f"{path}: {str(error).removeprefix(f'{path}: ')}") from None
    return replace(result, notes=(*signal.notes, *result.notes))


def simulate(
    task: str,
    folder: str | Path,
    seed: int = 0,
    size: int | None = None,
    settings: Mapping[str, Any] | None = None,
    *,
    progress: Progress | None = None,
) -> None:
    """Write simulated data to `folder`, as train.csv and test.csv."""
    definition = get_task(task)
    definition.simulate(
        Path(folder), seed, size, definition.simulation.parse(settings or {}), progress or Progress()
    )


def examples(
    task: str, data: Data, *, label: str | None = None, bearing: str | None = None, **choices: Any
) -> list[Example]:
    """The examples in `data`, to inspect or change before they are used."""
    choices = {name: value for name, value in choices.items() if value is not None}
    options = ImportOptions.parse(
        {name: choices.pop(name) for name in ImportOptions.model_fields if name in choices}
    )
    context = get_task(task).context.parse((profile_values(bearing) if bearing else {}) | choices)
    found: list[Example] = []
    for source in [data] if isinstance(data, str | Path) else data:
        found += [source] if isinstance(source, Example) else find_examples([source], options, context)
    return [example if example.label else replace(example, label=label) for example in found]


def train(
    task: str,
    data: Data,
    method: str | None = None,
    settings: Mapping[str, Any] | None = None,
    *,
    seed: int = 0,
    validate: bool = True,
    roles: Mapping[str, str] | None = None,
    progress: Progress | None = None,
    **choices: Any,
) -> Model:
    """Validate a method by group, then fit it to all the data. One class alone gives a baseline model."""
    progress = progress or Progress()
    chosen = get_task(task).method(method)
    chosen.settings.parse(settings or {})
    dataset = Dataset(
        get_task(task), examples(task, data, **choices), roles or {}, progress.part(0, 0.05, "opening")
    )
    return training.train(dataset, chosen, settings or {}, seed, progress.part(0.05, 1), validate=validate)


def compare(
    task: str,
    data: Data,
    methods: Sequence[str] | Mapping[str, Mapping[str, Any]] = (),
    settings: Mapping[str, Any] | None = None,
    *,
    seeds: Sequence[int] = (0,),
    roles: Mapping[str, str] | None = None,
    progress: Progress | None = None,
    **choices: Any,
) -> list[Trial]:
    """Validate the methods (by default all) on the same folds, once for each seed.

    `settings` go to every method that has them. `methods` may map each name to settings of its own.
    """
    progress, definition = progress or Progress(), get_task(task)
    values = share_settings([*map(definition.method, methods)] or definition.methods, settings or {})
    if isinstance(methods, Mapping):
        for name, own in methods.items():
            values[definition.method(name)] |= own
    dataset = Dataset(
        definition, examples(task, data, **choices), roles or {}, progress.part(0, 0.02, "opening")
    )
    return training.compare(dataset, values, seeds, progress.part(0.02, 1))


def predict(model: Model, data: Data, *, progress: Progress | None = None, **choices: Any) -> Predictions:
    """Diagnose every example. Those that cannot be read are listed as failures, unless that is all of them."""
    results = list(diagnose_all(model, examples(model.task, data, **choices), progress or Progress()))
    failures = tuple(result for result in results if isinstance(result, Failure))
    if len(failures) == len(results):
        more = f" ({len(failures) - 1} more failed too.)" if len(failures) > 1 else ""
        raise InputError(failures[0].message + more if failures else "There is nothing to diagnose.")
    return Predictions(tuple(result for result in results if isinstance(result, Diagnosis)), failures)


def evaluate(model: Model, data: Data, *, progress: Progress | None = None, **choices: Any) -> Evaluation:
    """Score the model on labelled data. Every file must be readable, so that no score is quietly partial."""
    found = examples(model.task, data, **choices)
    require_labels(found)
    predictions = predict(model, found, progress=progress)
    if predictions.failures:
        raise InputError(predictions.failures[0].message)
    return evaluate_diagnoses(model, predictions.diagnoses)


def enrol(
    model: Model,
    data: Data = (),
    *,
    remove: Sequence[str] = (),
    roles: Mapping[str, str] | None = None,
    progress: Progress | None = None,
    **choices: Any,
) -> Model:
    """A new revision of a vessel model, with the labelled `data` added and then the named vessels removed."""
    from engine.tasks.vessel import enrolment

    if data:
        model = enrolment.enrol(
            model, examples(model.task, data, **choices), roles or {}, progress or Progress()
        )
    for name in remove:
        model = enrolment.remove(model, name)
    return model


def explain(
    task: str, example: Example, model: Model | None = None, *, progress: Progress | None = None
) -> tuple[Diagnosis | None, Evidence]:
    """The evidence in one example and, given a model, the verdict that rests on it."""
    progress = progress or Progress()
    diagnosis = diagnose(model, example, progress.part(0, 0.8)) if model else None
    return diagnosis, get_task(task).explain(example, model, diagnosis, progress.part(0.8, 1))


def save_model(model: Model, path: str | Path) -> None:
    from engine.tasks import model_file

    model_file.save_model(model, Path(path))


def load_model(path: str | Path, task: str | None = None) -> Model:
    """Open a model file. With `task`, a model for another task is refused."""
    from engine.tasks import model_file

    return model_file.load_model(Path(path), task)
