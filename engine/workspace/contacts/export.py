"""Contacts as a table for people, as one for programs, and as a selection table for Raven."""

from collections import Counter
from collections.abc import Mapping, Sequence
from itertools import accumulate
from pathlib import Path
from typing import TYPE_CHECKING

from engine.core.files import replacing
from engine.core.formatting import Cell
from engine.data.examples import Example
from engine.data.outputs import OutputKind, check_output
from engine.figures.types import Grid
from engine.messages import Message, clauses, printable
from engine.tasks.vessel.contacts.likeness import POSSIBLE_MARGIN, score_of
from engine.tasks.vessel.features import LOWEST_HZ, USUAL_BAND_HZ
from engine.workspace.contacts.logged import LoggedContact

if TYPE_CHECKING:
    import polars as pl

MOST_TALLIED = 6  # vessels


def contacts_table(contacts: Sequence[LoggedContact]) -> "pl.DataFrame":
    import polars as pl

    text, number = pl.String, pl.Float64
    columns = {
        "file": text, "channel": text, "start_s": number, "end_s": number, "peak_s": number, "name": text,
        "score": number, "possibly": text, "runners_up": text, "state": text, "overlap": pl.Boolean, "start": text,
        "peak": text, "end": text, "asset": text, "end_file": text, "rise_db": number, "shaft_hz": number,
        "blades": pl.Int64, "blade_hz": number, "simulated": pl.Boolean, "contact": pl.Int64,
    }  # fmt: skip
    return pl.DataFrame([_row(logged) for logged in contacts], schema=columns)


def _row(logged: LoggedContact) -> dict[str, object]:
    located, contact, naming = logged.located, logged.contact, logged.naming
    times_s = {"start": contact.start_s, "peak": contact.peak_s, "end": contact.end_s}
    clocks = {name: logged.clock_at(time_s) for name, time_s in times_s.items()}
    return {
        "file": located.recording.file,
        "channel": located.channel,
        **{f"{name}_s": time_s for name, time_s in times_s.items()},
        "name": logged.name,
        "score": naming.score,
        "possibly": naming.possibly,
        "runners_up": ";".join(name for name, _ in naming.runners_up) or None,
        "state": logged.state.value,
        "overlap": contact.overlaps,
        **{name: clock and clock.isoformat(" ") for name, clock in clocks.items()},
        "asset": located.recording.asset,
        "end_file": located.last_file,
        "rise_db": contact.rise_db and round(contact.rise_db, 1),
        "shaft_hz": contact.propeller and round(contact.propeller.shaft_hz, 3),
        "blades": contact.propeller and contact.propeller.blades,
        "blade_hz": contact.propeller and round(contact.propeller.blade_hz, 2),
        "simulated": logged.is_simulated,
        "contact": logged.number,
    }


def contacts_grid(
    contacts: Sequence[LoggedContact], title: str, *, with_numbers: bool = False, with_scores: bool = True
) -> Grid:
    """Columns that would be empty are left out."""
    columns: dict[str, list[Cell]] = {
        Message("No."): [each.number if with_numbers else None for each in contacts],
        Message("Vessel"): [shown_name(each) for each in contacts],
        Message("State"): [each.state for each in contacts],
        Message("Date"): [_date_text(each) for each in contacts],
        Message("Start"): [time_text(each, each.contact.start_s) for each in contacts],
        Message("Closest"): [time_text(each, each.contact.peak_s) for each in contacts],
        Message("End"): [time_text(each, each.contact.end_s) for each in contacts],
        Message("Overlap"): [Message("overlaps") if each.contact.overlaps else None for each in contacts],
        Message("Match"): [match_text(each) if with_scores else None for each in contacts],
        Message("Runners-up"): [runners_up_text(each) if with_scores else None for each in contacts],
        Message("Rise (dB)"): [each.contact.rise_db and round(each.contact.rise_db) for each in contacts],
        Message("Propeller"): [_propeller_text(each) for each in contacts],
        Message("Heard in"): [where_text(each) for each in contacts],
    }
    used = {name: cells for name, cells in columns.items() if any(cell not in (None, "") for cell in cells)}
    return Grid(title, tuple(used), tuple(zip(*used.values(), strict=True)))


def likeness_grid(
    found: Sequence[tuple[LoggedContact, float]], title: str, *, with_numbers: bool = False
) -> Grid:
    """The result of a search, with each one's likeness first, and no other score to confuse with it."""

    def likeness_text(score: float) -> str:
        if score > score_of(0):
            return Message("{score:.2f}  the same", score=score)
        return (
            Message("{score:.2f}  possibly", score=score)
            if score > score_of(POSSIBLE_MARGIN)
            else f"{score:.2f}"
        )

    grid = contacts_grid([logged for logged, _ in found], title, with_numbers=with_numbers, with_scores=False)
    rows = tuple((likeness_text(score), *row) for (_, score), row in zip(found, grid.rows, strict=True))
    return Grid(title, (Message("Likeness"), *grid.columns), rows)


def tally_text(contacts: Sequence[LoggedContact]) -> str:
    """Such as "5 contacts: Alder × 2, U1 × 2, U2"."""
    counts = Counter(each.name for each in contacts if not each.naming.is_background)
    if not counts:
        return Message("No vessel was heard")
    names = [
        Message("{name} × {count:,}", name=name, count=count) if count > 1 else name
        for name, count in counts.most_common(MOST_TALLIED)
    ]
    names += [Message("and others")] if len(counts) > MOST_TALLIED else []
    return Message.counted(
        "{count:,} contact: {names}", "{count:,} contacts: {names}", counts.total(), names=names
    )


def shown_name(logged: LoggedContact) -> str:
    if logged.naming.possibly:
        return Message("{stranger}, possibly {name}", stranger=logged.name, name=logged.naming.possibly)
    return logged.name


def match_text(logged: LoggedContact) -> str:
    """A passage that matched nothing has no score that could read as assurance."""
    if logged.naming.score > score_of(0):
        return f"{logged.naming.score:.2f}"
    return Message("named by you") if logged.naming.name else Message("new")


def runners_up_text(logged: LoggedContact) -> str:
    return clauses(
        *(Message("{name} {score:.2f}", name=name, score=score) for name, score in logged.naming.runners_up)
    )


def time_text(logged: LoggedContact, time_s: float, *, with_date: bool = False) -> str:
    """On the clock, or without one from the start of the file."""
    if clock := logged.clock_at(time_s):
        return f"{clock:%Y-%m-%d %H:%M:%S}" if with_date else f"{clock:%H:%M:%S}"
    minutes, seconds = divmod(round(time_s), 60)
    return f"{minutes // 60}:{minutes % 60:02}:{seconds:02}"


def where_text(logged: LoggedContact) -> str:
    located, recording = logged.located, logged.located.recording
    where = (
        Message("{asset}, live", asset=recording.asset) if located.is_live else printable(recording.path.name)
    )
    if located.channel != "1":
        where = Message("{name}, channel {channel}", name=where, channel=located.channel)
    return Message("{where} (simulated)", where=where) if logged.is_simulated else where


def _date_text(logged: LoggedContact) -> str | None:
    clock = logged.clock_at(logged.contact.start_s)
    return f"{clock:%Y-%m-%d}" if clock else None


def _propeller_text(logged: LoggedContact) -> str | None:
    if (propeller := logged.contact.propeller) is None:
        return None
    return Message("{shaft_hz:.2f} Hz × {blades}", shaft_hz=propeller.shaft_hz, blades=propeller.blades)


def write_raven(contacts: Sequence[LoggedContact], lengths_s: Mapping[Example, float], path: Path) -> None:
    """Times run on through the recordings, as they do when Raven opens them as one sequence."""
    from engine.workspace.label_files import RAVEN_HEADER

    check_output(path, OutputKind.LABEL_TRACK)
    by_file = {example.path.resolve(): length_s for example, length_s in lengths_s.items()}
    offsets_s = dict(zip(by_file, accumulate(by_file.values(), initial=0.0), strict=False))
    lines: list[Sequence[object]] = [(*RAVEN_HEADER, "Begin File", "File Offset (s)")]
    for number, logged in enumerate(contacts, 1):
        recording, contact, channel = logged.located.recording, logged.contact, logged.located.channel
        file, end_s = recording.path.resolve(), contact.end_s
        if file in by_file and (later := logged.located.later_parts):
            end_s = by_file[file] + sum(
                part.end_s for part in later
            )  # Raven leaves out the gaps between files
        times = (f"{offsets_s.get(file, 0.0) + time_s:.3f}" for time_s in (contact.start_s, end_s))
        where = (
            number,
            "Spectrogram 1",
            channel if channel.isdecimal() else 1,
            *times,
            LOWEST_HZ,
            USUAL_BAND_HZ,
        )
        lines.append((*where, logged.name, printable(recording.path.name), f"{contact.start_s:.3f}"))
    text = "".join("\t".join(" ".join(str(cell).split()) for cell in line) + "\n" for line in lines)
    with replacing(path) as temporary:
        temporary.write_text(text, "utf-8")
