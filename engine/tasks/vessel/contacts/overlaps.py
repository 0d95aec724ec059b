"""Telling two vessels from one, where the sound does not die away between them."""

import numpy as np

from engine.tasks.vessel.contacts.stretches import Heard, Stretch

# Two stretches are different sounds if their patterns correlate less than this.
SAME_PATTERN = 0.3
SHORTEST_PART_SLICES = 8
MOST_CUTS = 40  # that are tried in one stretch
CLEAR_STRENGTH = 1.5  # both parts must be as strong as this, since a faint one is like nothing
VALLEY_DB = 3.0  # by which the level falls in a lull
OWN_PEAK_DB = 0.3  # by which it must fall at all, for each to have its own closest approach
TOGETHER_SLICES = 3
PRESENT_DEVIATIONS = 3  # by which a slice must match a vessel's pattern, for that to be heard under another


def parts_of(heard: Heard, event: Stretch) -> list[Stretch]:
    """One for each vessel. The event is cut where the sound before and the sound after have least in common."""
    cuts = range(event.first + SHORTEST_PART_SLICES, event.stop - SHORTEST_PART_SLICES + 1)
    pairs = [
        (Stretch(event.first, cut), Stretch(cut, event.stop)) for cut in cuts[:: 1 + len(cuts) // MOST_CUTS]
    ]
    correlations = {
        pair: heard.correlation(*_far_ends(*pair))
        for pair in pairs
        if all(np.median(heard.strength[part.rows]) >= CLEAR_STRENGTH for part in pair)
    }
    for pair in sorted(correlations, key=correlations.__getitem__):
        if correlations[pair] < SAME_PATTERN and _are_two_vessels(heard, *pair, event):
            return [part for side in pair for part in parts_of(heard, side)]
    return [event]


def _far_ends(before: Stretch, after: Stretch) -> tuple[Stretch, Stretch]:
    """Without the thirds beside the cut, where both may be heard."""
    return Stretch(before.first, before.stop - len(before) // 3), Stretch(
        after.first + len(after) // 3, after.stop
    )


def _are_two_vessels(heard: Heard, before: Stretch, after: Stretch, event: Stretch) -> bool:
    """One vessel may change its sound. Two each have a closest approach, and a lull or a time together between."""
    before_db, after_db = heard.level_db(before), heard.level_db(after)
    depth_db = min(before_db.max() - before_db[-1], after_db.max() - after_db[0])
    together = heard_throughout(heard, before, event).shared_with(heard_throughout(heard, after, event))
    return depth_db >= VALLEY_DB or (depth_db >= OWN_PEAK_DB and together >= TOGETHER_SLICES)


def heard_throughout(heard: Heard, part: Stretch, event: Stretch) -> Stretch:
    """The part, with the slices on either side in which its pattern is still heard under another vessel's."""
    pattern, _ = heard.pattern(part)
    matches = heard.patterns[event.rows] @ pattern / np.linalg.norm(pattern)

    def reach(outwards: np.ndarray) -> int:
        """The other vessel matches a little too, as its far end shows."""
        if not len(outwards):
            return 0
        is_absent = outwards < PRESENT_DEVIATIONS + max(0, np.median(outwards[-1 - len(outwards) // 3 :]))
        return int(is_absent.argmax())

    before, after = matches[: part.first - event.first][::-1], matches[part.stop - event.first :]
    return Stretch(part.first - reach(before), part.stop + reach(after))
