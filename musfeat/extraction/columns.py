"""The feature columns of a table from `extract`, and what its header says of its origin."""

import json
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from functools import lru_cache

import numpy as np

from musfeat.arrow import to_numbers
from musfeat.batch.checkpoint import Checkpoint
from musfeat.extraction.checkpointed import CheckpointedPieces
from musfeat.extraction.plan import Plan
from musfeat.extraction.vocabulary import commonest_terms
from musfeat.features import catalogue
from musfeat.features.declaration import Feature
from musfeat.features.family import Family
from musfeat.tables.table import FORMAT_VERSION, Column, ColumnType


def provenance(plan: Plan) -> dict[str, str]:
    """The attributes of the column `id`."""
    credits = [
        {"name": source.name, "citation": source.corpus.citation, "licence": source.corpus.licence}
        for source in plan.sources
        if source.corpus
    ]
    return {
        "musfeat": FORMAT_VERSION,
        "recipe": plan.recipe.to_json(),
        "sources": json.dumps(credits, separators=(",", ":")),
        "command": plan.request.recorded_command(),
    }


def feature_columns(plan: Plan, stored: CheckpointedPieces, pieces: np.ndarray) -> list[Column]:
    """For the readable pieces at the positions `pieces`."""
    checkpoint, cores = stored.checkpoint, plan.threads
    features = (
        plan.like.columns if plan.like else list(_own_columns(plan, checkpoint, pieces, cores))
    )
    if plan.request.sentinel not in (None, "?"):
        declared = {name for f in plan.features if f.sentinel is not None for name in f.columns}
        extra = {"sentinel": str(plan.request.sentinel)}
        features = [
            c if c.name in declared else replace(c, attributes={**c.attributes, **extra})
            for c in features
        ]
    return features


def _own_columns(
    plan: Plan, checkpoint: Checkpoint, pieces: np.ndarray, cores: int
) -> Iterator[Column]:
    family_of = {feature: family for family in plan.families for feature in family.features}
    counted = [family for family in plan.families if family.counts]
    terms = commonest_terms(checkpoint, pieces, counted, plan.request.max_counts, cores)
    numbered = {family_of[f]: None for f in plan.features if f.discrete and not f.values}
    categories = _categories(checkpoint, pieces, list(numbered))
    for feature in plan.features:
        if feature.counts:
            names = [f"{feature.name}:{term}" for term in terms[family_of[feature]]]
            yield from _continuous(feature, names)
        elif feature.discrete:
            for column in _fixed_columns(feature):
                found = (str(int(n)) for n in sorted(categories.get(column.name, ())))
                yield replace(column, type="discrete", values=feature.values or tuple(found))
        else:
            yield from _fixed_columns(feature)


@lru_cache(maxsize=1024)
def _fixed_columns(feature: Feature) -> list[Column]:
    """Making these thousands again would be much of the time of a call for one tune."""
    return _continuous(feature, feature.columns)


def _continuous(feature: Feature, names: Sequence[str]) -> list[Column]:
    common, treble = _attributes(feature, ""), set(feature.treble_columns)
    columns = [
        Column(name, attributes=_attributes(feature, name) if name in treble else common)
        for name in names
    ]
    if columns and feature.attributes:
        # A feature's own attributes may list thousands of pieces, so they are written once.
        first = {**columns[0].attributes, **dict(feature.attributes)}
        columns[0] = replace(columns[0], attributes=first)
    return columns


def built_in_columns(names: Iterable[str]) -> dict[str, Column]:
    """The columns that built-in features give under any of these names, without lists of values."""
    fixed = {name: f for f in catalogue.built_in() if not f.counts for name in f.columns}
    counted = {f.name: f for f in catalogue.built_in() if f.counts}
    columns = {}
    for name in names:
        if feature := fixed.get(name) or (":" in name and counted.get(name.partition(":")[0])):
            kind: ColumnType = (
                "discrete" if feature.discrete and not feature.counts else "continuous"
            )
            columns[name] = Column(
                name, kind, "feature", tuple(feature.values or ()), _attributes(feature, name)
            )
    return columns


def _attributes(feature: Feature, column: str = "") -> dict[str, str]:
    attributes = {
        "family": feature.family,
        "sets": ",".join(dict.fromkeys(feature.sets)),
        "notation": "yes" if feature.notation or column in feature.treble_columns else "",
        "counts": feature.name if feature.counts else "",
        "sentinel": "" if feature.sentinel is None else str(feature.sentinel),
    }
    return {key: value for key, value in attributes.items() if value}


def _categories(
    checkpoint: Checkpoint, pieces: np.ndarray, families: list[Family]
) -> dict[str, set[float]]:
    """The numbers that occur in each discrete column."""
    stored = {family.stored_as: family for family in families}
    categories: dict[str, set[float]] = {
        name: set()
        for family in families
        for f in family.features
        if f.discrete
        for name in f.columns
    }
    for found in checkpoint.gather(list(stored), pieces):
        names = stored[found.column].columns
        values = to_numbers(found.flat("values")).reshape(-1, len(names))
        for name, column in zip(names, values.T, strict=True):
            if name in categories:
                categories[name].update(column[~np.isnan(column)].tolist())
    return categories
