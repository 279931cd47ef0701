"""The chord symbols of **mxhm and **harte spines."""

import re

from musfeat.readers.chord_symbols import KINDS, NO_CHORD, Chord, parse_chord_symbol

_DEGREE_FIFTHS = (0, 2, 4, -1, 1, 3, 5)
"""How far each degree of the major scale lies from the root on the line of fifths."""


def _mxhm(token: str) -> Chord | None:
    """MusicXML's words, as in "B- dominant/F"."""
    found = re.fullmatch(r"([A-G][#-]*)? ?([\w-]*)[^/]*(/[A-G][#-]*)?", token[:60])
    if not found or found[2] == "none":
        return found and NO_CHORD
    chord = parse_chord_symbol(f"{found[1]}{found[3] or ''}".replace("-", "b"))
    kind = found[2] or "major"
    return chord and (chord[0], kind if kind in KINDS else "other", chord[2])


def _harte(token: str) -> Chord | None:
    """Harte's labels, as in "Bb:7/5", where the bass is a degree above the root."""
    if token == "N":
        return NO_CHORD
    symbol, _, bass = token.partition("/")
    chord = parse_chord_symbol(re.sub(r"\(.*", "", symbol))
    if not chord:
        return None
    root, kind, _ = chord
    degree = re.fullmatch(r"([#b]{0,2})(\d\d?)", bass or "1")
    signs, number = degree.groups() if degree else ("", "1")
    above = _DEGREE_FIFTHS[(int(number) - 1) % 7] + 7 * (signs.count("#") - signs.count("b"))
    # "C:(1,4,b7)" lists its notes and names no kind.
    return root, "other" if ":(" in symbol else kind, root + above


CHORD_SPINES = {"**mxhm": _mxhm, "**harte": _harte}
