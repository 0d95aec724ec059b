"""The search for MIC's grid by dynamic programming (Reshef et al., 2011, supplement). It is compiled by numba.

Rows and columns here are the grid's. A division of sorted points is given by its ends: the index just past each
piece. `c_log_c` holds c·log c for every count c, in fixed point, and the scores have the same scale.
"""

import numpy as np

from engine.learners.compiled import kernel

CLUMP_FACTOR = 15  # the authors' c: lines are tried at no more than this many places for each column
MIXED = -1  # in place of a row, for tied points that lie in several


@kernel
def dynamic_search(
    x: np.ndarray, by_x: np.ndarray, y: np.ndarray, by_y: np.ndarray, most_cells: float, c_log_c: np.ndarray
) -> float:
    """The best score over grids whose rows hold equal numbers of points, and whose columns are optimal.

    `x` and `y` are the ranks of two variables. `by_x` and `by_y` list the points to use, in the order of each.
    """
    points = len(by_x)
    x_tie_ends, y_tie_ends = _run_ends(x[by_x]), _run_ends(y[by_y])
    row_of_point, rows_by_x = np.empty(len(y), np.int32), np.empty(points, np.int32)
    best = 0.0
    for wanted_rows in range(2, int(most_cells / 2) + 1):
        row_ends, most_columns = _equipartition(y_tie_ends, wanted_rows), int(most_cells / wanted_rows)
        start, row_entropy = 0, np.int64(c_log_c[points])  # n·H(row)
        for row, end in enumerate(row_ends):
            for index in range(start, end):
                row_of_point[by_y[index]] = row
            row_entropy -= c_log_c[end - start]
            start = end
        for index in range(points):
            rows_by_x[index] = row_of_point[by_x[index]]
        clump_ends = _clump_ends(x_tie_ends, rows_by_x)
        if len(clump_ends) > CLUMP_FACTOR * most_columns:
            clump_ends = _equipartition(clump_ends, CLUMP_FACTOR * most_columns)
        if len(row_ends) > 1 and len(clump_ends) > 1:
            most_columns = min(most_columns, len(clump_ends))
            purities = _best_purities(rows_by_x, len(row_ends), clump_ends, most_columns, c_log_c)
            for columns in range(2, most_columns + 1):
                information = row_entropy + purities[columns - 1]
                best = max(best, information / (points * np.log(min(columns, len(row_ends)))))
    return best


@kernel
def _run_ends(values: np.ndarray) -> np.ndarray:
    """The ends of the runs of equal values."""
    ends, count = np.empty(len(values), np.int32), 0
    for index in range(1, len(values) + 1):
        if index == len(values) or values[index] != values[index - 1]:
            ends[count] = index
            count += 1
    return ends[:count]


@kernel
def _equipartition(run_ends: np.ndarray, most_bins: int) -> np.ndarray:
    """Merge runs into bins of nearly equal size. Returns the bins' ends."""
    bin_ends, count = np.empty(most_bins, np.int32), 0
    start, bin_size = 0, 0
    wanted_size = run_ends[-1] / most_bins
    for end in run_ends:
        # A bin is closed when the next run would bring it no closer to the wanted size.
        if bin_size and abs(bin_size + end - start - wanted_size) >= abs(bin_size - wanted_size):
            bin_ends[count] = start
            count, bin_size = count + 1, 0
            wanted_size = (run_ends[-1] - start) / (most_bins - count)
        bin_size += end - start
        start = end
    bin_ends[count] = start
    return bin_ends[: count + 1]


@kernel
def _clump_ends(tie_ends: np.ndarray, rows: np.ndarray) -> np.ndarray:
    """The places where a line could help. `rows` has each point's row, in the order of x.

    Neighbouring points in one row are a clump, which needs no line inside it. So are tied points in several rows.
    """
    ends, count = np.empty(len(tie_ends), np.int32), 0
    start, previous_row = 0, MIXED
    for end in tie_ends:
        row = rows[start]
        for index in range(start + 1, end):
            if rows[index] != rows[start]:
                row = MIXED
        starts_clump = row != previous_row or row == MIXED
        count += starts_clump
        ends[count - 1] = end
        start, previous_row = end, row
    return ends[:count]


@kernel
def _best_purities(
    rows: np.ndarray, row_count: int, clump_ends: np.ndarray, most_columns: int, c_log_c: np.ndarray
) -> np.ndarray:
    """For 1 to `most_columns` columns with lines at `clump_ends`, the greatest purity: −n·H(row | column).

    A column's purity is Σ c·log c over its cells, less c·log c of its total. It adds up over the columns, so the
    best grid up to a line is the best with one column fewer up to an earlier line, plus the column between them.
    """
    clumps = len(clump_ends)
    all_rows = row_count  # the arrays below have this further row, for the totals
    points_so_far = np.zeros(row_count + 1, np.uint32)
    points_before = np.zeros((row_count + 1, clumps + 1), np.uint32)  # of each row, before each line
    # For the column from each earlier line to the present one: each row's c·log c, and the column's purity.
    terms = np.zeros((row_count + 1, clumps), np.int32)
    purity = np.zeros(clumps, np.int32)
    best = np.zeros((most_columns, clumps + 1), np.int32)  # by the number of inner lines, and the last line
    for line in range(1, clumps + 1):
        for index in range(points_so_far[all_rows], clump_ends[line - 1]):
            points_so_far[rows[index]] += 1
        points_so_far[all_rows] = clump_ends[line - 1]
        for row in range(row_count + 1):
            total, row_before, row_terms = points_so_far[row], points_before[row], terms[row]
            sign = np.int32(1 if row < all_rows else -1)
            row_before[line] = total
            if total != row_before[line - 1]:  # most rows gain no point from one clump
                for start in range(line):
                    term = c_log_c[np.uint32(total - row_before[start])]
                    purity[start] += sign * (term - row_terms[start])
                    row_terms[start] = term
        best[0, line] = purity[0]
        # Nothing is built on the grid with the most columns, so that one is needed only at the last line.
        for inner_lines in range(most_columns - 1 if line == clumps else most_columns - 2):
            earlier = best[inner_lines]
            highest = earlier[line]
            for start in range(line):
                highest = max(highest, np.int32(earlier[start] + purity[start]))
            best[inner_lines + 1, line] = highest
    return best[:, clumps].copy()
