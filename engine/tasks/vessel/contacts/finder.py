"""Follows one channel for any length of time, in flat memory. Files and live input both take it."""

import numpy as np

from engine.tasks.vessel.contacts.contact import Contact
from engine.tasks.vessel.contacts.cutting import AMBIENT_LINE_SLICES, FADE_SHARE, contacts_in
from engine.tasks.vessel.contacts.site import Site
from engine.tasks.vessel.contacts.slices import SLICE_S, Slices
from engine.tasks.vessel.contacts.stretches import Heard

QUIET_S = 90  # after a contact, before it is taken to be over
LONGEST_S = 2 * 3600  # a sound that lasts longer is logged in parts


class ContactFinder:
    """The `site` must have learnt what is pushed, and may have learnt further ahead."""

    def __init__(self, site: Site) -> None:
        self.open: list[Contact] = []  # those that may yet grow or change, as of the last `review`
        self._site = site
        self._held: list[Slices] = []
        self._first = 0  # the number of the first slice that is held
        self._settled = 0  # of those that are held, so many belong to contacts that are over

    @property
    def held_slices(self) -> int:
        return sum(map(len, self._held))

    def push(self, slices: Slices) -> None:
        self._held.append(slices)

    def review(self, *, is_last: bool = False) -> list[Contact]:
        """The contacts that are newly over. With `is_last`, that is all of them."""
        if not self.held_slices:
            return []
        held, held_s = Slices.joined(self._held), self.held_slices * SLICE_S
        contacts = contacts_in(Heard(held, self._site), self._settled)
        is_full = is_last or held_s - self._settled * SLICE_S >= LONGEST_S
        over = len(contacts) if is_full else _count_over(contacts, held_s)
        offset_s = self._first * SLICE_S
        retimed = [contact.retimed(lambda time_s: time_s + offset_s) for contact in contacts]
        self.open = retimed[over:]

        still_needed_s = min((each.start_s for each in contacts[over:]), default=held_s - QUIET_S)
        settled_s = max((each.end_s for each in contacts[:over]), default=self._settled * SLICE_S)
        dropped = max(0, int(still_needed_s / SLICE_S) - AMBIENT_LINE_SLICES)
        self._held = [held[np.arange(dropped, len(held))]]
        self._first, self._settled = self._first + dropped, max(0, int(settled_s / SLICE_S) - dropped)
        return retimed[:over]


def _count_over(contacts: list[Contact], now_s: float) -> int:
    """How many of the first can no longer come back. Those that touch are over together."""
    count, quiet_by_s = 0, 0.0
    for position, contact in enumerate(contacts):
        wait_s = max(QUIET_S, FADE_SHARE * (contact.end_s - contact.start_s))
        quiet_by_s = max(quiet_by_s, contact.end_s + wait_s)
        is_clear = all(later.start_s > contact.end_s for later in contacts[position + 1 :])
        if quiet_by_s <= now_s and is_clear:
            count = position + 1
    return count
