"""Cursors: where they stand on a spectrum, how they move, and what they read."""

import math
from dataclasses import dataclass, replace
from typing import Literal, NamedTuple

from engine.dsp.bands import Band
from engine.dsp.spectrum import TINY_POWER
from engine.figures.analyser.curve import Point
from engine.figures.analyser.scene import Scene
from engine.messages import Message, facts

CursorKind = Literal["single", "delta", "harmonic", "sideband"]
CURSOR_NAMES: dict[CursorKind, Message] = {
    "single": Message("Single"),
    "delta": Message("Delta"),
    "harmonic": Message("Harmonics"),
    "sideband": Message("Sidebands"),
}
MOST_HARMONICS = 20
MOST_SIDEBANDS = 4  # on each side
OWN_REACH_BINS = 0.45  # a cursor stays on its peak as the spectrum changes, but can step off it by a bin
FAMILY_REACH_BINS = 1.5  # a harmonic or a sideband is the peak this near to where it is expected
STEPPED_PEAKS = 30  # the arrow keys visit so many of the highest peaks in view


class Mark(NamedTuple):
    name: str  # such as "×2" or "−1"
    point: Point
    is_handle: bool = False  # the user placed it, and the others follow from those


@dataclass(frozen=True)
class Cursors:
    """Delta and sideband cursors have two handles, and the others one."""

    kind: CursorKind = "single"
    handles_hz: tuple[float, ...] = ()
    active: int = 0  # the handle that moves

    @property
    def handles_wanted(self) -> int:
        return 2 if self.kind in ("delta", "sideband") else 1

    def of_kind(self, kind: CursorKind) -> "Cursors":
        """The first handle stays where it is."""
        return Cursors(kind, self.handles_hz[:1])

    def placed(self, frequency_hz: float) -> "Cursors":
        """With a new handle here if one is missing, and else with the active one moved here."""
        if len(self.handles_hz) < self.handles_wanted:
            return Cursors(self.kind, (*self.handles_hz, frequency_hz), len(self.handles_hz))
        return self.moved(frequency_hz)

    def moved(self, frequency_hz: float) -> "Cursors":
        handles_hz = list(self.handles_hz) or [frequency_hz]
        handles_hz[self.active] = frequency_hz
        return replace(self, handles_hz=tuple(handles_hz))

    def holding(self, reach: Band) -> "Cursors | None":
        """With the handle within `reach` active, if there is one."""
        near = [
            index for index, hertz in enumerate(self.handles_hz) if reach.low_hz <= hertz <= reach.high_hz
        ]
        return replace(self, active=near[-1]) if near else None

    def swapped(self) -> "Cursors":
        """With the other handle active. A missing one starts where the first is."""
        if not self.handles_hz:
            return self
        if len(self.handles_hz) < self.handles_wanted:
            return self.placed(self.handles_hz[0])
        return replace(self, active=(self.active + 1) % len(self.handles_hz))

    def at_next_peak(self, scene: Scene, view: Band, direction: int) -> "Cursors":
        """One peak up or down in frequency. With no cursor yet, at the highest in view."""
        peaks = scene.peaks(view, STEPPED_PEAKS)
        peaks_hz = [peak.frequency_hz for peak in scene.standing_out(peaks, view) or peaks]
        if not self.handles_hz:
            return self.placed(peaks_hz[0]) if peaks_hz else self
        now_hz = self.handles_hz[self.active]
        ahead_hz = [hertz for hertz in peaks_hz if (hertz - now_hz) * direction > scene.main.bin_hz]
        return self.moved(min(ahead_hz, key=lambda hertz: abs(hertz - now_hz))) if ahead_hz else self

    def at_next_bin(self, scene: Scene, direction: int) -> "Cursors":
        if not self.handles_hz:
            return self
        wanted_hz = self.handles_hz[self.active] + direction * scene.main.bin_hz
        return self.moved(min(max(wanted_hz, scene.extent.low_hz), scene.extent.high_hz))

    def marks(self, scene: Scene) -> list[Mark]:
        """The handles first, and then the harmonics or the sidebands that follow from them."""
        points = [scene.main.near(hertz, OWN_REACH_BINS) for hertz in self.handles_hz]
        if not points:
            return []
        if self.kind == "harmonic":
            origin_hz = scene.centre_hz or 0.0
            orders = {f"×{order}": order for order in range(2, MOST_HARMONICS + 1)}
            return [
                Mark("×1", points[0], True),
                *_family(scene, origin_hz, points[0].frequency_hz - origin_hz, orders),
            ]
        if self.kind != "sideband":
            return [Mark(name, point, True) for name, point in zip("AB", points, strict=False)]
        marks = [Mark("0", points[0], True)]
        if len(points) == 1:
            return marks
        spacing_hz = points[1].frequency_hz - points[0].frequency_hz
        placed = 1 if spacing_hz > 0 else -1
        steps = [
            side * step for step in range(1, MOST_SIDEBANDS + 1) for side in (-1, 1) if side * step != placed
        ]
        family = _family(
            scene, points[0].frequency_hz, abs(spacing_hz), {_signed(step): step for step in steps}
        )
        return [*marks, Mark(_signed(placed), points[1], True), *family]

    def readout(self, scene: Scene) -> str:
        """What the cursors read, or what to do next."""
        marks = self.marks(scene)
        if not marks:
            return _FIRST_STEPS.get(self.kind, "")
        first, others = marks[0].point, {mark.name: mark.point for mark in marks[1:]}
        texts: list[str] = [_reading(scene, first)]
        if len(self.handles_hz) < self.handles_wanted:
            texts.append(_SECOND_STEPS[self.kind])
        elif self.kind == "delta":
            second = others["B"]
            gap = scene.frequency_text(second.frequency_hz - first.frequency_hz)
            difference = Message("Δ {frequency}, {ratio}", frequency=gap, ratio=_ratio(second, first))
            texts += [_reading(scene, second), difference]
        elif self.kind == "sideband":
            spacing = scene.frequency_text(abs(marks[1].point.frequency_hz - first.frequency_hz))
            texts.append(Message("sidebands {spacing} apart", spacing=spacing))
            texts += [f"{name}: {_ratio(others[name], first)}" for name in ("−1", "+1") if name in others]
        elif self.kind == "harmonic":
            texts += [f"{name}: {_ratio(others[name], first)}" for name in ("×2", "×3") if name in others]
        for curve in scene.curves[1:]:
            level = scene.y.text(curve.near(first.frequency_hz, FAMILY_REACH_BINS).level)
            texts.append(Message("{name}: {level}", name=curve.name, level=level))
        return facts(*texts)


_FIRST_STEPS = {
    "delta": Message("Click the first of two peaks."),
    "harmonic": Message("Click the fundamental."),
    "sideband": Message("Click the peak in the middle."),
}
_SECOND_STEPS = {
    "delta": Message("Now click the second."),
    "sideband": Message("Now click its nearest sideband."),
}


def _family(scene: Scene, origin_hz: float, spacing_hz: float, steps: dict[str, int]) -> list[Mark]:
    """The lines that lie so many spacings from the origin, by name, as far as the spectrum goes."""
    if abs(spacing_hz) < scene.main.bin_hz:
        return []
    reach_bins = min(FAMILY_REACH_BINS, abs(spacing_hz) / scene.main.bin_hz / 3)
    expected_hz = {name: origin_hz + step * spacing_hz for name, step in steps.items()}
    low_hz, high_hz = scene.extent
    return [
        Mark(name, scene.main.near(hertz, reach_bins))
        for name, hertz in expected_hz.items()
        if low_hz < hertz < high_hz
    ]


def _signed(step: int) -> str:
    return f"+{step}" if step > 0 else f"−{-step}"


def _reading(scene: Scene, point: Point) -> Message:
    return Message(
        "{frequency}: {level}",
        frequency=scene.frequency_text(point.frequency_hz),
        level=scene.y.text(point.level),
    )


def _ratio(point: Point, reference: Point) -> str:
    ratio = max(point.power, TINY_POWER) / max(reference.power, TINY_POWER)
    return "–" if math.isnan(ratio) else f"{10 * math.log10(ratio):+.1f} dB"
