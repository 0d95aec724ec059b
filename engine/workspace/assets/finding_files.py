"""Finding an asset's files, each with what a manifest says of it."""

from collections.abc import Iterable, Sequence
from contextlib import nullcontext, suppress
from dataclasses import replace
from pathlib import Path

from engine.core.settings import Settings
from engine.data import table_files
from engine.data.discovery import find_examples, is_manifest
from engine.data.examples import Example
from engine.data.options import ImportOptions
from engine.data.outputs import OutputKind, kind_of
from engine.data.provenance import is_simulated
from engine.errors import InputError
from engine.model.task import Task, TaskKind
from engine.pipelines.pipeline import Source
from engine.tasks.registry import get_pipeline
from engine.workspace.assets.asset import Asset
from engine.workspace.assets.belonging import absolute, bare, folders_of, is_named_for, owner_of
from engine.workspace.memory import import_choices

Entry = str | Path | Source
MANIFEST_SUFFIXES = (".csv", ".tsv", ".xlsx", ".parquet")


def manifests_in(folder: Path) -> list[Path]:
    """Those that lie directly in the folder. NavDiag's own results have a `file` column too, and are none."""
    manifests = []
    with suppress(OSError):
        for path in sorted(folder.iterdir()):
            with suppress(InputError):
                is_candidate = path.suffix.lower() in MANIFEST_SUFFIXES and path.is_file()
                if (
                    is_candidate
                    and is_manifest(path, ImportOptions())
                    and kind_of(path) in (None, OutputKind.MANIFEST)
                ):
                    manifests.append(path)
    return manifests


def listed_in(task: Task, manifests: Iterable[Path], *, strict: bool = True) -> list[Example]:
    """Each with its own cells alone. Of a file that several list, the first manifest's rows are kept.

    Unless `strict`, one that cannot be read is passed over: it only lay nearby, and may be about something else.
    """
    listed: list[Example] = []
    for manifest in dict.fromkeys(manifests):
        earlier = {row.path for row in listed}
        with nullcontext() if strict else suppress(InputError):
            rows = find_examples([manifest], ImportOptions(), task.context())
            listed += [
                replace(row, path=absolute(row.path)) for row in rows if absolute(row.path) not in earlier
            ]
    return listed


def recordings_in(folder: Path) -> list[Path]:
    """At any depth; none if the folder is empty, or is not there."""
    with suppress(InputError):
        if folder.is_dir():
            return [
                absolute(example.path) for example in find_examples([folder], ImportOptions(), Settings())
            ]
    return []


def tables_in(folder: Path) -> list[Path]:
    """At any depth."""
    return [absolute(path) for path in table_files.tables_in(folder)]


def described(task: Task, paths: Iterable[Path], listed: Sequence[Example]) -> list[Example]:
    """The rows that list each file, or else the bare file."""
    rows: dict[Path, list[Example]] = {}
    for example in listed:
        rows.setdefault(example.path, []).append(example)
    return [
        example
        for path in dict.fromkeys(paths)
        for example in rows.get(path)
        or [Example(path, str(path), context=task.context(), simulated=is_simulated(path))]
    ]


def sources_of(asset: Asset, entries: Sequence[Entry] | None, register: Sequence[Asset]) -> list[Source]:
    """The asset's sources among `entries`, or with None in its own folders and manifests.

    A file that is named by itself is taken on trust. A folder or a manifest may hold other assets' files too.
    """
    task = get_pipeline(asset.task).task
    peers = [asset, *(other for other in register if other.task == asset.task and other.key != asset.key)]
    ready = [entry for entry in entries or () if not isinstance(entry, str | Path)]
    named = [absolute(Path(entry)) for entry in entries or () if isinstance(entry, str | Path)]
    folders = folders_of(asset) if entries is None else [path for path in named if path.is_dir()]
    files = [path for path in named if path not in folders]
    search = recordings_in if task.kind is TaskKind.RECORDINGS else tables_in
    found = [
        path for folder in folders for path in search(folder) if (owner_of(path, peers) or asset) is asset
    ]
    if entries is None:
        found += [path for folder in asset.shared_folders for path in _named_in(asset, folder)]
    if task.kind is not TaskKind.RECORDINGS:
        return [
            *ready,
            *get_pipeline(asset.task).find(list(dict.fromkeys([*files, *found])), ImportOptions(), None, {}),
        ]

    own_manifests = [path for path in asset.manifests if path.is_file()]
    given_manifests = own_manifests if entries is None else [path for path in files if is_a_manifest(path)]
    nearby = [path for folder in dict.fromkeys([*folders, *asset.folders]) for path in manifests_in(folder)]
    given_rows = listed_in(task, given_manifests)
    listed = listed_in(task, [*given_manifests, *own_manifests, *nearby]) if named or entries is None else []
    found += [row.path for row in given_rows if row.asset or (owner_of(row.path, peers) or asset) is asset]
    if entries is None and not asset.listed_as and (asset.folders or asset.shared_folders):
        found = [path for path in found if owner_of(path, peers) is asset]
    in_collections = [row for row in described(task, found, listed) if _is_listed_as(asset, row)]
    return [
        *ready,
        *described(task, (path for path in files if path not in given_manifests), listed),
        *in_collections,
    ]


def sources_among(asset: Asset, paths: Sequence[Path], register: Sequence[Asset]) -> list[Source]:
    """Those of these files that are the asset's, which may share its folder with others."""
    peers = [asset, *(other for other in register if other.task == asset.task and other.key != asset.key)]

    def is_its_own(source: Source) -> bool:
        if isinstance(source, Example) and source.asset:
            return _is_listed_as(asset, source)
        is_at_home = any(map(source.path.is_relative_to, folders_of(asset)))
        return (owner_of(source.path, peers) or (asset if is_at_home else None)) is asset

    return list(filter(is_its_own, sources_of(asset, paths, register)))


def _is_listed_as(asset: Asset, row: Example) -> bool:
    return not row.asset or bare(row.asset) in (bare(asset.listed_as or ""), bare(asset.name))


def _named_in(asset: Asset, folder: Path) -> list[Path]:
    is_of_recordings = get_pipeline(asset.task).task.kind is TaskKind.RECORDINGS
    paths = (
        recordings_in(folder) if is_of_recordings else filter(table_files.is_table, sorted(folder.glob("*")))
    )
    return [path for path in paths if is_named_for(asset, path)]


def is_a_manifest(path: Path) -> bool:
    with suppress(InputError):  # it is reported when it is opened as a recording
        return path.is_file() and is_manifest(path, import_choices(path))
    return False
