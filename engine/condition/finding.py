"""One thing that is wrong, with its own evidence."""

from dataclasses import dataclass

from engine.condition.state import State
from engine.figures.types import Figure


@dataclass(frozen=True)
class Finding:
    """The headline, the sentence and the plots all come from here, so they cannot disagree."""

    key: str  # such as `outer`; for a limit that is passed its measurement's, and for a model the verdict
    state: State
    title: str  # a few words, such as "Outer race"
    evidence: str  # the sentences that say what shows it
    action: str  # what to do
    names_cause: bool = False  # as a fault does. A level that is too high, or `unknown`, is only a symptom.
    weight: float = 0.0  # the strength of its evidence, which orders findings that are otherwise equal
    figures: tuple[Figure, ...] = ()
    span_s: tuple[float, float] | None = None  # where in the recording the evidence is
    yields_to: tuple[str, ...] = ()  # the keys of findings that say the same, more exactly
    explains: str | None = None  # the key of a limit whose passing it explains, and whose state it takes
    measured_by: str | None = None  # the key of the measurement that follows this fault best

    @property
    def rank(self) -> tuple[int, float]:
        """Higher for the weightier finding."""
        return self.state.severity(is_named=self.names_cause), self.weight
