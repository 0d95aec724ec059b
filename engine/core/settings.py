"""Settings are declared once. Forms, `--set`, validation and the model file all derive from that."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any, Literal, Self, get_args, get_origin

from pydantic import BaseModel, ConfigDict, Field, ValidationError

from engine.errors import InputError


def setting(
    default: Any,
    title: str,
    help: str,
    *,
    unit: str = "",
    low: float | None = None,
    high: float | None = None,
) -> Any:
    """Declare a field of a `Settings` class. A default of None means "not given"."""
    return Field(default, title=title, description=help, ge=low, le=high, json_schema_extra={"unit": unit})


@dataclass(frozen=True)
class Declaration:
    """One setting, as a form or a help text needs it."""

    name: str
    title: str
    help: str
    unit: str
    default: Any
    choices: tuple[Any, ...]


class Settings(BaseModel):
    model_config = ConfigDict(frozen=True, extra="forbid", allow_inf_nan=False, defer_build=True)

    @classmethod
    def parse(cls, values: Mapping[str, Any]) -> Self:
        """Settings from values or their text. What is absent or None takes its default."""
        try:
            return cls(**{name: value for name, value in values.items() if value is not None})
        except ValidationError as error:
            problem = error.errors()[0]
            cause = problem["msg"].removeprefix("Value error, ").replace("Input should", "It should")
            if not problem["loc"]:
                raise InputError(cause) from None
            name = problem["loc"][0]
            if problem["type"] == "extra_forbidden":
                known = ", ".join(cls.model_fields) or "none"
                raise InputError(f"There is no setting '{name}'. The settings are: {known}.") from None
            raise InputError(f"{name} cannot be '{problem['input']}'. {cause}.") from None

    def given(self) -> dict[str, Any]:
        """The values that differ from their defaults."""
        return self.model_dump(exclude_defaults=True)

    def changed(self, **values: Any) -> Self:
        return self.parse(self.given() | values)

    def filled_from(self, fallback: "Settings") -> Self:
        return self.parse(fallback.given() | self.given())

    @classmethod
    def declarations(cls) -> list[Declaration]:
        return [
            Declaration(
                name,
                field.title or name,
                field.description or "",
                str(field.json_schema_extra["unit"]) if isinstance(field.json_schema_extra, dict) else "",
                field.default,
                _choices(field.annotation),
            )
            for name, field in cls.model_fields.items()
        ]


def _choices(annotation: Any) -> tuple[Any, ...]:
    if annotation is bool:
        return (True, False)
    if get_origin(annotation) is Literal:
        return get_args(annotation)
    return tuple(choice for member in get_args(annotation) for choice in _choices(member))
