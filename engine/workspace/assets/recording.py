"""Adding files to an asset's history, and measuring its old ones again."""

import time
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

from engine.data.examples import Example
from engine.errors import InputError
from engine.figures.calendar import position_of
from engine.messages import Message
from engine.pipelines.pipeline import Failure, Source, attempt_each
from engine.pipelines.recordings.trends import stated_time
from engine.progress import Progress
from engine.workspace.assets import (
    admission,
    baseline_span,
    corrections,
    judging,
    kept_models,
    known_files,
    readings,
    register,
    saving,
    sources,
    versions,
)
from engine.workspace.assets.asset import Asset, Point
from engine.workspace.assets.belonging import folders_of, points_fed_by
from engine.workspace.assets.database import changing, looking
from engine.workspace.assets.finding_files import Entry, sources_among, sources_of
from engine.workspace.assets.measuring import Feed, FileResult, Measurer
from engine.workspace.assets.readings import Row
from engine.workspace.assets.views import AssetProposal, Recorded
from engine.workspace.store import Store

SAVE_EVERY_S = 1.0  # the most work that a crash can lose
# Saving may mean judging a long history anew. It waits so many times as long as it last took.
WORK_PER_SAVE = 10


def new_sources(store: Store, asset: Asset) -> tuple[Source, ...]:
    found = _sources(store, asset, None)
    return tuple(feed.source for feed in _due(store, [_feed(asset, source, None) for source in found]))


def record(
    store: Store, asset: Asset, entries: Sequence[Entry] | None, point_name: str | None, progress: Progress
) -> Recorded:
    """With no `entries`, whatever is new in the asset's folders."""
    if not asset.points:
        raise InputError(Message("{asset} has no points yet.", asset=asset.name))
    only = None if point_name is None else asset.point(point_name)
    found = _sources(store, asset, entries)
    if entries and not found:
        raise InputError(Message("None of these files is a recording of {asset}.", asset=asset.name))
    done = _record(store, asset, found, entries, only, progress)
    return done if entries is not None else replace(done, notes=(*done.notes, *_missing_folders(asset)))


def record_arrivals(store: Store, asset: Asset, paths: Sequence[Path], progress: Progress) -> Recorded:
    """Those of the files that are the asset's, just as if it had found them in its folders."""
    found = known_files.first_of_each_place(store, sources_among(asset, paths, register.all_assets(store)))
    return _record(store, asset, found, None, None, progress)


def _record(
    store: Store,
    asset: Asset,
    found: Sequence[Source],
    entries: Sequence[Entry] | None,
    only: Point | None,
    progress: Progress,
) -> Recorded:
    """`entries` are those that the user named, if the sources were `found` in any."""
    feeds = [_feed(asset, source, only, is_directed=entries is not None) for source in found]
    strays = [
        Failure(feed.source, _no_point_for(asset, feed.path))
        for feed in feeds
        if not feed.points and (entries or any(point.subfolder for point in asset.points))
    ]
    feeds = [feed for feed in feeds if feed.points]
    due = sorted(_due(store, feeds), key=_likely_time_s)

    admitted = admission.admit(store, asset, due, entries or ())
    with looking(store) as database:
        newest = readings.newest_number(database)
    done = _measure_all(store, asset, admitted.feeds, progress, again=False)
    with looking(store) as database:
        worst_added = judging.worst_state_after(database, done.asset, newest)
    return replace(
        done,
        known=done.known + len(feeds) - len(due),
        failures=(*strays, *admitted.refused, *done.failures),
        worst_added=worst_added,
        notes=(
            *admitted.notes,
            *done.notes,
            *_idle_spans(store, done.asset),
        ),
    )


def add_proposed(
    store: Store, proposals: Sequence[AssetProposal], progress: Progress
) -> tuple[Recorded, ...]:
    with changing(store) as database:  # a name that is refused leaves none of them half made
        assets = [
            register.put(database, register.leaving_out(proposal.asset, proposal.channels))
            for proposal in proposals
        ]
    return tuple(record(store, asset, None, None, step) for asset, step in progress.each(assets))


def measure_again(store: Store, asset: Asset, progress: Progress) -> Recorded:
    corrected = [Feed(source, (point,)) for source, point, _ in corrections.corrected(store, asset)]
    first = _measure_all(store, asset, corrected, progress.silent(), again=False)
    feeds: dict[tuple[object, ...], Feed] = {}
    for point in asset.points:
        with looking(store) as database:
            setup, seen = readings.setup_of(asset, point), known_files.sightings(database, point)
            rows = [row for row in readings.current_rows(database, point) if row.setup != setup]
            stated = {number: database.shared(number) for number in {row.stated for row in rows}}
        for row, _ in progress.silent().each(rows):
            if path := _file_of(store, row, seen.get(row.digest, [])):
                key = (path, row.stated, None if row.period else row.time_s)
                source = sources.as_given(asset, path, stated[row.stated], row.time_s)
                earlier = feeds[key].points if key in feeds else ()
                feeds[key] = Feed(source, (*(each for each in earlier if each.key != point.key), point))
    done = _measure_all(store, asset, list(feeds.values()), progress, again=True)
    done = replace(done, added=first.added + done.added, failures=(*first.failures, *done.failures))
    with looking(store) as database:
        left = readings.outdated_count(database, done.asset)
    kept = Message.counted(
        "{count:,} reading stays as it was, because its file is gone, has changed or cannot be read.",
        "{count:,} readings stay as they were, because their files are gone, have changed or cannot be read.",
        left,
    )
    return replace(done, notes=(*done.notes, kept)) if left else done


def _sources(store: Store, asset: Asset, entries: Sequence[Entry] | None) -> list[Source]:
    return known_files.first_of_each_place(store, sources_of(asset, entries, register.all_assets(store)))


def _file_of(store: Store, row: Row, seen: list[tuple[Path, str]]) -> Path | None:
    """A log may have grown since, and still hold the reading's rows."""
    if row.period:
        return next(
            (path for path in (*(path for path, _ in seen), store.folder / row.file) if path.is_file()), None
        )
    return next(known_files.still_holding(row.digest, seen), None)


def _feed(asset: Asset, source: Source, only: Point | None, *, is_directed: bool = False) -> Feed:
    """`is_directed`: the user has said that the file is this asset's, wherever it lies."""
    points = points_fed_by(asset.points, source.path)
    if is_directed and not points and len({(point.folder, point.subfolder) for point in asset.points}) == 1:
        points = list(asset.points)
    if only:
        points = [only] if is_directed or only in points else []
    return Feed(source, tuple(points))


def _due(store: Store, feeds: Sequence[Feed]) -> list[Feed]:
    """Each with the points that have not had it as it is now."""
    stamped = [(known_files.place_of(store, feed.source), known_files.stamp_of(feed.path)) for feed in feeds]
    due = []
    with looking(store) as database:
        for feed, (place, stamp) in zip(feeds, stamped, strict=True):
            cells = known_files.cells_of(feed.source)
            if points := [
                point
                for point in feed.points
                if not known_files.is_known(database, point, place, stamp, cells)
            ]:
                due.append(Feed(feed.source, tuple(points)))
    return due


def _likely_time_s(feed: Feed) -> float:
    """Without opening the file. Files that come in order are judged without going over their past again."""
    source = feed.source
    stated = stated_time(source, None) if isinstance(source, Example) else sources.time_in_name(source.path)
    return position_of(stated or sources.changed_at(source.path))


def _measure_all(
    store: Store,
    asset: Asset,
    feeds: Sequence[Feed],
    progress: Progress,
    *,
    again: bool,
) -> Recorded:
    def is_news(point: Point, identity: str, source: Example) -> bool:
        if again:
            return True
        with looking(store) as database:
            return versions.is_news(database, point, identity, source)

    names = {point.model for feed in feeds for point in feed.points}
    measurer = Measurer(
        store,
        asset,
        {name: kept_models.load(store, asset.task, name) for name in names},
        is_news,
        finds_channels=not again,
    )
    done, failures = Recorded(asset), []
    unsaved: list[FileResult] = []
    save_at = time.monotonic() + SAVE_EVERY_S
    try:
        for result in attempt_each(measurer.measure, feeds, progress):
            if isinstance(result, Failure):
                failures.append(Failure(result.source.source, result.error))
                continue
            unsaved.append(result)
            if (started := time.monotonic()) > save_at:
                ready, unsaved = unsaved, []
                done = saving.save(store, done, ready, again=again)
                save_at = time.monotonic() + max(SAVE_EVERY_S, WORK_PER_SAVE * (time.monotonic() - started))
    finally:
        done = saving.save(store, done, unsaved, again=again)
    return replace(done, failures=(*failures, *done.failures))


def _no_point_for(asset: Asset, path: Path) -> InputError:
    reason = Message(
        "It is in the folder of none of the points of {asset}. Name its point.", asset=asset.name
    )
    return InputError(reason, path, option="--point")


def _idle_spans(store: Store, asset: Asset) -> list[str]:
    with looking(store) as database:
        return [
            Message(
                "The baseline's span holds too few readings of point {name}, so its first readings stand in.",
                name=point.name,
            )
            for point in asset.points
            if baseline_span.in_force(database, point) != point.baseline
        ]


def _missing_folders(asset: Asset) -> list[str]:
    """Else a share that is not mounted would pass for one with nothing new."""
    places = [*folders_of(asset), *asset.shared_folders, *asset.manifests]
    return [
        Message("{path} is not there, so nothing new could be found in it.", path=path)
        for path in places
        if not path.exists()
    ]
