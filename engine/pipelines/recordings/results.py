"""Diagnoses as tables: to read, and to export."""

from collections.abc import Sequence
from typing import TYPE_CHECKING

import numpy as np

from engine.condition.state import State
from engine.core.formatting import Cell, percent
from engine.data.examples import Example
from engine.evaluation.verdicts import Verdicts
from engine.figures.types import Grid
from engine.pipelines.pipeline import Failure, Per
from engine.pipelines.recordings.diagnosis import Diagnosis, example_of
from engine.pipelines.recordings.trends import asset_of, stated_time

if TYPE_CHECKING:
    import polars as pl

FAILED = "not read"
COLUMNS = (
    "File", "Verdict", "State", "Channel", "Label", "Best match", "Confidence %", "Novelty", "RMS", "Share of the time"
)  # fmt: skip


def results_grid(results: Sequence[Diagnosis | Failure], *, short: bool = False) -> Grid:
    """With `short`, files go by their asset and name, without the rest of their path."""
    examples = [example_of(result) for result in results]
    simulated = any(example.simulated for example in examples)
    rows = tuple(
        (
            f"{asset_of(example)}/{example.name}" if short else example.file,
            *_cells(result),
        )
        for example, result in zip(examples, results, strict=True)
    )
    return Grid("Verdicts" + " on simulated data" * simulated, COLUMNS, rows, (1,))


def _cells(result: Diagnosis | Failure) -> tuple[Cell, ...]:
    example = example_of(result)
    if isinstance(result, Failure):
        reason = result.error.reason.removeprefix(f"{example.path}: ")
        return FAILED, None, example.options.channel, example.label, None, None, None, None, reason
    overall = result.overall
    # Beside `unknown`, the name of a healthy class would read as assurance.
    would_reassure = overall.is_unknown[0] and result.states[overall.best_codes[0]] == State.GOOD
    return (
        result.prediction,
        str(result.state),
        result.channel_text,
        example.label,
        None if would_reassure else overall.best_match[0],
        percent(overall.confidence[0]),
        round(float(overall.novelty[0]), 2),
        result.rms,
        result.shares_text,
    )


def identity_columns(example: Example) -> dict[str, str | None]:
    """Whose recording it is, and when it was made, as far as that is stated."""
    recorded_at = stated_time(example)
    return {"asset": example.asset, "recorded_at": recorded_at.isoformat(" ") if recorded_at else None}


def verdict_columns(
    spans_s: np.ndarray, verdicts: Verdicts, states: Sequence[str]
) -> dict[str, "np.ndarray | pl.Series"]:
    """The columns that a window has in an export and in a live watch alike."""
    spans = {"start_s": spans_s[:, 0].round(12), "end_s": spans_s[:, 1].round(12)}
    return spans | verdicts.columns(states, runners_up=True)


def prediction_table(diagnoses: Sequence[Diagnosis], per: Per) -> "pl.DataFrame":
    """A row for each window, or for each example with every verdict's share of its time."""
    import polars as pl

    from engine.data.writing import as_frame

    spans_s, verdicts, channels = zip(*(_rows_of(diagnosis, per) for diagnosis in diagnoses), strict=True)
    owners = np.repeat(np.arange(len(diagnoses)), [len(part) for part in verdicts])

    def repeated(texts: list[str | None]) -> "pl.Series":
        return pl.Series(texts, dtype=pl.String).gather(owners)

    columns = {"file": repeated([diagnosis.example.file for diagnosis in diagnoses])}
    judged = verdict_columns(np.vstack(spans_s), Verdicts.joined(verdicts), diagnoses[0].states)
    state = judged.pop("state")
    table = as_frame(columns | judged)
    if per == "recording":
        table = table.with_columns(
            rms=pl.Series([diagnosis.rms for diagnosis in diagnoses]),
            shares=repeated([diagnosis.shares_text for diagnosis in diagnoses]),
        )
    if any(diagnosis.example.simulated for diagnosis in diagnoses):
        table = table.with_columns(
            simulated=pl.Series([diagnosis.example.simulated for diagnosis in diagnoses]).gather(owners)
        )
    identities = [identity_columns(diagnosis.example) for diagnosis in diagnoses]
    texts = {name: [identity[name] for identity in identities] for name in identities[0]}
    for name, values in (
        ("group", [diagnosis.example.group for diagnosis in diagnoses]),
        ("channels_not_judged", [";".join(diagnosis.not_judged) or None for diagnosis in diagnoses]),
    ):
        if any(values):
            texts[name] = values
    return table.with_columns(
        state=state,
        channel=pl.Series(np.concatenate(channels).tolist(), dtype=pl.String),
        **{name: repeated(values) for name, values in texts.items()},
    )


def _rows_of(diagnosis: Diagnosis, per: Per) -> tuple[np.ndarray, Verdicts, np.ndarray]:
    """The span, the verdict and the channel's name for each of its rows."""
    channel = np.array([diagnosis.channel], object)
    if per == "recording":
        return np.array([diagnosis.span_s]), diagnosis.overall, channel
    if worst := diagnosis.across_channels:
        return worst.spans_s, worst.verdicts, np.array(worst.channel_names, object)[worst.channel_codes]
    return diagnosis.spans_s, diagnosis.windows, channel.repeat(len(diagnosis.windows))
