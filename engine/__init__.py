"""The NavDiag engine. Scripts use :mod:`engine.api`."""

import os

__version__ = "0.1.0"

# Idle threads of torch and NumPy otherwise spin for milliseconds, and starve the window and our own threads.
os.environ.setdefault("GOMP_SPINCOUNT", "5000")
os.environ.setdefault("OPENBLAS_THREAD_TIMEOUT", "16")
