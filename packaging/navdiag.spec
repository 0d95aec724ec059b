# The PyInstaller description: one folder that holds both programs.
import re
from pathlib import Path

from PyInstaller.utils.hooks import collect_data_files, copy_metadata

from engine.cli.selftest import LIBRARIES

root = Path(SPECPATH).parent
UNUSED = re.compile(r"torch/(test|include|bin/(?!torch_shm_manager)|lib/\w*test)|PySide6/(Qt/)?translations")

analysis = Analysis(
    ["launch.py"],
    pathex=[str(root)],
    # Tasks, readers and tabs are imported by name.
    hiddenimports=[
        ".".join(path.relative_to(root).with_suffix("").parts).removesuffix(".__init__")
        for package in ("engine", "navdiag_gui", "resources")
        for path in (root / package).rglob("*.py")
    ],
    datas=[
        *((str(path), "resources") for path in (root / "resources").glob("*.*") if path.suffix != ".py"),
        *collect_data_files("sigmf"),
        *(entry for name in LIBRARIES for entry in copy_metadata(name)),
    ],
    excludes=["dask", "distributed", "hypothesis", "mypy", "pandas", "pytest", "tkinter"],
    hooksconfig={"matplotlib": {"backends": ["Agg"]}},
    module_collection_mode={"engine.methods.mic": "py"},  # numba caches only what has a source file
)
archive = PYZ(analysis.pure)
programs = [
    EXE(archive, analysis.scripts, exclude_binaries=True, name=name, console=name == "navdiag")
    for name in ("navdiag", "navdiag-gui")
]
files = [entry for entry in analysis.binaries + analysis.datas if not UNUSED.match(Path(entry[0]).as_posix())]
COLLECT(*programs, files, name="navdiag")
