"""The bearing task's instrument: it measures a span of vibration, and applies each rule to it."""

from collections.abc import Mapping
from dataclasses import replace

from engine.condition.instrument import Observation, Span, Symptom, Watched
from engine.condition.levels import CREST_FACTOR, KURTOSIS, RMS, USUAL_SPAN_S, waveform_levels
from engine.condition.limit import Limit, Origin
from engine.condition.measurement import Measurement, Quantity
from engine.condition.state import State
from engine.core.settings import Settings
from engine.figures.types import Figure
from engine.messages import Message
from engine.tasks.bearing.figures.evidence import envelope_chart, spectrum_chart, velocity_chart
from engine.tasks.bearing.findings.bearing import bearing_findings, early_damage
from engine.tasks.bearing.findings.doubts import proposals, unchecked
from engine.tasks.bearing.findings.gear import gear_findings, meshes_in
from engine.tasks.bearing.findings.irregular_impacts import irregular_impact_findings
from engine.tasks.bearing.findings.rotor import knock_findings, rotor_findings
from engine.tasks.bearing.findings.sensor import overload, standstill
from engine.tasks.bearing.machine import machine_of
from engine.tasks.bearing.measurements import severity
from engine.tasks.bearing.measurements.analysis import Analysis, Rotation
from engine.tasks.bearing.measurements.faults import FAULTS
from engine.tasks.bearing.measurements.severity import (
    ACCELERATION,
    ENVELOPE,
    PEAK,
    UNSCALED_ENVELOPE,
    VELOCITY,
)
from engine.tasks.bearing.measurements.spectra import FRAME_TURNS

SPEED = Quantity("rpm", Message("Shaft speed"), "rpm", worse_when=None)
SPEED_CHANGE = Quantity("speed_change_percent", Message("Change of speed"), "%", worse_when=None)
SIDEBAND_RATIO = Quantity("mesh_sideband_ratio", Message("Sidebands over the gear mesh"))
# By fault: how deeply its comb modulates a band. 0 where it shows none.
MODULATIONS = {
    key: Quantity(fault.depth_key, Message("{symbol} depth", symbol=fault.symbol), "%")
    for key, fault in FAULTS.items()
}
# Noise peaks at about 5 times its RMS, and a worn machine at 10.
CREST_LIMIT = Limit(
    CREST_FACTOR, (20.0, None, None), Origin.RULE_OF_THUMB, Message("a rule of thumb for knocks")
)
# No standard limits the acceleration, but few sound machines reach a third of this.
ACCELERATION_LIMIT = Limit(ACCELERATION, (3.0, 6.0, None), Origin.RULE_OF_THUMB, Message("a rule of thumb"))
# A comb that is not clear names a fault only if it has grown from a baseline, and to this depth.
LEAST_GROWN_DEPTH_PERCENT = 10.0
SPAN_TURNS = 2 * FRAME_TURNS


class VibrationAnalyser:
    """An `Instrument`, which documents each function."""

    quantities = (
        *(VELOCITY, ACCELERATION, PEAK, ENVELOPE, RMS, UNSCALED_ENVELOPE, CREST_FACTOR, KURTOSIS),
        *(SPEED, SPEED_CHANGE, *MODULATIONS.values(), SIDEBAND_RATIO),
    )
    watched = Watched(
        levels=((ACCELERATION, RMS), (ENVELOPE, UNSCALED_ENVELOPE), (VELOCITY,)),
        overlapping=(ACCELERATION, PEAK, ENVELOPE, RMS, UNSCALED_ENVELOPE),
        symptoms=tuple(
            Symptom(depth, LEAST_GROWN_DEPTH_PERCENT, early_damage(key)) for key, depth in MODULATIONS.items()
        ),
    )

    def span_s(self, context: Settings) -> float:
        shaft_hz = machine_of(context).shaft_hz
        return max(USUAL_SPAN_S, SPAN_TURNS / shaft_hz if shaft_hz else 0)

    def limits(self, context: Settings) -> tuple[Limit, ...]:
        return severity.velocity_limit(machine_of(context)), CREST_LIMIT, ACCELERATION_LIMIT

    def observe(self, span: Span, limits: Mapping[str, Limit]) -> Observation:
        analysis = Analysis.of(span)
        rotation, levels = analysis.rotation, _levels(analysis)
        values = {measurement.key: measurement.value for measurement in levels}
        shakes = limits[VELOCITY.key].state_of(values.get(VELOCITY.key, 0)) is not State.GOOD
        measured = Observation(
            levels,
            figures=_figures(analysis, velocity_first=shakes),
            spectrum=severity.coarse_spectrum(analysis.transform, analysis.peak_g or analysis.peak),
            speed_hz=(rotation and rotation.shaft_hz) or analysis.machine.shaft_hz,
        )
        if stopped := standstill(span, analysis, values[RMS.key]):
            return replace(measured, findings=(stopped,))
        findings = [*filter(None, [overload(span)])]
        if rotation is None:
            return replace(
                measured, findings=tuple(findings), unchecked=tuple(unchecked(analysis, shows_mesh=False))
            )

        meshes = meshes_in(analysis, rotation)
        findings += bearing_findings(analysis, rotation) + gear_findings(analysis, rotation, meshes)
        findings += knock_findings(analysis, rotation)
        findings += irregular_impact_findings(analysis, values[KURTOSIS.key], limits)
        if VELOCITY.key in values:
            findings += rotor_findings(analysis, rotation, values[VELOCITY.key], limits[VELOCITY.key])
        of_gear = [SIDEBAND_RATIO.of(mesh.sideband_ratio) for mesh in meshes[:1]]
        return replace(
            measured,
            measurements=(*levels, *_of_rotation(analysis, rotation), *of_gear),
            findings=tuple(findings),
            unchecked=tuple(unchecked(analysis, shows_mesh=bool(meshes))),
            proposals=proposals(analysis, rotation),
        )


def _levels(analysis: Analysis) -> tuple[Measurement, ...]:
    rms, crest_factor, kurtosis = waveform_levels(analysis.centred, analysis.peak)
    envelope, peak_g = severity.envelope_rms(analysis.transform), analysis.peak_g
    if peak_g is None:
        return rms, UNSCALED_ENVELOPE.of(analysis.peak * envelope), crest_factor, kurtosis
    measured_hz = analysis.rotation.shaft_hz if analysis.rotation else None
    band_hz = severity.velocity_band_hz(measured_hz or analysis.machine.shaft_hz)
    in_g = ACCELERATION.of(peak_g / crest_factor.value), PEAK.of(peak_g), ENVELOPE.of(peak_g * envelope)
    if not severity.holds_velocity(analysis.transform):
        return *in_g, rms, crest_factor, kurtosis
    velocity = VELOCITY.of(severity.MM_S2_PER_G * peak_g * severity.velocity_rms(analysis.transform, band_hz))
    return velocity, *in_g, rms, crest_factor, kurtosis


def _of_rotation(analysis: Analysis, rotation: Rotation) -> list[Measurement]:
    """A speed is given only as the signal shows it, and never merely as it was stated."""
    measurements = [SPEED.of(60 * rotation.shaft_hz)] if rotation.shaft_hz else []
    if rotation.spectra.turning and rotation.spectra.speed_varied:
        measurements.append(SPEED_CHANGE.of(100 * rotation.spectra.turning.variation))
    if (
        analysis.searched_for_faults
        and all(damage.place for damage in rotation.damage)
        and not rotation.doubts_the_speed
    ):
        depths = {damage.place.key: damage.comb.depth for damage in rotation.damage if damage.place}
        known = [key for key, fault in FAULTS.items() if fault.order(analysis.multiples)]
        measurements += [MODULATIONS[key].of(100 * depths.get(key, 0)) for key in known]
    return measurements


def _figures(analysis: Analysis, *, velocity_first: bool) -> tuple[Figure, ...]:
    if analysis.rotation is None:
        return (spectrum_chart(analysis),)
    envelope, velocity = (
        envelope_chart(analysis, analysis.rotation),
        velocity_chart(analysis, analysis.rotation),
    )
    return *((velocity, envelope) if velocity_first else (envelope, velocity)), spectrum_chart(analysis)
