"""The briefing on a forecast: day by base, with intervals, chances, what holds each day back, and the scenarios."""

from collections.abc import Sequence

import numpy as np

from engine.figures.types import Figure
from engine.messages import Message, sentences
from engine.pipelines.tables.importance import importance_chart
from engine.progress import Progress
from engine.report.document import Passage, Report, Section, assemble
from engine.tasks.sortie.figures.briefing import days_grid, forecast_chart, plans_grid, scenarios_grid
from engine.tasks.sortie.findings import ASSOCIATION, estimate_text, value_text
from engine.tasks.sortie.planning.forecast import Forecast
from engine.tasks.sortie.planning.scenario import Scenario
from engine.tasks.sortie.planning.search import Plan

BODY_SHARE = 0.9  # of the progress bar


def briefing_report(
    forecast: Forecast,
    reach: float | None,
    scenarios: Sequence[Scenario],
    plans: Sequence[Plan],
    progress: Progress,
) -> Report:
    diagnosis = forecast.diagnosis
    body = briefing_section(forecast, progress.portion(0, BODY_SHARE), reach, scenarios, plans)
    return assemble(
        Message("Sortie briefing"), body, diagnosis.model, [diagnosis.source], progress.portion(BODY_SHARE, 1)
    )


def briefing_section(
    forecast: Forecast,
    progress: Progress,
    reach: float | None = None,
    scenarios: Sequence[Scenario] = (),
    plans: Sequence[Plan] = (),
) -> Section:
    """`reach` is the rate whose chance is given."""
    diagnosis = forecast.diagnosis
    blocks: list[Figure | Passage] = [
        forecast_chart(forecast, reach),
        days_grid(forecast, reach, progress.portion(0, 0.5)),
    ]
    if plans:
        blocks.append(plans_grid(forecast, plans))
    if scenarios:
        blocks.append(scenarios_grid(diagnosis.model, scenarios, reach))
    how = Message(
        "Beside what holds a day back is the rate that it costs, against that indicator's usual value."
    )
    blocks += [
        Passage(Message("How to read this"), [sentences(how, ASSOCIATION)]),
        importance_chart(diagnosis, progress.portion(0.5, 1)),
    ]
    predicted = Message.counted(
        "{count:,} row predicted, with a 90% interval.",
        "{count:,} rows predicted, each with a 90% interval.",
        len(forecast),
    )
    outside = Message.counted(
        "{count:,} has inputs outside the training range.",
        "{count:,} have inputs outside the training range.",
        diagnosis.outside.count(),
    )
    return Section(_headline(forecast, reach), [sentences(predicted, outside), *diagnosis.notes], blocks)


def _headline(forecast: Forecast, reach: float | None) -> str:
    estimates = forecast.estimates
    if reach is not None:
        return Message(
            "Days predicted to reach {rate}: {reaching:,} of {count:,}",
            reaching=int(np.sum(estimates.prediction >= reach)),
            count=len(estimates),
            rate=value_text(reach),
        )
    lowest = int(np.nan_to_num(estimates.prediction, nan=np.inf).argmin())
    return Message(
        "Lowest: {rate}, {day}",
        rate=estimate_text(estimates[lowest : lowest + 1]),
        day=forecast.caption(lowest),
    )
