"""How a piece is encoded, as opposed to what its music is. Tables keep these as meta columns."""

from importlib import import_module

import numpy as np

from musfeat.piece import Kind, Piece
from musfeat.recording import Recording
from musfeat.runs import run_hashes
from musfeat.score import Score

NAMES: dict[Kind, tuple[str, ...]] = {
    "score": ("timing", "voices", "repeats", "pickup", "spelling"),
    "audio": ("bandwidth",),
    "lyrics": (),
}

_MOST_IN_CHORDS = 0.25
"""A single voice has been merged from several if more of its notes than this lie under others."""
_MOST_OVERLAPPING = 0.05

_RUN = 4
_SHORTEST_SECTION = 16
_LONGEST_PHRASE = 40
"""A shorter section must come back exactly. With another ending it is a phrase and its answer."""
_LEAST_REPEATED = 0.15
"""The share of the melody that must repeat the section just before it."""
_LENGTHS_TRIED = 3


def traits(piece: Piece) -> dict[str, str]:
    """The piece's value for each of the `NAMES` of its kind. A score without notes has none."""
    if isinstance(piece, Recording):
        return {"bandwidth": str(import_module("musfeat.features.audio.identity").bandwidth(piece))}
    if not isinstance(piece, Score) or not piece.notes:
        return {}
    return {
        "timing": "played" if piece.played else "quantised",
        "voices": "merged" if has_merged_voices(piece) else "separate",
        "repeats": "written-out" if has_written_out_repeats(piece) else "once",
        "pickup": "padded" if has_padded_pickup(piece) else "unpadded",
        "spelling": "spelled" if piece.spelled else "unspelled",
    }


def has_merged_voices(score: Score) -> bool:
    """Whether all of a many-voiced texture is in one voice, or a voice's notes overlap."""
    notes = score.notes
    if len(score.lines) == 1 and len(score.onset_notes) < (1 - _MOST_IN_CHORDS) * len(notes):
        return True
    before, after = score.successions
    # A note that lasts beyond the end of the next is not just played legato.
    outlasting = notes.end[before] >= notes.end[after]
    return bool(np.count_nonzero(outlasting) > _MOST_OVERLAPPING * len(before))


def has_padded_pickup(score: Score) -> bool:
    """Whether the first bar is whole, and its first half or more is a rest."""
    if not score.barred or score.bars.downbeat[0] < 0:
        return False
    bar_length = score.metres[0].bar_length
    return bool(bar_length / 2 <= score.notes.onset[0] < bar_length)


def has_written_out_repeats(score: Score) -> bool:
    """Whether long sections of the melody are followed at once by the same notes again.

    A score that has repeat signs has not had its repeats written out, whatever else recurs in it.
    """
    if score.repeats:
        return False
    runs = run_hashes(score.notes.pitch[score.melody], _RUN)
    order = runs.argsort(kind="stable")
    same = runs[order[1:]] == runs[order[:-1]]
    # The distances at which runs most often come back are the likely lengths of sections.
    votes = np.bincount((order[1:] - order[:-1])[same])[: len(runs) // 2 + _RUN]
    shortest = max(_SHORTEST_SECTION, len(runs) // 16)
    lengths = shortest + (-votes[shortest:]).argsort(kind="stable")[:_LENGTHS_TRIED]
    repeated = np.zeros(len(runs), bool)
    for length in lengths[votes[lengths] > 1].tolist():
        if score.played:
            # A player's slips and ornaments shift the notes, and spoil some runs.
            echoed = _echoed_roughly(order, same, length, length // 25 + 2)
        else:
            echoed = runs[length:] == runs[:-length]
        _mark_repeats(repeated[length:], echoed, length, _runs_needed(length, score.played))
    return bool(np.count_nonzero(repeated) > _LEAST_REPEATED * len(runs))


def _runs_needed(length: int, played: bool) -> float:
    """How many of a section's runs must come back. The last few reach into the next section."""
    if length < _LONGEST_PHRASE:
        return length - _RUN + (not played)
    return (0.7 if played else 0.8) * length


def _echoed_roughly(order: np.ndarray, same: np.ndarray, lag: int, slack: int) -> np.ndarray:
    """For each run from `lag` on, whether an equal one starts about `lag` places before it."""
    keys = np.concatenate(([0], (~same).cumsum())) * 2 * len(order) + order
    echoed = np.empty(len(order), bool)
    echoed[order] = keys[keys.searchsorted(keys - lag - slack)] <= keys - lag + slack
    return echoed[lag:]


def _mark_repeats(repeated: np.ndarray, echoed: np.ndarray, length: int, needed: float) -> None:
    """Mark the stretches of `length` runs in which at least `needed` are echoed."""
    width = min(length, len(echoed))
    counts = np.concatenate(([0], echoed.cumsum()))
    starts = (counts[width:] - counts[:-width] >= needed).nonzero()[0]
    if len(starts):
        stretch = slice(starts[0], starts[-1] + width)
        repeated[stretch] |= echoed[stretch]
