"""The lists of a task whose input is recordings, one to train on and one to diagnose, and their labels."""

from collections.abc import Callable, Sequence
from dataclasses import replace
from functools import partial
from pathlib import Path

from engine.controllers.controller import TaskController
from engine.controllers.entry_lists import (
    Lists,
    has_labels,
    other_list_following,
    other_purpose,
    with_added,
    with_lasting_settings,
    without_repeats,
)
from engine.controllers.event import Event
from engine.controllers.job import Job
from engine.controllers.selection import Selection, refuse_labelled_faults, require_readable
from engine.controllers.wording import relabelling_text
from engine.data.examples import Example
from engine.errors import InputError
from engine.evaluation.verdicts import UNKNOWN
from engine.messages import Message
from engine.model.task import Task
from engine.pipelines.recordings.diagnosis import Diagnosis
from engine.progress import Progress
from engine.workspace import label_files
from engine.workspace.entries import (
    Entry,
    find_entries,
    relinked,
    restore_entries,
    revise_entries,
    save_entries,
)
from engine.workspace.saved_lists import PURPOSES, Purpose
from engine.workspace.store import Store


class RecordingLists(TaskController[Example, Diagnosis]):
    def __init__(self, task: Task, store: Store | None = None) -> None:
        super().__init__(task, store)
        # A list is replaced and never changed in place, so a job or an undo step can keep one.
        self.entries: dict[Purpose, Sequence[Entry]] = {purpose: [] for purpose in PURPOSES}
        self._just_added: Sequence[Example] = ()  # and not yet diagnosed
        self.edited: Event[[]] = Event()  # a list, by the user: work that began before is out of date
        self.selection_wanted: Event[[Purpose, Sequence[int]]] = Event()  # these rows of that list
        self.added: Event[[Purpose, Sequence[Entry]]] = Event()
        self.taught: Event[[Example]] = Event()  # it was labelled, and put in the list to train on
        self.missing: Event[[Sequence[Path]]] = Event()  # listed files that cannot be found

    def sources(self, purpose: Purpose) -> list[Example]:
        return [entry.example for entry in self.entries[purpose]]

    @property
    def labels(self) -> list[str]:
        labels = dict.fromkeys(example.label for example in self.sources("train"))
        return [label for label in labels if label and label != UNKNOWN]

    @property
    def batch(self) -> Purpose:
        """With no model, the list to train on is measured if it is the only one, or the one last added to."""
        is_latest = self.last_added_to == "train" or not self.entries["diagnose"]
        return "train" if self.model is None and self.entries["train"] and is_latest else "diagnose"

    @property
    def can_train(self) -> bool:
        """With no model, Train is where a user learns that labels are needed."""
        return self.has("train") or (self.model is None and self.has_data)

    def is_batch(self, examples: Sequence[Example]) -> bool:
        """Whether the user has asked about several recordings, and so wants a list of results first."""
        return len(examples) > 1 and self.holds_real_data

    def can_reopen(self, path: Path) -> bool:
        """A listed recording has its import choices edited in the list."""
        return path not in self.input_paths

    # The lists

    def add_data(self, paths: Sequence[Path], purpose: Purpose) -> Job[list[Entry]]:
        return Job(
            partial(find_entries, self._saved, paths, purpose),
            partial(self._add, purpose),
            Message("Opening"),
        )

    def add_dropped(self, paths: Sequence[Path]) -> Job[list[Entry]]:
        """Recordings without labels are to be diagnosed, unless the simulated example's model would do that."""
        if self.model:
            return self.add_data(paths, self.dropped_purpose)
        return Job(
            partial(find_entries, self._saved, paths, None),
            lambda new: self._add("train" if has_labels(new) else "diagnose", new),
            Message("Opening"),
        )

    def _add(self, purpose: Purpose, new: Sequence[Entry]) -> None:
        new = [with_lasting_settings(entry, self.entries, self.task.lasting_settings) for entry in new]
        entries = with_added(self.entries[purpose], new)
        self.last_added_to = purpose
        self.set_entries(purpose, entries, [[entry.example for entry in entries].index(new[0].example)])
        self._just_added = [entry.example for entry in new] if purpose == self.batch else ()
        self.added.emit(purpose, new)

    def move(self, purpose: Purpose, rows: Sequence[int]) -> None:
        """Put these rows in the other list."""
        listed, moved, other = self.entries[purpose], set(rows), other_purpose(purpose)
        if moved:
            arrived = with_added(self.entries[other], [listed[row] for row in rows])
            after = {purpose: [entry for row, entry in enumerate(listed) if row not in moved], other: arrived}
            self._change(after, other, [len(arrived) - 1])

    def set_entries(
        self, purpose: Purpose, entries: Sequence[Entry], rows: Sequence[int] | None = (0,)
    ) -> None:
        """Replace a list in a way that can be undone, and select `rows` of it. None leaves the selection."""
        self._change(
            {**other_list_following(self.entries, purpose, entries), purpose: list(entries)}, purpose, rows
        )

    def _set_edited(self, purpose: Purpose, entries: Sequence[Entry], rows: Sequence[int]) -> None:
        """With no model, the first label in the list to diagnose shows that it is meant to be trained on."""
        if self.model or purpose == "train" or has_labels(self.entries[purpose]) or not has_labels(entries):
            self.set_entries(purpose, entries, rows)
            return
        joined = with_added(self.entries["train"], entries)
        places = {entry.example: place for place, entry in enumerate(joined)}
        self._change(
            {"diagnose": [], "train": joined}, "train", [places[entries[row].example] for row in rows]
        )

    def _change(self, after: Lists, purpose: Purpose, rows: Sequence[int] | None) -> None:
        """Undoing a move shows the list that the entries came from."""
        before = {changed: self.entries[changed] for changed in after}
        earlier = purpose if before[purpose] or len(before) == 1 else other_purpose(purpose)
        self.history.do(partial(self._put, after, purpose, rows), partial(self._put, before, earlier, rows))

    def remove(self, purpose: Purpose, rows: Sequence[int]) -> None:
        if removed := set(rows):
            kept = [entry for row, entry in enumerate(self.entries[purpose]) if row not in removed]
            self.set_entries(purpose, kept, [max(0, min(*removed, len(kept) - 1))])

    def clear_data(self) -> None:
        for purpose in filter(self.has, PURPOSES):
            self.set_entries(purpose, [])

    def revise(
        self, purpose: Purpose, chosen: Sequence[Entry], change: Callable[[Example], Example]
    ) -> Job[list[Entry]] | None:
        """Change those of the `chosen` entries that are still listed, wherever they now stand."""
        entries, identities = self.entries[purpose], set(map(id, chosen))
        rows = [row for row, entry in enumerate(entries) if id(entry) in identities]
        if not rows:
            return None
        return Job(
            partial(revise_entries, entries, rows, change),
            lambda revised: self._set_edited(purpose, revised, rows),
            Message("Checking the files"),
        )

    def relink(self, folder: Path) -> Job[Lists]:
        """Look under `folder` for the listed files that have moved."""
        lists = dict(self.entries)

        def work(progress: Progress) -> Lists:
            return {purpose: relinked(entries, folder, progress) for purpose, entries in lists.items()}

        def land(mended: Lists) -> None:
            for purpose, entries in mended.items():
                if entries != lists[purpose]:
                    self.set_entries(purpose, entries)
            self._tell_of_missing_files()

        return Job(work, land, Message("Searching"))

    def _put(self, lists: Lists, purpose: Purpose, rows: Sequence[int] | None) -> None:
        self._just_added = ()
        self._replace_lists(lists)
        self.edited.emit()
        for changed in lists:
            self._save(changed)
        if rows is not None:
            self.selection_wanted.emit(purpose, rows)

    def _replace_lists(self, lists: Lists) -> None:
        self.entries |= lists
        if "diagnose" in lists:
            self.results = None
        self.changed.emit()

    def _data_saver(self, purpose: Purpose) -> Callable[[], None]:
        return partial(save_entries, self._saved, purpose, self.entries[purpose])

    def _restore_data(self, purpose: Purpose) -> Job[list[Entry]]:
        def land(stored: list[Entry]) -> None:
            if stored:
                self._replace_lists({purpose: without_repeats([*stored, *self.entries[purpose]])})
                self.selection_wanted.emit(purpose, [0])
                self._tell_of_missing_files()

        return Job(partial(restore_entries, self._saved, purpose), land)

    def _tell_of_missing_files(self) -> None:
        entries = [entry for entries in self.entries.values() for entry in entries]
        if paths := [entry.example.path for entry in entries if entry.is_missing]:
            self.missing.emit(paths)

    # Labels

    def label(self, selection: Selection, label: str | None) -> None:
        """A selected region becomes an example of its own. Otherwise the selected files get the label."""
        if selection.region_s and label:
            self.teach(selection, label)
            return
        rows, entries = selection.rows, self.entries[selection.purpose]
        if not rows:
            return
        labelled = list(entries)
        for row in rows:
            labelled[row] = entries[row].labelled(label)
        if len(rows) == 1:  # on to the next, so that a list can be labelled key by key
            subject, selected = entries[rows[0]].example.name, [min(rows[0] + 1, len(entries) - 1)]
        else:
            subject = Message.counted("{count:,} recording", "{count:,} recordings", len(rows))
            selected = list(rows)
        self._set_edited(selection.purpose, labelled, selected)
        self.relabelled.emit(relabelling_text(subject, [entries[row].example.label for row in rows], label))

    def teach(self, selection: Selection, label: str) -> None:
        """Put what is on show in the list to train on, in place of any earlier label for the same span."""
        if (entry := selection.current) is None:
            return
        example = replace(selection.narrowed(entry.example), label=label)
        taught = replace(entry, example=example, channel=example.options.channel or entry.channel)
        others: list[Entry] = []
        replaced_labels: list[str | None] = []
        for listed in self.entries["train"]:
            if listed.labelled(label).example == example:
                replaced_labels.append(listed.example.label)
            else:
                others.append(listed)
        self.set_entries("train", [*others, taught], None)
        self.relabelled.emit(relabelling_text(example.name, replaced_labels or [None], label))
        self.taught.emit(example)

    def label_blanks_healthy(self) -> None:
        healthy = self.task.healthy_label
        self.set_entries(
            "train", [entry.labelled(entry.example.label or healthy) for entry in self.entries["train"]], None
        )

    def import_labels(self, path: Path, example: Example) -> Job[list[Entry]]:
        """Add the spans of `example` that an Audacity or Raven file labels to the list to train on."""
        return Job(
            lambda _: [Entry.of(span) for span in label_files.read_track(path, example)],
            lambda new: self.set_entries("train", with_added(self.entries["train"], new), None),
            Message("Reading the labels"),
        )

    # Training and diagnosing

    def selected_examples(self, selection: Selection) -> list[Example]:
        """The selected recordings, or with none selected the whole list. Of a single one, what is on show."""
        listed = self.entries[selection.purpose]
        entries = [listed[row] for row in selection.rows] or listed
        if not entries:
            raise InputError(Message("Select the recordings first."))
        require_readable(selection.purpose, entries)
        if len(entries) == 1:
            return [selection.narrowed(entries[0].example)]
        return [entry.example for entry in entries]

    def as_normal(self, selection: Selection) -> list[Example]:
        """The selection with the healthy label, for `learn_normal`. Raises if a label says that it is faulty."""
        examples = self.selected_examples(selection)
        if len(examples) > 1 or not selection.region_s:  # a faulty recording may have a healthy stretch
            refuse_labelled_faults(self, examples)
        return [replace(example, label=self.task.healthy_label) for example in examples]

    def _ready_sources(self, purpose: Purpose) -> list[Example]:
        """Training needs all of its labelled files. Diagnosis carries on past broken ones."""
        entries = self.entries[purpose]
        if purpose == "train":
            labelled = [entry for entry in entries if entry.example.label]
            require_readable(purpose, labelled)
            if not labelled:
                raise InputError(
                    Message(
                        "None of the recordings has a label. Double-click the Label cells to give some, "
                        "or press Learn this as {healthy}.",
                        healthy=self.task.healthy_label,
                    )
                )
        elif all(entry.problem for entry in entries):
            require_readable(purpose, entries)
        return self.sources(purpose)
