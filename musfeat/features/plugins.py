"""Users' own features, from a Python file or from a package's entry point."""

import ast
import hashlib
import sys
import traceback
from collections.abc import Callable, Mapping
from copy import copy, deepcopy
from dataclasses import replace
from functools import cache
from pathlib import Path
from types import ModuleType
from typing import Any

import numpy as np

from musfeat.errors import MusfeatError, Undefined
from musfeat.features.declaration import Feature
from musfeat.features.missing import FeatureFailed
from musfeat.features.source_hash import Definitions, hash_of_file
from musfeat.files import read_bytes
from musfeat.notes import Notes
from musfeat.piece import Piece, batch_of, together
from musfeat.score import Bars, Score

ENTRY_POINTS = "musfeat.features"


def from_file(path: str) -> list[Feature]:
    """The features that a Python file declares. It may import modules that lie beside it."""
    source, full_path = read_bytes(path), Path(path).absolute()
    # A notebook may call this again after a neighbouring module or a data file has changed.
    return _loaded(path, str(full_path), source, hash_of_file(source, full_path))


@cache
def _loaded(path: str, full_path: str, source: bytes, version: str) -> list[Feature]:
    module = ModuleType(f"musfeat_plugin_{hashlib.sha256(full_path.encode()).hexdigest()[:8]}")
    module.__file__ = full_path
    sys.modules[module.__name__] = module
    if (folder := str(Path(full_path).parent)) not in sys.path:
        sys.path.append(folder)
    try:
        # Not imported, since cached bytecode misses an edit within the same second.
        exec(compile(source, full_path, "exec"), vars(module))
    except (Exception, SystemExit) as error:
        line = _last_line(error, full_path) or getattr(error, "lineno", None)
        problem = error.msg if isinstance(error, SyntaxError) else error
        where = f"{path}, line {line}" if line else path
        raise MusfeatError(f"{where}: {type(error).__name__}: {problem}; correct it") from None
    if features := _declared(module, Path(path).stem, source):
        return features
    raise MusfeatError(f"{path} declares no feature; put @musfeat.feature above a function")


@cache
def installed() -> list[Feature]:
    """The features of installed packages. Each entry point names a module, and is their set."""
    from importlib.metadata import entry_points

    features = []
    for point in sorted(entry_points(group=ENTRY_POINTS), key=lambda point: point.name):
        try:
            point.load()
        except Exception as error:
            raise MusfeatError(
                f"the plugin {point.name} does not load: {error}; repair or uninstall it"
            ) from None
        module = sys.modules[point.module]
        features += _declared(module, point.name, read_bytes(module.__file__ or ""))
    return features


def _declared(module: ModuleType, name: str, source: bytes) -> list[Feature]:
    definitions = Definitions(ast.parse(source), Path(module.__file__ or ""))
    found = {
        value: bound
        for bound, value in vars(module).items()
        if isinstance(value, Feature) and not value.compute.__module__.startswith("musfeat.")
    }
    return [
        replace(
            feature,
            compute=_guarded(feature, module.__file__ or ""),
            for_scores=None,
            family=name if feature.family in module.__name__ else feature.family,
            own_version=f"{feature.own_version}-{definitions.hash_of(bound)}",
            sets=(name, *feature.sets),
        )
        for feature, bound in found.items()
    ]


def _guarded(feature: Feature, path: str) -> Callable[[Any], Any]:
    """The feature's function, run on a copy of the piece and with faults described by line."""

    def compute(piece: Piece) -> Any:
        try:
            if feature.takes == "Stream":
                from musfeat.readers import through_music21

                assert piece.document is not None
                value = feature.compute(through_music21.parse(piece.document))
            else:
                value = _on_copy(feature, piece)
        except Exception as error:
            line = _last_line(error, path)
            if not line or isinstance(error, Undefined | MemoryError):
                raise
            problem = " ".join(f"{type(error).__name__}: {error}".split())[:200]
            raise FeatureFailed(f"{Path(path).name}, line {line}: {problem}") from None
        if keyword := _lacking_keyword(feature, value):
            raise FeatureFailed(f"it gives a {type(value).__name__}; add {keyword} to @feature")
        return value

    return compute


def _on_copy(feature: Feature, piece: Piece) -> Any:
    """A plugin may change its score, and no other feature must see that."""
    if not isinstance(piece, Score):
        return feature.compute(piece)
    own = _copy(piece)
    copies: dict[Piece, Piece] = {piece: own}

    def copy_batch() -> list[Piece]:
        """Called only if the feature or one of its views takes many pieces."""
        copies.update({each: _copy(each) for each in batch_of(piece) if each not in copies})
        return list(copies.values())

    try:
        with together([own], copy_batch):
            return feature.compute(own)
    finally:
        # `view` stores results under dotted names. Plugins share theirs with each other only,
        # but the score's own arrays are made afresh for each feature.
        for original, used in copies.items():
            vars(original)[__name__] |= {
                name: value
                for name, value in vars(used).items()
                if "." in name and not name.startswith(f"{Score.__module__}.")
            }


def _copy(score: Any) -> Score:
    own = replace(score)
    for name, value in vars(own).items():
        # Lists hold tuples of plain values, so only the arrays need a deep copy.
        vars(own)[name] = deepcopy(value) if isinstance(value, Notes | Bars) else copy(value)
    vars(own).update(vars(score).setdefault(__name__, {}))
    return own


def _lacking_keyword(feature: Feature, value: object) -> str:
    if isinstance(value, str):
        return "" if feature.values else "values=[...]"
    if isinstance(value, Mapping):
        return "" if feature.counts else "counts=True"
    several = isinstance(value, list | tuple) or (isinstance(value, np.ndarray) and value.size > 1)
    return "columns=[...]" if several and feature.columns == (feature.name,) else ""


def _last_line(error: BaseException, path: str) -> int | None:
    frames = traceback.walk_tb(error.__traceback__)
    return next((n for frame, n in reversed([*frames]) if frame.f_code.co_filename == path), None)
