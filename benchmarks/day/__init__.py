"""A simulated day of four watches, run faster than real time, with unplugging, a full disk, rotated logs and kills.

python -m benchmarks.day [--short] [--seeds 0 1 2]
"""
