"""Devices that are named inside the names of columns, as in "cpu:router-1" or "if:Gi0/1:errors". They are *parts*.

Words that stand in one another's place in otherwise equal names are a family. The family that most columns
name is that of the devices, unless it only says which way or which statistic, as "rx" and "max" do.
"""

import re
from collections import Counter, defaultdict
from collections.abc import Sequence
from functools import lru_cache

# The second is tried only if the first gives no parts, since the names of devices often hold dots.
_WORDS = (re.compile(r"[^:+|,;=@\s{}\[\]()\"]+"), re.compile(r"[^:+|,;=@\s{}\[\]()\"._]+"))
_NO_DEVICE = re.compile(r"[\d.]+|[rt]x|in|out|up|down|read|write|min|max|avg|mean|sum|total|p\d+", re.I)
LEAST_SHARE = 0.5  # of the columns, that a family must name
NEAR_SHARE = (
    0.9  # families that name so nearly as many columns tie, and the one with numbers in its words wins
)
FEWEST_PLAIN = 3  # words, and columns for each, in a family with no numbers


@lru_cache(maxsize=8)
def parts_of(names: tuple[str, ...]) -> dict[str, str]:
    """The part that each of these columns belongs to, for those that belong to one."""
    for word in _WORDS:
        families = [family for family in _families(names, word) if _may_be_devices(family, len(names))]
        if families:
            most = max(map(len, families))
            near = (family for family in families if len(family) >= NEAR_SHARE * most)
            return max(near, key=lambda family: (_is_numbered(family), len(family)))
    return {}


def _families(names: Sequence[str], word: re.Pattern[str]) -> list[dict[str, str]]:
    """Each as the word of it that each column's name holds."""
    words_by_setting: dict[tuple[str, str], set[str]] = defaultdict(set)  # what stands before and after
    for name in names:
        for match in word.finditer(name):
            if match[0] != name:
                words_by_setting[name[: match.start()], name[match.end() :]].add(match[0])
    families: list[set[str]] = []
    for words in words_by_setting.values():
        if len(words) > 1:
            related = [family for family in families if family & words]
            families = [family for family in families if not family & words] + [words.union(*related)]
    words_of = {name: word.findall(name) for name in names}
    return [
        {
            name: held[0]
            for name, words in words_of.items()
            if (held := [each for each in words if each in family])
        }
        for family in families
    ]


def _may_be_devices(family: dict[str, str], column_count: int) -> bool:
    columns_of = Counter(family.values())
    if len(family) < LEAST_SHARE * column_count or any(map(_NO_DEVICE.fullmatch, columns_of)):
        return False
    columns_each = len(family) / len(columns_of)
    return columns_each >= 1.5 if _is_numbered(family) else min(len(columns_of), columns_each) >= FEWEST_PLAIN


def _is_numbered(family: dict[str, str]) -> bool:
    words = set(family.values())
    return 2 * sum(any(map(str.isdigit, word)) for word in words) > len(words)
