"""What NavDiag writes, and the rule that an output replaces only an earlier one of its own kind.

A kind is told from a file's content, so that the outputs of earlier releases are known too, under any name.
"""

import csv
import re
from collections.abc import Iterable, Sequence
from contextlib import suppress
from enum import Enum
from pathlib import Path

from engine.core.files import check_writable, refuse_overwriting
from engine.data.names import match_key
from engine.data.options import ImportOptions
from engine.errors import InputError, reading_file
from engine.messages import Message, sentences

HEAD_BYTES = 1 << 12  # every kind but a table or a report shows itself in these
LONGEST_ROW_BYTES = 1 << 20  # so that a binary file is not read whole in search of a line's end
HDF5_SIGNATURE = b"\x89HDF"
MODEL_FORMAT = b"navdiag-model"
PDF_CREATOR = "NavDiag"
_SCALED_SPECTRUM_COLUMNS = frozenset({"frequency_cpm", "order", "level", "held_level"})
_VERDICT_COLUMNS = {"prediction", "best_match", "confidence", "novelty"}
_ESTIMATE_COLUMNS = {"row", "prediction", "lower", "upper"}
_ASSESSMENT_COLUMNS = ["file", "channel", "asset", "recorded_at", "state", "findings"]
_CONTACT_COLUMNS = ["file", "channel", "start_s", "end_s", "peak_s", "name", "score"]
_INCIDENT_COLUMNS = ["file", "asset", "start_row", "end_row", "start", "end", "name", "score", "columns"]
_PLAN_COLUMNS = ["row", "reach", "reachable"]
_MANIFEST_COLUMNS = {"file", "label"}
# The first release names no creator, and is known by its titles.
_PDF_MARK = re.compile(
    rb"/Creator \(%b\)|/Title \([\w ]+ (diagnosis|batch|evaluation)\)" % PDF_CREATOR.encode()
)
_RAVEN_HEADER = b"Selection\tView\tChannel\tBegin Time (s)\t"
_AUDACITY_LINE = re.compile(rb"([\d.]+(?:e-\d+)?)\t([\d.]+)\t([^\t]+)")


class OutputKind(Enum):
    """The values name the kinds in messages."""

    MODEL = Message("a NavDiag model")
    PREDICTIONS = Message("a table of NavDiag's predictions")
    # The user's work. Nothing is written as this kind, so nothing replaces it.
    LABELLED_PREDICTIONS = Message("a table of predictions to which labels were added")
    ASSESSMENTS = Message("a table of NavDiag's assessments")
    EVENTS = Message("a table of NavDiag's events")
    PLANS = Message("a table of NavDiag's plans")
    SPECTRUM = Message("a spectrum from NavDiag")
    ASSOCIATIONS = Message("a matrix of associations from NavDiag")
    CHART = Message("the numbers of a NavDiag plot")
    IMAGE = Message("a PNG image")
    REPORT = Message("a NavDiag report")
    MANIFEST = Message("a manifest")
    LABEL_TRACK = Message("a label track")


def check_output(path: Path, kind: OutputKind, inputs: Iterable[Path] = ()) -> None:
    """Raises unless an output of this kind can be written at `path` with nothing lost.

    Call it before the work. `inputs` are the files that the work reads, which are never replaced.
    """
    check_writable(path)
    refuse_overwriting(path, inputs)
    if not _holds_something(path) or (existing := kind_of(path)) is kind:
        return
    if existing is None:
        reason = Message("This file exists and is not {wanted}, so it is left as it is.", wanted=kind.value)
    else:
        reason = Message(
            "This file exists and is {existing}, not {wanted}, so it is left as it is.",
            existing=existing.value,
            wanted=kind.value,
        )
    raise _refusal(reason, path)


def check_table_output(path: Path, columns: Sequence[str], kind: OutputKind | None) -> None:
    """As `check_output`. A table of no known kind replaces only one with the same columns."""
    if kind is OutputKind.LABELLED_PREDICTIONS:  # new predictions for a log whose group column is `label`
        kind = OutputKind.PREDICTIONS
    if kind:
        return check_output(path, kind)
    check_writable(path)
    if _holds_something(path) and _first_rows(path)[:1] != [list(columns)]:
        raise _refusal(
            Message("This file exists and is not an earlier export of this table, so it is left as it is."),
            path,
        )
    return None


def _holds_something(path: Path) -> bool:
    return path.is_file() and path.stat().st_size > 0


def _refusal(reason: Message, path: Path) -> InputError:
    return InputError(sentences(reason, Message("Choose another name for the output.")), path)


def is_model_file(path: Path) -> bool:
    """Whether the file says that it is a model, be it damaged or whole."""
    head = _head(path)
    return head.startswith(HDF5_SIGNATURE) and MODEL_FORMAT in head


def kind_of(path: Path) -> OutputKind | None:
    """None for anything that NavDiag does not write, such as a recording or a log."""
    head = _head(path)
    if head.startswith(HDF5_SIGNATURE):
        return OutputKind.MODEL if is_model_file(path) else None
    if head.startswith(b"\x89PNG"):
        return OutputKind.IMAGE
    if head.startswith((b"%PDF", b"<!DOCTYPE html>")):
        return OutputKind.REPORT if _is_report(path) else None
    if head.startswith(_RAVEN_HEADER) or _is_audacity_track(head):
        return OutputKind.LABEL_TRACK
    return kind_of_table(_first_rows(path))


def kind_of_table(rows: Sequence[Sequence[object]]) -> OutputKind | None:
    """From a table's header and, if it has one, its first row."""
    names = [str(name) for name in rows[0]] if rows else []
    has_labels = "label" in map(match_key, names)
    if names[: len(_ASSESSMENT_COLUMNS)] == _ASSESSMENT_COLUMNS:
        return OutputKind.MANIFEST if has_labels else OutputKind.ASSESSMENTS
    if names[: len(_CONTACT_COLUMNS)] == _CONTACT_COLUMNS:
        return OutputKind.MANIFEST if has_labels else OutputKind.EVENTS
    if names[: len(_INCIDENT_COLUMNS)] == _INCIDENT_COLUMNS:
        return OutputKind.MANIFEST if has_labels else OutputKind.EVENTS
    if names[: len(_PLAN_COLUMNS)] == _PLAN_COLUMNS:
        return OutputKind.PLANS
    if _VERDICT_COLUMNS.issubset(names) or _ESTIMATE_COLUMNS.issubset(names):
        return OutputKind.LABELLED_PREDICTIONS if has_labels else OutputKind.PREDICTIONS
    if _MANIFEST_COLUMNS.issubset(names):
        return OutputKind.MANIFEST
    if names[:2] == ["frequency_hz", "psd"] and _SCALED_SPECTRUM_COLUMNS.issuperset(names[2:]):
        return OutputKind.SPECTRUM
    if len(names) == 3 and names[0] == "Series":
        return OutputKind.CHART
    # A matrix has the same names down its side as along its top.
    if len(rows) > 1 and len(names) > 1 and names[0].startswith("name") and list(rows[1][:1]) == [names[1]]:
        return OutputKind.ASSOCIATIONS
    return None


def _head(path: Path) -> bytes:
    with reading_file(path, Message("a file")), path.open("rb") as file:
        return file.read(HEAD_BYTES)


def _is_report(path: Path) -> bool:
    with reading_file(path, Message("a file")):
        content = path.read_bytes()
    if content.startswith(b"%PDF"):
        return b"ReportLab" in content and _PDF_MARK.search(content) is not None
    return b"<footer>NavDiag " in content


def _is_audacity_track(head: bytes) -> bool:
    """Whether each line is a start, a later end and a word. A third number would make it a recording."""
    from engine.data.cells import is_blank, is_value

    def is_label(line: bytes) -> bool:
        if not (cells := _AUDACITY_LINE.fullmatch(line)):
            return False
        text = cells[3].decode(errors="replace")
        with suppress(ValueError):
            return float(cells[1]) < float(cells[2]) and not (is_value(text) or is_blank(text))
        return False

    lines = head.splitlines()
    whole_lines = lines if len(head) < HEAD_BYTES else lines[:-1]
    return bool(whole_lines) and all(map(is_label, whole_lines))


def _first_rows(path: Path) -> list[list[str]]:
    """The first two rows, if the file is a table as NavDiag writes them: a workbook, or CSV in UTF-8."""
    with suppress(InputError, UnicodeError, csv.Error):
        if path.suffix.lower() == ".xlsx":
            from engine.data.sheet import read_sheet

            return read_sheet(path, ImportOptions()).head[:2]
        with reading_file(path, Message("a file")), path.open("rb") as file:
            lines = [file.readline(LONGEST_ROW_BYTES) for _ in range(2)]
        return list(csv.reader(line.decode("utf-8-sig") for line in lines if line))
    return []
