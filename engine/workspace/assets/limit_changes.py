"""Holding stored measurements against the limits that a point has now, with no need of their files."""

from collections.abc import Mapping, Sequence
from dataclasses import replace

from engine.condition.assessment import Assessment
from engine.condition.condition import Condition
from engine.condition.finding import Finding
from engine.condition.limit import Limit, Origin
from engine.condition.state import State
from engine.messages import Message
from engine.model.task import Task, TaskKind
from engine.pipelines.recordings.spans import limits_in_force


def under_limits(measured: Assessment, task: Task, given: Sequence[Limit]) -> Assessment:
    """The assessment as it would have been with the user's limits `given`."""
    before = {key: limit.written for key, limit in measured.limits.items() if limit.origin is Origin.USER}
    now = {limit.key: limit for limit in given}
    changed = {key for key in {*before, *now} if key not in now or before.get(key) != now[key].written}
    if not changed:
        return measured
    if task.kind is TaskKind.RECORDINGS:
        learnt = {key: limit for key, limit in measured.limits.items() if limit.origin is Origin.BASELINE}
        now = learnt | limits_in_force(task.instrument, measured.context, given)
    condition, values = measured.condition, measured.values
    kept = (_restated(finding, changed, now, values) for finding in condition.findings)
    passed = (
        now[each.key].finding_in(each) for each in measured.measurements if each.key in changed & now.keys()
    )
    earlier_titles = {limit.title for limit in measured.limits.values()}
    compared_with = [
        *(title for title in condition.compared_with if title not in earlier_titles),
        *(
            limit.title
            for key, limit in now.items()
            if key in values and limit.origin is not Origin.RULE_OF_THUMB
        ),
    ]
    unmeasured = [
        Message("Your limit on {key} was not checked, because that could not be measured.", key=limit.key)
        for limit in given
        if limit.key not in values
    ]
    unchecked = [text for text in condition.unchecked if not _is_about(text, changed)]
    judged = Condition.of(filter(None, [*kept, *passed]), compared_with, [*unchecked, *unmeasured])
    return replace(measured, condition=judged, limits=now)


def _restated(
    finding: Finding, changed: set[str], limits: Mapping[str, Limit], values: Mapping[str, float]
) -> Finding | None:
    """None for a finding that only an earlier limit made. A model's class may bear a column's name, and stays."""
    if finding.key in changed and not finding.names_cause:
        return None
    if finding.explains is None or finding.explains not in changed:
        return finding
    limit = limits.get(finding.explains)
    state = limit.state_of(values[limit.key]) if limit else State.GOOD
    return None if state is State.GOOD else replace(finding, state=state)


def _is_about(unchecked: str, keys: set[str]) -> bool:
    """Whether it is a remark on the limit of one of these measurements."""
    return isinstance(unchecked, Message) and unchecked.values.get("key") in keys
