"""Which features `auto` takes from a log: as many as its size and its regularity allow."""

from dataclasses import replace

import numpy as np

from engine.pipelines.tables.dataset import TableDataset
from engine.pipelines.tables.encoder import Encoder
from engine.pipelines.tables.encoder_fitting import fit_encoder
from engine.pipelines.tables.guard import Guard
from engine.tasks.network.auto.settings import GUARD_SHARE, BudgetSettings
from engine.tasks.network.measurements import median_fault_rows, regular_share, time_steps_s, whole_fault_rows

# Beyond either of these, plain features must do.
LARGE_ROWS = 40_000  # labelled ones
LARGE_CELLS = 5_000_000
FEWEST_HISTORY_ROWS = 200  # fewer cannot teach three times as many features
LEAST_REGULAR_SHARE = 0.6  # of the steps in time, for "the row before" to mean something
# A trailing mean describes only a fault that lasts, and otherwise learns the rhythm of the log.
LASTING_ROWS = 4
MEAN_LENGTHS = (3, 6, 12)
# So many must be labelled from before their start to after their end, to say how long faults last.
FEWEST_WHOLE_FAULTS = 10
# Where faults are brief, one flagged row is an alarm. With no second row to confirm it, the guard asks for more.
LONE_ROW_MARGIN = 1.5


def log_encoder(settings: BudgetSettings, dataset: TableDataset, places: np.ndarray) -> Encoder:
    """A `TableMethod.encoder`: with summaries unless the log is large, and with history if it is regular too."""
    is_small = bool(dataset.is_labelled.sum() <= LARGE_ROWS) and dataset.rows.numbers.size <= LARGE_CELLS
    history = is_small and _is_regular(dataset, len(places))
    mean_lengths = MEAN_LENGTHS if history and _faults_last(dataset, places) else ()
    encoder = fit_encoder(dataset, places, summaries=is_small, history=history, mean_lengths=mean_lengths)
    faults_are_brief = history and _faults_are_brief(dataset, places)
    guard = _guard(settings, dataset, places)
    if guard and faults_are_brief:
        guard = replace(guard, limits=LONE_ROW_MARGIN * guard.limits)
    return replace(encoder, faults_are_brief=faults_are_brief, guard=guard)


def guarded_encoder(settings: BudgetSettings, dataset: TableDataset, places: np.ndarray) -> Encoder:
    """The paper's methods take the columns as they are."""
    return replace(fit_encoder(dataset, places), guard=_guard(settings, dataset, places))


def _guard(settings: BudgetSettings, dataset: TableDataset, places: np.ndarray) -> Guard | None:
    if not _is_regular(dataset, len(places)):
        return None
    return Guard.learn(dataset.rows, places[dataset.is_healthy[places]], GUARD_SHARE * settings.budget)


def _is_regular(dataset: TableDataset, training_rows: int) -> bool:
    if training_rows < FEWEST_HISTORY_ROWS:
        return False
    steps_s = time_steps_s(dataset.rows.timeline)
    most_rows_have_a_past = len(steps_s) > training_rows / 2
    return most_rows_have_a_past and regular_share(steps_s) > LEAST_REGULAR_SHARE


def _faults_last(dataset: TableDataset, places: np.ndarray) -> bool:
    faulty = places[dataset.is_labelled[places] & ~dataset.is_healthy[places]]
    return median_fault_rows(faulty, dataset.targets[faulty]) >= LASTING_ROWS


def _faults_are_brief(dataset: TableDataset, places: np.ndarray) -> bool:
    """Whether most are over in fewer rows than the task's event rule may need to hear."""
    labelled = places[dataset.is_labelled[places]]
    lengths = whole_fault_rows(labelled, dataset.is_healthy[labelled], dataset.rows.timeline)
    return len(lengths) >= FEWEST_WHOLE_FAULTS and bool(np.median(lengths) < dataset.task.event_rule.needed)
