"""Simulated files are listed in a note beside them, so that they say so wherever they are shown.

Each line has a file's name and, after a tab, the SHA-256 that it was written with, which tells whether it has
been edited since. The first release wrote the names alone.
"""

import hashlib
from collections.abc import Mapping
from functools import lru_cache
from pathlib import Path

from engine.core.files import FileState, replacing
from engine.errors import reading_file
from engine.messages import Message

NOTE = "SIMULATED.txt"
# The note is known by this line, so it is the same in every language.
_PREFACE = "NavDiag simulated the files below. They are not measurements."


def simulated_digests(folder: Path) -> dict[str, str]:
    """The digest of each simulated file in the folder, by name; empty where none was noted."""
    note = folder / NOTE
    return _read(FileState.of(note)) if note.is_file() else {}


@lru_cache(maxsize=8)  # it is asked once for each of a folder's files
def _read(note: FileState) -> dict[str, str]:
    lines = note.path.read_text("utf-8", "replace").splitlines()[1:]
    return {name: digest for name, _, digest in (line.partition("\t") for line in lines)}


def is_simulated(path: Path) -> bool:
    return path.name in simulated_digests(path.parent)


def is_foreign_note(path: Path) -> bool:
    """Whether a file of somebody else's stands where the note would go."""
    with reading_file(path, Message("a file")):
        return path.is_file() and not path.read_bytes().startswith(_PREFACE.encode())


def full_digest(path: Path) -> str:
    """The SHA-256 of the whole file, in hexadecimal."""
    with reading_file(path, Message("a file")), path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()


def mark_simulated(folder: Path, digests: Mapping[str, str]) -> None:
    """Add files to the folder's note. `digests` has the `full_digest` of each, by its name."""
    listed = {**simulated_digests(folder), **digests}
    lines = [_PREFACE, *(f"{name}\t{digest}".rstrip() for name, digest in listed.items())]
    with replacing(folder / NOTE) as temporary:
        temporary.write_text("\n".join(lines) + "\n", "utf-8")
