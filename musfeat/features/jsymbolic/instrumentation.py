"""General MIDI instruments and drums (I-1 to I-20). Programs are numbered from 0."""

import numpy as np

from musfeat.errors import Undefined
from musfeat.features.declaration import feature
from musfeat.features.jsymbolic.general_midi import DRUM_KEYS, DRUM_NAMES, PROGRAM_NAMES
from musfeat.features.jsymbolic.playing import clock, is_midi, played, seconds_between
from musfeat.features.statistics import sample_deviation
from musfeat.piece import view
from musfeat.runs import union
from musfeat.score import Score

UNNAMED = len(PROGRAM_NAMES)


@view
def programs(score: Score) -> np.ndarray:
    """The General MIDI program of each pitched note of `played`."""
    notes, default = played(score), 0 if is_midi(score) else UNNAMED
    of_parts = [default if part.program is None else part.program for part in score.parts]
    return np.array(of_parts)[notes.part[: notes.pitched]]


@view
def _program_counts(score: Score) -> np.ndarray:
    counts = np.bincount(programs(score), minlength=UNNAMED + 1)
    if 0 < counts[UNNAMED] == len(score.notes):
        raise Undefined("no instrument is named")
    return counts[:UNNAMED]


@view
def drum_counts(score: Score) -> np.ndarray:
    notes = played(score)
    counts = np.bincount(notes.pitch[notes.pitched :], minlength=DRUM_KEYS.stop)
    return counts[DRUM_KEYS]


@view
def program_shares(score: Score) -> list[float]:
    return (_program_counts(score) / len(played(score).onset)).tolist()


def _spread_of_used(counts: np.ndarray, otherwise: str) -> float:
    used = counts[counts.nonzero()]
    if not len(used):
        raise Undefined(otherwise)
    return sample_deviation(used)


@feature(jsymbolic="I-1", columns=PROGRAM_NAMES, notation=True)
def pitched_instruments_present(score: Score) -> np.ndarray:
    """For each General MIDI program, 1 if it plays a note, else 0.

    Programs count from 0, the piano, which is also what MIDI plays where none is set.
    """
    return np.sign(_program_counts(score))


@feature(jsymbolic="I-2", columns=DRUM_NAMES, notation=True)
def unpitched_instruments_present(score: Score) -> np.ndarray:
    """For each General MIDI drum key from 35 to 81, 1 if it is struck, else 0."""
    return np.sign(drum_counts(score))


@feature(jsymbolic="I-3", columns=PROGRAM_NAMES, notation=True)
def note_prevalence_of_pitched_instruments(score: Score) -> np.ndarray:
    """Fraction of all notes that each General MIDI program plays."""
    return _program_counts(score) / len(played(score).onset)


@feature(jsymbolic="I-4", columns=DRUM_NAMES, notation=True)
def note_prevalence_of_unpitched_instruments(score: Score) -> np.ndarray:
    """Fraction of all notes that are on each General MIDI drum key from 35 to 81."""
    return drum_counts(score) / len(played(score).onset)


@feature(jsymbolic="I-5", columns=PROGRAM_NAMES, notation=True)
def time_prevalence_of_pitched_instruments(score: Score) -> np.ndarray:
    """Fraction of the piece's seconds in which each General MIDI program sounds.

    Differs from jSymbolic: it rounds both times down to whole seconds before dividing.
    """
    if not np.count_nonzero(_program_counts(score)):
        return np.zeros(len(PROGRAM_NAMES))
    notes, program = played(score), programs(score)
    order = np.lexsort((notes.onset[: notes.pitched], program))
    program, start, stop = union(
        program[order], notes.onset[order], (notes.onset + notes.duration)[order], notes.length
    )
    seconds = np.bincount(program, seconds_between(score, start, stop), UNNAMED)
    return seconds[:UNNAMED] / clock(score).length


@feature(jsymbolic="I-6", notation=True)
def variability_of_note_prevalence_of_pitched_instruments(score: Score) -> float:
    """Standard deviation of the number of notes over the programs that play any."""
    return _spread_of_used(_program_counts(score), "no pitched notes")


@feature(jsymbolic="I-7", notation=True)
def variability_of_note_prevalence_of_unpitched_instruments(score: Score) -> float:
    """Standard deviation of the number of notes over the drum keys 35 to 81 that have any."""
    return _spread_of_used(drum_counts(score), "no drums")


@feature(jsymbolic="I-8", notation=True)
def number_of_pitched_instruments(score: Score) -> float:
    """Number of General MIDI programs that play a note."""
    return int(np.count_nonzero(_program_counts(score)))


@feature(jsymbolic="I-9", notation=True)
def number_of_unpitched_instruments(score: Score) -> float:
    """Number of the General MIDI drum keys 35 to 81 that are struck."""
    return int(np.count_nonzero(drum_counts(score)))


@feature(jsymbolic="I-10", notation=True)
def unpitched_percussion_instrument_prevalence(score: Score) -> float:
    """Fraction of all notes that are drums."""
    notes = played(score)
    return 1 - notes.pitched / len(notes.onset)


@feature(jsymbolic="I-11", notation=True)
def string_keyboard_prevalence(score: Score) -> float:
    """Fraction of all notes on pianos, harpsichord and clavinet (programs 0 to 7)."""
    return sum(program_shares(score)[0:8])


@feature(jsymbolic="I-12", notation=True)
def acoustic_guitar_prevalence(score: Score) -> float:
    """Fraction of all notes on acoustic guitars (programs 24 and 25)."""
    return sum(program_shares(score)[24:26])


@feature(jsymbolic="I-13", notation=True)
def electric_guitar_prevalence(score: Score) -> float:
    """Fraction of all notes on electric guitars (programs 26 to 31)."""
    return sum(program_shares(score)[26:32])


@feature(jsymbolic="I-14", notation=True)
def violin_prevalence(score: Score) -> float:
    """Fraction of all notes on violin and fiddle (programs 40 and 110)."""
    shares = program_shares(score)
    return shares[40] + shares[110]


@feature(jsymbolic="I-15", notation=True)
def saxophone_prevalence(score: Score) -> float:
    """Fraction of all notes on saxophones (programs 64 to 67)."""
    return sum(program_shares(score)[64:68])


@feature(jsymbolic="I-16", notation=True)
def brass_prevalence(score: Score) -> float:
    """Fraction of all notes on brass and saxophones (programs 56 to 67)."""
    return sum(program_shares(score)[56:68])


@feature(jsymbolic="I-17", notation=True)
def woodwinds_prevalence(score: Score) -> float:
    """Fraction of all notes on woodwinds other than saxophones (programs 68 to 75)."""
    return sum(program_shares(score)[68:76])


@feature(jsymbolic="I-18", notation=True)
def orchestral_strings_prevalence(score: Score) -> float:
    """Fraction of all notes on orchestral strings and harp (programs 40 to 46)."""
    return sum(program_shares(score)[40:47])


@feature(jsymbolic="I-19", notation=True)
def string_ensemble_prevalence(score: Score) -> float:
    """Fraction of all notes on string ensembles (programs 48 to 51)."""
    return sum(program_shares(score)[48:52])


@feature(jsymbolic="I-20", notation=True)
def electric_instrument_prevalence(score: Score) -> float:
    """Fraction of all notes on electric pianos, organs, guitars and basses.

    These are programs 4, 5, 16, 18, 26 to 31 and 33 to 39.
    """
    shares = program_shares(score)
    return sum([*shares[4:6], shares[16], shares[18], *shares[26:32], *shares[33:40]])
