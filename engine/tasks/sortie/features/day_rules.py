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
LEAST_EQUAL_SHARE = (
    0.05  # of the rows. Two columns that are often equal, and never cross, keep their order by nature.
)
_TEMPERATURE = re.compile(r"temp|dew|温", re.IGNORECASE)
_STATISTIC = re.compile(r"(?<![a-z])(min|mean|avg|max)(?![a-z])|最[低高小大]|平均", re.IGNORECASE)


@part("sortie.day-rules")
class DayRules:
    """Columns are counted among the model's numbers."""

    decimals: np.ndarray  # of each column: 0 for whole numbers, or `CONTINUOUS`
    floors: np.ndarray  # of each column: 0 if it was never negative, and else −∞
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
        # A temperature may well go below zero, although it has not yet.
        can_be_negative = (numbers < 0).any(0) | np.array(
            [bool(_TEMPERATURE.search(name)) for name in names], bool
        )
        floors = np.where(can_be_negative, -np.inf, 0)
        if len(names) > WIDE_COLUMNS or len(numbers) < FEWEST_ROWS:
            return cls(decimals, floors)
        sums = _sums_in(numbers)
        return cls(decimals, floors, sums, _orders_in(names, numbers, {total for total, *_ in sums}))

    def rounded(self, values: np.ndarray, column: int) -> np.ndarray:
        places = int(self.decimals[column])
        return values if places == CONTINUOUS else np.round(values, places)

    def changed(
        self, days: np.ndarray, column: int, values: np.ndarray, held: Sequence[int] = ()
    ) -> np.ndarray:
        """A copy of `days` in which the column has these values, and the others follow, unless they are `held`.

        A total's parts keep their shares of it, a part moves its total, and a column pushes those that it may not pass.
        It stops at one that cannot be pushed.
        """
        before, days = days, days.copy()
        days[:, column] = np.maximum(self.rounded(values, column), self.floors[column])
        self._carry_through_sums(days, before, column, held)
        has_moved = (np.abs(days - before) > 0) | (np.isnan(before) & ~np.isnan(days))
        fixed = {column, *held, *(member for members in self.sums for member in members)}
        for lesser, greater in self.orders:
            for mover, other in ((lesser, greater), (greater, lesser)):
                is_crossing = (days[:, lesser] > days[:, greater]) & has_moved[:, mover]
                if other not in fixed:
                    days[is_crossing, other] = self.rounded(days[is_crossing, mover], other)
                elif not any(mover in members for members in self.sums):
                    days[is_crossing, mover] = self.rounded(days[is_crossing, other], mover)
        return days

    def _carry_through_sums(
        self, days: np.ndarray, before: np.ndarray, column: int, held: Sequence[int]
    ) -> None:
        """A column may be in several sums, and what it moves may be in others again. Each sum is settled once."""
        settled, moved, unsettled = [column, *held], [column], list(self.sums)
        for mover in moved:  # which grows meanwhile
            for total, *parts in [members for members in unsettled if mover in members]:
                unsettled.remove((total, *parts))
                if total in settled:
                    self._share_out(days, total, parts, settled)
                    followers = [each for each in parts if each not in settled]
                else:
                    shifted = days[:, total] + np.nan_to_num(days[:, mover] - before[:, mover])
                    added_up = days[:, parts].sum(1)
                    days[:, total] = self.rounded(np.where(np.isnan(added_up), shifted, added_up), total)
                    followers = [total]
                if not self.floors[
                    parts
                ].any():  # then even with a part unknown, the total holds the known ones
                    days[:, total] = np.maximum(
                        days[:, total], self.rounded(np.nansum(days[:, parts], axis=1), total)
                    )
                settled += followers
                moved += followers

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
        while len(others) > 1:  # a total may be split in several ways, as by hour and by type
            weights, _ = nnls(whole[:, others], whole[:, total], maxiter=100 * len(tied))
            parts = others[weights > 0.5]
            if len(parts) < 2 or not np.allclose(whole[:, parts].sum(1), whole[:, total], rtol=EXACT):
                break
            sums.append((int(usable[total]), *usable[parts].tolist()))
            others = np.setdiff1d(others, parts)
    return tuple(sums)


def _orders_in(names: Sequence[str], numbers: np.ndarray, totals: set[int]) -> tuple[tuple[int, int], ...]:
    """Between columns whose names begin alike and that never cross, where that is unlikely to be an accident."""
    first_words = [re.split(r"[\W_]", name.casefold())[0] for name in names]

    def is_ordered(lesser: int, greater: int) -> bool:
        low, high = numbers[:, lesser], numbers[:, greater]
        if first_words[lesser] != first_words[greater] or (low > high).any() or not (low < high).any():
            return False
        are_statistics = _STATISTIC.sub("", names[lesser]) == _STATISTIC.sub("", names[greater])
        are_often_equal = np.mean((low == high) & (low != 0)) >= LEAST_EQUAL_SHARE
        return bool(greater in totals or are_statistics or are_often_equal)

    return tuple(pair for pair in permutations(range(len(names)), 2) if is_ordered(*pair))
