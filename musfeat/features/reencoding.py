"""The same music as other programs, editors and players would have put it into a file.

The features of `notation-free` are tested against these. Each re-encoder keeps the pitched notes
and drops what such a file would not have.
"""

from collections.abc import Callable
from dataclasses import replace

import numpy as np

from musfeat.notes import UNSPELLED, Notes
from musfeat.readers.bars import snap
from musfeat.readers.builder import ScoreBuilder
from musfeat.readers.repeats import play_repeats
from musfeat.repeat_signs import Repeats
from musfeat.runs import changes
from musfeat.score import Metre, Part, Score, Tempo

_TICKS = 480
_SEQUENCER_QUARTERS_A_SECOND = 2


def one_midi_track(score: Score) -> Score:
    """A MIDI export with one track: no voices, spelling, marks, grace notes or short first bar."""
    notes = score.notes
    return _as_midi(notes, notes.onset, notes.duration, notes.velocity, score.metres, score.tempi)


def merged_voices(score: Score) -> Score:
    """All notes in one voice of one part, as chords."""
    return replace(
        score,
        notes=_in_one_voice(score.notes),
        graces=_in_one_voice(score.graces),
        drums=_in_one_voice(score.drums),
        parts=score.parts[:1],
        dynamics=_in_first_part(score.dynamics),
        syllables=_in_first_part(score.syllables),
        bends=[],
        volumes=[],
    )


def padded_pickup(score: Score) -> Score:
    """With rests that fill the pickup's bar. A score that starts on a downbeat is unchanged."""
    rest = -float(score.bars.downbeat[0])
    if rest <= 0:
        return score
    later: dict = {}
    for name, value in vars(replace(score)).items():
        if isinstance(value, Notes):
            later[name] = replace(value, onset=snap(value.onset + rest), end=snap(value.end + rest))
        elif isinstance(value, list) and value and hasattr(value[0], "onset"):
            # What is in force from the start, such as the metre, is in force during the rest too.
            keeps_start = name in ("metres", "keys", "tempi")
            later[name] = [
                event._replace(onset=snap(event.onset + rest))
                if event.onset or not keeps_start
                else event
                for event in value
            ]
    onsets, downbeats = snap(score.bars.onset + rest), snap(score.bars.downbeat + rest)
    onsets[0] = 0
    bars = score.bars._replace(onset=onsets, downbeat=downbeats)
    # The repeat signs are dropped, so play the repeats first if both are wanted.
    later["repeats"] = Repeats()
    return replace(score, **later, bars=bars, length=snap(score.length + rest))


def played_timing(score: Score, seed: int = 0) -> Score:
    """A pianist's MIDI recording, made under a sequencer's 4/4 at 120.

    The tempo is the player's own and drifts, notes come about 10 ms early or late, and each is
    held for 55 to 105% of its value.
    """
    notes, random = score.notes, np.random.default_rng(seed)
    if not notes:
        return one_midi_track(score)
    start, end = score.seconds(notes.onset), score.seconds(notes.end)
    seconds = np.arange(end.max() + 2)
    pace = np.exp(random.normal(0, 0.15) + random.normal(0, 0.08, len(seconds))).cumsum()
    start, end = np.interp(start, seconds, pace), np.interp(end, seconds, pace)
    held = (end - start) * random.uniform(0.55, 1.05, len(notes))
    start = np.maximum(start + random.normal(0, 0.01, len(notes)), 0)
    velocity = (random.normal(64, 10, len(notes)) + (notes.pitch - 60) / 3).clip(1, 127)
    # A key cannot be struck twice at once, so a unison is one note.
    keys = changes(notes.onset) | changes(notes.pitch)
    onset, duration = (times[keys] * _SEQUENCER_QUARTERS_A_SECOND for times in (start, held))
    return _as_midi(notes[keys], onset, duration, velocity[keys], [Metre(0.0, 4, 4)], [])


REENCODERS: dict[str, Callable[[Score], Score]] = {
    "one MIDI track": one_midi_track,
    "merged voices": merged_voices,
    "repeats played": play_repeats,
    "padded pickup": padded_pickup,
    "played timing": played_timing,
}


def _in_one_voice(notes: Notes) -> Notes:
    return replace(notes, part=np.zeros_like(notes.part), voice=np.zeros_like(notes.voice))


def _in_first_part(events: list) -> list:
    return [event._replace(part=0) for event in events]


def _as_midi(
    notes: Notes,
    onset: np.ndarray,
    duration: np.ndarray,
    velocity: np.ndarray,
    metres: list[Metre],
    tempi: list[Tempo],
) -> Score:
    builder = ScoreBuilder("midi")
    builder.parts, builder.metres, builder.tempi = [Part(channel=0)], list(metres), list(tempi)
    table = np.zeros((8, len(notes)))
    table[0] = np.rint(onset * _TICKS) / _TICKS
    table[1] = np.rint((onset + duration) * _TICKS) / _TICKS - table[0]
    table[2], table[3], table[6] = notes.pitch, UNSPELLED, velocity
    return builder.build(table.T)
