"""A model's verdicts on a recording: one for each window, and one for the whole."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from itertools import pairwise

import numpy as np

from engine.data.examples import Example, Signal
from engine.errors import InputError
from engine.evaluation.verdicts import Verdicts
from engine.evidence import Stretch, percent
from engine.progress import Progress
from engine.tasks.model import Model, judge
from engine.tasks.recordings.stream import open_stream
from engine.tasks.registry import get_task
from engine.tasks.task import FrontEnd
from engine.threads import in_parallel

# A named alarm must make up this share of all alarming windows to outrank `unknown`.
NAMED_SHARE = 0.25


@dataclass(frozen=True, eq=False)
class Diagnosis:
    example: Example
    span_s: tuple[float, float]
    spans_s: np.ndarray  # (windows, 2)
    windows: Verdicts
    overall: Verdicts  # one row
    notes: tuple[str, ...] = ()
    stranger_margins: np.ndarray = field(default_factory=lambda: np.empty(0))  # from validation only
    rms: float = 0.0  # less the mean

    @cached_property
    def prediction(self) -> str:
        return str(self.overall.prediction[0])

    @property
    def shares(self) -> dict[str, float]:
        """Each verdict's share of the windows, the greatest first."""
        counts = np.bincount(self.windows.codes)
        order = np.argsort(-counts, kind="stable")
        return {
            self.windows.answers[code]: float(counts[code] / counts.sum()) for code in order if counts[code]
        }

    @property
    def shares_text(self) -> str:
        return "; ".join(f"{verdict} {percent(share):g}%" for verdict, share in self.shares.items())

    def stretches(self) -> list[Stretch]:
        """The (start_s, end_s, verdict) of each run of equal verdicts. Neighbours meet mid-overlap."""
        codes = self.windows.codes
        edges = np.concatenate(
            [self.spans_s[:1, 0], (self.spans_s[:-1, 1] + self.spans_s[1:, 0]) / 2, self.spans_s[-1:, 1]]
        )
        return [
            (edges[first], edges[stop], self.windows.answers[codes[first]]) for first, stop in runs(codes)
        ]

    @property
    def telling_run(self) -> tuple[int, int]:
        """Where to look for the evidence: the longest run of windows with the overall verdict."""
        codes = self.windows.codes
        return max(
            (run for run in runs(codes) if codes[run[0]] == self.overall.codes[0]),
            key=lambda run: run[1] - run[0],
        )

    @property
    def telling_window(self) -> int:
        """Late in that run, where the window's past belongs to it too."""
        first, stop = self.telling_run
        return first + 4 * (stop - first) // 5


@dataclass(frozen=True)
class Failure:
    example: Example
    message: str


def runs(values: np.ndarray) -> list[tuple[int, int]]:
    """The (first, stop) of each run of equal values."""
    edges = [0, *(np.flatnonzero(values[1:] != values[:-1]) + 1).tolist(), len(values)]
    return list(pairwise(edges))


def diagnose(model: Model, example: Example, progress: Progress, signal: Signal | None = None) -> Diagnosis:
    """`signal` stands in for the example's own, where that was changed on purpose."""
    signal = signal or example.open()
    stream = open_stream(model.front_end, example, signal)
    spans_s, verdicts, squares = [], [], 0.0
    for block in signal.blocks(progress):
        with np.errstate(all="ignore"):
            squares += float(np.nan_to_num(block.var(), posinf=0)) * len(block) if len(block) else 0
        for windows in stream.push(block):
            spans_s.append(windows.spans_s)
            verdicts.append(judge(model.classifier, model.classes, windows.features, windows.live))
    if not verdicts:
        raise InputError(f"{example.path}: the recording is too short: it ends before its header says.")
    joined = Verdicts.joined(verdicts)
    overall = summarise(joined, model.healthy, model.front_end, get_task(model.task).sustained_windows)
    return Diagnosis(
        example,
        (signal.start_s, signal.end_s),
        np.concatenate(spans_s),
        joined,
        overall,
        signal.notes,
        rms=(squares / (signal.stop - signal.start)) ** 0.5,
    )


def diagnose_all(
    model: Model, examples: Sequence[Example], progress: Progress
) -> Iterator[Diagnosis | Failure]:
    """In input order, on all cores. A file that cannot be diagnosed does not stop the rest."""

    def attempt(example: Example) -> Diagnosis | Failure:
        try:
            return diagnose(model, example, progress if len(examples) == 1 else progress.silent())
        except InputError as error:
            return Failure(example, str(error))

    for done, result in enumerate(in_parallel(attempt, examples), 1):
        progress.update(done / len(examples))
        yield result


def summarise(windows: Verdicts, healthy: np.ndarray, front_end: FrontEnd, needed: int) -> Verdicts:
    """The recording's verdict: an alarm held for `needed` windows if there is one, and else the commonest verdict.

    Windows at the very start, which have not yet seen their full past, are passed over.
    """
    windows = windows[min(round(front_end.past_s / front_end.hop_s), len(windows) // 2) :]
    codes, unknown = windows.codes, len(windows.classes)
    alarming = np.append(~healthy, [True, False])
    sustained = np.zeros(len(codes), bool)
    for first, stop in runs(alarming[codes]):
        sustained[first:stop] = alarming[codes[first]] and stop - first >= needed
    if sustained.any():
        counts = np.bincount(codes[sustained], minlength=unknown + 1)
        named = int(counts[:unknown].argmax())
        holds = counts[named] >= max(needed, NAMED_SHARE * counts.sum()) or counts[named] >= counts[unknown]
        winner = named if holds else unknown
    else:
        votes = np.bincount(codes, minlength=unknown + 2) + 0.5 * ~np.append(healthy, [False, False])
        # Health must hold for most of the time, and not merely be the commonest of several verdicts.
        if 2 * np.isin(codes, np.flatnonzero(healthy)).sum() <= len(codes):
            votes[:unknown][healthy] = 0
        winner = int(votes.argmax())
    chosen = windows[codes == winner]
    return replace(
        chosen,
        probabilities=chosen.probabilities.mean(0, keepdims=True),
        chosen=None,
        novelty=np.median(chosen.novelty, keepdims=True),
    )
