"""A family: features that are computed together and share one column of a checkpoint."""

import hashlib
from dataclasses import dataclass
from functools import cached_property
from itertools import accumulate, pairwise

from musfeat.features.declaration import Feature


@dataclass(frozen=True, eq=False)
class Family:
    """Some features with fixed columns, or one count feature.

    A piece's record has these lists, each covering all the piece's rows:

    - `values`: the numbers of the family's columns, or the counts of a count feature.
    - `missing`: for each row, the features that lack a value (see `missing.to_stored`).
    - `terms` and `sizes`, for a count feature: what is counted, and how many terms each row has.
    """

    name: str
    features: tuple[Feature, ...]

    @property
    def counts(self) -> bool:
        return self.features[0].counts

    @cached_property
    def columns(self) -> list[str]:
        return [column for feature in self.features for column in feature.columns]

    @cached_property
    def places(self) -> list[int | slice]:
        """Where each feature is among the columns: an index for a number, a slice for a vector."""
        bounds = pairwise(accumulate((len(f.columns) for f in self.features), initial=0))
        return [
            start if feature.columns == (feature.name,) else slice(start, end)
            for feature, (start, end) in zip(self.features, bounds, strict=True)
        ]

    @cached_property
    def stored_as(self) -> str:
        """The name of its checkpoint column, which changes with any feature's or view's version."""
        declared = [(f.name, f.columns, f.values, f.version) for f in self.features]
        digest = hashlib.sha256(repr(declared).encode()).hexdigest()[:10]
        return f"{self.name.replace('.', '_')}@{digest}"
