"""General MIDI instruments and drums (I-1 to I-20). Programs are numbered from 0."""

import numpy as np

from musfeat.features.declaration import feature
from musfeat.features.jsymbolic.general_midi import DRUM_KEYS, DRUM_NAMES, PROGRAM_NAMES
from musfeat.features.jsymbolic.playing import (
    MIDI_PITCHES,
    clock,
    is_midi,
    of_parts,
    played,
    seconds_between,
)
from musfeat.runs import union
from musfeat.score import Score
from musfeat.scores import ByPiece, Groups, Scores, batch_view, require

UNNAMED = len(PROGRAM_NAMES)


@batch_view
def programs(scores: Scores) -> ByPiece:
    """The General MIDI program of each pitched note of `played`."""
    notes = played(scores)
    part = notes.pitched_pieces(notes.part[notes.pitched])
    return part.pieces(of_parts(scores.each(_programs_of_parts), part))


def _programs_of_parts(score: Score) -> list[int]:
    default = 0 if is_midi(score) else UNNAMED
    return [default if part.program is None else part.program for part in score.parts]


@batch_view
def _program_counts(scores: Scores) -> np.ndarray:
    found = programs(scores)
    counts = found.tally(UNNAMED + 1)
    require(counts[:, UNNAMED] < np.maximum(found.count, 1), "no instrument is named")
    return counts[:, :UNNAMED]


@batch_view
def drum_counts(scores: Scores) -> np.ndarray:
    notes = played(scores)
    counts = notes.pieces(notes.pitch).where(~notes.is_pitched).tally(MIDI_PITCHES)
    return counts[:, DRUM_KEYS.start : DRUM_KEYS.stop]


def _share_of(scores: Scores, *chosen: int) -> np.ndarray:
    """The fraction of all notes that some programs play."""
    return _program_counts(scores)[:, chosen].sum(axis=1) / played(scores).pieces.count


def _spread_of_used(counts: np.ndarray, otherwise: str) -> np.ndarray:
    piece, column = counts.nonzero()
    used = Groups.of(piece, len(counts))(counts[piece, column])
    return used.required(otherwise).sample_deviation()


@feature(jsymbolic="I-1", columns=PROGRAM_NAMES, notation=True)
def pitched_instruments_present(scores: Scores) -> np.ndarray:
    """For each General MIDI program, 1 if it plays a note, else 0.

    Programs count from 0, the piano, which is also what MIDI plays where none is set.
    """
    return np.sign(_program_counts(scores))


@feature(jsymbolic="I-2", columns=DRUM_NAMES, notation=True)
def unpitched_instruments_present(scores: Scores) -> np.ndarray:
    """For each General MIDI drum key from 35 to 81, 1 if it is struck, else 0."""
    return np.sign(drum_counts(scores))


@feature(jsymbolic="I-3", columns=PROGRAM_NAMES, notation=True)
def note_prevalence_of_pitched_instruments(scores: Scores) -> np.ndarray:
    """Fraction of all notes that each General MIDI program plays."""
    return _program_counts(scores) / played(scores).pieces.count[:, None]


@feature(jsymbolic="I-4", columns=DRUM_NAMES, notation=True)
def note_prevalence_of_unpitched_instruments(scores: Scores) -> np.ndarray:
    """Fraction of all notes that are on each General MIDI drum key from 35 to 81."""
    return drum_counts(scores) / played(scores).pieces.count[:, None]


@feature(jsymbolic="I-5", columns=PROGRAM_NAMES, notation=True)
def time_prevalence_of_pitched_instruments(scores: Scores) -> np.ndarray:
    """Fraction of the piece's seconds in which each General MIDI program sounds.

    Differs from jSymbolic: it rounds both times down to whole seconds before dividing.
    """
    _program_counts(scores)
    notes, program = played(scores), programs(scores)
    group, longest = program.pieces.index * (UNNAMED + 1) + program.values, notes.length.max()
    onset, duration = notes.onset[notes.pitched], notes.duration[notes.pitched]
    order = (group * (longest + 1) + onset).argsort(kind="stable")
    group, start, stop = union(group[order], onset[order], (onset + duration)[order], longest)
    pieces = Groups.of(group // (UNNAMED + 1), len(scores))
    seconds = seconds_between(scores, pieces, start, stop)
    totals = pieces(group % (UNNAMED + 1)).tally(UNNAMED + 1, seconds)
    return totals[:, :UNNAMED] / clock(scores).length[:, None]


@feature(jsymbolic="I-6", notation=True)
def variability_of_note_prevalence_of_pitched_instruments(scores: Scores) -> np.ndarray:
    """Standard deviation of the number of notes over the programs that play any."""
    return _spread_of_used(_program_counts(scores), "no pitched notes")


@feature(jsymbolic="I-7", notation=True)
def variability_of_note_prevalence_of_unpitched_instruments(scores: Scores) -> np.ndarray:
    """Standard deviation of the number of notes over the drum keys 35 to 81 that have any."""
    return _spread_of_used(drum_counts(scores), "no drums")


@feature(jsymbolic="I-8", notation=True)
def number_of_pitched_instruments(scores: Scores) -> np.ndarray:
    """Number of General MIDI programs that play a note."""
    return np.count_nonzero(_program_counts(scores), axis=1)


@feature(jsymbolic="I-9", notation=True)
def number_of_unpitched_instruments(scores: Scores) -> np.ndarray:
    """Number of the General MIDI drum keys 35 to 81 that are struck."""
    return np.count_nonzero(drum_counts(scores), axis=1)


@feature(jsymbolic="I-10", notation=True)
def unpitched_percussion_instrument_prevalence(scores: Scores) -> np.ndarray:
    """Fraction of all notes that are drums."""
    notes = played(scores)
    return 1 - notes.pitched_pieces.count / notes.pieces.count


@feature(jsymbolic="I-11", notation=True)
def string_keyboard_prevalence(scores: Scores) -> np.ndarray:
    """Fraction of all notes on pianos, harpsichord and clavinet (programs 0 to 7)."""
    return _share_of(scores, *range(8))


@feature(jsymbolic="I-12", notation=True)
def acoustic_guitar_prevalence(scores: Scores) -> np.ndarray:
    """Fraction of all notes on acoustic guitars (programs 24 and 25)."""
    return _share_of(scores, *range(24, 26))


@feature(jsymbolic="I-13", notation=True)
def electric_guitar_prevalence(scores: Scores) -> np.ndarray:
    """Fraction of all notes on electric guitars (programs 26 to 31)."""
    return _share_of(scores, *range(26, 32))


@feature(jsymbolic="I-14", notation=True)
def violin_prevalence(scores: Scores) -> np.ndarray:
    """Fraction of all notes on violin and fiddle (programs 40 and 110)."""
    return _share_of(scores, 40, 110)


@feature(jsymbolic="I-15", notation=True)
def saxophone_prevalence(scores: Scores) -> np.ndarray:
    """Fraction of all notes on saxophones (programs 64 to 67)."""
    return _share_of(scores, *range(64, 68))


@feature(jsymbolic="I-16", notation=True)
def brass_prevalence(scores: Scores) -> np.ndarray:
    """Fraction of all notes on brass and saxophones (programs 56 to 67)."""
    return _share_of(scores, *range(56, 68))


@feature(jsymbolic="I-17", notation=True)
def woodwinds_prevalence(scores: Scores) -> np.ndarray:
    """Fraction of all notes on woodwinds other than saxophones (programs 68 to 75)."""
    return _share_of(scores, *range(68, 76))


@feature(jsymbolic="I-18", notation=True)
def orchestral_strings_prevalence(scores: Scores) -> np.ndarray:
    """Fraction of all notes on orchestral strings and harp (programs 40 to 46)."""
    return _share_of(scores, *range(40, 47))


@feature(jsymbolic="I-19", notation=True)
def string_ensemble_prevalence(scores: Scores) -> np.ndarray:
    """Fraction of all notes on string ensembles (programs 48 to 51)."""
    return _share_of(scores, *range(48, 52))


@feature(jsymbolic="I-20", notation=True)
def electric_instrument_prevalence(scores: Scores) -> np.ndarray:
    """Fraction of all notes on electric pianos, organs, guitars and basses.

    These are programs 4, 5, 16, 18, 26 to 31 and 33 to 39.
    """
    return _share_of(scores, 4, 5, 16, 18, *range(26, 32), *range(33, 40))
