"""What follows the pages on assets: measurements, notes, and the readings with their files' hashes."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from pathlib import Path

import numpy as np

from engine.condition import wording
from engine.condition.finding import Finding
from engine.condition.trend.trend import Trend
from engine.condition.trend.wording import note_text
from engine.figures.calendar import position_of, second_text
from engine.figures.types import Grid
from engine.messages import Message, facts, printable, sentences
from engine.report.case import MOST_DRAWN_POINTS, Case, PointCase
from engine.report.document import Block, Passage, Report, sha256, shortened

LISTED_READINGS = 18  # shared among the points, so that the annex stays near one page
FEWEST_LISTED = 3  # of each point: its first reading, its onset and its last
MOST_NOTES = 10


def annex(blocks: Sequence[Block]) -> tuple[Report, ...]:
    """None, if there is nothing to put in it."""
    return (Report(Message("Annex"), "", (), tuple(map(shortened, blocks))),) if blocks else ()


def asset_details(case: Case) -> Iterator[Block]:
    """The latest measurements of its worst point, and the latest notes."""
    if latest := case.worst.latest:
        if latest.condition.findings[1:]:
            yield Passage(Message("All the findings"), tuple(map(finding_text, latest.condition.findings)))
        if case.has_pass_or_fail and wording.tested_limits(latest):
            yield wording.pass_or_fail_grid(latest)
        if latest.measurements:
            title = Message("The last reading of {point}", point=case.worst.name or case.name)
            yield replace(wording.measurements_grid(latest), title=title)
    if case.notes:
        yield Passage(Message("The latest notes"), tuple(map(note_text, case.notes[-MOST_NOTES:])))


def finding_text(finding: Finding) -> str:
    opening = Message("{finding} ({state}).", finding=finding.title, state=wording.state_text(finding.state))
    return sentences(opening, finding.evidence)


def readings_annex(case: Case, points: Sequence[PointCase], assets: int = 1) -> Iterator[Grid]:
    """The readings that matter most, of those `points` that are drawn. So many `assets` share the annex."""
    drawn = [(point.name, point.trend) for point in points[:MOST_DRAWN_POINTS] if point.trend]
    for name, trend in drawn:
        listed = _most_telling(trend, max(FEWEST_LISTED, LISTED_READINGS // (assets * len(drawn))))
        title = Message(
            "{point}: {listed:,} of {total:,} readings",
            point=facts(case.name, name),
            listed=len(listed),
            total=len(trend.times_s),
        )
        columns = (Message("Recorded"), Message("State"), Message("File"), "SHA-256")
        rows = tuple(_reading_row(trend, index) for index in listed)
        yield Grid(title, columns, rows, row_states=tuple(trend.states[index] for index in listed))


def _most_telling(trend: Trend, most: int) -> list[int]:
    """Positions, in order: the last, the onset and the first; then the latest changes of state; then the latest."""
    last = len(trend.times_s) - 1
    onset_at = trend.latest.onset_at if trend.latest else None
    onset = min(last, int(np.searchsorted(trend.times_s, position_of(onset_at)))) if onset_at else last
    changes = np.flatnonzero(trend.state_array[1:] != trend.state_array[:-1]) + 1
    wanted = [last, onset, 0, *changes[::-1][:most].tolist(), *range(last, max(0, last - most), -1)]
    return sorted(list(dict.fromkeys(wanted))[:most])


def _reading_row(trend: Trend, index: int) -> tuple[str, str, str, str]:
    """A report is handed on, so it gives a file's name, and not its whole path."""
    path = Path(trend.files[index])
    return (
        second_text(trend.times_s[index]),
        wording.state_text(trend.states[index]),
        printable(path.name),
        trend.digests[index] if trend.digests else sha256(path),
    )
