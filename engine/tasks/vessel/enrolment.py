"""Adding and removing vessels, without the recordings that the model was trained on."""

import hashlib
from collections.abc import Mapping, Sequence
from dataclasses import replace

import numpy as np

from engine.core.files import quick_digest
from engine.data.examples import Example
from engine.data.names import match_key
from engine.errors import InputError
from engine.messages import Message
from engine.model.file import note_revision
from engine.model.interfaces import TrainingSet
from engine.model.model import Model
from engine.pipelines.recordings.dataset import Dataset, learnable
from engine.progress import Progress
from engine.tasks.vessel.auto.fusion import Fusion
from engine.tasks.vessel.matcher import Matcher
from engine.tasks.vessel.roster import Enrolment, Origin, Roster
from engine.tasks.vessel.task import TASK

OPENING_SHARE = 0.1  # of the progress bar, for opening the recordings


def revise(
    model: Model,
    examples: Sequence[Example],
    removed: Sequence[str],
    roles: Mapping[str, str],
    progress: Progress,
) -> Model:
    """A new revision without the vessels named in `removed`, and with those of the labelled `examples`.

    A vessel that is in both is known by its new examples alone. `roles` gives the roles of new labels.
    """
    labels = {match_key(example.label) for example in learnable(examples) if example.label}
    replaced = [name for name in removed if match_key(name) in labels]
    revised = model
    for name in replaced:
        revised = _without(revised, name)
    if examples:
        revised = enrol(revised, examples, roles, progress)
    for name in removed:
        if name not in replaced:
            revised = remove(revised, name)
    note_revision(model, revised)
    return revised


def enrol(model: Model, examples: Sequence[Example], roles: Mapping[str, str], progress: Progress) -> Model:
    """A new revision that also knows these labelled examples. `roles` gives the roles of new labels.

    More of a known vessel, under any spelling of its name, is added to what is stored of it.
    """
    matcher = _matcher(model)
    dataset = Dataset(TASK, examples, roles, progress.portion(0, OPENING_SHARE))
    windows = dataset.live_windows(model.front_end, progress.portion(OPENING_SHARE, 1))
    added = dataset.training_set(windows, range(len(dataset.examples)))

    # New classes follow the model's own, and the added rows take their codes from that list.
    classes, all_roles = model.classes, model.roles
    for name, role in zip(dataset.classes, dataset.roles, strict=True):
        if class_code(classes, name) is None:
            classes, all_roles = (*classes, name), (*all_roles, role)
    codes = np.array([class_code(classes, name) for name in dataset.classes])
    added = replace(added, labels=codes[added.labels], roles=all_roles)

    is_new_file = np.array([digest not in model.digests for digest in dataset.digests])
    revised = model.revised(
        Message("Stale: these scores are from before enrolling {names}.", names=dataset.classes),
        classes=classes,
        roles=all_roles,
        groups=_group_counts(model, added, is_new_file[added.sources]),
        predictor=matcher.enrolled(added),
        fingerprint=hashlib.sha256((model.fingerprint + dataset.fingerprint).encode()).hexdigest(),
        digests=tuple(dict.fromkeys([*model.digests, *dataset.digests])),
        simulated=model.simulated or dataset.simulated,
        # A model that does not name its channels goes on taking the first for its own.
        channels=model.channels and tuple(dict.fromkeys([*model.channels, *dataset.channel_names])),
    )
    return with_roster(revised, roster_of(model).with_added(_enrolments(revised, dataset.examples)))


def _group_counts(model: Model, added: TrainingSet, is_new: np.ndarray) -> tuple[int, ...]:
    """How many groups each class is learnt from, counting only the added rows that are in the mask `is_new`."""
    new_classes = len(added.roles) - len(model.classes)
    return tuple(
        max(1, before + len(np.unique(added.groups[is_new & (added.labels == code)])))
        for code, before in enumerate((*model.groups, *[0] * new_classes))
    )


def remove(model: Model, name: str) -> Model:
    """A new revision without the class `name`, which must not be the only one."""
    revised = _without(model, name)
    if not revised.classes:
        raise InputError(Message("'{name}' is all that the model knows, so it cannot be removed.", name=name))
    return revised


def _without(model: Model, name: str) -> Model:
    """What is left may know no class at all, and is then fit only to enrol into."""
    matcher, code = _matcher(model), class_code(model.classes, name)
    if code is None:
        raise InputError(
            Message("'{name}' is not enrolled. The model knows: {names}.", name=name, names=model.classes)
        )
    revised = model.revised(
        Message("Stale: these scores are from before removing {name}.", name=model.classes[code]),
        predictor=matcher.without(code),
        classes=model.classes[:code] + model.classes[code + 1 :],
        roles=model.roles[:code] + model.roles[code + 1 :],
        groups=model.groups[:code] + model.groups[code + 1 :],
    )
    return with_roster(revised, roster_of(model).without(model.classes[code]))


def with_threshold(model: Model, threshold: float) -> Model:
    """A new revision that answers `unknown` above this novelty."""
    matcher = replace(_matcher(model), threshold=threshold)
    revised = with_roster(
        model.revised(
            Message("Stale: these scores are from before the threshold was moved."), predictor=matcher
        ),
        roster_of(model),
    )
    note_revision(model, revised)
    return revised


def with_site_lines(model: Model, lines: np.ndarray | None) -> Model:
    """The same revision, which leaves the lines in this mask out of every match. Only `auto` compares lines."""
    if lines is None or not isinstance(model.predictor, Fusion):
        return model
    revised = replace(model, predictor=model.predictor.with_site_lines(lines))
    note_revision(model, revised)
    return revised


def as_enrolled(model: Model, examples: Sequence[Example]) -> Model:
    """A first model, with the examples that it was trained on recorded as enrolled."""
    return with_roster(model, roster_of(model).with_added(_enrolments(model, examples)))


def as_named_in_log(model: Model, name: str) -> Model:
    """The same revision, which records that it learnt this name from a contact."""
    roster = roster_of(model)
    return with_roster(model, replace(roster, from_log=(*roster.from_log, name)))


def as_imported(model: Model) -> Model:
    """A model from elsewhere, with all its classes recorded as enrolled: no list here could restore them."""
    roster = roster_of(model)
    recorded = {enrolment.label for enrolment in roster.enrolments}
    others = [Enrolment(label, model.simulated) for label in model.classes if label not in recorded]
    return with_roster(model, roster.with_added(others))


def as_restored(model: Model, trained_on: Sequence[Example]) -> Model:
    """A model from a workspace. The first release kept no record of an opened model's classes, or of background."""
    has_no_list = not trained_on or model.healthy.all()
    return as_imported(model) if has_no_list and _matcher(model).roster is None else model


def roster_of(model: Model) -> Roster:
    """What was enrolled in the model and removed from it.

    A model of the first release does not record that. It is worked out from the classes that the model began
    with, which its validation still names.
    """
    if roster := _matcher(model).roster:
        return roster
    if not model.revision:
        return Roster()
    levels = model.validation.levels
    trained = levels[0].verdicts.classes if levels else ()
    return Roster(
        tuple(Enrolment(label, simulated=False) for label in model.classes if label not in trained),
        tuple(label for label in trained if label not in model.classes),
    )


def with_roster(model: Model, roster: Roster) -> Model:
    """The same revision, with this record of what was enrolled and removed."""
    recorded = replace(model, predictor=replace(_matcher(model), roster=roster))
    note_revision(model, recorded)
    return recorded


def class_code(classes: Sequence[str], name: str) -> int | None:
    """The position in `classes` of the one that `name` spells, if there is one."""
    keys = [match_key(label) for label in classes]
    return keys.index(match_key(name)) if match_key(name) in keys else None


def _enrolments(model: Model, examples: Sequence[Example]) -> list[Enrolment]:
    """Under the model's own spelling of each label."""
    spelling = {match_key(label): label for label in model.classes}
    return [
        Enrolment(
            spelling[match_key(str(example.label))],
            example.simulated,
            Origin.of(example, quick_digest(example.path)),
        )
        for example in examples
    ]


def _matcher(model: Model) -> Matcher:
    if not isinstance(model.classifier, Matcher):
        raise InputError(
            Message(
                "This is a {task} model. Only vessel models can enrol; train this one again instead.",
                task=model.task,
            )
        )
    return model.classifier
