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


@dataclass(frozen=True, eq=False)
class JudgedWindows:
    """Consecutive windows of one channel."""

    spans_s: np.ndarray  # (windows, 2)
    verdicts: Verdicts
    doubtful: np.ndarray  # true where an abnormal verdict may only mean that the sensor is unfamiliar

    @classmethod
    def joined(cls, parts: Sequence["JudgedWindows"]) -> "JudgedWindows":
        return cls(
            np.concatenate([part.spans_s for part in parts]),
            Verdicts.joined([part.verdicts for part in parts]),
            np.concatenate([part.doubtful for part in parts]),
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

    def hear(self, windows: Windows) -> JudgedWindows:
        model = self._model
        verdicts = judge(model.classifier, model.classes, windows.features, windows.live)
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

    def new_alarms(self) -> list[int]:
        """The verdict codes that were announced since the last call, and not already on firm evidence alone."""
        announced = Counter(announcement.code for announcement in self.finder.announcements)
        fresh = announced - self._passed_on
        self._passed_on += fresh
        return list(fresh.elements())

    def _is_firm(self, windows: Windows, verdicts: Verdicts) -> np.ndarray:
        """A mask of the windows whose verdict is to be believed although the sensor is unfamiliar."""
        firm = np.logical_or.accumulate(windows.live) | self._has_had_signal
        self._has_had_signal = bool(firm[-1])
        if windows.live.any():
            firm[windows.live] = self._holds_on_any_sensor(windows.features, verdicts[windows.live])
        return firm


def worst_of_each_window(
    judges: Sequence[ChannelJudge], parts: Sequence[JudgedWindows], healthy: np.ndarray
) -> tuple[np.ndarray, Verdicts, np.ndarray]:
    """For each window the span, the verdict and the position in `judges` of its worst channel.

    `parts` holds each channel's windows from one moment on; some may end sooner than others. Of channels that
    are equally bad, the trained sensor is reported, and then the first.
    """
    lengths = [len(part.verdicts) for part in parts]
    concern = np.full((len(parts), max(lengths)), -np.inf)
    for row, channel, part in zip(concern, judges, parts, strict=True):
        own = part.verdicts.concern(healthy) + 0.5 * channel.is_trained_sensor
        row[: len(own)] = np.where(channel.counting(part), own, -1)
    worst = concern.argmax(axis=0)
    rows = np.cumsum([0, *lengths])[worst] + np.arange(len(worst))
    everything = JudgedWindows.joined(parts)
    return everything.spans_s[rows], everything.verdicts[rows], worst
