"""What stands between a Python caller and a public function.

Arguments of the wrong kind raise `UsageError`, tables in memory can stand in for paths, and a list
of results can turn into a DataFrame. The command line needs none of this.
"""

import inspect
import os
from collections.abc import Callable, Iterable, Mapping, Sequence
from functools import cache, wraps
from numbers import Integral, Real
from types import UnionType
from typing import Any, Literal, Union, get_args, get_origin

from musfeat.errors import UsageError, suggestion, wrong_kind
from musfeat.pipeline.tables import as_table, is_table_object
from musfeat.tables.table import MemoryTable
from musfeat.tabular import Results

_TABLES = ("table", "path", "like", "only")
_SOURCES = ("sources", "source", "query")
"""Their kinds are checked as they are listed. Some commands take tables among them."""
_WORDS = {str: "text", int: "a whole number", float: "a number", bool: "True or False"}


def public(function: Callable[..., Any]) -> Callable[..., Any]:
    signature = inspect.signature(function)
    takes_any_keyword = any(p.kind == p.VAR_KEYWORD for p in signature.parameters.values())

    @wraps(function)
    def called(*args: Any, **kwargs: Any) -> Any:
        for name in () if takes_any_keyword else kwargs.keys() - signature.parameters.keys():
            remedy = suggestion(name, signature.parameters)
            if name in ("label", "target", "group") and "table" in signature.parameters:
                remedy = f"give it musfeat.as_table(table, {name}={kwargs[name]!r:.40})"
            raise UsageError(f"{function.__name__} has no option {name}; {remedy}")
        try:
            bound = signature.bind(*args, **kwargs)
        except TypeError as error:
            raise UsageError(
                f"{function.__name__}: {error}; see help(musfeat.{function.__name__})"
            ) from None
        for name, value in bound.arguments.items():
            if (parameter := signature.parameters[name]).kind != parameter.VAR_KEYWORD:
                bound.arguments[name] = _checked(function.__name__, parameter, value)
        result = function(*bound.args, **bound.kwargs)
        return Results(result) if type(result) is list else result

    called.__module__ = "musfeat"
    return called


def _checked(function: str, parameter: inspect.Parameter, value: Any) -> Any:
    name = parameter.name
    if value is None and parameter.default is None:
        return None
    if name in _TABLES and function not in ("status", "as_table"):
        return value if isinstance(value, str | os.PathLike) else _in_memory(value)
    if name == "meta":
        return value
    if name in _SOURCES:
        if isinstance(value, list | tuple) and any(map(is_table_object, value)):
            return [_in_memory(each) if is_table_object(each) else each for each in value]
        return _in_memory(value) if is_table_object(value) else value
    if name == "progress" and not callable(value):
        raise wrong_kind(name, value, "a function of what is counted, how many are done, and all")
    if not _fits(value, parameter.annotation):
        raise _misfit(name, value, parameter.annotation)
    if name == "seed" and not 0 <= value < 2**32:
        raise UsageError(f"seed cannot be {value}; give a whole number from 0 to {2**32 - 1}")
    # NumPy's numbers cannot be written as JSON.
    return value.item() if type(value).__module__ == "numpy" and not value.ndim else value


def _misfit(name: str, value: Any, hint: Any) -> UsageError:
    if name in ("label", "target", "group", "fold"):
        return wrong_kind(name, value, "a rule such as 'folder', a mapping, a Series or a list")
    wanted = "names, as in ['auto', 'svm:c=10']" if name == "learners" else _described(hint)
    if isinstance(value, list | tuple) and _fits([], hint):
        name, value = f"an item of {name}", next(each for each in value if not _fits([each], hint))
    return wrong_kind(name, value, wanted)


def _in_memory(value: Any) -> MemoryTable:
    kind = "DataFrame" if hasattr(value, "iloc") else "table"
    return MemoryTable.of(f"<{kind}>", as_table(value))


def _fits(value: Any, hint: Any) -> bool:
    """Whether a value is of the kind that an annotation names. Any unusual annotation passes."""
    origin = get_origin(hint) or hint
    if origin in (Union, UnionType):
        return any(_fits(value, each) for each in get_args(hint))
    if origin is Literal:
        return isinstance(value, str)
    if origin in (Sequence, Iterable):
        if isinstance(value, str | bytes) or not isinstance(value, Iterable):
            return False
        listed = value if isinstance(value, Sequence) else ()
        return all(_fits(each, get_args(hint)[0]) for each in listed)
    if origin is bool:
        return isinstance(value, Integral) or type(value).__name__ == "bool"
    kinds = {int: Integral, float: Real, str: str, os.PathLike: os.PathLike, Mapping: Mapping}
    if origin in (None, type(None)):
        return value is None
    return isinstance(value, kinds.get(origin, object))


@cache
def _described(hint: Any) -> str:
    origin = get_origin(hint) or hint
    if origin in (Union, UnionType):
        words = dict.fromkeys(filter(None, map(_described, get_args(hint))))
        return " or ".join(word for word in words if not (word == "text" and "a path" in words))
    if origin is Literal:
        return "one of " + ", ".join(get_args(hint))
    if origin in (Sequence, Iterable):
        return "a list of them"
    return {os.PathLike: "a path", Mapping: "a mapping", **_WORDS}.get(origin, "")
