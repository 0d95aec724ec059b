"""A check of a MATLAB 5 file's structure. SciPy's reader trusts it, and crashes the process if it is garbled."""

import math
import struct
import zlib
from collections.abc import Iterator
from pathlib import Path

from engine.data import limits

HEADER_BYTES = 128
MATRIX, COMPRESSED = 14, 15
PLAIN_TYPES = {1, 2, 3, 4, 5, 6, 7, 9, 12, 13, 16, 17, 18}
CELL, STRUCT, OBJECT, CHAR, SPARSE, LAST_NUMERIC, OPAQUE = 1, 2, 3, 4, 5, 15, 17
COMPLEX_FLAG = 0x800
DEEPEST = 64


def check_layout(content: bytes, path: Path) -> None:
    """Raises ValueError unless every element fits in its parent and is of the kind that its place calls for."""
    if 0 in content[:4]:
        return  # version 4, which SciPy reads in pure Python
    order, inflated = "<" if content[126:128] == b"IM" else ">", 0
    for kind, body in _elements(memoryview(content)[HEADER_BYTES:], order):
        if kind == COMPRESSED:
            size = struct.unpack(f"{order}II", zlib.decompressobj().decompress(body[:4096], 8))[1]
            limits.LOADED_BYTES.enforce(inflated := inflated + size, path)
            kind, body = next(_elements(memoryview(zlib.decompressobj().decompress(body, size + 8)), order))
        _check_matrix(kind, body, order, 0)


def _elements(view: memoryview, order: str) -> Iterator[tuple[int, memoryview]]:
    position = 0
    while position < len(view):
        kind, size = struct.unpack_from(f"{order}II", view, position)
        if kind >> 16:  # up to four bytes share the tag
            kind, size, start, stop = kind & 0xFFFF, kind >> 16, position + 4, position + 8
        else:
            start, stop = position + 8, position + 8 + size + (-size % 8 if kind != COMPRESSED else 0)
        if start + size > min(stop, len(view)):
            raise ValueError("a variable runs past the end")
        yield kind, view[start : start + size]
        position = stop


def _check_matrix(kind: int, body: memoryview, order: str, depth: int) -> None:
    if kind != MATRIX or depth > DEEPEST:
        raise ValueError("a variable is garbled")
    if not len(body):
        return
    parts = list(_elements(body, order))
    flags = struct.unpack(f"{order}II", parts[0][1])[0]
    category, is_complex = flags & 0xFF, bool(flags & COMPLEX_FLAG)
    count = (
        1 if category == OPAQUE else math.prod(struct.unpack(f"{order}{len(parts[1][1]) // 4}I", parts[1][1]))
    )
    # Flags, dimensions and name come first; then each category's own plain parts; then nested variables.
    plain = {CELL: 3, STRUCT: 5, OBJECT: 6, CHAR: 4, SPARSE: 6 + is_complex, OPAQUE: 4}.get(
        category, 4 + is_complex if category <= LAST_NUMERIC else 3
    )
    nested = count if category == CELL else int(category > LAST_NUMERIC)
    if category in (STRUCT, OBJECT):
        nested = count * (len(parts[plain - 1][1]) // struct.unpack(f"{order}I", parts[plain - 2][1])[0])
    fits = category == SPARSE or count <= len(body)
    if not fits or len(parts) != plain + nested or any(kind not in PLAIN_TYPES for kind, _ in parts[:plain]):
        raise ValueError("a variable is garbled")
    for child in parts[plain:]:
        _check_matrix(*child, order, depth + 1)
