"""How any input is read, and how it is refused."""

import json
from collections.abc import Mapping, Sequence
from typing import Annotated, Any, Self

from pydantic import BaseModel, BeforeValidator, ConfigDict, ValidationError, model_validator
from pydantic_core import PydanticCustomError

from ..formula.errors import Span, suggest

Location = tuple[str | int, ...]


class ScenarioError(ValueError):
    """Input that cannot be run. `location` is the field's path; `span`, a place in its formula."""

    def __init__(self, location: Location, message: str, span: Span | None = None) -> None:
        self.location, self.message, self.span = location, message, span
        path = "".join(f"[{part}]" if isinstance(part, int) else f".{part}" for part in location)
        self.field = path.lstrip(".")
        place = f" (character {span[0] + 1})" if span else ""
        super().__init__(f"{self.field}{place}: {message}" if path else message)


def _not_a_switch(value: object) -> object:
    if isinstance(value, bool):
        raise PydanticCustomError("number", "Input should be a number, not true or false")
    return value


def _lower_case(value: object) -> object:
    return value.strip().lower() if isinstance(value, str) else value


NotSwitch = BeforeValidator(_not_a_switch)
AnyCase = BeforeValidator(_lower_case)
Number = Annotated[float, NotSwitch]


class Input(BaseModel):
    """A request or a part of one. Nothing in it is ignored."""

    model_config = ConfigDict(extra="forbid", allow_inf_nan=False, use_attribute_docstrings=True)

    @model_validator(mode="before")
    @classmethod
    def _known_fields(cls, data: Any) -> Any:
        if isinstance(data, str) and "name" in cls.__pydantic_fields__:
            return {"name": data}
        if isinstance(data, dict) and not data.keys() <= cls.__pydantic_fields__.keys():
            known = [field.alias or name for name, field in cls.__pydantic_fields__.items()]
            for key in data:
                if key not in known:
                    name = ascii(str(key)[:60])[1:-1]
                    hint = (
                        "Did you mean 'lr'?"
                        if name == "learning_rate" and "lr" in known
                        else suggest(name, known)
                    )
                    raise PydanticCustomError(
                        "unknown_field",
                        "Unknown field '{name}'. {hint}",
                        {"name": name, "hint": hint},
                    )
        return data

    @classmethod
    def read(cls, data: "Self | Mapping[str, Any]") -> Self:
        try:
            return cls.model_validate(data)
        except ValidationError as error:
            raise first_fault(error.errors(include_url=False)) from None


def first_fault(errors: Sequence[Mapping[str, Any]]) -> ScenarioError:
    error = errors[0]
    # A union reports each of its members as a last step of the path.
    location = tuple(part for part in error["loc"] if part not in ("float", "bool", "[key]"))
    message = error["msg"].removeprefix("Value error, ").rstrip(".")
    if error["type"] == "unknown_field":
        return ScenarioError((*location, error["ctx"]["name"]), error["msg"])
    if error["type"] in ("model_type", "model_attributes_type"):
        message = "Input should be a JSON object, as in {...}"
    if error["type"] == "float_parsing" and "," in error["input"]:
        message += ". Write decimals with a point, as in 0.01"
    return ScenarioError(location, f"{message}.")


def _without_repeats(pairs: list[tuple[str, Any]]) -> dict[str, Any]:
    fields: dict[str, Any] = {}
    for name, value in pairs:
        if name in fields:
            raise ScenarioError((), f"The field {name[:60]!a} is given twice. Keep one.")
        fields[name] = value
    return fields


def read_json(content: bytes) -> Any:
    try:
        return json.loads(content, object_pairs_hook=_without_repeats)
    except ScenarioError:
        raise
    except json.JSONDecodeError as error:
        place = f"line {error.lineno}, column {error.colno}"
        raise ScenarioError((), f"This is not valid JSON at {place}: {error.msg}.") from None
    except UnicodeDecodeError:
        raise ScenarioError((), "The JSON is not in Unicode. Save it as UTF-8.") from None
    except (RecursionError, ValueError):
        raise ScenarioError((), "The JSON is nested too deeply, or a number is too long.") from None
