"""HDF5 files, MATLAB 7.3 among them. Datasets are read in pages, and links to other files are not followed."""

from collections.abc import Iterator
from pathlib import Path
from typing import Any

import h5py
import numpy as np

from engine.data.channel import Contents
from engine.data.formats.arrays import from_arrays
from engine.data.options import ImportOptions
from engine.data.outputs import is_model_file
from engine.errors import InputError

LONGEST_TEXT = 256
BEST_COMPRESSION = 10_000  # deflate reaches about 1,000; beyond this the samples were never written


class _Paged:
    """Opens the file anew for each page. HDF5 would hand a handle that stayed open, with its stale cache, to
    whoever next opened the file in this process.
    """

    def __init__(self, path: Path, dataset: h5py.Dataset) -> None:
        self._path, self._name = path, dataset.name
        self.shape, self.dtype = dataset.shape, dataset.dtype
        self.ndim, self.size = dataset.ndim, dataset.size

    def __getitem__(self, index: Any) -> np.ndarray:
        with h5py.File(self._path, "r", locking=False) as file:
            return file[self._name][index]


def read(path: Path, options: ImportOptions) -> Contents:
    if is_model_file(path):
        raise InputError(f"{path}: this is a NavDiag model, and a recording is needed here.")
    with h5py.File(path, "r", locking=False) as file:
        return from_arrays(path, _entries(file, path))


def _entries(file: h5py.File, path: Path) -> dict[str, Any]:
    entries = dict(_attributes("", file))

    def visit(location: str, node: Any) -> None:
        name = location.replace("#refs#/", "").replace("/", ".")
        entries.update(_attributes(f"{name}.", node))
        if isinstance(node, h5py.Dataset) and not node.is_virtual and not node.external:
            if node.nbytes > BEST_COMPRESSION * path.stat().st_size:
                raise ValueError(f"'{name}' declares {node.size:,} values, far more than the file holds")
            entries[name] = _value(node, path)

    file.visititems(visit)
    return entries


def _value(dataset: h5py.Dataset, path: Path) -> Any:
    if dataset.attrs.get("MATLAB_class") == b"char":
        return "".join(map(chr, dataset[()].ravel())) if dataset.size <= LONGEST_TEXT else ""
    if dataset.dtype.kind == "S" and dataset.shape == ():
        return dataset[()].decode(errors="replace")
    return dataset[()] if dataset.size == 1 and dataset.dtype.kind in "iuf" else _Paged(path, dataset)


def _attributes(prefix: str, node: Any) -> Iterator[tuple[str, Any]]:
    for key in node.attrs:
        attribute = node.attrs.get_id(key)
        if attribute.shape in ((), (1,)) and (
            attribute.dtype.kind in "iuf" or h5py.check_string_dtype(attribute.dtype)
        ):
            value = np.asarray(node.attrs[key]).item()
            yield prefix + key, value.decode(errors="replace") if isinstance(value, bytes) else value
