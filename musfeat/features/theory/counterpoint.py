"""How voices move against each other, and how they treat dissonance."""

import numpy as np

from musfeat.features.declaration import feature
from musfeat.features.statistics import hashed_runs, weighted_means
from musfeat.runs import changes, distinct, run_lengths
from musfeat.scores import ByPiece, Groups, Scores, batch_view, require
from musfeat.theory.joined_chords import joined_slices
from musfeat.theory.lines import MOVES, moves
from musfeat.theory.metre import BEAT, metric_weight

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


@batch_view
def _against_bass(scores: Scores) -> np.ndarray:
    """For each note of each slice, whether it is a second, fourth, tritone or seventh."""
    cut = joined_slices(scores)
    return _DISSONANT[(cut.pitch - cut.slices.each(cut.pitch[cut.lowest])) % 12]


@batch_view
def _dissonant_slices(scores: Scores) -> ByPiece:
    cut = joined_slices(scores)
    return cut.pieces(np.logical_or.reduceat(_against_bass(scores), cut.slices.start))


@batch_view
def _voices(scores: Scores) -> tuple[Groups, ByPiece]:
    """The piece of each voice, and `Score.line_notes` grouped by voice."""
    notes = scores.chosen_notes(lambda score: score.line_notes)
    starts = (changes(notes.pieces.index) | changes(scores.notes.voice[notes.values])).nonzero()[0]
    voices = Groups.sized(run_lengths(starts, len(notes.values)))
    return notes.pieces.where(starts), voices(notes.values)


@feature
def dissonant_time_fraction(scores: Scores) -> np.ndarray:
    """Fraction of sounding time with a second, fourth, tritone or seventh above the bass."""
    return weighted_means(_dissonant_slices(scores), joined_slices(scores).duration)


@feature(notation=True)
def dissonant_beat_fraction(scores: Scores) -> np.ndarray:
    """Fraction of the slices that start on a beat which have a dissonance above the bass."""
    cut = joined_slices(scores)
    starting = scores.notes.pieces(scores.notes.onset).search(cut.pieces(cut.onset))
    on_beat = scores.of_notes(metric_weight)[starting] >= BEAT
    return _dissonant_slices(scores).where(on_beat).fraction()


@feature(columns=_TREATMENTS, notation=True)
def dissonance_treatment(scores: Scores) -> np.ndarray:
    """Fraction of the dissonances against the bass by how they are reached and left.

    A held note that then falls a step is a suspension; under any other held note, the bass's
    own move is judged. Only the top note of a chord within one voice is followed.
    """
    cut, pitch, (_, voices) = joined_slices(scores), scores.notes.pitch, _voices(scores)
    arrives, leaves = np.full((2, len(pitch)), _NO_MOVE)
    followed = np.zeros(len(pitch), bool)
    followed[voices.values] = True
    _, before, after = voices.neighbours()
    arrives[after] = leaves[before] = moves(pitch[after] - pitch[before])
    bass_struck = cut.slices.each(cut.struck[cut.lowest])
    entry = (_against_bass(scores) & (cut.struck | bass_struck) & followed[cut.note]).nonzero()[0]
    upper, held, in_slice = cut.note[entry], ~cut.struck[entry], cut.slices.index[entry]
    judged = np.where(held, cut.note[cut.lowest[in_slice]], upper)
    treatment = _TREATMENT_OF_MOVES[arrives[judged], leaves[judged]]
    treatment[held & (leaves[upper] == MOVES.index("step_down"))] = _TREATMENTS.index("suspension")
    return cut.pieces.where(in_slice)(treatment).shares(len(_TREATMENTS))


@feature(columns=_MOTIONS, notation=True)
def outer_voice_motion(scores: Scores) -> np.ndarray:
    """Fraction of each kind of motion between the highest and lowest sounding notes."""
    cut = joined_slices(scores)
    top, bass = cut.pitch[cut.highest[cut.several]], cut.pitch[cut.lowest[cut.several]]
    upper, lower = top[1:] - top[:-1], bass[1:] - bass[:-1]
    parallel = _PARALLEL[(top - bass) % 12]
    kept = (parallel[1:] == parallel[:-1]) & (abs(upper - lower) <= 1)
    motion = np.sign(upper * lower) + 1
    motion = np.where(kept & (motion == _SIMILAR), parallel[1:], motion)
    steps = cut.pieces.where(cut.several).runs(2)
    steps = steps.where((upper | lower)[steps.values] != 0)
    return steps.pieces(motion[steps.values]).shares(len(_MOTIONS))


@feature(notation=True)
def imitation(scores: Scores) -> np.ndarray:
    """Fraction of a voice's different runs of four intervals that another voice has too."""
    pieces, voices = _voices(scores)
    require(pieces.count > 1, "fewer than two voices")
    runs = hashed_runs(voices.pieces(scores.notes.pitch[voices.values]).differences(), 4)
    voice, run = np.divmod(distinct(runs.pieces.index << 40 | runs.values), 1 << 40)
    voices_with_run = pieces.where(voice)(run).required("no voice has five notes").occurrences()
    return 1 - voices_with_run.pieces(voices_with_run.values == 1).sum() / voices_with_run.sum()
