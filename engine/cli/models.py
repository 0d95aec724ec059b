"""Commands that train, score and run models."""

import shutil
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any, Literal

from typer import Argument, Exit, Option

from engine.cli import options
from engine.cli.options import AsJson, DataPath, ModelPath, Roles, Seed, Sets, TaskName, pairs, with_choices
from engine.cli.terminal import print_evaluation, print_grid, print_json, progress_bar, say, tell, tell_notes
from engine.errors import InputError
from engine.model.task import TaskKind
from engine.report import check_destination
from engine.tasks.registry import get_task

if TYPE_CHECKING:
    from engine.model.model import Model

LISTED_VERDICTS, RESUMED_ABOVE = 50, 20
takes_data = with_choices(options.READING, options.MACHINE, options.COLUMNS, options.LABELLING)


@takes_data
def train(
    task: TaskName,
    data: DataPath,
    choices: dict[str, Any],
    out: Annotated[Path, Option(metavar="MODEL.h5", help="The model file to write.")],
    method: Annotated[str, Option(metavar="NAME", help="`navdiag methods` lists them.")] = "auto",
    sets: Sets = None,
    roles: Roles = None,
    seed: Seed = 0,
    as_json: AsJson = False,
) -> None:
    """Validate a method on labelled data, and save a model trained on all of it."""
    from engine import api
    from engine.figures.scores import as_json as evaluation_json

    found = api.examples(task, data, **choices)
    with progress_bar("Training") as progress:
        model = api.train(
            task, found, method, pairs(sets), seed=seed, roles=pairs(roles), out=out, progress=progress
        )
    if model.revision:
        from engine.tasks.vessel.retraining import kept_names

        tell_notes([f"Kept from the model that {out} held: {', '.join(kept_names(model))}."])
    if as_json:
        facts = {
            name: getattr(model, name)
            for name in ("task", "method", "classes", "roles", "settings", "seed", "fingerprint")
        }
        return print_json(facts | model.measures | {"validation": evaluation_json(model.validation)})
    say(f"Saved {out}. {model.description}.")
    if model.classes:
        _print_roles(model)
    return print_evaluation(model.validation)


def _print_roles(model: "Model") -> None:
    """Which labels raise no alarm is the first thing to check after training."""
    from engine.figures.types import Grid

    titles = {role.name: role.title for role in get_task(model.task).roles}
    rows = tuple(
        (
            label,
            titles[role] if role else "None",
            "raises no alarm" if model.is_healthy(label) else "raises an alarm",
        )
        for label, role in zip(model.classes, model.roles, strict=True)
    )
    print_grid(Grid("What each label means", ("Label", "Role", "When it is found"), rows))
    say("To change a role, train again with --role LABEL=ROLE.")


@takes_data
def compare(
    task: TaskName,
    data: DataPath,
    choices: dict[str, Any],
    method: Annotated[
        list[str] | None, Option(metavar="NAME", help="Only these methods. May be repeated.")
    ] = None,
    sets: Sets = None,
    roles: Roles = None,
    seed: Seed = 0,
    runs: Annotated[int, Option(min=1, max=100, metavar="N", help="Repeat over this many seeds.")] = 1,
    as_json: AsJson = False,
) -> None:
    """Validate every method on the same folds."""
    from engine import api
    from engine.figures import scores as presentation
    from engine.figures.trials import comparison_grid

    with progress_bar("Comparing") as progress:
        seeds = range(seed, seed + runs)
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
        listed = [vars(trial) | {"evaluation": presentation.as_json(trial.evaluation)} for trial in trials]
        return print_json({"task": task, "methods": listed})
    say(f"{presentation.counts(trials[0].evaluation)}. {presentation.conditions(trials[0].evaluation)}")
    return print_grid(comparison_grid(trials))


@takes_data
def evaluate(
    model: ModelPath,
    data: DataPath,
    choices: dict[str, Any],
    as_json: AsJson = False,
    report: options.Report = None,
) -> None:
    """Score a model on labelled data."""
    from engine import api
    from engine.figures.scores import as_json as evaluation_json

    opened = api.load_model(model)
    found = api.examples(opened.task, data, **choices)
    if report:
        check_destination(report, [model, Path(data), *(example.path for example in found)])
    with progress_bar("Evaluating") as progress:
        evaluation = api.evaluate(opened, found, progress=progress)
        if report:
            api.report(opened, evaluation, report, found, progress=progress)
    return print_json(evaluation_json(evaluation)) if as_json else print_evaluation(evaluation)


@takes_data
def predict(
    model: ModelPath,
    data: Annotated[list[str], Argument(metavar="DATA...", help="Files, folders or manifests.")],
    choices: dict[str, Any],
    out: Annotated[Path, Option(metavar="OUT.csv", help="The predictions to write: CSV, or .xlsx.")],
    per: Annotated[Literal["window", "recording"], Option(help="What a row stands for.")] = "window",
    report: options.Report = None,
    scheduler: Annotated[
        str | None, Option(metavar="ADDRESS", help="Diagnose recordings on this Dask cluster.")
    ] = None,
) -> None:
    """Diagnose new data. A large batch that was interrupted resumes when it is run again."""
    from engine import api
    from engine.data.outputs import OutputKind, check_output
    from engine.data.writing import write_table
    from engine.figures.types import Grid
    from engine.pipelines.recordings.results import results_grid

    opened = api.load_model(model)
    found = api.examples(opened.task, data, **choices)
    inputs = [model, *map(Path, data), *(example.path for example in found)]
    check_output(out, OutputKind.PREDICTIONS, inputs)
    if report:
        if report.resolve() == out.resolve():
            raise InputError(
                f"{report}: the report would replace the predictions. Give each a name of its own."
            )
        check_destination(report, inputs)
    journal = out.with_name(f".{out.name}.resume") if len(found) > RESUMED_ABOVE else None
    with progress_bar("Diagnosing") as progress:
        predictions = api.predict(opened, found, journal=journal, scheduler=scheduler, progress=progress)
        write_table(table := predictions.table(per), out)
        if journal:
            shutil.rmtree(journal, ignore_errors=True)
        if report:
            api.report(opened, predictions, report, progress=progress)
    say(
        f"Wrote {table.height:,} rows to {out}."
        + " The model was trained on simulated data." * opened.simulated
    )
    diagnoses = predictions.diagnoses if get_task(opened.task).kind is TaskKind.RECORDINGS else ()
    if 0 < len(diagnoses) <= LISTED_VERDICTS:
        print_grid(results_grid(diagnoses))
    elif opened.classes:
        print_grid(
            Grid("Verdicts", ("Verdict", "Rows"), tuple(table["prediction"].value_counts(sort=True).rows()))
        )
    tell_notes(f"{entry.example.file}: {note}" for entry in diagnoses for note in entry.notes)
    for problem in predictions.problems:
        tell(f"navdiag: {problem}")
    raise Exit(1 if predictions.problems else 0)


@with_choices(options.READING, options.LABELLING)
def enrol(
    model: ModelPath,
    choices: dict[str, Any],
    out: Annotated[Path, Option(metavar="MODEL.h5", help="The model file to write; it may be MODEL itself.")],
    data: Annotated[
        str | None, Argument(metavar="[DATA]", help="Labelled recordings, or a file with --label.")
    ] = None,
    remove: Annotated[
        list[str] | None, Option(metavar="NAME", help="A vessel to forget. May be repeated.")
    ] = None,
    roles: Roles = None,
) -> None:
    """Add vessels to a model, or remove them, without its training data."""
    from engine import api
    from engine.core.files import locked
    from engine.model.file import check_model_output

    if not (data or remove):
        raise InputError("Give the recordings to enrol, or a vessel to --remove.")
    found = api.examples("vessel", data or (), **choices)
    check_model_output(out, "vessel", [Path(data or ""), *(example.path for example in found)])
    # The model is read in turn too, so that a second run builds on what the first one wrote.
    with locked(out), progress_bar("Enrolling") as progress:
        opened = api.load_model(model, "vessel")
        revised = api.enrol(opened, found, remove=remove or (), roles=pairs(roles), progress=progress)
        api.save_model(revised, out)
    say(f"Saved {out}. {revised.description}.")


@takes_data
def inspect(
    task: TaskName,
    data: DataPath,
    choices: dict[str, Any],
    model: Annotated[Path | None, Option(metavar="MODEL.h5", help="Also give this model's verdict.")] = None,
    as_json: AsJson = False,
) -> None:
    """Show the evidence and measurements in recordings, with or without a model."""
    from engine import api
    from engine.figures.types import findings_grid

    if get_task(task).kind is not TaskKind.RECORDINGS:
        raise InputError(
            "This command is for recordings. For a table, use `navdiag info` or `navdiag predict`."
        )
    opened = api.load_model(model, task) if model else None
    reports = []
    with progress_bar("Inspecting") as progress:
        for example, step in progress.each(api.examples(task, data, **choices)):
            diagnosis, evidence = api.explain(task, example, opened, progress=step)
            reports.append((example, diagnosis and diagnosis.prediction, evidence))
    if as_json:
        return print_json(
            [
                {
                    "file": example.file,
                    "prediction": verdict,
                    "summary": evidence.summary,
                    "findings": [*map(vars, evidence.findings)],
                }
                for example, verdict, evidence in reports
            ]
        )
    for example, verdict, evidence in reports:
        name = example.file + " (simulated)" * example.simulated
        print_grid(findings_grid(evidence, f"{name}: {f'{verdict}. ' if verdict else ''}{evidence.summary}"))
    return None


def methods(task: TaskName) -> None:
    """List a task's methods and their settings."""
    from engine.figures.types import Grid

    definition = get_task(task)
    groups = {f"{method.name}. {method.summary}": method.settings for method in definition.methods}
    for title, settings in (groups | {"The simulator": definition.simulation.settings}).items():
        rows = tuple(
            (entry.name, f"{'' if entry.default is None else entry.default} {entry.unit}".strip(), entry.help)
            for entry in settings.declarations()
        )
        if rows:
            print_grid(Grid(title, ("Setting", "Default", "Meaning"), rows))
