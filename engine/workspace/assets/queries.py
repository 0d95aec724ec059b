"""Reading the register: the overview from the points' summaries, and a history as columns."""

import json
from collections.abc import Mapping, Sequence
from dataclasses import replace
from datetime import datetime
from pathlib import Path

import numpy as np

from engine.condition.assessment import Assessment
from engine.condition.condition import Condition
from engine.condition.measurement import Quantity
from engine.condition.note import Note
from engine.condition.state import State
from engine.errors import InputError
from engine.messages import Message
from engine.workspace.assets import (
    corrections,
    formats,
    judging,
    known_files,
    notes,
    overdue,
    readings,
    register,
    sources,
)
from engine.workspace.assets.asset import Asset, Point
from engine.workspace.assets.database import Database, looking
from engine.workspace.assets.views import AssetSummary, History, PointSummary, Reading, Sparkline
from engine.workspace.assets.watch_news import WatchNews
from engine.workspace.store import Store

_HISTORY = """
SELECT number, time_s, state, file, digest, quantities, measurements, top_hz, spectrum
FROM readings JOIN judgements ON reading = number WHERE point = ? AND standing = 0 ORDER BY time_s, number
"""
_STATES = {state.value: state for state in State}  # much quicker than calling the class


def overview(store: Store) -> tuple[AssetSummary, ...]:
    with looking(store) as database:
        assets = register.listed(database)
        noted = notes.notes_by_asset(database, assets)
        news = WatchNews.of(database)
        summaries = [_asset_summary(database, asset, noted[asset.key], news) for asset in assets]
    return tuple(sorted(summaries, key=lambda summary: summary.rank, reverse=True))


def summary(store: Store, asset: Asset | str) -> AssetSummary:
    with looking(store) as database:
        stored = register.require(database, asset)
        return _asset_summary(database, stored, notes.notes_of(database, stored), WatchNews.of(database))


def history(store: Store, asset: Asset | str, point_name: str | None) -> History:
    with looking(store) as database:
        stored = register.require(database, asset)
        noted = notes.notes_of(database, stored)
        if point_name is not None:
            head = _point_summary(database, stored, stored.point(point_name), noted)
        elif worst := _asset_summary(database, stored, noted, WatchNews.of(database)).worst:
            head = _point_summary(
                database, stored, worst.point, noted
            )  # a history ends with its last reading
        else:
            raise InputError(Message("{asset} has no points yet.", asset=stored.name))
        cursor = database.sql.execute(_HISTORY, [head.point.key])
        names, rows = [column[0] for column in cursor.description], cursor.fetchall()
        columns = dict(zip(names, zip(*rows, strict=True) if rows else [()] * len(names), strict=True))
        layouts = {number: database.quantities(number) for number in dict.fromkeys(columns["quantities"])}
    return History(
        asset=stored,
        point=head.point,
        numbers=np.array(columns["number"], int),
        times_s=np.array(columns["time_s"], float),
        states=tuple(_STATES[state] for state in columns["state"]),
        files=columns["file"],
        digests=columns["digest"],
        quantities={quantity.key: quantity for layout in layouts.values() for quantity in layout},
        values=_value_columns(layouts, np.array(columns["quantities"], int), columns["measurements"]),
        spectra_db=_stacked(columns["spectrum"]),
        spectra_top_hz=np.array(columns["top_hz"], float),
        notes=head.notes,
        latest=head.latest,
        leading_key=head.sparkline.quantity.key if head.sparkline else None,
    )


def reading(store: Store, number: int) -> Reading:
    with looking(store) as database:
        row = next(readings.rows_where(database, "number = ?", [number]), None)
        asset = register.owner_of_point(database, row.point) if row else None
        if row is None or asset is None:
            raise InputError(Message("The reading is no longer in the history."))
        point = next(point for point in asset.points if point.key == row.point)
        judged, stated = judging.as_judged(database, asset, row), database.shared(row.stated)
        seen = known_files.sightings(database, point).get(row.digest, [])
    path = next(known_files.still_holding(row.digest, seen), None)
    # A log that has grown no longer has its digest, and is still the file to open.
    last_known = seen[0][0] if seen else store.folder / Path(row.file)
    source = sources.of_reading(asset, point, path or last_known, stated, row.time_s)
    return Reading(
        asset, point, judged, source, path is not None or bool(row.period and last_known.is_file())
    )


def outdated_count(store: Store, asset: Asset) -> int:
    with looking(store) as database:
        by_settings = readings.outdated_count(database, asset)
    return by_settings + sum(not is_counted for _, _, is_counted in corrections.corrected(store, asset))


def _asset_summary(database: Database, asset: Asset, noted: Sequence[Note], news: WatchNews) -> AssetSummary:
    now, stored = datetime.now(), (_point_summary(database, asset, point, noted) for point in asset.points)
    points = [overdue.as_of(now, asset, news.added_to(asset, point)) for point in stored]
    return AssetSummary(asset, tuple(sorted(points, key=lambda each: each.rank, reverse=True)), tuple(noted))


def _point_summary(database: Database, asset: Asset, point: Point, noted: Sequence[Note]) -> PointSummary:
    own_notes = notes.about(point, noted)
    stored = database.sql.execute("SELECT record FROM summaries WHERE point = ?", [point.key]).fetchone()
    if stored is None:
        return PointSummary(point, notes=own_notes)
    record = json.loads(stored[0])
    (row,) = readings.rows_where(database, "number = ?", [record["reading"]])
    time_left = record["time_left"] and formats.time_left_from(record["time_left"])
    latest = replace(judging.as_judged(database, asset, row), time_left=time_left)
    sparkline = None
    if line := record["sparkline"]:
        quantity = formats.quantity_from(line["quantity"])
        sparkline = Sparkline(quantity, np.array(line["times_s"]), np.array(line["values"]))
    return PointSummary(point, record["count"], _unless_renewed(latest, own_notes), sparkline, own_notes)


def _unless_renewed(latest: Assessment, own_notes: Sequence[Note]) -> Assessment:
    """What was found in a part that has since been replaced says nothing of the new one, good or bad."""
    assert latest.recorded_at
    if not any(latest.recorded_at < renewal <= datetime.now() for renewal in judging.renewals_in(own_notes)):
        return latest
    waiting = Message("It has not been measured since it was renewed.")
    condition = replace(Condition.of([], unchecked=[waiting]), is_renewed=True)
    return replace(latest, condition=condition, measurements=(), onset_at=None, time_left=None)


def _value_columns(
    layouts: Mapping[int, Sequence[Quantity]], layout_of_row: np.ndarray, measurements: Sequence[bytes]
) -> dict[str, np.ndarray]:
    columns: dict[str, np.ndarray] = {}
    for number, quantities in layouts.items():
        rows = np.flatnonzero(layout_of_row == number)
        joined = b"".join(measurements[row] for row in rows.tolist())
        block = np.frombuffer(joined, readings.VALUE_TYPE).reshape(len(rows), len(quantities))
        for quantity, values in zip(quantities, block.T, strict=True):
            columns.setdefault(quantity.key, np.full(len(measurements), np.nan))[rows] = values
    return columns


def _stacked(spectra: Sequence[bytes | None]) -> np.ndarray:
    """Readings by bands."""
    size = max((len(spectrum) for spectrum in spectra if spectrum), default=0)
    bands = size // np.dtype(readings.LEVEL_TYPE).itemsize
    blank = np.full(bands, np.nan, readings.LEVEL_TYPE).tobytes()
    joined = bytearray().join(
        spectrum if spectrum and len(spectrum) == size else blank for spectrum in spectra
    )
    return np.frombuffer(joined, readings.LEVEL_TYPE).reshape(len(spectra), bands)
