"""The assets that dropped files speak for, with a point for each judged channel or each device."""

from collections import Counter, defaultdict
from collections.abc import Mapping, Sequence
from contextlib import suppress
from dataclasses import replace
from itertools import count, pairwise
from pathlib import Path

from engine.core.files import input_size
from engine.core.settings import Settings
from engine.data.context import layered
from engine.data.examples import Example
from engine.data.names import match_key
from engine.data.options import ImportOptions
from engine.errors import InputError
from engine.figures.calendar import position_of, time_at
from engine.messages import Message, printable
from engine.model.task import Task, TaskKind
from engine.progress import Progress
from engine.tasks.registry import get_task
from engine.workspace.assets import channels, formats, register, sources
from engine.workspace.assets.asset import Asset, Point, new_key
from engine.workspace.assets.belonging import absolute, folders_of, owner_of
from engine.workspace.assets.finding_files import Entry
from engine.workspace.assets.grouping import Group, groups_in
from engine.workspace.assets.measuring import DATED_BY_FILE_TIME
from engine.workspace.assets.table_assets import propose_tables
from engine.workspace.assets.views import AssetProposal
from engine.workspace.merging import Record
from engine.workspace.store import Store

SURVEYED_FILES = 4  # of an asset, to see which channels are in use


def propose(
    store: Store,
    task_name: str,
    entries: Sequence[Entry],
    options: ImportOptions,
    choices: Mapping[str, object],
    progress: Progress,
) -> tuple[AssetProposal, ...]:
    from engine.workspace.runs import Runs  # it loads h5py

    task = get_task(task_name)
    paths = [absolute(Path(entry) if isinstance(entry, str | Path) else entry.path) for entry in entries]
    for path in paths:
        if not path.exists():
            input_size(path)  # it raises the usual error
    # A machine is judged against its own past. A model that was trained on another would only call it unknown.
    model = None if task.has_shaft else Runs(store, task).in_service
    template = Point("", options=options, context=formats.context_type(task.name).parse(choices), model=model)
    proposals, errors = [], []
    candidates: Sequence[Group | Path] = paths
    left_out: list[str] = []
    if task.kind is TaskKind.RECORDINGS:
        candidates, left_out = groups_in(task, paths)
    for each, step in progress.each(candidates):
        try:
            if isinstance(each, Group):
                proposals.append(_of_recordings(task, each, template, step))
            else:
                proposals += propose_tables(task, each, template, step)
        except InputError as error:
            errors.append(error)
    if errors and not proposals:
        raise errors[0]
    left_out += [
        Message(
            "Some files make no asset, because none of them can be read. {problem}", problem=error.message
        )
        for error in errors
    ]
    settled = _beside_the_register(proposals, register.all_assets(store))
    return tuple(replace(proposal, notes=(*proposal.notes, *left_out)) for proposal in settled)


def _of_recordings(
    task: Task, group: Group, template: Point, progress: Progress
) -> tuple[AssetProposal, Path]:
    """The proposal, and one of its files."""
    timed = [
        (example, sources.stated_or_in_header(example, template.options))
        for example, _ in progress.each(group.examples)
    ]
    times_s = [position_of(time or sources.changed_at(example.path)) for example, time in timed]
    by_folder: dict[Path, list[int]] = defaultdict(list)
    for position, example in enumerate(group.examples):
        by_folder[example.path.parent].append(position)
    spans = sorted(
        (min(times_s[at] for at in members), max(times_s[at] for at in members))
        for members in by_folder.values()
    )
    if group.asset.listed_as and any(later[0] < earlier[1] for earlier, later in pairwise(spans)):
        # Folders that were filled side by side are of different sensors.
        points = [
            point
            for folder, members in by_folder.items()
            for point in _points(
                task, [group.examples[at] for at in members], replace(template, folder=folder)
            )
        ]
    else:
        points = _points(task, group.examples, template)
    undated = sum(time is None for _, time in timed)
    proposal = AssetProposal(
        replace(
            group.asset, points=tuple(points), is_simulated=all(each.simulated for each in group.examples)
        ),
        len({example.path for example in group.examples}),
        time_at(min(times_s)),
        time_at(max(times_s)),
        notes=(DATED_BY_FILE_TIME,) if undated else (),
        is_dated=undated < len(timed),
        channels=_all_channels(task, group.examples, template),
    )
    return proposal, group.examples[0].path


def _all_channels(task: Task, examples: Sequence[Example], template: Point) -> tuple[str, ...]:
    """Also those that the user or a manifest has passed over by naming another."""
    with suppress(InputError):
        return tuple(_channels_in_use(task, examples, template, None))
    return ()


def _points(task: Task, examples: Sequence[Example], template: Point) -> list[Point]:
    """The cells on which all the manifest's rows agree become the points' settings, under those that the user gave."""
    by_channel: dict[str | None, list[Example]] = defaultdict(list)
    for example in examples:
        by_channel[example.options.channel or template.options.channel].append(example)
    points: dict[str, Point] = {}
    for channel, members in by_channel.items():
        options = _agreed([example.options.changed(channel=None) for example in members])
        context = _agreed([example.context for example in members])
        point = replace(
            template,
            options=template.options.changed(channel=None).filled_from(ImportOptions.parse(options)),
            context=task.context.parse(layered(task.context, context, template.context.given())),
            adopted=options | context,
        )
        for name in _channels_in_use(task, members, point, channel):
            points.setdefault(name, replace(point, name=name, channel=name, key=new_key()))
    if not template.folder:
        return list(points.values())
    folder = printable(template.folder.name)
    return [
        replace(point, name=f"{folder} {name}" if len(points) > 1 else folder)
        for name, point in points.items()
    ]


def _agreed(settings: Sequence[Settings]) -> Record:
    """Files that no manifest lists have no say."""
    given = [values for each in settings if (values := each.given())]
    return (
        {name: value for name, value in given[0].items() if all(other.get(name) == value for other in given)}
        if given
        else {}
    )


def _channels_in_use(task: Task, examples: Sequence[Example], point: Point, channel: str | None) -> list[str]:
    """Those that are judged, less the spare inputs. Raises `InputError` if none of the files can be read."""
    judged: dict[str, bool] = {}
    errors = []
    spread = examples[:: max(1, len(examples) // SURVEYED_FILES)]
    for example in [*spread, *examples]:
        if judged and example not in spread:
            break
        options = example.options.filled_from(point.options).changed(channel=channel)
        try:
            for name, varies in channels.survey(task, replace(example, options=options)).items():
                judged[name] = judged.get(name, False) or varies
        except InputError as error:
            errors.append(error)
    if not judged:
        raise errors[0]
    return [name for name, varies in judged.items() if varies] or list(judged)


def _beside_the_register(
    proposals: Sequence[tuple[AssetProposal, Path]], stored: Sequence[Asset]
) -> tuple[AssetProposal, ...]:
    """An asset that is there already is proposed as itself, and a new one gets a name that is free.

    Real data is never a simulated asset's, and such an asset gives up its name to it.
    """
    if not any(proposal.asset.is_simulated for proposal, _ in proposals):
        stored = [asset for asset in stored if not asset.is_simulated]
    taken = {match_key(asset.name) for asset in stored}
    uses = Counter(match_key(proposal.asset.name) for proposal, _ in proposals)
    settled = []
    for proposal, file in proposals:
        asset = proposal.asset
        if known := _same_asset(asset, file, [other for other in stored if other.task == asset.task]):
            settled.append(replace(proposal, asset=_also_fed_by(known, asset), is_known=True, channels=()))
            continue
        name = asset.name
        if (uses[match_key(name)] > 1 or match_key(name) in taken) and (
            homes := [*asset.folders, *(folder / name for folder in asset.shared_folders)]
        ):
            name = printable(f"{homes[0].parent.name} {name}")
        candidates = (name if number == 1 else f"{name} ({number})" for number in count(1))
        name = next(candidate for candidate in candidates if match_key(candidate) not in taken)
        taken.add(match_key(name))
        settled.append(replace(proposal, asset=replace(asset, name=name)))
    return tuple(settled)


def _same_asset(asset: Asset, file: Path, stored: Sequence[Asset]) -> Asset | None:
    """A folder's name alone does not tell: two ships may each have a folder "pump"."""
    if asset.listed_as:
        names = match_key(asset.listed_as)
        return next((other for other in stored if names == match_key(other.listed_as or other.name)), None)
    return owner_of(file, stored)


def _also_fed_by(known: Asset, proposed: Asset) -> Asset:
    """A folder that only holds files named for the asset may hold anything later, so it does not become its own."""
    new = [folder for folder in proposed.folders if not any(map(folder.is_relative_to, folders_of(known)))]
    own, shared = (new, []) if proposed.listed_as else ([], new)
    return replace(
        known,
        folders=(*known.folders, *own),
        shared_folders=tuple(dict.fromkeys([*known.shared_folders, *proposed.shared_folders, *shared])),
        manifests=tuple(dict.fromkeys([*known.manifests, *proposed.manifests])),
    )
