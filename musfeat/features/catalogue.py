"""The built-in features, found in the packages that are named after their sets."""

import pkgutil
from dataclasses import replace
from functools import cache
from importlib import import_module

from musfeat.features.declaration import Feature
from musfeat.piece import Kind

SETS = ("starter", "jsymbolic", "theory", "ngrams", "chord_symbols", "audio", "cepstra", "lyrics")

DEFAULT_SETS: dict[Kind, tuple[str, ...]] = {
    "score": ("starter", "jsymbolic", "theory", "ngrams"),
    "audio": ("audio",),
    "lyrics": ("lyrics",),
}


def built_in() -> list[Feature]:
    """Every built-in feature, in the order of a table's columns."""
    return [feature for name in SETS for feature in in_set(name)]


@cache
def modules_of(name: str) -> list[str]:
    """The modules of a set, without importing them. Most are named after a family."""
    package = import_module(f"musfeat.features.{name}")
    return [module.name for module in pkgutil.iter_modules(getattr(package, "__path__", []))]


@cache
def in_set(name: str) -> tuple[Feature, ...]:
    """The features of one set, which is imported only now."""
    package = import_module(f"musfeat.features.{name}")
    modules = [package, *(import_module(f"{package.__name__}.{each}") for each in modules_of(name))]
    declared = dict.fromkeys(
        value for module in modules for value in vars(module).values() if isinstance(value, Feature)
    )
    return tuple(replace(feature, sets=(name, *feature.sets)) for feature in declared)


def kinds_of(feature: Feature) -> tuple[Kind, ...]:
    """The kinds of piece that a feature can be computed for."""
    if feature.takes == "Recording":
        return ("audio",)
    return ("score", "lyrics") if feature.takes == "Piece" else ("score",)
