"""The engine's charts and heat maps as pictures, by matplotlib. Nothing is computed here."""

import io
import threading
import warnings
from functools import cache
from typing import Any

import matplotlib
import numpy as np
from matplotlib import font_manager
from matplotlib.figure import Figure

from engine.figures.palette import PRINT, slots_of
from engine.figures.types import Chart, HeatMap, Series
from engine.model.model import Model

SIZE_INCHES, DPI = (7.0, 2.7), 160
CJK_FONTS = ("WenQuanYi Micro Hei", "Microsoft YaHei", "SimHei", "SimSun", "WenQuanYi Zen Hei")
_ONE_AT_A_TIME = threading.Lock()  # matplotlib's settings are global


@cache
def cjk_font() -> Any:
    """The first installed font that has Chinese, or None."""
    installed = {
        entry.name: entry for entry in font_manager.fontManager.ttflist if entry.weight in (400, "normal")
    }
    return next((installed[name] for name in CJK_FONTS if name in installed), None)


def draw(figure: Chart | HeatMap, model: Model) -> bytes:
    """As PNG. A dollar sign in a label stays a dollar sign."""
    style = {
        "font.family": ["DejaVu Sans", *([cjk_font().name] if cjk_font() else [])],
        "font.size": 8,
        "text.parse_math": False,
    }
    with _ONE_AT_A_TIME, matplotlib.rc_context(style), warnings.catch_warnings(action="ignore"):  # type: ignore[arg-type]
        page = Figure(SIZE_INCHES, DPI, layout="constrained")
        axes = page.subplots()
        slots = slots_of(model.classes, model.healthy_classes)
        if isinstance(figure, HeatMap):
            extent = (*figure.x.extent(figure.values.shape[1]), *figure.y.extent(len(figure.values)))
            low, high = figure.z.limits or (None, None)
            page.colorbar(
                axes.imshow(figure.values, origin="lower", aspect="auto", extent=extent, vmin=low, vmax=high),
                label=figure.z.title,
            )
        else:
            _draw_chart(axes, figure, slots)
        for start, end, verdict in figure.stretches:
            axes.axvspan(start, end, 0.92, 1, color=PRINT.of_class(verdict, slots), zorder=5)
            if end - start > 0.08 * (figure.stretches[-1][1] - figure.stretches[0][0]):
                axes.text(
                    (start + end) / 2,
                    0.955,
                    verdict,
                    transform=axes.get_xaxis_transform(),
                    ha="center",
                    va="center",
                    color="white",
                    zorder=6,
                )
        for own, axis, set_limits in (
            (figure.x, axes.xaxis, axes.set_xlim),
            (figure.y, axes.yaxis, axes.set_ylim),
        ):
            axis.set_label_text(own.title)
            if own.ticks:
                axis.set_ticks(range(len(own.ticks)), [tick[:40] for tick in own.ticks])
            if own.limits:
                margin = 0.02 * (own.limits[1] - own.limits[0]) * isinstance(figure, Chart)
                set_limits(own.limits[0] - margin, own.limits[1] + margin)
        picture = io.BytesIO()
        page.savefig(picture, format="png", metadata={"Software": None})
    return picture.getvalue()


def _draw_chart(axes: Any, chart: Chart, slots: dict[str, int]) -> None:
    axes.spines[["top", "right"]].set_visible(False)
    axes.grid(alpha=0.2)
    plain = PRINT.muted if any(marker.label for marker in chart.markers) else PRINT.accent
    named = sum(bool(series.name) for series in chart.series)
    handles = []
    for index, series in enumerate(chart.series):
        colour = (
            PRINT.of_class(series.label, slots)
            if series.label
            else PRINT.classes[index % len(PRINT.classes)]
            if named > 1
            else plain
        )
        handle = _draw_series(axes, series, colour, bool(chart.y.ticks))
        handles += [(handle, series.name)] * bool(series.name and (named > 1 or series.label))
    if handles:
        axes.legend(
            *zip(*handles, strict=True),
            loc="upper left",
            bbox_to_anchor=(1, 1),
            frameon=False,
            ncols=1 + len(handles) // 14,
        )
    for order, marker in enumerate(sorted(chart.markers, key=lambda marker: (not marker.text, marker.x))):
        colour = PRINT.of_class(marker.label, slots) if marker.label else PRINT.muted
        axes.axvline(marker.x, color=colour, linewidth=0.6, linestyle=":" if marker.minor else "--")
        axes.text(
            marker.x,
            0.98 - 0.07 * (order % 3),
            f" {marker.text}",
            transform=axes.get_xaxis_transform(),
            va="top",
            color=colour,
            clip_on=True,
        )


def _draw_series(axes: Any, series: Series, colour: str, sideways: bool) -> Any:
    x, y = series.x, series.y
    if series.style == "bars":
        return axes.barh(y, x, color=colour) if sideways else axes.bar(x, y, color=colour)
    if series.style in ("band", "outline"):
        shade = PRINT.accent if series.style == "outline" else PRINT.muted
        return axes.fill_between(
            np.split(x, 2)[0],
            *np.split(y, 2),
            color=shade,
            alpha=1 if series.style == "outline" else 0.25,
            linewidth=0.4,
        )
    if series.style == "ticks":
        return axes.vlines(x, y - 0.35, y + 0.35, color=colour, linewidth=0.6)
    if series.style in ("points", "centres", "nodes"):
        return axes.scatter(x, y, 12, color=colour, zorder=3)
    quiet = series.style in ("faint", "guide")
    return axes.plot(
        x,
        y,
        "--" if series.style == "guide" else "-",
        color=PRINT.muted if quiet else colour,
        linewidth=0.7 if len(x) > 500 else 1.3,
    )[0]
