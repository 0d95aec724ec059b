"""Which of the user's labels means healthy, or "outer race"."""

import re
from collections.abc import Mapping, Sequence

from engine.data.options import fold
from engine.errors import InputError
from engine.evaluation.verdicts import NO_SIGNAL
from engine.tasks.task import HEALTHY, Role, Task

NO_ROLE = "none"
MOST_CLASSES = 200
HEALTHY_WORDS = (
    r"^(?!(not|non|un)\b)(.*\b)?(normal|healthy|health|ok|good|baseline|nominal|no ?fault|fault ?free)\b"
    r"|^(n|h|none)$|(?<![不非])(正常|健康|良好)|无故障"
)
HEALTHY_ROLE = Role(HEALTHY, "Healthy", HEALTHY_WORDS)


def suggest_role(task: Task, label: str) -> str | None:
    """The one role whose spellings fit the label. A label that fits several, such as a mixed fault, gets none."""
    words = fold(re.sub(r"(?<=[a-z])(?=[A-Z])|[\W_]+|(?<=\D)(?=\d)", " ", label))
    fitting = [role.name for role in task.roles if re.search(role.pattern, words)]
    faults = [name for name in fitting if name != HEALTHY]
    return (faults or fitting)[0] if len(faults or fitting) == 1 else None


def ordered_classes(
    task: Task, labels: Sequence[str], chosen: Mapping[str, str]
) -> tuple[tuple[str, ...], tuple[str | None, ...]]:
    """The classes, healthy ones first and then by name, and their roles."""
    if NO_SIGNAL in map(fold, labels):
        raise InputError(f"'{NO_SIGNAL}' is a verdict, and cannot be a label. Choose another word.")
    if len(labels) > MOST_CLASSES:
        raise InputError(
            f"There are {len(labels):,} or more different labels, past the limit of {MOST_CLASSES}."
        )
    roles = dict(zip(labels, _assign_roles(task, labels, chosen), strict=True))
    if len(labels) == 1 and not chosen and task.lone_class_is_healthy:
        roles[labels[0]] = roles[labels[0]] or HEALTHY
    classes = tuple(sorted(labels, key=lambda label: (roles[label] != HEALTHY, fold(label))))
    return classes, tuple(roles[label] for label in classes)


def _assign_roles(task: Task, classes: Sequence[str], chosen: Mapping[str, str]) -> tuple[str | None, ...]:
    """Each class's role: the one chosen for its label, else the suggested one."""
    names = [role.name for role in task.roles]
    picked = {fold(label): fold(role) for label, role in chosen.items()}
    for label, role in picked.items():
        if label not in map(fold, classes):
            raise InputError(f"A role is given for '{label}', but the labels are: {', '.join(classes)}.")
        if role not in (*names, NO_ROLE):
            raise InputError(f"There is no role '{role}'. The roles are: {', '.join(names)}, {NO_ROLE}.")
    roles = (picked.get(fold(label)) or suggest_role(task, label) for label in classes)
    return tuple(None if role == NO_ROLE else role for role in roles)
