"""What could not be checked on a machine, and the speeds on offer where the stated one will not do."""

from collections.abc import Iterator

from engine.condition.condition import blind_spot
from engine.condition.instrument import Proposal
from engine.messages import Message
from engine.tasks.bearing.measurements.analysis import Analysis, Rotation, shortest_span_s
from engine.tasks.bearing.measurements.faults import FAULTS
from engine.tasks.bearing.measurements.severity import SLOW_RPM, VELOCITY_BAND_HZ, holds_velocity
from engine.tasks.bearing.measurements.speed import SAME_SPEED

MOST_PROPOSALS = 3
LOWEST_RINGING_HZ = 2500.0
RPM_DIGITS = 4  # significant ones


def unchecked(analysis: Analysis, *, shows_mesh: bool) -> Iterator[str]:
    """Each sentence says what would allow the check."""
    machine, rotation = analysis.machine, analysis.rotation
    if rotation is None:
        yield Message(
            "Only the levels were measured: to look for faults takes at least {needed_s:.2g} s at this speed.",
            needed_s=shortest_span_s(machine),
        )
    elif not analysis.searched_for_faults:
        yield _what_places_a_fault(analysis, rotation)
    if rotation and machine.shaft_hz and not (rotation.shaft_hz or rotation.doubts_the_speed):
        yield Message(
            "The shaft is too smooth to show, so its speed is taken on trust, and the rotor was not checked."
        )
    elif rotation and machine.shaft_hz and not rotation.shaft_hz:
        yield Message(
            "The signal shows another speed than the stated {rpm:,.5g} rpm, so faults may have been missed.",
            rpm=machine.rpm,
        )
    elif rotation and machine.gear_order and not shows_mesh:
        yield Message("The gear was not checked, because no line shows where its mesh should be.")
    if rotation and analysis.transform.top_hz < LOWEST_RINGING_HZ:
        yield Message(
            "The recording reaches only {top_hz:,.0f} Hz. "
            "A bearing's impacts usually ring above that, and may be missed.",
            top_hz=analysis.transform.top_hz,
        )
    yield from _of_velocity(analysis)
    if not (rotation and any(damage.comb.is_clear for damage in rotation.damage)):
        yield blind_spot(
            Message("A bearing may be damaged and make no regular impacts, as with many ball faults.")
        )


def proposals(analysis: Analysis, rotation: Rotation) -> tuple[Proposal, ...]:
    """The speeds that would place a fault, or else those at which a shaft shows."""
    if rotation.shaft_hz and (rotation.speeds.certain_hz or all(damage.place for damage in rotation.damage)):
        return ()
    explanations = [each for damage in rotation.damage if not damage.place for each in damage.explanations]
    if any(explanation.support for explanation in explanations):
        explanations = [each for each in explanations if each.support]
    else:  # a fault that should have sidebands, and has none, is no offer
        explanations = [each for each in explanations if not FAULTS[each.key].sideband_multiple]
    offers = [
        (each.shaft_hz, Message("At this speed the impacts are those of {symbol}.", symbol=each.symbol))
        for each in explanations
    ]
    if rotation.speeds.shows_a_shaft and not offers:  # beside a fault, other families may be its own
        reason = Message("The vibration shows a family of lines at this speed.")
        offers += [(speed.shaft_hz, reason) for speed in rotation.speeds.leading]
    taken_hz, chosen = [rotation.shaft_hz] if rotation.shaft_hz else [], []
    for shaft_hz, reason in offers:
        if all(abs(shaft_hz / other_hz - 1) > 2 * SAME_SPEED for other_hz in taken_hz):
            taken_hz.append(shaft_hz)
            rpm = float(f"{60 * shaft_hz:.{RPM_DIGITS}g}")
            chosen.append(Proposal({"rpm": rpm}, Message("{rpm:,g} rpm", rpm=rpm), reason))
    return tuple(chosen[:MOST_PROPOSALS])


def _what_places_a_fault(analysis: Analysis, rotation: Rotation) -> Message:
    if analysis.machine.has_fault_multiples:
        return Message("To look for fault frequencies, give the shaft speed.")
    if rotation.speeds.expected_hz:
        return Message("To look for fault frequencies, give the bearing's number, multiples or geometry.")
    return Message(
        "To look for fault frequencies, give the shaft speed and the bearing's number, multiples or geometry."
    )


def _of_velocity(analysis: Analysis) -> Iterator[str]:
    machine = analysis.machine
    if not machine.scale:
        yield Message("To judge the velocity and the rotor, give the sensor's unit or scale.")
        return
    if not holds_velocity(analysis.transform):
        yield Message("The recording is too short, or too slowly sampled, for a velocity.")
        return
    if not machine.rpm:
        yield Message(
            "Give the speed if it is {rpm} rpm or less: the velocity is then measured from lower down.",
            rpm=SLOW_RPM[1],
        )
    if not machine.machine_group:
        yield Message("For the velocity limits of this machine, give its group and support.")
    elif not machine.support:
        yield Message("The support was taken as rigid, which is the stricter. Give it if it is flexible.")
    if machine.rpm and machine.rpm < SLOW_RPM[0]:
        yield Message(
            "Below {rpm} rpm the shaft's own vibration lies outside the velocity's band, so unbalance is not seen.",
            rpm=SLOW_RPM[0],
        )
    if analysis.transform.top_hz < VELOCITY_BAND_HZ[1]:
        yield Message(
            "At this sample rate the velocity covers only up to {top_hz:.4g} Hz, of the standard's {band_hz:,g}.",
            top_hz=analysis.transform.top_hz,
            band_hz=VELOCITY_BAND_HZ[1],
        )
