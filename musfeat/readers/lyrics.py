"""A song text in a plain text file."""

from musfeat.errors import ReadError
from musfeat.files import decode
from musfeat.piece import Document, Piece


def read(document: Document) -> Piece:
    text = decode(document.data)
    if "\0" in text or text.startswith("{\\rtf"):
        raise ReadError("it is not plain text; save it as text in UTF-8")
    return Piece(format="text", text=text.strip())
