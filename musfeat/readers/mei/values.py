"""Parsing the attributes of an MEI note, chord or rest, without its context."""

from dataclasses import dataclass
from functools import lru_cache

from musfeat import notes
from musfeat.errors import ReadError
from musfeat.readers.marks import CUE, GRACE, HIDDEN, TIE_START, TIE_STOP, TOUCHED
from musfeat.readers.markup import Element
from musfeat.readers.mei.staves import ALTERATIONS
from musfeat.readers.mei.tree import target
from musfeat.readers.signs import whole_number

QUARTERS = {"maxima": 32.0, "long": 16.0, "breve": 8.0} | {str(2**n): 4 / 2**n for n in range(12)}
UNUSABLE = -1.0

Items = tuple[tuple[str, str], ...]
"""Names and values of attributes. Of two with one name, the later counts."""

_MENSURAL = frozenset(("longa", "brevis", "semibrevis", "minima", "semiminima", "fusa", "semifusa"))
_ARTICULATIONS = {
    "stacc": notes.STACCATO,
    "stacciss": notes.STACCATO,
    "spicc": notes.STACCATO,
    "dot": notes.STACCATO,
    "acc": notes.ACCENT,
    "marc": notes.ACCENT,
    "ten": notes.TENUTO,
}
_HEADS = {"slash": CUE, "diamond": TOUCHED}


@dataclass(slots=True)
class Values:
    undotted: float
    """The length in quarter notes without dots: 0 if not given, or `UNUSABLE`."""
    dotting: float
    """The factor that its dots lengthen it by."""
    marks: int
    letter: str
    octave: int | None
    octave_sounds: bool
    """Whether `octave` already includes the shift of any ottava."""
    accidental: int | None
    sounding_accidental: int | None
    staff: str
    same_as: str
    syllables: str


def _items(element: Element) -> list[tuple[str, str]]:
    """An element's attributes, and then what its <accid>, <artic> and <dot> children say."""
    items = element.items()
    for child in element[:] if len(element) else ():
        tag = child.tag
        if tag == "accid":
            items += [item for item in child.items() if item[0].startswith("accid")]
        elif tag == "artic":
            items.append(("artic", f"{dict(items).get('artic', '')} {child.get('artic', '')}"))
        elif tag == "dot" and not element.get("dots"):
            items.append(("dots", str(len(element.findall("dot")))))
    return items


def name_and_items(element: Element) -> tuple[str, Items]:
    """The identifier of an event, or "", and its attributes as `parse_values` takes them."""
    items = _items(element) if len(element) else element.items()
    # The identifier usually comes first. Without it, equal notes share an entry in the cache.
    name = items.pop(0)[1] if items and items[0][0] == "id" else element.get("id", "")
    return name, tuple(items)


@lru_cache(1 << 14)
def values_in_chord(chord: Items, note: Items) -> Values:
    """A note inherits its chord's attributes, but not its dots if it has another length."""
    shared, own = dict(chord), dict(note)
    if own.get("dur", shared.get("dur")) != shared.get("dur"):
        shared.pop("dots", None)
    return parse_values((*shared.items(), *note))


@lru_cache(1 << 14)
def parse_values(items: Items) -> Values:
    get = dict(items).get
    duration = get("dur")
    if duration in _MENSURAL:
        raise ReadError(f"dur={duration!r} is not a duration of common notation")
    dots, octave = get("dots"), get("oct.ges") or get("oct")
    marks = (GRACE if get("grace") else 0) | (notes.FERMATA if get("fermata") else 0)
    for sign in get("artic", "").replace("-", " ").split():
        marks |= _ARTICULATIONS.get(sign, 0)
    if slur := get("slur"):
        marks |= notes.SLUR_START * ("i" in slur) | notes.SLUR_STOP * ("t" in slur)
    if tie := get("tie"):
        marks |= TIE_START * ("i" in tie or "m" in tie) | TIE_STOP * ("t" in tie or "m" in tie)
    marks |= _HEADS.get(get("head.shape", ""), 0) | HIDDEN * (get("visible") == "false")
    return Values(
        QUARTERS.get(duration.strip(), UNUSABLE) if duration else 0.0,
        2 - 0.5 ** abs(whole_number(dots) or 0) if dots else 1.0,
        marks | CUE * (get("cue") == "true" and not marks & GRACE),
        get("pname.ges", get("pname", "")).upper(),
        whole_number(octave) if octave else None,
        get("oct.ges") is not None,
        ALTERATIONS.get(get("accid", "")),
        ALTERATIONS.get(get("accid.ges", "")),
        get("staff", ""),
        target(get("sameas")),
        get("syl", ""),
    )
