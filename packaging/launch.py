"""The installed programs' entry point. Its file name says which of the two it is."""

import multiprocessing
import os
import sys
from pathlib import Path

from platformdirs import user_cache_dir

multiprocessing.freeze_support()
# When frozen, these caches would follow the working directory, or be rebuilt at every start.
os.environ.setdefault("NUMBA_CACHE_DIR", user_cache_dir("NavDiag", appauthor=False))
os.environ["MPLCONFIGDIR"] = user_cache_dir("NavDiag", appauthor=False)
if Path(sys.executable).stem == "navdiag-gui":
    from navdiag_gui.app import main as open_window

    open_window()
else:
    from engine.cli import main

    main()
