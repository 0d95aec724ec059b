"""The NavDiag engine. Scripts use :mod:`engine.api`."""

__version__ = "0.1.0"
