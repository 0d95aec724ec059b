"""One entry of the log, and how it is stored."""

import json
from contextlib import suppress
from dataclasses import asdict, astuple, dataclass, replace
from datetime import datetime, timedelta

from engine.condition.finding import Finding
from engine.condition.state import State
from engine.core.files import quick_digest
from engine.data.examples import Example
from engine.data.options import ImportOptions
from engine.errors import InputError
from engine.tasks.vessel.contacts.contact import Contact
from engine.tasks.vessel.contacts.covered import Covered
from engine.tasks.vessel.contacts.findings import contact_finding
from engine.tasks.vessel.contacts.listening import Located
from engine.tasks.vessel.contacts.naming import Naming
from engine.tasks.vessel.contacts.signature import Signature
from engine.tasks.vessel.propeller import Propeller
from engine.workspace.store import Json, Store


@dataclass(frozen=True, eq=False)
class LoggedContact:
    number: int  # in the log, which it keeps when its file is analysed again
    located: Located
    naming: Naming  # with the name that a user has given to its stranger, if any
    stranger: int | None  # shared by all the contacts of one vessel that no model has named
    is_listed: bool = False  # its name, or its stranger's number, is on the list to alarm on
    is_wanted: bool = False  # that, or the name of another vessel that it matches too

    @property
    def contact(self) -> Contact:
        return self.located.contact

    @property
    def name(self) -> str:
        """The vessel's, or a stranger's number, such as U3."""
        return self.naming.name or stranger_name(self.stranger)

    @property
    def is_simulated(self) -> bool:
        return self.located.recording.simulated

    @property
    def state(self) -> State:
        if self.is_wanted:
            return State.ALERT
        return State.GOOD if self.naming.is_background else State.WATCH

    @property
    def finding(self) -> Finding | None:
        return contact_finding(self.contact, self.naming, self.name if self.stranger else None, self.state)

    @property
    def is_all_in_one_file(self) -> bool:
        """Whether its times are those of the file that holds its loudest part."""
        sound = self.located.sound
        return sound is not None and not self.located.is_live and sound.path == self.located.recording.path

    def sound_at_hand(self) -> Example | None:
        """Its loudest part, unless that file has gone or now holds something else."""
        with suppress(InputError):
            if (sound := self.located.sound) and quick_digest(sound.path) == self.located.sound_digest:
                return sound
        return None

    def clock_at(self, time_s: float) -> datetime | None:
        """To the second. None if the recording states no time."""
        clock = self.located.clock
        return clock and (clock + timedelta(seconds=time_s + 0.5)).replace(microsecond=0)


def stranger_name(stranger: int | None) -> str:
    return f"U{stranger}"


def record_of(located: Located, naming: Naming, store: Store) -> str:
    """All that has no column of its own."""
    contact, recording, sound = located.contact, located.recording, located.sound

    def file_record(example: Example) -> Json:
        return {
            "path": store.reference(example.path),
            "options": example.options.given(),
            "file": example.file,
        }

    return json.dumps(
        {
            "recording": file_record(recording),
            "asset": recording.asset,
            "channel": located.channel,
            "clock": located.clock and located.clock.isoformat(),
            "sound": sound and file_record(sound) | {"span_s": [sound.start_s, sound.end_s]},
            "sound_digest": located.sound_digest,
            "last_file": located.last_file,
            "is_live": located.is_live,
            "later_parts": [astuple(part) for part in located.later_parts],
            "peak_s": contact.peak_s,
            "rise_db": contact.rise_db,
            "overlaps": contact.overlaps,
            "propeller": contact.propeller and [contact.propeller.shaft_hz, contact.propeller.blades],
            "naming": asdict(naming),
        }
    )


def from_record(
    text: str, span_s: tuple[float, float], signature: bytes, store: Store, *, is_simulated: bool
) -> tuple[Located, Naming]:
    record = json.loads(text)

    def example_of(stored: Json) -> Example:
        start_s, end_s = stored.get("span_s", (None, None))
        example = Example(
            store.folder / stored["path"], stored["file"], ImportOptions.parse(stored["options"])
        )
        return replace(example, start_s=start_s, end_s=end_s, asset=record["asset"], simulated=is_simulated)

    contact = Contact(
        span_s[0],
        record["peak_s"],
        span_s[1],
        record["rise_db"],
        Signature.from_bytes(signature),
        record["overlaps"],
        record["propeller"] and Propeller(*record["propeller"]),
    )
    located = Located(
        contact,
        example_of(record["recording"]),
        record["channel"],
        record["clock"] and datetime.fromisoformat(record["clock"]),
        record["sound"] and example_of(record["sound"]),
        record["sound_digest"],
        record["last_file"],
        record["is_live"],
        tuple(Covered(*part) for part in record.get("later_parts", ())),
    )
    return located, naming_from(record["naming"])


def naming_from(stored: Json) -> Naming:
    """The first logs hold a list of its fields, without their names."""
    naming = Naming(*stored) if isinstance(stored, list) else Naming(**stored)
    return replace(naming, runners_up=tuple((name, score) for name, score in naming.runners_up))
