"""Which columns move a model's answers: for one row, and overall."""

from collections.abc import Sequence

import numpy as np

from engine.core.formatting import Cell, number_text
from engine.evaluation.verdicts import Verdicts
from engine.figures.types import Axis, Chart, Grid, Series
from engine.pipelines.tables.diagnosis import Answers, TableDiagnosis, answer
from engine.pipelines.tables.rows import Rows
from engine.progress import Progress

SAMPLED_ROWS, SHOWN = 400, 14
SAMPLED_CELLS = 200_000  # fewer rows of a wide table are sampled
# Trying every column costs the square of their number. Very many are tried in groups first.
MOST_TRIED_ALONE, GROUPS, KEPT_GROUPS = 150, 96, 16


def _pulls(outcome: TableDiagnosis, rows: np.ndarray, progress: Progress) -> np.ndarray:
    """For each column, the mean change in these rows' answers when it is set to its usual value.

    It is zero for a column of a wide table whose whole group made little difference.
    """
    model, encoder = outcome.model, outcome.encoder
    excerpt, places = outcome.rows.excerpt(outcome.places[rows], encoder.history)
    usual = [*encoder.usual[1], *(next(iter(category.values), None) for category in encoder.categories)]

    def answers(variant: Rows) -> Answers:
        return answer(encoder, model.predictor, model.classes, variant, places, progress.silent())

    whole = answers(excerpt)

    def pull(columns: Sequence[int]) -> float:
        without = answers(excerpt.with_values({column: usual[column] for column in columns}))
        return float(np.nan_to_num(_change(whole, without)).mean())

    suspects = np.arange(len(usual))
    while len(suspects) > MOST_TRIED_ALONE:
        groups = sorted(
            (group.tolist() for group in np.array_split(suspects, GROUPS)), key=pull, reverse=True
        )
        suspects = np.concatenate(groups[:KEPT_GROUPS])
    pulls = np.zeros(len(usual))
    pulls[suspects] = [pull([column]) for column, _ in progress.each(suspects.tolist())]
    return pulls


def _change(before: Answers, after: Answers) -> np.ndarray:
    if isinstance(before, Verdicts) and isinstance(after, Verdicts):
        return np.abs(after.probabilities - before.probabilities).sum(1) / 2
    return np.abs(after.prediction - before.prediction)


def importance_chart(outcome: TableDiagnosis, progress: Progress) -> Chart:
    """Rare verdicts are sampled as often as common ones."""
    answers, rng = outcome.answers, np.random.default_rng(0)
    codes = answers.codes if isinstance(answers, Verdicts) else np.zeros(len(answers), int)
    encoder = outcome.encoder
    sampled = min(SAMPLED_ROWS, SAMPLED_CELLS // len(encoder.columns))
    each = sampled // (1 + 3 * encoder.history) // len(np.unique(codes)) + 1
    rows = np.concatenate(
        [rng.permutation(np.flatnonzero(codes == code))[:each] for code in np.unique(codes)]
    )
    worth = _pulls(outcome, rows, progress)
    top = np.argsort(worth)[-SHOWN:]
    names = tuple(encoder.columns[index] for index in top)
    axis = Axis(f"Mean change in {'probability' if outcome.model.classes else 'the prediction'} without it")
    return Chart(
        "Column importance",
        axis,
        Axis("", ticks=names),
        (Series("", worth[top], np.arange(len(top)), "bars"),),
    )


def drivers(outcome: TableDiagnosis, row: int, progress: Progress) -> Grid:
    """The columns that drove a row's verdict, against their normal range.

    Several columns often say the same, so that none matters alone: lying outside the range counts too.
    """
    encoder, place = outcome.encoder, outcome.places[row]
    pull = _pulls(outcome, np.array([row]), progress)
    values, (low, _, high) = outcome.rows.numbers[place], encoder.usual
    beyond = np.nan_to_num(np.maximum(values - high, low - values) / encoder.spreads[0], posinf=1e9).clip(0)
    weight = pull + np.pad(0.03 * np.arcsinh(beyond) + 0.05 * (beyond > 0), (0, len(encoder.names)))
    lines: list[tuple[Cell, ...]] = []
    for index in np.argsort(-weight, kind="stable")[:SHOWN]:
        name = encoder.columns[index] + " (rate)" * (encoder.columns[index] in encoder.counters)
        if index < len(values):
            value = "blank" if np.isnan(values[index]) else number_text(values[index])
            side = "▲ " if values[index] > high[index] else "▼ " if values[index] < low[index] else ""
            usual = " to ".join(dict.fromkeys(map(number_text, (low[index], high[index]))))
        else:
            own = index - len(values)
            value = outcome.rows.categories[own][int(place)] or "blank"
            side = ""
            usual = f"mostly {next(iter(encoder.categories[own].values), 'blank')}"
        lines.append((name, side + value, usual, round(float(pull[index]), 2)))
    return Grid(f"What drove row {row + 1:,}", ("Column", "Value", "Normal range", "Pull"), tuple(lines))


def driver_words(grid: Grid) -> str:
    """The first few of `drivers` that lie outside their range, as a sentence."""
    outside = [
        f"{name} is {str(value)[2:]} (normally {usual})"
        for name, value, usual, _ in grid.rows
        if str(value)[:2] in ("▲ ", "▼ ")
    ]
    return "; ".join(outside[:2]) + "." if outside else "No single column lies outside its normal range."
