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
from engine.data.options import ImportOptions, match_key
from engine.data.outputs import OutputKind, check_output
from engine.data.provenance import full_digest
from engine.data.table import read_named
from engine.data.writing import as_frame, write_csv
from engine.errors import InputError, reading_file
from engine.workspace.store import default_store

EXPORTED = "exported manifests"  # the shelf that holds the digest of each
RAVEN_TIMES = ("Begin Time (s)", "End Time (s)")
RAVEN_LABELS = ("annotation", "label", "species", "class", "type")


def write_manifest(examples: Sequence[Example], path: Path) -> None:
    """It replaces only a manifest, and never the one that the examples may have come from."""
    check_output(path, OutputKind.MANIFEST)
    _refuse_own_manifest(examples, path)

    def relative(example: Example) -> str:
        same_drive = example.path.absolute().anchor == path.absolute().anchor
        return Path(os.path.relpath(example.path, path.parent) if same_drive else example.path).as_posix()

    rows = [
        {"file": relative(example), "label": example.label}
        | {name: getattr(example.options, name) for name in ("channel", "sample_rate_hz")}
        | {name: getattr(example, name) for name in ("group", "start_s", "end_s", "asset", "recorded_at")}
        | example.context.model_dump()
        for example in examples
    ]
    used = [name for name in rows[0] if name == "label" or any(row.get(name) is not None for row in rows)]
    write_csv(as_frame({name: [row.get(name) for row in rows] for name in used}), path)
    store = default_store()
    store.put(EXPORTED, {store.reference(path): full_digest(path)})


def _refuse_own_manifest(examples: Sequence[Example], path: Path) -> None:
    """A manifest of these recordings is the user's input, unless it is an export that nobody has edited."""
    store = default_store()
    if not (path.exists() and path.stat().st_size) or store.get(
        EXPORTED, store.reference(path)
    ) == full_digest(path):
        return
    listed = {example.path.resolve() for example in read_manifest(path, ImportOptions(), Settings())}
    if any(example.path.resolve() in listed for example in examples):
        raise InputError(
            f"{path}: this manifest lists these recordings, and may hold more than the export would. "
            "Choose another name for the output."
        )


def write_track(examples: Sequence[Example], path: Path, *, raven: bool) -> None:
    """The labelled parts of one recording. They replace only a label track."""
    check_output(path, OutputKind.LABEL_TRACK)
    parts = [(example.open(), " ".join(example.label.split())) for example in examples if example.label]
    lines = [[f"{signal.start_s:.9g}", f"{signal.end_s:.9g}", label] for signal, label in parts]
    if raven:
        header = [
            "Selection",
            "View",
            "Channel",
            *RAVEN_TIMES,
            "Low Freq (Hz)",
            "High Freq (Hz)",
            "Annotation",
        ]
        lines = [header] + [
            [str(number), "Spectrogram 1", "1", start, end, "0", f"{signal.sample_rate_hz / 2:.9g}", label]
            for number, ((start, end, label), (signal, _)) in enumerate(zip(lines, parts, strict=True), 1)
        ]
    with replacing(path) as temporary:
        temporary.write_text("".join("\t".join(line) + "\n" for line in lines), "utf-8")


def read_track(path: Path, recording: Example) -> list[Example]:
    """The parts of `recording` that an Audacity or a Raven file labels. Points in time are passed over."""
    with reading_file(path, "a label file"):
        is_raven = RAVEN_TIMES[0].encode() in path.read_bytes()[:4096].replace(b"\0", b"")
    body = read_named(
        path,
        ImportOptions(separator="tab", header_row=None if is_raven else 0),
        key=match_key(RAVEN_TIMES[0]),
    ).body
    names = body.frame.columns[1:]
    if is_raven:
        names = [*RAVEN_TIMES, next((name for name in names if match_key(name) in RAVEN_LABELS), names[-1])]
    if len(names) < 3 or not set(names) <= set(body.frame.columns):
        raise InputError(
            f"{path}: this is neither an Audacity label track nor a Raven selection table with labels."
        )
    # Audacity's rows of frequencies.
    body = replace(body, frame=body.frame.filter(body.frame[names[0]] != "\\"))
    starts, ends = (numbers(body.frame[name], body, path) for name in names[:2])
    # Raven lists each once for every view.
    spans = dict.fromkeys(zip(starts, ends, body.frame[names[2]], strict=True))
    found = [
        replace(recording, start_s=start, end_s=end, label=label)
        for start, end, label in spans
        if label and 0 <= (start or 0) < (end or 0)
    ]
    if not found:
        raise InputError(f"{path}: the file labels no stretch of time.")
    return found
