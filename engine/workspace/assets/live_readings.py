"""What a live watch adds to a history, and asks of it."""

import json
from dataclasses import replace
from pathlib import Path

from engine.condition.assessment import Assessment
from engine.data.examples import Example
from engine.messages import printable
from engine.workspace.assets import judging, known_files, readings, register, sources
from engine.workspace.assets.asset import Asset, Point
from engine.workspace.assets.database import changing, looking
from engine.workspace.assets.known_files import Sighting
from engine.workspace.assets.measuring import WHOLE_TABLE
from engine.workspace.records import key_of
from engine.workspace.store import Store


def append(
    store: Store, asset: Asset, point: Point, measured: Assessment, file: Path | None
) -> Assessment | None:
    """Add the reading of a span, and return it as judged from its past. None if the point has been removed.

    The `file` holds the span. It may be deleted later, and the reading stays.
    """
    sighting, example = None, Example(file or Path(), "")
    if file and file.exists():
        sighting = Sighting(example, known_files.stamp_of(file), known_files.digest_of(file))
    digest = sighting.digest if sighting else ""
    reading = readings.Measured(
        replace(measured, file=printable(store.reference(file)) if file else ""),
        readings.identity_of(digest, example) if sighting else key_of(point.key, str(measured.recorded_at)),
        digest,
        readings.setup_of(asset, point),
        sources.stated_for(point, example),
    )
    with changing(store) as database:
        stored = register.with_key(database, asset.key)
        kept = next((each for each in stored.points if each.key == point.key), None) if stored else None
        if stored is None or kept is None:
            return None
        if sighting:
            known_files.remember(database, kept, sighting)
        added = judging.add_readings(database, stored, kept, [reading])
        return judging.as_judged(database, stored, added[0]) if added else None


def drop_placeholder(store: Store, asset: Asset) -> Asset:
    """An asset that was made before its log had rows has one point for the whole. Devices take that one's place."""
    first, *others = asset.points
    if not others or (first.name, first.channel) != (WHOLE_TABLE, None):
        return asset
    with changing(store) as database:
        stored = register.require(database, asset)
        if register.reading_count(database, first):
            return stored
        return register.put(
            database, replace(stored, points=tuple(p for p in stored.points if p.key != first.key))
        )


def newest_number(store: Store) -> int:
    with looking(store) as database:
        return readings.newest_number(database)


def numbers_after(store: Store, asset: Asset, number: int) -> list[int]:
    """Of the asset's readings that were added after the one with this number, in the order of their times."""
    query = "SELECT number, point FROM readings WHERE number > ? AND +standing = 0 ORDER BY +time_s, number"
    with looking(store) as database:
        keys = {point.key for point in register.require(database, asset).points}
        return [later for later, key in database.sql.execute(query, [number]) if key in keys]


def latest_numbers(store: Store, asset: Asset) -> dict[str, int]:
    """That of each point's latest reading, by the point's name."""
    query = "SELECT record FROM summaries WHERE point = ?"
    with looking(store) as database:
        return {
            point.name: json.loads(record)["reading"]
            for point in asset.points
            for (record,) in database.sql.execute(query, [point.key])
        }


def stamps_of_files(store: Store, asset: Asset) -> dict[str, str]:
    """That which each of its files had when it was recorded, by the workspace's reference to the file."""
    query = "SELECT path, stamp FROM files WHERE point = ?"
    with looking(store) as database:
        return {
            json.loads(path): stamp
            for point in asset.points
            for path, stamp in database.sql.execute(query, [point.key])
        }
