"""The Debian package."""

import shutil
import sys
from pathlib import Path

from freezing import DIST, HERE, ROOT, freeze, run

from engine import __version__

# These have large symbol tables. Some other libraries no longer load once they are stripped.
STRIPPED = ("libtorch_*.so", "libllvmlite.so", "_polars_runtime*.so", "libpython3*.so*")
ICONS = "usr/share/icons/hicolor/scalable/apps"
MENU = "usr/share/applications"
TYPES = "usr/share/mime/packages"
CONTROL = """\
Package: navdiag
Version: {version}
Architecture: amd64
Maintainer: NavDiag
Installed-Size: {kilobytes}
Section: science
Depends: libc6 (>= 2.36), libgl1, libegl1, libxcb1, fontconfig, fonts-dejavu-core, xkb-data
Recommends: libasound2-plugins
Description: Offline diagnostic console for recordings and logs
"""


def build() -> Path:
    program = freeze([sys.executable], "deb")
    (program / "navdiag-gui").unlink()  # here the two programs differ only in name
    (program / "navdiag-gui").hardlink_to(program / "navdiag")
    files = [path for path in program.rglob("*") if path.is_file() and not path.is_symlink()]
    run("strip", "--strip-unneeded", *(path for path in files if any(map(path.match, STRIPPED))))
    kilobytes, tree = sum(path.stat().st_size for path in files) >> 10, program.with_name("tree")
    for folder in ("DEBIAN", "opt", "usr/bin", ICONS, MENU, TYPES):
        (tree / folder).mkdir(parents=True)
    program.rename(tree / "opt/navdiag")
    (tree / "DEBIAN/control").write_text(CONTROL.format(version=__version__, kilobytes=kilobytes))
    shutil.copy(HERE / "navdiag.desktop", tree / MENU)
    shutil.copy(HERE / "navdiag.xml", tree / TYPES)
    shutil.copy(ROOT / "resources/navdiag.svg", tree / ICONS)
    for name in ("navdiag", "navdiag-gui"):
        (tree / "usr/bin" / name).symlink_to(f"/opt/navdiag/{name}")
    package = DIST / f"navdiag_{__version__}_amd64.deb"
    run("dpkg-deb", "-Zxz", "--root-owner-group", "--build", tree, package)
    return package
