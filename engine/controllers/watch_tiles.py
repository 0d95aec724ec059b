"""What the Live tab says of each watch: its tile on the wall, and the banner of one of its points."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace

from engine.api.trends import point_title
from engine.condition import wording
from engine.condition.alarm import Alarm
from engine.condition.condition import Condition
from engine.condition.finding import Finding
from engine.condition.limit import amount
from engine.condition.state import State
from engine.controllers.answer import Answer, condition_answer
from engine.controllers.watch_link import Seen
from engine.messages import Message, facts, sentences
from engine.tasks.registry import TITLES
from engine.watches.views import PointView, no_verdict

_PAUSED = no_verdict(
    Message("Paused"), Message("Nothing is being judged."), Message("Press Resume to go on.")
)
_UNANSWERED = no_verdict(
    Message("Not answering"),
    Message("The watch may have stopped, or be running on another computer."),
    Message("This console takes it over as soon as no other NavDiag holds it."),
)


@dataclass(frozen=True)
class WatchTile:
    key: str  # its asset's
    name: str
    state: State | None  # None until it has a verdict
    headline: str
    detail: str  # its task, and the point and the value that matter most
    points: tuple[State | None, ...] = ()  # if it has several
    alarms: int = 0  # that are active or unacknowledged


def tiles_of(watches: Iterable[Seen], alarms: Sequence[Alarm]) -> list[WatchTile]:
    """Those that need attention come first, the worst at the top. The others keep their places.

    `alarms` are those that are active or unacknowledged.
    """
    tiles = [
        _tile(seen, [alarm for alarm in alarms if seen.watch.asset.key in alarm.asset_keys])
        for seen in watches
    ]
    return sorted(
        tiles, key=lambda tile: -tile.state.severity() if tile.state and tile.state.needs_attention else 0
    )


def _tile(seen: Seen, alarms: Sequence[Alarm]) -> WatchTile:
    asset, points, worst = seen.watch.asset, seen.view.points if seen.view else (), worst_point(seen)
    condition = _condition(seen, worst)
    value = worst.value if worst and not _trouble(seen) else None
    is_singled_out = worst and len(points) > 1 and worst.condition and worst.condition.findings
    return WatchTile(
        asset.key,
        seen.watch.title,
        condition.state if condition else None,
        _headline(seen, condition) if condition else _waiting_text(seen),
        facts(
            title_of(seen, worst.name) if worst and is_singled_out else TITLES[asset.task],
            amount(value.value, value.quantity.unit)
            if value and value.quantity.unit not in ("", "%")
            else "",
        ),
        tuple(None if _trouble(seen) else point.state for point in points) if len(points) > 1 else (),
        len(alarms),
    )


def answer_of(seen: Seen, point: PointView | None) -> Answer:
    """The banner, for one point or for a watch that shows none yet."""
    plan, view = seen.watch.plan, seen.view
    subject = facts(
        *(view.remarks if view else ()),
        seen.watch.title,
        title_of(seen, point.name) if point and view and len(view.points) > 1 else "",
        plan.source_name,
    )
    condition = _condition(seen, point)
    if condition is None:
        return Answer(_waiting_text(seen), "", subject)
    answer = replace(condition_answer(condition, subject), headline=_headline(seen, condition))
    if (trouble := _trouble(seen)) and condition.findings[0] is not trouble:
        return replace(answer, reason=sentences(trouble.evidence, trouble.action, answer.reason))
    return answer


def worst_point(seen: Seen, shown: str | None = None) -> PointView | None:
    """Of equally bad ones, that which is `shown`, so that the plots do not jump about."""

    def rank(point: PointView) -> tuple[int, bool, float]:
        severity, weight = point.condition.rank if point.condition else (-1, 0.0)
        return severity, point.name == shown, weight

    return max(seen.view.points if seen.view else (), key=rank, default=None)


def point_choices(seen: Seen) -> dict[str | None, str]:
    """The text of each point, by its name; and first that of None, which stands for whichever is the worst."""
    choices: dict[str | None, str] = {None: Message("The worst point")}
    for point in seen.view.points if seen.view else ():
        symbol = wording.SYMBOLS[point.state] if point.state else "…"
        choices[point.name] = Message("{symbol} {point}", symbol=symbol, point=title_of(seen, point.name))
    return choices


def title_of(seen: Seen, point_name: str) -> str:
    return next(
        (point_title(each) for each in seen.watch.asset.points if each.name == point_name), point_name
    )


def _trouble(seen: Seen) -> Finding | None:
    if seen.watch.plan.is_paused:
        return _PAUSED
    if seen.view is None:
        return _UNANSWERED if seen.is_overdue else None
    return seen.view.trouble


def _condition(seen: Seen, point: PointView | None) -> Condition | None:
    """Trouble with the source outweighs a calm verdict, and hides no finding."""
    trouble, own = _trouble(seen), point.condition if point else None
    return Condition.of([trouble, *(own.findings if own else ())]) if trouble else own


def _headline(seen: Seen, condition: Condition) -> str:
    """Trouble with the source comes first, since it says that the rest is not current."""
    findings = sorted(condition.findings, key=lambda finding: finding is not _trouble(seen))
    return wording.headline(replace(condition, findings=tuple(findings)))


def _waiting_text(seen: Seen) -> str:
    return Message("Waiting for the source") if seen.view else Message("Starting")
