"""`ScoreBuilder`, which turns the notes and signs that a reader collects into a `Score`."""

import struct
from collections import defaultdict
from collections.abc import Iterable, Sequence
from itertools import starmap
from operator import itemgetter
from typing import TypeVar

import numpy as np

from musfeat.errors import ReadError
from musfeat.notes import Notes
from musfeat.piece import Notice
from musfeat.readers import doubles
from musfeat.readers.bars import check_length, lay_out_bars, snap
from musfeat.readers.marks import DRUM, GRACE, MAY_BE_LEFT_OUT, TIE_START
from musfeat.readers.ties import join_ties
from musfeat.repeat_signs import Ending, Jump, Marker, RepeatEnd, Repeats, Section
from musfeat.runs import distinct
from musfeat.score import (
    NO_PEDAL,
    Bend,
    ChordSymbol,
    Dynamic,
    KeySignature,
    Metre,
    Part,
    Score,
    Syllable,
    Tempo,
    Volume,
)

MAX_NOTES = 2_000_000
MAX_NOTICES = 100


WrittenNote = tuple[float, float, int, int, int, int, int, int]
"""Onset, duration, pitch, fifths, part, voice within the part, velocity, marks."""

_PACK_NOTE = struct.Struct("2d6q").pack
_NO_NOTES = Notes(*np.empty((3, 0)), *np.empty((7, 0), np.int64))

Change = TypeVar("Change", Metre, KeySignature, Tempo)
Placed = TypeVar("Placed", Syllable, Dynamic)
Sign = TypeVar("Sign", ChordSymbol, RepeatEnd, Ending, Jump, Section)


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
        self.sustain_pedal = self.soft_pedal = NO_PEDAL
        self.chord_symbols: list[ChordSymbol] = []
        self.repeats = Repeats()
        self.length = 0.0
        self.left_out = 0
        """Notes that the reader itself has left out as cues or doubles."""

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
        self.repeats = _sorted_repeats(self.repeats)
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
            sustain_pedal=self.sustain_pedal,
            soft_pedal=self.soft_pedal,
            chord_symbols=_one_an_onset(self.chord_symbols),
            repeats=self.repeats,
            left_out=self.left_out,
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
        return self._split_by_kind(times, numbers, marks)

    def _split_by_kind(
        self, times: np.ndarray, numbers: np.ndarray, marks_in_use: int
    ) -> tuple[Notes, Notes, Notes]:
        """The pitched notes, the grace notes and the drums, with ties joined and no doubles."""
        notes = _as_notes(times, numbers)
        joined: list[int] = []
        if marks_in_use & TIE_START:
            breaks = sorted(
                [end.onset for end in self.repeats.ends]
                + [jump.onset for jump in self.repeats.jumps]
            )
            joined, self.repeats.open_ties = join_ties(notes, breaks)
        times[1] = snap(notes.end - notes.onset)
        if marks_in_use < TIE_START:
            return notes, _NO_NOTES, _NO_NOTES
        kind = notes.marks & (GRACE | DRUM)
        kind[joined] = -1
        if marks_in_use & MAY_BE_LEFT_OUT:
            whole = (kind >= 0).nonzero()[0]
            silent = whole[doubles.left_out(notes[whole], marks_in_use, self.parts)]
            kind[silent] = -1
            self.left_out += len(silent)
            notes.voice[:] = distinct(notes.voice[kind >= 0]).searchsorted(notes.voice)
        notes.marks &= TIE_START - 1

        def chosen(wanted: int) -> Notes:
            if wanted & ~marks_in_use:
                return _NO_NOTES
            mask = kind == wanted
            return _as_notes(times.compress(mask, axis=1), numbers.compress(mask, axis=1))

        return chosen(0), chosen(GRACE), chosen(DRUM)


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


def _as_notes(times: np.ndarray, numbers: np.ndarray) -> Notes:
    # Indexing takes half as long as unpacking an array.
    return Notes(
        times[0], times[1], times[2],
        numbers[1], numbers[2], numbers[3], numbers[4], numbers[5], numbers[6], numbers[0],
    )  # fmt: skip


def _sorted_repeats(repeats: Repeats) -> Repeats:
    """The signs in order and each once, since every part may give them."""
    if not (repeats or repeats.starts or repeats.endings or repeats.markers or repeats.sections):
        return repeats
    return Repeats(
        sorted(set(map(snap, repeats.starts))),
        _one_an_onset(repeats.ends),
        [ending._replace(end=snap(ending.end)) for ending in _one_an_onset(repeats.endings)],
        sorted({Marker(snap(onset), label) for onset, label in repeats.markers}),
        _one_an_onset(repeats.jumps),
        _one_an_onset(repeats.sections),
        repeats.order,
        repeats.order_includes_repeats,
    )


def _one_an_onset(signs: list[Sign]) -> list[Sign]:
    """The first sign given at each onset, in order."""
    if not signs:
        return signs
    by_onset = {snap(sign[0]): sign for sign in reversed(signs)}
    return [
        sign if sign[0] == onset else sign._replace(onset=onset)
        for onset, sign in sorted(by_onset.items())
    ]


def _sorted_by_onset(marks: list[Placed]) -> list[Placed]:
    if not marks:
        return marks
    given = [mark[0] for mark in marks]
    onsets = snap(np.array(given)).tolist()
    if onsets != given:
        pairs = zip(marks, onsets, strict=True)
        marks = [mark if mark[0] == at else mark._replace(onset=at) for mark, at in pairs]
    # Syllables on one note must stay in the order of their word, so their text is not compared.
    return sorted(marks, key=itemgetter(0, 1, 2))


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
