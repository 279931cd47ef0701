"""The values of ABC's fields: keys, clefs, metres, lengths, tempi and text."""

import html
import re
import unicodedata
from dataclasses import dataclass
from functools import lru_cache
from typing import NamedTuple

from musfeat.errors import ReadError
from musfeat.readers.signs import whole_number
from musfeat.readers.spelling import (
    LETTER_FIFTHS,
    MODE_BY_ABBREVIATION,
    MODES,
    interval_fifths,
    signature,
    spell,
)

ACCIDENTALS = {"^^": 2, "^": 1, "=": 0, "_": -1, "__": -2}

_MOST_PARTS = 10_000
_PROPERTY = re.compile(
    # "Ador =f" is a mode followed by a natural sign, not the property Ador=f.
    r"(?<![\w-])(?![A-G]?[#b]?(?:maj|min|ion|dor|phr|lyd|mix|aeo|loc|exp)|[A-G][#b]?m?\b)"
    r'([a-z][\w-]{0,20}) *= *("[^"]*"|\S+)',
    re.IGNORECASE,
)
_CLEF = re.compile(
    r"\b(?:treble|alto|tenor|baritone|bass|mezzo|soprano|(perc))[a-z]*\d?([+-]8)?|^[GFC]\d?([+-]8)",
    re.IGNORECASE,
)
_TONIC = re.compile(r"([A-Ga-g]|H$)(#|♯|b|♭|n|is|(?<=[AE])s|es|)([\s-]*)([A-Za-z]*)")
"""Also matches the German names H, Es and Fis, which tunes converted from EsAC have."""
_SIGNS = {"": 0, "n": 0, "#": 1, "♯": 1, "is": 1}
_KEY_ACCIDENTAL = re.compile(r"(\^\^|__|[\^_=])([A-Ga-g])")
_INTERVAL = re.compile(r"(\^\^|__|[\^_=]?)([A-Ga-g])([,']{0,9})")
_METRE = re.compile(r"\(?(\d{1,3}(?:\s*\+\s*\d{1,3}){0,30})\)?\s*/\s*(\d{1,3})(?!\d)")
_FRACTION = re.compile(r"(\d{1,4})(?:\s*/\s*(\d{1,4}))?")
_TEMPO = re.compile(r"(?:([^=]*)=)?\s*(?:ca?\.?\s*)?(\d{1,4}(?:\.\d+)?)(?![\d/])")
_ESCAPE = re.compile(r"\\(u[0-9a-fA-F]{4}|[0-3][0-7]{2}|[^\\][A-Za-z]|.)")
_ACCENTS = {"`": "\u0300", "'": "\u0301", "^": "\u0302", "~": "\u0303", '"': "\u0308"}
_ACCENTS |= {"c": "\u0327", "u": "\u0306", "v": "\u030c", "H": "\u030b", "o": "\u030a"}
_LETTERS = {"ss": "ß", "AE": "Æ", "ae": "æ", "OE": "Œ", "oe": "œ"}
_LETTERS |= {"AA": "Å", "aa": "å", "/O": "Ø", "/o": "ø"}


@dataclass(frozen=True, eq=False, slots=True)
class Key:
    sharps: int
    mode: str
    alters: dict[str, int]
    """Semitones by letter, with the accidentals that the field adds."""


class Staff(NamedTuple):
    """What a K: or V: field says besides a key or a voice. None leaves a setting as it is."""

    name: str | None = None
    clef_octave: int | None = None
    percussion: bool | None = None
    octave: int | None = None
    transposition: tuple[int, int] | None = None
    """In semitones and in fifths."""
    slashes: bool | None = None


NO_KEY = Key(0, "", signature(0))


@lru_cache(1024)
def key_of(value: str, current: Key) -> Key | None:
    """The key of a K: field, or None if it has only a clef or nothing at all."""
    text = _CLEF.sub("", _PROPERTY.sub("", value)).strip()
    if not text:
        return None
    if text[:2].upper() == "HP":
        sharps, mode, alters = 2, "", signature(2)
    elif text[:4].lower() == "none":
        sharps, mode, alters = 0, "", signature(0)
    elif _KEY_ACCIDENTAL.match(text.removeprefix("exp").lstrip()):
        sharps, mode, alters = current.sharps, current.mode, dict(current.alters)
    elif tonic := _TONIC.match(text):
        letter, accidental, gap, word = tonic.groups()
        mode = _mode(word.lower()) or ("major" if gap or word[:3] == "exp" else "")
        if not mode:
            raise ReadError(f"K:{value} is not a key")
        tonic_fifths = LETTER_FIFTHS[letter.upper().replace("H", "B")]
        sharps = tonic_fifths + 7 * _SIGNS.get(accidental, -1) + MODES[mode]
        alters = signature(sharps)
    else:
        raise ReadError(f"K:{value} is not a key")
    explicit = "exp" in text.lower()
    if explicit:
        alters = signature(0)
    for accidental, letter in _KEY_ACCIDENTAL.findall(text):
        alters[letter.upper()] = ACCIDENTALS[accidental]
    return Key(sum(alters.values()), "", alters) if explicit else Key(sharps, mode, alters)


def _mode(word: str) -> str:
    if word in ("m", "mi", "moll"):
        return "minor"
    if word in ("", "dur"):
        return "major"
    return MODE_BY_ABBREVIATION.get(word[:3], "")


@lru_cache(1024)
def staff_of(value: str) -> Staff:
    """The name, clef and transposition in a K: or V: field."""
    given = {name.lower(): text.strip('"') for name, text in _PROPERTY.findall(value)}
    clef = _CLEF.search(given.get("clef") or " " + _PROPERTY.sub("", value))
    transposition = None
    if (semitones := whole_number(given.get("transpose", ""))) is not None:
        transposition = semitones, interval_fifths(semitones)
    elif len(ends := _INTERVAL.findall(given.get("sound") or given.get("shift", ""))) == 2:
        written, sounding = (spell(*note_name(*end)) for end in ends)
        transposition = sounding[0] - written[0], sounding[1] - written[1]
    name = given.get("name") or given.get("nm")
    return Staff(
        name=plain_text(name.replace("\\n", " ")) if name else None,
        clef_octave=int(clef[2] or clef[3] or 0) // 8 if clef else None,
        percussion=bool(clef[1]) if clef else None,
        octave=whole_number(given.get("octave", "")),
        transposition=transposition,
        slashes=given["style"] == "rhythm" if "style" in given else None,
    )


def note_name(accidental: str, letter: str, octave_marks: str) -> tuple[str, int, int]:
    """The letter, the alteration and the octave of a written note."""
    octave = 4 + letter.islower() + len(octave_marks) - 2 * octave_marks.count(",")
    return letter.upper(), ACCIDENTALS.get(accidental, 0), octave


@lru_cache(1024)
def metre_of(value: str) -> tuple[int, int] | None:
    """The numerator and denominator of an M: field, or None for free metre."""
    if match := _METRE.match(value):
        numerator, denominator = sum(map(int, match[1].split("+"))), int(match[2])
        return (numerator, denominator) if numerator and denominator else None
    return {"C": (4, 4), "C|": (2, 2)}.get(value.upper().replace(" ", ""))


@lru_cache(1024)
def unit_of(value: str) -> float:
    """The quarter notes of an L: field."""
    match = _FRACTION.match(value)
    if not match or not (unit := _quarters(*match.groups())):
        raise ReadError(f"L:{value} is not a note length; write it like L:1/8")
    return unit


def tempo_of(value: str, unit: float) -> float | None:
    """Quarter notes a minute, or None if a Q: field has only words."""
    match = _TEMPO.match(re.sub(r'"[^"]*"', "", value).strip())
    if not match:
        return None
    beat = (match[1] or "C").strip()
    # The old forms Q:120 and Q:C3=120 count in unit lengths.
    lengths = [_quarters(*fraction) for fraction in _FRACTION.findall(beat)]
    quarters = unit * (sum(lengths) / 4 or 1) if beat[:1] in ("C", "L") else sum(lengths)
    return quarters * float(match[2]) or None


def _quarters(numerator: str, denominator: str | None) -> float:
    divisor = int(denominator or 1)
    return 4 * int(numerator) / divisor if divisor else 0.0


def order_of(value: str) -> list[str]:
    """The parts that a P: field such as "A(BC)2" names, or none if it is a remark."""
    if not re.fullmatch(r"[A-Z\d()., -]{2,200}", value) or re.search(r"\d{3}", value):
        return []
    order = re.sub(r"[., -]", "", value)
    # The innermost brackets, or a single letter, and the count after them.
    while repeated := re.search(r"\(([A-Z]*)\)(\d{0,2})|([A-Z])(\d{1,2})", order):
        parts = (repeated[1] or repeated[3] or "") * int(repeated[2] or repeated[4] or 1)
        order = order[: repeated.start()] + parts + order[repeated.end() :]
        if len(order) > _MOST_PARTS:
            return []
    return list(order) if order.isalpha() else []


def plain_text(text: str) -> str:
    """Text with its backslash escapes and HTML entities turned into letters."""
    if "\\" in text:
        text = unicodedata.normalize("NFC", _ESCAPE.sub(_unescaped, text))
    if "&" in text:
        text = re.sub(r"&#?\w{1,8};", lambda entity: html.unescape(entity[0]), text)
    return text


def _unescaped(escape: re.Match[str]) -> str:
    code = escape[1]
    if len(code) > 2:
        number = int(code[1:], 16) if code[0] == "u" else int(code, 8)
        return "" if 0xD800 <= number < 0xE000 else chr(number)
    if code in _LETTERS:
        return _LETTERS[code]
    return code[1] + _ACCENTS[code[0]] if len(code) == 2 and code[0] in _ACCENTS else code
