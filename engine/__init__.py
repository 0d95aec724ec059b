"""The NavDiag engine. Scripts use :mod:`engine.api`."""

import os

__version__ = "0.1.0"

os.environ.setdefault(
    "POLARS_THP", "1"
)  # on Linux, page faults are otherwise a fifth of reading a large table
