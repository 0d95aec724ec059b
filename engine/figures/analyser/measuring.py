"""From a stretch of a channel to its density, in the channel's own unit. Files are read in pages."""

from dataclasses import dataclass, field, replace

from engine.dsp.bands import Band, band_passed, enveloped
from engine.dsp.spectrum import Spectrum, Taper
from engine.figures.analyser.settings import Calibration, SpectrumSettings
from engine.figures.signals import SHORTEST_FRAME, ChannelView
from engine.messages import Message
from engine.progress import Progress

LONGEST_SINGLE_FRAME = 1 << 20  # samples in a spectrum with no averaging and no chosen resolution
FEWEST_ENVELOPE_BINS = 8


@dataclass(frozen=True)
class Source:
    """Samples `start` to `stop` of a channel, and what is known of its scale."""

    name: str  # in the legend
    view: ChannelView
    start: int
    stop: int
    calibration: Calibration = field(default_factory=Calibration)

    @classmethod
    def whole(cls, name: str, view: ChannelView, calibration: Calibration) -> "Source":
        return cls(name, view, 0, view.channel.frames, calibration)

    def between(self, start_s: float, end_s: float) -> "Source":
        start, stop = self.view.span(start_s, end_s)
        return replace(self, start=start, stop=stop)


@dataclass(frozen=True, eq=False)
class Measured:
    """A spectrum, with all that is needed to scale it."""

    name: str
    spectrum: Spectrum
    window: Taper
    unit: str  # of the samples
    calibration: Calibration
    centre_hz: float | None = None  # only if it is two-sided
    is_envelope: bool = False

    @property
    def bin_hz(self) -> float:
        frequency_hz = self.spectrum.frequency_hz
        return float(frequency_hz[-1] - frequency_hz[0]) / (len(frequency_hz) - 1)

    @property
    def held(self) -> "Measured | None":
        """The highest of all frames as a spectrum of its own, if peaks were held."""
        if (greatest := self.spectrum.greatest_psd) is None:
            return None
        return replace(
            self, name=Message("peak hold"), spectrum=Spectrum(self.spectrum.frequency_hz, greatest)
        )


def measure(source: Source, settings: SpectrumSettings, progress: Progress) -> Measured:
    """Raises `InputError` if the source is too short for the resolution, or holds only blanks."""
    view, start, stop, resolution_hz = source.view, source.start, source.stop, settings.resolution_hz
    if settings.averaging == "none":
        if resolution_hz is None:
            resolution_hz = view.sample_rate_hz / max(SHORTEST_FRAME, min(stop - start, LONGEST_SINGLE_FRAME))
        length = view.frame_length(stop - start, resolution_hz)
        start += (stop - start - length) // 2
        stop = start + length
    spectrum = view.spectrum(
        start, stop, resolution_hz, progress, settings.window, holds_peaks=settings.averaging == "peak-hold"
    )
    centre_hz = view.channel.centre_hz if view.channel.is_complex else None
    return Measured(source.name, spectrum, settings.window, view.channel.unit, source.calibration, centre_hz)


def measure_envelope(source: Source, band: Band, settings: SpectrumSettings, progress: Progress) -> Measured:
    """The spectrum of the band's amplitude. It ends at the band's width, since no faster beat fits in the band."""
    view, channel = source.view, source.view.channel
    read = enveloped(channel.read, channel.frames, view.sample_rate_hz, _as_sampled(band, view))
    envelope = replace(view, channel=replace(channel, read=read, is_complex=False, centre_hz=0.0, parts=()))
    measured = measure(replace(source, view=envelope), settings, progress)
    whole = measured.spectrum
    kept = slice(max(FEWEST_ENVELOPE_BINS, int(band.width_hz / measured.bin_hz) + 1))
    greatest = None if whole.greatest_psd is None else whole.greatest_psd[kept]
    spectrum = Spectrum(whole.frequency_hz[kept], whole.psd[kept], whole.notes, greatest)
    return replace(measured, spectrum=spectrum, is_envelope=True)


def filtered(view: ChannelView, band: Band) -> ChannelView:
    """The same channel with only this band left in it. Nothing is computed until it is read."""
    channel = view.channel
    read = band_passed(channel.read, channel.frames, view.sample_rate_hz, _as_sampled(band, view))
    return replace(view, channel=replace(channel, read=read, parts=()))


def _as_sampled(band: Band, view: ChannelView) -> Band:
    """The band of a complex channel, as offsets from its centre."""
    return Band(band.low_hz - view.channel.centre_hz, band.high_hz - view.channel.centre_hz)
