"""Takes the healthy role back from classes that a version 1 model gave it to by mistake.

Version 1 called a label healthy if a healthy word stood anywhere in it, or if it was the only label. It does not
record whether the user chose the role, so only a label that plainly says otherwise loses it: "no good" does, and
"normal pump-room" does not. The predictor stays as it was validated, so each window keeps its class, and only
whether that class raises an alarm changes.
"""

import re
from dataclasses import replace

from engine.messages import Message
from engine.model.interfaces import HEALTHY
from engine.model.model import Model
from engine.model.roles import suggest_role
from engine.model.spellings import is_flag_or_index, words_of
from engine.model.task import Task

# These patterns are for `words_of` a label, in which a space separates Chinese characters.
_HEALTHY_WORD = (
    r"\b(normal|healthy?|ok|good|baseline|nominal|background|ambient"
    r"|正 常|健 康|良 好|背 景|环 境 噪 声|海 况)\b"
)
_DENIAL = (
    r"\b(no|not|non|never|isn t|un|ab|sub|off|out of|below|above|under|over|poor|ill|low|barely|hardly|almost"
    r"|nearly|maybe|n|不|非|亚|欠|未|无|疑 似)\b"
)
_BETWEEN = r"( (very|so|quite|too|longer|really|fully|太|很|大|够|是|怎 么|完 全))*"
_DENIED = re.compile(
    rf"{_DENIAL}{_BETWEEN} {_HEALTHY_WORD}|{_HEALTHY_WORD} (= )?(no|not|false|low|poor|否|差)$"
)
_HEDGED = re.compile(r"[?+&]|^!|\b(but|except|但)\b")
_TROUBLE = (
    r"\b(fault[sy]?|fail\w*|errors?|alarms?|down|outage|loss|lost|bad|broken|damaged?|defect\w*|degraded|worn"
    r"|abnormal|anomal\w+|noisy|clipped|clipping|distorted|tugs?|boats?|ships?|vessels?|ferry"
    r"|故 障|异 常|告 警|断|损|恶 化|下 降|船|艇)\b"
)
_ABSENT_TROUBLE = re.compile(
    rf"\b(no|not|non|without|before|pre|after|post|无|没 有) {_TROUBLE}|{_TROUBLE} (free|前|后)\b"
)


def with_corrected_roles(task: Task, model: Model) -> Model:
    """A model that was stored as version 1, as version 2."""
    classes = model.classes
    roles = dict(zip(classes, model.roles, strict=True))
    mistaken = [
        label
        for label, role in roles.items()
        if role == HEALTHY and _was_mistaken(task, label, is_lone=len(classes) == 1)
    ]
    notes = [
        Message(
            "An earlier release took '{label}' for healthy. It now raises alarms. "
            "Train again to renew these scores.",
            label=label,
        )
        for label in mistaken
    ]
    return replace(
        model,
        roles=tuple(None if label in mistaken else role for label, role in roles.items()),
        validation=replace(model.validation, notes=(*model.validation.notes, *notes)),
    )


def _was_mistaken(task: Task, label: str, *, is_lone: bool) -> bool:
    """Whether version 1 could have suggested the healthy role for a label that plainly says otherwise."""
    if is_flag_or_index(label):
        return True
    words = words_of(label)
    could_be_suggested = re.search(_HEALTHY_WORD, words) or (is_lone and task.lone_class_is_healthy)
    if not could_be_suggested or suggest_role(task, label) == HEALTHY:
        return False
    names_trouble = re.search(_TROUBLE, _ABSENT_TROUBLE.sub("", words))
    return bool(names_trouble or _DENIED.search(words) or _HEDGED.search(words))
