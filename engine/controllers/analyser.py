"""The spectrum view's work: what it has been asked to show, and the measuring of that on a worker."""

from collections import OrderedDict
from dataclasses import dataclass, field, replace

from engine.controllers.analyser_sources import Overlay
from engine.dsp.bands import Band
from engine.errors import ChoiceNeeded, InputError
from engine.figures.analyser.measuring import Measured, Source, measure, measure_envelope
from engine.figures.analyser.scene import Scene, compose, left_out
from engine.figures.analyser.settings import Calibration, SpectrumSettings
from engine.figures.signals import LONGEST_FRAME, SHORTEST_FRAME
from engine.messages import Message
from engine.progress import Progress

KEPT_SPECTRA = 12  # so that a change of unit, or a moving view over fixed overlays, reads no file again
MOST_KEPT_BINS = 1 << 23
RESOLUTION_TOLERANCE = 0.1  # a frame is a whole number of samples, so bins are seldom exactly as asked


@dataclass(frozen=True)
class Request:
    """A snapshot of the view's choices, for a worker."""

    source: Source
    settings: SpectrumSettings
    typed: Calibration = field(default_factory=Calibration)  # it overrules what the source states
    overlays: tuple[Overlay, ...] = ()
    envelope_of: Band | None = None
    wanted_bin_hz: float | None = None  # if no resolution is chosen, bins are no wider than this
    running: Measured | None = None  # a live source's spectrum, which need not be measured


@dataclass(frozen=True, eq=False)
class Result:
    main: Measured
    overlays: tuple[Measured, ...]
    notes: tuple[str, ...]
    settings: SpectrumSettings
    unopened: ChoiceNeeded | None = None  # an overlay that needs its import options

    def scene(self, running: Measured | None = None) -> Scene:
        """`running` is a later spectrum of a live signal, in place of the main one."""
        main = replace(running, calibration=self.main.calibration) if running else self.main
        scene = compose(main, self.overlays, self.settings)
        return replace(scene, notes=(*self.notes, *scene.notes))


class SpectrumMeter:
    """Answers requests, on one worker thread, and keeps the latest spectra."""

    def __init__(self) -> None:
        self._kept: OrderedDict[object, Measured] = OrderedDict()

    def answer(self, request: Request, progress: Progress) -> Result:
        """Raises `InputError` if the main signal has no spectrum. An overlay that has none is only noted."""
        source = replace(request.source, calibration=request.typed.filled_from(request.source.calibration))
        if request.running and not request.envelope_of:
            main, settings = replace(request.running, calibration=source.calibration), request.settings
            notes = _resolution_notes(settings, main.bin_hz)
        else:
            settings = _fitted(request, source)
            main = self._measured(source, settings, request.envelope_of, progress)
            notes = _resolution_notes(request.settings, main.bin_hz)
        if settings.averaging == "peak-hold":  # only the main curve is held
            settings = settings.changed(averaging="mean")
        overlays, unopened = [], None
        for overlay in request.overlays:
            try:
                other = overlay.open()
                if overlay.is_simultaneous:
                    rate_hz = source.view.sample_rate_hz
                    other = other.between(source.start / rate_hz, (source.stop - 1) / rate_hz)
                # Noise has the same RMS level in two spectra only if their bins are equally wide.
                alike = settings.changed(resolution_hz=_possible_bin_hz(other, main.bin_hz))
                overlays.append(self._measured(other, alike, request.envelope_of, progress))
            except InputError as error:
                notes.append(left_out(overlay.title, error))
                unopened = error if isinstance(error, ChoiceNeeded) else unopened
        return Result(main, tuple(overlays), tuple(notes), request.settings, unopened)

    def _measured(
        self, source: Source, settings: SpectrumSettings, envelope_of: Band | None, progress: Progress
    ) -> Measured:
        estimate = settings.window, settings.resolution_hz, settings.averaging
        key = source.view.channel, source.start, source.stop, estimate, envelope_of
        measured = self._kept.pop(key, None)
        if measured is None and envelope_of:
            measured = measure_envelope(source, envelope_of, settings, progress)
        self._kept[key] = measured = measured or measure(source, settings, progress)
        while len(self._kept) > KEPT_SPECTRA or self._kept_bins > MOST_KEPT_BINS:
            self._kept.popitem(last=False)
        return replace(measured, name=source.name, calibration=source.calibration)

    @property
    def _kept_bins(self) -> int:
        return sum(len(measured.spectrum.psd) for measured in self._kept.values())


def _fitted(request: Request, source: Source) -> SpectrumSettings:
    """With a resolution that this source can give."""
    settings, view, bin_hz = request.settings, source.view, request.settings.resolution_hz
    if bin_hz is None and request.wanted_bin_hz and settings.averaging != "none" and not request.envelope_of:
        usual_hz = view.sample_rate_hz / view.frame_length(source.stop - source.start, None)
        bin_hz = min(usual_hz, request.wanted_bin_hz)
    return settings.changed(resolution_hz=bin_hz and _possible_bin_hz(source, bin_hz))


def _resolution_notes(chosen: SpectrumSettings, bin_hz: float) -> list[str]:
    if not chosen.resolution_hz or abs(bin_hz / chosen.resolution_hz - 1) < RESOLUTION_TOLERANCE:
        return []
    return [Message("The nearest resolution that this signal allows is {bin_hz:.4g} Hz.", bin_hz=bin_hz)]


def _possible_bin_hz(source: Source, bin_hz: float) -> float:
    rate_hz, longest = source.view.sample_rate_hz, min(source.stop - source.start, LONGEST_FRAME)
    return min(max(bin_hz, rate_hz / max(1, longest)), rate_hz / SHORTEST_FRAME)
