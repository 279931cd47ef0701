"""How a text's words begin, which brings the forms of one word together."""

from collections import Counter

from musfeat.features.declaration import feature
from musfeat.features.lyrics.tokens import words
from musfeat.piece import Piece

_LETTERS = 4


@feature(counts=True)
def stem(piece: Piece) -> Counter[str]:
    """How often words of four or more letters begin with the same four.

    "Mourn", "mourners" and "mourning" all count as `stem:mour`. This needs no dictionary, and
    suits any language that inflects the ends of its words.
    """
    return Counter(word[:_LETTERS] for word in words(piece) if len(word) >= _LETTERS)
