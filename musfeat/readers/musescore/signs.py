"""What MuseScore writes around the notes: keys, dynamics, tempi and chord symbols."""

from musfeat.readers.builder import ScoreBuilder
from musfeat.readers.chord_symbols import parse_chord_symbol
from musfeat.readers.markup import Element, child_named
from musfeat.readers.musescore.values import fifths, integer, is_hidden, plain_text, values_of
from musfeat.readers.signs import dynamic_in_words, transposed_key
from musfeat.readers.spelling import MODES
from musfeat.score import ChordSymbol, Dynamic, KeySignature, Tempo

TAGS = frozenset(
    ("Dynamic", "Tempo", "Harmony", "FretDiagram", "StaffText", "SystemText", "Expression")
)
"""The elements that `add` reads."""

_LONGEST_DYNAMIC = len("pppppp")
_HAIRPINS = {"0": "crescendo", "1": "diminuendo", "2": "crescendo", "3": "diminuendo"}


def add(sign: Element, onset: float, part: int, transposition: int, builder: ScoreBuilder) -> None:
    tag = sign.tag
    if tag == "Tempo":
        quarters_per_second = float(values_of(sign)["tempo"])
        if not 1e-3 < quarters_per_second < 1e3:
            raise ValueError(quarters_per_second)
        builder.tempi.append(Tempo(onset, round(60 * quarters_per_second, 2)))
    elif tag == "Harmony" or tag == "FretDiagram":
        harmony = sign if tag == "Harmony" else child_named(sign, "Harmony")
        if harmony is not None and (symbol := _chord_symbol(harmony, onset, transposition)):
            builder.chord_symbols.append(symbol)
    elif not is_hidden(sign):
        named = values_of(sign).get("subtype", "") if tag == "Dynamic" else ""
        is_letters = named.isalpha() and len(named) <= _LONGEST_DYNAMIC
        if mark := named if is_letters else _dynamic_in(child_named(sign, "text")):
            builder.dynamics.append(Dynamic(onset, part, mark))


def _dynamic_in(text: Element | None) -> str:
    return dynamic_in_words(plain_text(text))


def dynamic_of_line(line: Element) -> str:
    """The dynamic that a hairpin or a line with words stands for, or else ""."""
    if is_hidden(line):
        return ""
    if line.tag == "HairPin":
        return _HAIRPINS.get(values_of(line).get("subtype", "0"), "")
    return _dynamic_in(child_named(line, "beginText")) if line.tag == "TextLine" else ""


def key_signature(key: Element, onset: float, transposition: int) -> KeySignature:
    values = values_of(key)
    # From version 4.1 on, the file has the sounding key.
    if "concertKey" in values:
        sharps = integer(values["concertKey"], -14, 14)
    else:
        sharps = transposed_key(integer(values.get("accidental", "0"), -14, 14), transposition)
    mode = values.get("mode", "")
    return KeySignature(onset, sharps, mode if mode in MODES else "")


def _chord_symbol(harmony: Element, onset: float, transposition: int) -> ChordSymbol | None:
    """None for a Roman numeral, a Nashville number or other text, which have no root."""
    # From version 4.6 on, the chord is one level down.
    inner = child_named(harmony, "harmonyInfo")
    values = values_of(harmony if inner is None else inner)
    name = values.get("name", "")[:100].lstrip("=")
    if "root" not in values:
        is_no_chord = name.replace(".", "").upper() == "NC"
        return ChordSymbol(onset, 0, "none", 0) if is_no_chord else None
    root = fifths(values["root"])
    bass = fifths(values.get("bass") or values.get("base") or values["root"])
    # The name holds only what follows the root. Brackets keep "b5" from flattening the root.
    parsed = parse_chord_symbol(f"C({name})" if name.startswith(("b", "#")) else f"C{name}")
    kind = parsed[1] if parsed else "other"
    return ChordSymbol(onset, root + transposition, kind, bass + transposition)
