"""What a task's two lists of recordings become when entries are added or changed."""

from collections.abc import Mapping, Sequence
from dataclasses import replace

from engine.workspace.entries import Entry
from engine.workspace.machines import following_machines
from engine.workspace.saved_lists import Purpose

Lists = Mapping[Purpose, Sequence[Entry]]


def other_purpose(purpose: Purpose) -> Purpose:
    return "diagnose" if purpose == "train" else "train"


def has_labels(entries: Sequence[Entry]) -> bool:
    return any(entry.example.label for entry in entries)


def with_added(entries: Sequence[Entry], new: Sequence[Entry]) -> list[Entry]:
    """The list with new entries at its end. Real data displaces the simulated example."""
    is_real = not all(entry.example.simulated for entry in new)
    kept = [entry for entry in entries if not (is_real and entry.example.simulated)]
    return without_repeats([*kept, *new])


def with_lasting_settings(entry: Entry, lists: Lists, names: Sequence[str]) -> Entry:
    """A new entry that gives none of these settings takes them from the latest entry that does.

    A mask is a limit too, and the next capture must not pass for want of it.
    """

    def lasting(each: Entry) -> dict[str, object]:
        given = each.example.context.given()
        return {name: given[name] for name in names if name in given}

    if not names or lasting(entry):
        return entry
    latest = next(filter(None, map(lasting, reversed([*lists["train"], *lists["diagnose"]]))), {})
    return replace(entry, example=replace(entry.example, context=entry.example.context.changed(**latest)))


def without_repeats(entries: Sequence[Entry]) -> list[Entry]:
    """An example that is listed twice keeps its first place, and what was last learnt of it."""
    return list({entry.example: entry for entry in entries}.values())


def other_list_following(lists: Lists, purpose: Purpose, entries: Sequence[Entry]) -> Lists:
    """The other list, if it changes when `entries` replace that of `purpose`: a file's machine data is shared."""
    other = other_purpose(purpose)
    examples, before, after = (
        [entry.example for entry in listed] for listed in (lists[other], lists[purpose], entries)
    )
    followed = following_machines(examples, before, after)
    if followed == examples:
        return {}
    pairs = zip(lists[other], followed, strict=True)
    return {other: [replace(entry, example=example) for entry, example in pairs]}
