"""`ScoreBuilder`, which turns the notes and signs that a reader collects into a `Score`."""

import struct
from collections import defaultdict
from collections.abc import Iterable, Sequence
from itertools import starmap
from typing import TypeVar

import numpy as np

from musfeat.errors import ReadError
from musfeat.notes import SLUR_START, TIED, Notes
from musfeat.piece import Notice
from musfeat.readers.bars import check_length, lay_out_bars, snap
from musfeat.runs import distinct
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

_PACK_NOTE = struct.Struct("2d6q").pack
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
        """Tell the user that something was passed over. Only the first `MAX_NOTICES` are kept."""
        if len(self.notices) < MAX_NOTICES:
            self.notices.append(Notice(text, line))

    def build(self, notes: np.ndarray | None = None) -> Score:
        """Make the score, from `self.notes` or else from an array with the same rows."""
        table = note_table(self.notes) if notes is None else notes
        check_note_count(len(table))
        # Columns are kept in two matrices, because each NumPy call is costly on a short tune.
        times = table.T[:3].copy()
        ends = np.add(times[0], times[1], out=times[2])
        latest = max(ends.item(ends.argmax()) if len(ends) else 0.0, self.length)
        check_length(latest, len(self.bar_starts))
        length = snap(latest)
        numbers = table.T[1:].astype(np.int64, order="C")
        pitched, graces, drums = self._sorted_notes(snap(times), numbers)
        metres = _changes_only(self.metres)
        syllables = _sorted_by_onset(self.syllables)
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
            keys=_changes_only(self.keys),
            tempi=_changes_only(self.tempi),
            dynamics=_sorted_by_onset(self.dynamics),
            syllables=syllables,
            bends=sorted(self.bends),
            volumes=sorted(self.volumes),
        )

    def _sorted_notes(self, times: np.ndarray, numbers: np.ndarray) -> tuple[Notes, Notes, Notes]:
        """Sort the notes, and divide them into pitched notes, grace notes and drums.

        `times` has rows for onset, duration and end. The first row of `numbers` receives each
        note's place in the file; the others are those of `WrittenNote` from the pitch on.
        """
        _, pitches, _, parts, voices, _, marks = np.bitwise_or.reduce(numbers, axis=1).tolist()
        if pitches >> 7:
            inside = numbers[1] >> 7 == 0
            self.notice(f"passed over {np.count_nonzero(~inside)} notes outside the range of MIDI")
            times, numbers = times[:, inside], numbers[:, inside]
        if parts or voices:
            voice = numbers[3] << 32 | numbers[4]
            numbers[4] = distinct(voice).searchsorted(voice)
            order = np.lexsort((numbers[4], numbers[1].astype(np.uint8), times[0]))
        else:
            order = np.lexsort((numbers[1], times[0]))
        times, numbers = times.take(order, axis=1), numbers.take(order, axis=1)
        numbers[0] = order
        return _split_by_kind(times, numbers, marks)


def note_table(rows: Sequence[Sequence[float]]) -> np.ndarray:
    """Rows laid out as `WrittenNote`, as an array."""
    # struct packs tuples several times faster than np.array converts them.
    try:
        packed = np.frombuffer(b"".join(starmap(_PACK_NOTE, rows)), np.int64).reshape(-1, 8)
    except struct.error:  # Whole numbers given as floats, as they come out of an array.
        return np.array(rows, float)
    table = packed.astype(float)
    table[:, :2] = packed.view(float)[:, :2]
    return table


def check_note_count(count: int) -> None:
    if count > MAX_NOTES:
        raise ReadError(f"more than {MAX_NOTES:,} notes; split the file")


def _split_by_kind(
    times: np.ndarray, numbers: np.ndarray, marks_in_use: int
) -> tuple[Notes, Notes, Notes]:
    """The pitched notes, the grace notes and the drums, with ties joined."""
    notes = _as_notes(times, numbers)
    marks = notes.marks
    joined = _join_ties(notes) if marks_in_use & TIE_START else []
    times[1] = snap(notes.end - notes.onset)
    if marks_in_use < TIE_START:
        return notes, _NO_NOTES, _NO_NOTES
    kind = marks & (GRACE | DRUM)
    kind[joined] = -1
    marks &= TIE_START - 1

    def chosen(wanted: int) -> Notes:
        if wanted & ~marks_in_use:
            return _NO_NOTES
        mask = kind == wanted
        return _as_notes(times.compress(mask, axis=1), numbers.compress(mask, axis=1))

    return chosen(0), chosen(GRACE), chosen(DRUM)


def _as_notes(times: np.ndarray, numbers: np.ndarray) -> Notes:
    # Indexing takes half as long as unpacking an array.
    return Notes(
        times[0], times[1], times[2],
        numbers[1], numbers[2], numbers[3], numbers[4], numbers[5], numbers[6], numbers[0],
    )  # fmt: skip


def _join_ties(notes: Notes) -> list[int]:
    """Lengthen each tied note by the next of its pitch and part that starts where it ends.

    Returns the indices of the notes that have become part of an earlier one.
    """
    end, marks = notes.end, notes.marks
    tied = (marks & (TIE_START | TIE_STOP)).nonzero()[0]
    joined: list[int] = []
    waiting: dict[tuple[int, int, float], dict[int, list[int]]] = {}
    columns = notes.onset, end, notes.pitch, notes.part, notes.voice, marks
    rows = (column[tied].tolist() for column in columns)
    for i, start, stop, pitch, part, voice, bits in zip(tied.tolist(), *rows, strict=True):
        if bits & GRACE:
            continue
        head = i
        if bits & TIE_STOP and (by_voice := waiting.get((part, pitch, start))):
            source = voice if voice in by_voice else next(iter(by_voice))
            head = by_voice[source].pop()
            if not by_voice[source]:
                del by_voice[source]
            joined.append(i)
            end[head] = stop
            marks[head] |= TIED | bits & ~SLUR_START
        if bits & TIE_START:
            waiting.setdefault((part, pitch, stop), {}).setdefault(voice, []).append(head)
    return joined


def _sorted_by_onset(marks: list[Placed]) -> list[Placed]:
    if not marks:
        return marks
    onsets = snap(np.array([mark[0] for mark in marks])).tolist()
    snapped = zip(marks, onsets, strict=True)
    return sorted([m if m[0] == onset else m._replace(onset=onset) for m, onset in snapped])


def _changes_only(marks: list[Change]) -> list[Change]:
    """Keep the first mark given at each onset, and drop marks that change nothing."""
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
    """The text of each verse. Words that several parts sing are given once."""
    verses: dict[tuple[int, int], list[str]] = defaultdict(list)
    for _, part, verse, text, continues in syllables:
        # Some editors type the hyphen into the syllable.
        goes_on = continues or text[-1:] == "-"
        verses[part, verse].append(text.rstrip("-") if goes_on else text + " ")
    return dict.fromkeys("".join(verses[key]).strip() for key in sorted(verses))
