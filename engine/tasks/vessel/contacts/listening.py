"""Finding the contacts in recordings, on all cores."""

import threading
from collections import OrderedDict, deque
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from datetime import datetime

import numpy as np

from engine.core.files import Revision, quick_digest
from engine.core.formatting import number_text
from engine.core.threads import in_parallel
from engine.data.examples import Example
from engine.errors import InputError
from engine.messages import Message
from engine.progress import Progress
from engine.tasks.vessel.contacts.contact import Contact
from engine.tasks.vessel.contacts.covered import Covered, source_of
from engine.tasks.vessel.contacts.finder import ContactFinder
from engine.tasks.vessel.contacts.site import Site
from engine.tasks.vessel.contacts.slices import SLICE_S, Slices, slice_frames
from engine.tasks.vessel.contacts.tapes import Piece, Tape
from engine.tasks.vessel.features import NARROWEST_BAND_HZ
from engine.tasks.vessel.propeller import frames_for_propeller, propeller_in

BLOCK_FRAMES = 1 << 20  # are read and sliced in one go
REVIEWED_SLICES = 900  # half an hour. The site is learnt so far ahead, and contacts are sought in such steps.
SHORTEST_S = 3 * SLICE_S
SLOWEST_RATE_HZ, FASTEST_RATE_HZ = 2.5 * NARROWEST_BAND_HZ, 2_000_000
REMEMBERED_RESULTS = 32


@dataclass(frozen=True, eq=False)
class Located:
    """A contact, with times from the start of the file in which it begins."""

    contact: Contact
    recording: Example  # that file
    channel: str
    clock: datetime | None  # when it began
    sound: Example | None  # the loudest part, to look at and to enrol
    sound_digest: str | None  # of its file
    last_file: str | None = None  # where it ends, if that is another
    is_live: bool = False  # then there is no such file, and the times are from the start of the watch
    later_parts: tuple[Covered, ...] = ()  # what lies in the files that follow


@dataclass(frozen=True, eq=False)
class Listened:
    """What one hydrophone's recordings hold."""

    contacts: tuple[Located, ...]
    heard_s: float
    lost_s: float  # of that, without a signal
    site_lines_hz: tuple[float, ...]  # the steady lines that were discounted, other than the mains
    may_hide_a_vessel: bool  # what was discounted sounds like one


_latest: OrderedDict[object, Listened] = OrderedDict()
_latest_lock = threading.Lock()


def is_listenable(sample_rate_hz: float) -> bool:
    return SLOWEST_RATE_HZ <= sample_rate_hz <= FASTEST_RATE_HZ


def require_listenable(piece: Piece) -> None:
    if not is_listenable(rate_hz := piece.signal.sample_rate_hz):
        reason = Message(
            "Contacts are sought at sample rates from {slowest} to {fastest} Hz, and this is {rate} Hz.",
            slowest=number_text(SLOWEST_RATE_HZ),
            fastest=number_text(FASTEST_RATE_HZ),
            rate=number_text(rate_hz),
        )
        raise InputError(reason, piece.example.path)


def listen(tapes: Sequence[Tape], known_lines: np.ndarray | None, progress: Progress) -> Listened:
    """The `tapes` are of one hydrophone, in order. The last results are kept, since several pages ask for them."""
    pieces = [piece for tape in tapes for piece in tape.pieces]
    revisions = [Revision.of(piece.example.path) for piece in pieces]
    key = (
        tuple((piece.example.edited(channel=piece.signal.channel.name), piece.clock) for piece in pieces),
        tuple(revisions),
        None if known_lines is None else known_lines.tobytes(),
    )
    with _latest_lock:
        listened = _latest.get(key)
    if listened is None:
        listened = _listen(tapes, Site(known_lines), progress)
        for revision in revisions:
            revision.check()
        with _latest_lock:
            _latest[key] = listened
            while len(_latest) > REMEMBERED_RESULTS:
                _latest.popitem(last=False)
    return listened


def _listen(tapes: Sequence[Tape], site: Site, progress: Progress) -> Listened:
    contacts: list[Located] = []
    finder, heard, lost = ContactFinder(site), 0, 0
    for tape, slices, is_last in _after_learning(_sliced(tapes, progress), site):
        heard, lost = heard + len(slices), lost + int(np.count_nonzero(~slices.with_signal))
        finder.push(slices)
        if is_last or heard % REVIEWED_SLICES < len(slices):
            contacts += [_located(tape, contact) for contact in finder.review(is_last=is_last)]
        finder = ContactFinder(site) if is_last else finder
    return Listened(
        tuple(contacts), heard * SLICE_S, lost * SLICE_S, site.tallest_lines_hz, site.may_hide_a_vessel
    )


Block = tuple[Tape, Slices, bool]  # and whether it is the tape's last


def _sliced(tapes: Sequence[Tape], progress: Progress) -> Iterator[Block]:
    length = slice_frames(tapes[0].sample_rate_hz)
    step = length * max(1, BLOCK_FRAMES // length)
    starts = [(tape, start) for tape in tapes for start in range(0, tape.frames, step)]

    def sliced(place: tuple[Tape, int]) -> Block:
        tape, start = place
        with np.errstate(all="ignore"):
            return (
                tape,
                Slices.of(tape.read(start, start + step), tape.sample_rate_hz),
                start + step >= tape.frames,
            )

    for done, block in enumerate(in_parallel(sliced, starts)):
        progress.update(done / len(starts))
        yield block


def _after_learning(blocks: Iterator[Block], site: Site) -> Iterator[Block]:
    """So that the site's lines are discounted from the first minute."""
    ahead: deque[Block] = deque()
    count = 0
    for block in blocks:
        site.learn(block[1])
        ahead.append(block)
        count += len(block[1])
        while count > REVIEWED_SLICES:
            count -= len(ahead[0][1])
            yield ahead.popleft()
    yield from ahead


def _located(tape: Tape, contact: Contact) -> Located:
    def frame_at(time_s: float) -> int:
        return round(time_s / SLICE_S * slice_frames(tape.sample_rate_hz))

    loudest = [frame_at(time_s) for time_s in contact.loudest_s]
    with np.errstate(all="ignore"):
        samples = tape.read(*frames_for_propeller(*loudest))
        contact = replace(contact, propeller=propeller_in(samples, tape.sample_rate_hz))
    (first, _), (last, ends_at_s) = (
        tape.place_of(frame_at(contact.start_s)),
        tape.place_of(frame_at(contact.end_s) - 1),
    )
    later_parts = tuple(
        Covered(
            source_of(quick_digest(piece.example.path), piece.signal.channel.name),
            piece.signal.start_s,
            ends_at_s if piece is last else piece.signal.end_s,
        )
        for piece in tape.pieces[tape.pieces.index(first) + 1 : tape.pieces.index(last) + 1]
    )
    sound = tape.excerpt(*loudest)
    return Located(
        contact.retimed(lambda time_s: round(tape.seconds_in(first, frame_at(time_s)), 3)),
        first.example,
        first.signal.channel.name,
        first.clock,
        sound,
        quick_digest(sound.path),
        None if last is first else last.example.file,
        later_parts=later_parts,
    )
