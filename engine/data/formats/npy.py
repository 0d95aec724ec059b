"""NumPy files: .npy in pages, .npz whole. Pickled objects are never loaded."""

import zipfile
from pathlib import Path
from typing import Any

import numpy as np

from engine.data import limits
from engine.data.channel import Contents
from engine.data.formats.arrays import from_arrays
from engine.data.options import ImportOptions


class _Paged:
    """Maps the file anew for each page: a mapping that stayed would count as memory in use."""

    def __init__(self, path: Path, field: str | None = None) -> None:
        self._path, self._field = path, field
        array = self._map()
        self.shape, self.dtype, self.ndim, self.size = array.shape, array.dtype, array.ndim, array.size

    def _map(self) -> np.ndarray:
        array = np.lib.format.open_memmap(self._path, mode="r")
        return array[self._field] if self._field else array

    def __getitem__(self, index: Any) -> np.ndarray:
        return np.array(self._map()[index])


def read(path: Path, options: ImportOptions) -> Contents:
    if not zipfile.is_zipfile(path):
        fields = _Paged(path).dtype.names or (None,)
        return from_arrays(path, {field or "": _Paged(path, field) for field in fields})
    with np.load(path, allow_pickle=False) as archive:
        limits.LOADED_BYTES.enforce(sum(entry.file_size for entry in archive.zip.infolist()), path)
        arrays = {name: archive[name] for name in archive.files}
    return from_arrays(
        path,
        {
            name: item.item() if item.dtype.kind == "U" and item.size == 1 else item
            for name, item in arrays.items()
        },
    )
