"""Made-up music for an analyst's chords, so that the model cannot learn a piece by its texture."""

import numpy as np

from benchmarks.analyses import Labels
from musfeat.notes import UNSPELLED
from musfeat.theory.harmony.frames import NO_METRE, HeardNotes

_SCALES = ((0, 2, 4, 5, 7, 9, 11), (0, 2, 3, 5, 7, 8, 11))
_VOICE_CENTRES = (48, 57, 64, 71)

Note = tuple[float, float, int]


def made_up(labels: Labels, end: float, random: np.random.Generator) -> HeardNotes:
    """Four voices that move to the nearest notes of each chord, with passing notes and figures."""
    ends = np.append(labels.onset[1:], max(end, labels.onset[-1] + 1))
    voicings = _voicings(labels, random)
    pulse, figured, decorated = np.median(ends - labels.onset), *random.random(2) ** 2
    notes: list[Note] = []
    for n, (start, stop) in enumerate(zip(labels.onset.tolist(), ends.tolist(), strict=True)):
        chord, following = voicings[n], voicings[min(n + 1, len(voicings) - 1)]
        if n % 12 == 0:
            figure = random.integers(4, size=4).tolist() if random.random() < figured else None
        scale = {(labels.tonic[n] + step) % 12 for step in _SCALES[labels.mode[n]]}
        beats = np.linspace(start, stop, min(max(round((stop - start) / pulse), 1), 4) + 1).tolist()
        for voice, pitch in enumerate(chord):
            middle = (beats[-2] + stop) / 2
            between = [p for p in _steps_to(pitch, following[voice]) if p % 12 in scale]
            if between and random.random() < decorated:
                notes += [(start, middle, pitch), (middle, stop, between[0])]
            elif figure is None or voice in (0, 3):
                notes.append((start, stop, pitch))
            elif voice == 1:
                times = np.linspace(start, stop, 4 * len(beats) - 3).tolist()
                notes += [(t, times[k + 1], chord[figure[k % 4]]) for k, t in enumerate(times[:-1])]
    onset, stops, pitches = map(np.array, zip(*sorted(notes), strict=True))
    unspelled, no_metre = np.full(len(notes), UNSPELLED), np.full(len(notes), NO_METRE)
    return HeardNotes(
        onset.round(6), stops, pitches, unspelled, no_metre, np.ones(len(notes)), False
    )


def _voicings(labels: Labels, random: np.random.Generator) -> list[list[int]]:
    """The bass, and above it the other notes of the chord, each near the voice's last pitch."""
    voicings, last = [], list(_VOICE_CENTRES)
    for bits, bass in zip(labels.notes.tolist(), labels.bass.tolist(), strict=True):
        members = [pitch_class for pitch_class in range(12) if bits >> pitch_class & 1]
        unused, chord = [member for member in members if member != bass], []
        for voice, wander in enumerate(random.normal(0, 1.5, 4).tolist()):
            aim = round(0.7 * last[voice] + 0.3 * _VOICE_CENTRES[voice] + wander)
            choices = (unused or members) if voice else [bass]
            pitch = aim + min(((choice - aim + 6) % 12 - 6 for choice in choices), key=abs)
            chord.append(pitch + 12 * (voice > 0 and pitch < chord[0]))
            unused = [member for member in unused if member != pitch % 12]
        voicings.append(last := chord)
    return voicings


def _steps_to(pitch: int, goal: int) -> list[int]:
    """The other pitches that lie within a whole tone of both."""
    return [p for p in range(max(pitch, goal) - 2, min(pitch, goal) + 3) if p not in (pitch, goal)]
