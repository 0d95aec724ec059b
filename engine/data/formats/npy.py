"""NumPy files: .npy in pages, .npz whole. Pickled objects are never loaded."""

import zipfile
from pathlib import Path

import numpy as np

from engine.data import limits
from engine.data.formats.arrays import PagedArray, from_arrays
from engine.data.formats.reader import Contents
from engine.data.options import ImportOptions


def read(path: Path, options: ImportOptions) -> Contents:
    return from_arrays(path, _archive_entries(path) if zipfile.is_zipfile(path) else _array_entries(path))


def _array_entries(path: Path) -> dict[str, object]:
    """The file's one array, which has no name; or, if it is structured, each of its fields."""
    fields = _mapped(path, "").dtype.names or ("",)
    return {field: _paged(path, field) for field in fields}


def _paged(path: Path, field: str) -> PagedArray | np.ndarray:
    """Maps the file anew for each page: a mapping that stayed would count as memory in use."""
    array = _mapped(path, field)
    if array.size == 1:
        return np.array(array)
    return PagedArray(array.shape, array.dtype, lambda index: np.array(_mapped(path, field)[index]))


def _mapped(path: Path, field: str) -> np.ndarray:
    array = np.lib.format.open_memmap(path, mode="r")
    return array[field] if field else array


def _archive_entries(path: Path) -> dict[str, object]:
    with np.load(path, allow_pickle=False) as archive:
        limits.LOADED_BYTES.enforce(sum(entry.file_size for entry in archive.zip.infolist()), path)
        arrays = {name: archive[name] for name in archive.files}
    return {
        name: array.item() if array.dtype.kind == "U" and array.size == 1 else array
        for name, array in arrays.items()
    }
