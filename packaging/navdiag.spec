# The PyInstaller description, for both systems: one folder that holds both programs and the manual.
import re
import sys
from importlib.metadata import requires
from pathlib import Path

from PyInstaller.utils.hooks import collect_data_files, collect_dynamic_libs, copy_metadata

root = Path(SPECPATH).parent
sys.path[:0] = [str(root), SPECPATH]
from licences import CHINESE_FONT, notices

from engine.cli.selftest import LIBRARIES

UNUSED = re.compile(
    r"torch/(test|include|share|bin/(?!torch_shm_manager)|lib/\w*test|lib/.*\.lib$)"
    r"|PySide6/(Qt/)?(translations/(?!qtbase_zh_CN)|opengl32sw|plugins/(platformthemes/libqgtk3|egldevice|generic|tls|network))"
    r"|matplotlib/mpl-data/sample_data"
    # These must be the system's own: its sound libraries, and the parts of Windows.
    r"|lib(asound|jack|db-)|(?i:api-ms-win|ucrtbase|icu(uc|dt)\d*\.dll|bcryptprimitives)"
    # Only Qt's GTK theme needs these.
    r"|lib(g[td]k|atk|atspi|cairo|pango|epoxy|pixman|thai|datrie)"
)
if any(re.match(r"nvidia[^;]*(;.*Linux|$)", name) for name in requires("torch")) and sys.platform == "linux":
    sys.exit("The installers carry the CPU build of torch. Install that one, and build again.")

analysis = Analysis(
    ["launch.py"],
    pathex=[str(root)],
    # Many modules are imported only inside the functions that need them, or only run as a process of their own.
    hiddenimports=[
        ".".join(path.relative_to(root).with_suffix("").parts).removesuffix(".__init__")
        for package in ("engine", "navdiag_gui", "resources")
        for path in (root / package).rglob("*.py")
    ],
    binaries=collect_dynamic_libs("lightgbm"),
    datas=[
        *(
            (str(path), str(path.parent.relative_to(root)))
            for pattern in ("resources/*.*", "*.md", "docs/*.md", "docs/images/*")
            for path in root.glob(pattern)
            if path.suffix not in (".py", ".po")
        ),
        (str(CHINESE_FONT), "resources/fonts"),
        *collect_data_files("sigmf"),
        *(entry for name in LIBRARIES for entry in copy_metadata(name)),
    ],
    # readline is under the GPL. The others are development tools that a library would use if it found them.
    excludes=["readline", "dask", "distributed", "hypothesis", "mypy", "pandas", "pytest", "setuptools", "tkinter"],
    hooksconfig={"matplotlib": {"backends": ["Agg"]}},
    # numba caches only what has a source file.
    module_collection_mode={f"engine.learners.{name}": "py" for name in ("forest_kernel", "mic_dynamic", "mic_swarm")},
)
files = [entry for entry in analysis.binaries + analysis.datas if not UNUSED.match(Path(entry[0]).as_posix())]

if sys.platform == "win32":
    import pefile

    def age(source):
        header = pefile.PE(source, fast_load=True).OPTIONAL_HEADER
        return header.MajorLinkerVersion, header.MinorLinkerVersion

    # Windows loads the first C++ runtime of each name, and torch fails on an older one that Qt has brought.
    runtimes = [Path(source) for _, source, _ in files if re.match(r"(?i)(msvcp|vcruntime)140", Path(source).name)]
    newest = {path.name.lower(): str(path) for path in sorted(runtimes, key=age)}
    files = [(name, newest.get(Path(source).name.lower(), source), kind) for name, source, kind in files]

archive = PYZ(analysis.pure)
programs = [
    EXE(
        archive,
        analysis.scripts,
        exclude_binaries=True,
        name=name,
        console=name == "navdiag",
        contents_directory="navdiag-files",
        icon=str(root / "build/navdiag.ico") if sys.platform == "win32" else None,
    )
    for name in ("navdiag", "navdiag-gui")
]
COLLECT(*programs, files, name="navdiag")
bundled = {Path(source) for _, source, kind in (*files, *analysis.pure) if kind != "SYMLINK" and Path(source).is_absolute()}
Path(DISTPATH, "navdiag", "licences.txt").write_text(notices(bundled), "utf-8")
