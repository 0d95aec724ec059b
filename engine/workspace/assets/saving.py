"""Putting what was measured into the histories, less what cannot be placed in time."""

from collections.abc import Mapping, Sequence
from dataclasses import replace

from engine.condition.limit import Levels
from engine.data.names import match_key
from engine.errors import InputError
from engine.model.task import TaskKind
from engine.pipelines.pipeline import Failure, Source
from engine.tasks.registry import get_task
from engine.workspace.assets import channels, dating, judging, known_files, register, versions
from engine.workspace.assets.asset import Asset, Point
from engine.workspace.assets.database import Database, changing
from engine.workspace.assets.measuring import DATED_BY_FILE_TIME, FileResult
from engine.workspace.assets.readings import Measured
from engine.workspace.assets.views import Recorded
from engine.workspace.store import Store


def save(store: Store, done: Recorded, results: Sequence[FileResult], *, again: bool) -> Recorded:
    """In one transaction, for the asset as it is now: another console may have changed it meanwhile."""
    if not results:
        return done
    with changing(store) as database:
        before = register.require(database, done.asset)
        asset, keys = _with_new_points(database, before, done.asset, results)
        added, news, notes = 0, set(), [*done.notes, *_channel_notes(before, asset, results)]
        for point in asset.points:
            fed = [
                (result, arrivals)
                for result in results
                for key, arrivals in result.readings.items()
                if keys.get(key, key) == point.key
            ]
            new = judging.add_readings(database, asset, point, _admitted(database, point, fed), again=again)
            if withdrawn := dating.withdraw_undated(database, point):
                judging.judge_anew(database, asset, point)
            _settle_lacks(database, point, results)
            added += len(new)
            news |= {row.file for row in new}
            notes += [DATED_BY_FILE_TIME for row in new if not row.is_dated]
            notes += map(dating.withdrawn_text, withdrawn)
    known = sum(not result.errors for result in results) - len(news)
    failures = (*done.failures, *(failure for result in results for failure in _failures_of(result)))
    return Recorded(
        asset, done.added + added, done.known + max(known, 0), failures, tuple(dict.fromkeys(notes))
    )


def _admitted(
    database: Database, point: Point, fed: Sequence[tuple[FileResult, Sequence[Measured]]]
) -> list[Measured]:
    """A file of which anything is left out gets an error, and is not remembered, so that it is tried again."""
    timely = [each for _, arrivals in fed for each in arrivals if not dating.is_in_the_future(each)]
    needs_dates = not all(each.is_dated for each in timely) and dating.goes_by_stated_dates(
        database, point, timely
    )

    def refusal(measured: Measured) -> str | None:
        if dating.is_in_the_future(measured):
            return dating.future_text(measured)
        if (
            needs_dates
            and not measured.is_dated
            and not versions.last_version(database, point, measured.identity)
        ):
            return dating.UNDATED_AMONG_DATED
        return None

    admitted = []
    for result, arrivals in fed:
        reasons = list(map(refusal, arrivals))
        admitted += [measured for measured, reason in zip(arrivals, reasons, strict=True) if not reason]
        if first := next(filter(None, reasons), None):
            result.errors.append(InputError(first, result.sighting.source.path))
        else:
            known_files.remember(database, point, result.sighting)
    return admitted


def _channel_notes(before: Asset, asset: Asset, results: Sequence[FileResult]) -> list[str]:
    gained = asset.points[len(before.points) :] if get_task(asset.task).kind is TaskKind.RECORDINGS else ()
    return [
        *(channels.new_point_text(asset.name, point) for point in gained),
        *(channels.left_out_text(asset.name, name) for result in results for name in result.left_out),
    ]


def _settle_lacks(database: Database, point: Point, results: Sequence[FileResult]) -> None:
    """A file from before a sensor was fitted is not at fault for lacking its channel."""
    query = "SELECT min(time_s) FROM readings WHERE point = ? AND standing = 0"
    for result in results:
        if lack := result.lacks.get(point.key):
            (first_s,) = database.sql.execute(query, [point.key]).fetchone()
            if first_s is not None and lack.time_s < first_s:
                known_files.remember(database, point, result.sighting)
            else:
                result.errors.append(lack.error)


def _source_of(point: Point) -> tuple[object, ...]:
    return point.channel, point.folder, point.subfolder


def _failures_of(result: FileResult) -> list[Failure[Source]]:
    distinct = {error.reason: error for error in result.errors}
    return [Failure(result.sighting.source, error) for error in distinct.values()]


def _limits_now(new: Point, asset: Asset, as_measured: Asset) -> Mapping[str, Levels]:
    """A new point has copied another's limits, which the user may have changed while the file was measured."""
    copied = {point.key for point in as_measured.points if point.limits == new.limits}
    return next((point.limits for point in asset.points if point.key in copied), new.limits)


def _with_new_points(
    database: Database, asset: Asset, as_measured: Asset, results: Sequence[FileResult]
) -> tuple[Asset, dict[str, str]]:
    """The asset with a point for each new device or channel, and the key that each of those now has."""
    points, keys = list(asset.points), {}
    for new in (point for result in results for point in result.new_points):
        if (same := next((point for point in points if _source_of(point) == _source_of(new)), None)) is None:
            name = new.name
            while match_key(name) in {match_key(point.name) for point in points}:
                name += "'"
            points.append(same := replace(new, name=name, limits=_limits_now(new, asset, as_measured)))
        keys[new.key] = same.key
    is_simulated = asset.is_simulated or any(result.sighting.source.simulated for result in results)
    changed = replace(asset, points=tuple(points), is_simulated=is_simulated)
    return asset if changed == asset else register.put(database, changed), keys
