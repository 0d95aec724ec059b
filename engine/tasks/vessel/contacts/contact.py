"""One passage of a vessel, as it was heard."""

from collections.abc import Callable
from dataclasses import dataclass, replace

from engine.tasks.vessel.contacts.signature import Signature
from engine.tasks.vessel.measurements import DEMON_SPAN_S
from engine.tasks.vessel.propeller import Propeller


@dataclass(frozen=True, eq=False)
class Contact:
    """Times are in seconds from the start of the listening."""

    start_s: float
    peak_s: float  # the closest approach, where it is loudest
    end_s: float
    rise_db: float | None  # above the ambient at the peak. None where the sea was never heard without it.
    signature: Signature
    overlaps: bool = False  # another vessel was heard at the same time
    propeller: Propeller | None = None  # where the evidence is clear

    @property
    def loudest_s(self) -> tuple[float, float]:
        """The half minute around the closest approach, or all of a shorter passage."""
        start_s = max(self.start_s, min(self.peak_s - DEMON_SPAN_S / 2, self.end_s - DEMON_SPAN_S))
        return start_s, min(self.end_s, start_s + DEMON_SPAN_S)

    def retimed(self, time_of: Callable[[float], float]) -> "Contact":
        """On another clock."""
        return replace(
            self, start_s=time_of(self.start_s), peak_s=time_of(self.peak_s), end_s=time_of(self.end_s)
        )
