"""From a live log's lines to small tables: the header, the rows that history needs, and the new ones."""

import re
from collections.abc import Callable, Sequence
from contextlib import suppress
from itertools import pairwise
from pathlib import Path

import numpy as np

from engine.data.options import ImportOptions
from engine.data.table import Log
from engine.errors import InputError
from engine.live.sources import LogLines

AWAITED_LINES = 10  # a log in which so many name none of the wanted columns is refused
_WORD = re.compile(rb"[^,;\t|\"\r\n]+")  # a cell, roughly
SURVEYED_LINES = 200  # in which the header is looked for


class LogAssembler:
    def __init__(
        self, path: Path, options: ImportOptions, wanted: Sequence[str], check: Callable[[Log], object]
    ) -> None:
        """The header is known by any of the `wanted` columns. `check` raises `InputError` if it will not do."""
        self._path, self._wanted, self._check = path, wanted, check
        self._given_options = self._options = options
        self._opening: list[bytes] = []  # the lines that came while the header was not known
        self.header: list[bytes] | None = None  # all the lines above the first row
        self._names: Sequence[str] = ()  # of its columns
        self._header_words: set[bytes] = set()
        self._learn_words(",".join(wanted).encode())
        self.past: list[bytes] = []  # the earlier rows that go into the next table

    def cut_at_headers(self, delivery: LogLines) -> list[LogLines]:
        """A logger that restarts may write a header again, and another one. Each then starts a file of its own."""
        if self.header is None:  # the first must be known, to tell others like it
            scout = LogAssembler(self._path, self._given_options, self._wanted, lambda table: None)
            with suppress(InputError):
                scout.rows_in(delivery)
            self._learn_words(b"".join((scout.header or [])[-1:]))
        lines = delivery.text.splitlines(keepends=True)
        starts = [at for at, line in enumerate(lines) if self._is_like_a_header(line)]
        edges = [0, *(starts[1:] if delivery.starts_file else starts), len(lines)]
        return [
            LogLines(b"".join(lines[start:stop]), starts_file=part > 0 or delivery.starts_file)
            for part, (start, stop) in enumerate(pairwise(edges))
        ]

    def rows_in(self, delivery: LogLines) -> list[bytes]:
        """Its lines, less any header. There are none until the header has been found."""
        lines = [line for line in delivery.text.splitlines(keepends=True) if line.strip()]
        if delivery.starts_file and self._has_new_header(lines):
            self.header, self.past, self._options = None, [], self._given_options
        if self.header is None:
            return self._find_header(lines)
        return [line for line in lines if line not in self.header] if delivery.starts_file else lines

    def table_of(self, lines: Sequence[bytes]) -> tuple[Log, np.ndarray]:
        """These lines under the header, and the position among them of each of its rows."""
        header = self.header or []
        table = Log(self._path, self._options, b"".join([*header, *lines]))
        return table, table.origins.to_numpy().astype(int) - 1 - len(header)

    def _is_like_a_header(self, line: bytes) -> bool:
        """Whether most of its words are in the header, or are the names of wanted columns."""
        if not any(word in line for word in self._telling_words):  # a quick test, which nearly all rows fail
            return False
        words = _WORD.findall(line)
        return 2 * sum(word in self._header_words for word in words) > len(words)

    def _learn_words(self, text: bytes) -> None:
        self._header_words |= set(_WORD.findall(text))
        self._telling_words = sorted(self._header_words, key=len)[-3:]

    def _has_new_header(self, lines: list[bytes]) -> bool:
        """Whether a rotated log's first lines name the columns in another way. It may also have no header at all."""
        if self.header is None or lines[: len(self.header)] == self.header:
            return False
        if lines and self._is_like_a_header(lines[-1]):  # its first row is yet to come
            return lines[-1] not in self.header
        try:
            table = Log(self._path, self._given_options, b"".join(lines[:SURVEYED_LINES]))
        except InputError:
            return False
        return any(map(table.find, self._wanted or self._names)) and table.names != self._names

    def _survey(self, lines: list[bytes]) -> Log:
        """As many of the first lines as can be read, so that one bad row does not hide the header."""
        try:
            return Log(self._path, self._options, b"".join(lines))
        except InputError as error:
            if len(lines) <= 2:
                raise
            with suppress(InputError):
                return self._survey(lines[: max(2, len(lines) // 2)])
            raise error from None

    def _find_header(self, lines: list[bytes]) -> list[bytes]:
        """The rows under the header, of which there may be none yet. A log that lacks a column is refused."""
        self._opening += lines
        is_overdue = len(self._opening) >= AWAITED_LINES
        try:
            table = self._survey(self._opening[:SURVEYED_LINES])
        except InputError:
            if is_overdue:
                raise
            return []
        if not (is_overdue or any(map(table.find, self._wanted or table.names))):
            return []
        self._check(table)
        understood, header_lines = table.understood, table.origins[0] - 1
        self._options = self._options.changed(
            separator=understood.separator, header_row=understood.header_row
        )
        self.header, rows, self._opening = self._opening[:header_lines], self._opening[header_lines:], []
        self._names = table.names
        self._learn_words(b"".join(self.header[-1:]))
        return rows
