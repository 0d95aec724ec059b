"""Run by a Python that has minepy (GPL, so never a dependency): prints its time, and saves its matrix."""

import sys
import time

import numpy as np
from minepy import pstats

columns = np.load(sys.argv[1])
started = time.perf_counter()
np.save(sys.argv[2], pstats(columns.T.copy(), est="mic_approx")[0])
print(time.perf_counter() - started)
