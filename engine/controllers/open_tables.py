"""The two tables that are open in a task's tab, one to train on and one to diagnose, and their labels."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import replace
from functools import partial
from pathlib import Path

from engine.controllers.controller import TaskController
from engine.controllers.event import Event
from engine.controllers.job import Job
from engine.controllers.table_conditions import TableCondition
from engine.controllers.wording import relabelling_text
from engine.evaluation.verdicts import UNKNOWN
from engine.messages import Message, sentences
from engine.model.task import Task
from engine.pipelines.tables.diagnosis import TableDiagnosis
from engine.pipelines.tables.incidents.incident_log import IncidentLog
from engine.pipelines.tables.incidents.naming import suspect_rows
from engine.pipelines.tables.source import TableSource
from engine.progress import Progress
from engine.workspace.loaded_table import LoadedTable
from engine.workspace.saved_lists import PURPOSES, Purpose
from engine.workspace.saved_tables import SavedTables
from engine.workspace.store import Store


class OpenTables(TaskController[TableSource, TableDiagnosis]):
    """Labels belong to the table to train on. They are kept in the workspace, and the file is never changed."""

    def __init__(self, task: Task, store: Store | None = None) -> None:
        super().__init__(task, store)
        self.tables: dict[Purpose, LoadedTable] = {}
        self.condition: TableCondition | None = None  # of the batch
        self._searched: IncidentLog | None = (
            None  # the latest. That of the table to train on outlasts a training.
        )
        self.measured: Event[[]] = Event()  # it has come, with no model
        self._saved_tables = SavedTables(self._saved)
        self.opened: Event[[Purpose, bool]] = Event()  # a table; and whether its file was not open before
        self.labels_changed: Event[[]] = Event()  # and nothing else has, so `changed` is not emitted

    def sources(self, purpose: Purpose) -> list[TableSource]:
        return [self.tables[purpose].source] if purpose in self.tables else []

    @property
    def labels(self) -> list[str]:
        return self.tables["train"].labels if self.has("train") else []

    @property
    def main_table(self) -> LoadedTable | None:
        """The table to train on, or else the one to diagnose."""
        return self.tables.get("train") or self.tables.get("diagnose")

    @property
    def batch(self) -> Purpose:
        """With no model, the table to train on is measured if it is the only one, or the one last opened."""
        is_latest = self.last_added_to == "train" or not self.has("diagnose")
        return "train" if self.model is None and self.has("train") and is_latest else "diagnose"

    @property
    def can_report(self) -> bool:
        return super().can_report or self.condition is not None

    @property
    def diagnosis(self) -> TableDiagnosis | None:
        return self.results.diagnoses[0] if self.results else None

    @property
    def incidents(self) -> IncidentLog | None:
        """Of the log that was last searched, with the names that its rows' labels give them now."""
        log, to_train = self._searched, self.tables.get("train")
        if (
            log
            and to_train
            and to_train.source.path == log.source.path
            and to_train.source.labels != log.source.labels
        ):
            self._searched = log.labelled(to_train.source.labels)
        return self._searched

    @property
    def _roles_scope(self) -> str:
        """Roles hold for one log: the label 1 may mean "up" in this one, and "failed" in the next."""
        log_key = self.tables["train"].log_key if self.has("train") else ""
        return f"{self.task.name}/{log_key}" if log_key else self.task.name

    # The tables

    def add_data(self, paths: Sequence[Path], purpose: Purpose) -> Job[LoadedTable]:
        """Several files, or a folder, are one table."""
        opening = self._opening(paths[0], purpose, partial(self._saved_tables.open, paths, purpose))

        def note_purpose(_: LoadedTable) -> None:
            self.last_added_to = purpose

        return opening.then(note_purpose)

    def choose_column(self, choice: str, column: str) -> Job[LoadedTable]:
        """Say which column of the table to train on is the target, say. `choice` is a field of `TableChoices`."""
        source = self.tables["train"].source
        return self._reopen(replace(source, choices=source.choices.changed(**{choice: column})))

    def use_columns(self, changes: Mapping[str, bool]) -> Job[LoadedTable]:
        """Say of each of these columns whether it is a feature."""
        return self._reopen(self.tables["train"].with_columns_used(changes))

    def clear_data(self) -> None:
        self.history.forget()
        for purpose in PURPOSES:
            self._put(purpose, None)
            self._save(purpose)
        self.changed.emit()

    def _reopen(self, source: TableSource) -> Job[LoadedTable]:
        return self._opening(source.path, "train", partial(self._saved_tables.open_to_train, source))

    def _opening(
        self, path: Path, purpose: Purpose, read: Callable[[Progress], LoadedTable]
    ) -> Job[LoadedTable]:
        def land(loaded: LoadedTable) -> None:
            is_new = path not in self.input_paths
            if purpose == "train":
                self.history.forget()  # its steps hold the table as it was
            self._put(purpose, loaded)
            self._save(purpose)
            self.changed.emit()
            self.opened.emit(purpose, is_new)
            if notice := sentences(*loaded.table.notes, loaded.notice):
                self.noticed.emit(notice)

        return Job(read, land, Message("Opening {name}", name=path.name))

    def _put(self, purpose: Purpose, loaded: LoadedTable | None) -> None:
        if purpose == "train" and loaded:
            self._saved_tables.note_changes(self.tables.get("train"), loaded)
        earlier_scope = self._roles_scope
        measured = self.condition.assessed.source.path if self.condition else None
        is_same_file = purpose == "train" and loaded is not None and loaded.source.path == measured
        if purpose == "diagnose" or not (self.model or is_same_file):
            self.condition = None
        if not (is_same_file or self._is_searched(loaded) or (purpose == "train" and self.condition)):
            self._searched = None
        if loaded:
            self.tables[purpose] = loaded
        else:
            self.tables.pop(purpose, None)
        if self._roles_scope != earlier_scope:
            self.roles = self._saved.roles(self._roles_scope)
        if purpose == "diagnose":
            self.results = None

    def _is_searched(self, loaded: LoadedTable | None) -> bool:
        return bool(
            loaded and self._searched and self._searched.data is loaded.table and not self._searched.model
        )

    def _data_saver(self, purpose: Purpose) -> Callable[[], None]:
        return partial(self._saved_tables.save, purpose, self.sources(purpose))

    def _restore_data(self, purpose: Purpose) -> Job[LoadedTable | None]:
        def land(stored: LoadedTable | None) -> None:
            if stored and not self.has(purpose):
                self._put(purpose, stored)
                self.changed.emit()
                if stored.notice:
                    self.noticed.emit(stored.notice)

        return Job(partial(self._saved_tables.restore, purpose), land)

    # Labels

    def label(
        self, shown: Purpose, rows: Sequence[int], label: str | None, with_the_rest: LoadedTable | None = None
    ) -> bool:
        """Label rows of the table on show, and return whether that was done.

        `with_the_rest` is the table to train on with other labels changed, which are undone together with these.
        """
        before, on_show = self.tables.get("train"), self.tables.get(shown)
        if not (before and on_show and on_show.source.path == before.source.path):
            self.noticed.emit(
                Message("Rows are labelled in the table to train on. Choose this table there first.")
            )
            return False
        if not rows or before.row_labels is None:
            return False
        self._relabel((with_the_rest or before).labelled(rows, label))
        if len(rows) == 1:
            subject = Message("row {number:,}", number=rows[0] + 1)
        else:
            subject = Message.counted("{count:,} row", "{count:,} rows", len(rows))
        replaced = before.row_labels.gather(list(rows)).unique(maintain_order=True)
        self.relabelled.emit(relabelling_text(subject, replaced, label))
        return True

    def label_in_timeline(self, rows: Sequence[int], label: str | None) -> bool:
        """As `label`, for rows of the log that `incidents` are of.

        The first name in a log with no labels makes it fit to train on: rows in no incident become healthy, and
        those of incidents with no name become `unknown`, from which nothing is learnt.
        """
        log, loaded = self.incidents, self.tables.get("train")
        if not (log and loaded and loaded.source.path == log.source.path):
            return self.label("diagnose", rows, label)
        if label and not loaded.labels:
            rest = loaded.labelled(suspect_rows(log), UNKNOWN).with_blanks_labelled(self.task.healthy_label)
            return self.label("train", rows, label, rest)
        return self.label("train", rows, label or (UNKNOWN if loaded.source.label else None))

    def label_blanks(self, label: str | None) -> None:
        """The label for every row to train on that has none. With None they stay unlabelled."""
        if loaded := self.tables.get("train"):
            self._relabel(loaded.with_blanks_labelled(label))

    def label_blanks_healthy(self) -> None:
        self.label_blanks(self.task.healthy_label)

    def _relabel(self, relabelled: LoadedTable) -> None:
        def put(loaded: LoadedTable) -> None:
            self._put("train", loaded)
            self._save("train")
            self.labels_changed.emit()

        self.history.do(partial(put, relabelled), partial(put, self.tables["train"]))
