"""Carrying enrolled vessels over to a newly trained model.

A vessel is learnt again from its recordings, where they are still at hand. If they are not, the default
method takes over the passages that the earlier model stored. Otherwise training is refused.
"""

from collections.abc import Callable, Sequence
from contextlib import nullcontext
from dataclasses import replace
from pathlib import Path

from engine.core.files import locked
from engine.data.examples import Example
from engine.data.names import match_key
from engine.data.outputs import is_model_file
from engine.errors import InputError
from engine.messages import Message, sentences
from engine.model.file import save_model
from engine.model.interfaces import HEALTHY
from engine.model.model import Model
from engine.model.roles import NO_ROLE
from engine.pipelines.recordings.dataset import learnable
from engine.progress import Progress
from engine.tasks.stored_models import load_model
from engine.tasks.vessel.auto.fusion import Fusion
from engine.tasks.vessel.auto.method import METHOD as AUTO
from engine.tasks.vessel.enrolment import class_code, enrol, roster_of, with_roster, with_site_lines
from engine.tasks.vessel.matcher import Matcher
from engine.tasks.vessel.roster import Enrolment, Roster


class VesselsWouldBeLost(InputError):
    """The new model cannot be taught some of the vessels that the earlier one has enrolled."""

    def __init__(self, names: Sequence[str], cause: str) -> None:
        loss = Message("Training would lose what is enrolled as {names}.", names=tuple(names))
        super().__init__(sentences(loss, cause))


def retrain(
    fit: Callable[[], Model],
    examples: Sequence[Example],
    method: str,
    keep: Model | None,
    out: Path | None,
    progress: Progress,
) -> Model:
    """Train a model, give it the vessels that an earlier one has enrolled, and save it.

    `fit` trains on `examples` with the method named `method`. The earlier model is `keep`, or else the one
    in the file `out`. The result is saved to `out`, if that is given and no enrolled vessel would be lost.
    """
    stored = _vessel_model_at(out)
    if earlier := keep or stored:
        check_keepable(earlier, examples, method)
    model = fit()
    with locked(out) if out else nullcontext():
        stored = _vessel_model_at(out)  # read again, for what was enrolled during the training
        if earlier := keep or stored:
            model = keep_enrolled(model, earlier, examples, progress)
        if out:
            save_model(model, out, check=refuse_losing_vessels if keep else None)
    return model


def refuse_losing_vessels(model: Model, path: Path) -> None:
    """Raises `InputError` if saving `model` at `path` would lose a vessel that is enrolled in that file.

    As in training, a model of real data need not keep simulated vessels.
    A model file that cannot be read is refused too.
    Nothing is raised for a model of another task, or where `path` holds no vessel model.
    """
    if not isinstance(model.predictor, Matcher) or (stored := _vessel_model_at(path)) is None:
        return
    lost = [
        enrolment.label
        for enrolment in roster_of(stored).enrolments
        if not _accounts_for(model, enrolment, stored) and (model.simulated or not enrolment.simulated)
    ]
    if lost:
        reason = Message(
            "Saving over this file would lose what is enrolled in it as {names}. "
            "Save under another name, or remove these vessels from that file first.",
            names=tuple(dict.fromkeys(lost)),
        )
        raise InputError(reason, path)


def _accounts_for(model: Model, enrolment: Enrolment, stored: Model) -> bool:
    """Whether `model` has learnt a recording that is enrolled in `stored`, or has since removed it on purpose."""
    if enrolment.origin and enrolment.origin.digest not in model.digests:
        return False
    removed_since = roster_of(model).removed if model.revision > stored.revision else ()
    return match_key(enrolment.label) in map(match_key, (*model.classes, *removed_since))


def _vessel_model_at(path: Path | None) -> Model | None:
    """The vessel model in a file that is about to be replaced, if it holds one.

    A model that cannot be read is refused, because nobody can tell what is enrolled in it. Whether any other
    kind of file may be replaced is for `save_model` to say.
    """
    if not (path and path.is_file() and is_model_file(path)):
        return None
    try:
        stored = load_model(path)
    except InputError as error:
        remedy = Message(
            "It may hold enrolled vessels, so it is left as it is. Choose another name for the output."
        )
        raise InputError(sentences(error.reason, remedy), path) from error
    return stored if isinstance(stored.predictor, Matcher) else None


def check_keepable(earlier: Model, examples: Sequence[Example], method: str) -> None:
    """Raises before the work of training, where it is plain that `keep_enrolled` would raise after it.

    The new model is to be trained on `examples`, with the method named `method`.
    """
    if not earlier.method == method == AUTO.name:
        _refuse_unlearnable(_to_keep(earlier, examples), examples)


def keep_enrolled(model: Model, earlier: Model, examples: Sequence[Example], progress: Progress) -> Model:
    """`model`, which was trained on `examples`, with all that `earlier` has enrolled."""
    wanted = _to_keep(earlier, examples)
    can_copy = _can_use_passages(model, earlier)
    if not can_copy:
        _refuse_unlearnable(wanted, examples)
    for label, enrolments in wanted.items():
        recordings = _recordings_at_hand(enrolments)
        if can_copy and len(recordings) < len(enrolments):
            model = _with_stored_passages(model, earlier, label, enrolments)
        elif recordings:
            model = _enrolled_again(model, earlier, recordings, progress)
    if wanted and isinstance(earlier.predictor, Fusion):
        model = with_site_lines(model, earlier.predictor.noted_site_lines)
    known = set(map(match_key, model.classes))
    roster = Roster(
        tuple(enrolment for enrolments in wanted.values() for enrolment in enrolments),
        tuple(name for name in roster_of(earlier).removed if match_key(name) not in known),
    )
    return with_roster(model, roster)


def kept_names(model: Model) -> list[str]:
    """The classes that a later training would keep."""
    return list(dict.fromkeys(enrolment.label for enrolment in roster_of(model).enrolments))


def without_removed(model: Model, examples: Sequence[Example]) -> list[Example]:
    """The examples, apart from those of vessels that were removed from the model."""
    removed = set(map(match_key, roster_of(model).removed))
    kept = [example for example in examples if match_key(example.label or "") not in removed]
    if learnable(examples) and not learnable(kept):
        raise InputError(
            Message(
                "Every vessel in the list to train on was removed from the model. Enrol one again, or add others."
            )
        )
    return kept


def _to_keep(earlier: Model, examples: Sequence[Example]) -> dict[str, list[Enrolment]]:
    """The enrolments by label, without those that the training data takes the place of."""
    taught = learnable(examples)
    labels = _labels(taught)
    taught_sources = {(match_key(str(example.label)), _source(example)) for example in taught}
    is_real = not any(example.simulated for example in taught)
    wanted: dict[str, list[Enrolment]] = {}
    for enrolment in roster_of(earlier).enrolments:
        origin = enrolment.origin
        if origin:
            source = match_key(enrolment.label), _source(origin.example())
            is_replaced = source in taught_sources and origin.is_at_hand()
        else:
            is_replaced = match_key(enrolment.label) in labels
        # The simulated example never slips into a model of real data.
        if not (is_replaced or (enrolment.simulated and is_real)):
            wanted.setdefault(enrolment.label, []).append(enrolment)
    return wanted


def _labels(examples: Sequence[Example]) -> set[str]:
    return {match_key(example.label) for example in examples if example.label}


def _source(example: Example) -> tuple[object, ...]:
    """Equal for two examples that are the same stretch of the same channel of one file."""
    return example.path.resolve(), example.options.channel, example.stated_span_s


def _recordings_at_hand(enrolments: Sequence[Enrolment]) -> list[Example]:
    return [
        replace(enrolment.origin.example(), label=enrolment.label, simulated=enrolment.simulated)
        for enrolment in enrolments
        if enrolment.origin and enrolment.origin.is_at_hand()
    ]


def _refuse_unlearnable(wanted: dict[str, list[Enrolment]], examples: Sequence[Example]) -> None:
    """Raises if a wanted vessel is neither among the examples nor in recordings that are still at hand."""
    labels = _labels(examples)
    lost = [
        label
        for label, enrolments in wanted.items()
        if match_key(label) not in labels and not _recordings_at_hand(enrolments)
    ]
    if lost:
        raise VesselsWouldBeLost(
            lost,
            Message(
                "The recordings are not at hand, and this method and its settings cannot use what the model "
                "stores. Add the recordings to the training data, or remove these vessels first."
            ),
        )


def _enrolled_again(model: Model, earlier: Model, recordings: list[Example], progress: Progress) -> Model:
    label = str(recordings[0].label)
    role = earlier.roles[earlier.classes.index(label)]
    try:
        return enrol(model, recordings, {label: role or NO_ROLE}, progress.silent())
    except InputError as error:
        raise VesselsWouldBeLost([label], error.message) from error


def _can_use_passages(model: Model, earlier: Model) -> bool:
    """Whether what `earlier` stores of its vessels means the same to `model`."""
    new, old = model.predictor, earlier.predictor
    if not (isinstance(new, Fusion) and isinstance(old, Fusion)):
        return False
    return model.front_end == earlier.front_end and new.rules.has_same_peaks(old.rules)


def _with_stored_passages(model: Model, earlier: Model, label: str, enrolments: Sequence[Enrolment]) -> Model:
    """`model`, with the passages that `earlier` stores for `label`. `enrolments` are those of that label."""
    fusion, earlier_fusion = model.predictor, earlier.predictor
    assert isinstance(fusion, Fusion)
    assert isinstance(earlier_fusion, Fusion)
    old_code, code = earlier.classes.index(label), class_code(model.classes, label)
    if code is None:
        code = len(model.classes)
        model = replace(
            model,
            classes=(*model.classes, label),
            roles=(*model.roles, earlier.roles[old_code]),
            groups=(*model.groups, earlier.groups[old_code]),
        )
    passages = [
        replace(passage, label=code) for passage in earlier_fusion.passages if passage.label == old_code
    ]
    digests = [enrolment.origin.digest for enrolment in enrolments if enrolment.origin]
    return model.revised(
        Message("Stale: these scores are from before enrolling {names}.", names=(label,)),
        predictor=fusion.with_passages(passages, [role == HEALTHY for role in model.roles]),
        digests=tuple(dict.fromkeys([*model.digests, *digests])),
        simulated=model.simulated or any(enrolment.simulated for enrolment in enrolments),
    )
