"""Parsing one token of a **kern or **recip spine, without its context."""

import re
from functools import lru_cache

from musfeat import notes
from musfeat.readers.bars import MAX_QUARTERS
from musfeat.readers.marks import DRUM, GRACE, HIDDEN, TIE_OVER_GAP, TIE_START, TIE_STOP
from musfeat.readers.spelling import spell

_DURATION = re.compile(r"([0-9]{1,9})(?:%([0-9]{1,9}))?")
_LETTER = re.compile(r"[A-Ga-g]")
_HIDDEN = re.compile(r"(?<![()\[\]_;'^~`tTmMwWS$y])yy")
"""After another sign, "yy" hides only that sign."""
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


@lru_cache(1 << 15)
def parse_token(token: str) -> Event:
    words = token.split()
    durations = [_duration(word) for word in words]
    shared = next((duration for duration in durations if duration is not None), None)
    grace = "q" in token or "Q" in token
    fault = "has no duration" if shared is None and not grace else ""
    heads = []
    latest = shared or 0.0
    for word, own in zip(words, durations, strict=True):
        # In a chord, a note without a duration has that of the note before it.
        latest = own or latest
        if "r" in word:
            continue
        marks = 0 if shared and not grace else GRACE
        for sign in word:
            marks |= _MARKS.get(sign, 0)
        if "]]" in word or "__" in word:
            marks |= TIE_OVER_GAP
        if "yy" in word and _HIDDEN.search(word):
            marks |= HIDDEN
        duration = 0.0 if marks & GRACE else latest
        # Signs may stand between the letters of one pitch, as in "4f^f".
        letters = _LETTER.findall(word)
        if letters:
            letter = letters[0]
            repeats = letters.count(letter)
            octave = 3 + repeats if letter.islower() else 4 - repeats
            alter = word.count("#") - word.count("-")
            heads.append((duration, *spell(letter.upper(), alter, octave), marks & ~DRUM))
        elif marks & DRUM:
            heads.append((duration, notes.SNARE_DRUM, notes.UNSPELLED, marks))
        elif own and len(words) == 1:
            fault = "has no pitch, and was taken for a rest"
        if len(set(letters)) > 1 or (not grace and len(_DURATION.findall(word)) > 1):
            fault = "has two pitches or durations with no space between them"
    return 0.0 if grace else shared or 0.0, tuple(heads), fault, _outer_tie(heads)


def _outer_tie(heads: list[Head]) -> int:
    ties = [marks & (TIE_START | TIE_STOP) for *_, marks in heads]
    if len(ties) < 2 or len(ties) - ties.count(0) != 1:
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
