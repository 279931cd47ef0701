"""What `map` finds. The field names are the keys of `map --json`."""

from dataclasses import asdict, dataclass, field
from typing import Any

import numpy as np

from musfeat.tabular import Tabular

STABLE = 0.75
DOUBTFUL = 0.6
"""A cluster whose stability is lower may be an accident of the sample (Hennig 2007)."""


@dataclass(frozen=True)
class Mark:
    """A column in which some pieces differ from the others."""

    column: str
    value: str | None
    """For a discrete column, the value that is meant."""
    inside: float
    """The mean among those pieces; for a value or a counted term, a share."""
    outside: float


@dataclass(frozen=True)
class Named:
    id: str
    title: str


@dataclass(frozen=True)
class Cluster:
    name: str
    pieces: int
    groups: int
    stability: float
    """Its mean overlap, from 0 to 1, with the closest cluster found on other samples."""
    marks: list[Mark]
    typical: list[Named]
    """The pieces that are nearest to its centre."""
    mostly: dict[str, str]
    """The meta columns, and the class, that have one value in most of it and few other pieces."""


@dataclass(frozen=True)
class Outlier(Named):
    distance: float
    """From its nearest pieces of other groups, as a multiple of the usual such distance."""
    marks: list[Mark]


@dataclass(frozen=True)
class CorpusMap(Tabular):
    table: str
    unit: str
    """What is mapped and counted: "piece", or "row" in a table of windows or parts."""
    pieces: int
    groups: int
    clusters: list[Cluster]
    """The largest first. It is empty if the pieces form one cloud."""
    typical: list[Named]
    """The pieces that are nearest to the centre of the whole corpus."""
    outliers: list[Outlier]
    twins: list[list[str]]
    """The ids of the pieces that are copies or close variants of each other."""
    follows: dict[str, float]
    """How closely the clusters follow the class and each meta column, from 0 to 1."""
    warnings: list[dict[str, str]]
    ids: list[str] = field(repr=False)
    labels: np.ndarray = field(repr=False)
    """For each piece, its index into `clusters`."""
    coordinates: np.ndarray = field(repr=False)
    """For each piece, x and y from 0 to 1."""
    distances: np.ndarray = field(repr=False)
    """For each piece, what `Outlier.distance` says."""

    def cluster_names(self) -> list[str]:
        """For each piece; empty where there are no clusters."""
        return [self.clusters[n].name if self.clusters else "" for n in self.labels.tolist()]

    def records(self) -> list[dict[str, Any]]:
        """A row for each piece, with its place on the map."""
        places = zip(
            self.ids,
            self.cluster_names(),
            self.coordinates.tolist(),
            self.distances.tolist(),
            strict=True,
        )
        return [
            {"id": id, "cluster": cluster, "x": x, "y": y, "distance": distance}
            for id, cluster, (x, y), distance in places
        ]

    def caption(self) -> list[str]:
        from musfeat.pipeline.captions import of_map

        return of_map(self)

    def as_json(self) -> dict[str, Any]:
        found = asdict(self)
        for name in ("ids", "labels", "coordinates", "distances"):
            del found[name]
        rows = zip(self.ids, self.coordinates.round(5).tolist(), self.cluster_names(), strict=True)
        found["points"] = [
            {"id": id, "x": x, "y": y, "cluster": name or None} for id, (x, y), name in rows
        ]
        return found
