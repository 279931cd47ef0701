"""`features`: the catalogue, or the part of it that some names choose."""

from collections.abc import Sequence

from musfeat.features import catalogue
from musfeat.features import plugins as own
from musfeat.features.declaration import Feature
from musfeat.features.selection import Selection, split_names
from musfeat.files import StrPath, as_strings


def list_features(
    features: str | Sequence[str] | None = None, *, plugins: StrPath | Sequence[StrPath] = ()
) -> list[Feature]:
    """The features that `extract` would compute for these names; without names, all."""
    files = as_strings(plugins)
    if names := split_names(features):
        selection = Selection(names, files)
        return selection.features(selection.kinds()[0])
    return catalogue.built_in() + own.installed() + [f for p in files for f in own.from_file(p)]
