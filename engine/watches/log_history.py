"""Adding a live log's files to its asset's history, also those with lines that no file may have."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from pathlib import Path

from engine.core.files import replacing
from engine.data.options import ImportOptions
from engine.errors import InputError
from engine.live.log_lines import LogAssembler
from engine.live.sources import LogLines
from engine.pipelines.tables.source import TableSource
from engine.progress import Progress
from engine.workspace.assets import recording
from engine.workspace.assets.asset import Asset
from engine.workspace.assets.views import Recorded
from engine.workspace.store import Store

COPIES = "readable logs"  # the workspace's folder for them


def record_log(
    store: Store, asset: Asset, files: Sequence[Path], options: ImportOptions, progress: Progress
) -> Recorded:
    """A file that is refused is recorded from copies without its unreadable lines, one for each header in it.

    `options` are those that the watch reads it with.
    """
    lenient = ImportOptions(number_columns=options.number_columns)
    done = recording.record(store, asset, [TableSource(path, lenient) for path in files], None, progress)
    refused = dict.fromkeys(failure.source.path for failure in done.failures)
    copies = [
        copy
        for path in refused
        for copy in _readable_copies(path, options, store.folder / COPIES / asset.key)
    ]
    if not copies:
        return done
    again = recording.record(
        store, done.asset, [TableSource(path, lenient) for path in copies], None, progress
    )
    return replace(again, added=done.added + again.added)


def _readable_copies(path: Path, options: ImportOptions, folder: Path) -> Iterator[Path]:
    """There are none of a file that has gone, or has no rows yet."""
    assembler = LogAssembler(path, options, (), lambda table: None)
    try:
        text = path.read_bytes()
        whole = LogLines(text[: text.rfind(b"\n") + 1], starts_file=True)
        sections = [
            (_readable(assembler, assembler.rows_in(part)), assembler.header or [])
            for part in assembler.cut_at_headers(whole)
        ]
    except (OSError, InputError):
        return
    for number, (rows, header) in enumerate(sections, 1):
        if rows:
            with replacing(copy := folder / f"{path.name}.{number}.csv") as temporary:
                temporary.write_bytes(b"".join([*header, *rows]))
            yield copy


def _readable(assembler: LogAssembler, lines: list[bytes]) -> list[bytes]:
    """The others are found by halving."""
    try:
        return lines if not lines or assembler.table_of(lines) else []
    except InputError:
        half = len(lines) // 2
        return _readable(assembler, lines[:half]) + _readable(assembler, lines[half:]) if half else []
