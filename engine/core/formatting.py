"""Numbers as people read them."""

import math

from engine.messages import Message

USUAL_DIGITS, MOST_DIGITS = 4, 13
WHOLE_NUMBERS = (1e4, 1e12)  # sizes shown in full, where four significant digits would need an exponent
UNPREFIXED = (0.1, 1e5)  # sizes that are easy to read with no SI prefix
SI_PREFIXES = {-4: "p", -3: "n", -2: "µ", -1: "m", 0: "", 1: "k", 2: "M", 3: "G", 4: "T"}  # by power of 1000


class Exact(float):
    """A number from the user's own data, shown with all its digits."""


Cell = str | int | float | None  # of a table. Text may be a message.


def number_text(value: float, digits: int = USUAL_DIGITS) -> str:
    """To so many significant digits, with no exponent for everyday sizes."""
    smallest, largest = WHOLE_NUMBERS
    if not smallest <= abs(value) < largest:
        return f"{value:.{digits}g}"
    return f"{value:,.{max(0, digits - 1 - int(math.log10(abs(value))))}f}"


def digits_to_tell(one: float, other: float) -> int:
    """How many significant digits two numbers need, so as not to read the same."""
    enough = range(USUAL_DIGITS, MOST_DIGITS)
    return next((n for n in enough if number_text(one, n) != number_text(other, n)), USUAL_DIGITS)


def quantity(value: float, unit: str, digits: int = 6) -> str:
    """A time or a frequency to `digits` significant digits, with an SI prefix in place of an exponent.

    Only hertz take the large prefixes, because nobody speaks of kiloseconds.
    """
    smallest, largest = UNPREFIXED
    needs_prefix = value != 0 and math.isfinite(value) and not smallest <= abs(value) < largest
    power = int(math.log10(abs(value)) // 3) if needs_prefix else 0
    power = min(max(power, min(SI_PREFIXES)), max(SI_PREFIXES) if unit == "Hz" else 0)
    return f"{value / 1000.0**power:.{digits}g} {SI_PREFIXES[power]}{unit}"


def with_unit(name: str, unit: str) -> str:
    """The title of an axis or a field, such as "Time (s)"."""
    return Message("{name} ({unit})", name=name, unit=unit) if unit else name


def cell_text(cell: Cell) -> str:
    """A table's cell as it is shown. A message is put into the user's language, so call this only to show it."""
    if isinstance(cell, Exact):
        return f"{cell:.12g}"
    if isinstance(cell, float):
        return "–" if math.isnan(cell) else number_text(cell)
    return "" if cell is None else str(cell)


def percent(share: float) -> float:
    """A share from 0 to 1 as a percentage, to one decimal place."""
    return round(100 * float(share), 1) + 0.0  # which turns −0 into 0
