"""What is known of the machine: its speed, its bearing and its sensor."""

import math
from typing import Self

from pydantic import model_validator

from engine.core.settings import Settings, setting

_ORDER = "× shaft"


class Machine(Settings):
    """Fault frequencies come from multiples of the shaft speed where given, and else from the geometry."""

    rpm: float | None = setting(
        None, "Shaft speed", "Turns of the shaft a minute.", unit="rpm", low=1, high=200_000
    )
    bpfo: float | None = setting(
        None, "Outer race, BPFO", "Impacts a turn of the shaft.", unit=_ORDER, low=0.5, high=60
    )
    bpfi: float | None = setting(
        None, "Inner race, BPFI", "Impacts a turn of the shaft.", unit=_ORDER, low=0.5, high=60
    )
    bsf: float | None = setting(
        None,
        "Ball spin, BSF",
        "Turns of a ball for one of the shaft; not doubled.",
        unit=_ORDER,
        low=0.3,
        high=40,
    )
    ftf: float | None = setting(
        None, "Cage, FTF", "Turns of the cage for one of the shaft.", unit=_ORDER, low=0.1, high=0.9
    )
    balls: int | None = setting(None, "Balls or rollers", "How many in one row.", low=3, high=120)
    ball_diameter_mm: float | None = setting(
        None, "Ball diameter", "Of one ball or roller.", unit="mm", low=0.01
    )
    pitch_diameter_mm: float | None = setting(
        None, "Pitch diameter", "Of the circle through the balls' centres.", unit="mm", low=0.01
    )
    contact_angle_deg: float | None = setting(
        None, "Contact angle", "Leave it empty for a radial bearing.", unit="°", low=0, high=90
    )
    units_per_g: float | None = setting(
        None,
        "Sensor scale",
        "The file's value for 1 g: 1 if it is in g, 9.81 for m/s².",
        unit="per g",
        low=1e-12,
    )

    @model_validator(mode="after")
    def _balls_fit(self) -> Self:
        if (self.ball_diameter_mm or 0) >= (self.pitch_diameter_mm or math.inf):
            raise ValueError("The ball diameter must be smaller than the pitch diameter.")
        return self

    @property
    def shaft_hz(self) -> float | None:
        return self.rpm / 60 if self.rpm else None

    @property
    def multiples(self) -> dict[str, float]:
        """Those of bpfo, bpfi, bsf and ftf that are known."""
        derived = {}
        if self.balls and self.ball_diameter_mm and self.pitch_diameter_mm:
            size = self.ball_diameter_mm / self.pitch_diameter_mm
            ratio = size * math.cos(math.radians(self.contact_angle_deg or 0))
            derived = {
                "bpfo": self.balls / 2 * (1 - ratio),
                "bpfi": self.balls / 2 * (1 + ratio),
                "bsf": (1 - ratio**2) / (2 * size),
                "ftf": (1 - ratio) / 2,
            }
        return derived | {
            name: value for name in ("bpfo", "bpfi", "bsf", "ftf") if (value := getattr(self, name))
        }

    @property
    def missing(self) -> str:
        """What must still be given before fault frequencies can be looked for."""
        has_faults = bool(self.multiples.keys() - {"ftf"})
        wanted = ["the shaft speed"] * (not self.rpm) + ["the bearing's multiples or geometry"] * (
            not has_faults
        )
        return " and ".join(wanted)
