"""A damaged bearing, in words."""

from engine.condition.finding import Finding
from engine.condition.levels import KURTOSIS
from engine.condition.state import State
from engine.messages import Message, sentences
from engine.tasks.bearing.figures.evidence import envelope_chart, spectrum_chart
from engine.tasks.bearing.measurements.analysis import Analysis, Rotation
from engine.tasks.bearing.measurements.comb import STRONG_SCORE
from engine.tasks.bearing.measurements.damage import Damage
from engine.tasks.bearing.measurements.faults import FAULTS

UNPLACED = "bearing"  # the key of damage whose place is uncertain

_ACTIONS = {
    State.WATCH: Message("Check the lubrication, and measure it more often."),
    State.ALERT: Message("Plan a change of the bearing."),
}
_CAGE_ACTION = Message("Change the bearing soon: a cage can fail with little warning.")
_SIDEBANDS = {
    "inner": Message("Their sidebands show the damage turning with the shaft."),
    "ball": Message("Their sidebands show the damage circling with the cage."),
}


def bearing_findings(analysis: Analysis, rotation: Rotation) -> list[Finding]:
    """One for each clear comb. It is an `alert` if the comb is strong and comes from impacts, and else a `watch`."""
    return [_finding(analysis, rotation, damage) for damage in rotation.damage if damage.comb.is_clear]


def early_damage(key: str) -> Finding:
    """For a comb that is not clear, but that a baseline shows to have grown. It has no evidence yet."""
    return Finding(
        key,
        State.WATCH,
        FAULTS[key].title,
        "",
        _ACTIONS[State.WATCH],
        names_cause=True,
        measured_by=FAULTS[key].depth_key,
    )


def _finding(analysis: Analysis, rotation: Rotation, damage: Damage) -> Finding:
    comb, place = damage.comb, damage.place
    state = State.ALERT if comb.is_of_impacts and comb.score >= STRONG_SCORE else State.WATCH
    figures = (
        envelope_chart(analysis, rotation, damage),
        spectrum_chart(analysis, rotation.spectra.bands[comb.band]),
    )
    if place is None:
        seen = Message(
            "The envelope shows {lines} harmonics of regular impacts at {hertz:.4g} Hz.",
            lines=comb.lines,
            hertz=comb.frequency_hz,
        )
        evidence = sentences(seen, _why_unplaced(analysis, rotation))
        title = Message("Bearing damage (place uncertain)")
        return Finding(
            UNPLACED,
            state,
            title,
            evidence,
            _ACTIONS[state],
            names_cause=True,
            figures=figures,
            yields_to=tuple(FAULTS),
            measured_by=KURTOSIS.key,
        )
    seen = Message.counted(
        "The envelope shows {count} line of {symbol} at {hertz:.4g} Hz.",
        "The envelope shows {count} harmonics of {symbol} at {hertz:.4g} Hz.",
        comb.lines,
        symbol=place.symbol,
        hertz=comb.frequency_hz,
    )
    evidence = sentences(seen, _SIDEBANDS[place.key] if place.has_sidebands else "")
    action = _CAGE_ACTION if place.key == "cage" else _ACTIONS[state]
    return Finding(
        place.key,
        state,
        FAULTS[place.key].title,
        evidence,
        action,
        names_cause=True,
        weight=comb.score,
        measured_by=FAULTS[place.key].depth_key,
        figures=figures,
    )


def _why_unplaced(analysis: Analysis, rotation: Rotation) -> Message:
    if not analysis.machine.has_fault_multiples:
        return Message("To place them, give the bearing.")
    if not analysis.searched_for_faults:
        return Message("To place them, give the shaft speed.")
    if rotation.speeds.certain_hz:
        return Message(
            "At this speed they single out no fault of this bearing: check its number, and those near by."
        )
    return Message("They single out no fault of this bearing at the stated speed: check that speed.")
