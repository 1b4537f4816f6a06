"""How a recipe holds a user's own step: by its name or as an object, and with its parameters."""

import json
import re
from collections.abc import Callable, Iterator
from typing import Annotated, Any

from pydantic import AfterValidator, Field, JsonValue, WrapValidator

_SECRET = re.compile(
    r"api[_-]?key|(?<![a-z])(?:secret|passw(?:or)?d)(?![a-z])|^key$|(?:access|private)[_-]key"
    r"|(?<!pad_|eos_|bos_|sep_|cls_|unk_)(?<!mask_)token$",
    re.IGNORECASE,
)


class Given(str):
    """The name of the class of a step that was passed as an object. Only the name is stored."""

    step: object

    @classmethod
    def of(cls, step: object) -> "Given":
        kind = step if isinstance(step, type) else type(step)
        name = cls(f"{kind.__module__}:{kind.__qualname__}")
        name.step = step
        return name


class _Hashable(dict[str, JsonValue]):
    def __hash__(self) -> int:  # type: ignore[override]
        return hash(frozenset(self))


def identity(code: str, parameters: dict[str, JsonValue]) -> tuple[object, ...]:
    """Equal for two steps that one loaded object can serve."""
    return code, id(getattr(code, "step", None)), json.dumps(parameters, sort_keys=True)


def _named(value: Any, as_text: Callable[[Any], str]) -> str:
    if isinstance(value, Given):
        return value
    is_plain = value is None or isinstance(value, str | bytes | int | float | list | dict)
    return as_text(value) if is_plain else Given.of(value)


def _keys(value: JsonValue) -> Iterator[str]:
    if isinstance(value, dict):
        yield from value
        value = [*value.values()]
    for inner in value if isinstance(value, list) else ():
        yield from _keys(inner)


def _checked(parameters: dict[str, JsonValue]) -> dict[str, JsonValue]:
    for name in filter(_SECRET.search, _keys(parameters)):
        raise ValueError(
            f"{name} looks like a secret, and parameters are written to indexes and to runs' "
            "records. Have your code read it from the environment"
        )
    return _Hashable(parameters)


# `module:Class`, an entry point's name, or the object or class itself.
Code = Annotated[str, Field(min_length=1), WrapValidator(_named)]
# Keyword arguments for the step's constructor.
Parameters = Annotated[dict[str, JsonValue], AfterValidator(_checked), Field(validate_default=True)]
