"""Sorting dropped recordings into the assets that they seem to come from."""

import glob
from collections import defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from pathlib import Path

from engine.data.examples import Example
from engine.messages import Message, printable
from engine.model.roles import suggest_role
from engine.model.task import Task
from engine.pipelines.recordings.trends import name_before_date, stated_time
from engine.workspace.assets.asset import Asset
from engine.workspace.assets.belonging import bare, pattern_for
from engine.workspace.assets.finding_files import (
    described,
    is_a_manifest,
    listed_in,
    manifests_in,
    recordings_in,
)
from engine.workspace.assets.sources import time_in_name


@dataclass(frozen=True)
class Group:
    asset: Asset  # it has no points yet
    examples: tuple[Example, ...]


def groups_in(task: Task, paths: Sequence[Path]) -> tuple[list[Group], list[str]]:
    """By a manifest's `asset` column, else by folder, and within a folder by the name before the date.

    With them come notes on whatever is in none.
    """
    folders = [path for path in paths if path.is_dir()]
    given_manifests = [path for path in paths if is_a_manifest(path)]
    files = [path for path in paths if path not in folders and path not in given_manifests]
    found = [*files, *(path for folder in folders for path in recordings_in(folder))]
    # A manifest often lies beside the folders that it lists.
    around = dict.fromkeys([*(path.parent for path in found), *folders, *(path.parent for path in paths)])
    rows_of = {path: listed_in(task, [path]) for path in given_manifests}
    found += [row.path for rows in rows_of.values() for row in rows]
    for manifest in (path for folder in around for path in manifests_in(folder)):
        if manifest not in rows_of:
            rows_of[manifest] = listed_in(task, [manifest], strict=any(map(manifest.is_relative_to, folders)))
    listed = listed_in(task, list(rows_of), strict=False)

    sorted_out: dict[tuple[str, Path | None], list[Example]] = defaultdict(list)
    for example in described(task, found, listed):
        sorted_out[example.asset or "", None if example.asset else _home_of(example.path, folders)].append(
            example
        )
    groups, classes = [], _class_folders(task, {home: each for (_, home), each in sorted_out.items() if home})
    for (name, home), examples in sorted_out.items():
        if home is None:
            groups.append(_listed_group(task, name, examples, listed))
        elif home not in classes and not any(_is_in(home, row) for row in listed if row.asset):
            is_dropped = any(map(home.is_relative_to, folders))
            is_whole = is_dropped or set(recordings_in(home)) <= {example.path for example in examples}
            groups += _folder_groups(task, home, examples, is_whole=is_whole)

    def with_manifests(group: Group) -> Group:
        own = {example.path for example in group.examples}
        manifests = tuple(path for path, rows in rows_of.items() if any(row.path in own for row in rows))
        return replace(group, asset=replace(group.asset, manifests=manifests))

    grouped = {example.path for group in groups for example in group.examples}
    left_out = [
        _left_out_text(home, count, is_a_class=home in classes)
        for (_, home), examples in sorted_out.items()
        if home and (count := len({example.path for example in examples} - grouped))
    ]
    return list(map(with_manifests, groups)), left_out


def _left_out_text(home: Path, count: int, *, is_a_class: bool) -> str:
    if is_a_class:
        return Message("{folder} makes no asset, because it seems to hold a class to train on.", folder=home)
    return Message.counted(
        "{count:,} recording in {folder} is left out, because neither its name nor a manifest says whose it is.",
        "{count:,} recordings in {folder} are left out, because neither their names nor a manifest say whose they are.",
        count,
        folder=home,
    )


def _class_folders(task: Task, by_home: Mapping[Path, Sequence[Example]]) -> set[Path]:
    """Dates overrule a name such as "B", unless there are several folders and each is named for a class."""
    suspects = {home for home, examples in by_home.items() if _is_a_class(task, home, examples)}
    if len(suspects) == len(by_home) > 1:
        return suspects
    return {home for home in suspects if not _is_a_history(by_home[home])}


def _is_a_history(examples: Sequence[Example]) -> bool:
    return len({stated_time(example, None) for example in examples} - {None}) > 1


def _home_of(path: Path, dropped: Sequence[Path]) -> Path:
    """The file's folder, passing over those below a dropped one that are only dates, such as 2024/03."""
    home = path.parent
    while home not in dropped and any(map(home.is_relative_to, dropped)) and _is_a_date(home):
        home = home.parent
    return home


def _is_a_date(folder: Path) -> bool:
    digits = bare(folder.name).replace("t", "")
    is_year_first = digits[:2] in ("19", "20") and len(digits) >= len("2024")
    return digits.isdigit() and (is_year_first or _is_a_date(folder.parent))


def _is_a_class(task: Task, home: Path, examples: Sequence[Example]) -> bool:
    """Whether the recordings were gathered to train on, and not by watching one machine."""
    is_labelled_only = all(example.label and not example.recorded_at for example in examples)
    return suggest_role(task, printable(home.name)) is not None or is_labelled_only


def _is_in(folder: Path, row: Example) -> bool:
    return row.path.parent == folder


def _listed_group(task: Task, name: str, examples: Sequence[Example], listed: Sequence[Example]) -> Group:
    """A folder is its own only if the manifests put no other asset's file in it."""
    of_others = {row.path.parent for row in listed if row.asset and row.asset != name}
    homes = dict.fromkeys(example.path.parent for example in examples)
    own = tuple(home for home in homes if not any(other.is_relative_to(home) for other in of_others))
    shared = tuple(home for home in homes if home not in own)
    return Group(Asset(name, task.name, folders=own, shared_folders=shared, listed_as=name), tuple(examples))


def _folder_groups(task: Task, home: Path, examples: Sequence[Example], *, is_whole: bool) -> list[Group]:
    """One, unless the folder holds several series, as pump1_2024-03-01.wav and pump2_2024-03-01.wav."""
    series: dict[str, list[Example]] = defaultdict(list)
    for example in examples:
        series[name_before_date(example.path) if time_in_name(example.path) else ""].append(example)
    named = {name: members for name, members in series.items() if name}
    is_one_series = len(named) < 2 or all(len(members) == 1 for members in named.values())  # serial numbers
    folder_name = printable(home.name) or task.name
    if is_one_series and is_whole:
        return [Group(Asset(folder_name, task.name, folders=(home,)), tuple(examples))]
    if is_one_series and (len(series) > 1 or not named):  # the folder's other files were not asked for
        names = tuple(dict.fromkeys(glob.escape(example.path.name) for example in examples))
        return [Group(Asset(folder_name, task.name, shared_folders=(home,), patterns=names), tuple(examples))]
    return [
        Group(
            Asset(
                printable(name),
                task.name,
                shared_folders=(home,),
                patterns=(pattern_for(members[0].path),),
            ),
            tuple(members),
        )
        for name, members in named.items()
    ]
