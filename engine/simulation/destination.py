"""Putting simulated files in a folder, without replacing anything that a user made or edited."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from tempfile import TemporaryDirectory

from engine.core.files import check_writable, writing
from engine.data.provenance import (
    NOTE,
    full_digest,
    is_foreign_note,
    is_simulated,
    mark_simulated,
    simulated_digests,
)
from engine.errors import InputError
from engine.messages import Message, sentences

TABLES = ("train.csv", "test.csv")


class FolderTaken(InputError):
    """The folder holds work of the user's under a name that the simulator needs."""

    def __init__(self, path: Path, reason: Message) -> None:
        super().__init__(sentences(reason, Message("Choose another folder.")), path)


@contextmanager
def simulating_into(folder: Path, names: Sequence[str]) -> Iterator[Path]:
    """A scratch folder in which to write the files `names`. They move to `folder` once all are whole."""
    check_writable(folder / names[0])
    for note in {(folder / name).with_name(NOTE) for name in names}:
        if is_foreign_note(note):
            raise FolderTaken(note, Message("This file exists and was not written by NavDiag."))
    for name in names:
        _refuse_users_file(folder / name)
    with writing(folder):
        folder.mkdir(parents=True, exist_ok=True)
        with TemporaryDirectory(prefix=".", dir=folder) as scratch:
            yield Path(scratch)
            _move_in(Path(scratch), folder, names)


def _refuse_users_file(path: Path) -> None:
    if not path.exists():
        return
    if not is_simulated(path):
        raise FolderTaken(path, Message("This file exists and was not simulated."))
    noted_digest = simulated_digests(path.parent)[path.name]
    if noted_digest and noted_digest != full_digest(path):
        raise FolderTaken(path, Message("This file has been edited since it was simulated."))


def _move_in(scratch: Path, folder: Path, names: Sequence[str]) -> None:
    """Note the new files as simulated, and put those that differ in place of the earlier ones."""
    digests = {folder / name: full_digest(scratch / name) for name in names}
    earlier_digests = {path: full_digest(path) for path in digests if path.exists()}
    changed = [path for path, digest in digests.items() if earlier_digests.get(path) != digest]
    for path in changed:
        # Where no digest was noted, a file that differs from its replacement may hold edits.
        if path in earlier_digests and earlier_digests[path] != simulated_digests(path.parent).get(path.name):
            raise FolderTaken(path, Message("This file may have been edited since it was simulated."))
    for parent in {path.parent for path in digests}:
        mark_simulated(
            parent, {path.name: digest for path, digest in digests.items() if path.parent == parent}
        )
    for path in changed:  # the others keep their dates, and so their stored results
        (scratch / path.relative_to(folder)).replace(path)
