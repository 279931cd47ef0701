"""The harmonic analysis reduced to triads of the main key. Unaccompanied tunes have it too."""

import numpy as np

from musfeat.features.declaration import feature, fraction
from musfeat.features.progressions import RISES, rise_shares
from musfeat.features.statistics import shares, with_other
from musfeat.score import Score
from musfeat.theory.harmony.numerals import degree_numeral
from musfeat.theory.harmony.qualities import MEMBERS
from musfeat.theory.harmony.views import implied_harmony
from musfeat.theory.key import MAJOR, key
from musfeat.theory.metre import whole_bar_index

_NAMES = with_other(
    degree_numeral(MAJOR, root, lower_case) for lower_case in (False, True) for root in range(12)
)
_COLUMNS: dict[tuple[int, ...], range] = {(4, 1): range(12), (-3, 1): range(12, 24)}
# By quality and root, the column of the major or minor triad that a chord contains.
_TRIADS = np.array([_COLUMNS.get(members[1:3], [24] * 12) for members in MEMBERS.values()])


@feature(columns=_NAMES, notation=True)
def implied_triads(score: Score) -> np.ndarray:
    """Fraction of the time on each major and minor triad of the main key, sounded or implied.

    A seventh chord counts as its triad. Diminished and augmented chords are `other`.
    """
    chords = implied_harmony(score)
    triads = _TRIADS[chords.quality, (chords.root - key(score).tonic) % 12]
    return shares(triads, len(_NAMES), chords.duration)


@feature(notation=True)
def implied_triad_fit(score: Score) -> float:
    """Fraction of notes that belong to the sounded or implied chord."""
    return fraction(implied_harmony(score).note_role == 0)


@feature(columns=RISES, notation=True)
def implied_root_progressions(score: Score) -> np.ndarray:
    """Fraction of the changes of sounded or implied root that rise by each interval."""
    return rise_shares(implied_harmony(score).root)


@feature(notation=True)
def implied_roots_per_bar(score: Score) -> float:
    """Mean number of changes of the sounded or implied root in a bar."""
    root = implied_harmony(score).root
    return np.count_nonzero(root[1:] != root[:-1]) / max(whole_bar_index(score)[-1], 1)
