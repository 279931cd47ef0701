"""music21's own extractors as features, called directly so that a failure is not a zero."""

import inspect
import re
from typing import Any

from music21 import VERSION_STR
from music21.features import base, jSymbolic, native

from musfeat.errors import UsageError, suggestion
from musfeat.features.declaration import Feature, feature
from musfeat.piece import view
from musfeat.readers import through_music21
from musfeat.score import Score

_EXTRACTORS = {
    each.id.upper(): each for each in (*jSymbolic.featureExtractors, *native.featureExtractors)
}


def features_for(argument: str) -> list[Feature]:
    """The extractor with this id, or all of them."""
    id = argument.upper()
    if id == "ALL":
        return [_declared(id) for id in _EXTRACTORS]
    if id not in _EXTRACTORS:
        raise UsageError(f"music21 has no extractor {argument}; {suggestion(id, _EXTRACTORS)}")
    return [_declared(id)]


def _declared(id: str) -> Feature:
    blank = _EXTRACTORS[id]()

    def extract(score: "base.stream.Stream") -> Any:
        vector = _EXTRACTORS[id](_forms(score)).extract().vector
        return vector if blank.dimensions > 1 else vector[0]

    extract.__doc__ = f"{blank.name}: {' '.join(inspect.cleandoc(blank.description).split())}"
    name = re.sub(r"\W+", "_", f"music21 {id} {blank.name.lower()}").strip("_")
    return feature(
        extract,
        name=name,
        family="music21",
        columns=range(blank.dimensions) if blank.dimensions > 1 else None,
        version=VERSION_STR,
        sets=["music21"],
        # Many count seconds, ticks or written values, and music21 does not say which.
        notation=True,
    )


@view
def _forms(score: Score) -> base.DataInstance:
    """music21's cache of the forms that its extractors share."""
    assert score.document is not None
    return base.DataInstance(through_music21.parse(score.document))
