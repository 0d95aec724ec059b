"""What a vessel verdict rests on: the closest vessels, the lines in common, and the propeller's rhythm."""

from dataclasses import replace

import numpy as np

from engine.data.examples import Example
from engine.evaluation.verdicts import NO_SIGNAL, UNKNOWN
from engine.figures.types import Chart, Detail, Evidence
from engine.messages import Message, sentences
from engine.model.model import Model
from engine.pipelines.recordings.diagnosis import Diagnosis
from engine.pipelines.recordings.pictures import NO_SIGNAL_EVIDENCE
from engine.pipelines.recordings.stream import windows_of
from engine.progress import Progress
from engine.tasks.vessel.auto.fusion import Fusion, MatchedLines
from engine.tasks.vessel.features import LOWEST_HZ, Features
from engine.tasks.vessel.figures.evidence import demon_chart, lines_chart
from engine.tasks.vessel.figures.lofar import lofar
from engine.tasks.vessel.matcher import Matcher
from engine.tasks.vessel.measurements import peaks_hz
from engine.tasks.vessel.propeller import Demon, demon

CLOSEST = 3  # how many classes are shown
STRONG_LINE_DB = 4.0  # a line is in common if it stands this high in both sounds
MOST_COMMON_LINES = 10


def explain(
    example: Example, model: Model | None, diagnosis: Diagnosis | None, progress: Progress
) -> Evidence:
    """The evidence in a recording. `diagnosis` is the model's, if there is one."""
    if diagnosis and diagnosis.prediction == NO_SIGNAL:
        return NO_SIGNAL_EVIDENCE
    signal = example.open()
    end_s = float(diagnosis.spans_s[diagnosis.evidence_window, 1]) if diagnosis else signal.start_s
    display = replace(lofar(signal, progress), stretches=tuple(diagnosis.stretches()) if diagnosis else ())
    rhythm = demon(signal, end_s)
    figures = (display, demon_chart(rhythm))
    beat = _propeller_details(rhythm)
    if not diagnosis:
        advice = Message("Enrol vessels to have them named. Steady lines in the LOFAR display are machinery.")
        return Evidence(advice, beat, figures)
    if not model:
        return Evidence(
            Message("The nearest is {name}.", name=diagnosis.overall.best_match[0]), beat, figures
        )

    matcher, front_end = model.classifier, model.front_end
    assert isinstance(matcher, Matcher)
    start_s = max(signal.start_s, end_s - front_end.window_s - front_end.past_s)
    row = windows_of(front_end, replace(example, start_s=start_s, end_s=end_s), progress.silent()).features[
        -1
    ]
    similarities = matcher.similarities(row[None])[0]
    closest = np.argsort(-similarities, kind="stable")[:CLOSEST].tolist()
    ranking = [
        Detail(
            Message("{rank}. {name}", rank=rank, name=model.classes[code]),
            round(float(similarities[code]), 2),
        )
        for rank, code in enumerate(closest, 1)
    ]
    findings = (
        *ranking,
        Detail(Message("Similarity needed"), round(1 - matcher.threshold, 2)),
        *beat,
        Detail(Message("Compared from {start_s:.1f} to {end_s:.1f} s", start_s=start_s, end_s=end_s)),
    )
    comparisons: list[Chart] = []
    lines_in_common = None
    if isinstance(matcher, Fusion):
        heard_db = Features.of(row[None]).lines_db[0]
        for code in closest:
            enrolled = matcher.closest_lines(row, code)
            common_hz = _common_lines_hz(heard_db, enrolled)
            comparisons.append(lines_chart(model.classes[code], heard_db, enrolled, common_hz))
            if code == closest[0]:
                lines_in_common = len(common_hz)
    return Evidence(_words(model, diagnosis, closest[0], lines_in_common), findings, (*figures, *comparisons))


def _propeller_details(rhythm: Demon | None) -> tuple[Detail, ...]:
    if rhythm and (propeller := rhythm.propeller):
        return tuple(
            Detail(each.quantity.title, round(each.value, 2), each.quantity.unit)
            for each in propeller.measurements
        )
    if rhythm and rhythm.beats_hz:
        return (Detail(Message("Strongest beat, of shaft or blades"), round(rhythm.beats_hz[0], 1), "Hz"),)
    return ()


def _common_lines_hz(heard_db: np.ndarray, enrolled: MatchedLines) -> tuple[float, ...]:
    in_both_db = np.append(np.zeros(LOWEST_HZ), np.minimum(heard_db, enrolled.lines_db))  # from 0 Hz
    return peaks_hz(np.arange(len(in_both_db), dtype=float), in_both_db, MOST_COMMON_LINES, STRONG_LINE_DB)


def _words(model: Model, diagnosis: Diagnosis, best: int, lines_in_common: int | None) -> str:
    """Of the match with the class `best`. `lines_in_common` is None for a method that compares no lines."""
    name = model.classes[best]
    if diagnosis.prediction == UNKNOWN:
        return Message("Like nothing that is enrolled; the nearest is {name}.", name=name)
    if model.is_healthy(name):
        return Message("It sounds like the enrolled background, with no new lines.")
    if lines_in_common is None:
        match = Message("It sounds most like {name}.", name=name)
    else:
        match = Message.counted(
            "{count:,} strong line in common with {name}.",
            "{count:,} strong lines in common with {name}.",
            lines_in_common,
            name=name,
        )
    if model.groups[best] != 1:
        return match
    return sentences(
        match, Message("It was enrolled from one passage only, so it may be missed on another day.")
    )
