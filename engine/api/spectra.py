"""A recording's spectrum, with the settings of the window's spectrum view."""

from collections.abc import Mapping
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

import numpy as np

from engine.data.examples import Example
from engine.data.options import ImportOptions
from engine.data.outputs import OutputKind, check_output
from engine.data.recording import open_recording
from engine.dsp.spectrum import Spectrum
from engine.errors import InputError
from engine.figures.analyser.curve import Curve
from engine.figures.analyser.measuring import Measured, Source, measure
from engine.figures.analyser.settings import SpectrumSettings, parse_choices
from engine.figures.analyser.units import FrequencyScale, LevelScale
from engine.figures.signals import ChannelView
from engine.progress import Progress

_OF_THE_AXES = {"unit", "scaling", "level", "frequency_unit"}  # any of these adds columns to the output
_FREQUENCY_COLUMNS = {"CPM": "frequency_cpm", "orders": "order"}


@dataclass(frozen=True, eq=False, kw_only=True)
class ScaledSpectrum(Spectrum):
    """`frequency_hz` and `psd` are in the recording's own unit. The rest is as the settings ask."""

    frequency: np.ndarray  # in Hz, CPM or orders
    level: np.ndarray  # NaN where the frequency is too low to integrate
    held_level: np.ndarray | None  # with peak hold
    level_title: str  # such as "RMS (mm/s)"


def spectrum(
    path: str | Path,
    resolution_hz: float | None = None,
    *,
    settings: Mapping[str, object] | None = None,
    out: str | Path | None = None,
    progress: Progress | None = None,
    **choices: Any,
) -> ScaledSpectrum:
    """The Welch spectrum (by default with a Hann window, at half overlap) of one channel, which is read in pages.

    That of a complex channel is two-sided, about its centre frequency.

    Args:
        path: The recording.
        resolution_hz: The width of a bin. By default, 1 Hz at audio rates.
        settings: Fields of `SpectrumSettings` and of `Calibration`, such as `{"unit": "mm/s", "units_per_g": 1}`.
        out: A .csv or .xlsx file that gets the columns `frequency_hz` and `psd`. Settings of the axes add `level`,
            and `frequency_cpm` or `order`; peak hold adds `level` and `held_level`.
        progress: Follows the work, and can cancel it.
        choices: Fields of `ImportOptions`, such as `channel`.
    """
    from engine.tasks.calibration import file_calibration

    named = dict(settings or {})
    chosen, typed = parse_choices(named)
    if resolution_hz is not None:  # unchecked, so that the spectrum words its refusal
        chosen = chosen.model_copy(update={"resolution_hz": resolution_hz})
    if out:
        check_output(Path(out), OutputKind.SPECTRUM, [Path(path)])
    example = Example(Path(path), str(path), ImportOptions.parse(choices)).for_one_channel(joins_iq=True)
    signal = example.open()
    stated = file_calibration(open_recording(example.path, example.options), signal.channel)
    view = ChannelView(signal.channel, signal.sample_rate_hz)
    try:
        source = Source(example.name, view, signal.start, signal.stop, typed.filled_from(stated))
        result = _scaled(measure(source, chosen, progress or Progress()), chosen)
    except InputError as error:
        raise error.about(path) from None
    if out:
        _write(result, chosen, Path(out), has_level=bool(named.keys() & _OF_THE_AXES))
    return replace(result, notes=(*signal.notes, *result.notes))


def _scaled(measured: Measured, settings: SpectrumSettings) -> ScaledSpectrum:
    plain, held = measured.spectrum, measured.held
    x, y = FrequencyScale.of(settings, measured), LevelScale.of(settings, settings.unit, measured.unit)
    return ScaledSpectrum(
        plain.frequency_hz,
        plain.psd,
        plain.notes,
        plain.greatest_psd,
        frequency=plain.frequency_hz * x.per_hz,
        level=Curve.of(measured, y, settings.integrate_from_hz).levels,
        held_level=Curve.of(held, y, settings.integrate_from_hz).levels if held else None,
        level_title=y.axis.title,
    )


def _write(result: ScaledSpectrum, settings: SpectrumSettings, path: Path, *, has_level: bool) -> None:
    from engine.data.writing import as_frame, write_table

    columns = {"frequency_hz": result.frequency_hz, "psd": result.psd}
    if name := _FREQUENCY_COLUMNS.get(settings.frequency_unit):
        columns[name] = result.frequency
    if has_level or result.held_level is not None:
        columns["level"] = result.level
    if result.held_level is not None:
        columns["held_level"] = result.held_level
    write_table(as_frame(columns), path)
