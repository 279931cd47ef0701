"""Parsing one token of a **kern or **recip spine, without its context."""

import re
from functools import lru_cache
from typing import NamedTuple

from musfeat import notes
from musfeat.readers.bars import MAX_QUARTERS
from musfeat.readers.marks import DRUM, GRACE, HIDDEN, TIE_OVER_GAP, TIE_START, TIE_STOP
from musfeat.readers.spelling import spell

_DURATION = re.compile(r"([0-9]{1,9})(?:%([0-9]{1,9}))?")
_LETTER = re.compile(r"[A-Ga-g]")
_HIDDEN = re.compile(r"(?<![()\[\]_;'^~`tTmMwWS$y])yy")
"""After another sign, "yy" hides only that sign."""
_BEAMS_AND_STEMS = "LJKk/\\"
_MARKS = {
    sign: mark
    for signs, mark in {
        "'`s": notes.STACCATO,
        "^z": notes.ACCENT,
        "~": notes.TENUTO,
        ";": notes.FERMATA,
        "tT": notes.TRILL,
        "mMwWS$O": notes.ORNAMENT,
        "(": notes.SLUR_START,
        ")": notes.SLUR_STOP,
        "[": TIE_START,
        "]": TIE_STOP,
        "_": TIE_START | TIE_STOP,
        "qQ": GRACE,
        "R": DRUM,
    }.items()
    for sign in signs
}


Head = tuple[float, int, int, int]
"""The duration, pitch, fifths and marks of a note."""

Event = tuple[float, tuple[Head, ...], str, int]
"""A note, chord or rest: the duration of its first note (0 for a grace note), its heads, what is
wrong with it, and the tie bits of a chord whose only tie starts at its first note or ends at its
last. Plain tuples unpack fastest."""


class _Word(NamedTuple):
    """One note or rest of a token, apart from what it takes from the others."""

    duration: float | None
    is_rest: bool
    pitch: tuple[int, int] | None
    """With its fifths."""
    marks: int
    has_two_pitches: bool
    has_two_durations: bool


@lru_cache(1 << 15)
def parse_token(token: str) -> Event:
    words = [_parse_word(word.rstrip(_BEAMS_AND_STEMS)) for word in token.split()]
    shared = next(filter(None, [word.duration for word in words]), None)
    grace = "q" in token or "Q" in token
    fault = "has no duration" if shared is None and not grace else ""
    common_marks = 0 if shared and not grace else GRACE
    heads = []
    latest = shared or 0.0
    for own, is_rest, pitch, marks, has_two_pitches, has_two_durations in words:
        # In a chord, a note without a duration has that of the note before it.
        latest = own or latest
        if is_rest:
            continue
        if pitch:
            heads.append((0.0 if common_marks else latest, *pitch, marks | common_marks))
        elif own and len(words) == 1:
            fault = "has no pitch, and was taken for a rest"
        if has_two_pitches or (has_two_durations and not grace):
            fault = "has two pitches or durations with no space between them"
    return 0.0 if grace else shared or 0.0, tuple(heads), fault, _outer_tie(heads)


@lru_cache(1 << 15)
def _parse_word(word: str) -> _Word:
    """Notes recur far more often than the chords that they form."""
    marks, pitch = 0, None
    for sign in word:
        marks |= _MARKS.get(sign, 0)
    if "]]" in word or "__" in word:
        marks |= TIE_OVER_GAP
    if "yy" in word and _HIDDEN.search(word):
        marks |= HIDDEN
    is_rest = "r" in word
    # Signs may stand between the letters of one pitch, as in "4f^f".
    letters = [] if is_rest else _LETTER.findall(word)
    if letters:
        letter = letters[0]
        repeats = letters.count(letter)
        octave = 3 + repeats if letter.islower() else 4 - repeats
        alter = word.count("#") - word.count("-")
        pitch, marks = spell(letter.upper(), alter, octave), marks & ~DRUM
    elif marks & DRUM:
        pitch = notes.SNARE_DRUM, notes.UNSPELLED
    has_two_durations = len(_DURATION.findall(word)) > 1
    return _Word(_duration(word), is_rest, pitch, marks, len(set(letters)) > 1, has_two_durations)


def _outer_tie(heads: list[Head]) -> int:
    if len(heads) < 2:
        return 0
    ties = [head[3] & (TIE_START | TIE_STOP) for head in heads]
    if len(ties) - ties.count(0) != 1:
        return 0
    both = TIE_START | TIE_STOP
    return both if both in (ties[0], ties[-1]) else ties[0] & TIE_START | ties[-1] & TIE_STOP


def _duration(word: str) -> float | None:
    """In quarter notes: "4" is 1, "0" a breve, "00" a long, and "3%2" two thirds of a whole."""
    match = _DURATION.search(word)
    if not match:
        return None
    divisor = int(match[1])
    wholes = int(match[2] or 1) / divisor if divisor else 2 ** len(match[1])
    quarters = 4 * wholes * (2 - 0.5 ** word.count("."))
    return quarters if 0 < quarters <= MAX_QUARTERS else None
