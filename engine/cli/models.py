"""Commands that train, score and run models. `COMMANDS` says what each is for."""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Literal

from typer import Exit

from engine.cli import options
from engine.cli.options import (
    AsJson,
    Choices,
    DataPath,
    ModelPath,
    Report,
    Roles,
    Seed,
    Sets,
    TaskName,
    argument,
    option,
    pairs,
    with_choices,
)
from engine.cli.terminal import print_json, print_summary, progress_bar, say, tell_error, tell_notes
from engine.errors import InputError
from engine.messages import Message

if TYPE_CHECKING:
    from engine.api import Model

MOST_RUNS = 100  # of a comparison
takes_data = with_choices(options.READING, options.MACHINE, options.COLUMNS, options.LABELLING)


@takes_data
def train(
    task: TaskName,
    data: DataPath,
    choices: Choices,
    out: Annotated[Path, option(Message("The model file to write."), metavar="MODEL.h5")],
    method: Annotated[str, option(Message("`navdiag methods` lists them."), metavar="NAME")] = "auto",
    sets: Sets = None,
    roles: Roles = None,
    seed: Seed = 0,
    as_json: AsJson = False,
) -> None:
    from engine import api

    sources = api.examples(task, data, **choices)  # apart, since `--keep` is not `api.train`'s `keep`
    with progress_bar(Message("Training")) as progress:
        model = api.train(
            task, sources, method, pairs(sets), seed=seed, roles=pairs(roles), out=out, progress=progress
        )
    if model.revision:  # a newly trained model is revised only to take over what was enrolled
        kept = api.enrolled_names(model)
        tell_notes([Message("Kept from the model that {path} held: {names}.", path=out, names=kept)])
    if as_json:
        print_json(api.model_json(model))
        return
    _say_saved(model, out)
    if meanings := api.roles_summary(model):
        print_summary([*meanings, Message("To change a role, train again with --role LABEL=ROLE.")])
    print_summary([*api.bounds_summary(model), *api.evaluation_summary(model.validation)])


def _say_saved(model: "Model", path: Path) -> None:
    say(Message("Saved {path}. {description}.", path=path, description=model.description))


@takes_data
def compare(
    task: TaskName,
    data: DataPath,
    choices: Choices,
    method: Annotated[
        list[str] | None, option(Message("Only these methods. May be repeated."), metavar="NAME")
    ] = None,
    sets: Sets = None,
    roles: Roles = None,
    seed: Seed = 0,
    runs: Annotated[
        int, option(Message("Repeat over this many seeds."), min=1, max=MOST_RUNS, metavar="N")
    ] = 1,
    as_json: AsJson = False,
) -> None:
    from engine import api

    seeds = range(seed, seed + runs)
    with progress_bar(Message("Comparing")) as progress:
        trials = api.compare(
            task,
            data,
            method or (),
            pairs(sets),
            seeds=seeds,
            roles=pairs(roles),
            progress=progress,
            **choices,
        )
    if as_json:
        print_json(api.comparison_json(task, trials))
    else:
        print_summary(api.comparison_summary(trials))


@takes_data
def evaluate(
    model: ModelPath, data: DataPath, choices: Choices, as_json: AsJson = False, report: Report = None
) -> None:
    from engine import api

    opened = api.load_model(model)
    with progress_bar(Message("Evaluating")) as progress:
        if report:
            evaluation = api.report_evaluation(opened, data, report, progress=progress, **choices)
        else:
            evaluation = api.evaluate(opened, data, progress=progress, **choices)
    if as_json:
        print_json(api.evaluation_json(evaluation))
    else:
        print_summary(api.evaluation_summary(evaluation))


@takes_data
def predict(
    model: ModelPath,
    data: Annotated[list[str], argument(Message("Files, folders or manifests."), "DATA...")],
    choices: Choices,
    out: Annotated[Path, option(Message("The predictions to write: CSV, or .xlsx."), metavar="OUT.csv")],
    per: Annotated[Literal["window", "recording"], option(Message("What a row stands for."))] = "window",
    report: Report = None,
    scheduler: Annotated[
        str | None, option(Message("Diagnose recordings on this Dask cluster."), metavar="ADDRESS")
    ] = None,
) -> None:
    from engine import api

    opened = api.load_model(model)
    with progress_bar(Message("Diagnosing")) as progress:
        export = api.export_predictions(
            opened, data, out, per=per, report_path=report, scheduler=scheduler, progress=progress, **choices
        )
    print_summary(api.export_summary(export))
    tell_notes(api.export_notes(export))
    for failure in export.predictions.failures:
        tell_error(failure.error)
    raise Exit(1 if export.predictions.failures else 0)


@with_choices(options.READING, options.LABELLING)
def enrol(
    model: ModelPath,
    choices: Choices,
    out: Annotated[
        Path, option(Message("The model file to write; it may be MODEL itself."), metavar="MODEL.h5")
    ],
    data: Annotated[
        str | None, argument(Message("Labelled recordings, or a file with --label."), "[DATA]")
    ] = None,
    remove: Annotated[
        list[str] | None, option(Message("A vessel to forget. May be repeated."), metavar="NAME")
    ] = None,
    roles: Roles = None,
) -> None:
    from engine import api

    if not (data or remove):
        raise InputError(Message("Give the recordings to enrol, or a vessel to --remove."))
    with progress_bar(Message("Enrolling")) as progress:
        revised = api.enrol_in_file(
            model, data or (), out=out, remove=remove or (), roles=pairs(roles), progress=progress, **choices
        )
    _say_saved(revised, out)


@takes_data
def inspect(
    task: TaskName,
    data: DataPath,
    choices: Choices,
    model: Annotated[
        Path | None, option(Message("Also give this model's verdict."), metavar="MODEL.h5")
    ] = None,
    as_json: AsJson = False,
) -> None:
    from engine import api

    opened = api.load_model(model, task) if model else None
    with progress_bar(Message("Inspecting")) as progress:
        inspections = api.inspect(task, data, opened, progress=progress, **choices)
    if as_json:
        print_json([api.inspection_json(inspection) for inspection in inspections])
        return
    for inspection in inspections:
        print_summary(api.inspection_summary(inspection))


def methods(task: TaskName) -> None:
    from engine import api

    print_summary(api.methods_summary(task))
