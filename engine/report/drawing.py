"""The engine's charts and heat maps as pictures, by matplotlib. Nothing is computed here."""

import io
import textwrap
import threading
import warnings
from collections.abc import Sequence
from functools import cache

import matplotlib
import numpy as np
from matplotlib import font_manager
from matplotlib.artist import Artist
from matplotlib.axes import Axes
from matplotlib.container import Container
from matplotlib.figure import Figure

from engine.condition.trend.chart import FIRST_SLOT
from engine.core.formatting import number_text
from engine.figures.calendar import calendar_ticks
from engine.figures.logarithmic import logarithmic_ticks, off_scale, on_scale
from engine.figures.palette import PRINT, slots_of
from engine.figures.types import Chart, HeatMap, Series, Stretch
from engine.language import BUNDLED_FONT
from engine.model.interfaces import HEALTHY
from engine.model.model import Model

SIZE_INCHES = (7.0, 2.7)
TREND_SIZE_INCHES = (7.0, 3.1)
SPECTRA_SIZE_INCHES = (7.0, 1.6)  # under a trend, on the same page
# The plots of a calendar have one width, so that their dates line up. The room on the right is for a legend.
CALENDAR_LEFT, CALENDAR_RIGHT = 0.09, 0.82
CALENDAR_FOOT_INCHES = 0.25
DPI = 160
CJK_FONTS = ("WenQuanYi Micro Hei", "Microsoft YaHei", "SimHei", "SimSun", "WenQuanYi Zen Hei")
LONGEST_TICK = 40  # characters
LEGEND_ROWS = 14  # that fit beside the plot
LEGEND_LETTERS = 14  # that fit beside a calendar
DENSE_POINTS = 500  # a curve of more is drawn thinner
MARKER_TIERS = 3  # heights at which the markers' texts take turns, so that neighbours do not overlap
BLOCK_HEIGHT = 0.7  # as a share of the lanes' spacing
# Shares of the plot's width or height.
AXIS_MARGIN = 0.02  # beyond stated limits, so that a curve along one is seen
STRIP_HEIGHT = 0.08  # of the verdicts along the top
NARROWEST_NAMED_STRETCH = 0.08
TIER_HEIGHT = 0.07
LEVEL_TEXT_PLACES = (0.01, 0.26, 0.51)  # of successive levels, so that the texts of close ones do not overlap
# Thin lines on paper must differ in lightness as well as in hue: blue, magenta, black and pale grey.
OVERLAY_COLOURS = (PRINT.accent, "#e517c3", PRINT.text, PRINT.disabled)
ABOVE_LINES = 2.5  # matplotlib draws lines at 2, and the readings' symbols are at 3
MOST_DATES = 6  # along a calendar
# The shapes of `engine.condition.wording.SYMBOLS`, and their areas in square points. What is well is drawn small.
_STATE_MARKERS = {
    "danger": ("s", 12), "alert": ("^", 16), "watch": ("D", 9), "no_signal": ("X", 16), "unrated": ("o", 4),
    "good": ("o", 4),
}  # fmt: skip
_BACKING = {"facecolor": "white", "linewidth": 0, "pad": 0}  # so that no line strikes a text through
_ONE_AT_A_TIME = threading.Lock()  # matplotlib's settings are global


@cache
def cjk_font() -> font_manager.FontEntry | None:
    """The first installed font that has Chinese, or None."""
    if BUNDLED_FONT.exists():
        font_manager.fontManager.addfont(BUNDLED_FONT)
    regular = {
        entry.name: entry for entry in font_manager.fontManager.ttflist if entry.weight in (400, "normal")
    }
    return next((regular[name] for name in CJK_FONTS if name in regular), None)


def size_inches(figure: Chart | HeatMap) -> tuple[float, float]:
    if not figure.x.is_calendar:
        return SIZE_INCHES
    return SPECTRA_SIZE_INCHES if isinstance(figure, HeatMap) else TREND_SIZE_INCHES


def draw(figure: Chart | HeatMap, model: Model | None) -> bytes:
    """As PNG, with its messages rendered. The `model` gives the classes their colours."""
    chinese = cjk_font()
    style = {
        "font.family": ["DejaVu Sans", chinese.name] if chinese else ["DejaVu Sans"],
        "font.size": 8,
        "text.parse_math": False,  # a dollar sign in a label stays a dollar sign
    }
    # Green is taken even where no class is healthy, or the first fault to be drawn would get it.
    slots = slots_of(model.classes if model else (), (model.healthy_classes if model else []) or [HEALTHY])
    picture = io.BytesIO()
    with _ONE_AT_A_TIME, matplotlib.rc_context(style), warnings.catch_warnings(action="ignore"):  # type: ignore[arg-type]
        page = Figure(size_inches(figure), DPI, layout=None if figure.x.is_calendar else "constrained")
        if figure.x.is_calendar:
            foot = CALENDAR_FOOT_INCHES / page.get_figheight()
            page.subplots_adjust(CALENDAR_LEFT, foot, CALENDAR_RIGHT, 1 - AXIS_MARGIN)
        axes = page.subplots()
        if isinstance(figure, HeatMap):
            _draw_heat_map(page, axes, figure)
        else:
            _draw_chart(axes, figure, slots)
            axes.set_aspect("equal" if figure.is_to_scale else "auto")
        _draw_stretches(axes, figure.stretches, slots)
        _label_axes(axes, figure)
        page.savefig(picture, format="png", metadata={"Software": None})
    return picture.getvalue()


def _draw_heat_map(page: Figure, axes: Axes, heat_map: HeatMap) -> None:
    rows, columns = heat_map.values.shape
    extent = (*heat_map.x.extent(columns), *heat_map.y.extent(rows))
    low, high = heat_map.z.limits or (None, None)
    image = axes.imshow(heat_map.values, origin="lower", aspect="auto", extent=extent, vmin=low, vmax=high)
    beside = axes.inset_axes((1 + AXIS_MARGIN, 0, AXIS_MARGIN, 1)) if heat_map.x.is_calendar else None
    page.colorbar(image, cax=beside, label=str(heat_map.z.title))


def _draw_chart(axes: Axes, chart: Chart, slots: dict[str, int]) -> None:
    axes.spines[["top", "right"]].set_visible(False)
    axes.grid(alpha=0.2)
    # Coloured markers stand out better from a grey curve.
    lone_colour = PRINT.muted if any(marker.label for marker in chart.markers) else PRINT.accent
    has_several_names = sum(bool(series.name) for series in chart.series) > 1
    handles, names = [], []
    for index, series in enumerate(chart.series):
        if series.state:
            colour = PRINT.of_state(series.state)
        elif series.slot is not None:
            colour = OVERLAY_COLOURS[(series.slot - FIRST_SLOT) % len(OVERLAY_COLOURS)]
        elif series.label:
            colour = PRINT.of_class(series.label, slots)
        else:
            colour = PRINT.of_slot(index) if has_several_names else lone_colour
        handle = _draw_series(axes, series, colour, sideways=bool(chart.y.ticks))
        if series.name and (has_several_names or series.label):
            handles.append(handle)
            names.append(_fitted(series.name) if chart.x.is_calendar else str(series.name))
    if handles:
        columns = 1 + len(handles) // LEGEND_ROWS
        axes.legend(
            handles,
            names,
            loc="upper left",
            bbox_to_anchor=(1, 1),
            frameon=False,
            ncols=columns,
            handlelength=1.2,
            borderpad=0,
        )
    _draw_markers(axes, chart, slots)
    _draw_levels_and_spans(axes, chart)


def _fitted(name: str) -> str:
    """On as many lines as the room beside a calendar needs."""
    return textwrap.fill(str(name), LEGEND_LETTERS, max_lines=2, placeholder="…")


def _draw_levels_and_spans(axes: Axes, chart: Chart) -> None:
    for order, level in enumerate(chart.levels):
        colour, left = PRINT.of_state(level.state), LEVEL_TEXT_PLACES[order % len(LEVEL_TEXT_PLACES)]
        axes.axhline(level.y, color=colour, linewidth=0.8, linestyle="--")
        across = axes.get_yaxis_transform()
        axes.annotate(
            str(level.text),
            (left, level.y),
            xycoords=across,
            xytext=(0, 1),
            textcoords="offset points",
            zorder=ABOVE_LINES,
            va="bottom",
            color=colour,
            clip_on=True,
            bbox=_BACKING,
        )
    for span in chart.spans:
        axes.axvspan(span.start, span.end, color=PRINT.muted, alpha=0.13, linewidth=0)
        upright = axes.get_xaxis_transform()
        axes.text(
            span.start, 0, f" {span.text}", transform=upright, va="bottom", color=PRINT.muted, clip_on=True
        )


def _draw_series(axes: Axes, series: Series, colour: str, *, sideways: bool) -> Artist | Container:
    """Returns what stands for the series in a legend."""
    x, y = series.x, series.y
    match series.style:
        case "bars":
            return axes.barh(y, x, color=colour) if sideways else axes.bar(x, y, color=colour)
        case "band" | "outline":  # the two edges come one after the other
            shade, alpha = (PRINT.accent, 1.0) if series.style == "outline" else (PRINT.muted, 0.25)
            one_edge, other_edge = np.split(y, 2)
            return axes.fill_between(
                np.split(x, 2)[0], one_edge, other_edge, color=shade, alpha=alpha, linewidth=0.4
            )
        case "fan":
            low, high = np.split(y, 2)
            return axes.fill_between(np.split(x, 2)[0], low, high, color=colour, alpha=0.2, linewidth=0)
        case "points" if series.state:
            shape, area = _STATE_MARKERS[series.state]
            return axes.scatter(x, y, s=area, marker=shape, color=colour, linewidths=0, zorder=3)
        case "blocks":  # the outline keeps the briefest in sight
            starts, lengths = x[::2], x[1::2] - x[::2]
            return axes.barh(
                y[::2], lengths, BLOCK_HEIGHT, starts, color=colour, edgecolor=colour, linewidth=0.6
            )[0]
        case "points" | "centres" | "nodes":
            return axes.scatter(x, y, s=12, color=colour, zorder=3)
    (line,) = axes.plot(
        x,
        y,
        linestyle="--" if series.style in ("guide", "course") else "-",
        color=PRINT.muted if series.style in ("faint", "guide") else colour,
        linewidth=0.7 if len(x) > DENSE_POINTS or series.slot is not None else 1.3,
    )
    return line


def _draw_markers(axes: Axes, chart: Chart, slots: dict[str, int]) -> None:
    in_plot = axes.get_xaxis_transform()  # x as the data has it, and y as a share of the height
    for order, marker in enumerate(sorted(chart.markers, key=lambda marker: (not marker.text, marker.x))):
        colour = PRINT.of_class(marker.label, slots) if marker.label else PRINT.muted
        if marker.state:
            colour = PRINT.of_state(marker.state)
        axes.axvline(marker.x, color=colour, linewidth=0.6, linestyle=":" if marker.minor else "--")
        top = 1 - AXIS_MARGIN - TIER_HEIGHT * (order if chart.x.is_calendar else order % MARKER_TIERS)
        # A note is long, so in the right half of a calendar it is written leftwards.
        turns = chart.x.is_calendar and marker.x > np.mean(chart.x.limits or axes.get_xlim())
        text, side = f" {marker.text} ", "right" if turns else "left"
        written = axes.text(
            marker.x, top, text, transform=in_plot, ha=side, va="top", color=colour, clip_on=True
        )
        if marker.text and chart.x.is_calendar:
            written.set_bbox(_BACKING)


def _draw_stretches(axes: Axes, stretches: Sequence[Stretch], slots: dict[str, int]) -> None:
    """The verdicts, as a strip along the top."""
    in_plot, middle = axes.get_xaxis_transform(), 1 - STRIP_HEIGHT / 2
    for start, end, verdict in stretches:
        axes.axvspan(start, end, 1 - STRIP_HEIGHT, 1, color=PRINT.of_class(verdict, slots), zorder=5)
        if end - start > NARROWEST_NAMED_STRETCH * (stretches[-1][1] - stretches[0][0]):
            centre = (start + end) / 2
            axes.text(
                centre, middle, verdict, transform=in_plot, ha="center", va="center", color="white", zorder=6
            )


def _label_axes(axes: Axes, figure: Chart | HeatMap) -> None:
    for axis, drawn, set_limits in (
        (figure.x, axes.xaxis, axes.set_xlim),
        (figure.y, axes.yaxis, axes.set_ylim),
    ):
        drawn.set_label_text(str(axis.title))
        if axis.ticks:
            drawn.set_ticks(range(len(axis.ticks)), [str(tick)[:LONGEST_TICK] for tick in axis.ticks])
        elif drawn is axes.yaxis:  # a common factor above the axis would be cut off
            drawn.set_major_formatter("{x:,.10g}")
        if axis.is_logarithmic:
            axes.set_yscale("log")
        if axis.limits:
            low, high = on_scale(axis, np.array(axis.limits))
            margin = AXIS_MARGIN * (high - low) if isinstance(figure, Chart) or axis.is_calendar else 0
            set_limits(*off_scale(axis, np.array([low - margin, high + margin])))
        if axis.is_calendar:
            dates = calendar_ticks(*axes.get_xlim(), MOST_DATES)
            drawn.set_ticks(list(dates), list(dates.values()))
            drawn.set_label_text("")  # the dates speak for themselves
        if axis.is_logarithmic:
            values = logarithmic_ticks(*np.log10(axes.get_ylim()))
            drawn.set_ticks(values, map(number_text, values))
            drawn.set_ticks([], minor=True)
