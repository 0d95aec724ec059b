"""What a recording tab does with labels: giving them, listening first, and moving them in and out of files."""

from collections.abc import Callable
from dataclasses import replace
from functools import partial
from typing import TYPE_CHECKING

from engine.core.formatting import counted
from engine.live.playback import listen
from engine.workspace import label_files
from engine.workspace.recording_bench import Entry, relinked
from navdiag_gui.tabs.task.role_actions import RoleActions
from navdiag_gui.widgets import file_dialogs

if TYPE_CHECKING:
    from navdiag_gui.tabs.task.recording_tab import RecordingTab

TRACKS = {False: "Audacity label track (*.txt)", True: "Raven selection table (*.txt)"}


class LabelActions:
    def __init__(self, tab: "RecordingTab") -> None:
        self._tab = tab
        self._roles = RoleActions(tab, self._label_blanks_healthy)

    @property
    def menu(self) -> dict[str, Callable[[], object]]:
        return {
            "What the labels mean…": self._roles.edit,
            "Export labels as a manifest…": self.export_manifest,
            "Export this recording's labels for Audacity…": lambda: self.export_track(raven=False),
            "Export this recording's labels for Raven…": lambda: self.export_track(raven=True),
            "Import Audacity or Raven labels for this recording…": self.import_track,
            "Find missing files…": self.relink,
        }

    def label(self, name: str | None) -> None:
        """A selected region becomes an example of its own. Otherwise the selected files get the label."""
        tab, purpose = self._tab, self._tab.data.purpose
        if tab.waveform.region_s and name:
            self._teach(name)
            return
        rows, entries = tab.data.lists[purpose].selected_rows(), tab.bench.entries[purpose]
        if rows:
            changed = [
                replace(own, example=replace(own.example, label=name)) if at in rows else own
                for at, own in enumerate(entries)
            ]
            tab.data.set_entries(
                purpose, changed, rows if len(rows) > 1 else [min(rows[0] + 1, len(entries) - 1)]
            )
            subject = entries[rows[0]].example.name if len(rows) == 1 else counted(len(rows), "recording")
            tab.labelling.announce(tab.messages, subject, [entries[row].example.label for row in rows], name)

    def correct(self, name: str) -> None:
        if self._tab.data.current:
            self._teach(name)
            self._tab.learning.train()

    def _label_blanks_healthy(self) -> None:
        tab, healthy = self._tab, self._tab.task.healthy_label
        entries = [
            entry if entry.example.label else replace(entry, example=replace(entry.example, label=healthy))
            for entry in tab.bench.entries["train"]
        ]
        tab.data.set_entries("train", entries, None)

    def _teach(self, name: str) -> None:
        """Put the selection in the training list, in place of any earlier label for the same span."""
        tab, entry = self._tab, self._tab.data.current
        if entry:
            example = replace(tab.as_shown(entry.example), label=name)
            taught = replace(entry, example=example, channel=example.options.channel or entry.channel)
            others: list[Entry] = []
            replaced: list[str | None] = []
            for own in tab.bench.entries["train"]:
                if replace(own.example, label=name) == example:
                    replaced.append(own.example.label)
                else:
                    others.append(own)
            tab.data.set_entries("train", [*others, taught], None)
            tab.waveform.select(None)
            tab.labelling.announce(tab.messages, example.name, replaced or [None], name)
            tab.strip.say(f"{example.name} is labelled {name}, and is in the list to train on.")

    def listen(self) -> None:
        waveform = self._tab.waveform
        if source := waveform.source:
            span = source.span(*(waveform.region_s or waveform.visible_s))
            self._tab.saving.run_to_end(
                lambda _: listen(source.channel, source.sample_rate_hz, *span), lambda _: None
            )

    def export_manifest(self) -> None:
        if examples := self._tab.bench.sources(self._tab.data.purpose):
            writer = partial(label_files.write_manifest, examples)
            self._tab.save_as("Export labels", "labels", [file_dialogs.CSV], writer)

    def export_track(self, *, raven: bool) -> None:
        if entry := self._tab.data.current:
            examples = [own for own in self._tab.bench.sources("train") if own.path == entry.example.path]
            writer = partial(label_files.write_track, examples, raven=raven)
            self._tab.save_as("Export labels", entry.example.path.stem, [TRACKS[raven]], writer)

    def import_track(self) -> None:
        tab, entry = self._tab, self._tab.data.current
        if entry and (paths := file_dialogs.ask_files(tab, "Import labels", several=False)):
            tab.lane.run(
                lambda _: [Entry.of(example) for example in label_files.read_track(paths[0], entry.example)],
                lambda found: tab.data.set_entries("train", tab.bench.with_added("train", found), None),
                "Reading the labels",
            )

    def relink(self) -> None:
        tab, lists = self._tab, dict(self._tab.bench.entries)

        def apply(found: dict) -> None:
            for purpose, entries in found.items():
                if entries != lists[purpose]:
                    tab.data.set_entries(purpose, entries)
            tab.report_missing()

        if folders := file_dialogs.ask_folder(tab, "Where are the recordings now?"):
            tab.lane.run(
                lambda progress: {key: relinked(own, folders[0], progress) for key, own in lists.items()},
                apply,
                "Searching",
            )
