"""The Python interface. The command line calls nothing else, and the window calls the same engine.

    from engine import api

    model = api.train("bearing", "train.csv")
    print(api.predict(model, "pump.wav", rpm=1780, bearing="pump 3").table("recording"))

`data` is a recording, a folder with one subfolder per label, a manifest, or a list of these or of
`Example`s. `choices` are keywords that say how to read it: any field of `ImportOptions`
(`sample_rate_hz`, `channel`, ...), any of the task's context (`rpm`, `bpfo`, ...), `bearing` for a
machine profile, any of `TableChoices` (`target`, `group`, ...), and `label` for unlabelled data.
Bad input raises `InputError`.
"""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING, Any

from engine.data.examples import Example
from engine.data.options import ImportOptions
from engine.data.recording import Recording
from engine.data.summary import Kind, channel_rms, open_file, summarise_column
from engine.dsp.spectrum import Spectrum
from engine.errors import InputError
from engine.evaluation.metrics import Evaluation
from engine.evaluation.trial import Trial
from engine.figures.signals import ChannelView
from engine.figures.types import Evidence
from engine.messages import Message
from engine.model.model import Model
from engine.model.task import TaskKind
from engine.pipelines import validation
from engine.pipelines.pipeline import Predictions
from engine.pipelines.recordings.diagnosing import diagnose
from engine.pipelines.recordings.diagnosis import Diagnosis
from engine.pipelines.validation import Recipe, share_settings
from engine.progress import Progress
from engine.tasks.registry import get_pipeline, get_recording_pipeline, get_task
from engine.workspace.memory import profile_values
from engine.workspace.store import Store

if TYPE_CHECKING:
    from engine.tasks.sortie.association import Association

Data = str | Path | Sequence[Any]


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


def associate(
    path: str | Path, search: str = "dynamic", *, progress: Progress | None = None, **choices: Any
) -> "Association":
    """The maximal information coefficient of every pair of a table's number columns, and their communities."""
    from engine.tasks.sortie.association import Association

    return Association.of_table(examples("sortie", path, **choices)[0], search, progress or Progress())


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
    simulation = get_task(task).simulation
    simulation.write(
        Path(folder), seed, size, simulation.settings.parse(settings or {}), progress or Progress()
    )


def examples(
    task: str, data: Data, *, label: str | None = None, bearing: str | None = None, **choices: Any
) -> list[Any]:
    """The `Example`s in `data`, or its `TableSource`s, to inspect or change before they are used."""
    choices = (profile_values(bearing) if bearing else {}) | {
        name: value for name, value in choices.items() if value is not None
    }
    options = ImportOptions.parse(
        {name: choices.pop(name) for name in ImportOptions.model_fields if name in choices}
    )
    return get_pipeline(task).find([data] if isinstance(data, str | Path) else data, options, label, choices)


def train(
    task: str,
    data: Data,
    method: str | None = None,
    settings: Mapping[str, Any] | None = None,
    *,
    seed: int = 0,
    validate: bool = True,
    roles: Mapping[str, str] | None = None,
    keep: Model | None = None,
    out: str | Path | None = None,
    progress: Progress | None = None,
    **choices: Any,
) -> Model:
    """Validate a method by group, then fit it to all the data. One class alone gives a baseline model.

    `out` is a file to save the model to, which is checked before the work. A vessel model also gets the vessels
    that are enrolled in `keep`, or else in the model that `out` holds; if it cannot, `InputError` is raised.
    """
    progress, definition = progress or Progress(), get_task(task)
    chosen = definition.method(method)
    recipe = Recipe(chosen, chosen.settings.parse(settings or {}))
    found, path = examples(task, data, **choices), Path(out) if out else None
    if path:
        from engine.model.file import check_model_output

        check_model_output(path, definition.name, [example.path for example in found])

    def fit() -> Model:
        study = get_pipeline(task).study(found, roles or {}, progress.portion(0, 0.08, "opening"))
        return validation.train(study, recipe, seed, progress.portion(0.08, 1), validate=validate)

    if definition.name == "vessel":
        from engine.tasks.vessel.retraining import retrain

        return retrain(fit, found, chosen.name, keep, path, progress)
    model = fit()
    if path:
        save_model(model, path)
    return model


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
    recipes = [Recipe(method, method.settings.parse(each)) for method, each in values.items()]
    study = get_pipeline(task).study(
        examples(task, data, **choices), roles or {}, progress.portion(0, 0.02, "opening")
    )
    return validation.compare(study, recipes, seeds, progress.portion(0.02, 1))


def predict(
    model: Model,
    data: Data,
    *,
    journal: str | Path | None = None,
    scheduler: str | None = None,
    on_result: Callable[[object], None] | None = None,
    strict: bool = True,
    progress: Progress | None = None,
    **choices: Any,
) -> Predictions:
    """Diagnose everything in `data`.

    The result's `table()` is a polars frame, as `navdiag predict` writes it. Its `problems` name the files
    that could not be read; if that is all of them, `InputError` is raised instead. For recordings, results are
    kept in the folder `journal` as they come, so that an interrupted call resumes; and `scheduler` is the
    address of a Dask cluster to run on. `on_result` gets each source's result as it comes. With `strict` false,
    nothing is raised even if no source could be read.
    """
    pipeline, progress = get_pipeline(model.task), progress or Progress()
    sources = examples(model.task, data, **choices)
    if pipeline.task.kind is TaskKind.RECORDINGS and (journal or scheduler):
        from engine.workspace.batch import run_batch

        store = Store(Path(journal)) if journal else None
        arriving = run_batch(model, sources, progress, store=store, scheduler=scheduler)
    else:
        arriving = pipeline.diagnose_each(model, sources, progress)
    results = []
    for result in arriving:
        results.append(result)
        if on_result:
            on_result(result)
    predictions = pipeline.collect(model, results)
    if strict:
        predictions.require_any()
    return predictions


def report(
    model: Model,
    subject: Any,
    path: str | Path,
    sources: Sequence[Any] = (),
    *,
    progress: Progress | None = None,
) -> None:
    """Write a .pdf or .html report on what `predict` returned, or on an `Evaluation` of `sources`.

    It replaces an earlier report, and no other file.
    """
    from engine.report import check_destination, content, writers

    check_destination(Path(path))
    if isinstance(subject, Predictions) and (replaced := subject.replaced_inputs()):
        raise InputError(
            Message("This file has changed since it was diagnosed. Diagnose it again."), replaced[0]
        )
    progress = progress or Progress()
    if isinstance(subject, Evaluation):
        made = content.evaluation_report(model, subject, sources, progress)
    elif get_task(model.task).kind is not TaskKind.RECORDINGS:
        made = content.table_report(subject, progress)
    else:
        made = content.batch_report(model, subject.results, progress)
    writers.write_report(made, Path(path))


def evaluate(model: Model, data: Data, *, progress: Progress | None = None, **choices: Any) -> Evaluation:
    """Score the model on labelled data."""
    return get_pipeline(model.task).evaluate(
        model, examples(model.task, data, **choices), progress or Progress()
    )


def enrol(
    model: Model,
    data: Data = (),
    *,
    remove: Sequence[str] = (),
    roles: Mapping[str, str] | None = None,
    progress: Progress | None = None,
    **choices: Any,
) -> Model:
    """A new revision of a vessel model, without the vessels to `remove` and with the labelled `data`.

    A vessel that is both removed and in `data` is known by the new recordings alone.
    """
    from engine.tasks.vessel import enrolment

    added = examples(model.task, data, **choices) if data else []
    return enrolment.revise(model, added, remove, roles or {}, progress or Progress())


def explain(
    task: str, example: Example, model: Model | None = None, *, progress: Progress | None = None
) -> tuple[Diagnosis | None, Evidence]:
    """The evidence in one example and, given a model, the verdict that rests on it."""
    progress = progress or Progress()
    diagnosis = diagnose(get_task(task), model, example, progress.portion(0, 0.8)) if model else None
    shown = diagnosis.reported_example if diagnosis else example
    return diagnosis, get_recording_pipeline(task).explain(shown, model, diagnosis, progress.portion(0.8, 1))


def save_model(model: Model, path: str | Path) -> None:
    """Write a model file. It replaces an earlier model, and no other file.

    A revision of a model that was opened from `path` is refused if somebody has changed that file meanwhile.
    """
    from engine.model import file as model_file

    model_file.save_model(model, Path(path))


def load_model(path: str | Path, task: str | None = None) -> Model:
    """Open a model file. With `task`, a model for another task is refused."""
    from engine.tasks import stored_models

    return stored_models.load_model(Path(path), task)
