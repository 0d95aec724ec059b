"""One span of a transmitter's output: what kind of signal it is, and each measurement that suits that kind."""

import re
from collections.abc import Iterator
from dataclasses import replace
from functools import cached_property

import numpy as np

from engine.condition.instrument import Span
from engine.condition.levels import RMS
from engine.condition.measurement import Measurement, Quantity
from engine.data.names import match_key
from engine.dsp.fourier import power
from engine.dsp.spectrum import decibels
from engine.tasks.calibration import stated_calibration
from engine.tasks.transmitter.measurements import quantities as q
from engine.tasks.transmitter.measurements.bands import BODY_SHARE, OCCUPIED_SHARE, Band, Survey
from engine.tasks.transmitter.measurements.kind import CentreLine, Kind, kind_of, powers_of_pieces
from engine.tasks.transmitter.measurements.mask import Mask, MaskTest
from engine.tasks.transmitter.measurements.quadrature import (
    image_by_chance,
    image_of_modulation,
    rail_balance_db,
)
from engine.tasks.transmitter.measurements.tones import (
    CLEAR_OF_NOISE,
    LEAST_RATIO,
    SECOND_ORDER,
    THIRD_ORDER,
    measure,
)
from engine.tasks.transmitter.measurements.transfer import Transfer, transfer
from engine.tasks.transmitter.settings import radio_of

FITTED_SAMPLES = 1 << 16  # the most that one fit takes
# A channel of such a name is the amplifier's input. It is what the output is held against, and is not judged.
DRIVE_NAME = re.compile(r"(drive|激励|pa[ _]?(drive|in|input))([ _]?(iq|i/q|i\+jq))?")
# A tone whose SFDR is below this has sidebands or spurs that count towards its 99% bandwidth.
WIDENED_BELOW_DB = 20.0
TUNED_WITHIN = 0.1  # of a channel's width
NEAR_THE_CENTRE_BINS = 16  # these show the density against which leakage must stand out


class Analysis:
    """Power and spectrum are of the whole span. Tones are fitted where the span is dirtiest.

    Real samples are taken less their mean. That of I/Q is a carrier, and stays.
    """

    def __init__(self, span: Span) -> None:
        self.span, self.radio = span, radio_of(span.context)
        self.is_complex = np.iscomplexobj(span.samples)
        mean = span.samples.mean(dtype=complex if self.is_complex else float)
        self.mean = complex(mean)
        # In units of the peak, so that powers stay within single precision.
        centred = span.samples - mean.astype(span.samples.dtype)
        self.scale = float(np.abs(centred).max())
        centred /= self.scale
        self._centred = centred.astype(np.complex64 if self.is_complex else np.float32, copy=False)
        self._signal = self._centred + self.mean / self.scale if self.is_complex else self._centred
        self.survey = Survey.of(self._signal, span.sample_rate_hz)
        last_start = max(0, len(centred) - FITTED_SAMPLES)
        start = min(max(0, self.survey.dirtiest_sample - FITTED_SAMPLES // 2), last_start)
        self._fitted = slice(start, start + FITTED_SAMPLES)
        self.fitted_samples = span.samples[self._fitted]
        self.lines = measure(self.fitted_samples, span.sample_rate_hz)
        self._centre = CentreLine.of(self.fitted_samples, span.sample_rate_hz) if self.is_complex else None

    @cached_property
    def kind(self) -> Kind:
        return kind_of(powers_of_pieces(self._centred), self.lines, self._centre)

    @cached_property
    def occupied(self) -> Band:
        return self.survey.band_holding(OCCUPIED_SHARE)

    @cached_property
    def offset_hz(self) -> float:
        """The signal's frequency, or for I/Q its distance from the centre. Of two tones, it is their mean."""
        if self.kind is Kind.TONES:
            return float(self.lines.lines_hz[: self.lines.tones].mean())
        if self._centre and self.kind is Kind.CARRIER:
            return self._centre.offset_hz
        return self.survey.band_holding(BODY_SHARE).middle_hz

    @cached_property
    def channel(self) -> Band:
        """Where the user says. Otherwise it lies about the signal, or at the centre of I/Q that is tuned to it."""
        if self.radio.channel_centre_hz is not None:
            middle_hz = self.radio.channel_centre_hz - self.span.centre_hz
            return Band(middle_hz, self.radio.channel_bandwidth_hz or self.occupied.width_hz)
        if (width_hz := self.radio.channel_bandwidth_hz) is None:
            return Band(self.offset_hz, self.occupied.width_hz) if self.kind is Kind.TONES else self.occupied
        is_tuned = self.survey.is_tuned_to(width_hz) or abs(self.offset_hz) < TUNED_WITHIN * width_hz
        return Band(0 if self.is_complex and is_tuned else self.offset_hz, width_hz)

    @cached_property
    def mask_test(self) -> MaskTest | None:
        if not self.radio.mask:
            return None
        middle_hz = self.channel.middle_hz if self.radio.states_a_channel else self.offset_hz
        return Mask.parse(self.radio.mask).test(self.survey.spectrum, middle_hz)

    @cached_property
    def drive(self) -> np.ndarray | None:
        """Its samples, over the same time as the fitted ones."""
        for each in self.span.references:
            is_named = each.name == self.radio.drive or DRIVE_NAME.fullmatch(match_key(each.name))
            if is_named and np.isclose(each.sample_rate_hz, self.span.sample_rate_hz):
                return each.samples[self._fitted]
        return None

    @cached_property
    def transfer(self) -> Transfer | None:
        return None if self.drive is None else transfer(self.drive, self.span.samples[self._fitted])

    def measurements(self) -> tuple[Measurement, ...]:
        """In the order of `QUANTITIES`."""
        measured = [*self._of_any_signal(), *self._of_tones(), *self._of_bands(), *self._of_iq()]
        if self.mask_test:
            measured.append(q.MASK_MARGIN.of(self.mask_test.margin_db))
        if curves := self.transfer:
            measured += [q.GAIN.of(curves.gain_db), q.COMPRESSION.of(curves.compression_db)]
            measured.append(q.PHASE_SHIFT.of(curves.phases_deg[-1]))
        finite = (each for each in measured if np.isfinite(each.value))
        return tuple(sorted(finite, key=lambda each: q.QUANTITIES.index(each.quantity)))

    @property
    def _is_baseband_pulse(self) -> bool:
        """Such a one has no carrier, and so no frequency and no channel."""
        reaches_zero = self.occupied.width_hz > self.occupied.middle_hz
        return self.kind is Kind.PULSES and not self.is_complex and reaches_zero

    def _of_any_signal(self) -> Iterator[Measurement]:
        powers = power(self._signal)
        mean_power = float(powers.mean())
        rms = self.scale * mean_power**0.5
        units_per_volt = stated_calibration(self.span.unit).units_per_volt or 1.0
        yield from (q.POWER.of(20 * np.log10(rms / units_per_volt)), RMS.of(rms))
        yield q.PAPR.of(10 * np.log10(powers.max() / mean_power))
        if not self.is_complex:
            yield q.OFFSET.of(self.mean.real / units_per_volt)
        if self.kind is not Kind.PULSES:
            yield q.DIP.of(float(decibels(powers_of_pieces(self._signal)[0] / mean_power)))
        if not self._is_baseband_pulse:
            yield q.FREQUENCY.of(self.span.centre_hz + self.offset_hz)
        if self.is_complex:
            yield q.FROM_CENTRE.of(self.offset_hz)
        if self.kind is Kind.PULSES and self.lines.repetition_hz:
            yield q.REPETITION.of(self.lines.repetition_hz)

    def _of_tones(self) -> Iterator[Measurement]:
        if self._centre and self.kind is Kind.CARRIER:
            yield q.SINAD.of(10 * np.log10(self._centre.over_the_rest))
        if self.kind is not Kind.TONES:
            return
        lines = self.lines
        yield from (q.SINAD.of(lines.sinad_db), q.SNR.of(lines.snr_db))
        yield replace(q.SFDR.of(lines.sfdr_db), is_in_noise=lines.is_in_noise(-lines.sfdr_db))
        ratios_db = {q.THD: lines.thd_db}
        if lines.tones == 2:
            ratios_db[q.IM3] = lines.intermodulation_db(THIRD_ORDER)
            ratios_db[q.IM2] = lines.intermodulation_db(SECOND_ORDER)
        if self.is_complex:
            ratios_db[q.CARRIER_LEAK] = lines.carrier_leak_db
            if lines.image_db is not None:
                ratios_db[q.IMAGE] = lines.image_db
        for quantity, ratio_db in ratios_db.items():
            yield replace(quantity.of(ratio_db), is_in_noise=lines.is_in_noise(ratio_db))

    def _of_bands(self) -> Iterator[Measurement]:
        """A bare tone has no width of its own, so it has a channel only if the user states one."""
        if self._centre and self.kind is Kind.CARRIER:
            is_bare = self._centre.over_the_rest > 10 ** (WIDENED_BELOW_DB / 10)
        else:
            is_bare = (
                self.kind is Kind.TONES and self.lines.tones == 1 and self.lines.sfdr_db > WIDENED_BELOW_DB
            )
        if not is_bare:
            yield q.OCCUPIED_BANDWIDTH.of(self.occupied.width_hz)
        is_modulated = self.kind in (Kind.MODULATED, Kind.PULSES) and not self._is_baseband_pulse
        if self.radio.channel_bandwidth_hz or is_modulated:
            for quantity, side in ((q.ACPR_LOWER, -1), (q.ACPR_UPPER, 1)):
                if (ratio_db := self.survey.adjacent_power_db(self.channel, side)) is not None:
                    yield quantity.of(ratio_db)
            if (ratio_db := self.survey.far_power_db(self.channel)) is not None:
                yield q.FAR_POWER.of(ratio_db)

    def _of_iq(self) -> Iterator[Measurement]:
        if not self.is_complex or self.kind is Kind.CARRIER:
            return
        yield q.RAIL_BALANCE.of(rail_balance_db(self._centred[self._fitted]))
        if self.kind is Kind.TONES:
            return
        spectrum, samples = self.survey.spectrum, len(self._centred)
        near = np.argsort(np.abs(spectrum.frequency_hz))[:NEAR_THE_CENTRE_BINS]
        leak_by_chance = float(np.median(spectrum.psd[near]) / spectrum.psd.mean()) / samples
        leak = abs(self.mean / self.scale) ** 2 / float(power(self._centred).mean())
        yield _ratio(q.CARRIER_LEAK, leak, leak_by_chance)
        if (image := image_of_modulation(self._centred)) is not None:
            yield _ratio(q.IMAGE, image, image_by_chance(spectrum, samples))


def _ratio(quantity: Quantity, ratio: float, by_chance: float) -> Measurement:
    ratio_db = float(decibels(np.maximum(ratio, LEAST_RATIO)))
    return Measurement(quantity, ratio_db, is_in_noise=ratio < CLEAR_OF_NOISE * by_chance)
