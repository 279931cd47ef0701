"""The lines of many pieces in one set of arrays, and the flat form in which each is stored."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from musfeat.errors import Undefined
from musfeat.melody.viewpoints import ASPECTS, Viewpoint, viewpoint
from musfeat.readers.repeats import play_repeats
from musfeat.runs import changes, expand
from musfeat.score import Score
from musfeat.theory.lines import Line, chosen_lines
from musfeat.theory.metre import BEAT, DIVISION, metric_weight

VERSION = 1
"""Raise it when `encode` or a viewpoint changes, so that checkpoints compute them again."""

_FEWEST_NOTES = 8
"""A shorter voice would match something in every piece, so it is used only if all are short."""

_FIXED_COLUMNS = 8


def encode_played(score: Score, viewpoint_name: str, line_choice: str) -> np.ndarray:
    """`encode`, with repeats, endings and jumps played out."""
    return encode(play_repeats(score), viewpoint_name, line_choice)


def encode(score: Score, viewpoint_name: str, line_choice: str) -> np.ndarray:
    """A row for each note of the chosen lines, flattened; the columns are those of `Melodies`."""
    seen = viewpoint(viewpoint_name)
    lines = [seen.select(line) for line in chosen_lines(score, line_choice)]
    longest = max(map(len, lines), default=0)
    if longest <= seen.relative:
        raise Undefined("too few notes")
    shortest = min(longest, _FEWEST_NOTES)
    rows = [_rows(line, seen) for line in lines if len(line) >= shortest]
    return np.concatenate(rows).ravel()


def _rows(line: Line, seen: Viewpoint) -> np.ndarray:
    score = line.score
    rows = np.zeros((len(line), _FIXED_COLUMNS + len(seen.aspects)), np.float32)
    rows[0, 0] = 1
    rows[:, 1] = score.notes.part[line.notes]
    rows[:, 2] = score.bars.number[line.bar_index]
    rows[:, 3] = line.beat
    rows[:, 4] = line.pitch.clip(0, 127)
    rows[:, 5] = np.maximum(line.duration, 1e-4)  # a last note may have none
    rows[:, 6] = metric_weight(score)[line.notes] if score.barred else BEAT
    rows[:, 7] = score.notes.fifths[line.notes]
    for column, name in enumerate(seen.aspects, _FIXED_COLUMNS):
        rows[ASPECTS[name].relative :, column] = ASPECTS[name].symbols(line)
    return rows


@dataclass(eq=False)
class Melodies:
    """Lines end to end. A line is the notes from its `start` up to its `stop`."""

    viewpoint: Viewpoint
    piece: np.ndarray
    """For each line, the index of its piece; ascending."""
    start: np.ndarray
    """For a relative viewpoint it is the second note, since the first has no symbol."""
    stop: np.ndarray

    # One entry a note.
    line: np.ndarray
    part: np.ndarray
    bar: np.ndarray
    beat: np.ndarray
    pitch: np.ndarray
    fifths: np.ndarray
    duration: np.ndarray
    weight: np.ndarray
    """The metric weight, from 0 (a subdivision of the beat, or less) to 4 (the downbeat)."""
    aspects: np.ndarray
    """A column for each aspect of the viewpoint."""

    @classmethod
    def decode(cls, arrays: Sequence[np.ndarray], seen: Viewpoint) -> "Melodies":
        """From what `encode` gave for each piece."""
        width = _FIXED_COLUMNS + len(seen.aspects)
        rows = np.concatenate(arrays).reshape(-1, width)
        opens, part, bar, beat, pitch, duration, weight, fifths = rows.T[:_FIXED_COLUMNS]
        first = opens.nonzero()[0]
        piece_ends = np.cumsum([len(array) // width for array in arrays])
        return cls(
            viewpoint=seen,
            piece=piece_ends.searchsorted(first, "right"),
            start=first + seen.relative,
            stop=np.append(first[1:], len(rows)),
            line=opens.astype(np.int32).cumsum(dtype=np.int32) - 1,
            part=part.astype(np.int32),
            bar=bar.astype(np.int32),
            beat=beat.copy(),
            pitch=pitch.astype(np.int16),
            fifths=fifths.astype(np.int8),
            duration=duration.copy(),
            weight=np.maximum(weight - DIVISION + 1, 0).astype(np.int8),
            aspects=rows[:, _FIXED_COLUMNS:].astype(np.int32),
        )

    def __len__(self) -> int:
        return len(self.start)

    @cached_property
    def length(self) -> np.ndarray:
        return self.stop - self.start

    @cached_property
    def symbol(self) -> np.ndarray:
        """For each note, a small number that is the same where all aspects are."""
        symbol = self.aspects[:, 0]
        for column in self.aspects.T[1:]:
            linked = symbol.astype(np.int64) << 32 | column
            symbol = np.unique(linked, return_inverse=True)[1]
        return symbol.astype(np.min_scalar_type(symbol.max()))

    @cached_property
    def pitch_class(self) -> np.ndarray:
        return (self.pitch % 12).astype(np.int8)

    @cached_property
    def follows(self) -> np.ndarray:
        """For each note, whether its line has one before it."""
        return ~changes(self.line)

    @cached_property
    def interval(self) -> np.ndarray:
        """For each note, the semitones from the one before; 0 for a line's first."""
        return np.diff(self.pitch, prepend=self.pitch[:1]) * self.follows

    @cached_property
    def elapsed(self) -> np.ndarray:
        """The summed durations before each note, and after the last."""
        return np.concatenate(([0], self.duration.cumsum(dtype=float)))

    def totals(self, values: np.ndarray) -> np.ndarray:
        """For each line, the sum of its notes' values."""
        bounds = np.column_stack((self.start, self.stop)).ravel()
        return np.add.reduceat(np.append(values, 0), bounds, dtype=float)[::2]

    def centred(self, values: np.ndarray) -> np.ndarray:
        """Each note's value less the mean of its line."""
        return values - (self.totals(values) / self.length)[self.line]

    def texts(
        self, symbols: np.ndarray, lines: np.ndarray | None = None, shift: np.ndarray | None = None
    ) -> list[str]:
        """Each line's symbols plus its shift as a string, which is what rapidfuzz reads fastest."""
        notes, first, length = self._notes_of(lines)
        codes = symbols[notes] if shift is None else symbols[notes] + shift.repeat(length)
        text = (codes.astype("<u4") & 0xFFFFF).tobytes().decode("utf-32-le", "surrogatepass")
        return [text[a:b] for a, b in zip(first.tolist(), (first + length).tolist(), strict=True)]

    def excerpts(self, lines: np.ndarray, start: np.ndarray, stop: np.ndarray) -> "Melodies":
        """Stretches of some lines, as lines of their own; `line` still names the whole ones."""
        return replace(self, piece=self.piece[lines], start=start, stop=stop)

    def sampled(
        self, values: np.ndarray, count: int, lines: np.ndarray | None = None
    ) -> np.ndarray:
        """A row for each line, with the value of the note that sounds in `count` equal times."""
        notes, first, length = self._notes_of(lines)
        begin = self.elapsed[notes[first]].repeat(length)
        end = self.elapsed[notes[first] + length].repeat(length)
        ends = (self.elapsed[notes + 1] - begin) / (end - begin)
        # Just short of a half, so that no sample lies on an onset and at the mercy of rounding.
        passed = (ends * count + 0.499).astype(np.intp)
        samples = np.diff(passed, prepend=0)
        samples[first] = passed[first]
        return values[notes].repeat(samples, axis=0).reshape(len(first), count, *values.shape[1:])

    def _notes_of(self, lines: np.ndarray | None) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
        """The notes of some or all lines, end to end, with each line's first index and length."""
        chosen = slice(None) if lines is None else lines
        start, length = self.start[chosen], self.length[chosen]
        first = length.cumsum() - length
        return expand(start, length), first, length
