"""One recording task's examples, model and results."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, field, replace
from itertools import takewhile
from operator import eq
from pathlib import Path

from engine.data.discovery import find_examples
from engine.data.examples import Example
from engine.data.options import ImportOptions
from engine.data.recording import open_recording
from engine.errors import ChoiceNeeded, InputError
from engine.evaluation.verdicts import UNKNOWN
from engine.model.model import Model
from engine.model.task import Task
from engine.pipelines.recordings.dataset import learnable
from engine.pipelines.recordings.pipeline import RecordingPredictions
from engine.pipelines.recordings.scoring import held_out_diagnosis
from engine.progress import Progress
from engine.workspace.bench import Bench, Purpose
from engine.workspace.inspection import Known
from engine.workspace.machines import following_machines, remember_machines, with_remembered_machines
from engine.workspace.memory import import_choices, remember_import
from engine.workspace.merging import Record
from engine.workspace.records import source_from, source_record
from engine.workspace.store import default_store

OPENED_AT_ONCE = 100


@dataclass(frozen=True)
class Entry:
    """An example, with what opening it showed."""

    example: Example
    channels: tuple[str, ...] = ()
    channel: str = ""
    sample_rate_hz: float | None = None
    problem: str = ""
    mendable: bool = False  # by an import choice

    @property
    def lacks_rate(self) -> bool:
        return bool(self.channel) and self.sample_rate_hz is None

    @classmethod
    def of(cls, example: Example) -> "Entry":
        entry = cls(example)
        try:
            recording = open_recording(example.path, example.options)
            entry = replace(entry, channels=tuple(channel.name for channel in recording.channels))
            channel = recording.channel(example.options.channel)
            entry = replace(entry, channel=channel.name, sample_rate_hz=channel.sample_rate_hz)
            example.open()
        except InputError as error:
            return replace(entry, problem=error.message, mendable=isinstance(error, ChoiceNeeded))
        return entry


@dataclass
class RecordingBench(Bench):
    entries: dict[Purpose, list[Entry]] = field(default_factory=lambda: {"train": [], "diagnose": []})
    results: RecordingPredictions | None = None

    def sources(self, purpose: Purpose) -> list[Example]:
        return [entry.example for entry in self.entries[purpose]]

    @property
    def labels(self) -> list[str]:
        return list(dict.fromkeys(e.label for e in self.sources("train") if e.label and e.label != UNKNOWN))

    def with_added(self, purpose: Purpose, found: Sequence[Entry]) -> list[Entry]:
        """The list with new entries at its end. Real data displaces the simulated example."""
        real = not all(entry.example.simulated for entry in found)
        kept = [entry for entry in self.entries[purpose] if not (real and entry.example.simulated)]
        return list({entry.example: entry for entry in (*kept, *found)}.values())

    def replace_entries(self, purpose: Purpose, entries: Sequence[Entry]) -> None:
        self.entries[purpose] = list(entries)
        if purpose == "diagnose":
            self.results = None

    def following(self, purpose: Purpose, entries: Sequence[Entry]) -> dict[Purpose, list[Entry]]:
        """The other list, if it changes when `entries` replace this one: a file's machine data is shared."""
        other: Purpose = "diagnose" if purpose == "train" else "train"
        examples = self.sources(other)
        followed = following_machines(examples, self.sources(purpose), [entry.example for entry in entries])
        if followed == examples:
            return {}
        pairs = zip(self.entries[other], followed, strict=True)
        return {other: [replace(entry, example=example) for entry, example in pairs]}

    def _save_list(self, purpose: Purpose, before: dict[str, Record], after: dict[str, Record]) -> None:
        super()._save_list(purpose, before, after)
        remember_machines(self.store, self.task, before.values(), after.values())

    def records(self, purpose: Purpose) -> Callable[[], list[Record]]:
        entries = self.entries[purpose]
        return lambda: [
            vars(entry) | {"example": None, "source": source_record(entry.example, self.store)}
            for entry in entries
        ]

    def stored_data(self, purpose: Purpose, progress: Progress) -> list[Entry]:
        """No file is opened, unless it had a problem or has gone."""
        entries = []
        for record, _ in progress.each(self.take_up(purpose)):
            example = source_from(record["source"], self.task, self.store)
            is_sound = not record["problem"] and example.path.exists()
            entries.append(
                Entry(example, tuple(record["channels"]), record["channel"], record["sample_rate_hz"])
                if is_sound
                else Entry.of(example)
            )
        return entries

    def use(self, model: Model, trained_on: Sequence[Example] | None) -> None:
        super().use(model, learnable(trained_on or ()))

    def known_diagnosis(self, example: Example) -> Known | None:
        for diagnosis in self.results.diagnoses if self.results else ():
            if diagnosis.example is example:
                return Known(diagnosis, held_out=False)
        if self.model and example in self.trained_on:
            found = held_out_diagnosis(self.task, self.model, self.trained_on.index(example), example)
            return Known(found, held_out=True) if found else None
        return None


def revise_entries(
    entries: Sequence[Entry], rows: Sequence[int], change: Callable[[Example], Example], progress: Progress
) -> list[Entry]:
    """Change some examples. Files whose import choices changed are opened again, and the choices remembered."""
    revised = list(entries)
    choices = {}
    for row, _ in progress.each(rows):
        example = change(entries[row].example)
        if example.options == entries[row].example.options:
            revised[row] = replace(entries[row], example=example)
        else:
            revised[row], choices[example.path] = Entry.of(example), example.options
    remember_import(choices)
    return revised


def relinked(entries: Sequence[Entry], folder: Path, progress: Progress) -> list[Entry]:
    """Each missing file is replaced by its namesake under `folder`; of several, by the one whose folders agree best."""
    wanted = {entry.example.path.name for entry in entries if not entry.example.path.exists()}
    found: dict[str, list[Path]] = {}
    for path in folder.rglob("*") if wanted else ():
        progress.check()
        if path.name in wanted:
            found.setdefault(path.name, []).append(path)

    def moved(entry: Entry) -> Entry:
        old = entry.example.path
        shared = {
            path: sum(takewhile(bool, map(eq, old.parts[::-1], path.parts[::-1])))
            for path in found.get(old.name, ())
        }
        best = [path for path, depth in shared.items() if depth == max(shared.values())]
        return (
            Entry.of(replace(entry.example, path=best[0])) if len(best) == 1 and not old.exists() else entry
        )

    return [moved(entry) for entry in entries]


def load_entries(task: Task, paths: Sequence[Path], purpose: Purpose, progress: Progress) -> list[Entry]:
    """The examples in files, folders and manifests, read with the choices and machine remembered for each."""
    examples = [e for path in paths for e in find_examples([path], import_choices(path), task.context())]
    store = default_store()
    examples = with_remembered_machines(store, task, examples)
    remembered = store.section("imports")
    for index, example in enumerate(examples if remembered else ()):
        examples[index] = replace(
            example,
            options=example.options.filled_from(
                ImportOptions.parse(remembered.get(store.reference(example.path), {}))
            ),
        )
    # A large batch opens its files itself, and reports on each.
    if purpose == "diagnose" and len(examples) > OPENED_AT_ONCE:
        return [Entry(example) for example in examples]
    return [Entry.of(example) for example, _ in progress.each(examples)]
