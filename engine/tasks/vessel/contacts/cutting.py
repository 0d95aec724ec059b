"""Cutting some minutes of slices into the passages that they hold."""

from collections.abc import Iterator

import numpy as np

from engine.condition.events import EventFinder, EventRule
from engine.dsp.spectrum import decibels
from engine.tasks.vessel.contacts.contact import Contact
from engine.tasks.vessel.contacts.overlaps import SAME_PATTERN, heard_throughout, parts_of
from engine.tasks.vessel.contacts.persistence import zone_levels_db
from engine.tasks.vessel.contacts.signature import Signature
from engine.tasks.vessel.contacts.site import STEADY_SHARE
from engine.tasks.vessel.contacts.slices import SLICE_S, Slices
from engine.tasks.vessel.contacts.stretches import Heard, Stretch

# A slice weighs its strength. An event is over after 20 s without evidence.
CONTACT_RULE = EventRule(needed=4, patience=2, steady_windows=1, naming_windows=1)
FEWEST_SLICES = 2  # that speak for a vessel
AMBIENT_SIDE_SLICES = 5  # so many on one side of a passage show what is not the vessel's
AMBIENT_LINE_SLICES = 90  # and so many on either side show the faint lines that it does not drown
DOUBTED_SLICES = 15  # the mean of fewer is more noise than lines, and so is shrunk
# A vessel may fade for this share of the time for which it was heard, and still be the same contact.
FADE_SHARE = 0.5


def contacts_in(heard: Heard, settled: int = 0) -> list[Contact]:
    """In order, with times from the first slice. The slices before `settled` serve only to show the ambient."""
    is_ambient = heard.slices.with_signal & (heard.strength < 1)
    events = _joined(heard, _events(heard, settled))
    for event in events:
        is_ambient[max(0, event.first - 1) : event.stop + 1] = False
    return [
        contact
        for event in events
        for contact in _contacts_of(heard, event, _ambient_around(heard, event, is_ambient))
    ]


def _events(heard: Heard, settled: int) -> list[Stretch]:
    weights = np.where(heard.strength >= 1, heard.strength, 0)
    weights[:settled] = 0
    finder = EventFinder(CONTACT_RULE, class_count=1)
    finder.push(np.zeros(len(weights), int), weights)
    if not settled:  # it may be all that there is, and too short for the usual proof
        finder.finish()
    proven = (event for event in finder.events if event.counts.total() >= FEWEST_SLICES)
    return [_trimmed(heard, Stretch(event.first, event.last + 1)) for event in proven]


def _trimmed(heard: Heard, event: Stretch) -> Stretch:
    """Without the stray slices at its ends: the part in which the evidence most exceeds what is needed."""
    totals = np.append(0, np.cumsum(heard.strength[event.rows] - 1))
    stop = max(1, int((totals - np.minimum.accumulate(totals)).argmax()))
    return Stretch(event.first + int(totals[:stop].argmin()), event.first + stop)


def _joined(heard: Heard, events: list[Stretch]) -> list[Stretch]:
    joined = events[:1]
    for event in events[1:]:
        earlier = joined[-1]
        is_near = event.first - earlier.stop <= FADE_SHARE * max(len(earlier), len(event))
        if is_near and heard.correlation(earlier, event) >= SAME_PATTERN:
            joined[-1] = Stretch(earlier.first, event.stop)
        else:
            joined.append(event)
    return joined


def _ambient_around(heard: Heard, event: Stretch, is_ambient: np.ndarray) -> Slices:
    """One slice: the level of the nearest on either side, and the lines of many. Blank if there are too few."""
    quiet, slices = np.flatnonzero(is_ambient), heard.slices
    sides = (
        quiet[quiet < event.first][-AMBIENT_SIDE_SLICES:],
        quiet[quiet >= event.stop][:AMBIENT_SIDE_SLICES],
    )
    medians = [np.median(slices.bands[rows], axis=0) for rows in sides if len(rows) == AMBIENT_SIDE_SLICES]
    ambient = Slices.blank(1)
    if medians:
        near = quiet[
            (quiet >= event.first - AMBIENT_LINE_SLICES) & (quiet < event.stop + AMBIENT_LINE_SLICES)
        ]
        ambient.bands[0] = np.mean(medians, axis=0)
        ambient.lines_db[0] = slices.lines_db[near].sum(axis=0) / (len(near) + DOUBTED_SLICES)
    return ambient


def _contacts_of(heard: Heard, event: Stretch, ambient: Slices) -> Iterator[Contact]:
    parts = parts_of(heard, event)
    wholes = [heard_throughout(heard, part, event) for part in parts]
    for part, whole in zip(parts, wholes, strict=True):
        level_db = heard.level_db(part)
        peak = int(level_db.argmax())
        ambient_db = zone_levels_db(decibels(ambient.bands[0])) @ heard.level_weights(part)
        yield Contact(
            start_s=whole.first * SLICE_S,
            peak_s=(part.first + peak + 0.5) * SLICE_S,
            end_s=whole.stop * SLICE_S,
            rise_db=float(level_db[peak] - ambient_db) if ambient.with_signal[0] else None,
            signature=_signature(heard, part, ambient),
            overlaps=any(other is not whole and other.shared_with(whole) > 1 for other in wholes),
        )


def _signature(heard: Heard, part: Stretch, ambient: Slices) -> Signature:
    slices, site = heard.slices[part.rows], heard.site
    # A passage that fills so much of the site's memory has itself made the lines that seem steady.
    is_all_there_was = len(part) >= STEADY_SHARE * site.remembered_slices
    return Signature.of(
        slices,
        heard.strength[part.rows],
        ambient,
        site.known_lines if is_all_there_was else site.lines,
    )
