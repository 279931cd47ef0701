"""How voices move against each other, and how they treat dissonance."""

import numpy as np

from musfeat.errors import Undefined
from musfeat.features.declaration import feature, fraction
from musfeat.features.statistics import mean, shares
from musfeat.piece import view
from musfeat.runs import changes, run_ends, run_hashes
from musfeat.score import Score
from musfeat.theory.lines import MOVES, moves
from musfeat.theory.metre import BEAT, metric_weight
from musfeat.theory.slices import slices

_DISSONANT = np.isin(range(12), (1, 2, 5, 6, 10, 11))
_NO_MOVE = len(MOVES)

_TREATMENTS = (
    "passing",
    "neighbour",
    "suspension",
    "appoggiatura",
    "escape",
    "anticipation",
    "free",
)


def _treatment(arrives: str, leaves: str) -> str:
    if arrives.startswith("step"):
        if leaves.startswith("step"):
            return "passing" if arrives == leaves else "neighbour"
        return {"repeat": "anticipation", "": "free"}.get(leaves, "escape")
    if arrives == "repeat" and leaves == "step_down":
        return "suspension"
    return "appoggiatura" if arrives.startswith("leap") and leaves.startswith("step") else "free"


_TREATMENT_OF_MOVES = np.array(
    [[_TREATMENTS.index(_treatment(a, b)) for b in (*MOVES, "")] for a in (*MOVES, "")]
)

_MOTIONS = (
    *("contrary", "oblique", "similar", "parallel_octaves"),
    *("parallel_thirds", "parallel_fourths_fifths", "parallel_sixths"),
)
_SIMILAR = _MOTIONS.index("similar")
# The motion that keeps each interval, by semitones within the octave.
_PARALLEL = np.array([3, 2, 2, 4, 4, 5, 2, 5, 6, 6, 2, 2])


@view
def _against_bass(score: Score) -> np.ndarray:
    """For each note of each slice, whether it is a second, fourth, tritone or seventh."""
    cut, pitch = slices(score), score.notes.pitch
    return _DISSONANT[(pitch[cut.note] - pitch[cut.bass][cut.slice]) % 12]


@view
def _dissonant_slices(score: Score) -> np.ndarray:
    return np.logical_or.reduceat(_against_bass(score), slices(score).first)


@feature
def dissonant_time_fraction(score: Score) -> float:
    """Fraction of sounding time with a second, fourth, tritone or seventh above the bass."""
    return mean(_dissonant_slices(score), slices(score).duration)


@feature(notation=True)
def dissonant_beat_fraction(score: Score) -> float:
    """Fraction of the slices that start on a beat which have a dissonance above the bass."""
    dissonant, starting = (
        _dissonant_slices(score),
        score.notes.onset.searchsorted(slices(score).onset),
    )
    return fraction(dissonant[metric_weight(score)[starting] >= BEAT])


@feature(columns=_TREATMENTS, notation=True)
def dissonance_treatment(score: Score) -> np.ndarray:
    """Fraction of the dissonances against the bass by how they are reached and left.

    A held note that then falls a step is a suspension; under any other held note, the bass's
    own move is judged. Only the top note of a chord within one voice is followed.
    """
    cut, pitch = slices(score), score.notes.pitch
    arrives, leaves = np.full((2, len(pitch)), _NO_MOVE)
    followed = np.zeros(len(pitch), bool)
    followed[score.line_notes] = True
    before, after = score.successions
    arrives[after] = leaves[before] = moves(pitch[after] - pitch[before])
    bass_struck = cut.struck[cut.first][cut.slice]
    entry = (_against_bass(score) & (cut.struck | bass_struck) & followed[cut.note]).nonzero()[0]
    upper, held = cut.note[entry], ~cut.struck[entry]
    judged = np.where(held, cut.bass[cut.slice[entry]], upper)
    treatment = _TREATMENT_OF_MOVES[arrives[judged], leaves[judged]]
    treatment[held & (leaves[upper] == MOVES.index("step_down"))] = _TREATMENTS.index("suspension")
    return shares(treatment, len(_TREATMENTS))


@feature(columns=_MOTIONS, notation=True)
def outer_voice_motion(score: Score) -> np.ndarray:
    """Fraction of each kind of motion between the highest and lowest sounding notes."""
    cut = slices(score)
    several = cut.size > 1
    top, bass = score.notes.pitch[cut.top[several]], score.notes.pitch[cut.bass[several]]
    upper, lower = top[1:] - top[:-1], bass[1:] - bass[:-1]
    parallel = _PARALLEL[(top - bass) % 12]
    kept = (parallel[1:] == parallel[:-1]) & (abs(upper - lower) <= 1)
    motion = np.sign(upper * lower) + 1
    motion = np.where(kept & (motion == _SIMILAR), parallel[1:], motion)
    return shares(motion[(upper | lower) != 0], len(_MOTIONS))


@feature(notation=True)
def imitation(score: Score) -> float:
    """Fraction of a voice's different runs of four intervals that another voice has too."""
    notes = score.line_notes
    pitch, voice = score.notes.pitch[notes], score.notes.voice[notes]
    if not len(voice) or voice[0] == voice[-1]:
        raise Undefined("fewer than two voices")
    within = (voice[4:] == voice[:-4]).nonzero()[0]
    if not len(within):
        raise Undefined("no voice has five notes")
    runs = run_hashes(pitch[1:] - pitch[:-1], 4)[within]
    order = runs.argsort(kind="stable")
    runs, voice = runs[order], voice[within[order]]
    runs = runs[changes(runs) | changes(voice)]
    return 1 - fraction(changes(runs) & run_ends(runs))
