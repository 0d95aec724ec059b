"""Which asset a file belongs to: by its folder, or else by its name."""

import glob
import os
import re
from collections.abc import Sequence
from dataclasses import replace
from fnmatch import fnmatchcase
from itertools import count
from pathlib import Path

from engine.data.names import match_key
from engine.data.provenance import is_simulated
from engine.messages import printable
from engine.pipelines.recordings.trends import STAMP, name_before_date
from engine.workspace.assets.asset import Asset, Point

_SEPARATORS = re.compile(r"[\W_]+")


def absolute(path: Path) -> Path:
    return Path(os.path.abspath(path))  # noqa: PTH100 - links are the user's to follow


def pattern_for(path: Path) -> str:
    """Matches the same name with any date. It takes in the year, so that pump1 does not claim the files of pump10."""
    date = STAMP.search(path.name)
    return f"{glob.escape(path.name[: date.start()])}[12][09][0-9][0-9]*" if date else glob.escape(path.name)


def owner_of(path: Path, assets: Sequence[Asset]) -> Asset | None:
    """The asset whose folder is the nearest above the file, or else the one that it is named for."""
    path = absolute(path)
    depths = [_depth_of_folder(asset, path) for asset in assets]
    deepest = max(depths, default=0)
    candidates = [asset for asset, depth in zip(assets, depths, strict=True) if depth == deepest]
    if not deepest or len(candidates) > 1:
        candidates = [asset for asset in candidates if is_named_for(asset, path)]
    return candidates[0] if len(candidates) == 1 else None


def open_to(path: Path, assets: Sequence[Asset]) -> list[Asset]:
    """Those that the file could belong to. Real data is never a simulated asset's."""
    return [asset for asset in assets if not asset.is_simulated or is_simulated(path)]


def is_named_for(asset: Asset, path: Path) -> bool:
    """Whether its name matches one of the asset's patterns, or is the asset's name and a date."""
    is_elsewhere = asset.shared_folders and not any(map(path.is_relative_to, asset.shared_folders))
    # Many a device has a log.csv, or a 2024-03-01.csv.
    if is_elsewhere and not (STAMP.search(path.name) and name_before_date(path)):
        return False
    if any(fnmatchcase(path.name.casefold(), pattern.casefold()) for pattern in asset.patterns):
        return True
    return bare(name_before_date(path)) in {bare(asset.name), bare(asset.listed_as or "")} - {""}


def bare(name: str) -> str:
    """Without letter case or separators, so that "Fire pump 2" is "fire_pump-2"."""
    return _SEPARATORS.sub("", match_key(name))


def folders_of(asset: Asset) -> list[Path]:
    """Its own, and those of its points."""
    return list(dict.fromkeys([*asset.folders, *(point.folder for point in asset.points if point.folder)]))


def points_fed_by(points: Sequence[Point], path: Path) -> list[Point]:
    """Those in whose own folder or subfolder the file lies, or else those that have neither."""
    path = absolute(path)
    at_home = [point for point in points if point.folder and path.is_relative_to(point.folder)]
    if at_home:
        return at_home
    homeless = [point for point in points if not point.folder]
    depths = [_depth_of_subfolder(point, path) for point in homeless]
    if deepest := max(depths, default=0):
        return [point for point, depth in zip(homeless, depths, strict=True) if depth == deepest]
    return [point for point in homeless if not point.subfolder]


def without_missing_places(asset: Asset) -> Asset:
    """For an asset whose files have moved. A point whose own folder is gone takes the files in one of that name."""
    points = tuple(
        moved if point.folder and not point.folder.exists() else point
        for point, moved in zip(asset.points, with_subfolders(asset.points), strict=True)
    )
    return replace(
        asset,
        points=points,
        folders=tuple(filter(Path.exists, asset.folders)),
        shared_folders=tuple(filter(Path.exists, asset.shared_folders)),
        manifests=tuple(filter(Path.exists, asset.manifests)),
    )


def with_subfolders(points: Sequence[Point]) -> tuple[Point, ...]:
    """Each with no folder, but with as much of the end of its path as tells it from the others'."""
    folders = {point.folder.parts for point in points if point.folder}
    length = next(each for each in count(1) if len({parts[-each:] for parts in folders}) == len(folders))
    return tuple(
        replace(point, folder=None, subfolder=tuple(map(printable, point.folder.parts[-length:])))
        if point.folder
        else point
        for point in points
    )


def _depth_of_subfolder(point: Point, path: Path) -> int:
    wanted, parts = (
        tuple(match_key(printable(part)) for part in each) for each in (point.subfolder, path.parent.parts)
    )
    ends = range(len(wanted), len(parts) + 1) if wanted else ()
    return max((end for end in ends if parts[end - len(wanted) : end] == wanted), default=0)


def _depth_of_folder(asset: Asset, path: Path) -> int:
    return max((len(folder.parts) for folder in folders_of(asset) if path.is_relative_to(folder)), default=0)
