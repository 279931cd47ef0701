"""A dictionary of patterns by class: its stored form, and where a piece has its patterns."""

from collections.abc import Sequence
from typing import Annotated, NamedTuple

import msgspec
import numpy as np

from musfeat.errors import MusfeatError, Undefined
from musfeat.files import StrPath, atomic_write, decode, read_bytes
from musfeat.melody.patterns.groups import apart
from musfeat.melody.patterns.repertoire import Repertoire, Voices
from musfeat.melody.patterns.search import Search
from musfeat.melody.viewpoints import ASPECTS, Viewpoint

FORMAT = "musfeat patterns"
VERSION = 1

SEGMENTS = 10
"""Coverage is measured in so many equal stretches of a piece's time."""


class Entry(msgspec.Struct, rename={"label": "class"}):
    label: str
    """Empty if the pieces had no classes."""
    notes: str
    """For people to read; `symbols` is what is looked for."""
    symbols: Annotated[list[str], msgspec.Meta(min_length=1)]
    """As `Viewpoint.label` writes them."""
    distance: Annotated[int, msgspec.Meta(ge=0)]
    pieces: int = 0


class _Header(msgspec.Struct):
    format: str
    version: int


class Dictionary(_Header):
    viewpoint: str
    line: str
    patterns: Annotated[list[Entry], msgspec.Meta(min_length=1)]
    learned_from: list[str]
    """The fingerprints of the pieces that were mined."""

    def save(self, path: StrPath) -> None:
        with atomic_write(path) as file:
            file.write(msgspec.json.format(msgspec.json.encode(self), indent=1) + b"\n")


def load_dictionary(path: StrPath) -> Dictionary:
    text = decode(read_bytes(path))
    remedy = "make one with musfeat patterns --dictionary FILE"
    try:
        header = msgspec.json.decode(text, type=_Header)
        if header.format != FORMAT:
            raise msgspec.DecodeError(f"its format is {header.format!r}")
        if header.version != VERSION:
            raise MusfeatError(
                f"{path} is a pattern dictionary of version {header.version}, and this musfeat "
                f"reads version {VERSION}; upgrade musfeat, or {remedy}"
            )
        dictionary = msgspec.json.decode(text, type=Dictionary)
    except msgspec.DecodeError as error:
        raise MusfeatError(f"{path} is no pattern dictionary ({error}); {remedy}") from None
    return dictionary


class Presence(NamedTuple):
    occurrences: np.ndarray
    """For each pattern, per hundred notes."""
    coverage: np.ndarray
    """For each class, the share of the notes that are in its patterns."""
    profile: np.ndarray
    """The coverage in each of `SEGMENTS`, with a row for each class; NaN where no note begins."""


class Finder:
    """Looks for a dictionary's patterns in one piece after another."""

    def __init__(self, dictionary: Dictionary) -> None:
        self.search = Search(dictionary.viewpoint, dictionary.line)
        self.classes = list(dict.fromkeys(entry.label for entry in dictionary.patterns))
        self._entries = dictionary.patterns
        labels = [label for entry in self._entries for label in entry.symbols]
        self._symbols = _parsed(labels, self.search.view)
        for entry in (entry for entry in self._entries if 2 * entry.distance > len(entry.symbols)):
            raise MusfeatError(f"the distance of {entry.notes} is over half of its length")

    def __call__(self, voices: Voices) -> Presence:
        if not voices:
            raise Undefined("no melody")
        repertoire = Repertoire([voices], self.search.view.relative)
        symbols = repertoire.symbols
        firsts = np.cumsum([0, *map(len, repertoire.lines)])
        covered = np.zeros((len(self.classes), firsts[-1]), bool)
        counts, letters = [], symbols.spell(self._symbols)
        for entry in self._entries:
            figure, letters = letters[: len(entry.symbols)], letters[len(entry.symbols) :]
            matches = apart(symbols.matches(figure, entry.distance), len(symbols))
            counts.append(len(matches))
            for number, notes in map(repertoire.span, matches):
                covered[self.classes.index(entry.label), firsts[number] :][notes] = True
        return Presence(
            100 * np.array(counts) / firsts[-1],
            covered.mean(axis=1),
            coverage_profile(voices, covered),
        )


def coverage_profile(voices: Voices, covered: np.ndarray) -> np.ndarray:
    """For each row of `covered`, the share of the notes in each of `SEGMENTS` that it flags."""
    onsets = np.concatenate([line.onset for line, _ in voices])
    end = max(line.onset[-1] + line.duration[-1] for line, _ in voices)
    segment = ((onsets - onsets.min()) / (end - onsets.min()) * SEGMENTS).astype(int)
    members = segment.clip(0, SEGMENTS - 1)[:, None] == np.arange(SEGMENTS)
    with np.errstate(invalid="ignore"):
        return covered @ members.astype(float) / members.sum(axis=0)


def _parsed(labels: Sequence[str], viewpoint: Viewpoint) -> np.ndarray:
    """Labels are stored, not codes, so that a file outlives a change in how symbols are coded."""
    symbols = np.zeros(len(labels), np.int64)
    values = [label.split("@") for label in labels]
    for place, name in enumerate(viewpoint.aspects):
        aspect = ASPECTS[name]
        codes = {aspect.label(code): code for code in range(aspect.size)}
        for n, own in enumerate(values):
            if len(own) != len(viewpoint.aspects) or own[place] not in codes:
                raise MusfeatError(f"{labels[n]!r} is no symbol of {viewpoint.name}")
            symbols[n] = symbols[n] * aspect.size + codes[own[place]]
    return symbols
