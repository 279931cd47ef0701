"""Parsing the metres, transpositions, dynamics and numbers that several formats write alike."""

import math
import re
from functools import lru_cache

from musfeat.readers.spelling import interval_fifths
from musfeat.score import Metre

_DYNAMIC = re.compile(
    r"\b(?:(?P<crescendo>cres(?:c|cendo)?)|(?P<diminuendo>dim(?:in|inuendo)?|decres(?:c|cendo)?)"
    r"|p{1,6}|f{1,6}|m[pf]|fp|fz|[sr]f{1,3}[zp]?)\b(?!['’-]|\.\s*\d)"
)


@lru_cache(1024)
def dynamic_in_words(text: str) -> str:
    """The dynamic in a text such as "sempre pp" or "poco a poco cresc.", or "" if it has none."""
    found = _DYNAMIC.search(text.replace("Cres", "cres").replace("Dim", "dim"))
    return (found.lastgroup or found[0]) if found else ""


def combined_metre(onset: float, fractions: list[tuple[str, str]]) -> Metre | None:
    """One metre for 3+2 over 8, or for 2/4 followed by 3/8; None if there are no such numbers."""
    terms = [
        (int(count), int(unit))
        for counts, unit in fractions
        if re.fullmatch(r"\s*[1-9]\d{0,3}\s*", unit)
        for count in re.findall(r"\d{1,4}", counts)
    ]
    denominator = math.lcm(*(unit for _, unit in terms))
    numerator = sum(count * denominator // unit for count, unit in terms)
    return Metre(onset, numerator, denominator) if numerator else None


def transposition_fifths(semitones: int, steps: int) -> int:
    """The steps on the line of fifths that a transposition makes. `steps` is often missing."""
    fifths = 7 * semitones - 12 * steps
    return fifths if abs(fifths) <= 7 else interval_fifths(semitones)


def transposed_key(sharps: int, fifths: int) -> int:
    """The key signature at sounding pitch, respelled if it would need over seven accidentals."""
    sounding = sharps + fifths
    return sounding + 12 * ((sounding < -7) - (sounding > 7)) if fifths else sharps


@lru_cache(1024)
def bar_number(label: str) -> int | None:
    """12 for "12" or "12a"; None for a label such as "X1"."""
    digits = re.match(r"\s*(\d{1,9})", label)
    return int(digits[1]) if digits else None


@lru_cache(64)
def verse_index(label: str) -> int | None:
    """The verse, counted from 0, for a label such as "2" or Sibelius's "part1verse2"."""
    digits = re.search(r"\d{1,4}(?=\D*$)", label[-20:])
    return max(int(digits[0]) - 1, 0) if digits else None


@lru_cache(1024)
def whole_number(text: str) -> int | None:
    """The value of a text such as "73" or "-2" that is an integer below 1,000, or else None."""
    return int(text) if re.fullmatch(r"[+-]?\d{1,3}", text) else None


@lru_cache(1024)
def first_number(text: str | None) -> float:
    """The first number in a text such as "c. 60-66", or else 0."""
    found = text and re.search(r"-?\d{1,9}(?:\.\d{1,9})?", text)
    return float(found[0]) if found else 0.0
