"""The numbers, fractions and formatted texts in a MuseScore file."""

from musfeat.readers.bars import MAX_QUARTERS
from musfeat.readers.markup import Element

INVALID_VALUE = (ValueError, TypeError, LookupError, ArithmeticError)
"""What reading an element raises if one of its values is missing or makes no sense."""

_TPC_OF_C = 14
_DYNAMIC_NAMES = ("Piano", "Mezzo", "Forte", "Rinforzando", "Sforzando", "Z")
_DYNAMIC_LETTERS = {f"dynamic{name}": name[0].lower() for name in _DYNAMIC_NAMES}
# Symbols may also be typed as characters of a music font, in Unicode's private area.
_FONT_CHARACTERS = dict.fromkeys(range(0xE000, 0xF900), " ") | dict(enumerate("pmfrsz", 0xE520))


def values_of(element: Element) -> dict[str, str]:
    """The text of each child, by its tag."""
    return {child.tag: child.text or "" for child in element[:]}


def is_hidden(element: Element) -> bool:
    """Whether a sign is not printed. Such signs are there only to shape the playback."""
    return values_of(element).get("visible") == "0"


def integer(text: str, lowest: int, highest: int) -> int:
    if not lowest <= (number := int(text)) <= highest:
        raise ValueError(text)
    return number


def quarters(fraction: str) -> float:
    """The quarter notes in a fraction of a whole note, such as "3/8" or "-1/4"."""
    numerator, _, denominator = fraction.partition("/")
    length = 4 * int(numerator) / int(denominator or 1)
    if abs(length) > MAX_QUARTERS:
        raise ValueError(fraction)
    return length


def fifths(tonal_pitch_class: str) -> int:
    """A spelling on our line of fifths. MuseScore counts along the same line, with C at 14."""
    return integer(tonal_pitch_class, -8, 40) - _TPC_OF_C


def plain_text(text: Element | None) -> str:
    """A formatted text on one line. Of its musical symbols, only letters of dynamics are kept."""
    if text is None:
        return ""
    words = text.text or ""
    if len(text):
        for symbol in text.iter("sym", "br"):
            symbol.text = _DYNAMIC_LETTERS.get(symbol.text, " ")
        words = "".join(text.itertext())
    return " ".join((words if words.isascii() else words.translate(_FONT_CHARACTERS)).split())
