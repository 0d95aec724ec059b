"""The installed programs' entry point. Its file name says which of the two it is.

Either also serves as the child of `engine.core.processes.start_own_process`.
"""

import ctypes.util
import multiprocessing
import os
import sys
from importlib import import_module
from pathlib import Path

from platformdirs import user_cache_dir

from engine.core.processes import OWN_PROCESS_OPTION, OWN_PROCESSES

multiprocessing.freeze_support()
# When frozen, these caches would follow the working directory, or be rebuilt at every start.
os.environ.setdefault("NUMBA_CACHE_DIR", user_cache_dir("NavDiag", appauthor=False))
os.environ["MPLCONFIGDIR"] = user_cache_dir("NavDiag", appauthor=False)
if None in (sys.stdout, sys.stderr):  # a windowed program on Windows has only those that a parent gave it
    nowhere = Path(os.devnull).open("w", encoding="utf-8")  # noqa: SIM115
    sys.stdout, sys.stderr = sys.stdout or nowhere, sys.stderr or nowhere
if sys.platform == "linux":  # sounddevice asks the system's list, which lacks the PortAudio that is bundled
    listed = ctypes.util.find_library
    ctypes.util.find_library = lambda name: "libportaudio.so.2" if name == "portaudio" else listed(name)
if len(sys.argv) > 2 and sys.argv[1] == OWN_PROCESS_OPTION and sys.argv[2] in OWN_PROCESSES:
    del sys.argv[:2]
    import_module(sys.argv[0]).main()
elif Path(sys.executable).stem == "navdiag-gui":
    from navdiag_gui.app import main as open_window

    open_window()
else:
    from engine.cli import main

    main()
