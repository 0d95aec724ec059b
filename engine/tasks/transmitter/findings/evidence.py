"""What a transmitter verdict rests on: the measurements, and the one that has changed most for the worse."""

from dataclasses import dataclass, replace
from typing import Literal

import numpy as np

from engine.condition.assessment import Assessment
from engine.data.examples import Example
from engine.evaluation.verdicts import NO_SIGNAL, UNKNOWN
from engine.figures.types import Detail, Evidence
from engine.messages import Message, sentences
from engine.model.model import Model
from engine.model.task import Task
from engine.pipelines.recordings.assessing import measure_channels
from engine.pipelines.recordings.diagnosis import Diagnosis
from engine.pipelines.recordings.pictures import NO_SIGNAL_EVIDENCE
from engine.pipelines.recordings.stream import windows_of
from engine.progress import Progress
from engine.tasks.transmitter.auto import Auto
from engine.tasks.transmitter.features.columns import Group, column
from engine.tasks.transmitter.features.windows import SHORTEST
from engine.tasks.transmitter.measurements.quantities import IM3, PAPR, THD

MOST_EXPLAINED_WINDOWS = 64


@dataclass(frozen=True)
class _Measure:
    """A feature of `auto` that a verdict can be explained by."""

    name: Message
    group: Group
    worse_when: Literal["high", "low", "changed"]

    def worsening(self, departures: np.ndarray) -> float:
        """How far it has changed for the worse, given every column's signed departure from normal."""
        departure = float(departures[column(self.group)])
        return {"high": departure, "low": -departure, "changed": abs(departure)}[self.worse_when]


_CREST_FACTOR = _Measure(Message("The crest factor"), Group.CREST_FACTOR_DB, worse_when="changed")
_OF_ONE_TONE = (
    _Measure(Message("THD"), Group.THD_DB, worse_when="high"),
    _Measure(Message("The largest spur"), Group.SPUR_DBC, worse_when="high"),
    _Measure(Message("SNR"), Group.SNR_DB, worse_when="low"),
    _CREST_FACTOR,
)
_OF_OTHER_SIGNALS = (
    _CREST_FACTOR,
    _Measure(Message("Out-of-band power"), Group.OUT_OF_BAND_DB, worse_when="high"),
)


def explain(
    example: Example, model: Model | None, diagnosis: Diagnosis | None, progress: Progress, *, task: Task
) -> Evidence:
    """The evidence in a capture, with the same values as `assess` gives. `diagnosis` is any model's."""
    signal = example.open()
    if signal.stop - signal.start < SHORTEST:
        return Evidence(
            Message("The capture is too short to measure: that takes {least} samples.", least=SHORTEST)
        )
    rows = measure_channels(task, model, example, (), progress).rows
    row = max(rows, key=lambda each: (bool(each.measurements), each.condition.rank))
    if (diagnosis and diagnosis.prediction == NO_SIGNAL) or row.account is None:
        return NO_SIGNAL_EVIDENCE
    summary = row.account.summary
    if row.condition.findings and not (model and diagnosis and not model.is_healthy(diagnosis.prediction)):
        summary = sentences(summary, row.condition.findings[0].evidence)
    elif model and diagnosis:
        summary = _verdict_words(_evidence_of(example, diagnosis), model, diagnosis, row, progress) or summary
    measured = [Detail(each.quantity.title, each.value, each.quantity.unit) for each in row.measurements]
    crest_factor = Detail(Message("Crest factor"), row.values[PAPR.key], "dB")
    return Evidence(summary, (*measured, *row.account.details, crest_factor), row.figures)


def _evidence_of(example: Example, diagnosis: Diagnosis) -> Example:
    """The first windows of the stretch that has the recording's verdict."""
    first, stop = diagnosis.evidence_run
    last = min(stop, first + MOST_EXPLAINED_WINDOWS) - 1
    return replace(
        example, start_s=float(diagnosis.spans_s[first, 0]), end_s=float(diagnosis.spans_s[last, 1])
    )


def _verdict_words(
    excerpt: Example, model: Model, diagnosis: Diagnosis, row: Assessment, progress: Progress
) -> str:
    """The measure that has worsened most against the healthy class. Both are taken over single windows, so no
    value is quoted, which would differ from the capture's.

    Only `auto` with a healthy class can say that. For a verdict that any other model names, this is empty.
    """
    is_unknown, unfamiliar = diagnosis.prediction == UNKNOWN, Message("Unlike any trained state.")
    if not (isinstance(model.classifier, Auto) and model.healthy.any()):
        nearest = Message("The nearest is {name}.", name=diagnosis.overall.best_match[0])
        return sentences(unfamiliar, nearest) if is_unknown else ""
    if model.is_healthy(diagnosis.prediction):
        return Message("Harmonics, spurs and noise are all within their normal ranges.")
    normal = model.classifier.ranges[int(model.healthy.argmax())]
    typical = np.median(windows_of(model.front_end, excerpt, progress.silent()).features, axis=0)
    departures = normal.departures(typical)
    candidates = _OF_ONE_TONE if THD.key in row.values and IM3.key not in row.values else _OF_OTHER_SIGNALS
    worst = max(candidates, key=lambda candidate: candidate.worsening(departures))
    change = Message(
        "{name} is furthest from normal: by about {change:.0f} dB.",
        name=worst.name,
        change=abs(typical - normal.middle)[column(worst.group)],
    )
    return sentences(unfamiliar, change) if is_unknown else change
