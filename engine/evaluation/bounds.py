"""What a predicted number may never pass: zero, say, or the day's schedule."""

from collections.abc import Sequence
from contextlib import suppress
from dataclasses import field

import numpy as np

from engine.core.parts import part
from engine.errors import InputError
from engine.evaluation.estimates import Estimates
from engine.messages import Message

# A column is a bound only if the target reaches it. Otherwise any column of larger numbers would be one.
FEWEST_TOUCHES, LEAST_TOUCHING_SHARE = 3, 0.01
FEWEST_ROWS = 20  # in fewer, a column may stay on one side by chance


@part("bound", by_value=True)
class Bound:
    is_ceiling: bool  # or else a floor
    at: float | str  # a constant, or the name of a column of numbers
    # A learnt ceiling's least value that the model can answer for. Below it, the estimates shrink in proportion.
    least_modelled: float = field(default=0.0, compare=False)

    @property
    def column(self) -> str | None:
        return self.at if isinstance(self.at, str) else None


NEVER_NEGATIVE = Bound(False, 0.0)


def learn_bounds(names: Sequence[str], numbers: np.ndarray, targets: np.ndarray) -> tuple[Bound, ...]:
    """Those that every row has kept. `numbers` are (rows, `names`), with NaN for blanks."""
    bounds = [NEVER_NEGATIVE] if targets.min() >= 0 else []
    margins = numbers - targets[:, None]
    known = np.isfinite(margins).sum(0)
    # Rows in which both are zero show nothing: on a day with no flying, most counts are.
    touches = ((margins == 0) & (numbers != 0)).sum(0)
    is_reached = (touches >= np.maximum(FEWEST_TOUCHES, LEAST_TOUCHING_SHARE * known)) & (
        known >= FEWEST_ROWS
    )
    is_passed, is_not_met = (margins < 0).any(0), (margins > 0).any(0)
    for column in np.flatnonzero(is_reached & (is_passed != is_not_met)).tolist():
        bounds.append(Bound(is_ceiling=not is_passed[column], at=names[column]))
    return tuple(bounds)


def kept_within(
    estimates: Estimates, bounds: Sequence[Bound], names: Sequence[str], numbers: np.ndarray
) -> Estimates:
    """A prediction past zero or a column is wrong, and takes its quantiles along as it is put right.

    Any other constant only caps what would otherwise happen, and leaves the chance of a lesser rate as it is.
    """
    for bound in bounds:
        if bound.column and bound.least_modelled > 0:
            shares = np.fmin(numbers[:, names.index(bound.column)] / bound.least_modelled, 1).clip(0)
            estimates = Estimates(shares * estimates.prediction, shares[:, None] * estimates.quantiles)
    natural = [bound for bound in bounds if bound.column or bound == NEVER_NEGATIVE]
    put_right = np.clip(estimates.prediction, *_allowed_range(natural, names, numbers))
    quantiles = estimates.quantiles + (put_right - estimates.prediction)[:, None]
    least, most = _allowed_range(bounds, names, numbers)
    return Estimates(np.clip(put_right, least, most), np.clip(quantiles, least[:, None], most[:, None]))


def _allowed_range(
    bounds: Sequence[Bound], names: Sequence[str], numbers: np.ndarray
) -> tuple[np.ndarray, np.ndarray]:
    """The least and the most for each row. A blank column bounds nothing, and a constant outranks a column."""
    least, most = np.full(len(numbers), -np.inf), np.full(len(numbers), np.inf)
    for bound in sorted(bounds, key=lambda bound: not bound.column):
        at = numbers[:, names.index(bound.at)] if isinstance(bound.at, str) else bound.at
        narrow = np.fmin if bound.is_ceiling else np.fmax
        least, most = narrow(least, at), narrow(most, at)
    return least, most


def checked_bounds(bounds: Sequence[Bound], names: Sequence[str]) -> tuple[Bound, ...]:
    """A user's, with each text turned into one of the columns' `names` or into a number."""
    spellings = {name.casefold(): name for name in names}

    def checked(bound: Bound) -> Bound:
        if isinstance(bound.at, str) and (name := spellings.get(bound.at.strip().casefold())):
            return Bound(bound.is_ceiling, name)
        with suppress(ValueError):
            if np.isfinite(number := float(bound.at)):
                return Bound(bound.is_ceiling, number)
        raise InputError(
            Message("'{bound}' is neither a number nor a column of the model's numbers.", bound=bound.at)
        )

    found = tuple(dict.fromkeys(map(checked, bounds)))
    floors = [bound.at for bound in found if isinstance(bound.at, float) and not bound.is_ceiling]
    ceilings = [bound.at for bound in found if isinstance(bound.at, float) and bound.is_ceiling]
    if max(floors, default=-np.inf) > min(ceilings, default=np.inf):
        raise InputError(Message("The floor lies above the ceiling."))
    return found


def bounds_text(bounds: Sequence[Bound]) -> str:
    def text(bound: Bound) -> str:
        at = bound.at if isinstance(bound.at, str) else f"{bound.at:,.10g}"
        return Message("never above {at}", at=at) if bound.is_ceiling else Message("never below {at}", at=at)

    return Message("{bounds}", bounds=tuple(map(text, bounds))) if bounds else Message("none")
