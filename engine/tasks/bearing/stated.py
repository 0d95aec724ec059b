"""The shaft's speed and the fault frequencies among the numbers that a file states. Nothing is guessed."""

import math
import re
from collections.abc import Mapping
from os.path import commonprefix

FAULTS = ("bpfo", "bpfi", "bsf", "ftf")
SPEED_TOLERANCE = 0.01  # speeds that differ by more are different ones
_WORD = re.compile(r"[A-Z]+(?![a-z])|[A-Z]?[a-z]+")  # of `shaftRPM`, `X097RPM` and `Speed (rpm)` alike
# A speed with one of these words in its name describes the machine or the instrument, and not this recording.
_NOT_MEASURED = {
    "max",
    "maximum",
    "min",
    "minimum",
    "rated",
    "nominal",
    "limit",
    "range",
    "alarm",
    "per",
    "step",
}
_FREQUENCY_WORDS = {"hz", "rate", "freq", "frequency"}


def stated_rpm(numbers: Mapping[str, float], channel: str) -> float | None:
    """The speed in turns a minute. Of several, that whose name begins most like the channel's; else they must agree."""
    has_fault_frequencies = bool(stated_faults(numbers))
    speeds = {}
    for name, value in numbers.items():
        words = _words(name)
        if words & _NOT_MEASURED or not value > 0:
            continue
        # A bare `rate` is the shaft's only beside fault frequencies, as in the MFPT data.
        is_in_hz = ("shaft" in words and words & _FREQUENCY_WORDS) or (
            words == {"rate"} and has_fault_frequencies
        )
        if "rpm" in words or is_in_hz:
            speeds[name] = value if "rpm" in words else 60 * value
    likeness = {name: len(commonprefix([name, channel])) for name in speeds}  # noqa: RUF071 - they are no paths
    closest = [speed for name, speed in speeds.items() if likeness[name] == max(likeness.values())]
    return (
        closest[0] if closest and math.isclose(min(closest), max(closest), rel_tol=SPEED_TOLERANCE) else None
    )


def stated_faults(numbers: Mapping[str, float]) -> dict[str, float]:
    """Those of `FAULTS` that have one value, which may be in Hz or a multiple of the speed."""
    values = {fault: {value for name, value in numbers.items() if fault in _words(name)} for fault in FAULTS}
    return {fault: stated.pop() for fault, stated in values.items() if len(stated) == 1}


def _words(name: str) -> set[str]:
    """Those of a name's last part, in lower case. The parts before it name structs and groups."""
    return {word.lower() for word in _WORD.findall(re.split(r"[./](?!min)", name)[-1])}
