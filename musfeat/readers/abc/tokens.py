"""Splitting a line of ABC music into tokens, and parsing each token without its context."""

import re
from functools import lru_cache
from typing import Any, NamedTuple

from musfeat import notes
from musfeat.readers.abc.fields import note_name
from musfeat.readers.chord_symbols import parse_chord_symbol
from musfeat.readers.jumps import ending_passes, jump_or_marker
from musfeat.readers.marks import CUE, HIDDEN, TIE_START, TOUCHED
from musfeat.readers.spelling import spell
from musfeat.repeat_signs import Marker

# The kinds of token, each with the value that comes with it. Enum members would be slower.
SOUND = 0  # a note, chord or rest: its length and its heads
BAR = 1  # a `BarLine`, or None for a plain one
MARK = 2  # bits for the next note
BROKEN = 3  # the factors for the note before and the note after
SLUR_END = 4
TIE = 5
TUPLET = 6  # p, q and r, with 0 for those left out
GRACES = 7  # their heads
SYMBOL = 8  # a letter that a U: field can redefine
DYNAMIC = 9  # its name
BARS_REST = 10  # how many
OVERLAY = 11  # "(&", "&)", or an "&" for each bar to go back
FIELD = 12  # its letter and its text
SILENT = 13
UNKNOWN = 14  # the text
CHORD_SYMBOL = 15  # its root, kind and bass
ENDING = 16  # its passes
JUMP = 17  # a `Jump` or a `Marker`
COLON = 18  # half of a repeat sign, typed apart from its bar line

Token = tuple[int, Any]


Head = tuple[str, int, int, int | None, int]
"""A written note, before keys and earlier accidentals act on it: its letter, its MIDI number and
fifths without any accidental, its own accidental, and its marks. Plain tuples unpack fastest."""


class BarLine(NamedTuple):
    ends_section: bool
    repeat_times: int
    """0 unless it ends a repeat."""
    starts_repeat: bool
    passes: tuple[int, ...]
    """Those of an ending that starts here."""


DECORATIONS = {
    name: mark
    for names, mark in {
        "staccato wedge staccatissimo": notes.STACCATO,
        "accent emphasis > marcato ^": notes.ACCENT,
        "tenuto": notes.TENUTO,
        "fermata invertedfermata": notes.FERMATA,
        "trill trill( tr": notes.TRILL,
        "roll turn turnx invertedturn invertedturnx": notes.ORNAMENT,
        "mordent lowermordent uppermordent pralltriller": notes.ORNAMENT,
        "style=rhythm": CUE,
        "style=harmonic": TOUCHED,
        "invisible": HIDDEN,
    }.items()
    for name in names.split()
}
SYMBOLS = {
    "~": notes.ORNAMENT,
    "H": notes.FERMATA,
    "L": notes.ACCENT,
    "M": notes.ORNAMENT,
    "P": notes.ORNAMENT,
    "T": notes.TRILL,
}
MARKER_SYMBOLS = {"S": Marker(0.0, "segno"), "O": Marker(0.0, "coda")}
PROSE_LETTERS = frozenset("hijlmnopqrstw")
"""Neither notes nor decorations in common use, unless a U: field defines them."""
_HAIRPINS = {"crescendo(": "crescendo", "<(": "crescendo"}
_HAIRPINS |= {"diminuendo(": "diminuendo", ">(": "diminuendo"}
_DYNAMIC = re.compile(r"p{1,4}|f{1,4}|m[pf]|s?f[zp]|sf|rfz")

_LENGTH = r"[0-9/]*"
_NOTE = rf"(?:\^\^?|__?|=)?[A-Ga-g][,']*{_LENGTH}"
_ENDING = r"[0-9]+(?:[-,][0-9]+)*\.?"
find_tokens = re.compile(
    rf"""[ \t]*+(
      {_NOTE}
    | (?:\.?\[?\||::|:+\|)[|:\]]*(?:[ ]?{_ENDING})?
    | [zxZX]{_LENGTH}
    | "[^"]*"
    | \([0-9]+(?::[0-9]*){{0,2}} | \(& | &\) | &+ | \.?\([,']? | \.?-
    | >+ | <+
    | \[[A-Za-z]:[^\[\]]*\]
    | \[{_ENDING} | \["[^"]*"(?![^\[\]|]*\])
    | \[(?:[^\[\]|"]|"[^"]*")*+\]{_LENGTH}
    | \{{[^{{}}|]*\}}
    | ![^!\s|\[\]:]+! | !D\.[CS]\.[ A-Za-z]*!
    | \+[^+|]*\+(?:(?<=[A-Ga-g,'0-9]\+){_LENGTH})?
    | y[0-9]* | [0-9/]+ | .
    )""",
    re.VERBOSE,
).findall

_NOTE_PARTS = re.compile(r"([\^_=]*)([A-Ga-g])([,']*)(.*)")
_OLD_CHORD = re.compile(rf"\+((?:{_NOTE}[ -]*+){{2,}}+)\+({_LENGTH})")
_ONLY_NOTES = re.compile(rf"(?:{_NOTE}){{2,}}+")
_LENGTH_PARTS = re.compile(r"([0-9]{0,4})(/{0,8})([0-9]{0,4})(/{0,8})")
_FIXED: dict[str, Token] = {
    ".": (MARK, notes.STACCATO),
    ")": (SLUR_END, None),
    ":": (COLON, None),
    **dict.fromkeys(("(", ".(", "(,", "('", ".(,", ".('"), (MARK, notes.SLUR_START)),
    **dict.fromkeys(("-", ".-"), (TIE, None)),
    **{sign: (OVERLAY, sign) for sign in ("(&", "&)")},
    **{letter: (SYMBOL, letter) for letter in "~HIJKLMNOPQRSTUVWhijklmnopqrstuvw"},
    **dict.fromkeys("\\`$!*#;?@ \t\xa0\x1a", (SILENT, None)),
}


@lru_cache(1 << 14)
def parse_token(word: str) -> Token:
    """The kind and the value of a token that `find_tokens` found."""
    try:
        return _FIXED.get(word) or _parse_compound(word)
    except ValueError:
        return UNKNOWN, word


def _parse_compound(word: str) -> Token:
    first = word[0]
    if note := _NOTE_PARTS.fullmatch(word):
        letter, alter, octave = note_name(*note.group(1, 2, 3))
        head = letter, *spell(letter, 0, octave), alter if note[1] else None, 0
        return SOUND, (_length(note[4]), (head,))
    if first in "zx":
        return SOUND, (_length(word[1:]), ())
    if first in "ZX":
        return BARS_REST, int(_length(word[1:]))
    if first in "<>":
        short = 0.5 ** min(len(word), 8)
        return BROKEN, (2 - short, short) if first == ">" else (short, 2 - short)
    if first == "&":
        return OVERLAY, word
    if first == "y":
        return SILENT, None
    if first in "|:." or word.startswith("[|"):
        return BAR, _bar_line(word)
    if len(word) == 1:
        return UNKNOWN, word
    if first == '"':
        return _quoted(word[1:-1])
    if first == "(":
        p, q, r = (int(number or 0) for number in [*word[1:].split(":"), "", ""][:3])
        return (TUPLET, (p, q, r)) if 0 < p < 100 and q < 100 else (UNKNOWN, word)
    if first == "{":
        return GRACES, _notes_in_brackets(word[1:-1].lstrip("/"))[1]
    if first == "[":
        return _bracketed(word)
    if first == "+" and not _DYNAMIC.fullmatch(word[1:-1]) and (old := _OLD_CHORD.fullmatch(word)):
        return _bracketed(f"[{old[1]}]{old[2]}")
    return _decoration(word[1:-1]) if first in "!+" else (UNKNOWN, word)


def _bar_line(word: str) -> BarLine | None:
    line, passes = word.strip(".0123456789,- "), ending_passes(word)
    plain = line in ("|", "[|]")
    if plain and not passes:
        return None
    # A bar line typed before the colon, as in "[|]:|", changes nothing.
    line = re.sub(r"^[\[\]|]+(?=:+\|)", "", line)
    colons = len(line) - len(line.lstrip(":"))
    # "::" ends one repeat and starts another, whereas "::|" ends one that is played three times.
    times = 2 if colons == len(line) else colons and colons + 1
    return BarLine(not plain, times, line.rstrip("]").endswith(":") or "|:" in line, passes)


def _quoted(text: str) -> Token:
    """A chord symbol, or an annotation, of which only the words for jumps matter."""
    if sign := jump_or_marker(text.lstrip("^_<>@")):
        return JUMP, sign
    chord = parse_chord_symbol(text)
    return (CHORD_SYMBOL, chord) if chord else (SILENT, None)


def _bracketed(word: str) -> Token:
    if not word.rstrip("0123456789/").endswith("]"):
        passes = ending_passes(word)
        return (ENDING, passes) if passes else (SILENT, None)
    if word[2:3] == ":":
        return FIELD, (word[1], word[3:-1].strip())
    inside, _, after = word[1:].rpartition("]")
    length, heads = _notes_in_brackets(inside)
    return (SOUND, (length * _length(after), heads)) if length else (SILENT, None)


def _notes_in_brackets(text: str) -> tuple[float, tuple[Head, ...]]:
    """The length of the first note between two brackets, and all the heads."""
    length, marks = 0.0, 0
    heads: list[Head] = []
    for kind, value in map(parse_token, find_tokens(text.rstrip())):
        if kind == SOUND:
            length = length or value[0]
            heads += [(*head[:4], head[4] | marks) for head in value[1]]
            marks = 0
        elif kind in (MARK, SYMBOL):
            marks |= value if kind == MARK else SYMBOLS.get(value, 0)
        elif kind in (TIE, SLUR_END) and heads:
            closing = TIE_START if kind == TIE else notes.SLUR_STOP
            heads[-1] = *heads[-1][:4], heads[-1][4] | closing
        elif kind == UNKNOWN:
            raise ValueError(text)
    return length, tuple(heads)


def _decoration(name: str) -> Token:
    if name in DECORATIONS:
        return MARK, DECORATIONS[name]
    if name in _HAIRPINS or _DYNAMIC.fullmatch(name):
        return DYNAMIC, _HAIRPINS.get(name, name)
    if sign := jump_or_marker(re.sub(r"(?<=\.)(?=al)", " ", name)):
        return JUMP, sign
    # In old tunebooks a lone "!" ends a staff, so these may be notes between two of them.
    return (UNKNOWN, f"!{name}!") if _ONLY_NOTES.fullmatch(name) else (SILENT, None)


def _length(text: str) -> float:
    """The multiple of the unit length that "3", "/", "//" or "3/2" stands for."""
    parts = _LENGTH_PARTS.fullmatch(text)
    if not parts or (parts[3] and not parts[2]):
        raise ValueError(text)
    numerator, slashes, denominator, more = parts.groups()
    divisor = 2 ** len(slashes + more) * (int(denominator) / 2 if denominator else 1)
    if not divisor or not int(numerator or 1):
        raise ValueError(text)
    return int(numerator or 1) / divisor
