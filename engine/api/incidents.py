"""What happened in a log that nobody has labelled: its incidents, ranked and grouped."""

from collections.abc import Mapping
from pathlib import Path
from typing import TYPE_CHECKING, Any

from engine.api.assessing import ASSESSING_SHARE, require_model_of
from engine.api.reporting import check_export
from engine.api.sources import Data, examples, input_paths
from engine.api.summaries import Summary
from engine.data.outputs import OutputKind
from engine.errors import InputError
from engine.messages import Message
from engine.model.model import Model
from engine.progress import Progress
from engine.report import check_destination
from engine.tasks.registry import get_task

if TYPE_CHECKING:  # importing it loads polars
    from engine.pipelines.tables.incidents.incident_log import IncidentLog

TASK = "network"
MOST_PRINTED = 20


def incidents(
    data: Data,
    model: Model | None = None,
    *,
    names: Mapping[str, str] | None = None,
    progress: Progress | None = None,
    **choices: Any,
) -> "IncidentLog":
    """The incidents in a log, which needs no labels. `api.events("network", ...)` gives the same.

    The result's `table()` is a polars frame, as `navdiag events` writes it, and `ranked` has the incidents themselves.

    Args:
        data: A file, or files and folders that are one log together.
        model: If it is given, it names the incidents that it knows. Those that it misses are still found.
        names: A name for each of some kinds of incident, as in {"K1": "link_down"}.
        progress: Follows the work, and can cancel it.
        choices: How to read the data; see `engine.api`.
    """
    require_model_of(TASK, model)
    from engine.pipelines.tables.conditions import JudgedTable
    from engine.pipelines.tables.incidents.naming import with_kinds_named
    from engine.pipelines.tables.source import TableSource

    task, progress = get_task(TASK), progress or Progress()
    if not (sources := examples(TASK, data, **choices)):
        raise InputError(Message("There is no log to search."))
    source = TableSource.joined(sources)
    log = JudgedTable.of(task, model, source, [], progress).incidents
    assert log
    return with_kinds_named(log, names) if names else log


def export_incidents(
    data: Data,
    out: str | Path,
    model: Model | None = None,
    *,
    names: Mapping[str, str] | None = None,
    labelled_path: str | Path | None = None,
    report_path: str | Path | None = None,
    progress: Progress | None = None,
    **choices: Any,
) -> "IncidentLog":
    """`incidents`, and write the result.

    Args:
        data: A file, or files and folders that are one log together.
        out: The .csv or .xlsx file to write.
        model: If it is given, it names the incidents that it knows.
        names: A name for each of some kinds of incident, as in {"K1": "link_down"}.
        labelled_path: A new .csv or .xlsx file that gets the whole log, with those names as labels to train on.
        report_path: A .pdf or .html file that gets a report too.
        progress: Follows the work, and can cancel it.
        choices: How to read the data; see `engine.api`.
    """
    from engine.data.writing import write_table
    from engine.pipelines.tables.incidents.naming import labelled_frame

    progress, share = progress or Progress(), ASSESSING_SHARE if report_path else 1
    sources = examples(TASK, data, **choices)
    check_export(Path(out), OutputKind.EVENTS, report_path, input_paths(data, sources))
    if labelled_path and (
        Path(labelled_path).exists() or Path(labelled_path).resolve() == Path(out).resolve()
    ):
        raise InputError(
            Message("The labelled log needs a file of its own, and replaces none."), labelled_path
        )
    log = incidents(sources, model, names=names, progress=progress.portion(0, share))
    write_table(log.table(), Path(out))
    if labelled_path:
        write_table(labelled_frame(log), Path(labelled_path))
    if report_path:
        report_incidents(log, report_path, progress=progress.portion(share, 1))
    return log


def report_incidents(log: "IncidentLog", path: str | Path, *, progress: Progress | None = None) -> None:
    """Write a report with the timeline, the list, and the counters of the weightiest incidents.

    Args:
        log: What `incidents` returned.
        path: The .pdf or .html file to write.
        progress: Follows the work, and can cancel it.
    """
    from engine.report.incidents import incidents_report
    from engine.report.writers import write_report

    check_destination(Path(path), log.source.files)
    write_report(incidents_report(log, progress or Progress()), Path(path))


def incidents_summary(log: "IncidentLog") -> Summary:
    """What the command line prints of incidents.

    Args:
        log: What `incidents` returned.
    """
    from engine.pipelines.tables.incidents.conditions import pause_remarks
    from engine.pipelines.tables.incidents.wording import tally_text
    from engine.tasks.network.figures import incident_grid

    listed = [incident_grid(log, log.ranked[:MOST_PRINTED], "")] if log.incidents else []
    is_cut = len(log.incidents) > MOST_PRINTED
    cut = [Message("Only the first {most} are listed.", most=MOST_PRINTED)] if is_cut else []
    return [*listed, *cut, tally_text(log), *pause_remarks(log, 0, log.data.height)]
