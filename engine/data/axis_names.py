"""What a column's name says of it as an axis: that it is a time, in which unit, or that it is an index."""

import re

from engine.data.time_units import seconds_per

_TIME_WORD = r"time(?:stamp)?s?|zeit(?:stempel)?|temps|tiempo|tempo|tijd|czas|время|时间戳?|時間"
_CHANNEL_LABEL = r" [a-z]| ?(?:ch(?:annel)? ?)?\d+"  # as in "Time B" and "time_ch2"
_TIME_NAME = re.compile(
    rf"t|x(?: value| axis)?|(?:rel\w*|elapsed)? ?(?:{_TIME_WORD})(?:{_CHANNEL_LABEL})?|sec(?:ond)?s?|date ?(?:time)?"
)
_MENTION_OF_TIME = re.compile(rf"(?:{_TIME_WORD}|\belapsed|\bepoch|\bts)$")
_INDEX_NAME = re.compile(r"(?i)n|i|#|no\.?|idx|index|samples?(?:[ _]?(?:no\.?|number|index))?|sequence|序号")
_COUNTED = r"sample|packet|pkt|frame|scan|row|record|message|msg|data|block|rolling"
_COUNTER_NAME = re.compile(
    rf"(?:{_COUNTED})*(?:counter|packet|seq(?:uence)?|index)(?:counter|count|index|id|no|nr|num(?:ber)?)?"
)
# Besides units of time: the other fields, their short forms, and what programs call a column that has no name.
_FIELD_WORD = re.compile(
    rf"{_TIME_WORD}|[tym]|y{{2,4}}|yr|years?|mo|mon|months?|mm|dd|doy|hh|mi|mn|ss|date|jahr|monat|tag|[年月日时]"
    r"|epoch|unix\w*|utc|ts|stamp|frac\w*|subsec\w*|milli|micro|nano|col(?:umn)?|var|field|unnamed"
)
_LETTERS = re.compile(r"[^\W\d_]+")
_WORD_BREAK = re.compile(r"[\s_/,()\[\]-]+|(?<=[a-z]{2})(?=[A-Z])")


def is_time_name(name: str) -> bool:
    """Whether it means time and nothing else, as "t", "Time (ms)" and "elapsed_time_us" do."""
    return _TIME_NAME.fullmatch(_split(name)[0]) is not None


def mentions_time(name: str) -> bool:
    """Whether it is a time of some sort, as "Sample Time" and "uptime_ms" are, which may also be a channel."""
    return is_time_name(name) or _MENTION_OF_TIME.search(_split(name)[0]) is not None


def is_index_name(name: str) -> bool:
    return _INDEX_NAME.fullmatch(name) is not None


def is_counter_name(name: str) -> bool:
    """Whether that is all it says, as "PacketCounter" does and "Modulation index" does not."""
    return (
        is_index_name(name) or _COUNTER_NAME.fullmatch("".join(_LETTERS.findall(name.casefold()))) is not None
    )


def may_name_clock_field(name: str) -> bool:
    """Whether it could stand over a part of a date or a time, as "Hour", "tv_usec" and no name at all can."""
    words = [word.casefold() for part in _WORD_BREAK.split(name) for word in _LETTERS.findall(part)]
    return not words or any(seconds_per(word) or _FIELD_WORD.fullmatch(word) for word in words)


def unit_in_name(name: str) -> str:
    """The unit of time in a name such as "time_ms", "ms time", "Time in seconds" or "Millis". Else empty."""
    return _split(name)[1]


def _split(name: str) -> tuple[str, str]:
    """The words other than any unit of time, in lower case, and that unit."""
    words = [word.casefold() for word in _WORD_BREAK.split(name) if word]
    return _with_closing_unit(name, words) or _with_inner_unit(words) or (" ".join(words), "")


def _with_closing_unit(name: str, words: list[str]) -> tuple[str, str] | None:
    if len(words) > 2 and seconds_per("".join(words[-2:])) and words[-2] in ("in", "milli", "micro", "nano"):
        return " ".join(words[:-2]), "".join(words[-2:])
    if not words or not seconds_per(words[-1]):
        return None
    quantity, unit = " ".join(words[:-1]), words[-1]
    if _TIME_NAME.fullmatch(quantity) or _MENTION_OF_TIME.search(quantity):
        return quantity, unit
    # After anything but a time, these are no units: the "d" of "channel d", "r/min", "temp_min", "time of day".
    is_letter = len(unit) == 1 and words != ["s"]
    if is_letter or (quantity and unit == "min") or "/" in name or (quantity and words[-2] in ("per", "of")):
        return None
    return quantity or unit, unit


def _with_inner_unit(words: list[str]) -> tuple[str, str] | None:
    """As in "ms_time" and "time_us_rel". A longer unit there is mostly another word: "min time", "day time"."""
    if not any(re.fullmatch(rf"t|{_TIME_WORD}", word) for word in words):
        return None
    for word in words:
        if len(word) > 1 and (unit_s := seconds_per(word)) and unit_s < 1:
            return " ".join(other for other in words if other != word), word
    return None
