"""The entries of a recording panel's Edit menu that move labels in and out of files."""

from collections.abc import Callable
from functools import partial
from pathlib import Path

from engine.controllers.recordings import RecordingController
from engine.messages import Message
from engine.workspace import label_files
from navdiag_gui.tabs.task.recordings.panel import RecordingPanel
from navdiag_gui.tabs.task.role_questions import RoleQuestions
from navdiag_gui.tabs.task.signals import TaskSignals
from navdiag_gui.widgets import file_dialogs


def add_label_menu(
    controller: RecordingController, signals: TaskSignals, panel: RecordingPanel, roles: RoleQuestions
) -> None:
    def save(name: str, kind: str, writer: Callable[[Path], None]) -> None:
        signals.save_as(
            panel, Message("Export labels"), name, [kind], lambda path: controller.write(path, writer)
        )

    def export_manifest() -> None:
        if examples := controller.sources(panel.purpose):
            save("labels", file_dialogs.CSV, partial(label_files.write_manifest, examples))

    def export_track(kind: str, *, raven: bool) -> None:
        if entry := panel.current:
            spans = [example for example in controller.sources("train") if example.path == entry.example.path]
            save(entry.example.path.stem, kind, partial(label_files.write_track, spans, raven=raven))

    def export_for_audacity() -> None:
        export_track(Message("Audacity label track (*.txt)"), raven=False)

    def export_for_raven() -> None:
        export_track(file_dialogs.RAVEN, raven=True)

    def import_track() -> None:
        entry = panel.current
        if entry and (paths := file_dialogs.ask_files(panel, Message("Import labels"), several=False)):
            signals.run(lambda: controller.import_labels(paths[0], entry.example))

    panel.add_edit_action(Message("What the labels mean…"), lambda: roles.edit(panel))
    panel.add_edit_action(Message("Export labels as a manifest…"), export_manifest)
    panel.add_edit_action(Message("Export this recording's labels for Audacity…"), export_for_audacity)
    panel.add_edit_action(Message("Export this recording's labels for Raven…"), export_for_raven)
    panel.add_edit_action(Message("Import Audacity or Raven labels for this recording…"), import_track)
    panel.add_edit_action(Message("Find missing files…"), panel.ask_where_files_are)
