"""A condition in words. The window, the terminal, exports and reports all say it in these."""

from collections.abc import Mapping

from engine.condition.assessment import Assessment
from engine.condition.condition import Condition
from engine.condition.instrument import Proposal
from engine.condition.limit import Limit, Origin, amount, level_text
from engine.condition.measurement import Measurement
from engine.condition.state import State
from engine.core.formatting import Cell
from engine.figures.types import MEASUREMENTS, Grid
from engine.messages import Message, facts, sentences

NO_READINGS = Message("No readings yet")
TITLES = {
    State.DANGER: Message("Danger"),
    State.ALERT: Message("Alert"),
    State.WATCH: Message("Watch"),
    State.NO_SIGNAL: Message("No signal"),
    State.UNRATED: Message("Unrated"),
    State.GOOD: Message("Good"),
}
# Each has a shape of its own, so that a state is never told by colour alone.
SYMBOLS = {
    State.DANGER: "■",
    State.ALERT: "▲",
    State.WATCH: "◆",
    State.NO_SIGNAL: "×",
    State.UNRATED: "○",
    State.GOOD: "●",
}


def state_text(state: State) -> str:
    """The symbol and the title, such as "▲ Alert"."""
    return Message("{symbol} {state}", symbol=SYMBOLS[state], state=TITLES[state])


def worst_added_text(state: State) -> str:
    """Of readings just added to a history, whose latest state may not show them."""
    return Message("The worst of the new readings: {state}.", state=state_text(state))


def marked_name(name: str, *, is_simulated: bool) -> str:
    return Message("{name} (simulated)", name=name) if is_simulated else name


def headline(condition: Condition) -> str:
    """A few words: the title of each finding, the weightiest first."""
    if condition.findings:
        return Message("{findings}", findings=[finding.title for finding in condition.findings])
    if condition.state is State.GOOD:
        return Message("Nothing found")
    if condition.is_renewed:
        return Message("No reading since the repair")
    return Message("Nothing found, and nothing to compare with")


def sentence(condition: Condition) -> str:
    """The evidence of the weightiest finding, or else what the lack of any rests on."""
    if condition.findings:
        return condition.findings[0].evidence
    if condition.state is State.GOOD:
        compared = Message("It was compared with: {references}.", references=condition.compared_with)
        return sentences(compared, *condition.blind_spots)
    if condition.is_renewed:
        return Message("What was measured before the repair says nothing of how it is now.")
    return Message("It was compared with nothing that could vouch for it, so this is no proof of health.")


def action(condition: Condition) -> str:
    """What to do about the weightiest finding, or else what would allow a rating."""
    if condition.findings:
        return condition.findings[0].action
    if condition.state is State.GOOD:
        if condition.unchecked:
            return Message("Nothing that was checked calls for action. See what was not checked.")
        return Message("No action is needed.")
    if condition.is_renewed:
        return Message("Measure it, to see whether the repair has worked.")
    if condition.unchecked:
        return Message("To have it rated, see what was not checked, or set a limit on a measurement.")
    return Message("To have it rated, set a limit on a measurement, or train a model on healthy data.")


def unchecked_text(condition: Condition) -> str:
    """All the checks that could not be made. Empty if there are none."""
    return sentences(*condition.unchecked)


def in_some(sentence: str, count: int, total: int) -> str:
    """A sentence that holds for `count` of `total` assessments."""
    if count == total:
        return sentence
    return Message("In {some:,} of {total:,}: {sentence}", some=count, total=total, sentence=sentence)


def tally_text(tally: Mapping[State, int]) -> str:
    """Such as "In all: 2 Alert, 30 Good."."""
    counts = [
        Message("{count:,} {state}", count=count, state=TITLES[state]) for state, count in tally.items()
    ]
    return Message("In all: {counts}.", counts=counts)


def subject(assessment: Assessment) -> str:
    """What was assessed: the file, and the channel and the asset where it has them."""
    channel = Message("channel {name}", name=assessment.channel) if assessment.channel else ""
    return facts(assessment.asset or "", assessment.file, channel)


def recorded_text(assessment: Assessment) -> str | None:
    """When it was recorded, to the second, if that is known."""
    return f"{assessment.recorded_at:%Y-%m-%d %H:%M:%S}" if assessment.recorded_at else None


def proposal_text(proposal: Proposal) -> str:
    """An offer, such as another speed, with its reason."""
    return Message("On offer: {proposal}. {reason}", proposal=proposal.title, reason=proposal.reason)


def measurement_state(assessment: Assessment, measurement: Measurement) -> State | None:
    """The worse of what its limit says and what was found of it, as against the baseline. None with neither."""
    states = [finding.state for finding in assessment.condition.findings if finding.key == measurement.key]
    if limit := assessment.limits.get(measurement.key):
        states.append(limit.state_of(measurement.value))
    return max(states, key=State.severity, default=None)


def measurements_grid(assessment: Assessment) -> Grid:
    """Each measurement beside its limit, if it has one."""
    limits = [assessment.limits.get(measurement.key) for measurement in assessment.measurements]
    states = tuple(measurement_state(assessment, measurement) for measurement in assessment.measurements)
    columns = (
        Message("Measurement"),
        Message("Value"),
        Message("State"),
        *(TITLES[state] for state in (State.WATCH, State.ALERT, State.DANGER)),
        Message("Limit"),
    )
    return Grid(
        MEASUREMENTS,
        columns,
        tuple(map(_beside_its_limit, assessment.measurements, states, limits)),
        row_states=states,
    )


def _beside_its_limit(measurement: Measurement, state: State | None, limit: Limit | None) -> tuple[Cell, ...]:
    quantity = measurement.quantity
    measured = (
        quantity.title,
        amount(measurement.value, quantity.unit),
        state_text(state) if state else None,
    )
    if limit is None:
        return (*measured, None, None, None, None)
    levels = (level_text(each) if isinstance(each, tuple) else each for each in limit.written)
    return (*measured, *levels, limit.title)


def tested_limits(assessment: Assessment) -> list[Limit]:
    """Those that someone has laid down, and that a test is therefore passed or failed by."""
    return [limit for limit in assessment.limits.values() if limit.origin in (Origin.USER, Origin.STANDARD)]


def pass_or_fail_grid(assessment: Assessment) -> Grid:
    """Each of the `tested_limits`, with the margin to its first level. Failures come first."""
    lines: list[tuple[State, tuple[Cell, ...]]] = []
    for limit in tested_limits(assessment):
        quantity, value = limit.quantity, assessment.values.get(limit.key)
        first_level = next(level for level in limit.written if level is not None)
        allowed = level_text(first_level)
        if not limit.floors:
            allowed = (
                Message("> {level}", level=allowed) if limit.is_floor else Message("< {level}", level=allowed)
            )
        if value is None:
            lines.append((State.UNRATED, (quantity.title, Message("Not measured"), None, allowed, None)))
            continue
        state = limit.state_of(value)
        result = Message("Pass") if state is State.GOOD else Message("Fail")
        result = Message("{symbol} {state}", symbol=SYMBOLS[state], state=result)
        margin = amount(limit.margin_of(value), quantity.unit)
        lines.append((state, (quantity.title, result, amount(value, quantity.unit), allowed, margin)))
    lines.sort(key=lambda line: -line[0].severity())
    return Grid(
        Message("Pass or fail"),
        (Message("Measurement"), Message("Result"), Message("Value"), Message("Limit"), Message("Margin")),
        tuple(cells for _, cells in lines),
        row_states=tuple(state for state, _ in lines),
    )
