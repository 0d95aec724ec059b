"""Adding and removing vessels, without the recordings that the model was trained on."""

import hashlib
from collections.abc import Mapping, Sequence
from dataclasses import replace

import numpy as np

from engine.data.examples import Example
from engine.data.options import fold
from engine.errors import InputError
from engine.progress import Progress
from engine.tasks.model import Model
from engine.tasks.recordings.dataset import Dataset
from engine.tasks.registry import get_task
from engine.tasks.vessel.similarity import Matcher


def enrol(model: Model, examples: Sequence[Example], roles: Mapping[str, str], progress: Progress) -> Model:
    """A new revision that also knows these examples. More of a known vessel is added to what is stored of it."""
    matcher = _matcher(model)
    dataset = Dataset(get_task(model.task), examples, roles, progress.part(0, 0.1))
    added = dataset.training_set(
        dataset.live_windows(model.front_end, progress.part(0.1, 1)), range(len(dataset.examples))
    )
    known = {fold(name): (name, role) for name, role in zip(model.classes, model.roles, strict=True)}
    for name, role in zip(dataset.classes, dataset.roles, strict=True):
        known.setdefault(fold(name), (name, role))
    classes, all_roles = zip(*known.values(), strict=True)
    added = replace(
        added,
        labels=np.array([list(known).index(fold(name)) for name in dataset.classes])[added.labels],
        roles=all_roles,
    )
    unheard = np.array([digest not in model.digests for digest in dataset.digests])[added.sources]
    before = (*model.groups, *[0] * (len(classes) - len(model.classes)))
    groups = tuple(
        max(1, count + len(np.unique(added.groups[unheard & (added.labels == code)])))
        for code, count in enumerate(before)
    )
    return model.revised(
        f"enrolling {', '.join(dataset.classes)}",
        classes=classes,
        roles=all_roles,
        groups=groups,
        predictor=matcher.enrolled(added),
        fingerprint=hashlib.sha256((model.fingerprint + dataset.fingerprint).encode()).hexdigest(),
        digests=tuple(dict.fromkeys([*model.digests, *dataset.digests])),
        simulated=model.simulated or dataset.simulated,
    )


def remove(model: Model, name: str) -> Model:
    matcher, folded = _matcher(model), [fold(label) for label in model.classes]
    if fold(name) not in folded:
        raise InputError(f"'{name}' is not enrolled. The model knows: {', '.join(model.classes)}.")
    if len(folded) == 1:
        raise InputError(f"'{name}' is all that the model knows, so it cannot be removed.")
    code = folded.index(fold(name))
    kept = {
        field: getattr(model, field)[:code] + getattr(model, field)[code + 1 :]
        for field in ("classes", "roles", "groups")
    }
    return model.revised(f"removing {model.classes[code]}", predictor=matcher.without(code), **kept)


def _matcher(model: Model) -> Matcher:
    if not isinstance(model.classifier, Matcher):
        raise InputError(
            f"This is a {model.task} model. Only vessel models can enrol; train this one again instead."
        )
    return model.classifier
