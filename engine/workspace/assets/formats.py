"""Assets and the parts of an assessment as keys and values, in workspaces and in exported assets.

This is a lasting format: each key is written out here, so that renaming a class or a field changes nothing
stored. The readers also check types, because an exported asset may come from anywhere.
"""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path

import numpy as np

from engine.condition.assessment import Assessment
from engine.condition.finding import Finding
from engine.condition.history import BaselineChoice
from engine.condition.limit import Limit, Origin, levels_from
from engine.condition.measurement import Quantity
from engine.condition.outlook import Fan, TimeLeft
from engine.condition.state import State
from engine.core.settings import Settings
from engine.data.context import restored
from engine.data.options import ImportOptions
from engine.figures.calendar import position_of, time_at
from engine.messages import as_record, from_record
from engine.model.task import TaskKind
from engine.tasks.registry import get_task
from engine.workspace.assets.asset import Asset, Point
from engine.workspace.merging import Record
from engine.workspace.store import Json, Store


@dataclass(frozen=True)
class Basis:
    """What an assessment rests on. It seldom differs between readings, which therefore share one record of it."""

    channel: str | None
    limits: Mapping[str, Limit]
    compared_with: tuple[str, ...]
    unchecked: tuple[str, ...]
    notes: tuple[str, ...]
    context: Settings


def context_type(task_name: str) -> type[Settings]:
    """Of a point's `context`."""
    task = get_task(task_name)
    if task.kind is TaskKind.RECORDINGS:
        return task.context
    from engine.pipelines.tables.choices import TableChoices  # it loads polars

    return TableChoices


def asset_record(asset: Asset, store: Store) -> Record:
    return {
        "key": asset.key,
        "name": asset.name,
        "task": asset.task,
        "place": asset.place,
        "points": [_point_record(point, store) for point in asset.points],
        "folders": [store.reference(Path(path)) for path in asset.folders],
        "shared_folders": [store.reference(Path(path)) for path in asset.shared_folders],
        "manifests": [store.reference(Path(path)) for path in asset.manifests],
        "patterns": asset.patterns,
        "listed_as": asset.listed_as,
        "removed_devices": asset.removed_devices,
        "simulated": asset.is_simulated,
    }


def asset_from(record: Record, store: Store) -> Asset:
    task = text_from(record["task"])
    return Asset(
        name=text_from(record["name"]),
        task=task,
        points=tuple(_point_from(point, context_type(task), store) for point in record["points"]),
        place=text_from(record["place"]),
        folders=tuple(store.folder / path for path in record["folders"]),
        shared_folders=tuple(store.folder / path for path in record["shared_folders"]),
        manifests=tuple(store.folder / path for path in record["manifests"]),
        patterns=_texts_from(record["patterns"]),
        listed_as=optional_text_from(record["listed_as"]),
        removed_devices=_texts_from(record["removed_devices"]),
        is_simulated=bool(record["simulated"]),
        key=text_from(record["key"]),
    )


def _point_record(point: Point, store: Store) -> Record:
    span = point.baseline.span
    return {
        "key": point.key,
        "name": point.name,
        "channel": point.channel,
        "options": point.options.given(),
        "context": point.context.given(),
        "adopted": dict(point.adopted),
        "limits": dict(point.limits),
        "baseline_count": point.baseline.count,
        "baseline_span_s": span and [position_of(time) for time in span],
        "model": point.model,
        "folder": point.folder and store.reference(Path(point.folder)),
        "subfolder": point.subfolder,
    }


def _point_from(record: Record, context: type[Settings], store: Store) -> Point:
    span = _pair_from(record["baseline_span_s"])
    return Point(
        name=text_from(record["name"]),
        channel=optional_text_from(record["channel"]),
        options=ImportOptions.parse(record["options"]),
        context=restored(context, record["context"]),
        limits={key: levels_from(levels) for key, levels in record["limits"].items()},
        baseline=BaselineChoice(int(record["baseline_count"]), span and (time_at(span[0]), time_at(span[1]))),
        model=optional_text_from(record["model"]),
        folder=record["folder"] and store.folder / record["folder"],
        subfolder=_texts_from(record["subfolder"]),
        adopted=dict(record["adopted"]),
        key=text_from(record["key"]),
    )


def quantity_record(quantity: Quantity) -> Record:
    title, unit = as_record(quantity.title), as_record(quantity.unit)
    return {"key": quantity.key, "title": title, "unit": unit, "worse_when": quantity.worse_when}


def quantity_from(record: Record) -> Quantity:
    if record["worse_when"] not in ("high", "low", None):
        raise ValueError("worse_when")
    return Quantity(
        text_from(record["key"]), text_from(record["title"]), text_from(record["unit"]), record["worse_when"]
    )


def findings_record(findings: Sequence[Finding]) -> list[Record]:
    return [
        {
            "key": finding.key,
            "state": finding.state.value,
            "title": as_record(finding.title),
            "evidence": as_record(finding.evidence),
            "action": as_record(finding.action),
            "names_cause": bool(finding.names_cause),
            "weight": float(finding.weight),
            "span_s": finding.span_s and [float(edge) for edge in finding.span_s],
            "yields_to": finding.yields_to,
            "explains": finding.explains,
            "measured_by": finding.measured_by,
        }
        for finding in findings
    ]


def findings_from(records: Sequence[Record]) -> tuple[Finding, ...]:
    return tuple(
        Finding(
            key=text_from(record["key"]),
            state=State(record["state"]),
            title=text_from(record["title"]),
            evidence=text_from(record["evidence"]),
            action=text_from(record["action"]),
            names_cause=bool(record["names_cause"]),
            weight=float(record["weight"]),
            span_s=_pair_from(record["span_s"]),
            yields_to=_texts_from(record["yields_to"]),
            explains=optional_text_from(record["explains"]),
            measured_by=optional_text_from(record.get("measured_by")),  # workspaces of format 2 have none
        )
        for record in records
    )


def basis_of(assessment: Assessment) -> Basis:
    condition = assessment.condition
    return Basis(
        assessment.channel,
        assessment.limits,
        condition.compared_with,
        condition.unchecked,
        assessment.notes,
        assessment.context,
    )


def basis_record(basis: Basis) -> Record:
    return {
        "channel": basis.channel,
        "limits": [
            {
                "quantity": quantity_record(limit.quantity),
                "levels": levels_from(limit.written),
                "origin": limit.origin.value,
                "title": as_record(limit.title),
            }
            for limit in basis.limits.values()
        ],
        "compared_with": as_record(basis.compared_with),
        "unchecked": as_record(basis.unchecked),
        "notes": as_record(basis.notes),
        "context": basis.context.given(),
    }


def basis_from(record: Record, task_name: str) -> Basis:
    limits = [
        Limit.of(
            quantity_from(limit["quantity"]),
            levels_from(limit["levels"]),
            Origin(limit["origin"]),
            text_from(limit["title"]),
        )
        for limit in record["limits"]
    ]
    return Basis(
        optional_text_from(record["channel"]),
        {limit.key: limit for limit in limits},
        _texts_from(record["compared_with"]),
        _texts_from(record["unchecked"]),
        _texts_from(record["notes"]),
        restored(context_type(task_name), record["context"]),
    )


def time_left_record(time_left: TimeLeft) -> Record:
    fan = time_left.fan
    return {
        "quantity": quantity_record(time_left.quantity),
        "level": float(time_left.level),
        "median_s": float(time_left.median_s),
        "lower_s": float(time_left.lower_s),
        "upper_s": float(time_left.upper_s),
        "fan": fan and [curve.tolist() for curve in (fan.ahead_s, fan.low, fan.median, fan.high)],
    }


def time_left_from(record: Record) -> TimeLeft:
    fan = record["fan"] and Fan(*map(np.array, record["fan"]))
    quantity = quantity_from(record["quantity"])
    return TimeLeft(quantity, record["level"], record["median_s"], record["lower_s"], record["upper_s"], fan)


def text_from(record: Json) -> str:
    """A message, or plain text."""
    if not isinstance(text := from_record(record), str):
        raise TypeError(type(text).__name__)
    return text


def optional_text_from(record: Json) -> str | None:
    return None if record is None else text_from(record)


def _texts_from(records: Json) -> tuple[str, ...]:
    return tuple(map(text_from, records))


def _pair_from(record: Json) -> tuple[float, float] | None:
    if record is None:
        return None
    first, second = map(float, record)
    return first, second
