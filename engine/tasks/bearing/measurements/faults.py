"""Where each fault of a rolling bearing shows."""

from collections.abc import Mapping
from dataclasses import dataclass

from engine.messages import Message

# Rolling elements slip, so a fault's frequency lies up to this share from where the geometry puts it.
SLIP = 0.02


@dataclass(frozen=True)
class Fault:
    """Multiples are named as in `Machine.multiples`."""

    title: str
    symbol: str  # as analysts write its frequency
    multiple: str  # the one that times its impacts
    impacts_per_cycle: int = 1
    sideband_multiple: str | None = None  # the one that spaces its sidebands, or "shaft"

    @property
    def depth_key(self) -> str:
        """Of the measurement of how deeply its comb modulates a band."""
        return f"{self.multiple}_depth_percent"

    def order(self, multiples: Mapping[str, float]) -> float:
        """Its impacts in one turn of the shaft; 0 if its multiple is not known."""
        return self.impacts_per_cycle * multiples.get(self.multiple, 0)

    def sideband_order(self, multiples: Mapping[str, float]) -> float:
        """The spacing of its sidebands over the shaft's frequency; 0 if it has none, or that is not known."""
        return {**multiples, "shaft": 1.0}.get(self.sideband_multiple or "", 0)


# By the key of the finding, which is also the role of a label. Stored models depend on this order.
FAULTS = {
    "outer": Fault(Message("Outer race"), "BPFO", "bpfo"),
    "inner": Fault(Message("Inner race"), "BPFI", "bpfi", sideband_multiple="shaft"),
    "ball": Fault(Message("Ball or roller"), "2×BSF", "bsf", impacts_per_cycle=2, sideband_multiple="ftf"),
    "cage": Fault(Message("Cage"), "FTF", "ftf"),
}
