"""What every day in training kept to, so that an imagined day can keep to it too.

Arrays of numbers are (rows, columns), in the columns' own units, with NaN for blanks.
"""

import re
from collections.abc import Sequence
from itertools import permutations

import numpy as np

from engine.core.parts import part
from engine.learners.screening import WIDE_COLUMNS
from engine.pipelines.tables.thinning import thinned

MOST_DECIMALS = 3  # a column with more is continuous
CONTINUOUS = -1
SURVEYED_ROWS = 2000
FEWEST_ROWS = 30  # in fewer, one column may stay below another by chance
EXACT = 1e-6


@part("sortie.day-rules")
class DayRules:
    """Columns are counted among the model's numbers."""

    decimals: np.ndarray  # of each column: 0 for whole numbers, or `CONTINUOUS`
    sums: tuple[tuple[int, ...], ...] = ()  # each is a total, and then its parts
    orders: tuple[
        tuple[int, int], ...
    ] = ()  # pairs of related columns, of which the first never passed the second

    @classmethod
    def learn(cls, names: Sequence[str], numbers: np.ndarray) -> "DayRules":
        numbers = thinned(np.where(np.isfinite(numbers), numbers, np.nan), SURVEYED_ROWS)
        decimals = np.full(len(names), CONTINUOUS)
        for places in range(MOST_DECIMALS, -1, -1):
            decimals[~(np.abs(numbers - numbers.round(places)) > 0).any(0)] = places
        if len(names) > WIDE_COLUMNS or len(numbers) < FEWEST_ROWS:
            return cls(decimals)
        return cls(decimals, _sums_in(numbers), _orders_in(names, numbers))

    def rounded(self, values: np.ndarray, column: int) -> np.ndarray:
        places = int(self.decimals[column])
        return values if places == CONTINUOUS else np.round(values, places)

    def changed(
        self, days: np.ndarray, column: int, values: np.ndarray, held: Sequence[int] = ()
    ) -> np.ndarray:
        """A copy of `days` in which the column has these values, and the others follow, unless they are `held`.

        A total's parts keep their shares of it, a part moves its total, and a column pushes those that it may not pass.
        """
        before, days = days, days.copy()
        days[:, column] = self.rounded(values, column)
        for total, *parts in self.sums:
            if column == total:
                self._share_out(days, total, parts, held)
            elif column in parts and total in held:
                self._share_out(days, total, parts, [*held, column])
            elif column in parts:
                days[:, total] += np.nan_to_num(days[:, column] - before[:, column])
        has_moved = (np.abs(days - before) > 0) | (np.isnan(before) & ~np.isnan(days))
        fixed = {column, *held, *(member for members in self.sums for member in members)}
        for lesser, greater in self.orders:
            is_crossed = days[:, lesser] > days[:, greater]
            for mover, pushed in ((lesser, greater), (greater, lesser)):
                if pushed not in fixed:
                    is_pushed = is_crossed & has_moved[:, mover]
                    days[is_pushed, pushed] = self.rounded(days[is_pushed, mover], pushed)
        return days

    def _share_out(self, days: np.ndarray, total: int, parts: Sequence[int], held: Sequence[int]) -> None:
        """The free parts take up what the held ones leave of the total. If they cannot, the total gives way."""
        free = [each for each in parts if each not in held]
        is_known = np.isfinite(days[:, [total, *parts]]).all(1)
        known = days[is_known]
        taken = known[:, [each for each in parts if each in held]].sum(1)
        if free:
            sizes = np.abs(known[:, free]) + EXACT
            left = known[:, total] - taken
            left = np.where((known[:, free] >= 0).all(1), np.maximum(left, 0), left)
            # Rounding the running sums, and not each part, leaves no remainder.
            running = self.rounded(left[:, None] * sizes.cumsum(1) / sizes.sum(1, keepdims=True), total)
            known[:, free] = self.rounded(np.diff(running, axis=1, prepend=0), total)
        known[:, total] = self.rounded(known[:, parts].sum(1), total)
        days[is_known] = known


def _sums_in(numbers: np.ndarray) -> tuple[tuple[int, ...], ...]:
    """Only columns that the others determine exactly are tried, and most tables have none."""
    from scipy.optimize import nnls

    usable = np.flatnonzero(np.isnan(numbers).mean(0) < 0.1)
    whole = numbers[:, usable][~np.isnan(numbers[:, usable]).any(1)]
    if len(whole) < FEWEST_ROWS:
        return ()
    varies = np.ptp(whole, axis=0) > 0
    usable, whole = usable[varies], whole[:, varies]
    if len(usable) < 3:
        return ()
    variances, axes = np.linalg.eigh(np.corrcoef(whole, rowvar=False))
    tied = np.flatnonzero(np.abs(axes[:, variances < EXACT**2 * len(usable)]).sum(1) > EXACT)
    sums = []
    for total in tied.tolist():
        others = tied[tied != total]
        weights, _ = nnls(whole[:, others], whole[:, total], maxiter=100 * len(tied))
        parts = others[weights > 0.5]
        if len(parts) > 1 and np.allclose(whole[:, parts].sum(1), whole[:, total], rtol=EXACT):
            sums.append((int(usable[total]), *usable[parts].tolist()))
    return tuple(sums)


def _orders_in(names: Sequence[str], numbers: np.ndarray) -> tuple[tuple[int, int], ...]:
    """Between columns whose names begin alike, such as temp_min and temp_max, and whose ranges overlap."""
    first_words = [re.split(r"[\W_]", name.casefold())[0] for name in names]
    lowest, highest = np.fmin.reduce(numbers), np.fmax.reduce(numbers)
    return tuple(
        (lesser, greater)
        for lesser, greater in permutations(range(len(names)), 2)
        if first_words[lesser] == first_words[greater]
        and highest[lesser] > lowest[greater]
        and not (numbers[:, lesser] > numbers[:, greater]).any()
    )
