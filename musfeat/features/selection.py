"""From the names after `--features` to features, and to the families that hold them."""

import re
from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from functools import lru_cache
from importlib import import_module

from musfeat.errors import UsageError, suggestion
from musfeat.features import catalogue
from musfeat.features.declaration import Feature
from musfeat.features.family import Family
from musfeat.piece import KINDS, Kind
from musfeat.tables.table import METAS

DEFAULT = "default"
NOTATION_FREE = "notation-free"

_MODULES = {"music21": "music21_extractors", "kernels": "learned", "patterns": "dictionary"}
_MODULES |= {"hub": "hub", "hub-classes": "hub_classes"}
_MUSIC21_ID = re.compile(r"[A-Za-z]{1,3}\d+")
_RESERVED = (*METAS, "fold", "class")


def split_names(features: str | Iterable[str] | None) -> tuple[str, ...]:
    """Names one by one. In `music21:P1,M2` the prefix holds for all the ids that follow it."""
    given = [features] if isinstance(features, str) else features or []
    names: list[str] = []
    for name in filter(None, (name.strip() for each in given for name in each.split(","))):
        continues = (
            names and names[-1].lower().startswith("music21:") and _MUSIC21_ID.fullmatch(name)
        )
        names.append(f"music21:{name}" if continues else name)
    return tuple(names)


def is_from_outside(name: str) -> bool:
    """Whether the name has a prefix, as `kernels:FILE` has."""
    return name.partition(":")[0].lower() in _MODULES


def fetch_models(names: Iterable[str]) -> None:
    """Download the models of the hub that these names, which the user typed, refer to."""
    for prefix, _, model in (name.partition(":") for name in names):
        if prefix.lower() in ("hub", "hub-classes") and model:
            import_module("musfeat.pretrained.folders").fetch(model)


@dataclass(frozen=True)
class Selection:
    """What the user asked for. It is small enough to send to a worker, which loads the same."""

    names: tuple[str, ...] = ()
    plugins: tuple[str, ...] = ()

    @property
    def is_built_in(self) -> bool:
        """Whether its features come from musfeat's own sets alone."""
        sets = (DEFAULT, "all", NOTATION_FREE, *catalogue.SETS)
        others = {_folded(name) for name in self.names}.difference(sets)
        if self.plugins or any(map(is_from_outside, self.names)):
            return False
        return all(map(_built_in_named, others))

    def kinds(self) -> list[Kind]:
        """The kinds of piece that all the features named can be computed for."""
        named = [feature for name in self._specific_names() for feature in self._named(name)]
        kinds = set(KINDS).intersection(*map(catalogue.kinds_of, named + self._of_plugins()))
        if not kinds:
            raise UsageError("these features are for different kinds of input; extract each apart")
        return [kind for kind in KINDS if kind in kinds]

    def features(self, kind: Kind) -> list[Feature]:
        """In the order named. Those of plugin files come last, unless some of them are named."""
        names = [name for name in self.names if _folded(name) != _folded(NOTATION_FREE)] or [
            DEFAULT
        ]
        chosen = [feature for name in names for feature in self._named(name, kind)]
        if set(chosen).isdisjoint(own := self._of_plugins()):
            chosen += own
        if _folded(NOTATION_FREE) in map(_folded, self.names):
            chosen = [feature for feature in chosen if not feature.notation]
        if not chosen:
            raise UsageError(f"none of these features is {NOTATION_FREE}; name others")
        # Features from a file are made anew each time that it is named.
        distinct = list({(f.name, f.family, f.version): f for f in chosen}.values())
        names_used = Counter(_RESERVED) + Counter(feature.name for feature in distinct)
        for name in (name for name, count in names_used.items() if count > 1):
            raise UsageError(f"two features or columns are named {name}; rename yours")
        return distinct

    def _specific_names(self) -> list[str]:
        general = (DEFAULT, "all", _folded(NOTATION_FREE))
        return [name for name in self.names if _folded(name) not in general]

    def _of_plugins(self) -> list[Feature]:
        if not self.plugins:
            return []
        from musfeat.features import plugins

        return [feature for path in self.plugins for feature in plugins.from_file(path)]

    def _named(self, name: str, kind: Kind = "score") -> list[Feature]:
        if _folded(name) in (DEFAULT, "all"):
            return [f for each in catalogue.DEFAULT_SETS[kind] for f in catalogue.in_set(each)]
        if is_from_outside(name):
            prefix, _, argument = name.partition(":")
            if not argument and prefix.lower() != "music21":
                needed = "model" if prefix.lower().startswith("hub") else "file"
                raise UsageError(f"{prefix} needs a {needed}; write {prefix}:{needed.upper()}")
            module = import_module(f"musfeat.features.{_MODULES[prefix.lower()]}")
            return module.features_for(argument or "all")
        if _folded(name) in catalogue.SETS:
            return list(catalogue.in_set(_folded(name)))
        if not self.plugins and (built_in := _built_in_named(_folded(name))):
            return built_in
        known: list[str] = [DEFAULT, NOTATION_FREE]
        for source in (self._of_plugins, catalogue.built_in, _installed):
            features = tuple(source())
            if found := _by_name(features).get(_folded(name), []):
                return found
            known += [each for feature in features for each in _names_of(feature)]
        remedy = suggestion(name, known).replace("...", "... (see musfeat features)")
        raise UsageError(f"no feature, family or set {name}; {remedy}")


def families_of(features: Sequence[Feature]) -> list[Family]:
    """The families to compute for these features.

    A built-in one is computed whole, since its features share their work. Any other feature is
    alone in its family, so that editing or adding one recomputes no other.
    """
    families: dict[tuple[str, str], Family] = {}
    for feature in features:
        own_set = feature.sets[0] if feature.sets else ""
        peers = catalogue.in_set(own_set) if own_set in catalogue.SETS else ()
        if feature.counts or feature not in peers:
            families["", feature.name] = Family(feature.name, (feature,))
        elif (own_set, feature.family) not in families:
            members = tuple(f for f in peers if f.family == feature.family and not f.counts)
            families[own_set, feature.family] = Family(feature.family, members)
    return list(families.values())


def _installed() -> list[Feature]:
    return import_module("musfeat.features.plugins").installed()


@lru_cache(maxsize=4096)
def _built_in_named(name: str) -> list[Feature]:
    # Importing the features of scores takes as long as measuring ten minutes of sound.
    of_sound = catalogue.in_set("audio") if name in catalogue.modules_of("audio") else ()
    return _by_name(of_sound).get(name) or _by_name(tuple(catalogue.built_in())).get(name, [])


@lru_cache(maxsize=4)
def _by_name(features: tuple[Feature, ...]) -> dict[str, list[Feature]]:
    named: dict[str, list[Feature]] = {}
    for feature in features:
        for name in set(map(_folded, _names_of(feature))):
            named.setdefault(name, []).append(feature)
    return named


def _names_of(feature: Feature) -> tuple[str, ...]:
    return (*feature.sets, feature.family, feature.name, feature.jsymbolic or feature.name)


def _folded(name: str) -> str:
    return name.casefold().replace("_", "-").replace(" ", "-")
