"""How the names of columns, channels and labels are compared and kept apart."""

import unicodedata
from collections import Counter
from collections.abc import Sequence


def match_key(name: str) -> str:
    """The form in which names and labels are compared: letter case, spacing and width do not count."""
    return " ".join(unicodedata.normalize("NFKC", name).casefold().split())


def distinct_names(names: Sequence[str]) -> list[str]:
    """The names in order, with " 2", " 3" and so on after any that matches an earlier one."""
    taken: set[str] = set()
    repeats: Counter[str] = Counter()
    distinct = []
    for name in names:
        candidate = name
        while match_key(candidate) in taken:
            repeats[match_key(name)] += 1
            candidate = f"{name} {repeats[match_key(name)] + 1}"
        taken.add(match_key(candidate))
        distinct.append(candidate)
    return distinct
