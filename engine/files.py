"""Safe access to the disk: checked inputs, all-or-nothing outputs and the user's own folder."""

import hashlib
import os
import secrets
from collections.abc import Iterable, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from engine.errors import InputError, reading

DIGEST_BYTES = 1 << 18


def input_size(path: Path) -> int:
    """The size of a file that exists and holds something."""
    with reading(path, "a file"):
        size = path.stat().st_size
    if not path.is_file():
        raise InputError(f"{path}: this is a folder or a device, and a file is needed here.")
    if size == 0:
        raise InputError(f"{path}: the file is empty.")
    return size


def quick_digest(path: Path) -> str:
    """Identifies a file by its size, start, middle and end, so that gigabytes cost no time."""
    size = input_size(path)
    digest = hashlib.sha256(str(size).encode())
    with reading(path, "a file"), path.open("rb") as file:
        for offset in (0, size // 2, max(0, size - DIGEST_BYTES)):
            file.seek(offset)
            digest.update(file.read(DIGEST_BYTES))
    return digest.hexdigest()[:16]


def refuse_overwriting(output: Path, inputs: Iterable[Path]) -> None:
    if output.exists() and any(path.exists() and output.samefile(path) for path in inputs):
        raise InputError(f"{output}: this is one of the input files. Choose another name for the output.")


@contextmanager
def replacing(path: Path) -> Iterator[Path]:
    """A temporary path that takes the place of `path` once the block has finished without error."""
    if path.exists() and not path.is_file():
        raise InputError(f"{path}: this is a folder or a device. Give the name of a file to write.")
    path = path.resolve()
    temporary = path.with_name(f".{secrets.token_hex(4)}.part{path.suffix}")
    try:
        path.parent.mkdir(parents=True, exist_ok=True)
        yield temporary
        with temporary.open("rb+") as file:
            os.fsync(file.fileno())
        temporary.replace(path)
    except OSError as error:
        cause = os.strerror(error.errno) if error.errno else str(error)
        raise InputError(f"{path}: could not be written ({cause}). Any earlier file is intact.") from error
    finally:
        with suppress(OSError):
            temporary.unlink()


def home_folder() -> Path:
    """Where profiles, import choices and examples are kept. `NAVDIAG_HOME` moves it."""
    from platformdirs import user_data_path

    return Path(os.environ.get("NAVDIAG_HOME") or user_data_path("NavDiag", appauthor=False))
