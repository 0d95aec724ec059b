"""The licences of what a frozen folder holds: Python, its packages, and libraries from Debian or conda-forge."""

import json
import os
import re
import subprocess
import sys
from collections.abc import Iterable, Iterator
from importlib.metadata import distributions
from pathlib import Path

# From Debian's fonts-wqy-microhei, which wine sees too. On Windows itself, name that package, unpacked.
FONT_ROOT = Path(os.environ.get("NAVDIAG_FONT_ROOT", "/")).absolute()
CHINESE_FONT = FONT_ROOT / "usr/share/fonts/truetype/wqy/wqy-microhei.ttc"
Notice = tuple[str, Iterable[Path]]  # a title, and the files that hold the terms


def notices(sources: set[Path]) -> str:
    """`sources` are the files that were bundled."""
    python = (
        path
        for folder in (sys.base_prefix, Path(re.__file__).parents[1])
        for path in Path(folder).glob("LICENSE*")
    )
    found = [
        (f"Python {sys.version.split()[0]}", python),
        ("Qt and PySide6, used under the LGPL", [Path(__file__).with_name("LGPL-3.0.txt")]),
        (
            "WenQuanYi Micro Hei, used under the Apache License 2.0",
            [FONT_ROOT / "usr/share/doc/fonts-wqy-microhei/copyright"],
        ),
        *_of_packages(sources),
        *_of_conda(sources),
        *(_of_debian(sources) if sys.platform == "linux" else ()),
    ]
    return "\n\n".join(
        "\n\n".join(
            [f"==== {title} ====", *(path.read_text("utf-8", "replace") for path in paths if path.is_file())]
        )
        for title, paths in found
    )


def _of_packages(sources: set[Path]) -> Iterator[Notice]:
    for package in sorted(distributions(), key=lambda package: package.name.lower()):
        files = [Path(str(file.locate())) for file in package.files or ()]
        if not sources.isdisjoint(files):
            named = (
                package.metadata.get_all("License-Expression") or package.metadata.get_all("License") or [""]
            )
            terms = [file for file in files if re.match(r"(?i)licen[cs]e|copying|notice", file.name)]
            yield f"{package.name} {package.version} {named[0][:80].partition(chr(10))[0]}".strip(), terms


def _of_conda(sources: set[Path]) -> Iterator[Notice]:
    for record in sorted(Path(sys.base_prefix).glob("conda-meta/*.json")):
        package = json.loads(record.read_text("utf-8"))
        if any(Path(sys.base_prefix, name) in sources for name in package["files"]):
            terms = Path(package["extracted_package_dir"], "info", "licenses").rglob("*")
            yield f"{package['name']} {package['version']} {package['license']}", terms


def _of_debian(sources: set[Path]) -> Iterator[Notice]:
    libraries = [
        f"*/{path.name}" for path in sources if path.parts[1] in ("lib", "usr") and ".so" in path.name
    ]
    owners = subprocess.run(["dpkg-query", "--search", *libraries], capture_output=True, text=True).stdout
    for package in sorted({line.partition(":")[0] for line in owners.splitlines()}):
        yield f"{package}, from Debian", [Path("/usr/share/doc", package, "copyright")]
