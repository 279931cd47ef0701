"""What every score reader shares: notes as written go in, a `Score` comes out."""

from collections.abc import Iterable
from typing import TypeVar

import numpy as np

from musfeat.errors import ReadError
from musfeat.notes import SLUR_START, TIED, Notes
from musfeat.piece import Notice
from musfeat.readers.bars import lay_out_bars, snap
from musfeat.score import Bend, Dynamic, KeySignature, Metre, Part, Score, Syllable, Tempo

MAX_NOTES = 2_000_000

# Bits that readers add to a note's marks; the builder acts on them and removes them.
TIE_START = 1 << 16
TIE_STOP = 1 << 17
GRACE = 1 << 18
DRUM = 1 << 19

WrittenNote = tuple[float, float, int, int, int, int, int, int]
"""Onset, duration, pitch, fifths, part, voice within the part, velocity, marks."""

Change = TypeVar("Change", Metre, KeySignature, Tempo)


class ScoreBuilder:
    """Readers append to these lists in any order, then call `build`."""

    def __init__(self, format: str) -> None:
        self.format = format
        self.encoder = ""
        self.fields: dict[str, str] = {}
        self.notices: list[Notice] = []
        self.notes: list[WrittenNote] = []
        self.parts: list[Part] = []
        self.bar_starts: dict[float, int | None] = {}
        """The printed number, if any, by onset. Left empty, bars follow from the metres."""
        self.metres: list[Metre] = []
        self.keys: list[KeySignature] = []
        self.tempi: list[Tempo] = []
        self.dynamics: list[Dynamic] = []
        self.syllables: list[Syllable] = []
        self.bends: list[Bend] = []
        self.length = 0.0

    def build(self, notes: np.ndarray | None = None) -> Score:
        """The score. A reader that has its notes as rows of an array already may pass them."""
        table = np.array(self.notes, float).reshape(-1, 8) if notes is None else notes
        if len(table) > MAX_NOTES:
            raise ReadError(f"more than {MAX_NOTES:,} notes; split the file")
        written = _sorted_notes(table)
        is_grace, is_drum = (written.marks & GRACE) > 0, (written.marks & DRUM) > 0
        pitched, drums = _join_ties(written[~(is_grace | is_drum)]), _join_ties(written[is_drum])
        graces = written[is_grace & ~is_drum]
        graces.marks &= TIE_START - 1
        length = max(snap(self.length), written.end.max(initial=0.0))
        metres = _changes(self.metres)
        syllables = sorted(Syllable(snap(s.onset), *s[1:]) for s in self.syllables)
        return Score(
            format=self.format,
            encoder=self.encoder,
            fields=self.fields,
            text=_sung_text(syllables),
            notices=self.notices,
            notes=pitched,
            graces=graces,
            drums=drums,
            parts=self.parts or [Part()],
            bars=lay_out_bars(self.bar_starts, metres, length),
            length=float(length),
            metres=metres,
            keys=_changes(self.keys),
            tempi=_changes(self.tempi),
            dynamics=sorted(Dynamic(snap(d.onset), *d[1:]) for d in self.dynamics),
            syllables=syllables,
            bends=sorted(self.bends),
        )


def _sorted_notes(table: np.ndarray) -> Notes:
    onset, end = snap(table[:, 0]), snap(table[:, 0] + table[:, 1])
    pitch, fifths, part, voice, velocity, marks = table[:, 2:].T.astype(np.int64)
    voice = np.unique(part << 32 | voice, return_inverse=True)[1]
    notes = Notes(onset, snap(end - onset), end, pitch, fifths, part, voice, velocity, marks)
    return notes[np.lexsort((voice, pitch, onset))]


def _join_ties(notes: Notes) -> Notes:
    """Join each tied note to the next of its pitch and part that starts where it ends."""
    tied = (notes.marks & (TIE_START | TIE_STOP)).nonzero()[0]
    keep = np.ones(len(notes), bool)
    waiting: dict[tuple[int, int, float], list[int]] = {}
    for i in tied.tolist():
        head, marks = i, notes.marks[i]
        heads = waiting.get((notes.part[i], notes.pitch[i], notes.onset[i]))
        if heads and marks & TIE_STOP:
            head = next((h for h in heads if notes.voice[h] == notes.voice[i]), heads[0])
            heads.remove(head)
            keep[i] = False
            notes.end[head] = notes.end[i]
            notes.duration[head] = snap(notes.end[i] - notes.onset[head])
            notes.marks[head] |= TIED | marks & ~SLUR_START
        if marks & TIE_START:
            waiting.setdefault((notes.part[i], notes.pitch[i], notes.end[i]), []).append(head)
    notes.marks &= TIE_START - 1
    return notes[keep] if len(tied) else notes


def _changes(marks: Iterable[Change]) -> list[Change]:
    """One mark an onset (the first given), without those that repeat the one in force."""
    by_onset: dict[float, Change] = {}
    for mark in marks:
        by_onset.setdefault(snap(mark.onset), mark)
    changes: list[Change] = []
    for onset, mark in sorted(by_onset.items()):
        if not changes or changes[-1][1:] != mark[1:]:
            changes.append(mark._replace(onset=onset))
    return changes


def _sung_text(syllables: list[Syllable]) -> str:
    verses: dict[tuple[int, int], list[str]] = {}
    for syllable in syllables:
        words = verses.setdefault((syllable.part, syllable.verse), [])
        words.append(syllable.text if syllable.continues else syllable.text + " ")
    return "\n".join(dict.fromkeys("".join(verses[key]).strip() for key in sorted(verses)))
