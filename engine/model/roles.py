"""Which of the user's labels means healthy, or "outer race"."""

import re
import shlex
from collections.abc import Mapping, Sequence

from engine.data.names import match_key
from engine.errors import InputError, LoneLabel
from engine.evaluation.verdicts import NO_SIGNAL
from engine.messages import Message, sentences
from engine.model import spellings
from engine.model.interfaces import HEALTHY
from engine.model.task import Role, Task, TaskKind

NO_ROLE = "none"  # what a user gives a label to take its suggested role away
MOST_CLASSES = 200  # more labels than this are most likely a column of identifiers
MOST_NAMED_CLASSES = 4  # in a sentence; the rest are counted
HEALTHY_ROLE = Role(HEALTHY, Message("Healthy"), spellings.healthy())


def suggest_role(task: Task, label: str) -> str | None:
    """The role that the whole label spells. One that says more, such as "not OK" or a mixed fault, gets none."""
    if spellings.is_flag_or_index(label):
        return None
    words = spellings.words_of(label)
    return next((role.name for role in task.roles if re.fullmatch(role.pattern, words)), None)


def describe_roles(task: Task, classes: Sequence[str], roles: Sequence[str | None]) -> str:
    """A sentence on which classes raise no alarm."""
    healthy = [label for label, role in zip(classes, roles, strict=True) if role == HEALTHY]
    names = [Message("'{label}'", label=label) for label in healthy[:MOST_NAMED_CLASSES]]
    meaning, more = task.healthy_meaning, len(healthy) - len(names)
    if not healthy:
        return Message("No class counts as {meaning}, so every verdict raises an alarm.", meaning=meaning)
    if more:
        return Message(
            "Only {names} and {more:,} more count as {meaning} and raise no alarm.",
            names=names,
            more=more,
            meaning=meaning,
        )
    return Message.counted(
        "Only {names} counts as {meaning} and raises no alarm.",
        "Only {names} count as {meaning} and raise no alarm.",
        len(healthy),
        names=names,
        meaning=meaning,
    )


def ordered_classes(
    task: Task, labels: Sequence[str], chosen: Mapping[str, str], unlabelled: int = 0
) -> tuple[tuple[str, ...], tuple[str | None, ...]]:
    """The classes, healthy ones first and then by name, and their roles.

    `chosen` maps labels to the roles that the user gave them. `unlabelled` counts the rows or recordings that
    have no label. Raises `LoneLabel` where a single label leaves it open what healthy looks like.
    """
    if NO_SIGNAL in map(match_key, labels):
        raise InputError(
            Message("'{label}' is a verdict, and cannot be a label. Choose another word.", label=NO_SIGNAL)
        )
    if len(labels) > MOST_CLASSES:
        raise InputError(
            Message(
                "There are {labels:,} or more different labels, past the limit of {limit}.",
                labels=len(labels),
                limit=MOST_CLASSES,
            )
        )
    roles = dict(zip(labels, _assign_roles(task, labels, chosen), strict=True))
    if len(labels) == 1 and not chosen and task.lone_class_is_healthy:
        role = roles[labels[0]]
        if role is None or (role != HEALTHY and unlabelled):
            raise _lone_label_question(task, labels[0], role, unlabelled)
    classes = tuple(sorted(labels, key=lambda label: (roles[label] != HEALTHY, match_key(label))))
    return classes, tuple(roles[label] for label in classes)


def _lone_label_question(task: Task, label: str, role: str | None, unlabelled: int) -> LoneLabel:
    """The question uses the words of the window's buttons, and its option gives each answer as it is typed."""
    fault_role = role or NO_ROLE
    as_healthy, as_fault = (f"--role {shlex.quote(f'{label}={name}')}" for name in (HEALTHY, fault_role))
    if not unlabelled:
        question = Message(
            "The only label is '{label}', and it does not say healthy. Say whether it is healthy or a fault.",
            label=label,
        )
        answers = Message(
            "{as_healthy} if it is healthy, or {as_fault} if it is a fault",
            as_healthy=as_healthy,
            as_fault=as_fault,
        )
        return LoneLabel(question, label, fault_role, unlabelled, option=answers)
    if task.kind is TaskKind.RECORDINGS:
        situation = Message.counted(
            "The only label is '{label}', beside {count:,} unlabelled recording.",
            "The only label is '{label}', beside {count:,} unlabelled recordings.",
            unlabelled,
            label=label,
        )
    else:
        situation = Message.counted(
            "The only label is '{label}', beside {count:,} blank row.",
            "The only label is '{label}', beside {count:,} blank rows.",
            unlabelled,
            label=label,
        )
    question = Message(
        "Is everything without a label normal? If so, say that the rest is normal. "
        "If not, say whether '{label}' is healthy or a fault.",
        label=label,
    )
    answers = Message(
        "{rest_is_normal} if the rest is normal, {as_healthy} if it is healthy, or {as_fault} if it is a fault",
        rest_is_normal=f"--label {task.healthy_label}",
        as_healthy=as_healthy,
        as_fault=as_fault,
    )
    return LoneLabel(sentences(situation, question), label, fault_role, unlabelled, option=answers)


def _assign_roles(task: Task, classes: Sequence[str], chosen: Mapping[str, str]) -> tuple[str | None, ...]:
    """Each class's role: the one chosen for its label, else the suggested one."""
    names = [*(role.name for role in task.roles), NO_ROLE]
    picked = {match_key(label): match_key(role) for label, role in chosen.items()}
    for label, role in picked.items():
        if label not in map(match_key, classes):
            raise InputError(
                Message(
                    "A role is given for '{label}', but the labels are: {labels}.",
                    label=label,
                    labels=list(classes),
                )
            )
        if role not in names:
            raise InputError(
                Message("There is no role '{role}'. The roles are: {roles}.", role=role, roles=names)
            )
    roles = (picked.get(match_key(label)) or suggest_role(task, label) for label in classes)
    return tuple(None if role == NO_ROLE else role for role in roles)
