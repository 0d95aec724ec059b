"""The reports on one asset and on all. The first page of each is all that most readers need."""

from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import replace
from datetime import datetime

from engine.condition import wording
from engine.condition.assessment import Assessment
from engine.condition.state import State
from engine.condition.trend.chart import calendar_chart
from engine.condition.trend.spectra import stacked_spectra
from engine.condition.trend.trend import Trend
from engine.condition.trend.wording import (
    brief_time_left,
    note_text,
    onset_text,
    time_and_age,
    time_left_text,
)
from engine.condition.wording import NO_READINGS, marked_name
from engine.core.formatting import Cell, cell_text
from engine.figures.calendar import minute_text
from engine.figures.types import Chart, Grid
from engine.messages import Message, clauses, facts
from engine.report.annex import annex, asset_details, finding_text, readings_annex
from engine.report.case import MOST_DRAWN_POINTS, Case, PointCase
from engine.report.document import SIMULATED, Block, Facts, Report

# What fits on a first page at its full size. The annex has the rest.
MOST_OTHER_POINTS = 8
MOST_POINTS_WITH_SPECTRA = 4
MOST_ASSETS = 10
MOST_OTHER_FAULTS = 2
LONGEST_NOTE = 300  # characters


def asset_report(case: Case, more: Sequence[Block] = ()) -> Report:
    """`more` ends the annex."""
    blocks = [*asset_details(case)]
    if case.points[1 + MOST_OTHER_POINTS :]:
        blocks.append(_points_grid(Message("All its points"), case.points))
    return replace(_asset_page(case), following=annex([*blocks, *readings_annex(case, case.points), *more]))


def all_assets_report(cases: Sequence[Case], more: Sequence[Block] = ()) -> Report:
    """There must be at least one. `more` ends the annex."""
    cases = sorted(cases, key=lambda case: case.worst.rank, reverse=True)
    urgent = [case for case in cases if case.worst.state.needs_attention]
    states = Counter(case.worst.state for case in cases)
    caution = [SIMULATED] if all(case.is_simulated for case in cases) else []
    listed = _assets_grid(
        Message("Each asset at its latest reading, the worst first"), cases[:MOST_ASSETS], bool(caution)
    )
    blocks: list[Block] = [listed]
    if urgent:
        title = Message("The worst: {asset}", asset=_full_name(urgent[0]))
        blocks += [replace(_facts(urgent[0], is_brief=True), title=title), *_worst_assets_chart(cases)]
    paragraphs = [*caution, wording.tally_text({state: states[state] for state in State if states[state]})]
    rest: list[Block] = []
    if cases[MOST_ASSETS:]:
        paragraphs.append(Message("The annex lists those that do not fit here."))
        rest.append(_assets_grid(Message("The other assets"), cases[MOST_ASSETS:], bool(caution)))
    readings = (grid for case in urgent for grid in readings_annex(case, [case.worst], len(urgent)))
    verdict = Message.counted(
        "{urgent:,} of {count:,} asset needs attention",
        "{urgent:,} of {count:,} assets need attention",
        len(cases),
        urgent=len(urgent),
    )
    return Report(
        Message("Condition of the assets"),
        verdict,
        tuple(paragraphs),
        tuple(blocks),
        state=cases[0].worst.state,
        is_one_page=True,
        following=(*map(_asset_page, urgent), *annex([*rest, *readings, *more])),
    )


def _asset_page(case: Case) -> Report:
    worst, others = case.worst, case.points[1:]
    blocks: list[Block] = [_facts(case)] if worst.latest else []
    if worst.trend and (chart := _chart(case.trends)):
        blocks.append(chart)
        has_room = len(case.points) <= MOST_POINTS_WITH_SPECTRA
        if has_room and chart.x.limits and (spectra := stacked_spectra(worst.trend, chart.x.limits)):
            blocks.append(spectra)
    if others:
        is_whole = len(others) <= MOST_OTHER_POINTS
        title = Message("Its other points") if is_whole else Message("The worst of its other points")
        blocks.append(_points_grid(title, others[:MOST_OTHER_POINTS]))
    return Report(
        facts(case.name, case.place),
        Message("{state}: {headline}", state=wording.state_text(worst.state), headline=_finding(worst)),
        (SIMULATED,) if case.is_simulated else (),
        tuple(blocks),
        state=worst.state,
        is_one_page=True,
    )


def _facts(case: Case, *, is_brief: bool = False) -> Facts:
    worst = case.worst
    latest = worst.latest
    assert latest
    lines = [
        (Message("Point"), worst.name),
        (Message("Evidence"), wording.sentence(latest.condition)),
        *(() if is_brief else _other_findings(latest)),
        (Message("Onset"), onset_text(latest)),
        (Message("Time left"), _time_left(case)),
        (Message("What to do"), wording.action(latest.condition)),
        (Message("Not checked"), "" if is_brief else wording.unchecked_text(latest.condition)),
        (Message("Equipment"), "" if is_brief else _machine(latest)),
        (Message("Last reading"), "" if is_brief else _last_reading(worst)),
        (Message("Latest note"), _latest_note(case)),
    ]
    return Facts("", tuple((heading, text) for heading, text in lines if text))


def _other_findings(latest: Assessment) -> Iterator[tuple[str, str]]:
    """A second fault has its evidence here. The rest, such as levels, are only named, and the annex has theirs."""
    others = latest.condition.findings[1:]
    faults = [finding for finding in others if finding.names_cause][:MOST_OTHER_FAULTS]
    for fault in faults:
        yield Message("Also found"), finding_text(fault)
    rest = [
        Message("{finding} ({state})", finding=finding.title, state=wording.state_text(finding.state))
        for finding in others
        if finding not in faults
    ]
    if rest:
        yield Message("Also found"), Message("{findings}.", findings=rest)


def _time_left(case: Case) -> str:
    """A point that is in danger now is not eclipsed by the estimate for another."""
    point = case.worst if case.worst.state is State.DANGER else case.soonest
    if not (point.latest and point.latest.recorded_at):
        return ""
    text = time_left_text(point.latest)
    return text if point is case.worst else Message("At {point}: {estimate}", point=point.name, estimate=text)


def _machine(latest: Assessment) -> str:
    """What the analysis took it to be, such as its speed and its bearing. Empty where a task asks for none of it."""
    settings, given = latest.context.declarations(), latest.context.given()
    stated = [
        Message("{name}: {value} {unit}", name=each.title, value=cell_text(given[each.name]), unit=each.unit)
        if each.unit
        else Message("{name}: {value}", name=each.title, value=cell_text(given[each.name]))
        for each in settings
        if each.name in given
    ]
    if stated:
        return Message("{facts}.", facts=clauses(*stated))
    return Message("Nothing was stated of it.") if settings else ""


def _last_reading(point: PointCase) -> str:
    if not (point.latest and point.latest.recorded_at):
        return ""
    return Message.counted(
        "{time}, the only reading.",
        "{time}, the last of {count:,} readings.",
        point.count,
        time=time_and_age(point.latest.recorded_at, datetime.now()),
    )


def _latest_note(case: Case) -> str:
    if not case.notes:
        return ""
    note = case.notes[-1]
    is_long = len(note.text) > LONGEST_NOTE
    return note_text(replace(note, text=f"{note.text[:LONGEST_NOTE]}…") if is_long else note)


def _chart(trends: Sequence[Trend]) -> Chart | None:
    """Of the measurement that tells the story of the first."""
    quantity = trends[0].quantities.get(trends[0].leading_key or "")
    return calendar_chart(trends, quantity) if quantity else None


def _worst_assets_chart(cases: Sequence[Case]) -> list[Chart]:
    """The worst asset, beside the next worst of its place that have the same measurement."""
    worst = cases[0].worst.trend
    if worst is None:
        return []
    alike = [
        replace(trend, name=case.name)
        for case in cases
        if (trend := case.worst.trend) and case.place == cases[0].place and worst.leading_key in trend.values
        if trend.times_s[0] <= worst.times_s[-1] and trend.times_s[-1] >= worst.times_s[0]
    ]
    chart = _chart(alike[:MOST_DRAWN_POINTS]) if alike else None
    return [chart] if chart else []


def _full_name(case: Case) -> str:
    return marked_name(case.name, is_simulated=case.is_simulated)


def _finding(point: PointCase) -> str:
    """The weightiest."""
    if point.latest is None:
        return NO_READINGS
    findings = point.latest.condition.findings
    return findings[0].title if findings else wording.headline(point.latest.condition)


def _assets_grid(title: str, cases: Sequence[Case], is_all_simulated: bool) -> Grid:
    """Where all is simulated the report says so once, and not in each line."""
    leading: dict[str, list[Cell]] = {
        Message("Asset"): [case.name if is_all_simulated else _full_name(case) for case in cases],
        Message("Place"): [case.place for case in cases],
        Message("Point"): [case.worst.name if case.points[1:] else "" for case in cases],
    }
    return _grid(title, leading, [case.worst for case in cases], [case.soonest for case in cases])


def _points_grid(title: str, points: Sequence[PointCase]) -> Grid:
    return _grid(title, {Message("Point"): [point.name for point in points]}, points, points)


def _grid(
    title: str, leading: dict[str, list[Cell]], points: Sequence[PointCase], soonest: Sequence[PointCase]
) -> Grid:
    """A line for each of the `points`, with the time left of its `soonest`. Empty columns are left out."""
    readings, now = [point.latest for point in points], datetime.now()
    estimates: list[Cell] = [
        "" if point.state is State.DANGER else brief_time_left(first.latest, now, is_overdue=first.is_overdue)
        for point, first in zip(points, soonest, strict=True)
    ]
    columns: dict[str, list[Cell]] = {
        **leading,
        Message("State"): [wording.state_text(point.state) for point in points],
        Message("Finding"): [_finding(point) for point in points],
        Message("Onset"): [minute_text(row.onset_at) if row and row.onset_at else "" for row in readings],
        Message("Time left"): estimates,
        Message("Last reading"): [time_and_age(row.recorded_at, now) if row else "" for row in readings],
    }
    filled = {heading: cells for heading, cells in columns.items() if any(cells)}
    rows = tuple(zip(*filled.values(), strict=True))
    return Grid(title, tuple(filled), rows, row_states=tuple(point.state for point in points))
