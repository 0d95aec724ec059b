"""Builds the Debian package and its checksum in dist/."""

import hashlib
import re
import shutil
import subprocess
import sys
from importlib.metadata import distributions
from pathlib import Path

import markdown

from engine import __version__

HERE = Path(__file__).resolve().parent
ROOT = HERE.parent
BUILD, DIST = ROOT / "build", ROOT / "dist"
STYLE = "body{font-family:sans-serif;max-width:60em;margin:auto}img{max-width:100%}td,th{padding:.2em .6em}"
CONTROL = f"""\
Package: navdiag
Version: {__version__}
Architecture: amd64
Maintainer: NavDiag
Section: science
Depends: libc6 (>= 2.36), libgl1, libegl1, libxcb1, libportaudio2, fontconfig, fonts-dejavu-core, xkb-data
Recommends: fonts-wqy-microhei
Description: Offline diagnostic console for recordings and logs
"""


def freeze(parent: Path) -> Path:
    command = ["PyInstaller", "--noconfirm", "--workpath", BUILD / "work", "--distpath", parent]
    subprocess.run([sys.executable, "-m", *command, HERE / "navdiag.spec"], check=True)
    return parent / "navdiag"


def write_manual(folder: Path) -> None:
    shutil.copytree(ROOT / "docs" / "images", folder / "docs" / "images")
    for page in (ROOT / "README.md", *(ROOT / "docs").glob("*.md")):
        body = markdown.markdown(page.read_text("utf-8"), extensions=["tables", "fenced_code"])
        body = re.sub(r'(href="[\w/.]+)\.md', r"\1.html", body)
        text = f'<!doctype html><meta charset="utf-8"><title>NavDiag</title><style>{STYLE}</style>{body}'
        (folder / page.relative_to(ROOT)).with_suffix(".html").write_text(text, "utf-8")


def write_licences(path: Path) -> None:
    """Of every package in the building environment, which covers those that are bundled."""
    sections = []
    for package in sorted(distributions(), key=lambda package: package.name.lower()):
        named = package.metadata.get_all("License-Expression") or package.metadata.get_all("License") or []
        files = [
            file for file in package.files or () if re.match(r"(?i)licen[cs]e|copying|notice", file.name)
        ]
        texts = [Path(str(file.locate())).read_text("utf-8", "replace") for file in files]
        sections += [f"==== {package.name} {package.version} ====", *named, *texts]
    path.write_text("\n\n".join(sections), "utf-8")


def build_deb() -> Path:
    tree = BUILD / "deb"
    shutil.rmtree(tree, ignore_errors=True)
    program = freeze(tree / "opt")
    write_manual(program / "manual")
    write_licences(program / "licences.txt")
    for folder in ("DEBIAN", "usr/bin", "usr/share/applications", "usr/share/icons/hicolor/scalable/apps"):
        (tree / folder).mkdir(parents=True)
    (tree / "DEBIAN/control").write_text(CONTROL)
    shutil.copy(HERE / "navdiag.desktop", tree / "usr/share/applications")
    shutil.copy(ROOT / "resources/navdiag.svg", tree / "usr/share/icons/hicolor/scalable/apps")
    for name in ("navdiag", "navdiag-gui"):
        (tree / "usr/bin" / name).symlink_to(f"/opt/navdiag/{name}")
    DIST.mkdir(exist_ok=True)
    package = DIST / f"navdiag_{__version__}_amd64.deb"
    subprocess.run(["dpkg-deb", "-Zzstd", "-z9", "--root-owner-group", "--build", tree, package], check=True)
    return package


if __name__ == "__main__":
    built = build_deb()
    with built.open("rb") as stream:
        digest = hashlib.file_digest(stream, "sha256").hexdigest()
    Path(f"{built}.sha256").write_text(f"{digest}  {built.name}\n")
