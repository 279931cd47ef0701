"""Parsing chord symbols such as "F#m7/A" into a root, a kind and a bass."""

import re
from functools import lru_cache

from musfeat.readers.spelling import LETTER_FIFTHS

Chord = tuple[int, str, int]
"""Root, kind and bass, as in `ChordSymbol`."""

NO_CHORD: Chord = (0, "none", 0)

# The first pattern that matches the start of the text after the root gives the kind.
_MINOR, _MAJOR = "(?:min|mi|m(?!a(?!dd))|-)", "(?:maj|Maj|MAJ|[Mm]a(?!dd)|M|j|Δ|∆|△)"
_PATTERNS = {
    "half-diminished": rf"ø|Ø|hdim|{_MINOR}7[b-]5",
    "diminished-seventh": "(?:dim|o|°|º)7",
    "diminished": rf"dim|o(?!m)|°|º|{_MINOR}b5",
    "augmented-seventh": r"(?:aug|\+)7|7(?:[#+]5|aug|\+$)",
    "augmented": r"aug|\+|#5",
    "suspended-second": r"\d*sus2|2$",
    "suspended-fourth": r"\d*sus|4$",
    "major-minor": rf"{_MINOR}(?:{_MAJOR}|[#+])7",
    "minor-13th": f"{_MINOR}13",
    "minor-11th": f"{_MINOR}11",
    "minor-ninth": f"{_MINOR}9",
    "minor-seventh": f"{_MINOR}7",
    "minor-sixth": f"{_MINOR}6",
    "minor": _MINOR,
    "major-13th": f"{_MAJOR}13",
    "major-11th": f"{_MAJOR}11",
    "major-ninth": f"{_MAJOR}9",
    "major-seventh": rf"{_MAJOR}7|7M|[Δ∆△]",
    "major-sixth": f"{_MAJOR}?6",
    "dominant-13th": "13",
    "dominant-11th": "11",
    "dominant-ninth": "9",
    "dominant": "7|dom",
    "power": "5$",
    "major": rf"{_MAJOR}|add|$",
}
KINDS = frozenset((*_PATTERNS, "other", "none"))
"""MusicXML's names for the kinds of chord."""

_SYMBOL = (
    r"(?P<root>[A-G])(?P<root_sign>##|bb|[#b]|):?"
    # Only these words may follow a root, so that "Fine" and "Coda" are not taken for chords.
    r"(?P<kind>(?:minor|major|min|maj|Maj|MAJ|h?dim|aug|sus|add|alt|dom|omit|no|mi|[Mm]a(?!dd)"
    r"|[-+#bmMjoøØ°ºΔ∆△\d,]|/(?=[#b]?\d))*+)"
    r"(?:/(?P<bass>[A-Ga-g])(?P<bass_sign>##|bb|[#b]|))?"
)
_PLAIN = str.maketrans({"♯": "#", "♭": "b", "♮": "", "(": "", ")": "", " ": ""})


@lru_cache(4096)
def parse_chord_symbol(text: str) -> Chord | None:
    """The chord, or None if the text is no chord symbol. Of "G(Em)" and "G;Em" the first counts."""
    text = re.split(r";|(?<=\S) *\((?=[A-G])", text.strip()[:60])[0].translate(_PLAIN)
    if text.replace(".", "").upper() == "NC":
        return NO_CHORD
    if not (symbol := re.fullmatch(_SYMBOL, text)):
        return None
    kinds = (kind for kind, pattern in _PATTERNS.items() if re.match(pattern, symbol["kind"]))
    root = _fifths(symbol["root"], symbol["root_sign"])
    bass = _fifths(symbol["bass"], symbol["bass_sign"]) if symbol["bass"] else root
    return root, next(kinds, "other"), bass


def transposed_chord(chord: Chord, fifths: int) -> Chord:
    root, kind, bass = chord
    return chord if kind == "none" else (root + fifths, kind, bass + fifths)


def _fifths(letter: str, sign: str) -> int:
    return LETTER_FIFTHS[letter.upper()] + 7 * (sign.count("#") - sign.count("b"))
