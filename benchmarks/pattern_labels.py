"""Melodies with model-labelled patterns: rules applied to scores, in place of analysts' labels.

The melodies are made as those of the JKU pattern database are: repeats are played out, a keyboard
piece is its top line, and the voices of a polyphonic one follow each other.
"""

import re
from collections import Counter, defaultdict
from itertools import pairwise
from pathlib import Path
from typing import NamedTuple

import numpy as np

from musfeat.files import decode
from musfeat.notes import DEFAULT_VELOCITY, UNSPELLED
from musfeat.piece import Document
from musfeat.readers import formats
from musfeat.readers.builder import ScoreBuilder
from musfeat.score import Score
from musfeat.theory.lines import Line, melody_line, voice_lines

THEME_BARS = 4
HEAD_NOTES = 5


class Labelled(NamedTuple):
    melody: Score
    """With no metre, bar lines or spelling, as a plain MIDI file has none."""
    patterns: list[list[range]]
    """For each pattern, the notes of each occurrence."""


def melody_of(notes: np.ndarray) -> Score:
    """From rows of onset, duration and pitch."""
    builder = ScoreBuilder("midi")
    builder.notes = [(*note, UNSPELLED, 0, 0, DEFAULT_VELOCITY, 0) for note in notes.tolist()]
    return builder.build()


def sections_and_themes(path: Path) -> Labelled | None:
    """The sections that a kern file's editor marked as repeated, with their endings.

    Themes are the first four bars of the piece and of its third section, which is a trio or an
    episode, wherever they return in the same rhythm and steps.
    """
    text = decode(path.read_bytes())
    if not (order := re.search(r"^\*>\[(.*?)\]", text, re.MULTILINE)):
        return None
    score, played = _read(text), order[1].split(",")
    marks = list(re.finditer(r"^\*>(\w+)\s", text, re.MULTILINE))
    starts = [0.0] + [_read(text[: mark.start()]).length for mark in marks[1:]]
    spans = dict(zip((m[1] for m in marks), pairwise([*starts, score.length]), strict=True))
    if not set(played) <= set(spans):
        return None
    line, rows, time = _rows(melody_line(score)), [], 0.0
    sections: dict[str, list[range]] = defaultdict(list)
    for before, name in zip(["", *played], played, strict=False):
        start, end = spans[name]
        first = len(rows)
        rows += list(line[(line[:, 0] >= start) & (line[:, 0] < end)] + (time - start, 0, 0))
        time += end - start
        if name[-1].isdigit() and before == name[:-1]:
            sections[before][-1] = range(sections[before][-1].start, len(rows))
        else:
            sections[name].append(range(first, len(rows)))
    notes = np.array(rows)
    repeated = [each for each in sections.values() if len(each) > 1 and len(each[0]) > HEAD_NOTES]
    themes = []
    for section in repeated[:3:2]:
        onsets = notes[section[0], 0]
        size = np.count_nonzero(onsets - onsets[0] < THEME_BARS * score.metres[0].bar_length)
        if HEAD_NOTES <= size < len(onsets):
            themes.append(_returns(notes, range(section[0].start, section[0].start + size)))
    return Labelled(melody_of(notes), repeated + themes) if repeated else None


def points_of_imitation(path: Path) -> Labelled | None:
    """Figures with which three voices or more enter, for as long as most of them agree."""
    score = _read(decode(path.read_bytes()))
    voices = [_rows(line) for line in voice_lines(score)]
    notes = np.vstack([np.add(rows, (n * score.length, 0, 0)) for n, rows in enumerate(voices)])
    voice, shape = np.repeat(range(len(voices)), list(map(len, voices))), _shape(notes)
    after_rest = np.append(True, notes[1:, 0] > notes[:-1, 0] + notes[:-1, 1] + 0.01)
    entries = defaultdict(list)
    for first in np.flatnonzero(after_rest | (np.diff(voice, prepend=0) > 0)).tolist():
        entries[tuple(shape[first : first + HEAD_NOTES - 1])].append(first)
    subjects = []
    for firsts in (each for each in entries.values() if len(set(voice[each])) >= 3):
        size = HEAD_NOTES
        while 2 * max(Counter(tuple(shape[n : n + size]) for n in firsts).values()) > len(firsts):
            size += 1
        heads = _returns(notes, range(firsts[0], firsts[0] + HEAD_NOTES))
        subjects.append([range(head.start, min(head.start + size, len(notes))) for head in heads])
    return Labelled(melody_of(notes), subjects) if len(subjects) > 1 else None


def _read(text: str) -> Score:
    return formats.read(Document(".krn", text.encode()))


def _rows(line: Line) -> np.ndarray:
    sounding = np.minimum(line.score.notes.duration[line.notes], line.duration)
    return np.column_stack((line.onset, sounding, line.pitch))


def _shape(notes: np.ndarray) -> list[tuple[float, int]]:
    steps = np.rint(np.diff(notes[:, 2]) * 7 / 12 - 0.01 * np.sign(np.diff(notes[:, 2])))
    return list(zip(np.diff(notes[:, 0]).round(3).tolist(), steps.tolist(), strict=True))


def _returns(notes: np.ndarray, model: range) -> list[range]:
    shape, size = _shape(notes), len(model)
    own = shape[model.start : model.stop - 1]
    return [range(n, n + size) for n in range(len(notes)) if shape[n : n + size - 1] == own]
