"""`--features patterns:FILE`: a saved dictionary's patterns, and their coverage, as columns."""

import hashlib
from collections import Counter
from dataclasses import replace

import msgspec
import numpy as np

from musfeat.errors import MusfeatError
from musfeat.features.declaration import Feature, feature
from musfeat.features.identity import learned_from
from musfeat.melody.patterns.dictionary import SEGMENTS, Finder, Presence, load_dictionary
from musfeat.melody.patterns.repertoire import voices_of
from musfeat.piece import view
from musfeat.score import Score

_AS_WRITTEN = {"duration", "inter-onset", "onset", "position", "beats"}


def features_for(path: str) -> list[Feature]:
    """Their version is a hash of the dictionary, so that checkpoints follow its content."""
    dictionary = load_dictionary(path)
    try:
        finder = Finder(dictionary)
    except MusfeatError as error:
        raise MusfeatError(f"{path} is damaged ({error}); correct it, or mine it again") from None
    version = hashlib.sha256(msgspec.json.encode(dictionary)).hexdigest()[:16]
    viewpoint = finder.search.view

    def find(score: Score) -> Presence:
        return finder(voices_of(score, viewpoint, dictionary.line))

    # A view is known by its name, and each dictionary needs its own.
    find.__qualname__ += version
    presence = view(find)

    def pattern(score: Score) -> np.ndarray:
        """Occurrences of each pattern of the dictionary in a hundred notes."""
        return presence(score).occurrences

    def pattern_coverage(score: Score) -> np.ndarray:
        """Fraction of the notes that lie in a pattern of each class of the dictionary."""
        return presence(score).coverage

    def pattern_profile(score: Score) -> np.ndarray:
        """The same fraction in each tenth of the piece's time."""
        return presence(score).profile.ravel()

    names = {label: label or "all" for label in finder.classes}
    ranks: Counter[str] = Counter()
    patterns = []
    for entry in dictionary.patterns:
        ranks[entry.label] += 1
        patterns.append(f"{names[entry.label]}.{ranks[entry.label]}")
    tenths = [f"{name}.{n + 1}" for name in names.values() for n in range(SEGMENTS)]
    notation = not _AS_WRITTEN.isdisjoint((*viewpoint.aspects, *viewpoint.selections))
    declared = [
        feature(compute, family="patterns", columns=columns, version=version, notation=notation)
        for compute, columns in (
            (pattern, patterns),
            (pattern_coverage, names.values()),
            (pattern_profile, tenths),
        )
    ]
    mined = learned_from(dictionary.learned_from)
    return [replace(each, attributes=mined) for each in declared]
