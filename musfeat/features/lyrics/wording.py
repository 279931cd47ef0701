"""A text's length, the richness of its vocabulary, and how much it repeats."""

from collections import Counter
from collections.abc import Hashable, Sequence

import numpy as np

from musfeat.errors import Undefined
from musfeat.features.declaration import feature
from musfeat.features.lyrics.tokens import lines, words
from musfeat.piece import Piece, view

_WINDOW = 25


@view
def _word_counts(piece: Piece) -> np.ndarray:
    return np.array(list(Counter(words(piece)).values()))


def _repeated(things: Sequence[Hashable], what: str) -> float:
    if len(things) < 2:
        raise Undefined(f"fewer than two {what}")
    return 1 - len(set(things)) / len(things)


@feature
def number_of_words(piece: Piece) -> int:
    """Words in the text. In a script without spaces, each character is one."""
    return len(words(piece))


@feature
def number_of_text_lines(piece: Piece) -> int:
    """Lines that have words. In a score, a line ends at each comma, full stop and the like."""
    return len(lines(piece))


@feature(columns=("mean", "std"))
def words_per_line(piece: Piece) -> np.ndarray:
    """Mean and standard deviation of the number of words in a line."""
    lengths = np.array([len(line) for line in lines(piece)])
    return np.array([lengths.mean(), lengths.std()])


@feature
def mean_word_length(piece: Piece) -> float:
    """Characters in a word, on average."""
    return sum(map(len, words(piece))) / len(words(piece))


@feature
def vocabulary_size(piece: Piece) -> int:
    """Different words in the text."""
    return len(_word_counts(piece))


@feature
def type_token_ratio(piece: Piece) -> float:
    """Different words as a fraction of all words. It falls as texts get longer."""
    return len(_word_counts(piece)) / len(words(piece))


@feature
def moving_type_token_ratio(piece: Piece) -> float:
    """The type-token ratio averaged over all runs of 25 words, which does not depend on length."""
    text = words(piece)
    runs = len(text) - _WINDOW + 1
    if runs < 1:
        raise Undefined(f"fewer than {_WINDOW} words")
    # Count each word in the runs that contain it but do not contain its previous occurrence.
    previous: dict[str, int] = {}
    before = []
    for position, word in enumerate(text):
        before.append(previous.get(word, -1))
        previous[word] = position
    positions = np.arange(len(text))
    first_run = np.maximum(np.array(before), positions - _WINDOW) + 1
    last_run = np.minimum(positions, runs - 1)
    return np.maximum(last_run - first_run + 1, 0).sum() / (runs * _WINDOW)


@feature
def words_used_once(piece: Piece) -> float:
    """Fraction of the different words that occur only once (hapax legomena)."""
    counts = _word_counts(piece)
    return np.count_nonzero(counts == 1) / len(counts)


@feature
def word_entropy(piece: Piece) -> float:
    """Entropy of the words' frequencies, in bits."""
    shares = _word_counts(piece) / len(words(piece))
    return shares @ np.log2(1 / shares)


@feature
def commonest_word_share(piece: Piece) -> float:
    """Fraction of all words that are the commonest one."""
    return _word_counts(piece).max() / len(words(piece))


@feature
def repeated_text_lines(piece: Piece) -> float:
    """Fraction of lines that have the same words as an earlier line, as in a refrain."""
    return _repeated(lines(piece), "lines")


@feature
def repeated_line_openings(piece: Piece) -> float:
    """Fraction of lines that start with the same word as an earlier line."""
    return _repeated([line[0] for line in lines(piece)], "lines")


@feature
def repeated_word_triples(piece: Piece) -> float:
    """Fraction of the runs of three words that have occurred before."""
    text = words(piece)
    return _repeated(list(zip(text, text[1:], text[2:], strict=False)), "runs of three words")
