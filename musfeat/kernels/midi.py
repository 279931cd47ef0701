"""Write a piano roll as a MIDI file."""

from collections.abc import Sequence

import numpy as np
from mido import Message, MetaMessage, MidiFile, MidiTrack, bpm2tempo

from musfeat.files import StrPath, atomic_write
from musfeat.kernels.roll import Grid, Roll
from musfeat.notes import DEFAULT_VELOCITY
from musfeat.score import Metre, Tempo

_USUAL_TICKS = 480
_SLOWEST = 4
"""The slowest tempo that MIDI can store, in quarter notes per minute."""


def write_midi(
    path: StrPath, roll: Roll, grid: Grid, metres: Sequence[Metre], tempi: Sequence[Tempo] = ()
) -> None:
    """Write the roll as one piano track."""
    ticks_per_step = -(-_USUAL_TICKS // grid.resolution)
    ticks_per_quarter = ticks_per_step * grid.resolution
    events = [
        (
            round(onset * ticks_per_quarter),
            MetaMessage("time_signature", numerator=n, denominator=d),
        )
        for onset, n, d in metres
        if n < 256 and d.bit_count() == 1
    ] + [
        (
            round(onset * ticks_per_quarter),
            MetaMessage("set_tempo", tempo=bpm2tempo(max(rate, _SLOWEST))),
        )
        for onset, rate in tempi
    ]
    for kind, steps in (("note_off", _note_ends(roll)), ("note_on", roll.step)):
        events += [
            (step * ticks_per_step, Message(kind, note=pitch, velocity=DEFAULT_VELOCITY))
            for step, pitch in zip(steps.tolist(), roll.pitch.tolist(), strict=True)
        ]
    track, now = MidiTrack(), 0
    for tick, message in sorted(events, key=lambda event: event[0]):
        message.time, now = tick - now, tick
        track.append(message)
    with atomic_write(path) as file:
        MidiFile(type=0, ticks_per_beat=ticks_per_quarter, tracks=[track]).save(file=file)


def _note_ends(roll: Roll) -> np.ndarray:
    """The step at which each note ends: no later than the next onset of the same pitch."""
    order, stop = np.lexsort((roll.step, roll.pitch)), roll.stop.copy()
    again = roll.pitch[order[1:]] == roll.pitch[order[:-1]]
    first, second = order[:-1][again], order[1:][again]
    stop[first] = np.minimum(stop[first], roll.step[second])
    return stop
