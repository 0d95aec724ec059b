"""Universal File Format: the time histories in data sets 58 and 58b."""

from functools import partial
from pathlib import Path

import numpy as np
import pyuff

from engine.data import limits
from engine.data.channel import Channel, Contents, real_channels
from engine.data.columns import distinct_names
from engine.data.options import ImportOptions
from engine.data.timebase import Timebase, as_timebase
from engine.errors import InputError

FUNCTION = 58
TIME_FUNCTIONS = (0, 1)  # "general" and "time response"; the others are spectra and the like
FREQUENCY_AXIS = 18


def read(path: Path, options: ImportOptions) -> Contents:
    limits.LOADED_BYTES.enforce(path.stat().st_size, path)
    file = pyuff.UFF(str(path))
    sets = [
        file.read_sets(int(index)) for index in np.flatnonzero(np.asarray(file.get_set_types()) == FUNCTION)
    ]
    histories = [
        entry
        for entry in sets
        if entry["func_type"] in TIME_FUNCTIONS and entry["abscissa_spec_data_type"] != FREQUENCY_AXIS
    ]
    if not histories:
        found = "only spectra or other functions" if sets else "no data set 58; it may be damaged"
        raise InputError(f"{path}: there is no time history in this UFF file: it holds {found}.")
    channels: list[Channel] = []
    notes: list[str] = []
    names = distinct_names([_text(entry["id1"]) or str(number) for number, entry in enumerate(histories, 1)])
    for name, entry in zip(names, histories, strict=True):
        if entry["abscissa_spacing"]:
            timebase = Timebase(1 / entry["abscissa_inc"] if entry["abscissa_inc"] else None)
        else:
            timebase = as_timebase(np.asarray(entry["x"], float), "time", "s", leads=True) or Timebase(None)
        notes += timebase.notes
        samples = np.asarray(entry["data"])[: entry["num_pts"]]
        if len(samples) < entry["num_pts"]:
            notes.append(f"'{name}' is shorter than its header says.")
        unit = _text(entry["ordinate_axis_units_lab"])
        page = partial(_page, samples)
        channels += real_channels(
            name, len(samples), page, np.iscomplexobj(samples), timebase.sample_rate_hz, unit
        )
    return Contents(channels, tuple(notes))


def _page(samples: np.ndarray, start: int, stop: int) -> np.ndarray:
    return samples[start:stop]


def _text(field: str) -> str:
    return "" if field.strip() == "NONE" else field.strip()
