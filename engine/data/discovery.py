"""DATA as users give it: a recording, a folder with one subfolder per label, or a manifest."""

import os
import re
from collections.abc import Iterable
from dataclasses import replace
from pathlib import Path

from engine.core.settings import Settings
from engine.data.examples import Example
from engine.data.formats.registry import FORMATS, TEXT, format_of, suffix_of
from engine.data.names import match_key
from engine.data.options import ImportOptions
from engine.data.outputs import OutputKind, is_model_file, kind_of
from engine.data.provenance import is_simulated
from engine.errors import InputError
from engine.messages import Message, printable

# A SigMF recording is listed once, by its metadata.
_SUFFIXES = {suffix for entry in FORMATS for suffix in entry.suffixes} - {".sigmf-data"}
_DOCUMENT = re.compile(r"(?i)read_?me|licen[cs]e|notes?$|simulated$")


def find_examples(sources: Iterable[str | Path], options: ImportOptions, context: Settings) -> list[Example]:
    """The examples in all sources, in order. `options` and `context` fill what a manifest leaves blank."""
    examples: list[Example] = []
    for source in sources:
        path = Path(source)
        if path.is_dir():
            examples += _from_folder(str(source), options, context)
        elif path.is_file() and path.stat().st_size and is_manifest(path, options):
            from engine.data.manifest import read_manifest

            _refuse_assessments(path)
            examples += read_manifest(path, options, context)
        else:
            examples.append(Example(path, str(source), options, context))
    return with_one_spelling([replace(example, simulated=is_simulated(example.path)) for example in examples])


def _refuse_assessments(path: Path) -> None:
    """They have a `file` column too, but their speeds were measured, and must not pass for stated ones."""
    if kind_of(path) is OutputKind.ASSESSMENTS:
        reason = Message("This is a table of NavDiag's assessments, and neither a recording nor a manifest.")
        raise InputError(reason, path)


def is_manifest(path: Path, options: ImportOptions) -> bool:
    """Whether the file is a table with a `file` column. `options` say how to read it."""
    if format_of(path) is not TEXT:
        return False
    from engine.data.manifest import has_file_column

    return has_file_column(path, options)


def with_one_spelling(examples: list[Example]) -> list[Example]:
    """Labels, and groups, that differ only in letter case or outer spaces take the first spelling."""
    labels: dict[str, str] = {}
    groups: dict[str, str] = {}

    def first_spelling(text: str | None, seen: dict[str, str]) -> str | None:
        return seen.setdefault(match_key(text), text.strip()) if text and text.strip() else None

    return [
        replace(
            example, label=first_spelling(example.label, labels), group=first_spelling(example.group, groups)
        )
        for example in examples
    ]


def _from_folder(folder: str, options: ImportOptions, context: Settings) -> list[Example]:
    examples = []
    for path in sorted(Path(folder).rglob("*")):
        inside = path.relative_to(folder)
        if not (is_named_as_recording(inside) and path.is_file()):
            continue
        if path.stat().st_size and is_bookkeeping(path, options):
            continue
        label = printable(inside.parts[0]) if len(inside.parts) > 1 else None
        as_given = os.path.join(folder, inside)  # noqa: PTH118 - a Path would drop the "./" that the user typed
        examples.append(Example(path, as_given, options, context, label))
    if not examples:
        raise InputError(Message("There are no recordings in this folder."), folder)
    return examples


def is_hidden(name: str) -> bool:
    """Whether a file or folder of this name is a system's or an editor's own."""
    return name.startswith((".", "~$", "__MACOSX"))


def is_named_as_recording(inside: Path, other_suffixes: Iterable[str] = ()) -> bool:
    """By its path inside a folder. Loggers often give their files no suffix, or a time stamp with dots in it."""
    suffix = suffix_of(inside)
    known = suffix in _SUFFIXES or suffix in other_suffixes or not suffix or suffix[1:].isdigit()
    stem = inside.name[: len(inside.name) - len(suffix)]
    return known and not any(map(is_hidden, inside.parts)) and not _DOCUMENT.match(stem)


def is_bookkeeping(path: Path, options: ImportOptions) -> bool:
    """Whether the file is a manifest, or a model, result or export that was saved among the recordings."""
    try:
        if format_of(path) is not TEXT:
            return is_model_file(path)
        return is_manifest(path, options) or kind_of(path) is not None
    except InputError:
        return False  # reported when it is opened as a recording
