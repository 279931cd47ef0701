"""The names of n-gram columns in a musician's words: `+2_-1` is a tone up, then a semitone down."""

from collections.abc import Callable
from fractions import Fraction

_INTERVALS = (
    *("the same note", "semitone", "tone", "minor third", "major third", "fourth", "tritone"),
    *("fifth", "minor sixth", "major sixth", "minor seventh", "major seventh", "octave"),
)
_NOTE_VALUES = {
    "1/16": "64th",
    "1/8": "32nd",
    "1/6": "triplet 16th",
    "1/4": "16th",
    "1/3": "triplet eighth",
    "3/8": "dotted 16th",
    "1/2": "eighth",
    "2/3": "triplet quarter",
    "3/4": "dotted eighth",
    "1": "quarter",
    "4/3": "triplet half",
    "3/2": "dotted quarter",
    "2": "half",
    "3": "dotted half",
    "4": "whole",
    "6": "dotted whole",
    "8": "breve",
}
_FRACTIONS = {"0": "", "1/4": "¼", "1/3": "⅓", "1/2": "½", "2/3": "⅔", "3/4": "¾"}

_AUGMENTED_SIXTHS = {"It": "Italian sixth", "Fr": "French sixth", "Ge": "German sixth"}

PLACES = "Places count the quarter notes of the bar from 1."


def accidentals(name: str) -> str:
    """For a pitch, a degree or a Roman numeral."""
    return name.replace("#", "♯").replace("b", "♭")


def numeral(label: str) -> str:
    """A chord's name in a column, as a musician writes it: `viio7/V` is vii°7/V."""
    if label[:2] in _AUGMENTED_SIXTHS:
        _, slash, target = label.partition("/")
        return _AUGMENTED_SIXTHS[label[:2]] + (f" of {accidentals(target)}" if slash else "")
    return accidentals(label).replace("o", "°").replace("h", "ø")


def _interval(label: str) -> str:
    size = abs(int(label))
    name = _INTERVALS[size] if size < len(_INTERVALS) else f"{size} semitones"
    return f"{name} {'down' if label[0] == '-' else 'up'}" if size else name


def interval_size(semitones: int) -> str:
    """With its article: "a fifth", "an octave and a minor third", "two octaves"."""
    octaves, rest = divmod(semitones, 12)
    whole = ("", "an octave", "two octaves", "three octaves", "four octaves", "five octaves")
    return " and ".join(filter(None, (whole[octaves], f"a {_INTERVALS[rest]}" * bool(rest))))


def _ratio(label: str) -> str:
    return f"×{label}"


def _note_value(label: str) -> str:
    return _NOTE_VALUES.get(label, f"{label} quarters")


def _articulation(label: str) -> str:
    return {"slur": "slur starting", "slur-end": "slur ending"}.get(label, label)


def _place(label: str) -> str:
    quarters, rest = divmod(Fraction(label), 1)
    return f"on {quarters + 1}{_FRACTIONS[str(rest)]}"


def pitch_band(lowest: str, pitches: int) -> str:
    """Some neighbouring pitches within one octave, from a name such as F#4: "F♯4 to B4"."""
    name = lowest.rstrip("-0123456789")
    highest = _PITCH_CLASSES[_PITCH_CLASSES.index(name) + pitches - 1] + lowest.removeprefix(name)
    return accidentals(f"{lowest} to {highest}")


def _compass(term: str) -> str:
    lowest, highest, size = term.split("@")
    if size == "1":
        return f"a single note from {pitch_band(lowest, 6)}"
    bands = f"the lowest from {pitch_band(lowest, 6)}, the highest from {pitch_band(highest, 6)}"
    return f"a chord of {_notes(size)} ({bands})"


def _voicing(term: str) -> str:
    above = [int(label) for label in term.split("_")]
    if len(above) == 1:
        return "a note struck alone"
    if len(above) == 2:
        return f"a pair of notes struck {interval_size(above[1])} apart"
    example = (f"{_PITCH_CLASSES[size % 12]}{3 + size // 12}" for size in above)
    return f"the chord “{accidentals(' '.join(example))}”, in any transposition,"


def _move(label: str) -> str:
    return label.replace("-", " ").replace("far", "wide leap").replace("same", "no move")


def _notes(size: str) -> str:
    return "one note" if size == "1" else f"{size.replace('+', ' or more')} notes"


def _struck(size: str) -> str:
    return {"1": "a single note", "2": "two notes", "3+": "a chord"}[size]


_PITCH_CLASSES = ("C", "C#", "D", "D#", "E", "F", "F#", "G", "G#", "A", "A#", "B")
_WHOLE_TERMS = {"compass": _compass, "voicing": _voicing}
_PACES = {"shorter": "a shorter note", "same": "an equally long note", "longer": "a longer note"}

_WORDING: dict[str, tuple[str, list[Callable[[str], str]]]] = {
    "interval": ("melodic move", [_interval]),
    "bass_interval": ("bass move", [_interval]),
    "interval_ratio": ("melodic move", [_interval, lambda label: f"(length ×{label})"]),
    "interval_pace": ("melodic move", [_interval, lambda label: f"to {_PACES[label]}"]),
    "spacing": ("stack of intervals", [lambda label: _interval(label).removesuffix(" up")]),
    "figure": ("accompaniment figure", [_move, lambda size: f"to {_struck(size)}"]),
    "degree": ("run of scale degrees", [accidentals]),
    "chord": ("chord progression", [numeral]),
    "symbol_progression": ("progression of chord symbols", [numeral]),
    "duration_ratio": ("change of note lengths", [_ratio]),
    "duration_position": ("rhythm", [_note_value, _place]),
    "articulation_position": ("articulation", [_articulation, _place]),
}


def ngram_words(feature: str, term: str) -> str:
    """Any other count, such as a word, keeps its own name."""
    noun, aspects = _WORDING.get(feature, ("", []))
    try:
        if feature in _WHOLE_TERMS:
            return _WHOLE_TERMS[feature](term)
        symbols = [
            " ".join(word(label) for word, label in zip(aspects, symbol.split("@"), strict=True))
            for symbol in term.split("_")
        ]
    except (ValueError, LookupError, ZeroDivisionError):
        return f"the {feature.replace('_', ' ')} “{term}”"
    return f"the {noun} “{', '.join(symbols)}”"
