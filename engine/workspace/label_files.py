"""Labels in and out: as a manifest, as an Audacity label track, and as a Raven selection table."""

import os
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

from engine.core.files import replacing
from engine.core.settings import Settings
from engine.data.columns import numbers
from engine.data.examples import Example
from engine.data.manifest import read_manifest
from engine.data.names import match_key
from engine.data.options import ImportOptions
from engine.data.outputs import OutputKind, check_output
from engine.data.provenance import full_digest
from engine.data.table import Log
from engine.data.writing import as_frame, write_csv
from engine.errors import InputError, reading_file
from engine.messages import Message, printable
from engine.workspace.store import default_store

EXPORTED = "exported manifests"  # the section of the workspace that holds the digest of each
RAVEN_TIMES = ("Begin Time (s)", "End Time (s)")
RAVEN_HEADER = ("Selection", "View", "Channel", *RAVEN_TIMES, "Low Freq (Hz)", "High Freq (Hz)", "Annotation")
HEADER_BYTES = 4096  # within which a Raven table names its columns
RAVEN_LABELS = ("annotation", "label", "species", "class", "type")


def write_manifest(examples: Sequence[Example], path: Path) -> None:
    """List the examples at `path`. It replaces only a manifest, and never the one that they may have come from."""
    check_output(path, OutputKind.MANIFEST)
    _refuse_own_manifest(examples, path)

    def relative(example: Example) -> str:
        same_drive = example.path.absolute().anchor == path.absolute().anchor
        name = Path(os.path.relpath(example.path, path.parent) if same_drive else example.path).as_posix()
        if printable(name) != name:
            raise InputError(
                Message("A manifest cannot hold a name that is not UTF-8. Rename the file."), example.path
            )
        return name

    rows = [
        {
            "file": relative(example),
            "label": example.label,
            "channel": example.options.channel,
            "sample_rate_hz": example.options.sample_rate_hz,
            "group": example.group,
            "start_s": example.start_s,
            "end_s": example.end_s,
            "asset": example.asset,
            "recorded_at": example.recorded_at,
            **example.context.model_dump(),
        }
        for example in examples
    ]
    used = [name for name in rows[0] if name == "label" or any(row.get(name) is not None for row in rows)]
    write_csv(as_frame({name: [row.get(name) for row in rows] for name in used}), path)
    store = default_store()
    store.put(EXPORTED, {store.reference(path): full_digest(path)})


def _refuse_own_manifest(examples: Sequence[Example], path: Path) -> None:
    """A manifest of these recordings is the user's input, unless it is an export that nobody has edited."""
    store = default_store()
    is_empty = not (path.exists() and path.stat().st_size)
    if is_empty or store.get(EXPORTED, store.reference(path)) == full_digest(path):
        return
    listed = {example.path.resolve() for example in read_manifest(path, ImportOptions(), Settings())}
    if any(example.path.resolve() in listed for example in examples):
        reason = Message(
            "This manifest lists these recordings, and may hold more than the export would. "
            "Choose another name for the output."
        )
        raise InputError(reason, path)


def write_track(examples: Sequence[Example], path: Path, *, raven: bool) -> None:
    """Write the labelled spans of one recording, for Raven or else for Audacity. It replaces only a label track."""
    check_output(path, OutputKind.LABEL_TRACK)
    lines: list[Sequence[str]] = [RAVEN_HEADER] if raven else []
    spans = [(example.open(), " ".join(example.label.split())) for example in examples if example.label]
    for number, (span, label) in enumerate(spans, 1):
        times = f"{span.start_s:.9g}", f"{span.end_s:.9g}"
        whole_band = "0", f"{span.sample_rate_hz / 2:.9g}"
        lines.append(
            (str(number), "Spectrogram 1", "1", *times, *whole_band, label) if raven else (*times, label)
        )
    with replacing(path) as temporary:
        temporary.write_text("".join("\t".join(line) + "\n" for line in lines), "utf-8")


def read_track(path: Path, recording: Example) -> list[Example]:
    """The spans of `recording` that the Audacity or Raven file at `path` labels. Points in time are passed over."""
    with reading_file(path, Message("a label file")):
        header = path.read_bytes()[:HEADER_BYTES].replace(b"\0", b"")  # the zeros are UTF-16's
    is_raven = RAVEN_TIMES[0].encode() in header
    options = ImportOptions(separator="tab", header_row=None if is_raven else 0)
    body = Log(path, options, key=match_key(RAVEN_TIMES[0])).body
    names = body.frame.columns[1:]  # of the start, the end and the label
    if is_raven:
        names = [*RAVEN_TIMES, next((name for name in names if match_key(name) in RAVEN_LABELS), names[-1])]
    if len(names) < 3 or not set(names) <= set(body.frame.columns):
        reason = Message("This is neither an Audacity label track nor a Raven selection table with labels.")
        raise InputError(reason, path)
    # Audacity gives a label's frequencies in a row of their own, which starts with a backslash.
    body = replace(body, frame=body.frame.filter(body.frame[names[0]] != "\\"))
    starts, ends = (numbers(body.frame[name], body, path) for name in names[:2])
    # Raven lists each span once for every view.
    spans = dict.fromkeys(zip(starts, ends, body.frame[names[2]], strict=True))
    examples = [
        replace(recording, start_s=start, end_s=end, label=label)
        for start, end, label in spans
        if label and 0 <= (start or 0) < (end or 0)
    ]
    if not examples:
        raise InputError(Message("The file labels no stretch of time."), path)
    return examples
