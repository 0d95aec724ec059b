"""Numbers as people read them."""

import numpy as np


class Exact(float):
    """A number from the user's own data, shown with all its digits."""


Cell = str | int | float | None


def number_text(value: float) -> str:
    """Four significant digits, with no exponent for everyday sizes."""
    return f"{value:,.0f}" if 1e4 <= abs(value) < 1e12 else f"{value:.4g}"


def quantity(value: float, unit: str, digits: int = 6) -> str:
    """A time or a frequency, with an SI prefix where it would otherwise need an exponent."""
    thousands = (
        0
        if value == 0 or 0.1 <= abs(value) < 1e5 or not np.isfinite(value)
        else int(np.log10(abs(value)) // 3)
    )
    thousands = min(max(thousands, -4), 4 if unit == "Hz" else 0)
    return f"{value / 1000.0**thousands:.{digits}g} {'pnµm kMGT'[thousands + 4].strip()}{unit}"


def cell_text(cell: Cell) -> str:
    if isinstance(cell, Exact):
        return f"{cell:.12g}"
    if isinstance(cell, float):
        return "–" if np.isnan(cell) else number_text(cell)
    return "" if cell is None else str(cell)


def percent(share: float) -> float:
    return round(100 * float(share), 1)


def counted(count: int, noun: str) -> str:
    return f"{count:,} {noun}{'' if count == 1 else 's'}"
