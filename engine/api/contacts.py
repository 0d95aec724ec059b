"""The workspace's log of contacts: reading it, naming its strangers, searching it, and the vessels to alarm on.

A contact is given as a `LoggedContact`, by its number in the log, or by a stranger's name such as "U3".
"""

from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING, Any, TypeAlias

from engine.api.assets import Workspace, store_of
from engine.api.enrolling import enrol
from engine.api.model_files import load_model, save_model
from engine.api.sources import Data, examples
from engine.api.summaries import Summary
from engine.api.training import train
from engine.api.vessels import as_enrolled
from engine.core.files import locked
from engine.data.examples import Example
from engine.errors import InputError
from engine.messages import Message
from engine.model.model import Model
from engine.progress import Progress

if TYPE_CHECKING:  # importing them loads the vessel task
    from engine.workspace.contacts.logged import LoggedContact
    from engine.workspace.contacts.recordings import Contacts

ContactGiven: TypeAlias = "LoggedContact | int | str"
TASK = "vessel"
MOST_FOUND = 50


def contacts(*, limit: int | None = None, workspace: Workspace = None) -> "Contacts":
    """The log, the newest first.

    Args:
        limit: The most to return.
        workspace: Its folder or its `Store`. The default is the user's own.
    """
    from engine.workspace.contacts import queries
    from engine.workspace.contacts.recordings import Contacts

    return Contacts(tuple(queries.latest(store_of(workspace), limit)), {})


def get_contact(contact: ContactGiven, *, workspace: Workspace = None) -> "LoggedContact":
    """As the log has it now. Of a stranger, it is the longest passage.

    Args:
        contact: A `LoggedContact`, its number, or a stranger's name such as "U3".
        workspace: Its folder or its `Store`. The default is the user's own.
    """
    from engine.workspace.contacts import queries

    return queries.looked_up(
        store_of(workspace), contact if isinstance(contact, int | str) else contact.number
    )


def enrol_contact(
    contact: ContactGiven,
    name: str,
    model: Model | None = None,
    *,
    workspace: Workspace = None,
    progress: Progress | None = None,
) -> Model | None:
    """A model that knows the vessel from its longest passages. None if their recordings have all gone.

    If the model knows its earlier name by these passages alone, that name is removed.

    Args:
        contact: A `LoggedContact`, its number, or a stranger's name such as "U3".
        name: The vessel's.
        model: The one to add it to, which is itself not changed. With None, a first one is trained.
        workspace: Its folder or its `Store`. The default is the user's own.
        progress: Follows the work, and can cancel it.
    """
    from engine.tasks.vessel.enrolment import as_named_in_log, class_code, roster_of, with_site_lines
    from engine.workspace.contacts import strangers

    name, logged = strangers.checked_name(name), get_contact(contact, workspace=workspace)
    sounds = [replace(each, label=name) for each in strangers.sounds_at_hand(store_of(workspace), logged)]
    if not sounds:
        return None
    removed: list[str] = []
    if model:
        if strangers.is_all_that_is_known(store_of(workspace), logged, roster_of(model)):
            removed = [logged.name]
        revised = enrol(model, sounds, remove=removed, progress=progress)
    else:
        revised = as_enrolled(train(TASK, sounds, validate=False, progress=progress), sounds)
    others = [each for each in (model.classes if model else ()) if class_code(removed, each) is None]
    if class_code(others, name) is None:
        revised = as_named_in_log(revised, name)
    return with_site_lines(revised, logged.contact.signature.site_lines)


def enrol_contact_in_file(
    contact: ContactGiven, name: str, path: str | Path, *, workspace: Workspace = None
) -> Model | None:
    """`enrol_contact`, in the model at `path`. Calls with one `path` take turns, so that none is lost.

    Args:
        contact: A `LoggedContact`, its number, or a stranger's name such as "U3".
        name: The vessel's.
        path: The model's file. If there is none, it is made.
        workspace: Its folder or its `Store`. The default is the user's own.
    """
    with locked(Path(path)):
        earlier = load_model(path, TASK) if Path(path).exists() else None
        if revised := enrol_contact(contact, name, earlier, workspace=workspace):
            save_model(revised, path)
    return revised


def name_contact(contact: ContactGiven, name: str, *, workspace: Workspace = None) -> int:
    """Give a name to all of a stranger's contacts, and to its later ones. Returns how many there are.

    Args:
        contact: A `LoggedContact`, its number, or a stranger's name such as "U3".
        name: The vessel's, or "background" for a sound that is none.
        workspace: Its folder or its `Store`. The default is the user's own.
    """
    from engine.workspace.contacts import strangers

    logged = get_contact(contact, workspace=workspace)
    return strangers.give_name(store_of(workspace), logged, strangers.checked_name(name))


def forget_name(name: str, *, workspace: Workspace = None) -> int:
    """The strangers that were given this name have their numbers again. Returns how many there were.

    Args:
        name: In any letter case.
        workspace: Its folder or its `Store`. The default is the user's own.
    """
    from engine.workspace.contacts import strangers

    return strangers.forget_name(store_of(workspace), name)


def set_apart(contact: ContactGiven, *, workspace: Workspace = None) -> str:
    """Make one contact a new stranger, because it is not the vessel that it was taken for. Returns its name.

    Args:
        contact: A `LoggedContact`, or its number.
        workspace: Its folder or its `Store`. The default is the user's own.
    """
    from engine.workspace.contacts import strangers

    return strangers.set_apart(store_of(workspace), get_contact(contact, workspace=workspace))


def find_sound(
    contact: "ContactGiven | None" = None,
    *,
    data: Data = (),
    limit: int = MOST_FOUND,
    workspace: Workspace = None,
    progress: Progress | None = None,
    **choices: Any,
) -> "list[tuple[LoggedContact, float]]":
    """The contacts that sound most like one, the best first, with scores. Above a half, it is the same vessel.

    Args:
        contact: A `LoggedContact`, its number, or a stranger's name such as "U3".
        data: Or else one recording, or a part of one; see `engine.api`.
        limit: The most to return.
        workspace: Its folder or its `Store`. The default is the user's own.
        progress: Follows the work, and can cancel it.
        choices: How to read the data; see `engine.api`.
    """
    from engine.tasks.vessel.contacts.recordings import signature_in
    from engine.workspace.contacts import queries

    store = store_of(workspace)
    if contact is not None:
        logged = get_contact(contact, workspace=store)
        found = queries.most_like(store, logged.contact.signature, limit + 1)
        return [(each, score) for each, score in found if each.number != logged.number][:limit]
    sources: list[Example] = examples(TASK, data, **choices)
    if len(sources) != 1:
        raise InputError(Message("Give one contact, or one recording, to search for."))
    return queries.most_like(store, signature_in(sources[0], progress or Progress()), limit)


def found_sounds_summary(found: "Sequence[tuple[LoggedContact, float]]") -> Summary:
    """What the command line prints of a search.

    Args:
        found: What `find_sound` returned.
    """
    from engine.workspace.contacts.export import likeness_grid

    return (
        [likeness_grid(found, "", with_numbers=True)]
        if found
        else [Message("The log has no other contacts.")]
    )


def alarm_on(name: "str | LoggedContact", is_wanted: bool = True, *, workspace: Workspace = None) -> None:
    """A contact with this vessel is then an `alert`, and else a `watch`.

    Args:
        name: A vessel's, or a stranger's such as "U3" or "U3 (simulated)". A contact stands for its vessel.
        is_wanted: False takes it off the list.
        workspace: Its folder or its `Store`. The default is the user's own.
    """
    from engine.workspace.contacts import wanted

    wanted.set_wanted(store_of(workspace), name, is_wanted=is_wanted)


def vessels_to_alarm_on(*, workspace: Workspace = None) -> list[str]:
    """Their names.

    Args:
        workspace: Its folder or its `Store`. The default is the user's own.
    """
    from engine.workspace.contacts import wanted

    return wanted.wanted_names(store_of(workspace))
