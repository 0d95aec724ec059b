"""What happened in long recordings: the passages of vessels, as a log of contacts. A log's are in `incidents`."""

from collections.abc import Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Any

from engine.api.assessing import ASSESSING_SHARE, require_model_of
from engine.api.assets import Workspace, store_of
from engine.api.incidents import export_incidents, incidents
from engine.api.reporting import check_export
from engine.api.sources import Data, examples, input_paths
from engine.api.summaries import Summary
from engine.data.outputs import OutputKind
from engine.errors import InputError
from engine.messages import Message
from engine.model.model import Model
from engine.model.task import TaskKind
from engine.pipelines.pipeline import error_of_all
from engine.progress import Progress
from engine.report import check_destination
from engine.tasks.registry import get_task

if TYPE_CHECKING:  # importing them loads the vessel task
    from engine.workspace.contacts.logged import LoggedContact
    from engine.workspace.contacts.recordings import Contacts

RAVEN_SUFFIX = ".txt"
MOST_PRINTED = 40  # contacts


def events(
    task: str,
    data: Data,
    model: Model | None = None,
    *,
    strict: bool = True,
    workspace: Workspace = None,
    progress: Progress | None = None,
    **choices: Any,
) -> Any:  # a type checker cannot tell from the task's name whether it is `Contacts` or an `IncidentLog`
    """Each passage of a vessel in `data`. They are entered in the workspace's log, where strangers get numbers.

    The result's `table()` is a polars frame, as `navdiag events` writes it. Files that follow one another by their
    stated times are one recording. A file that cannot be read does not stop the rest.

    Args:
        task: "vessel"; or "network", for which this is `incidents`.
        data: Recordings; see `engine.api`.
        model: If it is given, contacts are named after its vessels.
        strict: Whether to raise `InputError` if no recording at all could be read.
        workspace: Its folder or its `Store`. The default is the user's own.
        progress: Follows the work, and can cancel it.
        choices: How to read the data; see `engine.api`.
    """
    if get_task(task).kind is TaskKind.LOG:
        return incidents(data, model, progress=progress, **choices)
    _require_events(task)
    require_model_of(task, model)
    from engine.workspace.contacts.recordings import log_recordings

    found = log_recordings(
        store_of(workspace), examples(task, data, **choices), model, progress or Progress()
    )
    if strict and found.failures and not found.recordings:
        raise error_of_all(found.failures)
    return found


def export_events(
    task: str,
    data: Data,
    out: str | Path,
    model: Model | None = None,
    *,
    report_path: str | Path | None = None,
    workspace: Workspace = None,
    progress: Progress | None = None,
    **choices: Any,
) -> Any:
    """`events`, and write the result.

    Args:
        task: "vessel"; or "network", for which this is `export_incidents`.
        data: Recordings; see `engine.api`.
        out: The .csv or .xlsx file to write, or a .txt file for Raven.
        model: If it is given, contacts are named after its vessels.
        report_path: A .pdf or .html file that gets a report too.
        workspace: Its folder or its `Store`. The default is the user's own.
        progress: Follows the work, and can cancel it.
        choices: How to read the data; see `engine.api`.
    """
    if get_task(task).kind is TaskKind.LOG:
        return export_incidents(data, out, model, report_path=report_path, progress=progress, **choices)
    _require_events(task)
    progress, share = progress or Progress(), ASSESSING_SHARE if report_path else 1
    sources = examples(task, data, **choices)
    kind = OutputKind.LABEL_TRACK if _is_for_raven(out) else OutputKind.EVENTS
    check_export(Path(out), kind, report_path, input_paths(data, sources))
    found = events(task, sources, model, workspace=workspace, progress=progress.portion(0, share))
    write_events(found, out)
    if report_path:
        report_events(found, report_path, progress=progress.portion(share, 1))
    return found


def write_events(found: "Contacts", path: str | Path) -> None:
    """It replaces an earlier file of the same kind, and no other.

    Args:
        found: What `events` or `contacts` returned.
        path: The .csv or .xlsx file to write, or a .txt file for Raven.
    """
    from engine.data.writing import write_table
    from engine.workspace.contacts.export import write_raven

    if not _is_for_raven(path):
        write_table(found.table(), Path(path))
    elif found.recordings:
        write_raven(found.contacts, found.recordings, Path(path))
    else:
        raise InputError(
            Message("A table for Raven is of certain recordings. Write the log as .csv or .xlsx."), path
        )


def report_events(found: "Contacts", path: str | Path, *, progress: Progress | None = None) -> None:
    """Write a report with the log, and the LOFAR of the weightiest contacts.

    Args:
        found: What `events` or `contacts` returned.
        path: The .pdf or .html file to write.
        progress: Follows the work, and can cancel it.
    """
    from engine.report.contacts import ReportedContact, contacts_report
    from engine.report.writers import write_report
    from engine.workspace.contacts.export import contacts_grid, tally_text, time_text

    def reported(logged: "LoggedContact") -> ReportedContact:
        when = time_text(logged, logged.contact.start_s, with_date=True)
        return ReportedContact(logged.name, logged.finding, when, logged.sound_at_hand())

    check_destination(Path(path), [example.path for example in found.recordings])
    report = contacts_report(
        tally_text(found.contacts),
        contacts_grid(found.contacts, Message("The log")),
        [reported(logged) for logged in found.contacts],
        [*found.notes, *(failure.error.message for failure in found.failures)],
        found.model,
        list(found.recordings),
        progress or Progress(),
    )
    write_report(report, Path(path))


def events_summary(contacts: Sequence["LoggedContact"], *, most: int | None = MOST_PRINTED) -> Summary:
    """What the command line prints of contacts.

    Args:
        contacts: Those of `events` or `contacts`.
        most: So many are listed; with None, all.
    """
    from engine.workspace.contacts.export import contacts_grid, tally_text

    listed = [contacts_grid(contacts[:most], "", with_numbers=True)] if contacts else []
    is_cut = most is not None and len(contacts) > most
    return [
        *listed,
        *([Message("Only the first {most} are listed.", most=most)] if is_cut else []),
        tally_text(contacts),
    ]


def _is_for_raven(path: str | Path) -> bool:
    return Path(path).suffix.lower() == RAVEN_SUFFIX


def _require_events(task: str) -> None:
    if not get_task(task).has_contacts:
        raise InputError(
            Message("The {task} task has no log of events. Its findings are in its assessment.", task=task),
            option="navdiag assess",
        )
