"""Safe access to the disk: checked inputs, all-or-nothing outputs and the user's own folder."""

import hashlib
import json
import os
import secrets
import shutil
import tempfile
from collections.abc import Iterable, Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from pathlib import Path

from engine.errors import InputError, reading_file
from engine.messages import Message

DIGEST_BYTES = 1 << 18  # read at each of three places. Stored digests depend on it.
DIGEST_LENGTH = 16  # hexadecimal digits. Stored digests depend on it.
TAIL_BYTES = 4096  # enough to tell a file that has grown from one that was written anew
LOCK_WAIT_S = 30  # longer than any save takes
SIGMF_METADATA = ".sigmf-meta"
SIGMF_SAMPLES = ".sigmf-data"
_A_FILE = Message("a file")


def input_size(path: Path) -> int:
    """The size of a file in bytes. Raises `InputError` unless it exists and holds something."""
    with reading_file(path, _A_FILE):
        size = path.stat().st_size
    if not path.is_file():
        raise InputError(Message("This is a folder or a device, and a file is needed here."), path)
    if size == 0:
        raise InputError(Message("The file is empty."), path)
    return size


def files_of(path: Path) -> tuple[Path, ...]:
    """The files that one input is made of: `path`, and then those of its companions that exist.

    A SigMF recording is its metadata and its samples, and a TDMS file may have an index. An HDF5 file
    stands alone, because its links to other files are never followed.
    """
    suffix = path.suffix.lower()
    if suffix in (SIGMF_METADATA, SIGMF_SAMPLES):
        metadata = path.with_suffix(SIGMF_METADATA)
        companions = [metadata, _sigmf_samples(metadata)]
    elif suffix == ".tdms":
        companions = [path.with_name(f"{path.name}_index")]
    else:
        companions = []
    return (path, *(file for file in companions if file != path and file.is_file()))


def _sigmf_samples(metadata: Path) -> Path:
    """The file of samples that the metadata names, or else the one of the same name.

    Damaged metadata is passed over here, because the reader reports it.
    """
    with suppress(OSError, ValueError, LookupError, TypeError, RecursionError):
        text = metadata.read_bytes()
        if b"core:dataset" in text:  # spares parsing thousands of annotations
            return metadata.parent / json.loads(text)["global"]["core:dataset"]
    return metadata.with_suffix(SIGMF_SAMPLES)


@dataclass(frozen=True)
class FileState:
    """One file as it was at one moment."""

    path: Path
    size: int
    modified_ns: int
    status_changed_ns: int  # a copy can be given the old size and modification time, but not this
    tail: bytes  # the last bytes that it held

    @classmethod
    def of(cls, path: Path) -> "FileState":
        with reading_file(path, _A_FILE):
            status = path.stat()
            tail = _bytes_before(path, status.st_size)
        return cls(path, status.st_size, status.st_mtime_ns, status.st_ctime_ns, tail)

    def is_intact(self) -> bool:
        """Whether what the file held is still there. One that is being recorded may have grown."""
        now = self.path.stat()
        looks_unchanged = (now.st_size, now.st_mtime_ns) == (self.size, self.modified_ns)
        if looks_unchanged and now.st_ctime_ns == self.status_changed_ns:
            return True
        has_grown = now.st_size > self.size
        return (looks_unchanged or has_grown) and _bytes_before(self.path, self.size) == self.tail


@dataclass(frozen=True)
class Revision:
    """An input, with all the files that it is made of, as it was at one moment."""

    path: Path
    files: tuple[FileState, ...]

    @classmethod
    def of(cls, path: Path) -> "Revision":
        input_size(path)
        return cls(path, tuple(map(FileState.of, files_of(path))))

    def is_current(self) -> bool:
        """Whether what the input held is still there."""
        with suppress(OSError):
            return all(file.is_intact() for file in self.files)
        return False

    def check(self) -> None:
        """Raises unless what the input held is still there."""
        for file in self.files:
            if not file.is_intact():
                reason = Message("The file changed while it was being read. Try again when it is finished.")
                raise InputError(reason, file.path)


def _bytes_before(path: Path, end: int) -> bytes:
    """Up to `TAIL_BYTES` of the file, ending at the offset `end`."""
    with path.open("rb") as file:
        start = file.seek(max(end // 2, end - TAIL_BYTES))  # clear of the header, which a recorder rewrites
        return file.read(end - start)


def tail_digest(path: Path, end: int) -> str:
    """Of the last bytes before the offset `end`. It stays the same when the file grows beyond that."""
    with reading_file(path, _A_FILE):
        return hashlib.sha256(_bytes_before(path, end)).hexdigest()[:DIGEST_LENGTH]


def quick_digest(path: Path) -> str:
    """Identifies an input by the size, start, middle and end of its files, so that gigabytes cost no time.

    Models store these digests, so that of a single file must never change.
    """
    input_size(path)
    digest = hashlib.sha256()
    for member in sorted(files_of(path), key=lambda file: file.suffix):
        with reading_file(member, _A_FILE), member.open("rb") as file:
            size = member.stat().st_size
            digest.update(str(size).encode())
            for offset in (0, size // 2, max(0, size - DIGEST_BYTES)):
                file.seek(offset)
                digest.update(file.read(DIGEST_BYTES))
    return digest.hexdigest()[:DIGEST_LENGTH]


def refuse_overwriting(output: Path, inputs: Iterable[Path]) -> None:
    """Raises if `output` is, under any name, one of the files that the inputs are made of."""
    files = (file for path in inputs for file in files_of(path))
    if output.exists() and any(file.exists() and output.samefile(file) for file in files):
        reason = Message("This is one of the input files. Choose another name for the output.")
        raise InputError(reason, output)


@contextmanager
def writing(path: Path) -> Iterator[None]:
    """Turn a failure of the disk into an error that names the output."""
    try:
        yield
    except OSError as error:
        cause = os.strerror(error.errno) if error.errno else str(error)
        reason = Message("The file could not be written ({cause}). Any earlier file is intact.", cause=cause)
        raise InputError(reason, path) from error


def check_writable(path: Path) -> None:
    """Raises now, and not after the work, if no file can be written at `path`. Nothing is left behind."""
    with writing(path):
        _refuse_folder(path)
        folder = next(parent for parent in path.resolve().parents if parent.exists())
        with tempfile.TemporaryFile(dir=folder, prefix=".", buffering=0) as probe:
            probe.write(b"0")  # a full disk still takes an empty file


def _refuse_folder(path: Path) -> None:
    if path.exists() and not path.is_file():
        raise InputError(Message("This is a folder or a device. Give the name of a file to write."), path)


@contextmanager
def replacing(path: Path) -> Iterator[Path]:
    """A temporary path that takes the place of `path` once the block has finished without error."""
    with writing(path):
        _refuse_folder(path)
        target = path.resolve()
        temporary = target.with_name(f".{secrets.token_hex(4)}.part{target.suffix}")
        try:
            target.parent.mkdir(parents=True, exist_ok=True)
            yield temporary
            with temporary.open("rb+") as file:
                os.fsync(file.fileno())
            if target.exists():  # a private file stays private
                shutil.copymode(target, temporary)
            temporary.replace(target)
        finally:
            with suppress(OSError):
                temporary.unlink()


@contextmanager
def locked(path: Path) -> Iterator[None]:
    """Hold a lock against other threads and processes that change `path`. One thread may take it again."""
    from filelock import FileLock, Timeout

    target = path.resolve()
    lock = FileLock(target.with_name(f".{target.name}.lock"), is_singleton=True)
    with writing(path):
        try:
            lock.acquire(timeout=LOCK_WAIT_S)
        except Timeout:
            reason = Message("Another NavDiag is changing this. Try again when it has finished.")
            raise InputError(reason, path) from None
    try:
        yield
    finally:
        lock.release()


def home_folder() -> Path:
    """Where profiles, import choices and examples are kept. `NAVDIAG_HOME` moves it."""
    from platformdirs import user_data_path

    return Path(os.environ.get("NAVDIAG_HOME") or user_data_path("NavDiag", appauthor=False))
