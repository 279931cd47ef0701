"""Users' own features, from a Python file or from a package's entry point."""

import ast
import hashlib
import sys
import traceback
from collections.abc import Callable
from dataclasses import replace
from functools import cache
from pathlib import Path
from types import ModuleType
from typing import Any

from musfeat.errors import MusfeatError
from musfeat.features.declaration import Feature
from musfeat.features.source_hash import Definitions
from musfeat.files import read_bytes
from musfeat.piece import Piece
from musfeat.score import Score

ENTRY_POINTS = "musfeat.features"


def from_file(path: str) -> list[Feature]:
    """The features that a Python file declares. It may import modules that lie beside it."""
    return _loaded(path, str(Path(path).absolute()), read_bytes(path))


@cache
def _loaded(path: str, full_path: str, source: bytes) -> list[Feature]:
    module = ModuleType(f"musfeat_plugin_{hashlib.sha256(full_path.encode()).hexdigest()[:8]}")
    module.__file__ = full_path
    sys.modules[module.__name__] = module
    if (folder := str(Path(full_path).parent)) not in sys.path:
        sys.path.append(folder)
    try:
        # Not imported, since cached bytecode misses an edit within the same second.
        exec(compile(source, full_path, "exec"), vars(module))
    except (Exception, SystemExit) as error:
        lines = [
            f.lineno for f in traceback.extract_tb(error.__traceback__) if f.filename == full_path
        ]
        line = lines[-1] if lines else getattr(error, "lineno", None)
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
            compute=_guarded(feature),
            family=name if feature.family in module.__name__ else feature.family,
            version=f"{feature.version}-{definitions.hash_of(bound)}",
            sets=(name, *feature.sets),
        )
        for feature, bound in found.items()
    ]


def _guarded(feature: Feature) -> Callable[[Any], Any]:
    """Keep one plugin from changing what the next one sees."""

    def on_stream(piece: Piece) -> Any:
        from musfeat.readers import through_music21

        assert piece.document is not None
        return feature.compute(through_music21.parse(piece.document))

    def on_piece(piece: Piece) -> Any:
        if isinstance(piece, Score):
            for column in vars(piece.notes).values():
                column.flags.writeable = False
        return feature.compute(piece)

    return on_stream if feature.takes == "Stream" else on_piece
