"""Who a contact is: a vessel that a model knows, a stranger that was heard before, or a new one."""

from collections.abc import Mapping, Sequence
from dataclasses import replace

from engine.tasks.vessel.contacts.likeness import score_of
from engine.tasks.vessel.contacts.listening import Located
from engine.tasks.vessel.contacts.naming import Match, Naming
from engine.workspace.contacts.earlier import EarlierEntry
from engine.workspace.contacts.queries import means_background
from engine.workspace.contacts.strangers import Strangers


def identify(
    located: Located, by_model: Sequence[Match], strangers: Strangers, entry: EarlierEntry | None = None
) -> tuple[Naming, int | None]:
    """What a model calls it, and the stranger that it is. With neither a name nor a number, it is new.

    `entry` is what the log holds of this passage already. Nothing is written.
    """
    margins = strangers.margins(located.contact.signature)
    alike = [stranger for stranger, margin in reversed(margins.items()) if margin > 0]  # the best first
    matches = [*by_model, *_by_given_names(margins, strangers)]
    naming = Naming() if entry and entry.is_set_apart else Naming.of(matches)
    is_named_by_model = any(match.name == naming.name and match.margin > 0 for match in by_model)

    if entry and _keeps_its_stranger(entry, located):
        stranger = entry.stranger
    elif is_named_by_model:
        # It needs a number only if that is how the list to alarm on knows it.
        stranger = next(filter(strangers.is_listed, alike), None)
    else:
        with_this_name = (each for each in alike if strangers.given_names.get(each) == naming.name)
        stranger = next(with_this_name, _number_of_its_own(entry, margins))
    if is_named_by_model:
        return naming, stranger

    # A name that a user gave stays with the stranger, so that it can be changed or forgotten.
    score = score_of(margins[stranger]) if stranger in margins else min(naming.score, score_of(0))
    return replace(naming, name=None, is_background=False, score=score), stranger


def _by_given_names(margins: Mapping[int, float], strangers: Strangers) -> list[Match]:
    given = strangers.given_names
    return [
        Match(given[stranger], margin, means_background(given[stranger]))
        for stranger, margin in margins.items()
        if stranger in given
    ]


def _keeps_its_stranger(entry: EarlierEntry, located: Located) -> bool:
    """A live contact is logged while it lasts, and may prove to be an earlier vessel once more of it is heard."""
    return entry.stranger is not None and (entry.is_worked_on or not located.is_live)


def _number_of_its_own(entry: EarlierEntry | None, margins: Mapping[int, float]) -> int | None:
    """That which it was given, unless other contacts bear it too."""
    return entry.stranger if entry and entry.stranger not in margins else None
