"""Users' own steps, named as `module:Class` or by an entry point. Only a caller may name one."""

import inspect
import pkgutil
from collections.abc import Callable, Iterable, Iterator, Mapping
from contextlib import contextmanager
from importlib.metadata import entry_points
from typing import Any

from eventa_search.errors import EventaError, ModelError, RecipeError
from eventa_search.recipes.own_steps import Given


def load_plugin(
    kind: str,
    name: str,
    built_in: Iterable[str],
    parameters: Mapping[str, Any],
    **offered: object,
) -> object:
    """Make the `kind` called `name`. Its entry points are in the group `eventa_search.<kind>s`.

    The constructor is given all the `parameters`, and those `offered` arguments that it names.
    """
    installed = entry_points(group=f"eventa_search.{kind}s")
    if ":" not in name and name not in installed.names:
        known = ", ".join([*built_in, *sorted(installed.names)])
        choices = f"one of {known}, or module:Class" if known else "module:Class"
        raise RecipeError(f"there is no {kind} called {name!r}. Use {choices}.")
    target: Any
    try:
        if isinstance(name, Given):
            # A torch module can be called, and is made already.
            target, is_made = name.step, not isinstance(name.step, type)
        else:
            target = pkgutil.resolve_name(name) if ":" in name else installed[name].load()
            is_made = not callable(target)
        if is_made and parameters:
            raise TypeError("it is an object, and only a class takes parameters")
        return target if is_made else target(**accepted(target, offered) | dict(parameters))
    # Importing a user's code can fail in any way.
    except Exception as error:
        missing = isinstance(error, ModuleNotFoundError)
        advice = " Install it, or put its folder on PYTHONPATH." if missing else ""
        cause = f"{type(error).__name__}: {error}".rstrip(".")
        raise RecipeError(f"{kind} {name} cannot be loaded: {cause}.{advice}") from error


def accepted(function: Callable[..., object], offered: Mapping[str, Any]) -> dict[str, Any]:
    """Those of the `offered` arguments that the function names."""
    wanted = inspect.signature(function).parameters if offered else ()
    return {key: value for key, value in offered.items() if key in wanted}


def method_of(plugin: object, label: str, signature: str) -> Callable[..., Any]:
    method = getattr(plugin, signature.partition("(")[0], None)
    if not callable(method):
        raise RecipeError(f"{label} needs a method {signature}.")
    return method


@contextmanager
def guarded(label: str) -> Iterator[None]:
    """A user's code may fail in any way, and that must cost a batch run only one row."""
    try:
        yield
    except EventaError:
        raise
    except Exception as error:
        raise ModelError(f"{label} failed: {type(error).__name__}: {error}") from error
