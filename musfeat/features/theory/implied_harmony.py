"""The harmonic analysis reduced to triads of the main key. Unaccompanied tunes have it too."""

import numpy as np

from musfeat.features.declaration import feature
from musfeat.features.progressions import RISES, rise_shares
from musfeat.features.statistics import with_other
from musfeat.scores import Scores
from musfeat.theory.harmony.joined import implied_harmonies
from musfeat.theory.harmony.numerals import degree_numeral
from musfeat.theory.harmony.qualities import MEMBERS
from musfeat.theory.key import MAJOR, key
from musfeat.theory.metre import bar_count

_NAMES = with_other(
    degree_numeral(MAJOR, root, lower_case) for lower_case in (False, True) for root in range(12)
)
_COLUMNS: dict[tuple[int, ...], range] = {(4, 1): range(12), (-3, 1): range(12, 24)}
# By quality and root, the column of the major or minor triad that a chord contains.
_TRIADS = np.array([_COLUMNS.get(members[1:3], [24] * 12) for members in MEMBERS.values()])


@feature(columns=_NAMES, notation=True)
def implied_triads(scores: Scores) -> np.ndarray:
    """Fraction of the time on each major and minor triad of the main key, sounded or implied.

    A seventh chord counts as its triad. Diminished and augmented chords are `other`.
    """
    chords = implied_harmonies(scores)
    tonic = chords.pieces.each(scores.numbers(lambda score: key(score).tonic))
    triads = _TRIADS[chords.all.quality, (chords.all.root - tonic) % 12]
    return chords.time_shares(triads, len(_NAMES))


@feature(notation=True)
def implied_triad_fit(scores: Scores) -> np.ndarray:
    """Fraction of notes that belong to the sounded or implied chord."""
    role = implied_harmonies(scores).note_role
    return role.pieces(role.values == 0).fraction()


@feature(columns=RISES, notation=True)
def implied_root_progressions(scores: Scores) -> np.ndarray:
    """Fraction of the changes of sounded or implied root that rise by each interval."""
    return rise_shares(implied_harmonies(scores).roots)


@feature(notation=True)
def implied_roots_per_bar(scores: Scores) -> np.ndarray:
    """Mean number of changes of the sounded or implied root in a bar."""
    return implied_harmonies(scores).root_changes / scores.numbers(bar_count)
