"""Which combs mean a damaged bearing, and where the damage lies.

A comb is damage if it is clear, and is not the beat of the shaft or of the mains. It is placed only if the speed
and the comb agree: one fault explains it at a speed near the stated one, the signal bears that speed out, and no
other fault at another speed explains it nearly as well.
"""

from collections.abc import Mapping
from dataclasses import dataclass, replace

from engine.tasks.bearing.measurements.beats import Beat
from engine.tasks.bearing.measurements.comb import (
    LOWEST_IMPACT_ORDER,
    SIGNIFICANT,
    STRONG_SCORE,
    Comb,
    sideband_score,
)
from engine.tasks.bearing.measurements.comb_search import CombSearch
from engine.tasks.bearing.measurements.faults import FAULTS, SLIP
from engine.tasks.bearing.measurements.spectra import SCALING_SHAFT_HZ, Spectra
from engine.tasks.bearing.measurements.speed import CHANCE_SUPPORT, Speed, Speeds, search_range_hz

# A comb that is not plainly of impacts must score this share of a fault's or a knock's, or it may be a trace of that.
SECOND_FAULT_SHARE = 0.1
# Where no shaft shows, a comb with no sidebands must lie this near to where the stated speed puts it.
UNCONFIRMED_ERROR = 0.03
# No cage turns slower.
LOWEST_CAGE_ORDER = 0.25
# Sidebands at the right spacing confirm a speed as well as some three plain lines of the shaft do.
SIDEBAND_SUPPORT = 5.0
SIDEBAND_SHARE = 0.2  # of the comb's score, which they must reach
# Another fault is a rival if it has this share of the support at the stated speed, or more support at any.
RIVAL_SHARE = 0.8


@dataclass(frozen=True)
class Explanation:
    """A fault, and the speed at which it would make a comb."""

    key: str
    symbol: str  # of the comb's frequency
    shaft_hz: float  # as the shaft's own lines give it, or else as the comb implies it
    slip: float  # the share by which the comb lies off that
    shaft: Speed | None
    has_sidebands: bool
    lacks_sidebands: bool  # the fault should have them, and the comb is so strong that they would show

    @property
    def support(self) -> float:
        """How well the signal bears the speed out. It is halved by slip at its limit, and by missing sidebands."""
        of_lines = min(self.shaft.support, 1e3) / (1 + (self.slip / SLIP) ** 2) if self.shaft else 0
        if self.has_sidebands:
            return of_lines + SIDEBAND_SUPPORT
        return of_lines / 2 if self.lacks_sidebands else of_lines


@dataclass(frozen=True)
class Damage:
    comb: Comb
    place: Explanation | None  # None where it is uncertain
    explanations: tuple[Explanation, ...]  # all that there are, the best supported first


@dataclass(frozen=True)
class Impacts:
    """What a span's combs come to."""

    # The strongest first, and one for each place. Faint combs are among them, since their growth is worth following.
    # Damage of uncertain place is given only alone: beside a placed fault, it is most often a trace of that one.
    damage: tuple[Damage, ...]
    knock: Comb | None  # once in each turn


def impacts_in(
    spectra: Spectra, speeds: Speeds, stated_hz: float | None, multiples: Mapping[str, float]
) -> Impacts:
    """`multiples` are the machine's, and `stated_hz` its speed as it was stated."""
    shaft_hz = speeds.confirmed.shaft_hz if speeds.confirmed else stated_hz
    search = CombSearch(spectra, speeds, multiples, LOWEST_CAGE_ORDER * (shaft_hz or SCALING_SHAFT_HZ))

    def as_damage(comb: Comb) -> Damage:
        explanations = _explanations(comb, spectra, speeds, stated_hz, multiples)
        return Damage(comb, _place(explanations, speeds, stated_hz), explanations)

    clear: dict[str, Damage] = {}
    faint: dict[str, Damage] = {}
    knock = None
    for comb in search:
        if comb.beat is Beat.TURN:
            knock = knock or (comb if comb.is_a_knock else None)
        elif _may_be_a_trace(comb, of=[knock, *(each.comb for each in clear.values())]):
            continue
        elif comb.beat is Beat.NONE or comb.is_of_impacts:
            damage = as_damage(comb)
            if damage.place:
                (clear if comb.is_clear else faint).setdefault(damage.place.key, damage)
            elif comb.is_clear and not clear and _could_be_a_bearing(damage, speeds):
                return Impacts((damage,), knock)
    if not clear and knock and not speeds.confirmed:  # what was taken for the shaft may be the fault itself
        return Impacts((replace(as_damage(knock), place=None),), None)
    if not clear and speeds.certain_hz:
        orders = filter(None, (fault.order(multiples) for fault in FAULTS.values()))
        lines = (search.lone_line_near(order * speeds.certain_hz) for order in orders)
        line = max(
            (each for each in lines if each.beat is Beat.NONE), key=lambda each: each.score, default=None
        )
        if line and line.is_of_impacts and (damage := as_damage(line)).place:
            clear[damage.place.key] = damage
    return Impacts((*clear.values(), *(damage for key, damage in faint.items() if key not in clear)), knock)


def _may_be_a_trace(comb: Comb, of: list[Comb | None]) -> bool:
    strongest = max((other.score for other in of if other), default=0)
    return comb.score < SECOND_FAULT_SHARE * strongest and not comb.is_of_impacts


def _could_be_a_bearing(damage: Damage, speeds: Speeds) -> bool:
    """Of a clear comb with no place. Tones that beat make combs too, and so do vanes, teeth and slower shafts."""
    comb = damage.comb
    shafts = [speed for speed in speeds.leading if not speed.is_like_hum]
    if any(_agrees(each, speeds) or each.shaft in shafts for each in damage.explanations):
        return True
    if not (comb.outlasts_whitening if comb.beat is Beat.NONE else comb.whitened_score >= STRONG_SCORE):
        return False
    if comb.is_of_impacts and speeds.expected_hz and not speeds.certain_hz:
        return True  # the stated speed is in doubt, so no rate is too slow
    shaft_hz = speeds.confirmed.shaft_hz if speeds.confirmed else speeds.slowest_hz
    return comb.frequency_hz > LOWEST_IMPACT_ORDER * shaft_hz


def _agrees(explanation: Explanation, speeds: Speeds) -> bool:
    """Whether its speed is near the stated one. Where that is plainly confirmed, the signal must also support it."""
    is_plainly_confirmed = speeds.confirmed is not None and speeds.confirmed.support > CHANCE_SUPPORT
    return speeds.is_expected(explanation.shaft_hz) and (explanation.support > 0 or not is_plainly_confirmed)


def _explanations(
    comb: Comb, spectra: Spectra, speeds: Speeds, stated_hz: float | None, multiples: Mapping[str, float]
) -> tuple[Explanation, ...]:
    """The best supported first. A ball that strikes the two races unequally also shows at half its rate."""
    explanations = []
    least_sideband_score = max(SIGNIFICANT, SIDEBAND_SHARE * comb.score)
    low_hz, high_hz = search_range_hz(stated_hz)
    for key, fault in FAULTS.items():
        orders = {
            multiples.get(fault.multiple, 0): fault.multiple.upper(),
            fault.order(multiples): fault.symbol,
        }
        for order in orders.keys() - {0}:
            implied_hz = comb.frequency_hz / order
            shaft = speeds.near(implied_hz, SLIP)
            # Another shaft of a gearbox may turn as slowly as the cage, but its tones vanish in whitening.
            is_doubtful_cage = key == "cage" and comb.whitened_score < SIGNIFICANT
            if is_doubtful_cage or not (shaft or low_hz <= implied_hz <= high_hz):
                continue
            shaft_hz = shaft.shaft_hz if shaft else implied_hz
            spacing_hz = shaft_hz * fault.sideband_order(multiples)
            has_sidebands = sideband_score(spectra, comb, spacing_hz, SLIP) > least_sideband_score
            lacks_sidebands = bool(spacing_hz) and not has_sidebands and comb.score >= STRONG_SCORE
            slip = implied_hz / shaft_hz - 1
            explanations.append(
                Explanation(key, orders[order], shaft_hz, slip, shaft, has_sidebands, lacks_sidebands)
            )
    return tuple(sorted(explanations, key=lambda each: each.support, reverse=True))


def _place(
    explanations: tuple[Explanation, ...], speeds: Speeds, stated_hz: float | None
) -> Explanation | None:
    """The one explanation that agrees with the stated speed, if it has no rival."""
    expected = [each for each in explanations if _agrees(each, speeds)]
    if not expected:
        return None
    best = expected[0]
    if not best.support:
        near = _near_the_unconfirmed_speed(explanations, speeds, stated_hz or 1)
        if len(near) != 1 or FAULTS[near[0].key].sideband_multiple:
            return None
        best = near[0]

    def is_rival(other: Explanation) -> bool:
        if other.shaft is None and best.shaft and best.shaft.shaft_hz == speeds.certain_hz:
            return False  # sidebands alone do not overrule the plainest shaft that there is
        to_beat = RIVAL_SHARE * best.support if other in expected else max(best.support, CHANCE_SUPPORT)
        return other.key != best.key and other.support > to_beat

    return None if any(map(is_rival, explanations)) else best


def _near_the_unconfirmed_speed(
    explanations: tuple[Explanation, ...], speeds: Speeds, stated_hz: float
) -> list[Explanation]:
    """Those that remain where the signal bears no speed out. A fault that lacks its sidebands is ruled out.

    If that leaves one fault at any speed, and no shaft shows, the stated speed may have its usual error.
    """
    possible = [each for each in explanations if not each.lacks_sidebands]
    others_are_ruled_out = len(possible) == 1 and len(explanations) > 1
    is_singled_out = others_are_ruled_out and not speeds.shows_a_shaft
    return [
        each
        for each in possible
        if _agrees(each, speeds)
        and (is_singled_out or abs(each.shaft_hz / stated_hz - 1) <= UNCONFIRMED_ERROR)
    ]
