"""What MusicXML writes around the notes: articulation, dynamics, tempi, metres and lyrics."""

from musfeat.notes import ACCENT, FERMATA, ORNAMENT, SLUR_START, SLUR_STOP, STACCATO, TENUTO, TRILL
from musfeat.readers.builder import TIE_START, TIE_STOP
from musfeat.readers.markup import Element, text_of
from musfeat.readers.signs import combined_metre, dynamic_in_words, first_number, verse_index
from musfeat.score import Dynamic, Metre, Tempo

SyllableInBar = tuple[int, float, int, str, bool]
"""Bar index, onset in the bar, verse, text, and whether the word goes on."""

_MARKS = {
    "staccato": STACCATO,
    "staccatissimo": STACCATO,
    "spiccato": STACCATO,
    "accent": ACCENT,
    "strong-accent": ACCENT,
    "tenuto": TENUTO,
    "detached-legato": TENUTO | STACCATO,
    "trill-mark": TRILL,
    "shake": TRILL,
}
_MARKS |= dict.fromkeys(("mordent", "inverted-mordent", "schleifer", "haydn", "turn"), ORNAMENT)
_MARKS |= dict.fromkeys(("delayed-turn", "inverted-turn", "delayed-inverted-turn"), ORNAMENT)
_MARKS |= dict.fromkeys(("vertical-turn", "inverted-vertical-turn"), ORNAMENT)
_SLURS = {"start": SLUR_START, "stop": SLUR_STOP}
_TIES = {"start": TIE_START, "stop": TIE_STOP}
_QUARTERS = {"long": 16, "breve": 8, "whole": 4, "half": 2, "quarter": 1, "eighth": 1 / 2}
_QUARTERS |= {"32nd": 1 / 8} | {f"{value}th": 4 / value for value in (16, 64, 128, 256, 512, 1024)}


def note_value(name: str | None, dots: int) -> float:
    """The length in quarter notes, or 0 for an unknown name."""
    return _QUARTERS.get(name or "", 0.0) * (2 - 0.5**dots)


def note_marks(notation: Element) -> int:
    """The bits for one child of <notations>."""
    tag = notation.tag
    if tag == "slur":
        return _SLURS.get(notation.get("type"), 0)
    if tag == "tied":
        return _TIES.get(notation.get("type"), 0)
    marks = FERMATA if tag == "fermata" else 0
    if tag in ("articulations", "ornaments"):
        for sign in notation:
            marks |= _MARKS.get(sign.tag, 0)
    return marks


def dynamic_marks(dynamics: Element) -> list[str]:
    marks = (
        dynamic_in_words(text_of(mark)) if mark.tag == "other-dynamics" else mark.tag
        for mark in dynamics.iterchildren("*")
    )
    return [mark for mark in marks if mark]


def directions(
    element: Element, onset: float, part: int, divisions: float
) -> list[Dynamic | Tempo]:
    """The dynamics and tempo in a <direction> or a <sound>."""
    marks = []
    played = printed = offset = 0.0
    for child in element.iter():
        tag = child.tag
        if tag == "dynamics":
            marks += dynamic_marks(child)
        elif tag == "wedge":
            if child.get("type") in ("crescendo", "diminuendo"):
                marks.append(child.get("type"))
        elif tag == "words":
            if mark := dynamic_in_words(child.text or ""):
                marks.append(mark)
        elif tag == "sound":
            played = first_number(child.get("tempo"))
        elif tag == "metronome":
            beat = note_value(child.findtext("beat-unit"), len(child.findall("beat-unit-dot")))
            printed = first_number(child.findtext("per-minute")) * beat
        elif tag == "offset":
            offset = first_number(child.text) / divisions
    found: list[Dynamic | Tempo] = [Dynamic(max(onset + offset, 0.0), part, m) for m in marks]
    if (rate := played or printed) > 0:
        found.append(Tempo(onset, rate))
    return found


def metre(time: Element, onset: float) -> Metre | None:
    """None where the music is unmeasured."""
    pairs = zip(time.iterchildren("beats"), time.iterchildren("beat-type"), strict=False)
    return combined_metre(onset, [(beats.text or "", unit.text or "") for beats, unit in pairs])


def ends_section(barline: Element) -> bool:
    return any(sign.tag == "repeat" or "-" in (sign.text or "") for sign in barline)


def add_syllables(
    lyrics: list[Element], bar: int, onset: float, syllables: list[SyllableInBar]
) -> None:
    for place, lyric in enumerate(lyrics):
        text, continues = "", False
        for child in lyric[:]:
            tag = child.tag
            if tag == "text":
                text += child.text or ""
            elif tag == "syllabic":
                continues = child.text in ("begin", "middle")
            elif tag == "elision":
                text += " "
        if text := " ".join(text.split()):
            verse = verse_index(lyric.get("number", ""))
            syllables.append((bar, onset, place if verse is None else verse, text, continues))
