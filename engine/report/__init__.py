"""Reports, as PDF and as one self-contained HTML file, drawn from the same figures as the window's."""

from collections.abc import Iterable
from pathlib import Path

from engine.errors import InputError
from engine.messages import Message


def check_name(path: Path | None) -> Path | None:
    """Returns `path`, unless its suffix is not that of a report."""
    if path and path.suffix.lower() not in (".pdf", ".html", ".htm"):
        raise InputError(Message("A report's name must end in .pdf or .html."), path)
    return path


def check_destination(path: Path, inputs: Iterable[Path] = ()) -> None:
    """Raises unless a report can be written at `path` with nothing lost. It must be none of the `inputs`."""
    from engine.data.outputs import OutputKind, check_output

    check_name(path)
    check_output(path, OutputKind.REPORT, inputs)
