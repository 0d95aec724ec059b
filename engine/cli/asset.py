"""`navdiag asset`: the register of assets, and their histories."""

from dataclasses import replace
from pathlib import Path
from typing import Annotated

import typer

from engine.cli import options
from engine.cli.asset_options import (
    AssetName,
    Baseline,
    ModelFile,
    Place,
    PointName,
    Workspace,
    baseline_from,
    time_from,
)
from engine.cli.asset_readings import readings
from engine.cli.asset_results import finish, offer_measuring_again
from engine.cli.limits import LimitTexts, limits_from
from engine.cli.options import AsJson, Choices, TaskName, argument, option, with_choices
from engine.cli.terminal import print_json, print_summary, progress_bar, say
from engine.cli.watch import set_watch
from engine.errors import InputError
from engine.messages import Message

AnyAsset = Annotated[str | None, argument(Message("The asset's name. Default: all the assets."), "[ASSET]")]
NewName = Annotated[str | None, option(Message("The name to give it."), metavar="TEXT")]
AssetFile = Annotated[Path, argument(Message("The asset's file."), "FILE.navasset")]


@with_choices(options.READING, options.MACHINE, options.COLUMNS)
def add(
    task: TaskName,
    data: Annotated[
        list[str], argument(Message("Folders of dated recordings, manifests or tables."), "DATA...")
    ],
    choices: Choices,
    name: NewName = None,
    place: Place = None,
    model: ModelFile = None,
    limit: LimitTexts = None,
    baseline: Baseline = None,
    workspace: Workspace = None,
) -> None:
    from engine import api

    opened, limits, choice = (
        api.load_model(model, task) if model else None,
        limits_from(limit),
        baseline_from(baseline),
    )
    with progress_bar(Message("Looking")) as progress:
        proposals = api.propose_assets(task, data, workspace=workspace, progress=progress, **choices)
    if not proposals:
        raise InputError(
            Message(
                "There is no asset's history here. Folders or labels of classes are for training, and make none."
            )
        )
    if name and len(proposals) > 1:
        names = [proposal.asset.name for proposal in proposals]
        raise InputError(Message("One name cannot stand for several assets: {names}.", names=names))
    edited = [
        replace(
            each,
            asset=api.change_asset(
                each.asset,
                name=name,
                place=place,
                limits=limits,
                baseline=choice,
                model=opened,
                workspace=workspace,
                choices={key: value for key, value in choices.items() if each.is_known and key != "channel"},
            ),
        )
        for each in proposals
    ]
    with progress_bar(Message("Recording")) as progress:
        results = api.add_assets(edited, workspace=workspace, progress=progress)
    finish(results, workspace, [note for each in proposals for note in each.notes])


def list_assets(as_json: AsJson = False, workspace: Workspace = None) -> None:
    from engine import api

    summaries = api.overview(workspace=workspace)
    if as_json:
        print_json(api.overview_json(summaries))
    else:
        print_summary(api.overview_summary(summaries))


def show(asset: AssetName, as_json: AsJson = False, workspace: Workspace = None) -> None:
    from engine import api

    summary = api.asset_summary(asset, workspace=workspace)
    if as_json:
        print_json(api.overview_json([summary])[0])
    else:
        print_summary(api.asset_details(summary))
    offer_measuring_again(asset, workspace)


def record(
    asset: AnyAsset = None,
    data: Annotated[
        list[str] | None, argument(Message("Default: whatever is new in its folders."), "[DATA]...")
    ] = None,
    point: PointName = None,
    again: Annotated[
        bool,
        option(Message("First measure again what had another speed, bearing, scale or model."), "--again"),
    ] = False,
    workspace: Workspace = None,
) -> None:
    from engine import api

    assets = [api.get_asset(asset, workspace=workspace)] if asset else api.assets(workspace=workspace)
    results, errors = [], []
    with progress_bar(Message("Recording")) as progress:
        for each, step in progress.each([each for each in assets if asset or each.points]):
            try:
                if again:
                    results.append(api.measure_again(each, workspace=workspace, progress=step))
                new = api.record(each, data or None, point=point, workspace=workspace, progress=step)
                results += [new] if not again or new.added or new.failures else []
            except InputError as error:  # such as a broken manifest, which must not stop the other assets
                if asset:
                    raise
                errors.append(error)
    finish(results, workspace, errors=errors)


def note(
    asset: AssetName,
    text: Annotated[str, argument(Message("Such as 'bearing replaced'."), "TEXT")] = "",
    point: PointName = None,
    at: Annotated[str | None, option(Message("When it happened. Default: now."), metavar="TIME")] = None,
    new_life: Annotated[bool, option(Message("Later recordings get a new baseline."), "--new-life")] = False,
    withdraw: Annotated[
        int | None, option(Message("Take back this note, which `show` numbers."), metavar="NUMBER")
    ] = None,
    workspace: Workspace = None,
) -> None:
    from engine import api

    if withdraw is not None:
        api.withdraw_note(asset, withdraw, workspace=workspace)
        say(Message("Note {number} is withdrawn.", number=withdraw))
    if text or withdraw is None:
        when = time_from(at) if at else None
        noted = api.add_note(asset, text, point=point, at=when, starts_new_life=new_life, workspace=workspace)
        say(Message("Noted, as number {number}.", number=noted.number))


@with_choices(options.READING, options.MACHINE)
def change(
    asset: AssetName,
    choices: Choices,
    point: PointName = None,
    name: NewName = None,
    place: Place = None,
    folder: Annotated[
        list[Path] | None,
        option(Message("A further folder of its files. It replaces any that is gone."), metavar="PATH"),
    ] = None,
    pattern: Annotated[
        list[str] | None, option(Message("Files with such names are its own."), metavar="NAME*")
    ] = None,
    limit: LimitTexts = None,
    baseline: Baseline = None,
    model: ModelFile = None,
    no_model: Annotated[bool, option(Message("Judge it with no model."), "--no-model")] = False,
    workspace: Workspace = None,
) -> None:
    from engine import api

    stored = api.get_asset(asset, workspace=workspace)
    changed = api.change_asset(
        stored,
        point=point,
        name=name,
        place=place,
        folders=folder or (),
        patterns=pattern or (),
        limits=limits_from(limit),
        baseline=baseline_from(baseline),
        model=api.load_model(model, stored.task) if model else None,
        drop_model=no_model,
        workspace=workspace,
        choices=choices,
    )
    saved = api.save_asset(changed, workspace=workspace)
    for gone in (each for each in stored.folders if each not in saved.folders):
        say(Message("{path} is not there, so it is no longer searched.", path=gone))
    print_summary(api.overview_summary([api.asset_summary(saved, workspace=workspace)]))
    offer_measuring_again(saved.name, workspace)


def report(
    out: Annotated[Path, option(Message("The report to write."), metavar="OUT.pdf|OUT.html")],
    asset: AnyAsset = None,
    workspace: Workspace = None,
) -> None:
    from engine import api

    with progress_bar(Message("Writing")) as progress:
        if asset:
            api.report_asset(asset, out, workspace=workspace, progress=progress)
        else:
            api.report_assets(out, workspace=workspace, progress=progress)
    say(Message("Wrote {path}.", path=out))


def export(asset: AssetName, file: AssetFile, workspace: Workspace = None) -> None:
    from engine import api

    api.export_asset(asset, file, workspace=workspace)
    say(Message("Wrote {path}.", path=file))


def take_in(file: AssetFile, name: NewName = None, workspace: Workspace = None) -> None:
    from engine import api

    finish([api.import_asset(file, name=name, workspace=workspace)], workspace)


def remove(
    asset: AssetName,
    point: PointName = None,
    yes: Annotated[bool, option(Message("Confirm that its history is to be deleted."), "--yes")] = False,
    workspace: Workspace = None,
) -> None:
    from engine import api

    api.remove_asset(asset, point, confirm=yes, workspace=workspace)
    say(Message("Removed {name}.", name=point or asset))


COMMANDS = (
    ("add", add, Message("Make assets of folders, manifests or logs, and record all their files.")),
    ("list", list_assets, Message("List the assets, the worst first.")),
    ("show", show, Message("Show an asset's points, findings, settings and notes.")),
    ("record", record, Message("Add new files to the histories.")),
    ("readings", readings, Message("List an asset's readings, or withdraw or restore one.")),
    ("note", note, Message("Write a note on an asset, such as that a bearing was replaced.")),
    ("set", change, Message("Change an asset's or a point's settings.")),
    ("watch", set_watch, Message("Give an asset a live source, change its watch, or list the watches.")),
    ("report", report, Message("Write a report on one asset, or on all.")),
    ("export", export, Message("Write an asset, with its history and its model, as one file.")),
    ("import", take_in, Message("Take in an exported asset. It deletes nothing.")),
    ("remove", remove, Message("Delete an asset or a point, with its history.")),
)

app = typer.Typer(
    help=str(Message("Keep the register of assets, and the history of each.")),
    no_args_is_help=True,
    rich_markup_mode=None,
)
for command_name, command, summary in COMMANDS:
    app.command(command_name, help=str(summary))(command)
