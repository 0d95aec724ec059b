"""Whether an arrival is a new reading, a later version of one that the point has, or nothing new."""

from engine.data.examples import Example
from engine.figures.calendar import DAY_S, position_of
from engine.messages import printable
from engine.workspace.assets import known_files, readings, sources
from engine.workspace.assets.asset import Point
from engine.workspace.assets.database import Database
from engine.workspace.assets.readings import Measured, Row, Standing, rows_where
from engine.workspace.merging import Record

_NOT_SUPERSEDED = f"standing IN ({Standing.CURRENT:d}, {Standing.WITHDRAWN:d})"


def append(database: Database, point: Point, measured: Measured, *, again: bool = False) -> int:
    """Add a reading, and return how many it superseded.

    One that the point has already is left out, unless it is corrected, or measured `again` with another setup.
    """
    if not again and not is_news(database, point, measured.identity, measured.source):
        return 0
    if measured.period:
        earlier = _earlier_periods(database, point, measured)
        if any(row.time_s > measured.time_s for row in earlier) or _is_in_a_longer(database, point, measured):
            return 0
    else:
        earlier = _earlier_recordings(database, point, measured, again=again)
    if again and any((row.identity, row.setup) == (measured.identity, measured.setup) for row in earlier):
        return 0
    readings.supersede(database, earlier)
    is_still_undated = again and any(not row.is_dated for row in earlier)
    readings.insert(database, point, measured.undated() if is_still_undated else measured)
    return len(earlier)


def is_news(database: Database, point: Point, identity: str, source: Example | None) -> bool:
    """Whether the point lacks this content, or `source` corrects it, or puts it back where it was replaced."""
    last = last_version(database, point, identity)
    if last is None or source is None:
        return last is None
    if last.standing == Standing.SUPERSEDED:
        return last.file == _file_of(database, source)
    return corrects(database, point, source, last)


def last_version(database: Database, point: Point, identity: str) -> Row | None:
    """The one that is not superseded, if there is one."""
    rows = rows_where(database, "point = ? AND identity = ?", [point.key, identity])
    return max(rows, key=lambda row: (row.standing != Standing.SUPERSEDED, row.number), default=None)


def corrects(database: Database, point: Point, source: Example, row: Row) -> bool:
    """Whether it gives the reading another date or other cells. Silence corrects nothing, and nor does a copy."""
    time = source.recorded_at or sources.time_in_name(source.path)
    if not source.recorded_at and time == sources.time_in_name(database.store.folder / row.file):
        time = None  # the name says what it always said, which a manifest may have overruled
    has_other_date = time is not None and position_of(time) != row.time_s
    has_cells = source.recorded_at or source.context.given() or source.options.given()
    stated = sources.stated_for(point, source)
    has_other_cells = has_cells and not readings.is_same_record(stated, database.shared(row.stated))
    if not (has_other_date or has_other_cells):
        return False
    if row.file == _file_of(database, source):
        return True
    seen = known_files.sightings(database, point).get(row.digest, [])
    return all(path.samefile(source.path) for path in known_files.still_holding(row.digest, seen))


def _earlier_recordings(database: Database, point: Point, measured: Measured, *, again: bool) -> list[Row]:
    """Those of the same content, and those of the same file and time, as when it was read while being written."""
    file = measured.assessment.file
    # A recording's identity differs if it has a signal under one setup and none under the other.
    clause = f"point = ? AND {_NOT_SUPERSEDED} AND time_s = ? AND (file = ? OR digest = ?)"
    alike = list(
        rows_where(database, clause, [point.key, measured.time_s, file, measured.digest if again else None])
    )
    # The identity of a file with no signal changes with its date. Live readings that have no file are all distinct.
    if file and measured.is_dated and not measured.assessment.measurements:
        clause = f"point = ? AND {_NOT_SUPERSEDED} AND file = ? AND digest = ?"
        alike += rows_where(database, clause, [point.key, file, measured.digest])
    same_span = [row for row in alike if _span(database.shared(row.stated)) == _span(measured.stated)]
    # The plus keeps SQLite from choosing the index that would walk through the point's whole history.
    clause = f"point = ? AND identity = ? AND +{_NOT_SUPERSEDED}"
    return list({*same_span, *rows_where(database, clause, [point.key, measured.identity])})


def _earlier_periods(database: Database, point: Point, measured: Measured) -> list[Row]:
    """Those that begin with the same row, and the shorter ones within it, as an overlapping export leaves."""
    clause = f"point = ? AND period = ? AND +{_NOT_SUPERSEDED}"
    same_start = list(rows_where(database, clause, [point.key, measured.period]))
    clause = (
        f"point = :point AND {_NOT_SUPERSEDED} AND time_s BETWEEN :from_s AND :to_s AND layout = :layout "
        "AND from_s >= :from_s AND time_s - from_s < :to_s - :from_s"
    )
    return list({*same_start, *rows_where(database, clause, _extent(point, measured))})


def _is_in_a_longer(database: Database, point: Point, measured: Measured) -> bool:
    clause = (  # no period is longer than a day
        f"point = :point AND {_NOT_SUPERSEDED} AND time_s BETWEEN :to_s AND :to_s + {DAY_S} "
        "AND layout = :layout AND from_s <= :from_s AND time_s - from_s > :to_s - :from_s"
    )
    return bool(list(rows_where(database, clause, _extent(point, measured))))


def _extent(point: Point, measured: Measured) -> Record:
    return {"point": point.key, "from_s": measured.from_s, "to_s": measured.time_s, "layout": measured.layout}


def _span(stated: Record) -> tuple[float | None, float | None]:
    return stated.get("start_s"), stated.get("end_s")


def _file_of(database: Database, source: Example) -> str:
    return printable(database.store.reference(source.path))
