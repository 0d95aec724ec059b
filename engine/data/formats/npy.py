"""NumPy files: .npy in pages, .npz whole. Pickled objects are never loaded."""

import math
import zipfile
from pathlib import Path

import numpy as np

from engine.data import limits
from engine.data.formats.arrays import from_arrays
from engine.data.formats.reader import Contents
from engine.data.formats.stored_array import PagedArray, field_in, fields_of
from engine.data.options import ImportOptions
from engine.errors import InputError
from engine.messages import Message

ARCHIVE_SIGNATURE = b"PK\x03\x04"


def read(path: Path, options: ImportOptions) -> Contents:
    if zipfile.is_zipfile(path):
        return from_arrays(path, _archive_entries(path))
    if _is_cut_off(path):
        raise InputError(
            Message("The file is cut off: it ends before its last array does. Copy or save it again."), path
        )
    return from_arrays(path, _array_entries(path))


def _is_cut_off(path: Path) -> bool:
    """Of a file that is no whole archive."""
    with path.open("rb") as file:
        if file.read(len(ARCHIVE_SIGNATURE)) == ARCHIVE_SIGNATURE:
            return True
        file.seek(0)
        is_first_version = np.lib.format.read_magic(file) == (1, 0)
        read_header = (
            np.lib.format.read_array_header_1_0 if is_first_version else np.lib.format.read_array_header_2_0
        )
        shape, _, dtype = read_header(file)
        return not dtype.hasobject and file.tell() + math.prod(shape) * dtype.itemsize > path.stat().st_size


def _array_entries(path: Path) -> dict[str, object]:
    """The file's one array, which has no name; or, if it is structured, each of its fields."""
    return {".".join(fields): _paged(path, fields) for fields, _ in fields_of(_mapped(path, ()).dtype)}


def _paged(path: Path, fields: tuple[str, ...]) -> PagedArray | np.ndarray:
    """Maps the file anew for each page: a mapping that stayed would count as memory in use."""
    array = _mapped(path, fields)
    if array.size == 1:
        return np.array(array)
    return PagedArray(array.shape, array.dtype, lambda index: np.array(_mapped(path, fields)[index]))


def _mapped(path: Path, fields: tuple[str, ...]) -> np.ndarray:
    return field_in(np.lib.format.open_memmap(path, mode="r"), fields)


def _archive_entries(path: Path) -> dict[str, object]:
    with np.load(path, allow_pickle=False) as archive:
        limits.LOADED_BYTES.enforce(sum(entry.file_size for entry in archive.zip.infolist()), path)
        stored = {name: archive[name] for name in archive.files}
    arrays = {
        ".".join((name, *fields)): field_in(array, fields)
        for name, array in stored.items()
        for fields, _ in fields_of(array.dtype)
    }
    return {
        name: array.item() if array.dtype.kind == "U" and array.size == 1 else array
        for name, array in arrays.items()
    }
