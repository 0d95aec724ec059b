"""From the findings in a folder's files to its alarms, so that a fault which goes on through many files is one."""

from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import replace
from pathlib import Path

from engine.condition.alarm import Alarm, Mark
from engine.live.annunciator import AlarmRules, Annunciator
from engine.live.causes import TOGETHER_S, Kinship
from engine.live.signs import model_text
from engine.live.updates import Moment, Origin, Sign, Update
from engine.messages import printable
from engine.model.model import Model
from engine.model.task import Task, TaskKind
from engine.pipelines.tables.answers import event_rule_of
from engine.pipelines.tables.encoder import encoder_of

CLEAR_AFTER_FILES = 3  # recordings in a row that do not show the fault
# Recordings are counted, because their own times may be missing or out of order. Each counts for so long.
RECORDING_S = 2 * TOGETHER_S

Where = tuple[Origin, str]  # what made a finding, and on which channel or device


class FolderAlarms:
    """A recording is one look at a machine. A log's rows follow those of the file before, as in one long log.

    An alarm's clip is the file that raised it. `tell` is as for an `Annunciator`.
    """

    def __init__(
        self, folder: Path, task: Task, model: Model | None, tell: Callable[[Alarm, bool], None]
    ) -> None:
        self._folder, self._task, self._model = folder, task, model
        self._are_recordings = task.kind is TaskKind.RECORDINGS
        rules = AlarmRules(clear_after_s=CLEAR_AFTER_FILES * RECORDING_S if self._are_recordings else 0)
        self._annunciator = Annunciator(self._begin_alarm, tell, rules, Kinship.of(task, is_one_asset=False))
        self._file, self._files_heard = folder, 0
        self._quiet: Counter[Where] = Counter()  # recordings or rows since something stood there
        self._quiet_to_clear = CLEAR_AFTER_FILES if self._are_recordings else _rows_to_clear(task, model)
        self._carried_over: set[Where] = (
            set()
        )  # where nothing has stood since a restart, or in this file of a log
        self._first_seen: dict[tuple[Where, str], Moment] = {}  # in this recording, by the finding's key

    @property
    def active(self) -> list[Alarm]:
        return self._annunciator.active

    @property
    def quiet(self) -> list[tuple[str, str, int]]:
        """For `resume`: each origin and place that has an alarm, and for how long nothing has stood there."""
        return [
            (origin.value, place, self._quiet[origin, place]) for origin, place in sorted(self._alarmed())
        ]

    def resume(self, alarms: Iterable[Alarm], quiet: Iterable[tuple[str, str, int]]) -> None:
        """Take up those that were active before a restart."""
        self._annunciator.resume(alarms)
        self._quiet = Counter({(Origin(origin), place): count for origin, place, count in quiet})
        self._carried_over = self._alarmed()

    def hear(self, file: Path, updates: Sequence[Update]) -> None:
        """`updates` are all that a monitor made of the next file, in their order."""
        self._file, self._files_heard = file, self._files_heard + 1
        if not self._are_recordings:  # the event rule starts afresh in each file
            self._carried_over |= {where for where in self._alarmed() if where[0] is Origin.MODEL}
        for update in self._summed_up(updates) if self._are_recordings else updates:
            self._follow(update)

    def _follow(self, update: Update) -> None:
        """An alarm that was carried over has lost the evidence that held it, so it is cleared by counting."""
        where = update.origin, update.place
        self._quiet[where] = 0 if update.signs else self._quiet[where] + 1
        if update.signs or where not in self._carried_over:
            self._carried_over.discard(where)
            self._annunciator.hear(update)
        elif self._quiet[where] >= self._quiet_to_clear:
            self._carried_over.remove(where)
            self._annunciator.forget(lambda origin, place: (origin, place) == where)

    def _alarmed(self) -> set[Where]:
        return {
            (Origin(trouble.origin), trouble.place) for alarm in self.active for trouble in alarm.troubles
        }

    def _summed_up(self, updates: Sequence[Update]) -> Iterator[Update]:
        """Each finding anywhere in a recording counts once, at its worst."""
        self._first_seen = {}
        worst: dict[Where, dict[str, tuple[Sign, Update]]] = {}
        for update in updates:
            where = update.origin, update.place
            for sign in (sign for sign in update.signs if sign.is_seen):
                key, here = sign.finding.key, worst.setdefault(where, {})
                self._first_seen.setdefault((where, key), update.moment)
                if key not in here or sign.finding.rank > here[key][0].finding.rank:
                    here[key] = sign, update
        now_s = self._files_heard * RECORDING_S
        for here in worst.values():
            found = sorted(here.values(), key=lambda pair: pair[0].finding.rank, reverse=True)
            _, update = found[0]
            signs = tuple(sign for sign, _ in found)
            yield replace(update, moment=replace(update.moment, time_s=now_s), signs=signs)
        assessments = {(update.origin, update.place): update.assessment for update in updates}
        for where in self._alarmed() - worst.keys():
            yield Update(*where, Moment(now_s), (), assessments.get(where))

    def _begin_alarm(self, update: Update, sign: Sign) -> Alarm:
        if self._are_recordings:
            seen = self._first_seen[(update.origin, update.place), sign.finding.key]
            mark = Mark(update.place or None, seen.time_s)
        else:
            mark = Mark(row=update.moment.position)
        return Alarm(
            "", printable(str(self._folder)), model_text(self._model), self._file.absolute(), mark=mark
        )


def _rows_to_clear(task: Task, model: Model | None) -> int:
    """How many healthy rows drain an event's whole score. A limit has no score, and holds for one row."""
    if model is None or not model.classes:
        return 1
    rule = event_rule_of(task, encoder_of(model))
    return round(rule.needed * rule.patience)
