"""A roll as a MIDI file."""

from collections.abc import Sequence

import numpy as np
from mido import Message, MetaMessage, MidiFile, MidiTrack, bpm2tempo

from musfeat.files import StrPath, atomic_write
from musfeat.kernels.roll import Grid, Roll
from musfeat.notes import DEFAULT_VELOCITY
from musfeat.score import Metre, Tempo

_USUAL_TICKS = 480
_SLOWEST = 4
"""Quarter notes a minute: MIDI's three bytes hold no less."""


def write_midi(
    path: StrPath, roll: Roll, grid: Grid, metres: Sequence[Metre], tempi: Sequence[Tempo] = ()
) -> None:
    """One piano track."""
    a_step = -(-_USUAL_TICKS // grid.resolution)
    a_quarter = a_step * grid.resolution
    events = [
        (round(onset * a_quarter), MetaMessage("time_signature", numerator=n, denominator=d))
        for onset, n, d in metres
        if n < 256 and d.bit_count() == 1
    ] + [
        (round(onset * a_quarter), MetaMessage("set_tempo", tempo=bpm2tempo(max(rate, _SLOWEST))))
        for onset, rate in tempi
    ]
    for kind, steps in (("note_off", _released(roll)), ("note_on", roll.step)):
        events += [
            (step * a_step, Message(kind, note=pitch, velocity=DEFAULT_VELOCITY))
            for step, pitch in zip(steps.tolist(), roll.pitch.tolist(), strict=True)
        ]
    track, now = MidiTrack(), 0
    for tick, message in sorted(events, key=lambda event: event[0]):
        message.time, now = tick - now, tick
        track.append(message)
    with atomic_write(path) as file:
        MidiFile(type=0, ticks_per_beat=a_quarter, tracks=[track]).save(file=file)


def _released(roll: Roll) -> np.ndarray:
    """A key has to come up before it is struck again."""
    order, stop = np.lexsort((roll.step, roll.pitch)), roll.stop.copy()
    again = roll.pitch[order[1:]] == roll.pitch[order[:-1]]
    first, second = order[:-1][again], order[1:][again]
    stop[first] = np.minimum(stop[first], roll.step[second])
    return stop
