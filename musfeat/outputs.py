"""The guard under every writer: no input is replaced, nor a stranger's file that nobody named.

A public function that writes is decorated with `writes`. While it runs, the code that opens
inputs reports them to `note_inputs`, and `files.atomic_write` calls `check_replaceable`.
"""

import inspect
import os
from collections.abc import Callable, Iterable
from contextvars import ContextVar
from dataclasses import dataclass, field
from functools import wraps
from pathlib import Path
from typing import ParamSpec, TypeVar

from musfeat.errors import UsageError

AnyPath = str | os.PathLike[str]
P = ParamSpec("P")
R = TypeVar("R")


class _Inputs:
    """Files compared by identity, so that links and other spellings of a path count as the same.

    A corpus may have a million files, so they are looked up only once an output exists.
    """

    def __init__(self) -> None:
        self.waiting: list[AnyPath] = []
        self._identities: set[object] = set()

    def refuse(self, output: AnyPath) -> None:
        """Raise `UsageError` if the output is one of these files."""
        if identity := _identity(output):
            self._identities.update(map(_identity, self.waiting))
            self.waiting.clear()
            if identity in self._identities:
                raise UsageError(f"{output} is also an input; write to another file")


@dataclass
class _Files:
    """What the running command reads and writes. A step that it calls shares the first two."""

    inputs: _Inputs = field(default_factory=_Inputs)
    outputs: dict[Path, AnyPath] = field(default_factory=dict)
    """The files that may be replaced: each one's real path, and the path as it was given."""
    own_outputs: dict[str, Path] = field(default_factory=dict)
    """Those that this function declared, by their paths in lower case. When it returns, a later
    step may read them."""
    named: set[Path] = field(default_factory=set)
    """Those of them that the user named."""


_running: ContextVar[_Files | None] = ContextVar("musfeat_files", default=None)


def writes(*parameters: str) -> Callable[[Callable[P, R]], Callable[P, R]]:
    """Guard a function. Its `parameters` hold the paths that the user named as outputs."""

    def guard(function: Callable[P, R]) -> Callable[P, R]:
        names = list(inspect.signature(function).parameters)

        @wraps(function)
        def guarded(*args: P.args, **kwargs: P.kwargs) -> R:
            outer = _running.get() or _Files()
            files = _Files(outer.inputs, outer.outputs)
            token = _running.set(files)
            try:
                given = dict(zip(names, args, strict=False)) | kwargs
                for path in (given.get(name) for name in parameters):
                    if isinstance(path, str | os.PathLike):
                        files.named.add(_declare(files, path))
                return function(*args, **kwargs)
            finally:
                _running.reset(token)
                for real in files.own_outputs.values():
                    files.outputs.pop(real, None)

        return guarded

    return guard


def claim(path: AnyPath, is_own: Callable[[Path], bool]) -> None:
    """Declare an output whose name musfeat chose. `is_own` says whether musfeat wrote a file."""
    if files := _running.get():
        if _real(path) in files.outputs and _real(path) not in files.named:
            files.own_outputs[str(_real(path)).casefold()] = _real(path)
            return
        _declare(files, path)
    if os.path.isfile(path) and not is_own(Path(path)):  # noqa: PTH113
        raise _stranger(path)


def note_inputs(paths: Iterable[AnyPath]) -> None:
    """Record files that the running command reads, and stop at once if one is also an output."""
    if files := _running.get():
        files.inputs.waiting += paths
        for output in files.outputs.values():
            files.inputs.refuse(output)


def check_replaceable(path: AnyPath) -> None:
    """Raise `UsageError` if the running command must not write there."""
    files = _running.get()
    if not files or not os.path.isfile(path):  # noqa: PTH113
        return
    real = _real(path)
    if real in files.outputs:
        files.inputs.refuse(path)
    elif not any(folder.suffix == ".checkpoint" for folder in real.parents):
        raise _stranger(path)


def _declare(files: _Files, path: AnyPath) -> Path:
    real = _real(path)
    # Names that differ only in case are one file on a Mac and on Windows.
    if (folded := str(real).casefold()) in files.own_outputs:
        raise UsageError(f"{path} is named for two outputs; give each its own file")
    files.inputs.refuse(path)
    files.outputs[real] = path
    files.own_outputs[folded] = real
    return real


def _identity(path: AnyPath) -> object:
    try:
        status = os.stat(path)  # noqa: PTH116
    except (OSError, ValueError):
        return None
    # Some network drives give every file the number 0.
    return (status.st_dev, status.st_ino or _real(path))


def _real(path: AnyPath) -> Path:
    return Path(os.path.realpath(path))


def _stranger(path: AnyPath) -> UsageError:
    return UsageError(
        f"{path} was not written by musfeat, and would be replaced; move it, or name another folder"
    )
