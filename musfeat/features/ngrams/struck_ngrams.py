"""N-grams of the keys that are struck, which a score and its performances have in common."""

import numpy as np

from musfeat.features.declaration import feature
from musfeat.features.ngrams.grams import (
    BatchCounts,
    Grams,
    count_grams_by_piece,
)
from musfeat.melody.viewpoints import NO_SYMBOL
from musfeat.runs import changes, run_lengths
from musfeat.scores import ByPiece, Groups, Scores, batch_view, require
from musfeat.theory.joined_lines import melody_lines
from musfeat.theory.slices import is_single_line
from musfeat.theory.struck import PACES, Struck, paces, struck

_WIDEST_VOICING = 62
_MOVES = ("far-down", "leap-down", "step-down", "same", "step-up", "leap-up", "far-up")
_MOVE_BOUNDS = np.array([-7.5, -2.5, -0.5, 0.5, 2.5, 7.5])
_SIZES = ("1", "2", "3", "4+")
_BANDS = [f"{note}{octave}" for octave in range(-1, 11) for note in ("C", "F#")]


class _Voicings:
    """A voicing's code has a bit for each number of semitones above its lowest note."""

    def spell(self, code: int) -> str:
        return "_".join(str(n) for n in range(_WIDEST_VOICING + 1) if int(code) >> n & 1)

    def parse(self, name: str) -> int:
        above = set(map(int, name.split("_")))
        if not above <= set(range(_WIDEST_VOICING + 1)):
            raise ValueError(f"{name} is not a voicing")
        return sum(1 << semitones for semitones in above)


def _compass(symbol: int) -> str:
    bands, size = divmod(symbol, len(_SIZES))
    lowest, highest = divmod(bands, len(_BANDS))
    return f"{_BANDS[lowest]}@{_BANDS[highest]}@{_SIZES[size]}"


def _figure(symbol: int) -> str:
    move, size = divmod(symbol, 3)
    return f"{_MOVES[move]}@{('1', '2', '3+')[size]}"


def _paced(symbol: int) -> str:
    interval, pace = divmod(symbol, len(PACES))
    return f"{interval - 127:+}@{PACES[pace]}" if interval != 127 else f"0@{PACES[pace]}"


_NOTHING_STRUCK = Struck._make([np.empty(0, np.int64)] * len(Struck._fields))


@batch_view
def _struck(scores: Scores) -> tuple[Groups, ByPiece]:
    """The piece of each onset, and the pitches grouped by onset. A single line has none."""
    found = scores.each(
        lambda score: _NOTHING_STRUCK if is_single_line(score) else struck(score), _NOTHING_STRUCK
    )
    chords = Groups.sized(np.concatenate([keys.size for keys in found]))
    pitch = chords(np.concatenate([keys.pitch for keys in found]))
    return Groups.sized(np.array([len(keys.size) for keys in found])), pitch


def _count(codes: ByPiece) -> BatchCounts:
    ordered = codes.sorted().values
    firsts = (changes(ordered) | changes(codes.pieces.index)).nonzero()[0]
    return codes.pieces.where(firsts)(ordered[firsts]), run_lengths(firsts, len(ordered))


@feature(vocabulary=_Voicings())
def voicing(scores: Scores) -> BatchCounts:
    """The notes struck together, in semitones above the lowest: `0_7_16` is an open major triad."""
    pieces, pitch = _struck(scores)
    above = np.minimum(pitch.values - pitch.pieces.each(pitch.first()), _WIDEST_VOICING)
    return _count(pieces(np.bitwise_or.reduceat(1 << above, pitch.pieces.start)))


@feature(vocabulary=Grams(str, 128))
def spacing(scores: Scores) -> BatchCounts:
    """Runs of semitones between neighbouring notes of a struck chord: `4_3` is a major triad."""
    pieces, pitch = _struck(scores)
    spaces = np.diff(pitch.values, prepend=0)
    spaces[pitch.pieces.start] = NO_SYMBOL
    return count_grams_by_piece(pieces.where(pitch.pieces.index)(spaces))


_COMPASSES = Grams(_compass, len(_BANDS) ** 2 * len(_SIZES))


@feature(vocabulary=_COMPASSES)
def compass(scores: Scores) -> BatchCounts:
    """Where an onset's lowest and highest notes lie, by half octaves, and how many notes it has.

    `C3@F#4@3` is three notes, the lowest between C3 and F3 and the highest between F♯4 and B4.
    """
    pieces, pitch = _struck(scores)
    bands = pitch.first() // 6 * len(_BANDS) + pitch.last() // 6
    symbols = bands * len(_SIZES) + np.minimum(pitch.count, len(_SIZES)) - 1
    return _count(pieces(_COMPASSES.alone(symbols)))


@feature(vocabulary=Grams(_figure, 3 * len(_MOVES)))
def figure(scores: Scores) -> BatchCounts:
    """Runs of moves of each onset's lowest note, with the number of notes struck there.

    `far-up@3+_same@3+_far-down@1` is a waltz accompaniment. Far is more than a fifth.
    """
    pieces, pitch = _struck(scores)
    rises, (_, _, size) = pieces(pitch.first()).differences(), pieces(pitch.count).neighbours()
    moves = _MOVE_BOUNDS.searchsorted(rises.values)
    return count_grams_by_piece(rises.pieces(moves * 3 + np.minimum(size - 1, 2)))


@feature(vocabulary=Grams(_paced, 255 * len(PACES)))
def interval_pace(scores: Scores) -> BatchCounts:
    """Runs of the melody's intervals with its rough rhythm, which a player's timing leaves alone.

    `+5@longer` is a fourth up to a note that lasts clearly longer than the one before.
    """
    line = melody_lines(scores)
    require(line.pieces.count, "no pitched notes")
    first = line.gap.pieces.runs(2)
    symbols = (line.interval.values[first.values] + 127) * len(PACES)
    return count_grams_by_piece(first.pieces(symbols + paces(line.gap.values)[first.values]))
