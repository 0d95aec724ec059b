"""Simulated files are listed in a note beside them, so that they say so wherever they are shown."""

from collections.abc import Iterable
from functools import lru_cache
from pathlib import Path

from engine.files import replacing

NOTE = "SIMULATED.txt"
_PREFACE = "NavDiag simulated the files below. They are not measurements."


def _listed(folder: Path) -> dict[str, None]:
    note = folder / NOTE
    return _read(note, note.stat().st_mtime_ns, note.stat().st_size) if note.is_file() else {}


@lru_cache(maxsize=8)  # it is asked once for each of a folder's files
def _read(note: Path, *_revision: int) -> dict[str, None]:
    return dict.fromkeys(note.read_text("utf-8", "replace").splitlines()[1:])


def is_simulated(path: Path) -> bool:
    return path.name in _listed(path.parent)


def mark_simulated(folder: Path, names: Iterable[str]) -> None:
    lines = [_PREFACE, *dict.fromkeys([*_listed(folder), *names])]
    with replacing(folder / NOTE) as temporary:
        temporary.write_text("\n".join(lines) + "\n", "utf-8")
