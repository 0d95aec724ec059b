"""The entries of a list of recordings: finding, changing, saving and restoring them. All of it reads files."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from pathlib import Path

from engine.data.discovery import find_examples
from engine.data.examples import Example
from engine.data.options import ImportOptions
from engine.data.recording import open_recording
from engine.errors import ChoiceNeeded, InputError
from engine.messages import as_record
from engine.progress import Progress
from engine.workspace.machines import remember_machines, with_remembered_machines
from engine.workspace.memory import import_choices, remember_import
from engine.workspace.records import source_from, source_record
from engine.workspace.saved_lists import Purpose, SavedLists

MOST_OPENED_AHEAD = 100  # a larger batch opens its files as it diagnoses them, and reports on each


@dataclass(frozen=True)
class Entry:
    """An example, with what opening it showed."""

    example: Example
    channels: tuple[str, ...] = ()
    channel: str = ""
    sample_rate_hz: float | None = None
    problem: str = ""  # why it cannot be read
    mendable: bool = False  # whether an import choice would solve the problem
    is_missing: bool = False

    @property
    def lacks_rate(self) -> bool:
        return bool(self.channel) and self.sample_rate_hz is None

    def first_channel(self, *, joins_iq: bool) -> str:
        """The named or first one. A complex channel stands before its I and its Q among the `channels`."""
        takes_whole = joins_iq and self.channel and self.example.options.channel is None
        return self.channels[0] if takes_whole else self.channel

    def labelled(self, label: str | None) -> "Entry":
        return replace(self, example=replace(self.example, label=label))

    @classmethod
    def of(cls, example: Example) -> "Entry":
        """Open the example, and note as much as can be learnt before any problem."""
        entry = cls(example)
        try:
            recording = open_recording(example.path, example.options)
            entry = replace(entry, channels=tuple(channel.name for channel in recording.offered_channels))
            channel = recording.channel(example.options.channel)
            entry = replace(entry, channel=channel.name, sample_rate_hz=channel.sample_rate_hz)
            example.open()
        except InputError as error:
            mendable, is_missing = isinstance(error, ChoiceNeeded), not example.path.exists()
            return replace(entry, problem=error.message, mendable=mendable, is_missing=is_missing)
        return entry


def find_entries(
    saved: SavedLists, paths: Sequence[Path], purpose: Purpose | None, progress: Progress
) -> list[Entry]:
    """The examples in files, folders and manifests, with the import choices and machine remembered for each.

    With no `purpose`, they are to train on if any has a label.
    """
    store, task = saved.store, saved.task
    examples = [
        example for path in paths for example in find_examples([path], import_choices(path), task.context())
    ]
    examples = with_remembered_machines(store, task, examples)
    if remembered := store.section("imports"):
        for index, example in enumerate(examples):
            choices = ImportOptions.parse(remembered.get(store.reference(example.path), {}))
            examples[index] = replace(example, options=example.options.filled_from(choices))
    is_for_training = purpose == "train" if purpose else any(example.label for example in examples)
    if not is_for_training and len(examples) > MOST_OPENED_AHEAD:
        return [Entry(example) for example in examples]
    return [Entry.of(example) for example, _ in progress.each(examples)]


def revise_entries(
    entries: Sequence[Entry], rows: Sequence[int], change: Callable[[Example], Example], progress: Progress
) -> list[Entry]:
    """Apply `change` to these rows. A file with new import choices is opened again, and they are remembered."""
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
    """Replace each missing file by the one of that name under `folder`.

    Of several, the one whose parent folders agree best with the old path is taken. A tie is left unresolved.
    """
    missing_names = {entry.example.path.name for entry in entries if not entry.example.path.exists()}
    candidates: dict[str, list[Path]] = {}
    for path in folder.rglob("*") if missing_names else ():
        progress.check()
        if path.name in missing_names:
            candidates.setdefault(path.name, []).append(path)

    def moved(entry: Entry) -> Entry:
        old = entry.example.path
        depths = {path: _shared_depth(old, path) for path in candidates.get(old.name, ())}
        best = [path for path, depth in depths.items() if depth == max(depths.values())]
        if len(best) != 1 or old.exists():
            return entry
        return Entry.of(replace(entry.example, path=best[0]))

    return [moved(entry) for entry in entries]


def _shared_depth(first: Path, second: Path) -> int:
    """How many names at the end of two paths are the same."""
    depth = 0
    for first_name, second_name in zip(reversed(first.parts), reversed(second.parts), strict=False):
        if first_name != second_name:
            break
        depth += 1
    return depth


def save_entries(saved: SavedLists, purpose: Purpose, entries: Sequence[Entry]) -> None:
    """Save a list, and remember any change to its files' machine data."""
    before = saved.last_seen(purpose)
    records = [
        {
            "example": None,  # unused, but earlier releases write it, and merging compares whole records
            "source": source_record(entry.example, saved.store),
            "channels": entry.channels,
            "channel": entry.channel,
            "sample_rate_hz": entry.sample_rate_hz,
            "problem": as_record(entry.problem),
            "mendable": entry.mendable,
        }
        for entry in entries
    ]
    saved.write(purpose, records)
    remember_machines(saved.store, saved.task, before, saved.last_seen(purpose))


def restore_entries(saved: SavedLists, purpose: Purpose, progress: Progress) -> list[Entry]:
    """The saved list. No file is opened, unless it had a problem or has gone."""
    entries = []
    for record, _ in progress.each(saved.read(purpose)):
        example = source_from(record["source"], saved.task, saved.store)
        assert isinstance(example, Example)
        if record["problem"] or not example.path.exists():
            entries.append(Entry.of(example))
        else:
            channels = tuple(record["channels"])
            entries.append(Entry(example, channels, record["channel"], record["sample_rate_hz"]))
    return entries
