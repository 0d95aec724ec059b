"""A text file's bytes: unpacked, and with a line feed after each row."""

import gzip
import io
import re
from pathlib import Path

from engine.data import limits

GZIP_SIGNATURE = b"\x1f\x8b"
UNPACKED_STEP_BYTES = 1 << 24  # the limit is checked after each, since a packed file's stated size may be false
LINE_END_BYTES = 1 << 16  # enough to see how a file ends its lines
# A carriage return beside a line feed belongs to that, and one before a separator is left from pasted columns.
_LONE_RETURN = re.compile(rb"\r(?<!\n\r)(?![\r\n,;\t|]|\Z)")


def open_unpacked(path: Path) -> io.BufferedIOBase:
    """The file, or what is packed in it if it is gzipped, whatever its name."""
    with path.open("rb") as file:
        is_packed = file.read(len(GZIP_SIGNATURE)) == GZIP_SIGNATURE
    return gzip.open(path) if is_packed else path.open("rb")


def unpacked(path: Path) -> bytes:
    """All that `open_unpacked` gives, within the limit on files that are read whole."""
    with open_unpacked(path) as file:
        if not isinstance(file, gzip.GzipFile):
            return file.read()
        content = io.BytesIO()
        while content.write(file.read(UNPACKED_STEP_BYTES)):
            limits.LOADED_BYTES.enforce(content.tell(), path)
        return content.getvalue()


def with_line_feeds(text: bytes) -> bytes:
    """Some loggers end their rows with a carriage return alone, even under a header that ends otherwise."""
    start = text[:LINE_END_BYTES]
    returns, feeds = len(_LONE_RETURN.findall(start)), start.count(b"\n")
    may_be_within_cells = b'"' in start and returns < feeds
    if feeds and (not returns or may_be_within_cells):
        return text
    return text.replace(b"\r\n", b"\n").replace(b"\r", b"\n")
