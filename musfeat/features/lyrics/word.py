"""Counts of the words in a text."""

from collections import Counter

from musfeat.features.declaration import feature
from musfeat.features.lyrics.tokens import unspaced_pairs, words
from musfeat.piece import Piece


@feature(counts=True)
def word(piece: Piece) -> Counter[str]:
    """How often each word occurs, regardless of case and punctuation.

    In scripts without spaces, such as Chinese, Japanese and Thai, each character and each pair of
    neighbouring characters is counted.
    """
    return Counter(words(piece) + unspaced_pairs(piece))
