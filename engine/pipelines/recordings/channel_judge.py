"""One channel's way from samples to verdicts and events. Files and live input both take it."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from engine.condition.events import EventFinder
from engine.evaluation.verdicts import Verdicts
from engine.model.model import Model, judge
from engine.model.task import Task
from engine.pipelines.recordings.method import recording_method
from engine.pipelines.recordings.stream import Windows

NOT_COUNTING = -1  # the rank of a window whose verdict does not count: below that of any that does


@dataclass(frozen=True, eq=False)
class JudgedWindows:
    """Consecutive windows of one channel."""

    spans_s: np.ndarray  # (windows, 2)
    verdicts: Verdicts
    doubtful: np.ndarray  # true where an abnormal verdict may only mean that the sensor is unfamiliar

    @classmethod
    def joined(cls, batches: Sequence["JudgedWindows"]) -> "JudgedWindows":
        """The batches, end to end."""
        return cls(
            np.concatenate([batch.spans_s for batch in batches]),
            Verdicts.joined([batch.verdicts for batch in batches]),
            np.concatenate([batch.doubtful for batch in batches]),
        )


class ChannelJudge:
    """Judges the windows of one channel, and follows its events.

    A sensor that the model was not trained on may be unfamiliar or spare, and neither is an alarm. There only
    firm evidence counts: what holds on any sensor, and silence after a signal. Once the model has called a few of
    the channel's windows healthy, it is familiar, and all of its verdicts count, the earlier ones too.
    """

    def __init__(self, task: Task, model: Model, name: str, *, is_trained_sensor: bool) -> None:
        self.name, self.is_trained_sensor = name, is_trained_sensor
        self.is_familiar = is_trained_sensor
        self._model, self._rule = model, task.event_rule
        self._severities = task.severities(model.roles)
        self._holds_on_any_sensor = recording_method(task.method(model.method)).holds_on_any_sensor
        self._all_evidence = EventFinder(self._rule, len(model.classes))
        self._firm_evidence = EventFinder(self._rule, len(model.classes))
        self._healthy_windows = 0
        self._has_had_signal = self._has_doubts = False
        self._passed_on: Counter[int] = Counter()  # how many announcements of each name

    @property
    def finder(self) -> EventFinder:
        """The events that count."""
        return self._all_evidence if self.is_familiar else self._firm_evidence

    def push(self, windows: Windows) -> JudgedWindows:
        """Judge the channel's next windows, and add them to the evidence for its events."""
        model = self._model
        verdicts = judge(model.classifier, model.classes, windows.features, windows.with_signal)
        weights = self._rule.weights(verdicts, model.healthy)
        self._all_evidence.push(verdicts.codes, weights)
        doubtful = np.zeros(len(verdicts), bool)
        if not self.is_familiar:
            doubtful = (weights > 0) & ~self._is_firm(windows, verdicts)
            self._has_doubts |= bool(doubtful.any())
            self._firm_evidence.push(verdicts.codes, weights * ~doubtful)
            self._healthy_windows += int(np.count_nonzero(weights == 0))
            self.is_familiar = self._healthy_windows >= self._rule.steady_windows
        return JudgedWindows(windows.spans_s, verdicts, doubtful)

    @property
    def is_rated(self) -> bool:
        """False while the sensor is unfamiliar or spare, and has shown no fault."""
        return self.is_familiar or bool(self.finder.events) or not self._has_doubts

    def counting(self, windows: JudgedWindows) -> np.ndarray:
        """A mask of the windows whose verdicts count, by what is known of the sensor by now."""
        return ~windows.doubtful | self.is_familiar

    def ranks(self, verdicts: Verdicts) -> np.ndarray:
        """For choosing which channel to report: the highest rank is reported.

        The worse verdict ranks higher, and of equally bad ones that of the sensor the model was trained on.
        """
        return 2 * self._severities[verdicts.codes] + self.is_trained_sensor

    def new_alarms(self) -> list[int]:
        """The verdict codes that were announced since the last call, and not already on firm evidence alone."""
        announced = Counter(announcement.code for announcement in self.finder.announcements)
        fresh = announced - self._passed_on
        self._passed_on += fresh
        return list(fresh.elements())

    def _is_firm(self, windows: Windows, verdicts: Verdicts) -> np.ndarray:
        """A mask of the windows whose verdict is to be believed although the sensor is unfamiliar."""
        firm = np.logical_or.accumulate(windows.with_signal) | self._has_had_signal
        self._has_had_signal = bool(firm[-1])
        if windows.with_signal.any():
            firm[windows.with_signal] = self._holds_on_any_sensor(
                windows.features, verdicts[windows.with_signal]
            )
        return firm


def worst_of_each_window(
    judges: Sequence[ChannelJudge], channels: Sequence[JudgedWindows]
) -> tuple[np.ndarray, Verdicts, np.ndarray]:
    """For each window the span, the verdict and the position in `judges` of its worst channel.

    `channels` holds each judge's windows from one moment on; some may end sooner than others. Of channels with
    equal `ChannelJudge.ranks`, the first is reported.
    """
    lengths = [len(windows.verdicts) for windows in channels]
    ranks = np.full((len(channels), max(lengths)), -np.inf)
    for row, channel_judge, windows in zip(ranks, judges, channels, strict=True):
        counts = channel_judge.counting(windows)
        row[: len(counts)] = np.where(counts, channel_judge.ranks(windows.verdicts), NOT_COUNTING)
    worst = ranks.argmax(axis=0)
    everything = JudgedWindows.joined(channels)
    rows = np.cumsum([0, *lengths])[worst] + np.arange(len(worst))
    return everything.spans_s[rows], everything.verdicts[rows], worst
