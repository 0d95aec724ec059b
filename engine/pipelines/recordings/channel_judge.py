"""One channel's way from samples to verdicts and events. Files and live input both take it."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from engine.condition.events import Announcement, EventFinder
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
    evidence that holds on any sensor counts, until the model has called the channel healthy for as long as an
    event needs. From then on all of its verdicts count, the earlier ones too.
    """

    def __init__(self, task: Task, model: Model, name: str, *, is_trained_sensor: bool) -> None:
        self.name, self.is_trained_sensor = name, is_trained_sensor
        self.is_familiar = is_trained_sensor
        self._model, self._rule = model, task.event_rule
        self._holds_on_any_sensor = recording_method(task.method(model.method)).holds_on_any_sensor
        self._all_evidence = EventFinder(self._rule, len(model.classes))
        self._firm_evidence = EventFinder(self._rule, len(model.classes))
        self._healthy_running = 0
        self._passed_on = 0  # of the announcements of `finder`
        self._firm_names: set[int] = set()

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
            doubtful = weights > 0
            if windows.live.any():
                doubtful[windows.live] &= ~self._holds_on_any_sensor(windows.features, verdicts[windows.live])
            self._firm_evidence.push(verdicts.codes, weights * ~doubtful)
            self._look_for_health(weights)
        return JudgedWindows(windows.spans_s, verdicts, doubtful)

    def finish(self) -> None:
        """The channel has ended."""
        self.finder.finish()

    def counting(self, windows: JudgedWindows) -> np.ndarray:
        """A mask of the windows whose verdicts count, by what is known of the sensor by now."""
        return ~windows.doubtful | self.is_familiar

    def new_announcements(self) -> list[Announcement]:
        """Those made since the last call."""
        fresh = self.finder.announcements[self._passed_on :]
        self._passed_on += len(fresh)
        if not self.is_familiar:
            self._firm_names.update(entry.code for entry in fresh)
            return fresh
        repeated, self._firm_names = self._firm_names, set()
        return [entry for entry in fresh if entry.code not in repeated]

    def _look_for_health(self, weights: np.ndarray) -> None:
        for weight in weights.tolist():
            self._healthy_running = 0 if weight else self._healthy_running + 1
            if self._healthy_running >= self._rule.needed:
                self.is_familiar, self._passed_on = True, 0
                return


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
