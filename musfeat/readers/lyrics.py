"""A song text in a plain text file."""

from musfeat.errors import ReadError
from musfeat.files import decode
from musfeat.piece import Document, Piece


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
    """Raise `ReadError` for binary data or RTF, which would give false words."""
    if "\0" in text or text.startswith("{\\rtf"):
        raise ReadError("it is not plain text; save it as text in UTF-8")
