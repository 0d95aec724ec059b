"""The assets that a dropped table, or a folder of them, speaks for."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, replace
from datetime import datetime
from itertools import combinations
from pathlib import Path

from engine.data.provenance import is_simulated
from engine.errors import InputError
from engine.messages import printable
from engine.model.task import Task
from engine.pipelines.recordings.trends import name_before_date
from engine.progress import Progress
from engine.workspace.assets import sources
from engine.workspace.assets.asset import Asset, Point, new_key
from engine.workspace.assets.belonging import pattern_for
from engine.workspace.assets.finding_files import tables_in
from engine.workspace.assets.measuring import DATED_BY_FILE_TIME, WHOLE_TABLE
from engine.workspace.assets.views import AssetProposal


@dataclass(frozen=True)
class _Survey:
    """What one table covers."""

    path: Path
    devices: tuple[str, ...]  # "" where it names none
    first_at: datetime
    last_at: datetime
    is_dated: bool

    @property
    def series(self) -> str:
        """The name that it shares with the earlier and later files of its logger."""
        return printable(name_before_date(self.path).partition(".")[0] or self.path.parent.name)

    def runs_beside(self, other: "_Survey") -> bool:
        """Two loggers that cover the same time cannot be of the same device, whatever their rows leave unsaid."""
        overlaps = max(self.first_at, other.first_at) < min(self.last_at, other.last_at)
        return overlaps and self.series != other.series and "" in self.devices and "" in other.devices


def propose_tables(
    task: Task, path: Path, template: Point, progress: Progress
) -> list[tuple[AssetProposal, Path]]:
    """Each proposal with one of its files. A folder is one asset, unless it holds the logs of several side by side."""
    surveys, errors = [], []
    for table, step in progress.each(tables_in(path) if path.is_dir() else [path]):
        try:
            surveys.append(_survey(task, table, template, step))
        except InputError as error:  # beside readable ones, it is reported when it is recorded
            errors.append(error)
    if errors and not surveys:
        raise errors[0]
    if (
        surveys
        and path.is_dir()
        and not any(one.runs_beside(other) for one, other in combinations(surveys, 2))
    ):
        return [_proposal(Asset(printable(path.name), task.name, folders=(path,)), surveys, template)]
    by_series: dict[str, list[_Survey]] = defaultdict(list)
    for survey in surveys:
        by_series[survey.series].append(survey)
    proposals = []
    for name, members in by_series.items():
        asset = Asset(
            name,
            task.name,
            place=printable(path.name) if path.is_dir() else "",
            shared_folders=tuple(dict.fromkeys(member.path.parent for member in members)),
            patterns=tuple(dict.fromkeys(pattern_for(member.path) for member in members)),
        )
        proposals.append(_proposal(asset, members, template))
    return proposals


def _survey(task: Task, path: Path, template: Point, progress: Progress) -> _Survey:
    from engine.pipelines.tables.periods import assess_periods  # it loads polars
    from engine.pipelines.tables.source import TableSource

    source = sources.table_for(template, TableSource(path))
    rows = [period.assessment for period in assess_periods(task, None, source, [], progress)]
    stated = [time for row in rows if (time := row.recorded_at or sources.time_in_name(path))]
    times = stated or [sources.changed_at(path)]
    return _Survey(
        path, tuple(dict.fromkeys(row.asset or "" for row in rows)), min(times), max(times), bool(stated)
    )


def _proposal(asset: Asset, surveys: Sequence[_Survey], template: Point) -> tuple[AssetProposal, Path]:
    devices = dict.fromkeys(device for survey in surveys for device in survey.devices)
    points = [
        replace(template, name=device or WHOLE_TABLE, channel=device or None, key=new_key())
        for device in devices
    ]
    proposal = AssetProposal(
        replace(
            asset, points=tuple(points), is_simulated=any(is_simulated(survey.path) for survey in surveys)
        ),
        len(surveys),
        min(survey.first_at for survey in surveys),
        max(survey.last_at for survey in surveys),
        notes=() if all(survey.is_dated for survey in surveys) else (DATED_BY_FILE_TIME,),
        is_dated=any(survey.is_dated for survey in surveys),
    )
    return proposal, surveys[0].path
