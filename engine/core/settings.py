"""Settings are declared once. Forms, `--set`, validation and the model file all derive from that."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any, Literal, Self, TypeVar, get_args, get_origin

from pydantic import BaseModel, ConfigDict, Field, ValidationError
from pydantic.fields import FieldInfo
from pydantic_core import ErrorDetails

from engine.errors import InputError
from engine.messages import Message, sentences

T = TypeVar("T")


def setting(
    default: T,
    title: str,
    help: str,
    *,
    unit: str = "",
    low: float | None = None,
    high: float | None = None,
) -> T:
    """Declare a field of a `Settings` class. A default of None means "not given".

    `title` names the field in a form and `help` explains it; both are messages. `low` and `high` are the least
    and the greatest value allowed, in `unit`.
    """
    return Field(default, title=title, description=help, ge=low, le=high, json_schema_extra={"unit": unit})


@dataclass(frozen=True)
class Declaration:
    """One setting, as a form or a help text needs it. Its texts are the messages that `setting` was given."""

    name: str
    title: str
    help: str
    unit: str
    default: object
    choices: tuple[object, ...]  # empty where the value is typed freely


class Settings(BaseModel):
    """A frozen group of values, each declared with `setting`.

    A validator that checks several together raises `ValueError` with a message as its argument.
    """

    model_config = ConfigDict(frozen=True, extra="forbid", allow_inf_nan=False, defer_build=True)

    @classmethod
    def parse(cls, values: Mapping[str, object]) -> Self:
        """Settings from values or their text. What is absent or None takes its default.

        Raises `InputError`, which names the first value that is not allowed.
        """
        try:
            return cls(**{name: value for name, value in values.items() if value is not None})
        except ValidationError as error:
            raise InputError(_refusal(error.errors()[0], cls.declarations())) from None

    def given(self) -> dict[str, Any]:
        """The values that differ from their defaults, as pydantic gives them: each of its own setting's type."""
        return self.model_dump(exclude_defaults=True)

    def changed(self, **values: object) -> Self:
        """A copy with these values, checked as by `parse`. None puts a setting back to its default."""
        return self.parse(self.given() | values)

    def filled_from(self, fallback: "Settings") -> Self:
        """A copy in which whatever was not given here is taken from `fallback`."""
        return self.parse(fallback.given() | self.given())

    @classmethod
    def declarations(cls) -> list[Declaration]:
        """Every setting, in the order of the class."""
        return [_declaration(name, field) for name, field in cls.model_fields.items()]


def _declaration(name: str, field: FieldInfo) -> Declaration:
    unit = field.json_schema_extra["unit"] if isinstance(field.json_schema_extra, dict) else ""
    return Declaration(
        name=name,
        title=field.title or name,
        help=field.description or "",
        unit=unit if isinstance(unit, str) else "",
        default=field.default,
        choices=_choices(field.annotation),
    )


def _choices(annotation: object) -> tuple[object, ...]:
    """The values that a type allows, if it lists them: `bool`, a `Literal`, or a union with one of those."""
    if annotation is bool:
        return (True, False)
    if get_origin(annotation) is Literal:
        return get_args(annotation)
    return tuple(choice for member in get_args(annotation) for choice in _choices(member))


def _refusal(problem: ErrorDetails, declarations: list[Declaration]) -> str:
    """Pydantic's complaint in our own words. It is known by its type, and pydantic's English is never shown."""
    if not problem["loc"]:  # from a validator of several settings together
        return _requirement(problem, ())
    name = problem["loc"][0]
    by_name = {declaration.name: declaration for declaration in declarations}
    if not by_name:
        return Message("There is no setting '{name}'. There are no settings here.", name=name)
    if name not in by_name:
        return Message(
            "There is no setting '{name}'. The settings are: {names}.", name=name, names=tuple(by_name)
        )
    refused = Message("{name} cannot be '{value}'.", name=name, value=str(problem["input"]))
    return sentences(refused, _requirement(problem, by_name[str(name)].choices))


def _requirement(problem: ErrorDetails, choices: tuple[object, ...]) -> str:
    """What the value should have been. The types are those of https://docs.pydantic.dev/latest/errors/."""
    context = problem.get("ctx", {})
    match problem["type"]:
        case "value_error" if context["error"].args:
            return context["error"].args[0]
        case "greater_than_equal":
            return Message("It should be greater than or equal to {limit:.14g}.", limit=context["ge"])
        case "less_than_equal":
            return Message("It should be less than or equal to {limit:.14g}.", limit=context["le"])
        case "int_type" | "int_parsing" | "int_from_float":
            return Message("It should be a whole number.")
        case "float_type" | "float_parsing":
            return Message("It should be a number.")
        case "finite_number":
            return Message("It should be a finite number.")
        case "bool_type" | "bool_parsing":
            return Message("It should be true or false.")
        case "string_type":
            return Message("It should be text.")
        case "tuple_type":
            return Message("It should be a list.")
        case "literal_error":
            return Message("It should be one of: {choices}.", choices=choices)
    return Message("That value is not allowed.")
