"""HDF5 files, MATLAB 7.3 among them. Datasets are read in pages, and links to other files are not followed."""

from collections.abc import Iterator
from functools import partial
from pathlib import Path

import h5py
import numpy as np

from engine.data.formats.arrays import Index, PagedArray, from_arrays
from engine.data.formats.reader import Contents
from engine.data.options import ImportOptions
from engine.data.outputs import is_model_file
from engine.errors import InputError
from engine.messages import Message

LONGEST_TEXT = 256  # characters; anything longer is no unit and no rate
BEST_COMPRESSION = 10_000  # deflate reaches about 1,000; beyond this the samples were never written


def read(path: Path, options: ImportOptions) -> Contents:
    if is_model_file(path):
        raise InputError(Message("This is a NavDiag model, and a recording is needed here."), path)
    with h5py.File(path, "r", locking=False) as file:
        return from_arrays(path, _entries(file, path))


def _entries(file: h5py.File, path: Path) -> dict[str, object]:
    """Every dataset and every single-valued attribute, by its dotted name."""
    entries = dict(_attributes("", file))

    def visit(location: str, node: h5py.HLObject) -> None:
        name = location.replace("#refs#/", "").replace("/", ".")
        entries.update(_attributes(f"{name}.", node))
        if isinstance(node, h5py.Dataset) and not node.is_virtual and not node.external:
            if node.nbytes > BEST_COMPRESSION * path.stat().st_size:
                reason = Message(
                    "The file is damaged: '{name}' declares {size:,} values, far more than the file holds.",
                    name=name,
                    size=node.size,
                )
                raise InputError(reason, path)
            entries[name] = _value(node, path)

    file.visititems(visit)
    return entries


def _value(dataset: h5py.Dataset, path: Path) -> object:
    """Text and single numbers are read now, and arrays when they are needed."""
    if dataset.attrs.get("MATLAB_class") == b"char":
        return "".join(map(chr, dataset[()].ravel())) if dataset.size <= LONGEST_TEXT else ""
    if h5py.check_string_dtype(dataset.dtype) and dataset.size == 1:
        return np.asarray(dataset[()]).item().decode(errors="replace")
    if dataset.size == 1 and dataset.dtype.kind in "iuf":
        return dataset[()]
    return PagedArray(dataset.shape or (), dataset.dtype, partial(_read_page, path, dataset.name))


def _read_page(path: Path, dataset_name: str, index: Index) -> np.ndarray:
    """Opens the file anew for each page.

    HDF5 would hand a handle that stayed open, with its stale cache, to whoever next opened the file in this process.
    """
    with h5py.File(path, "r", locking=False) as file:
        return file[dataset_name][index]


def _attributes(prefix: str, node: h5py.HLObject) -> Iterator[tuple[str, object]]:
    for key in node.attrs:
        attribute = node.attrs.get_id(key)
        if attribute.shape in ((), (1,)) and (
            attribute.dtype.kind in "iuf" or h5py.check_string_dtype(attribute.dtype)
        ):
            value = np.asarray(node.attrs[key]).item()
            yield prefix + key, value.decode(errors="replace") if isinstance(value, bytes) else value
