"""Cutting a text into words, in any script and regardless of case and punctuation."""

import re
import unicodedata

from musfeat.errors import Undefined
from musfeat.piece import Piece, view
from musfeat.score import Score

_UNSPACED_SCRIPTS = (
    *("CJK", "IDEOGRAPHIC", "HIRAGANA", "KATAKANA", "BOPOMOFO", "YI "),
    *("THAI", "LAO", "KHMER", "MYANMAR", "TAI THAM", "JAVANESE", "BALINESE"),
)
_APOSTROPHES = "'’‘ʼ`"
_ALONE = "\x01"
"""Put before each character of a script that has no spaces between its words."""

_VERSE_NUMBER = re.compile(r"^[ \t]*\(?\d{1,2}[.):](?!\d)", re.MULTILINE)
_CLAUSE_END = re.compile(r"[,.;:!?。、،؟।]")

# Once punctuation is gone, whatever is neither \w nor a space is a combining mark or an apostrophe.
_WORD = re.compile(r"(?<=\x01)\w[^\w\s\x01']*|\w[^\s\x01']*(?:'\w[^\s\x01']*)*")
_UNSPACED_PAIR = re.compile(r"(?=\x01(\w[^\w\s\x01']*)\x01(\w[^\w\s\x01']*))")


class _Cleaning(dict[int, str]):
    """A table for `str.translate` that looks up each character when it first occurs."""

    def __missing__(self, code: int) -> str:
        character = chr(code)
        category, name = unicodedata.category(character), unicodedata.name(character, "")
        if character in _APOSTROPHES:
            cleaned = "'"
        elif character == "\n":
            cleaned = character
        elif (category == "Cf" and "SPACE" not in name) or name.startswith("VARIATION"):
            cleaned = ""
        elif category[0] == "L" and name.startswith(_UNSPACED_SCRIPTS):
            cleaned = _ALONE + character
        else:
            cleaned = character if category[0] in "LMN" else " "
        self[code] = cleaned
        return cleaned


_CLEANING = _Cleaning()


@view
def _cleaned(piece: Piece) -> str:
    folded = unicodedata.normalize("NFKC", piece.text.replace("´", "'")).casefold()
    folded = _VERSE_NUMBER.sub("", folded)
    if isinstance(piece, Score):
        # A score has no line breaks within a verse, so punctuation stands in for them.
        folded = _CLAUSE_END.sub("\n", folded)
    # Turkish İ folds to i with a second dot.
    return unicodedata.normalize("NFC", folded.replace("i\u0307", "i")).translate(_CLEANING)


@view
def lines(piece: Piece) -> list[tuple[str, ...]]:
    """The words of each line that has any. In a script without spaces a character is a word."""
    found = [tuple(found) for line in _cleaned(piece).split("\n") if (found := _WORD.findall(line))]
    if not found:
        raise Undefined("no words")
    return found


@view
def words(piece: Piece) -> list[str]:
    return [word for line in lines(piece) for word in line]


def unspaced_pairs(piece: Piece) -> list[str]:
    """Neighbouring characters of scripts without spaces, where most words have two or more."""
    text = _cleaned(piece)
    return list(map("".join, _UNSPACED_PAIR.findall(text))) if _ALONE in text else []
