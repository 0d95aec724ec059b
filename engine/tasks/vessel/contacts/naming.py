"""What a contact is called, from how well it matches the vessels that have names."""

from collections.abc import Iterable
from dataclasses import dataclass

from engine.tasks.vessel.contacts.likeness import POSSIBLE_MARGIN, margin_of, score_of

RUNNERS_UP = 3
WORTH_LISTING = 0.05  # the least score of a runner-up
LEAST_NAMING_SCORE = 0.501  # scores are rounded, and a half is not enough


@dataclass(frozen=True)
class Match:
    name: str
    margin: float  # above 0 it is good enough
    is_background: bool = False


@dataclass(frozen=True)
class Naming:
    """Scores run from 0 to 1, and a half is needed for a name."""

    name: str | None = None  # None for a stranger
    score: float = 0.0  # of the name; for a stranger, of the nearest
    is_background: bool = False  # it is a sound that the user has said is no vessel
    possibly: str | None = None  # a likely match that falls short
    runners_up: tuple[tuple[str, float], ...] = ()  # the other names, with their scores

    @classmethod
    def of(cls, matches: Iterable[Match]) -> "Naming":
        """A vessel that matches outranks background that matches better, so that nothing hides it."""

        def rank(match: Match) -> tuple[bool, float]:
            is_matching_vessel = match.margin > 0 and not match.is_background
            return is_matching_vessel, match.margin

        best_by_name: dict[str, Match] = {}
        for match in sorted(matches, key=rank, reverse=True):
            best_by_name.setdefault(match.name, match)
        ranked = list(best_by_name.values())
        if not ranked:
            return cls()
        best, is_named = ranked[0], ranked[0].margin > 0
        rest = ranked[1:] if is_named else ranked
        others = [(each.name, score_of(each.margin)) for each in rest if not each.is_background]
        return cls(
            best.name if is_named else None,
            score_of(best.margin),
            is_named and best.is_background,
            best.name if POSSIBLE_MARGIN < best.margin <= 0 and not best.is_background else None,
            tuple(each for each in others[:RUNNERS_UP] if each[1] >= WORTH_LISTING),
        )

    def as_matches(self) -> list[Match]:
        """Those that give this naming again. A stranger has none."""
        if self.name is None:
            return []
        others = (Match(name, margin_of(score)) for name, score in self.runners_up)
        return [Match(self.name, margin_of(max(self.score, LEAST_NAMING_SCORE)), self.is_background), *others]

    @property
    def also_matched(self) -> list[str]:
        """The runners-up that would have been good enough: a sister ship, or a second vessel behind the first."""
        return [name for name, score in self.runners_up if score > score_of(0)]
