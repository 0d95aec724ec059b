"""Long measurements. Run each from the project's root, as `.venv/bin/python -m benchmarks.NAME`."""
