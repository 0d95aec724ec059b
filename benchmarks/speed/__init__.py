"""Every feature beside its peer, in one run: `python -m benchmarks.speed [GROUP...]`."""
