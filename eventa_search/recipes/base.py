"""What all settings share."""

import pkgutil
from collections.abc import Mapping
from typing import Any, ClassVar

from pydantic import BaseModel, ConfigDict, ValidationError


class Settings(BaseModel):
    """Validated, immutable settings that refuse unknown keys."""

    model_config = ConfigDict(extra="forbid", frozen=True, allow_inf_nan=False, defer_build=True)

    # Fields that name code, a file to read, an address or a secret. An index never stores them,
    # and they are dropped if one holds them anyway.
    caller_only: ClassVar[frozenset[str]] = frozenset()


def implementation(place: str) -> Any:
    """The code that one of this package's own tables names, imported at its first use."""
    return pkgutil.resolve_name(f"eventa_search.{place}")


def merged(base: Mapping[str, Any], changes: Mapping[str, Any]) -> dict[str, Any]:
    result = dict(base)
    for dotted, change in changes.items():
        key, _, rest = str(dotted).partition(".")
        value = {rest: change} if rest else change
        if isinstance(value, Mapping):
            held = result[key] if isinstance(result.get(key), Mapping) else {}
            # A parameter's value is the user's own data, in which a dot means nothing.
            value = {**held, **value} if key == "parameters" else merged(held, value)
        result[key] = value
    return result


def faults(error: ValidationError) -> str:
    return "; ".join(_describe(fault) for fault in error.errors())


def _describe(fault: Mapping[str, Any]) -> str:
    key = ".".join(map(str, fault["loc"]))
    if fault["type"] == "extra_forbidden":
        return f"{key} is not a setting"
    if fault["type"] == "union_tag_not_found":
        return f"{key} needs a kind, unless `extends` names a recipe that has this stage"
    message = fault["msg"].removeprefix("Value error, ").rstrip(".")
    return f"{key}: {message}" if key else message
