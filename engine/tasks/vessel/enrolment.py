"""Adding and removing vessels, without the recordings that the model was trained on."""

import hashlib
from collections.abc import Mapping, Sequence
from dataclasses import replace

import numpy as np

from engine.core.files import quick_digest
from engine.data.examples import Example
from engine.data.options import match_key
from engine.errors import InputError
from engine.model.file import note_revision
from engine.model.model import Model
from engine.pipelines.recordings.dataset import Dataset, learnable
from engine.progress import Progress
from engine.tasks.vessel.roster import Enrolment, Origin, Roster
from engine.tasks.vessel.similarity import Matcher
from engine.tasks.vessel.task import TASK


def revise(
    model: Model,
    examples: Sequence[Example],
    removed: Sequence[str],
    roles: Mapping[str, str],
    progress: Progress,
) -> Model:
    """Remove vessels and enrol others. One that is in both lists is known by its new examples alone."""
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
    """A new revision that also knows these examples. More of a known vessel is added to what is stored of it."""
    matcher = _matcher(model)
    dataset = Dataset(TASK, examples, roles, progress.portion(0, 0.1))
    added = dataset.training_set(
        dataset.live_windows(model.front_end, progress.portion(0.1, 1)), range(len(dataset.examples))
    )
    known = {match_key(name): (name, role) for name, role in zip(model.classes, model.roles, strict=True)}
    for name, role in zip(dataset.classes, dataset.roles, strict=True):
        known.setdefault(match_key(name), (name, role))
    classes, all_roles = zip(*known.values(), strict=True)
    added = replace(
        added,
        labels=np.array([list(known).index(match_key(name)) for name in dataset.classes])[added.labels],
        roles=all_roles,
    )
    unheard = np.array([digest not in model.digests for digest in dataset.digests])[added.sources]
    before = (*model.groups, *[0] * (len(classes) - len(model.classes)))
    groups = tuple(
        max(1, count + len(np.unique(added.groups[unheard & (added.labels == code)])))
        for code, count in enumerate(before)
    )
    revised = model.revised(
        f"enrolling {', '.join(dataset.classes)}",
        classes=classes,
        roles=all_roles,
        groups=groups,
        predictor=matcher.enrolled(added),
        fingerprint=hashlib.sha256((model.fingerprint + dataset.fingerprint).encode()).hexdigest(),
        digests=tuple(dict.fromkeys([*model.digests, *dataset.digests])),
        simulated=model.simulated or dataset.simulated,
        # A model that does not name its channels goes on taking the first for its own.
        channels=model.channels and tuple(dict.fromkeys([*model.channels, *dataset.channel_names])),
    )
    return with_roster(revised, roster_of(model).with_added(_enrolments(revised, dataset.examples)))


def remove(model: Model, name: str) -> Model:
    revised = _without(model, name)
    if not revised.classes:
        raise InputError(f"'{name}' is all that the model knows, so it cannot be removed.")
    return revised


def _without(model: Model, name: str) -> Model:
    """What is left may know no class at all, and is then fit only to enrol into."""
    matcher, folded = _matcher(model), [match_key(label) for label in model.classes]
    if match_key(name) not in folded:
        raise InputError(f"'{name}' is not enrolled. The model knows: {', '.join(model.classes)}.")
    code = folded.index(match_key(name))
    kept = {
        field: getattr(model, field)[:code] + getattr(model, field)[code + 1 :]
        for field in ("classes", "roles", "groups")
    }
    revised = model.revised(f"removing {model.classes[code]}", predictor=matcher.without(code), **kept)
    return with_roster(revised, roster_of(model).without(model.classes[code]))


def with_threshold(model: Model, threshold: float) -> Model:
    matcher = replace(_matcher(model), threshold=threshold)  # type: ignore[type-var]
    revised = with_roster(model.revised("the threshold was moved", predictor=matcher), roster_of(model))
    note_revision(model, revised)
    return revised


def as_enrolled(model: Model, examples: Sequence[Example]) -> Model:
    """A first model, with the examples that it was trained on recorded as enrolled."""
    return with_roster(model, roster_of(model).with_added(_enrolments(model, examples)))


def as_imported(model: Model) -> Model:
    """A model from elsewhere, with all its classes recorded as enrolled: no list here could restore them."""
    roster = roster_of(model)
    recorded = {enrolment.label for enrolment in roster.enrolments}
    others = [Enrolment(label, model.simulated) for label in model.classes if label not in recorded]
    return with_roster(model, roster.with_added(others))


def roster_of(model: Model) -> Roster:
    """A model of the first release has none, but its validation still names the classes that it began with."""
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
    recorded = replace(model, predictor=replace(_matcher(model), roster=roster))  # type: ignore[type-var]
    note_revision(model, recorded)
    return recorded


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
            f"This is a {model.task} model. Only vessel models can enrol; train this one again instead."
        )
    return model.classifier
