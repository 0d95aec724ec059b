"""Opening a task's tables with the labels and columns that the workspace remembers, and saving changes to them."""

from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

from engine.errors import InputError
from engine.messages import Message
from engine.model.task import TaskKind
from engine.pipelines.tables.choices import TableChoices
from engine.pipelines.tables.source import TableSource
from engine.progress import Progress
from engine.workspace.loaded_table import LoadedTable
from engine.workspace.memory import import_choices
from engine.workspace.records import source_from, source_record
from engine.workspace.saved_lists import Purpose, SavedLists
from engine.workspace.table_memory import TableMemory


class SavedTables:
    """Only `note_changes` is for the window's thread. The rest waits for files or the database."""

    def __init__(self, lists: SavedLists) -> None:
        self._lists, self._task = lists, lists.task
        self._memory = TableMemory(lists.store, lists.task)

    def open(self, paths: Sequence[Path], purpose: Purpose, progress: Progress) -> LoadedTable:
        """The files are one log. A table to train on gets back the labels and the choice of columns that it had."""
        source = TableSource(paths[0], companions=tuple(paths[1:]))
        options = (import_choices(file) for file in source.files)
        remembered = next((each for each in options if each.given()), source.options)
        return self._recall(replace(source, options=remembered), purpose, progress)

    def open_to_train(self, source: TableSource, progress: Progress) -> LoadedTable:
        """With the columns that `source` chooses, and the labels that any console has given to its rows."""
        if self._task.kind is not TaskKind.FORECAST:
            source = self._memory.with_labels(source)
        loaded = LoadedTable.of(self._task, source, "train", progress)
        return (
            loaded if loaded.keys is None else replace(loaded, log_key=self._memory.log_key_of(loaded.keys))
        )

    def restore(self, purpose: Purpose, progress: Progress) -> LoadedTable | None:
        """The table that was open last, if one was."""
        records = self._lists.read(purpose)
        if not records:
            return None
        source = source_from(records[-1]["source"], self._task, self._lists.store)
        assert isinstance(source, TableSource)
        if not source.path.exists():
            reason = Message("This table has moved. Choose it again, and its labels and columns come back.")
            raise InputError(reason, source.path)
        return self._recall(source, purpose, progress)

    def note_changes(self, before: LoadedTable | None, after: LoadedTable) -> None:
        """Queue for `save` whatever differs between two tables to train on."""
        if before and before.opened_as is after.opened_as:  # only labels have changed
            labelled_as = before.source
        else:
            labelled_as = after.opened_as
            if before and before.source.path == after.source.path:
                self._memory.note_choices(before.source.choices, after.source)
            else:
                self._memory.note_choices(TableChoices(), after.source)
        if after.keys is not None:
            self._memory.note_labels(after.keys, labelled_as, after.source)

    def save(self, purpose: Purpose, sources: Sequence[TableSource]) -> None:
        """Write the queued changes, and which table is open for this purpose."""
        self._memory.save()
        store = self._lists.store
        records = [{"source": source_record(source.without_labels(), store)} for source in sources]
        self._lists.write(purpose, records)

    def _recall(self, source: TableSource, purpose: Purpose, progress: Progress) -> LoadedTable:
        if purpose == "diagnose":
            return LoadedTable.of(self._task, source, purpose, progress)
        self._memory.keep_listed([record["source"] for record in self._lists.peek("train")])
        loaded = self.open_to_train(self._memory.with_choices(source), progress)
        if self._task.kind is TaskKind.FORECAST:
            return loaded
        return replace(loaded, notice=self._memory.unmatched_notice(loaded.source))
