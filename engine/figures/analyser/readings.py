"""What is read off a scene: the list of peaks, the level of a band, and the numbers to export."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from engine.dsp.bands import Band
from engine.figures.analyser.cursors import Mark
from engine.figures.analyser.curve import Point
from engine.figures.analyser.scene import Scene
from engine.figures.types import Chart, Grid, Marker, Series
from engine.messages import Message, facts

PEAKS = Message("Peaks")


def peaks_grid(scene: Scene, peaks: Sequence[Point], marks: Sequence[Mark]) -> Grid:
    """A peak that a cursor stands on has that cursor's name."""
    names = {mark.point.frequency_hz: mark.name for mark in reversed(marks)}
    rows = tuple(
        (scene.frequency_text(peak.frequency_hz), scene.y.text(peak.level), names.get(peak.frequency_hz, ""))
        for peak in peaks
    )
    return Grid(PEAKS, (scene.x.axis.name, scene.y.axis.name, Message("Cursor")), rows)


def band_name(scene: Scene, band: Band) -> Message:
    return Message(
        "{low} to {high}", low=scene.frequency_text(band.low_hz), high=scene.frequency_text(band.high_hz)
    )


def band_readout(scene: Scene, band: Band) -> str:
    """The level of all that lies in the band, on the main curve and on each overlay."""
    if scene.is_envelope:
        return Message("Envelope of {band}", band=band_name(scene, band))
    names = [band_name(scene, band), *(curve.name for curve in scene.overlays)]
    return facts(
        *(
            Message("{name}: {level}", name=name, level=scene.y.total_text(curve.power_in(band)))
            for name, curve in zip(names, (scene.main, *scene.overlays), strict=True)
        )
    )


def bin_width_hz(spectrum: Chart) -> float | None:
    """Of a task's own chart."""
    frequency_hz = spectrum.series[0].x if spectrum.series else np.empty(0)
    return float(frequency_hz[1] - frequency_hz[0]) if len(frequency_hz) > 1 else None


def chart_in_view(
    scene: Scene, title: str, view: Band, marks: Sequence[Mark], markers: Sequence[Marker], band: Band | None
) -> Chart:
    """Every bin in view of every curve, in the units on show, and then the cursors, markers and band as points."""

    def points(name: str, found: Sequence[Point]) -> Series:
        inside = [point for point in found if view.low_hz <= point.frequency_hz <= view.high_hz]
        frequency_hz, levels, _ = np.array(inside).reshape(-1, 3).T
        return Series(name, frequency_hz * scene.x.per_hz, levels, "points")

    series = []
    for curve in scene.curves:
        bins = curve.bins_in(view)
        series.append(Series(curve.name, curve.frequency_hz[bins] * scene.x.per_hz, curve.levels[bins]))
    series += [points(Message("cursor {name}", name=mark.name), [mark.point]) for mark in marks]
    series += [points(marker.text, [scene.main.at(marker.x)]) for marker in markers if marker.text]
    if band and not scene.is_envelope:
        series.append(points(Message("band edge"), [scene.main.at(edge_hz) for edge_hz in band]))
    x = replace(scene.x.axis, limits=(view.low_hz * scene.x.per_hz, view.high_hz * scene.x.per_hz))
    return Chart(title, x, scene.y.axis, tuple(each for each in series if len(each.x)))
