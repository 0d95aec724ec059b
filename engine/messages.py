"""Everything that a person reads: a whole sentence with named values, put into their language when shown.

    Message("There is no channel '{name}'. It has: {names}.", name=choice, names=tuple(names))
    Message.counted("{count:,} row is blank.", "{count:,} rows are blank.", blanks)

The template is a literal, so that gettext can extract it. `str(message)` renders it, and is what a label, a
terminal or a report must be given. A message is itself the string of its English text, so scripts can treat it as
one and JSON is the same in every language. Text that is no message, such as a user's label, is shown as it stands.
"""

import gettext
import string
from collections.abc import Callable, Mapping, Sequence
from numbers import Integral, Real
from typing import Self, TypeAlias

from engine.language import translations_of, wanted_language

# A tuple is shown as a list. Anything else, such as a path, is kept as its text.
Value: TypeAlias = "str | int | float | tuple[Value, ...]"
Record: TypeAlias = "str | int | float | list[Record] | dict[str, Record]"

_ENGLISH = gettext.NullTranslations()
_translations = translations_of(wanted_language()) or _ENGLISH


def use_translations(translations: gettext.NullTranslations | None) -> None:
    """Render messages with these translations from now on; with None, in English."""
    global _translations
    _translations = translations or _ENGLISH


class Message(str):
    template: str  # also its key, in catalogues and in stored records
    plural: str | None  # the template for a `count` other than one
    values: Mapping[str, Value]

    def __new__(cls, template: str, /, **values: object) -> Self:
        return cls._of(template, None, values)

    @classmethod
    def counted(cls, singular: str, plural: str, count: int, /, **values: object) -> Self:
        """A message whose form depends on a number, which its templates know as `count`."""
        return cls._of(singular, plural, values | {"count": count})

    @classmethod
    def _of(cls, template: str, plural: str | None, values: Mapping[str, object]) -> Self:
        plain = {name: _plain(value) for name, value in values.items()}
        message = str.__new__(cls, _render(template, plural, plain, _ENGLISH))
        message.template, message.plural, message.values = template, plural, plain
        return message

    def __str__(self) -> str:
        if _translations is _ENGLISH:
            return str.__str__(self)
        return _render(self.template, self.plural, self.values, _translations)

    def __format__(self, spec: str) -> str:
        return format(str(self), spec)

    def __reduce__(self) -> tuple[Callable[[Record], Value], tuple[Record]]:
        return from_record, (as_record(self),)


def sentences(*texts: str) -> str:
    """Whole sentences one after another, without the empty ones."""
    return _chained(texts, lambda first, second: Message("{first} {second}", first=first, second=second))


def facts(*texts: str) -> str:
    """Separate facts on one line, without the empty ones."""
    return _chained(texts, lambda first, second: Message("{first}  ·  {second}", first=first, second=second))


def clauses(*texts: str) -> str:
    """Items that may themselves hold commas, one after another, without the empty ones."""
    return _chained(texts, lambda first, second: Message("{first}; {second}", first=first, second=second))


def as_record(value: Value) -> Record:
    """For storing: a message as its key and values, and any other text as it stands."""
    if isinstance(value, Message):
        values: Record = {name: as_record(each) for name, each in value.values.items()}
        return {"message": value.template, "values": values} | (
            {"plural": value.plural} if value.plural else {}
        )
    return [as_record(each) for each in value] if isinstance(value, tuple) else value


def from_record(record: Record) -> Value:
    """The inverse of `as_record`."""
    match record:
        case {"message": str(template), "values": dict(values), **rest}:
            plural = rest.get("plural")
            restored = {name: from_record(each) for name, each in values.items()}
            return Message._of(template, plural if isinstance(plural, str) else None, restored)
        case dict():
            raise ValueError("this is not the record of a message")
        case list():
            return tuple(map(from_record, record))
    return record


def _chained(texts: Sequence[str], pair: Callable[[str, str], Message]) -> str:
    """Halving keeps the nesting shallow, however many there are."""
    texts = [text for text in texts if text]
    if len(texts) < 2:
        return texts[0] if texts else ""
    half = len(texts) // 2
    return pair(_chained(texts[:half], pair), _chained(texts[half:], pair))


def printable(text: str) -> str:
    """Text that can be written anywhere. The bytes of a file's name that are not UTF-8 are spelt as escapes."""
    return text.encode(errors="backslashreplace").decode()


def _plain(value: object) -> Value:
    """As one of the types that can be stored."""
    if isinstance(value, Message):
        return value
    if isinstance(value, Integral):
        return int(value)
    if isinstance(value, Real):
        return float(value)
    return tuple(map(_plain, value)) if isinstance(value, tuple | list) else printable(str(value))


def _render(
    template: str, plural: str | None, values: Mapping[str, Value], translations: gettext.NullTranslations
) -> str:
    count = values.get("count")
    if plural and isinstance(count, int):
        template = translations.ngettext(template, plural, count)
    else:
        template = translations.gettext(template)
    # Fields are looked up by plain name. `str.format` would let a stored template reach into attributes.
    pieces = []
    for text, name, spec, _ in string.Formatter().parse(template):
        pieces.append(text if name is None else text + _shown(values[name], spec or "", translations))
    return "".join(pieces)


def _shown(value: Value, spec: str, translations: gettext.NullTranslations) -> str:
    if isinstance(value, Message):
        return _render(value.template, value.plural, value.values, translations)
    if isinstance(value, tuple):
        separator = translations.pgettext("between the items of a list", ", ")
        return separator.join(_shown(each, spec, translations) for each in value)
    return format(value, spec)
