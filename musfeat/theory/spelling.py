"""Notes on the line of fifths: as written, or estimated where the format has no spelling."""

import numpy as np

from musfeat.piece import view
from musfeat.runs import run_lengths
from musfeat.score import Score
from musfeat.theory.key import key
from musfeat.theory.local_keys import local_keys


@view
def local_tonic(score: Score) -> np.ndarray:
    """For each note, the tonic of its local key, as a place on the line of fifths."""
    start, size, tonic, mode = local_keys(score)
    return spelled_tonics(score, start, tonic + key(score).tonic, mode).repeat(size)


def spelled_tonics(
    score: Score, start: np.ndarray, tonic: np.ndarray, mode: np.ndarray
) -> np.ndarray:
    """The tonics of passages on the line of fifths, given their first notes and pitch classes.

    Each is spelled like the notes of its passage or, without spelling, near the main key.
    """
    if score.spelled:
        centre = np.add.reduceat(score.notes.fifths, start) / run_lengths(start, len(score.notes))
        near = np.floor(centre + 0.5).astype(int) - 2 + 2 * mode
    else:
        near = key(score).fifths + 3 * (mode - key(score).mode)
    return _spelled_from(near - 6, tonic)


@view
def spelling(score: Score) -> np.ndarray:
    """Each note's place on the line of fifths.

    If the file has no spelling, it is estimated from the local key: notes are spelled between
    ♭3 and ♯5 in major, and between ♭2 and ♯4 in minor.
    """
    if score.spelled:
        return score.notes.fifths
    passages = local_keys(score)
    flattest = local_tonic(score) - (3 + 2 * passages.mode).repeat(passages.size)
    return _spelled_from(flattest, score.notes.pitch)


@view
def scale_degree(score: Score) -> np.ndarray:
    """Each note's distance in fifths from the main key's tonic: 1 is the dominant, -3 is ♭3."""
    return spelling(score) - key(score).fifths


def staff_steps(semitones: np.ndarray, fifths: np.ndarray) -> np.ndarray:
    """The size of intervals in steps on the staff: 2 for any rising third, -2 for a falling one."""
    return (7 * semitones - fifths) // 12


def _spelled_from(flattest: np.ndarray, pitch: np.ndarray) -> np.ndarray:
    """Spell each pitch as one of the twelve places on the line of fifths from `flattest` up."""
    return (7 * pitch - flattest) % 12 + flattest
