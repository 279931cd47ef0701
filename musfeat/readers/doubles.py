"""Finding the notes that a file holds but that do not sound, or would sound twice."""

from collections import Counter, defaultdict

import numpy as np

from musfeat.notes import ORNAMENT, TRILL, Notes
from musfeat.readers.marks import CUE, DRUM, GRACE, HIDDEN, STOPPED, TABLATURE, TOUCHED, TREMOLO

_ORNAMENT_REACH = 3
"""In semitones: how far the notes of a trill, turn or mordent lie from the printed note."""


def left_out(notes: Notes, marks_in_use: int) -> np.ndarray:
    """Whether each note is a cue or a double, judged by the bits of `readers.marks`."""
    silent = notes.marks & CUE != 0
    for bits, find in (
        (TABLATURE, _tablature_doubles),
        (HIDDEN, _hidden_ornament_notes),
        (TOUCHED | STOPPED, _fingerings_of_harmonics),
    ):
        if marks_in_use & bits:
            rest = (~silent).nonzero()[0]
            silent[rest] = find(notes[rest])
    return silent


def _tablature_doubles(notes: Notes) -> np.ndarray:
    """Tablature notes that a staff of their own part shows too, or that copy another part."""
    in_tablature = notes.marks & TABLATURE != 0
    parts_at: dict[tuple[float, int], set[int]] = defaultdict(set)
    staffed = notes[~in_tablature]
    for onset, pitch, part in np.array([staffed.onset, staffed.pitch, staffed.part]).T.tolist():
        parts_at[onset, pitch].add(part)
    rows: dict[int, list[tuple[int, set[tuple[int, int]]]]] = defaultdict(list)
    for i in in_tablature.nonzero()[0].tolist():
        onset, pitch = notes.onset.item(i), notes.pitch.item(i)
        # Guitar music is written an octave high, and files do not always say so.
        found = {
            (part, shift) for shift in (0, 12) for part in parts_at.get((onset, pitch + shift), ())
        }
        rows[notes.part.item(i)].append((i, found))
    doubles = np.zeros(len(notes), bool)
    for own, matches in rows.items():
        counts = Counter(source for _, found in matches for source in found)
        # Another player may share some notes, but only a copy has nearly all of them.
        copied = {source for source, count in counts.items() if count >= 0.9 * len(matches)}
        doubles[[i for i, found in matches if found & copied or (own, 0) in found]] = True
    return doubles


def _hidden_ornament_notes(notes: Notes) -> np.ndarray:
    """Hidden notes that sound during a printed ornament or tremolo, at or near its pitch."""
    marks = notes.marks
    hidden = marks & HIDDEN != 0
    ornaments = notes[~hidden & (marks & (TRILL | ORNAMENT) != 0)]
    tremolos = notes[~hidden & (marks & TREMOLO != 0)]
    candidates = notes[hidden]
    reach = range(-_ORNAMENT_REACH, _ORNAMENT_REACH + 1)
    found = _start_within(candidates, ornaments.pitch, ornaments.onset, ornaments.end, reach)
    # The two notes of a tremolo are written one after the other, but alternate throughout.
    first, last = tremolos.onset - tremolos.duration, tremolos.end + tremolos.duration
    found |= _start_within(candidates, tremolos.pitch, first, last, range(1))
    hidden[hidden] = found
    return hidden


def _start_within(
    notes: Notes, pitch: np.ndarray, start: np.ndarray, end: np.ndarray, intervals: range
) -> np.ndarray:
    """Whether each note starts in a span of time whose pitch is one of these intervals away."""
    found = np.zeros(len(notes), bool)
    if not len(pitch) or not len(notes):
        return found
    # Each pitch gets a stretch of one number line, so that one search serves all pitches.
    width = 2 * max(end.max(), notes.onset.max()) + 1
    starts = pitch * width + start
    order = starts.argsort()
    starts, reached = starts[order], np.maximum.accumulate((pitch * width + end)[order])
    for interval in intervals:
        places = (notes.pitch + interval) * width + notes.onset + 1e-6
        latest = starts.searchsorted(places) - 1
        found |= (latest >= 0) & (places < reached[latest])
    return found


def _fingerings_of_harmonics(notes: Notes) -> np.ndarray:
    """Of the two or three notes that show one harmonic, those that only say where a finger goes."""
    chords: dict[tuple[float, int, int], list[tuple[int, int, int]]] = defaultdict(list)
    shown = np.isin(notes.onset, notes.onset[notes.marks & (TOUCHED | STOPPED) != 0])
    for i in (shown & (notes.marks & DRUM == 0)).nonzero()[0].tolist():
        marks = notes.marks.item(i)
        chord = chords[notes.onset.item(i), notes.voice.item(i), marks & GRACE]
        chord.append((i, notes.pitch.item(i), marks & (TOUCHED | STOPPED)))
    fingerings = np.zeros(len(notes), bool)
    for chord in chords.values():
        untouched = {pitch for _, pitch, role in chord if not role & TOUCHED}
        highest_plain = max((pitch for _, pitch, role in chord if not role), default=-1)
        for i, pitch, role in chord:
            above_stopped = role & TOUCHED and not untouched.isdisjoint(range(pitch - 12, pitch))
            fingerings[i] = above_stopped or (role and highest_plain >= pitch + 12)
    return fingerings
