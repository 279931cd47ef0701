"""`features`: the catalogue, or the part of it that some names choose."""

import os
from collections.abc import Sequence

from musfeat.features import catalogue
from musfeat.features import plugins as own
from musfeat.features.declaration import Feature
from musfeat.features.selection import Selection, split_names
from musfeat.files import StrPath


def list_features(
    features: str | Sequence[str] | None = None, *, plugins: Sequence[StrPath] = ()
) -> list[Feature]:
    """The features that `extract` would compute for these names; without names, all."""
    files = tuple(map(os.fspath, plugins))
    if names := split_names(features):
        selection = Selection(names, files)
        return selection.features(selection.kinds()[0])
    return catalogue.built_in() + own.installed() + [f for p in files for f in own.from_file(p)]
