"""Raw I/Q from a software radio: I and Q in turn, with no header. The suffix gives their type, and nothing the rate."""

from pathlib import Path

import numpy as np

from engine.data.formats.raw_samples import Block, FrameLayout, RawSamples
from engine.data.formats.reader import Contents
from engine.data.options import ImportOptions
from engine.data.signal import Clock
from engine.messages import Message

# As GNU Radio, UHD, SoapySDR, rtl_433 and inspectrum name them.
NUMBER_TYPES = {
    **dict.fromkeys((".cf64", ".fc64"), "<f8"),
    **dict.fromkeys((".cf32", ".fc32", ".cfile"), "<f4"),
    **dict.fromkeys((".cs32", ".sc32", ".ci32"), "<i4"),
    **dict.fromkeys((".cs16", ".sc16", ".ci16"), "<i2"),
    **dict.fromkeys((".cs8", ".sc8", ".ci8"), "i1"),
    ".cu16": "<u2",
    ".cu8": "u1",
}


def read(path: Path, options: ImportOptions) -> Contents:
    layout = FrameLayout(np.dtype(NUMBER_TYPES[path.suffix.lower()]), is_complex=True)
    frames, spare_bytes = divmod(path.stat().st_size, layout.frame_bytes)
    signal = RawSamples(path, layout, [Block(0, 0)], frames).as_signal([""], Clock())
    note = Message("The file ends in the middle of a sample, as when a recording is cut off.")
    return Contents((signal,), (note,) if spare_bytes else ())
