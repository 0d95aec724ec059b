"""The transmitter task's instrument: a radio test set."""

from collections.abc import Iterator, Mapping
from dataclasses import replace

import numpy as np

from engine.condition.finding import Finding
from engine.condition.instrument import Observation, Span, Watched
from engine.condition.levels import USUAL_SPAN_S, band_levels
from engine.condition.limit import Limit, Origin
from engine.condition.measurement import BandLevels
from engine.condition.state import State
from engine.condition.usual import Tolerance
from engine.core.formatting import quantity
from engine.core.settings import Settings
from engine.figures.types import Detail, Evidence
from engine.messages import Message
from engine.tasks.transmitter.figures import capture_figures
from engine.tasks.transmitter.measurements import quantities as q
from engine.tasks.transmitter.measurements.analysis import Analysis
from engine.tasks.transmitter.measurements.kind import Kind
from engine.tasks.transmitter.settings import radio_of

LEAST_IQ_CHANGE_HZ = 1.0  # for a carrier at the centre, of whose offset 1% is nothing
MASK_LIMIT = Limit(q.MASK_MARGIN, (None, 0.0, None), Origin.STANDARD, Message("your mask"))


def _least_change_of_frequency(values: Mapping[str, float]) -> float:
    """1% of it, or for I/Q of its offset from the centre. A wide signal's is known to 2% of its width."""
    offset_hz = values.get(q.FROM_CENTRE.key, values[q.FREQUENCY.key])
    least_hz = LEAST_IQ_CHANGE_HZ if q.FROM_CENTRE.key in values else 1e-3
    return max(0.01 * abs(offset_hz), 0.02 * values.get(q.OCCUPIED_BANDWIDTH.key, 0), least_hz)


_ACPR = (q.ACPR_LOWER.key, q.ACPR_UPPER.key)
_CAUSES_OF_IMPURITY = (q.THD.key, q.IMAGE.key, q.CARRIER_LEAK.key, q.IM3.key, q.SNR.key)
# Each has the least change that matters, however steady the good captures were.
TOLERANCES = (
    Tolerance(q.POWER, 1.5),
    Tolerance(q.FREQUENCY, _least_change_of_frequency),
    Tolerance(q.OFFSET, lambda values: 0.1 * 10 ** (values[q.POWER.key] / 20)),
    Tolerance(q.DIP, 6.0),
    Tolerance(
        replace(q.PAPR, worse_when=None), 1.0, yields_to=(*_CAUSES_OF_IMPURITY, q.SINAD.key, q.DIP.key)
    ),
    Tolerance(q.THD, 4.0, marks_the_kind=True),
    Tolerance(q.SNR, 3.0),
    Tolerance(q.SFDR, 4.0, yields_to=_CAUSES_OF_IMPURITY),
    Tolerance(q.SINAD, 4.0, marks_the_kind=True, yields_to=(*_CAUSES_OF_IMPURITY, q.SFDR.key)),
    Tolerance(q.IM3, 4.0, marks_the_kind=True),
    Tolerance(
        replace(q.OCCUPIED_BANDWIDTH, worse_when=None),
        lambda values: 0.1 * values[q.OCCUPIED_BANDWIDTH.key],
        marks_the_kind=True,
    ),
    Tolerance(q.ACPR_LOWER, 3.0),
    Tolerance(q.ACPR_UPPER, 3.0),
    Tolerance(q.FAR_POWER, 3.0, yields_to=_ACPR),
    Tolerance(q.IMAGE, 8.0, marks_the_kind=True),  # a very strong one is taken for a signal on one axis
    Tolerance(q.CARRIER_LEAK, 8.0),  # these two swing by several dB with the symbols that are sent
    Tolerance(q.RAIL_BALANCE, 0.5),
    Tolerance(q.REPETITION, lambda values: 0.01 * values[q.REPETITION.key], marks_the_kind=True),
    Tolerance(q.GAIN, 1.0),
    Tolerance(q.COMPRESSION, 1.0),
)


class RadioTestSet:
    """An `Instrument`, which documents each function."""

    quantities = q.QUANTITIES
    watched = Watched(levels=(), tolerances=TOLERANCES)

    def span_s(self, context: Settings) -> float:
        return USUAL_SPAN_S

    def limits(self, context: Settings) -> tuple[Limit, ...]:
        return (MASK_LIMIT,) if radio_of(context).mask else ()

    def observe(self, span: Span, limits: Mapping[str, Limit]) -> Observation:
        analysis = Analysis(span)
        measurements, figures = analysis.measurements(), capture_figures(analysis)
        if not analysis.radio.channel_bandwidth_hz:
            # Beside the band that holds 99% there is always about 0.5%, so that ACPR can test no limit.
            measurements = tuple(
                each for each in measurements if not (each.key in _ACPR and each.key in limits)
            )
        measured = {each.key for each in measurements}
        if analysis.mask_test and analysis.mask_test.margin_db <= 0:
            figures = (figures[1], figures[0], *figures[2:])
        return Observation(
            measurements,
            findings=tuple(_untested(limits, measured)),
            unchecked=tuple(_unchecked(analysis, measured)),
            figures=figures,
            spectrum=_coarse_spectrum(analysis),
            account=Evidence(_signal_words(analysis), tuple(_details(analysis))),
        )


def _coarse_spectrum(analysis: Analysis) -> BandLevels:
    """A history keeps bands from 0 Hz, so the two sides of I/Q are added, by their distance from the centre."""
    survey = analysis.survey
    distances = np.abs(survey.spectrum.frequency_hz / survey.bin_hz).round().astype(int)
    powers = np.bincount(distances, survey.spectrum.psd) * survey.bin_hz
    return band_levels(powers, analysis.scale, analysis.span.sample_rate_hz / 2)


def _untested(limits: Mapping[str, Limit], measured: set[str]) -> Iterator[Finding]:
    """A gross fault is one reason why something cannot be measured, so this must not pass for good."""
    for key, limit in limits.items():
        if key not in measured:
            title = limit.quantity.title
            evidence = Message(
                "{quantity} has a limit, and could not be measured in this capture.", quantity=title
            )
            action = Message(
                "Look at the spectrum. If the limit is for another kind of signal, take it away."
            )
            if key in _ACPR:
                action = Message("Give the channel bandwidth, and capture at least three channels.")
            yield Finding(
                key, State.WATCH, Message("{quantity} not tested", quantity=title), evidence, action
            )


def _unchecked(analysis: Analysis, measured: set[str]) -> Iterator[str]:
    radio = analysis.radio
    if radio.mask and analysis.mask_test is None:
        yield Message("The mask was not checked, because all of it lies outside the captured band.")
    elif analysis.mask_test and not analysis.mask_test.is_whole:
        yield Message(
            "The outer part of the mask was not checked, because it lies outside the captured band."
        )
    if radio.channel_bandwidth_hz and not measured.issuperset(_ACPR):
        yield Message(
            "An adjacent channel was not measured: it lies outside the captured band, or the capture is too short "
            "to resolve it."
        )
    is_held_to_a_channel = radio.mask or radio.channel_bandwidth_hz
    if is_held_to_a_channel and radio.channel_centre_hz is None and analysis.channel.middle_hz:
        yield Message(
            "Whether it is in its own channel was not checked: the channel was taken to lie about the signal. "
            "Give the channel's frequency."
        )
    if radio.drive and analysis.drive is None:
        yield Message(
            "AM/AM and AM/PM were not measured: there is no channel or file '{drive}' at the capture's sample rate.",
            drive=radio.drive,
        )
    elif analysis.drive is not None and analysis.transfer is None:
        yield Message(
            "AM/AM and AM/PM were not measured. They take a drive whose envelope varies, and the output of that "
            "same drive."
        )


def _signal_words(analysis: Analysis) -> Message:
    """What kind of signal it is."""
    lines, centre_hz = analysis.lines, analysis.span.centre_hz
    if analysis.kind is Kind.CARRIER:
        return Message(
            "A carrier at the centre, which hides its own image and leakage. Tune beside it to see them."
        )
    if analysis.kind is Kind.MODULATED:
        return Message("A modulated or noisy signal, with no steady tone: THD and SINAD do not apply.")
    if analysis.kind is Kind.PULSES and lines.repetition_hz:
        return Message(
            "Pulses that repeat at {rate}, with no steady tone: THD and SINAD do not apply.",
            rate=quantity(lines.repetition_hz, "Hz"),
        )
    if analysis.kind is Kind.PULSES:
        return Message("A pulse or a burst, with no steady tone: THD and SINAD do not apply.")
    digits = 9 if centre_hz else 6
    first, second = (quantity(centre_hz + hertz, "Hz", digits) for hertz in lines.lines_hz[:2])
    if lines.tones == 1:
        return Message("{tone}, with a SINAD of {sinad_db:.1f} dB.", tone=first, sinad_db=lines.sinad_db)
    return Message(
        "{lower} and {upper}, with a SINAD of {sinad_db:.1f} dB.",
        lower=first,
        upper=second,
        sinad_db=lines.sinad_db,
    )


def _details(analysis: Analysis) -> Iterator[Detail]:
    """What is worth reading, and needs no limit of its own."""
    lines = analysis.lines
    if analysis.kind is Kind.TONES:
        first_hz, second_hz = (analysis.span.centre_hz + float(hertz) for hertz in lines.lines_hz[:2])
        if lines.tones == 1:
            yield Detail(Message("Fundamental"), first_hz, "Hz")
        else:
            yield Detail(Message("Lower tone"), first_hz, "Hz")
            yield Detail(Message("Upper tone"), second_hz, "Hz")
        yield Detail(Message("Amplitude"), lines.amplitude)
        yield Detail(Message("THD as a share"), round(100 * 10 ** (lines.thd_db / 20), 3), "%")
    if analysis.transfer:
        yield Detail(
            Message("Delay after the drive"), round(analysis.transfer.delay_samples, 2), Message("samples")
        )
