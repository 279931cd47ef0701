"""A pattern's score: the bits that it saves, raised if its occurrences are whole phrases."""

from itertools import pairwise

import numpy as np

from musfeat.melody.patterns.groups import Group
from musfeat.melody.patterns.repertoire import Repertoire
from musfeat.melody.patterns.salience import boundaries, information, pace, prominence
from musfeat.runs import changes

# In bits: what it costs to say that a pattern occurs, and where in it an edit is.
_OCCURRENCE_BITS = 6
_EDIT_PLACE_BITS = 2
_CHANCE_PENALTY = 2
"""Added to each edit: with enough of them, unrelated notes align and would seem to save bits."""

# Logarithms of the factors by which an occurrence gains.
_CLEAR_START = 0.8
_CLEAR_END = 0.5
_REPEATED_AT_ONCE = 0.6
_OPENS_THE_PIECE = 0.5

_ENTRY = 0.9
"""A boundary so clear that a voice is heard to enter: a rest that is long beside its notes."""

_IMITATED = 0.7
"""A figure with more than two entries gains by their number raised to this power."""

_DIVERGING = 0.35
"""The strength of a boundary at which the occurrences go different ways. A line's end has 1."""

_SHORTEST_SECTION = 24
"""A shorter passage that is repeated at once may be mere figuration, and gains less."""

_MOST_EDITS = 40

_ACCOMPANIMENT = 0.2
"""What is left unexplained of the other voices while one repeats itself."""


class PatternScore:
    """Scores groups against what the patterns chosen so far leave unexplained.

    With `shared`, a pattern counts once a piece, so the commonest patterns score highest.
    """

    def __init__(self, repertoire: Repertoire, shared: bool) -> None:
        self._repertoire, self._shared = repertoire, shared
        self._polyphonic = repertoire.piece_count == 1 and len(repertoire.lines) > 1
        bits = information(repertoire.symbols)
        self._bits_before = _running(bits)
        self._edit = bits.mean() + 1
        """An edit costs a little more than a symbol."""
        self._by_chance = 2.5 * np.log2(len(bits))
        self._unexplained = bits * pace(repertoire)
        if len(repertoire.lines) > repertoire.piece_count:
            self._unexplained *= prominence(repertoire)
        self._unexplained_before = _running(self._unexplained)
        self._starting, self._stopping = boundaries(repertoire)
        self._enters = self._starting >= _ENTRY
        entries = np.array([line.onset[0] for line in repertoire.lines])
        self._opens = np.zeros(len(bits), bool)
        self._opens[repertoire.symbols.line_starts[entries == entries.min()]] = True

    @property
    def unexplained(self) -> float:
        return self._unexplained_before[-1]

    def entries(self, group: Group) -> int:
        return sum(self._enters[member.start] for member in group.members)

    def tolerance(self, start: np.ndarray | int, stop: np.ndarray | int) -> np.ndarray:
        """The edits that a passage can take and still be told from chance, and recognised."""
        spare = self._bits_before[stop] - self._bits_before[start] - self._by_chance
        size = stop - start
        recognisable = np.minimum(np.minimum(2 * size // 5, 5 + size // 8), _MOST_EDITS)
        return np.maximum(np.minimum(spare // (self._edit + _EDIT_PLACE_BITS), recognisable), 0)

    def estimate(self, start: np.ndarray, stop: np.ndarray, support: np.ndarray) -> np.ndarray:
        """A rough figure for passages whose occurrences have not been looked at."""
        bits = self._bits_before[stop] - self._bits_before[start]
        support = np.minimum(support, len(self._unexplained) // (stop - start))
        return (support - 1) * (np.sqrt(bits) if self._shared else bits)

    def __call__(
        self,
        places: np.ndarray,
        starts: np.ndarray,
        stops: np.ndarray,
        edits: np.ndarray,
        aligned: bool = False,
    ) -> np.ndarray:
        """Score several versions of a group. Each column is a version, and each row a member.

        `places` are the starts of the members in the group itself. A member that a version lacks
        has infinitely many edits. The edits of an `aligned` group are counted in notes.
        """
        codes = self._repertoire.symbols.codes[np.array([starts - 1, starts, stops - 1, stops])]
        before, first, last, after = _beside(codes[:, 1:] == codes[:, :-1])
        if aligned:
            # A note is two symbols. One such edit is usual in a variant, and costs half.
            first[:] = last[:] = True
            edits = np.maximum(2 * edits - 1, 0)
        # Notes that merely surround the occurrences must not pass for edits of them.
        edits = edits + ~first + ~last
        bits = self._unexplained_before[stops] - self._unexplained_before[starts]
        saved = np.maximum(
            bits - (self._edit + _CHANCE_PENALTY * (not aligned)) * edits - _OCCURRENCE_BITS, 0
        )
        gain = first * _CLEAR_START * np.maximum(self._starting[starts], _DIVERGING * ~before)
        gain += last * _CLEAR_END * np.maximum(self._stopping[stops], _DIVERGING * ~after)
        if self._shared:
            # The square root ranks figures that many pieces share above a long passage that
            # two versions of one tune share.
            each = np.sqrt(saved * np.exp(gain))
            each = _best_of_runs(each, self._repertoire.piece[places])
            return each.sum(axis=0) - each.max(axis=0)
        present = edits < np.inf
        touching = starts[1:] - stops[:-1] == self._repertoire.relative
        adjacent = _beside(touching & present[1:] & present[:-1])
        gain += _REPEATED_AT_ONCE * adjacent * np.minimum((stops - starts) / _SHORTEST_SECTION, 1)
        gain += _OPENS_THE_PIECE * (self._opens[starts] & present).any(axis=0)
        entries = (present & first & self._enters[starts]).sum(axis=0)
        gain += _IMITATED * np.log(np.maximum(entries / 2, 1))
        if self._polyphonic:
            # Voices that double each other state a figure once.
            onsets = self._repertoire.onset[places]
            order = onsets.argsort()
            saved, gain = (_best_of_runs(rows[order], onsets[order]) for rows in (saved, gain))
        # One occurrence has to be written out, so it saves nothing.
        total = saved.sum(axis=0)
        return (saved * np.exp(gain)).sum(axis=0) * (total - saved.max(axis=0)) / (total + 1e-9)

    def explain(self, group: Group) -> None:
        """Mark all its occurrences but one as explained, so motifs inside it count only once."""
        left = self._unexplained_before
        kept = max(
            group.members,
            key=lambda m: round(left[m.stop] - left[m.start]) - self._edit * m.distance,
        )
        for member in group.members:
            if member != kept:
                self._unexplained[member.start : member.stop] = 0
            self._starting[member.start] = self._stopping[member.stop] = 1
        if self._polyphonic:
            line, onset = self._repertoire.symbols.line, self._repertoire.onset
            for earlier, later in pairwise(group.members):
                if line[earlier.start] == line[later.start]:
                    during = (onset >= onset[later.start]) & (onset <= onset[later.stop - 1])
                    self._unexplained[during & (line != line[later.start])] *= _ACCOMPANIMENT
        self._unexplained_before = _running(self._unexplained)


def _running(values: np.ndarray) -> np.ndarray:
    return np.append(0, values.cumsum())


def _beside(between: np.ndarray) -> np.ndarray:
    """Given a flag between each two rows, whether each row has a flag above or below it."""
    rows = np.zeros((*between.shape[:-2], between.shape[-2] + 1, between.shape[-1]), bool)
    rows[..., 1:, :] = between
    rows[..., :-1, :] |= between
    return rows


def _best_of_runs(rows: np.ndarray, keys: np.ndarray) -> np.ndarray:
    return np.maximum.reduceat(rows, np.flatnonzero(changes(keys)))
