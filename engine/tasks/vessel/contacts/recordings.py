"""The contacts in any number of recordings: of several hydrophones, on several channels, some of them broken."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field

from engine.core.threads import in_parallel
from engine.data.examples import Example
from engine.errors import InputError
from engine.messages import Message
from engine.model.task import Task
from engine.pipelines.pipeline import Failure
from engine.pipelines.recordings.sensors import open_sensors
from engine.progress import Progress
from engine.tasks.vessel.contacts.covered import overlap
from engine.tasks.vessel.contacts.enrolled import Enrolled
from engine.tasks.vessel.contacts.likeness import Library
from engine.tasks.vessel.contacts.listening import SHORTEST_S, Listened, Located, listen, require_listenable
from engine.tasks.vessel.contacts.signature import Signature
from engine.tasks.vessel.contacts.site import Site
from engine.tasks.vessel.contacts.slices import SLICE_S, Slices
from engine.tasks.vessel.contacts.tapes import Piece, Tape, tapes_by_hydrophone

LONGEST_SOUGHT_S = 120
SAME_TIME_SHARE = 0.5  # of the shorter of two contacts on two channels


@dataclass
class Survey:
    """What was found, and where it was sought."""

    contacts: list[Located] = field(default_factory=list)  # in the order of the files, and then of time
    pieces: list[Piece] = field(default_factory=list)  # all that was listened to
    failures: list[Failure[Example]] = field(default_factory=list)
    notes: list[str] = field(default_factory=list)


def survey(task: Task, examples: Sequence[Example], enrolled: Enrolled, progress: Progress) -> Survey:
    """A file that cannot be read does not stop the rest."""
    found, examples = Survey(), list(dict.fromkeys(examples))
    for example in examples:
        progress.check()
        try:
            found.pieces += _pieces_of(task, example)
        except InputError as error:
            found.failures.append(Failure(example, error.about(example.path)))
    hydrophones = tapes_by_hydrophone(found.pieces)

    def listen_at(tapes: list[Tape]) -> tuple[list[Tape], Listened | InputError]:
        try:
            return tapes, listen(
                tapes, enrolled.site_lines, progress if len(hydrophones) == 1 else progress.silent()
            )
        except InputError as error:
            return tapes, error

    while hydrophones:
        again: list[Piece] = []
        for done, (tapes, listened) in enumerate(in_parallel(listen_at, hydrophones), 1):
            progress.update(done / len(hydrophones))
            pieces = [piece for tape in tapes for piece in tape.pieces]
            if isinstance(listened, Listened):
                found.contacts += listened.contacts
                found.notes += _notes_on(listened, pieces)
                continue
            broken = [piece for piece in pieces if piece.example.path == listened.path] or pieces
            found.failures += [Failure(piece.example, listened) for piece in broken]
            found.pieces = [piece for piece in found.pieces if piece not in broken]
            again += [piece for piece in pieces if piece not in broken]
        hydrophones = tapes_by_hydrophone(again)
    found.failures = list({failure.source: failure for failure in found.failures}.values())
    places = {(example.path, example.stated_span_s): place for place, example in enumerate(examples)}
    found.contacts = sorted(
        _once_each(found.contacts),
        key=lambda each: (places[each.recording.path, each.recording.stated_span_s], each.contact.start_s),
    )
    return found


def signature_in(example: Example, progress: Progress) -> Signature:
    """Of the longest contact in a recording or a part of one. If it has none, that of all its first minutes."""
    piece = Piece(example, example.open())
    require_listenable(piece)
    tape = Tape((piece,))
    if found := [each.contact for each in listen([tape], None, progress).contacts]:
        return max(found, key=lambda contact: contact.end_s - contact.start_s).signature
    slices = Slices.of(tape.read(0, round(LONGEST_SOUGHT_S * tape.sample_rate_hz)), tape.sample_rate_hz)
    if not slices.with_signal.any():
        raise InputError(
            Message("Searching needs at least {seconds} s of sound.", seconds=SLICE_S), example.path
        )
    return Signature.of(slices, slices.with_signal, Slices.blank(1), Site().lines)


def _pieces_of(task: Task, example: Example) -> list[Piece]:
    pieces = [Piece(example, signal) for signal in open_sensors(task, None, example).to_judge]
    for piece in pieces:
        require_listenable(piece)
    signal = pieces[0].signal
    if signal.end_s - signal.start_s < SHORTEST_S and pieces[0].clock is None:
        reason = Message(
            "The recording is too short: {duration_s:.3g} s, where a contact needs {needed_s} s.",
            duration_s=signal.end_s - signal.start_s,
            needed_s=SHORTEST_S,
        )
        raise InputError(reason)
    return pieces


def _notes_on(listened: Listened, pieces: Sequence[Piece]) -> Iterator[str]:
    where = Message(
        "{file}, channel {channel}", file=pieces[0].example.name, channel=pieces[0].signal.channel.name
    )
    if len(pieces) > 1:
        where = Message.counted(
            "{first} and {count:,} more file",
            "{first} and {count:,} more files",
            len(pieces) - 1,
            first=where,
        )
    if listened.heard_s < SHORTEST_S:
        yield Message("{where}: too short to hear a contact in.", where=where)
    if listened.lost_s:
        yield Message(
            "{where}: {lost_s:,.0f} s of {heard_s:,.0f} s have no signal, so nothing could be heard then.",
            where=where,
            lost_s=listened.lost_s,
            heard_s=listened.heard_s,
        )
    if listened.may_hide_a_vessel:
        yield Message(
            "{where}: what is always there sounds like a vessel. One that stays is no contact.", where=where
        )
    if listened.site_lines_hz:
        yield Message(
            "{where}: the lines at {lines} Hz are always there, so they are taken for the site's own.",
            where=where,
            lines=[round(hertz) for hertz in listened.site_lines_hz],
        )


def _once_each(contacts: Sequence[Located]) -> list[Located]:
    """A passage that several channels hear is kept on the one that hears it for longest."""
    by_file: dict[object, list[Located]] = {}
    for located in sorted(contacts, key=lambda each: each.contact.start_s - each.contact.end_s):
        kept = by_file.setdefault((located.recording.path, located.recording.stated_span_s), [])
        if not any(_is_the_same(located, other) for other in kept):
            kept.append(located)
    return [located for kept in by_file.values() for located in kept]


def _is_the_same(shorter: Located, longer: Located) -> bool:
    one, other = shorter.contact, longer.contact
    shared_s = overlap((one.start_s, one.end_s), (other.start_s, other.end_s))
    if shorter.channel == longer.channel or shared_s < SAME_TIME_SHARE * (one.end_s - one.start_s):
        return False
    return bool(Library([other.signature]).margins(one.signature)[0] > 0)
