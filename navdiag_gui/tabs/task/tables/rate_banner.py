"""A predicted rate, with its interval, in the tab's banner."""

import math

from engine.condition.limit import Limit
from engine.condition.state import State
from engine.controllers.answer import Answer
from engine.controllers.table_conditions import TableCondition
from engine.evaluation.estimates import COVERAGE, Estimates
from engine.messages import Message, sentences
from engine.model.model import Model
from engine.tasks.sortie.findings import estimate_text
from navdiag_gui.tabs.task.signals import TaskSignals


def show_rate(
    signals: TaskSignals,
    model: Model,
    estimate: Estimates,
    subject: str,
    *,
    condition: TableCondition | None = None,
    limit: Limit | None = None,
    caution: str = "",
    subject_is_simulated: bool = False,
) -> None:
    """`estimate` has one row, and `condition` is that of its table. An imagined day has none, but may have a `limit`.

    A simulated model is pointed out, unless the subject says "simulated" already.
    """
    text = estimate_text(estimate)
    reason: str = Message(
        "Predicted {target}, with its {coverage:.0%} interval.", target=model.target, coverage=COVERAGE
    )
    state = State.UNRATED  # until the rate or a column has a limit
    if math.isnan(estimate.prediction[0]):
        state = State.NO_SIGNAL
        reason = Message("Too much of this row is blank, so {target} is not predicted.", target=model.target)
    elif limit:
        state = limit.state_of(float(estimate.prediction[0]))
    if condition and (condition.limits or condition.unchecked_keys):
        of_table = condition.answer()
        if state is not State.NO_SIGNAL or condition.worst.findings:
            state = condition.worst.state
        reason = sentences(of_table.reason, reason)
    if model.simulated and not subject_is_simulated:
        subject = sentences(subject, Message("The model was trained on simulated data."))
    signals.answered.emit(Answer(text, sentences(reason, caution), subject, state))
