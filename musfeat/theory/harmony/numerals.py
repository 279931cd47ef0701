"""Roman numerals for chords, given by their root in semitones above the tonic and their quality.

`chord_name` is for column names. It counts accidentals from the major scale, so that a name means
the same chord in both modes. `roman_text` follows RomanText, where degrees depend on the mode.
"""

from functools import cache

from musfeat.theory.harmony import qualities as q
from musfeat.theory.key import MAJOR, MINOR

_STEPS = ("I", "II", "III", "IV", "V", "VI", "VII")
_SCALES = {MAJOR: (0, 2, 4, 5, 7, 9, 11), MINOR: (0, 2, 3, 5, 7, 8, 10)}
_MAJOR_DEGREES = ("I", "bII", "II", "bIII", "III", "IV", "#IV", "V", "bVI", "VI", "bVII", "VII")
# RomanText puts the sixth and seventh of a minor key where a chord of that case usually stands.
_MINOR_DEGREES = ("I", "bII", "II", "III", "#III", "IV", "#IV", "V", "VI", "#VI", "VII", "#VII")
_MINOR_LOWER_CASE = {8: "bvi", 9: "vi", 10: "bvii", 11: "vii"}

_MINOR_TARGETS = {MAJOR: (2, 4, 9, 11), MINOR: (0, 2, 4, 5, 9, 11)}
"""The degrees that are written in lower case when a chord is applied to them."""

_LOWER_CASE = {
    *(q.MINOR_TRIAD, q.DIMINISHED_TRIAD, q.MINOR_SEVENTH),
    *(q.HALF_DIMINISHED_SEVENTH, q.DIMINISHED_SEVENTH),
}
_SIGNS = {
    q.DIMINISHED_TRIAD: "o",
    q.AUGMENTED_TRIAD: "+",
    q.MAJOR_SEVENTH: "M",
    q.HALF_DIMINISHED_SEVENTH: "ø",
    q.DIMINISHED_SEVENTH: "o",
}
_AUGMENTED_SIXTHS = {q.ITALIAN_SIXTH: "It", q.FRENCH_SIXTH: "Fr", q.GERMAN_SIXTH: "Ger"}
_TRIAD_FIGURES, _SEVENTH_FIGURES = ("", "6", "64"), ("7", "65", "43", "42")


def applied_to(degree: int, quality: int) -> int:
    """The degree that a chord leads to as its dominant, leading-note or augmented sixth chord.

    It is 0 for a chord that is named in the key itself.
    """
    if quality == q.DOMINANT_SEVENTH or (quality == q.MAJOR_TRIAD and degree in (2, 4, 9, 11)):
        return (degree + 5) % 12
    if (
        quality == q.DIMINISHED_SEVENTH
        or (quality == q.DIMINISHED_TRIAD and degree not in (2, 9))
        or (quality == q.HALF_DIMINISHED_SEVENTH and degree in (4, 6))
    ):
        return (degree + 1) % 12
    if quality in _AUGMENTED_SIXTHS:
        return (degree - (2 if quality == q.FRENCH_SIXTH else 6)) % 12
    return 0


def chord_name(degree: int, quality: int) -> str:
    """A name in ASCII and without the inversion, such as `V7`, `iih7`, `bVI` or `viio7/V`."""
    figure = "7" if q.DOMINANT_SEVENTH <= quality < q.ITALIAN_SIXTH else ""
    return _numeral(MAJOR, degree, quality, figure).replace("ø", "h")


@cache
def roman_text(mode: int, degree: int, quality: int, inversion: int) -> str:
    """The numeral as RomanText writes it, such as `ii6`, `V65/V`, `iiø43` or `Ger65`."""
    is_triad = quality < q.DOMINANT_SEVENTH or quality == q.ITALIAN_SIXTH
    figure = (_TRIAD_FIGURES if is_triad else _SEVENTH_FIGURES)[inversion]
    if quality == q.ITALIAN_SIXTH:
        figure = figure or "53"
    if quality in (q.MAJOR_SEVENTH, q.MINOR_SEVENTH):
        # RomanText takes a seventh from the key's scale, unless brackets raise it.
        step = _STEPS.index(degree_numeral(mode, degree, False).lstrip("#b"))
        seventh = (_SCALES[mode][step - 1] - degree) % 12
        if (sharps := (11 if quality == q.MAJOR_SEVENTH else 10) - seventh) > 0:
            return (
                f"{degree_numeral(mode, degree, quality in _LOWER_CASE)}{figure}[{'#' * sharps}7]"
            )
    return _numeral(mode, degree, quality, figure)


def _numeral(mode: int, degree: int, quality: int, figure: str) -> str:
    target = applied_to(degree, quality)
    own = _AUGMENTED_SIXTHS.get(quality) or degree_numeral(
        mode, (degree - target) % 12, quality in _LOWER_CASE
    )
    applied = f"/{degree_numeral(mode, target, target in _MINOR_TARGETS[mode])}" if target else ""
    return own + _SIGNS.get(quality, "") + figure + applied


def degree_numeral(mode: int, degree: int, lower_case: bool) -> str:
    """The numeral of a degree, given in semitones above the tonic, with no figures."""
    name = (_MINOR_DEGREES if mode == MINOR else _MAJOR_DEGREES)[degree]
    if not lower_case:
        return name
    return _MINOR_LOWER_CASE.get(degree, name.lower()) if mode == MINOR else name.lower()
