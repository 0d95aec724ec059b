"""The vessels that pass one point of a live signal: they join the workspace's log, its history and its alarms."""

import secrets
from collections import deque
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass, field, replace
from datetime import datetime, timedelta
from pathlib import Path

import numpy as np

from engine.condition.finding import Finding
from engine.core.files import quick_digest
from engine.data.examples import Example
from engine.errors import InputError
from engine.live.clips import Clip
from engine.live.ring import Ring
from engine.live.sources import SignalSource
from engine.model.model import Model
from engine.progress import Progress
from engine.tasks.vessel.contacts.contact import Contact
from engine.tasks.vessel.contacts.covered import Covered
from engine.tasks.vessel.contacts.enrolled import Enrolled
from engine.tasks.vessel.contacts.finder import ContactFinder
from engine.tasks.vessel.contacts.findings import contact_finding
from engine.tasks.vessel.contacts.listening import Located
from engine.tasks.vessel.contacts.naming import Naming
from engine.tasks.vessel.contacts.site import Site
from engine.tasks.vessel.contacts.slices import SLICE_S, Slices, slice_frames
from engine.tasks.vessel.measurements import DEMON_SPAN_S
from engine.tasks.vessel.propeller import propeller_in
from engine.workspace.assets.asset import Asset
from engine.workspace.contacts.entering import enter, withdraw
from engine.workspace.contacts.logged import LoggedContact
from engine.workspace.disk_budget import RECORDINGS
from engine.workspace.store import Store

SLICES_FOR_EACH_REVIEW = 300  # so a passage of an hour, which takes longer to review, is reviewed every 12 s
LOGGED_AFTER_S = 12  # of a contact. Less of it would often get a new number although it was heard before.
LOGGED_EVERY_S = 10
STILL_HEARD_S = 10  # since a contact's last evidence
MOST_UNSAVED = 100  # contacts that are over, while the workspace cannot be written


@dataclass(frozen=True)
class Sounding:
    """A contact that is not yet over."""

    contact: Contact
    finding: Finding
    is_heard: bool  # false while it only might come back


@dataclass(eq=False)
class _Followed:
    contact: Contact
    loudest: np.ndarray  # the samples around its closest approach so far
    loudest_from_s: float
    source: str = field(default_factory=lambda: f"live {secrets.token_hex(8)}")  # of its entry in the log
    clip: Example | None = None  # of the `loudest`, once that has been written
    written_to_s: float | None = None
    logged: LoggedContact | None = None
    logged_at_s: float = -np.inf


class LiveContacts:
    """For one thread. Times are in seconds of signal, from the ring's first frame."""

    def __init__(
        self, store: Store, asset: Asset, point: str, source: SignalSource, position: int, model: Model | None
    ) -> None:
        self._store, self._asset, self._point = store, asset, point
        self._source, self._position = source, position
        self._enrolled = Enrolled(model)
        self._site = Site(self._enrolled.site_lines)
        self._finder = ContactFinder(self._site)
        self._length = slice_frames(source.sample_rate_hz)
        self._recent: deque[np.ndarray] = deque(maxlen=DEMON_SPAN_S // SLICE_S)  # the samples of each slice
        self._slices = self._reviewed = 0
        self._open: list[_Followed] = []
        self._over: deque[_Followed] = deque(maxlen=MOST_UNSAVED)
        # The sources of logged contacts that proved to be part of another, or none.
        self._withdrawn: list[str] = []

    @property
    def _now_s(self) -> float:
        return self._slices * SLICE_S

    @property
    def heard_frames(self) -> int:
        return self._slices * self._length

    def listen(self, ring: Ring) -> Iterator[list[Sounding]]:
        """Take in what has come, and say after each step what is sounding.

        So a passage raises its alarm even if it came and went while this thread was kept waiting.
        """
        while (start := self.heard_frames) + self._length <= ring.end:
            samples = ring.read(start, start + self._length, self._position)
            if len(samples) < self._length:  # it has been overwritten
                samples = np.zeros(self._length, np.float32)
            with np.errstate(all="ignore"):
                slices = Slices.of(samples, self._source.sample_rate_hz)
            self._site.learn(slices)
            self._finder.push(slices)
            self._recent.append(samples)
            self._slices += 1
            if self._slices - self._reviewed > self._finder.held_slices // SLICES_FOR_EACH_REVIEW:
                yield self._review(is_last=False)

    def finish(self) -> None:
        """The watch is over, and so is every contact."""
        self._review(is_last=True)

    def _review(self, *, is_last: bool) -> list[Sounding]:
        self._reviewed, earlier = self._slices, self._open
        self._over += [self._followed(each, earlier) for each in self._finder.review(is_last=is_last)]
        self._open = [self._followed(each, earlier) for each in self._finder.open]
        self._withdrawn += [each.source for each in earlier if each.logged]
        found = ((each.contact, self._finding_of(each)) for each in self._open)
        return [
            Sounding(contact, finding, self._now_s - contact.end_s <= STILL_HEARD_S)
            for contact, finding in found
            if finding
        ]

    def save(self, ring: Ring) -> None:
        """Raises `InputError` if the workspace cannot be written. Nothing is lost if it is called again."""
        if self._withdrawn:
            withdraw(self._store, self._withdrawn)
            self._withdrawn = []
        while self._over:
            self._log(self._over[0], ring)
            self._over.popleft()
        for followed in self._open:
            is_due = self._now_s - followed.logged_at_s >= LOGGED_EVERY_S
            if is_due and self._now_s - followed.contact.start_s >= LOGGED_AFTER_S:
                self._log(followed, ring)

    def _followed(self, contact: Contact, earlier: list[_Followed]) -> _Followed:
        """What is known of it so far. Of the `earlier`, the one that it continues is taken out."""
        same = next(
            (each for each in earlier if contact.start_s <= each.contact.peak_s <= contact.end_s), None
        )
        if same:
            earlier.remove(same)
        recent_from_s = self._now_s - len(self._recent) * SLICE_S
        # Until the closest approach lies in the middle of what is kept, the newest samples are the better ones.
        if same and contact.peak_s < recent_from_s + DEMON_SPAN_S / 2:
            return replace(same, contact=replace(contact, propeller=same.contact.propeller))
        first, stop = (
            max(0, int((time_s - recent_from_s) / SLICE_S)) for time_s in (contact.start_s, contact.end_s)
        )
        loudest = np.concatenate([np.empty(0, np.float32), *list(self._recent)[first:stop]])
        contact = replace(contact, propeller=propeller_in(loudest, self._source.sample_rate_hz))
        followed = same or _Followed(contact, loudest, 0)
        from_s = recent_from_s + first * SLICE_S
        return replace(followed, contact=contact, loudest=loudest, loudest_from_s=from_s)

    def _finding_of(self, followed: _Followed) -> Finding | None:
        if followed.logged:
            return replace(
                followed.logged, located=replace(followed.logged.located, contact=followed.contact)
            ).finding
        signature = followed.contact.signature
        return contact_finding(followed.contact, Naming.of(self._enrolled.matches(signature, None)))

    def _log(self, followed: _Followed, ring: Ring) -> None:
        contact, source = followed.contact, followed.source
        clock = self._source.clock_at(ring.end) - timedelta(seconds=ring.end / self._length * SLICE_S)
        recording = Example(
            Path(), self._source.name, asset=self._asset.name, simulated=self._asset.is_simulated
        )
        heard_s = followed.loudest_from_s + len(followed.loudest) / self._length * SLICE_S
        if len(followed.loudest) and followed.written_to_s != heard_s:
            self._write_clip(followed, recording, clock + timedelta(seconds=followed.loudest_from_s))
            followed.written_to_s = heard_s
        digest = None
        with suppress(InputError):  # the disk budget may have dropped it
            digest = quick_digest(followed.clip.path) if followed.clip else None
        located = Located(contact, recording, self._point, clock, followed.clip, digest, is_live=True)
        covered = Covered(source, -np.inf, np.inf)
        (followed.logged,) = enter(self._store, [(source, located)], [covered], self._enrolled, Progress())
        followed.logged_at_s = self._now_s

    def _write_clip(self, followed: _Followed, recording: Example, started_at: datetime) -> None:
        """In place of the one before. On a full disk the contact does without."""
        clip = Clip(followed.loudest[:, None], self._source.sample_rate_hz, ("1",), ("",), started_at)
        path = (
            followed.clip.path
            if followed.clip
            else clip.path_in(self._store.folder / RECORDINGS / self._asset.key, "_contact")
        )
        with suppress(InputError):
            clip.write(path)
            followed.clip = replace(recording, path=path, file=path.name)
