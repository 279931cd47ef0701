"""Finding the notes that a file holds but that do not sound, or would sound twice."""

from collections import Counter, defaultdict

import numpy as np

from musfeat.notes import ORNAMENT, TRILL, Notes
from musfeat.readers.instruments import VOICE_PROGRAM
from musfeat.readers.marks import CUE, DRUM, GRACE, HIDDEN, STOPPED, TABLATURE, TOUCHED, TREMOLO
from musfeat.score import Part

_QUICK = 0.25
"""In quarter notes: the longest that a note of a trill or turn lasts."""
_NEIGHBOURS = range(-3, 4)
"""In semitones: how far the notes of a trill, turn or mordent lie from the printed note."""


def left_out(notes: Notes, marks_in_use: int, parts: list[Part]) -> np.ndarray:
    """Whether each note is a cue or a double, judged by the bits of `readers.marks`."""
    silent = notes.marks & CUE != 0
    if marks_in_use & TABLATURE:
        rest = (~silent).nonzero()[0]
        silent[rest] = _tablature_doubles(notes[rest], parts)
    if marks_in_use & HIDDEN:
        for part in set(notes.part[notes.marks & HIDDEN != 0].tolist()):
            rest = (~silent & (notes.part == part)).nonzero()[0]
            silent[rest] = _hidden_ornament_notes(notes[rest])
    if marks_in_use & (TOUCHED | STOPPED):
        # In a singer's part a diamond is a shape note.
        singers = [index for index, part in enumerate(parts) if part.program == VOICE_PROGRAM]
        rest = (~silent & ~np.isin(notes.part, singers)).nonzero()[0]
        silent[rest] = _fingerings_of_harmonics(notes[rest])
    return silent


def _may_be_one_player(first: Part, second: Part) -> bool:
    """False for instruments of two families. The piano, program 0, is often only a default."""
    return not first.program or not second.program or first.program // 8 == second.program // 8


def _tablature_doubles(notes: Notes, parts: list[Part]) -> np.ndarray:
    """Tablature notes that a staff of their own part shows too, or that copy another part."""
    in_tablature = notes.marks & TABLATURE != 0
    parts_at: dict[tuple[float, int], set[int]] = defaultdict(set)
    staffed = notes[~in_tablature]
    columns = staffed.onset.tolist(), staffed.pitch.tolist(), staffed.part.tolist()
    for onset, pitch, part in zip(*columns, strict=True):
        parts_at[onset, pitch].add(part)
    rows: dict[int, list[tuple[int, set[tuple[int, int]]]]] = defaultdict(list)
    for i in in_tablature.nonzero()[0].tolist():
        onset, pitch = notes.onset.item(i), notes.pitch.item(i)
        # Guitar music is written an octave high, and files do not always say so.
        found = {
            (part, shift)
            for shift in (0, 12, -12)
            for part in parts_at.get((onset, pitch + shift), ())
        }
        rows[notes.part.item(i)].append((i, found))
    doubles = np.zeros(len(notes), bool)
    for own, matches in rows.items():
        counts = Counter(source for _, found in matches for source in found)
        # Another player may share some notes, but only a copy has nearly all of them.
        copied = {
            (part, shift)
            for (part, shift), count in counts.items()
            if count >= 0.9 * len(matches) and _may_be_one_player(parts[own], parts[part])
        }
        doubles[[i for i, found in matches if found & copied or (own, 0) in found]] = True
    return doubles


def _hidden_ornament_notes(notes: Notes) -> np.ndarray:
    """Hidden notes that sound during a printed ornament or tremolo, at or near its pitch."""
    is_hidden = notes.marks & HIDDEN != 0
    hidden, printed = notes[is_hidden], notes[~is_hidden]
    if not len(hidden) or not len(printed):
        return np.zeros(len(notes), bool)
    timeline = _Timeline(notes)
    ornaments = printed[_is_ornamented(printed, hidden, timeline)]
    found = timeline.within(hidden, ornaments, ornaments.onset, ornaments.end, _NEIGHBOURS)
    # The two notes of a tremolo are written one after the other, but alternate throughout.
    tremolos = printed[printed.marks & TREMOLO != 0]
    first, last = tremolos.onset - tremolos.duration, tremolos.end + tremolos.duration
    is_hidden[is_hidden] = found | timeline.within(hidden, tremolos, first, last, range(1))
    return is_hidden


def _is_ornamented(printed: Notes, hidden: Notes, timeline: "_Timeline") -> np.ndarray:
    """Whether each printed note has an ornament's sign, a grace note, or a hidden trill or turn.

    The sign is often only a text or a picture, or is attached to one of the hidden notes.
    """
    places = printed.voice * timeline.width + printed.onset
    is_grace = printed.marks & GRACE != 0
    signed = (printed.marks & (TRILL | ORNAMENT) != 0) | np.isin(places, places[is_grace])
    quick = hidden[hidden.duration <= _QUICK]
    counts = [timeline.count(quick, printed, interval) for interval in _NEIGHBOURS]
    same, near = counts[_NEIGHBOURS.index(0)], np.sum(counts, axis=0)
    return signed | ((near >= 3) & (same > 0) & (same < near))


class _Timeline:
    """Gives each pitch a stretch of one number line, so that one search serves all pitches."""

    def __init__(self, notes: Notes) -> None:
        self.width = 3 * notes.end.max() + 1

    def count(self, notes: Notes, spans: Notes, interval: int) -> np.ndarray:
        """For each of `spans`, how many notes start during it at this interval from its pitch."""
        places = np.sort(self._places(notes, interval))
        base = spans.pitch * self.width
        return places.searchsorted(base + spans.end) - places.searchsorted(base + spans.onset)

    def within(
        self, notes: Notes, spans: Notes, start: np.ndarray, end: np.ndarray, intervals: range
    ) -> np.ndarray:
        """Whether each note starts between the two times of a span at one of these intervals."""
        found = np.zeros(len(notes), bool)
        base = spans.pitch * self.width
        order = (base + start).argsort()
        starts, reached = (base + start)[order], np.maximum.accumulate((base + end)[order])
        for interval in intervals if len(spans) else ():
            places = self._places(notes, interval)
            latest = starts.searchsorted(places) - 1
            found |= (latest >= 0) & (places < reached[latest])
        return found

    def _places(self, notes: Notes, interval: int) -> np.ndarray:
        return (notes.pitch - interval) * self.width + notes.onset + 1e-6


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
