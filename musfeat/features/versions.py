"""Finding the views that a function uses, so that their versions become part of its own.

The views are found in the function's compiled code, by following every name that it mentions:
helpers, classes, modules, closures and the piece's attributes. Nobody lists them, so nobody
can forget one. A name that only happens to match a view costs a needless recomputation at worst.
"""

import dis
import sys
from collections.abc import Callable, Iterator
from contextlib import suppress
from functools import cache, cached_property, partial
from importlib import import_module
from importlib.util import find_spec, resolve_name
from pathlib import Path
from types import CodeType, FunctionType, MethodType, ModuleType
from typing import Any

import numpy as np

from musfeat.piece import Piece

_IMPORT_NAME = dis.opmap["IMPORT_NAME"]
_LOAD_ATTRIBUTE = [
    op for name in ("LOAD_ATTR", "LOAD_METHOD") if (op := dis.opmap.get(name, 256)) < 256
]
_NESTED_SEARCHES = 40
_PLAIN = frozenset((str, bytes, int, float, bool, type(None), np.ndarray, np.ufunc))
_WRAPPERS = {
    property: ("fget",),
    staticmethod: ("__func__",),
    classmethod: ("__func__",),
    cached_property: ("func",),
    MethodType: ("__func__", "__self__"),
    partial: ("func", "args", "keywords"),
}

_known_references: dict[tuple[int, type], tuple[object, list[object]]] = {}
"""By an object's id, the object (which keeps the id in use) and what it refers to."""
_known_views: dict[tuple[int, type], set[Any] | None] = {}


def with_view_versions(version: int | str, function: object, takes: type[Piece]) -> int | str:
    """A function's own version, followed by those of its views that are past version 1."""
    views = views_used(function, takes)
    raised = sorted(f"{view.__name__}.{view.version}" for view in views if view.version != 1)
    return "+".join([str(version), *raised]) if raised else version


def views_used(function: object, takes: type[Piece]) -> set[Any]:
    """The views that a function of a piece can reach, directly or through other code."""
    return _search(function, takes, _NESTED_SEARCHES)


def _search(start: object, takes: type[Piece], depth: int) -> set[Any]:
    """Many features share views and helpers, so what is found from each of those is kept."""
    views: set[Any] = set()
    seen, waiting = {id(start)}, [start]
    _known_views[id(start), takes] = None  # a search that comes back here goes on by itself
    while waiting:
        value = waiting.pop()
        if depth and (id(value), takes) not in _known_views:
            _search(value, takes, depth - 1)
        if (known := _known_views.get((id(value), takes))) is not None:
            views |= known
            continue
        if type(value) is FunctionType and _is_view(value):
            views.add(value)
        for other in _references(value, takes):
            if id(other) not in seen:
                seen.add(id(other))
                waiting.append(other)
    _known_views[id(start), takes] = views
    return views


def _is_view(function: Callable) -> bool:
    return "version" in vars(function) and "__wrapped__" in vars(function)


def _references(value: object, takes: type[Piece]) -> list[object]:
    key = (id(value), takes)
    if key not in _known_references:
        found = [each for each in _referred_to(value, takes) if type(each) not in _PLAIN]
        _known_references[key] = (value, found)
    return _known_references[key][1]


def _referred_to(value: Any, takes: type[Piece]) -> Iterator[object]:
    kind = type(value)
    if kind is FunctionType:
        if "__wrapped__" in vars(value):
            yield value.__wrapped__
        if not _is_view(value) and _is_followed(value.__globals__.get("__name__", "")):
            yield from _used_by_function(value, takes)
    elif kind in _WRAPPERS:
        yield from (getattr(value, name) for name in _WRAPPERS[kind])
    elif isinstance(value, type):
        # Naming the class Score does not use all its views; they are found by attribute.
        if _is_followed(value.__module__) and not issubclass(value, Piece):
            yield from (*vars(value).values(), *value.__bases__)
    elif not isinstance(value, ModuleType | Piece):
        if isinstance(value, dict):
            yield from value.values()
        elif isinstance(value, list | tuple | set | frozenset):
            yield from value
        attributes = getattr(value, "__dict__", {})
        if _is_followed(kind.__module__):
            yield from (kind, *attributes.values())
        elif "__wrapped__" in attributes:  # functools.cache, Numba's functions
            yield attributes["__wrapped__"]


def _used_by_function(function: FunctionType, takes: type[Piece]) -> Iterator[object]:
    codes = list(_with_inner_code(function.__code__))
    names = {name for code in codes for name in code.co_names}
    if not names.isdisjoint(("getattr", "attrgetter")):
        names.update(text for code in codes for text in code.co_consts if type(text) is str)
    found = [function.__globals__[name] for name in names if name in function.__globals__]
    found += [*(function.__defaults__ or ()), *(function.__kwdefaults__ or {}).values()]
    for cell in function.__closure__ or ():
        with suppress(ValueError):  # a variable that was never assigned
            found.append(cell.cell_contents)
    found += [module for code in codes for module in _imported_by(code, function)]
    modules = set()
    for each in found:  # the list grows while it is read: a module's attribute may be a module
        if isinstance(each, ModuleType) and each not in modules and _is_followed(each.__name__):
            modules.add(each)
            found += [vars(each)[name] for name in names & vars(each).keys()]
    # A helper function may have the name of one of the piece's attributes.
    found += [
        vars(piece_class)[name]
        for piece_class in takes.__mro__[:-1]
        for name in vars(piece_class).keys() & names
        if name not in function.__globals__ or any(_reads_attribute(code, name) for code in codes)
    ]
    yield from found


def _reads_attribute(code: CodeType, name: str) -> bool:
    """Searches the bytes, since `dis` would be the slowest part of starting up."""
    if name not in code.co_names:
        return name in code.co_consts
    place = code.co_names.index(name)
    # From Python 3.12 the argument is twice the place, plus 1 for a method.
    arguments = (place,) if sys.version_info < (3, 12) else (2 * place, 2 * place + 1)
    return any(bytes((op, n % 256)) in code.co_code for op in _LOAD_ATTRIBUTE for n in arguments)


def _with_inner_code(code: CodeType) -> Iterator[CodeType]:
    yield code
    for constant in code.co_consts:
        if type(constant) is CodeType:
            yield from _with_inner_code(constant)


def _imported_by(code: CodeType, function: FunctionType) -> Iterator[ModuleType]:
    """The modules of the import statements inside a function. Libraries are not imported."""
    if _IMPORT_NAME not in code.co_code[::2]:
        return
    steps = [step for step in dis.get_instructions(code) if step.opname != "EXTENDED_ARG"]
    for level, members, step in zip(steps, steps[1:], steps[2:], strict=False):
        if step.opcode != _IMPORT_NAME:
            continue
        # An import that fails will fail again when the feature runs, and is reported then.
        with suppress(Exception):
            package = function.__globals__.get("__package__")
            name = resolve_name("." * level.argval + step.argval, package)
            if _is_followed(name):
                yield __import__(name, fromlist=members.argval or ())
                yield import_module(name)


@cache
def _is_followed(module: str) -> bool:
    """Whether a module's code may use views: musfeat's and users' code may, libraries' not.

    An installed package is a user's code if it offers features. Readers have their own versions.
    """
    package = module.partition(".")[0]
    if package == "musfeat":
        return not module.startswith(("musfeat.readers", __name__))
    if not package or package in sys.stdlib_module_names:
        return False
    if package in sys.modules:
        path = getattr(sys.modules[package], "__file__", None)
    else:
        path = getattr(find_spec(package), "origin", None)
    installed = not {"site-packages", "dist-packages"}.isdisjoint(Path(path or "").parts)
    return not installed or package in _packages_with_features


_packages_with_features: set[str] = set()


def follow_package_of(function: Callable) -> None:
    """Look for views in the package that defines a function, even if it is an installed one."""
    package = (function.__module__ or "").partition(".")[0]
    if package not in _packages_with_features:
        _packages_with_features.add(package)
        _is_followed.cache_clear()
