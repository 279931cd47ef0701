"""What every score reader shares: notes as written go in, a `Score` comes out."""

from collections.abc import Iterable, Sequence
from itertools import chain
from typing import TypeVar

import numpy as np

from musfeat.errors import ReadError
from musfeat.notes import SLUR_START, TIED, Notes
from musfeat.piece import Notice
from musfeat.readers.bars import check_length, lay_out_bars, snap
from musfeat.score import Bend, Dynamic, KeySignature, Metre, Part, Score, Syllable, Tempo, Volume

MAX_NOTES = 2_000_000
MAX_NOTICES = 100

# Bits that readers add to a note's marks; the builder acts on them and removes them.
TIE_START = 1 << 16
TIE_STOP = 1 << 17
GRACE = 1 << 18
DRUM = 1 << 19

WrittenNote = tuple[float, float, int, int, int, int, int, int]
"""Onset, duration, pitch, fifths, part, voice within the part, velocity, marks."""

_NO_NOTES = Notes(*np.empty((3, 0)), *np.empty((7, 0), np.int64))

Change = TypeVar("Change", Metre, KeySignature, Tempo)
Placed = TypeVar("Placed", Syllable, Dynamic)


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
        self.section_starts: list[float] = []
        """The onsets of double bars and repeat signs, after which a short bar is an upbeat."""
        self.metres: list[Metre] = []
        self.keys: list[KeySignature] = []
        self.tempi: list[Tempo] = []
        self.dynamics: list[Dynamic] = []
        self.syllables: list[Syllable] = []
        self.verses: list[str] = []
        """Lines of words that are not set under notes."""
        self.bends: list[Bend] = []
        self.volumes: list[Volume] = []
        self.length = 0.0

    def notice(self, text: str, line: int = 0) -> None:
        """Say that something was passed over. A file of nothing else cannot fill the memory."""
        if len(self.notices) < MAX_NOTICES:
            self.notices.append(Notice(text, line))

    def build(self, notes: np.ndarray | None = None) -> Score:
        """The score. A reader that has its notes as rows of an array already may pass them."""
        table = note_table(self.notes) if notes is None else notes
        check_note_count(len(table))
        latest = max(float(np.maximum.reduce(table[:, 0] + table[:, 1], initial=0.0)), self.length)
        check_length(latest, len(self.bar_starts))
        length = snap(latest)
        pitched, graces, drums = _sorted_notes(self._within_range(table))
        metres = _changes(self.metres)
        syllables = _in_order(self.syllables)
        sung = sung_verses(syllables) if syllables else ()
        return Score(
            format=self.format,
            encoder=self.encoder,
            fields=self.fields,
            text="\n".join([*sung, *self.verses]).strip(),
            notices=self.notices,
            notes=pitched,
            graces=graces,
            drums=drums,
            parts=self.parts or [Part()],
            bars=lay_out_bars(self.bar_starts, metres, length, self.section_starts),
            length=length,
            metres=metres,
            keys=_changes(self.keys),
            tempi=_changes(self.tempi),
            dynamics=_in_order(self.dynamics),
            syllables=syllables,
            bends=sorted(self.bends),
            volumes=sorted(self.volumes),
        )

    def _within_range(self, table: np.ndarray) -> np.ndarray:
        pitch = table[:, 2]
        inside = (pitch >= 0) & (pitch < 128)
        if count := len(table) - np.count_nonzero(inside):
            self.notice(f"passed over {count} notes outside the range of MIDI")
        return table[inside] if count else table


def note_table(rows: Sequence[Sequence[float]]) -> np.ndarray:
    """Rows laid out as `WrittenNote`, as an array."""
    return np.fromiter(chain.from_iterable(rows), float, 8 * len(rows)).reshape(-1, 8)


def check_note_count(count: int) -> None:
    if count > MAX_NOTES:
        raise ReadError(f"more than {MAX_NOTES:,} notes; split the file")


def _sorted_notes(table: np.ndarray) -> tuple[Notes, Notes, Notes]:
    """The pitched notes, the grace notes and the drums, with ties joined."""
    # Two matrices, as a NumPy call on a short tune costs the same for one row as for all.
    times = table.T[:3].copy()
    np.add(times[0], times[1], out=times[2])
    times = snap(times)
    numbers = table.T[1:].astype(np.int64)
    pitch, part, voice = numbers[1], numbers[3], numbers[4]
    voice |= part << 32
    order = np.lexsort((voice, pitch, times[0]))
    times, numbers = times.take(order, axis=1), numbers.take(order, axis=1)
    onset, duration, end = times[0], times[1], times[2]
    numbers[0] = order
    _, pitch, fifths, part, voice, velocity, marks = numbers
    if np.count_nonzero(voice):
        voice[:] = np.unique(voice, return_inverse=True)[1]
    present = int(np.bitwise_or.reduce(marks))
    joined = _join_ties(onset, end, pitch, part, voice, marks) if present & TIE_START else []
    duration[:] = snap(end - onset)
    if present < TIE_START:
        notes = Notes(onset, duration, end, pitch, fifths, part, voice, velocity, marks, order)
        return notes, _NO_NOTES, _NO_NOTES
    kind = marks & (GRACE | DRUM)
    kind[joined] = -1
    marks &= TIE_START - 1

    def chosen(wanted: int) -> Notes:
        if wanted & ~present:
            return _NO_NOTES
        mask = kind == wanted
        onset, duration, end = times.compress(mask, axis=1)
        order, pitch, fifths, part, voice, velocity, marks = numbers.compress(mask, axis=1)
        return Notes(onset, duration, end, pitch, fifths, part, voice, velocity, marks, order)

    return chosen(0), chosen(GRACE), chosen(DRUM)


def _join_ties(
    onset: np.ndarray,
    end: np.ndarray,
    pitch: np.ndarray,
    part: np.ndarray,
    voice: np.ndarray,
    marks: np.ndarray,
) -> list[int]:
    """Lengthen each tied note by the next of its pitch and part that starts where it ends.

    Returns the indices of the notes that have become part of an earlier one.
    """
    tied = (marks & (TIE_START | TIE_STOP)).nonzero()[0]
    joined: list[int] = []
    waiting: dict[tuple[int, int, float], dict[int, list[int]]] = {}
    rows = (column[tied].tolist() for column in (onset, end, pitch, part, voice, marks))
    for i, start, stop, key, player, line, bits in zip(tied.tolist(), *rows, strict=True):
        if bits & GRACE:
            continue
        head = i
        if bits & TIE_STOP and (by_voice := waiting.get((player, key, start))):
            source = line if line in by_voice else next(iter(by_voice))
            head = by_voice[source].pop()
            if not by_voice[source]:
                del by_voice[source]
            joined.append(i)
            end[head] = stop
            marks[head] |= TIED | bits & ~SLUR_START
        if bits & TIE_START:
            waiting.setdefault((player, key, stop), {}).setdefault(line, []).append(head)
    return joined


def _in_order(marks: list[Placed]) -> list[Placed]:
    return marks and sorted(type(mark)(snap(mark.onset), *mark[1:]) for mark in marks)


def _changes(marks: list[Change]) -> list[Change]:
    """One mark an onset (the first given), without those that repeat the one in force."""
    if not marks or (len(marks) == 1 and not marks[0].onset):
        return marks
    by_onset: dict[float, Change] = {}
    for mark in marks:
        by_onset.setdefault(snap(mark.onset), mark)
    changes: list[Change] = []
    for onset, mark in sorted(by_onset.items()):
        if not changes or changes[-1][1:] != mark[1:]:
            changes.append(mark._replace(onset=onset))
    return changes


def sung_verses(syllables: list[Syllable]) -> Iterable[str]:
    verses: dict[tuple[int, int], list[str]] = {}
    for syllable in syllables:
        words = verses.setdefault((syllable.part, syllable.verse), [])
        # Some editors type the hyphen into the syllable.
        goes_on = syllable.continues or syllable.text.endswith("-")
        words.append(syllable.text.rstrip("-") if goes_on else syllable.text + " ")
    return dict.fromkeys("".join(verses[key]).strip() for key in sorted(verses))
