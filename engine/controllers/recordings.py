"""The controller of a task whose input is recordings: one list to train on, and one to diagnose."""

from collections.abc import Callable, Sequence
from dataclasses import replace
from functools import partial
from pathlib import Path

from engine import api
from engine.controllers.controller import TaskController
from engine.controllers.entry_lists import Lists, other_list_following, with_added, without_repeats
from engine.controllers.event import Event
from engine.controllers.inspection import EarlierDiagnosis, Inspection, inspect
from engine.controllers.job import Job
from engine.controllers.outcomes import Outcome
from engine.controllers.selection import Selection, refuse_labelled_faults, require_readable
from engine.controllers.wording import relabelling_text
from engine.data.examples import Example
from engine.errors import InputError
from engine.evaluation.verdicts import UNKNOWN
from engine.figures.signals import ChannelView
from engine.messages import Message
from engine.model.model import Model
from engine.model.task import Task
from engine.pipelines.recordings.dataset import learnable
from engine.pipelines.recordings.diagnosis import Diagnosis
from engine.pipelines.recordings.scoring import held_out_diagnosis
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


class RecordingController(TaskController[Example, Diagnosis]):
    def __init__(self, task: Task, store: Store | None = None) -> None:
        super().__init__(task, store)
        # A list is replaced and never changed in place, so a job or an undo step can keep one.
        self.entries: dict[Purpose, Sequence[Entry]] = {purpose: [] for purpose in PURPOSES}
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
    def holds_batch(self) -> bool:
        """Whether the user has several recordings to diagnose, and so wants a list of verdicts first."""
        return len(self.entries["diagnose"]) > 1 and self.holds_real_data

    def can_reopen(self, path: Path) -> bool:
        """A listed recording has its import choices edited in the list."""
        return path not in self.input_paths

    # The lists

    def add_data(self, paths: Sequence[Path], purpose: Purpose) -> Job[list[Entry]]:
        def land(new: list[Entry]) -> None:
            entries = with_added(self.entries[purpose], new)
            self.set_entries(purpose, entries, [[entry.example for entry in entries].index(new[0].example)])
            self.added.emit(purpose, new)

        return Job(partial(find_entries, self._saved, paths, purpose), land, Message("Opening"))

    def set_entries(
        self, purpose: Purpose, entries: Sequence[Entry], rows: Sequence[int] | None = (0,)
    ) -> None:
        """Replace a list in a way that can be undone, and select `rows` of it. None leaves the selection."""
        after = {**other_list_following(self.entries, purpose, entries), purpose: list(entries)}
        before = {changed: self.entries[changed] for changed in after}
        self.history.do(partial(self._put, after, purpose, rows), partial(self._put, before, purpose, rows))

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
            lambda revised: self.set_entries(purpose, revised, rows),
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
        self.set_entries(selection.purpose, labelled, selected)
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

    def _use(self, model: Model, trained_on: Sequence[Example] = ()) -> None:
        super()._use(model, learnable(trained_on))

    def diagnose(self, on_result: Callable[[object], None] | None = None) -> Job[Outcome[Example, Diagnosis]]:
        """The earlier results go at once, to make room for those that arrive."""
        job = super().diagnose(on_result)
        self.results = None
        self.changed.emit()
        return job

    def _diagnoser(
        self, model: Model, on_result: Callable[[object], None] | None = None
    ) -> Callable[[Progress], Outcome[Example, Diagnosis]]:
        examples, journal = self.sources("diagnose"), self.store.folder

        def diagnose(progress: Progress) -> Outcome[Example, Diagnosis]:
            results = api.predict(
                model, examples, journal=journal, on_result=on_result, strict=False, progress=progress
            )
            _ = results.evaluation  # cached from now on
            return Outcome(results)

        return diagnose

    def inspect(self, example: Example, show_signal: Callable[[ChannelView], None]) -> Job[Inspection]:
        """An example's verdict and evidence. `show_signal` is called on the job's thread."""
        return Job(
            partial(inspect, self.task, example, self.model, self._earlier_diagnosis(example), show_signal)
        )

    def result_position(self, example: Example | None) -> int | None:
        """Where this entry of the list to diagnose has its diagnosis in the results, if it has one."""
        for position, result in enumerate(self.results.results if self.results else ()):
            if isinstance(result, Diagnosis) and result.example is example:
                return position
        return None

    def _earlier_diagnosis(self, example: Example) -> EarlierDiagnosis | None:
        for diagnosis in self.results.diagnoses if self.results else ():
            if diagnosis.example is example:
                return EarlierDiagnosis(diagnosis, is_held_out=False)
        if self.model is None or example not in self.trained_on:
            return None
        position, digests = self.trained_on.index(example), self.model.digests
        # The two are in the same order, unless a file is listed twice or enrolment has added digests.
        if len(digests) == len(self.trained_on):
            digests = (digests[position],)
        held_out = held_out_diagnosis(self.task, self.model, position, example)
        return EarlierDiagnosis(held_out, is_held_out=True, digests=digests) if held_out else None
