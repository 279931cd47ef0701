"""A song text in a plain text file."""

import re

from musfeat.errors import ReadError
from musfeat.files import decode
from musfeat.piece import Document, Piece

# What the bytes of Cyrillic, Greek or East Asian text look like when they are read as Western.
_GIBBERISH = re.compile(r"[\x80-\x9f\xa1-\xff‚ƒˆ‰]")


def read(document: Document) -> Piece:
    text = decode(document.data)
    check_plain_text(text)
    return Piece(format="text", text=with_words(text))


def with_words(text: str) -> str:
    """The stripped text. A text without words raises `ReadError`, so that it is not classified."""
    if not any(map(str.isalnum, text)):
        raise ReadError("empty: no words")
    return text.strip()


def check_plain_text(text: str) -> None:
    """Raise `ReadError` for binary data, RTF or wrongly decoded text, which give false words."""
    if "\0" in text or text.startswith("{\\rtf"):
        raise ReadError("it is not plain text; save it as text in UTF-8")
    if len(_GIBBERISH.findall(text)) > max(10, 0.4 * len(text)):
        raise ReadError("it is in neither Unicode nor a Western code page; save it in UTF-8")
