"""Imagined days, and the least change that reaches a rate. It starts in `day`."""
